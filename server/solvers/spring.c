/* Secondary motion. Masses in the room's space are pulled toward where the incoming pose puts them. */
#include "server/solvers/spring.h"

#include <string.h>

#include "server/solvers/chain.h"

static const char *const modes[] = {"rotate", "translate", NULL};
static const char *const integrators[] = {"exact", "euler", NULL};

#define FIELD(name) SINEW_FIELD(sinew_spring_params, name)
static const sinew_param spring_params[] = {
    {FIELD(root), SINEW_BONE, SINEW_REQUIRED, "The first bone that moves."},
    {FIELD(tip), SINEW_BONE, SINEW_OPTIONAL, "Where the chain ends. By default the root moves alone."},
    {FIELD(mode), SINEW_CHOICE, SINEW_DEFAULTED, "Swing a chain and keep its lengths, or shift one bone.",
     .choices = modes},
    {FIELD(stiffness), SINEW_NUMBER, SINEW_DEFAULTED, "k in F = k (goal - x) - c v.", "1/s²", 80, .max = 1e30},
    {FIELD(damping), SINEW_NUMBER, SINEW_DEFAULTED, "c. At twice the root of k nothing overshoots.", "1/s", 6,
     .max = 1e30},
    {FIELD(offset), SINEW_VEC3, SINEW_DEFAULTED, "Added to the goal, along the room's axes.", "m"},
    {FIELD(integrator), SINEW_CHOICE, SINEW_DEFAULTED, "The closed form, or velocity first and then position.",
     .choices = integrators},
    {FIELD(gravity), SINEW_NUMBER, SINEW_DEFAULTED, "The pull down the room's Y. Earth's is 9.81.", "m/s²",
     .min = -1000, .max = 1000},
    {FIELD(wind), SINEW_VEC3, SINEW_DEFAULTED, "The air's velocity in the room. It pulls through `damping`.", "m/s",
     .min = -1000, .max = 1000},
    {FIELD(gusts), SINEW_NUMBER, SINEW_DEFAULTED, "The share by which the wind rises and falls.", .max = 1},
    {FIELD(gust_period), SINEW_NUMBER, SINEW_DEFAULTED, "The usual time from one gust to the next.", "s", 2,
     .min = 0.05, .max = 1000},
    {FIELD(max_angle), SINEW_NUMBER, SINEW_DEFAULTED, "The most that each bone turns from the incoming pose.", "rad",
     M_PI, .max = M_PI},
    {FIELD(falloff), SINEW_NUMBER, SINEW_DEFAULTED,
     "The share of its stiffness that the chain has lost by its last link.", .max = 1},
    {FIELD(tip_length), SINEW_NUMBER, SINEW_DEFAULTED,
     "A length for the last bone, in the model's units, so that it swings too.", "m", .max = 1e6},
    {FIELD(radius), SINEW_NUMBER, SINEW_DEFAULTED,
     "The clearance kept from colliders and ground, in the model's units.", "m", .max = 1e6},
    {FIELD(colliders), SINEW_LIST, SINEW_OPTIONAL, "What it keeps out of, besides what is in the room.",
     .max = SINEW_MAX_SPRING_COLLIDERS, .inner = &sinew_spring_collider_item},
    {FIELD(room_colliders), SINEW_BOOL, SINEW_DEFAULTED, "Keep out of the room's colliders and ground.", .fallback = 1},
    {0},
};
#undef FIELD

static const double settled_lag = 1e-4;    /* metres */
static const double furthest_droop = 1000; /* metres */

/* The first child that is somewhere else, or -1. */
static int child_elsewhere(const sinew_rig *rig, int bone) {
    for (int child = bone + 1; child < rig->bone_count; child++) {
        sinew_transform rest = sinew_rig_rest(rig, child);
        if (rig->bones[child].parent == bone && glm_vec3_norm2(rest.translation) > 0)
            return child;
    }
    return -1;
}

/* The last bone points at such a child, or on along the line from its parent. */
static bool find_tail(sinew_spring_params *params, const sinew_rig *rig, sinew_error *err) {
    int child = child_elsewhere(rig, params->last);
    sinew_transform rest = sinew_rig_rest(rig, child < 0 ? params->last : child);
    if (child < 0)
        sinew_transform_vector_back(&rest, rest.translation, params->tail);
    else
        glm_vec3_copy(rest.translation, params->tail);
    if (glm_vec3_norm2(params->tail) == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "bone \"%s\" has no length to swing: give it a tip, or use the mode \"translate\"",
                          rig->bones[params->last].name);
    double in_model[3];
    for (int i = 0; i < 3; i++)
        in_model[i] = sinew_vec_dot(sinew_vec_of_floats(rig->rest_model[params->last].rows[i]),
                                    sinew_vec_of_floats(params->tail));
    double length = sinew_vec_length(sinew_vec_of(in_model));
    if (params->tip_length > 0 && length > 0)
        glm_vec3_scale(params->tail, (float)(params->tip_length / length), params->tail);
    params->has_tail = true;
    params->mass_count++;
    return true;
}

