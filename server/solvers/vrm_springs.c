/* The solver of a VRM's spring bones, whose parameters go over the settings of the file. */
#include <string.h>

#include "server/solvers/hair.h"
#include "server/solvers/marks.h"

typedef struct springs {
    sinew_hair_tuning all; /* first, so that one chain's rows can be these too */
    double wind[3];
    const cJSON *chains;

    sinew_hair_tuning *tunings; /* by joint */
    sinew_hair hair;
} springs;

#define SETTING(name) #name, offsetof(sinew_hair_tuning, settings.name)
// clang-format off
#define TUNING_ROWS \
    {SETTING(stiffness), SINEW_NUMBER, SINEW_OPTIONAL, \
     "The pull toward the incoming pose. By default the file's, as for those below.", "m/s", .max = 1000}, \
    {SETTING(drag), SINEW_NUMBER, SINEW_OPTIONAL, "The share of its speed that a tail loses in 1/60 s.", .max = 1}, \
    {SETTING(gravity), SINEW_NUMBER, SINEW_OPTIONAL, "The pull along `gravity_direction`.", "m/s", \
     .min = -1000, .max = 1000}, \
    {SETTING(gravity_direction), SINEW_VEC3, SINEW_OPTIONAL, "In the room.", .min = -1, .max = 1}, \
    {SETTING(hit_radius), SINEW_NUMBER, SINEW_OPTIONAL, \
     "The clearance that a tail keeps, in the model's units.", "m", .max = 1e6}, \
    {SINEW_FIELD(sinew_hair_tuning, collides), SINEW_BOOL, SINEW_OPTIONAL, "`false` ignores the file's colliders."}, \
    {SINEW_FIELD(sinew_hair_tuning, moves), SINEW_BOOL, SINEW_OPTIONAL, "`false` keeps the incoming pose."}
// clang-format on

static const sinew_param chain_params[] = {TUNING_ROWS, {0}};
static const sinew_param chain_item = {.type = SINEW_OBJECT, .inner = chain_params};

static const sinew_param springs_params[] = {
    TUNING_ROWS,
    {SINEW_FIELD(springs, wind), SINEW_VEC3, SINEW_DEFAULTED, "A further pull on every tail, in the room.", "m/s",
     .min = -1000, .max = 1000},
    {SINEW_FIELD(springs, chains), SINEW_MAP, SINEW_OPTIONAL,
     "For the name of a chain, settings that go over those above.", .inner = &chain_item, .names = "spring"},
    {0},
};
#undef TUNING_ROWS
#undef SETTING

static bool suits(const sinew_rig *rig) {
    return rig->avatar.joint_count > 0;
}

/* Takes from `given` what `json`, which it was read from, has. */
static void tune(sinew_hair_tuning *tuning, const sinew_hair_tuning *given, const cJSON *json) {
    for (const sinew_param *row = chain_params; row->key; row++) {
        size_t size = row->type == SINEW_BOOL ? sizeof(bool) : sizeof(double) * (row->type == SINEW_VEC3 ? 3 : 1);
        if (sinew_params_has(json, row->key))
            memcpy((char *)tuning + row->offset, (const char *)given + row->offset, size);
    }
}

static bool tune_chain(const sinew_avatar *avatar, sinew_hair_tuning *tunings, const cJSON *json, sinew_error *err) {
    sinew_hair_tuning given = {0};
    sinew_param_read_item(&chain_item, json, &given);
    bool found = false;
    for (int i = 0; i < avatar->joint_count; i++) {
        if (strcmp(avatar->chains[avatar->joints[i].chain].name, json->string) != 0)
            continue;
        tune(&tunings[i], &given, json);
        found = true;
    }
    return found ||
           sinew_fail(
               err, SINEW_ERROR_NOT_FOUND,
               "parameter \"chains\": no chain is called \"%.100s\"; rig.describe lists them, such as \"%.100s\"",
               json->string, avatar->chains[avatar->joints[0].chain].name);
}

static bool check(const springs *params, const sinew_rig *rig, sinew_error *err) {
    if (!suits(rig))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the rig has no spring bones; the type spring swings any chain");
    return cJSON_GetArraySize(params->chains) <= SINEW_MAX_HAIR_JOINTS ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "parameter \"chains\": the limit is %d", SINEW_MAX_HAIR_JOINTS);
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    springs *params = values;
    const sinew_avatar *avatar = &binding->rig->avatar;
    if (!check(params, binding->rig, err))
        return -1;
    params->tunings = sinew_arena_alloc(binding->arena, (size_t)avatar->joint_count, sizeof *params->tunings);
    for (int i = 0; i < avatar->joint_count; i++) {
        params->tunings[i] = (sinew_hair_tuning){avatar->joints[i].settings, true, true};
        tune(&params->tunings[i], &params->all, binding->settings);
    }
    for (const cJSON *chain = params->chains ? params->chains->child : NULL; chain; chain = chain->next) {
        if (!tune_chain(avatar, params->tunings, chain, err))
            return -1;
    }
    params->hair = sinew_hair_plan(binding->rig, params->tunings, sinew_vec_of(params->wind), binding->arena);
    return sinew_hair_state_size(&params->hair);
}

static void carry(const void *values, double *state, const sinew_placement *from, const sinew_placement *to) {
    (void)values;
    sinew_hair_carry(state, from, to);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    sinew_hair_solve(&((const springs *)values)->hair, state, with);
}

static unsigned solve_many(const void *values, const sinew_batch *batch) {
    return sinew_hair_solve_many(&((const springs *)values)->hair, batch);
}

static void mark(const void *values, const double *state, const sinew_solve *with, sinew_marks *marks) {
    (void)state;
    const springs *params = values;
    const sinew_avatar *avatar = &params->hair.rig->avatar;
    double scale = with->placement->scale;
    if (!marks->colliders.items)
        return;
    for (int i = 0; i < avatar->collider_count; i++) {
        const sinew_hair_collider *collider = &avatar->colliders[i];
        sinew_spot start = {collider->bone, collider->start};
        sinew_mark_role role = collider->keeps_inside ? SINEW_MARK_ENCLOSURE : SINEW_MARK_OBSTACLE;
        if (collider->is_plane)
            sinew_mark_plane(marks, start, collider->end);
        else
            sinew_mark_capsule(marks, role, start, (sinew_spot){start.bone, collider->end}, collider->radius * scale);
    }
    for (int i = 0; i < avatar->joint_count; i++) {
        sinew_spot tail = {avatar->joints[i].bone, avatar->joints[i].tail};
        sinew_mark_capsule(marks, SINEW_MARK_CLEARANCE, tail, tail, params->tunings[i].settings.hit_radius * scale);
    }
}

/* Testing a joint against a collider takes a fraction of what turning it does. */
static int64_t work(const void *values, const sinew_rig *rig) {
    (void)values;
    int64_t pairs = 0;
    for (int i = 0; i < rig->avatar.joint_count; i++)
        pairs += rig->avatar.chains[rig->avatar.joints[i].chain].collider_count;
    return rig->avatar.joint_count + pairs / 8;
}

const sinew_solver_type sinew_vrm_springs = {
    .name = "vrm_springs",
    .summary = "Swings the spring bones of the rig's file round its colliders, as VRMC_springBone describes.",
    .params = springs_params,
    .params_size = sizeof(springs),
    .omits_absent = true,
    .lateness = SINEW_RUNS_WITH_SPRINGS,
    .suits = suits,
    .bind = bind,
    .work = work,
    .start = sinew_hair_start,
    .carry = carry,
    .solve = solve,
    .solve_many = solve_many,
    .mark = mark,
};