static bool find_links(sinew_spring_params *params, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    int root = params->root.index;
    bool alone = !params->tip.name || params->tip.index == root;
    if (!alone && !sinew_chain_check(rig, "root", &params->root, "tip", &params->tip, err))
        return false;
    int child = alone && params->tip_length == 0 ? child_elsewhere(rig, root) : -1;
    params->last = alone ? root : params->tip.index;
    if (child >= 0)
        params->last = child;
    params->mass_count = sinew_rig_links_between(rig, root, params->last);
    params->bones = sinew_chain_bones(binding, root, params->last);
    return (params->mass_count > 0 && params->tip_length == 0) || find_tail(params, rig, err);
}

static bool check_translation(sinew_spring_params *params, sinew_error *err) {
    params->mass_count = 1;
    if (params->tip.name && params->tip.index != params->root.index)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the mode \"translate\" moves one bone, and takes no tip");
    if (params->max_angle < M_PI || params->falloff > 0 || params->tip_length > 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "the mode \"translate\" turns no bone, and takes no max_angle, falloff or tip_length");
    double force = fabs(params->gravity) + params->damping * sinew_vec_length(sinew_vec_of(params->wind));
    if (force > furthest_droop * params->stiffness)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "stiffness %g cannot hold a translated bone against that gravity and wind",
                          params->stiffness);
    return true;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    sinew_spring_params *params = values;
    double dt = binding->dt;
    bool euler = params->integrator == SINEW_SPRING_EULER;
    bool fits =
        params->mode == SINEW_SPRING_TRANSLATE ? check_translation(params, err) : find_links(params, binding, err);
    if (!fits || !sinew_spring_bind_colliders(params, binding->rig, err))
        return -1;
    if (euler && !sinew_oscillator_euler_is_stable(params->stiffness, params->damping, dt)) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS,
                        "stiffness %g with damping %g is unstable under \"euler\" at %g Hz: use \"exact\"",
                        params->stiffness, params->damping, 1 / dt);
        return -1;
    }
    params->tick = euler ? sinew_oscillator_euler(params->stiffness, params->damping, dt)
                         : sinew_oscillator_exact(params->stiffness, params->damping, dt);
    params->least_cosine = params->max_angle < M_PI ? cos(params->max_angle) : -1;
    size_t bytes = sizeof(sinew_spring_state) + (size_t)params->mass_count * sizeof(sinew_mass);
    return (int)(bytes / sizeof(double)) + 6 * params->colliders.count;
}

static bool must_restart(const void *before, const void *after) {
    const sinew_spring_params *a = before;
    const sinew_spring_params *b = after;
    return a->mode != b->mode || a->mass_count != b->mass_count;
}

static void start(double *state, const sinew_placement *placement) {
    sinew_spring_state *now = (sinew_spring_state *)state;
    now->origin = *placement;
}

static void carry_point(const sinew_placement *from, const sinew_placement *to, double point[3]) {
    sinew_placement_point_in(from, point, point);
    sinew_placement_point_out(to, point, point);
}

static void carry(const void *values, double *state, const sinew_placement *from, const sinew_placement *to) {
    const sinew_spring_params *params = values;
    sinew_spring_state *now = (sinew_spring_state *)state;
    sinew_placement from_axes = *from;
    sinew_placement to_axes = *to;
    memset(from_axes.position, 0, sizeof from_axes.position);
    memset(to_axes.position, 0, sizeof to_axes.position);

    now->origin = *to;
    if (!now->running)
        return;
    for (int i = 0; i < params->mass_count; i++) {
        carry_point(from, to, now->masses[i].position);
        carry_point(from, to, now->masses[i].joint);
        carry_point(&from_axes, &to_axes, now->masses[i].velocity);
    }
    double *end = sinew_spring_collider_ends(params, now);
    for (int i = 0; i < 2 * params->colliders.count; i++, end += 3)
        carry_point(from, to, end);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    sinew_spring_step(values, (sinew_spring_state *)state, with);
}

static unsigned solve_many(const void *values, const sinew_batch *batch) {
    const sinew_spring_params *params = values;
    bool is_plain =
        params->mode == SINEW_SPRING_ROTATE && params->integrator == SINEW_SPRING_EXACT && params->gusts == 0;
    bool is_clear =
        params->colliders.count == 0 && (!params->room_colliders || batch->surroundings.collider_count == 0);
    return is_plain && is_clear && batch->dt > 0
               ? SINEW_KERNEL_FOR(batch->members[0].pose->rig, sinew_springs_solve)(params, batch)
               : 0;
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    const sinew_spring_state *now = (const sinew_spring_state *)state;
    bool settled = now->free_lag < settled_lag;
    for (int i = 0; i < ((const sinew_spring_params *)values)->mass_count; i++)
        settled = settled && sinew_vec_length(sinew_vec_of(now->masses[i].velocity)) * with->dt < settled_lag;
    return (sinew_solver_report){now->lag, settled ? "settled" : "moving"};
}

const sinew_solver_type sinew_spring = {
    .name = "spring",
    .summary =
        "Makes a chain swing, or one bone lag, behind the motion above it, under gravity and wind and round colliders.",
    .params = spring_params,
    .params_size = sizeof(sinew_spring_params),
    .bind = bind,
    .must_restart = must_restart,
    .start = start,
    .carry = carry,
    .solve = solve,
    .solve_many = solve_many,
    .report = report,
    .mark = sinew_spring_mark,
};
