/* Secondary motion. Masses in the room's space are pulled toward where the incoming pose puts them.
 *
 * In `translate` mode the one mass is the bone itself. In `rotate` mode there is one at the end of each link, held at
 * the link's length, and each bone turns to point at its own. */
#include <string.h>

#include "server/solvers/chain.h"
#include "server/solvers/oscillator.h"
#include "server/solvers/tether.h"

enum {
    ROTATE,
    TRANSLATE
};
enum {
    EXACT,
    EULER
};

typedef struct spring {
    sinew_ref root, tip;
    int mode;
    double stiffness;
    double damping;
    double offset[3];
    int integrator;

    sinew_oscillator tick;
    int mass_count;
    int end;   /* the bone at the last mass, or -1 if a lone root has no child */
    vec3 tail; /* then where the mass is, in the root's own space */
} spring;

static const char *const modes[] = {"rotate", "translate", NULL};
static const char *const integrators[] = {"exact", "euler", NULL};

#define FIELD(name) SINEW_FIELD(spring, name)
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
    {0},
};
#undef FIELD

typedef struct motion {
    double running;         /* 0 before the first tick */
    sinew_placement origin; /* until then, where the actor was when the spring started */
    double lag;             /* the furthest that a mass is from its goal */
    sinew_mass masses[];
} motion;

/* The share of a joint's own swing that its link's goal follows. With none a chain would kink at the root and stay
 * straight; with all, each link would amplify the one before, and a long chain would thrash. */
static const double follow_through = 0.5;

static const double settled_lag = 1e-4; /* metres */

/* A lone bone points at its first child that is somewhere else, or on along the line from its parent. */
static bool find_lone_end(spring *params, const sinew_rig *rig, sinew_error *err) {
    int root = params->root.index;
    for (params->end = root + 1; params->end < rig->bone_count; params->end++) {
        sinew_transform child = sinew_rig_rest(rig, params->end);
        if (rig->bones[params->end].parent == root && glm_vec3_norm2(child.translation) > 0)
            return true;
    }
    sinew_transform rest = sinew_rig_rest(rig, root);
    params->end = -1;
    sinew_transform_vector_back(&rest, rest.translation, params->tail);
    if (glm_vec3_norm2(params->tail) > 0)
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                      "bone \"%s\" has no length to swing: give it a tip, or use the mode \"translate\"",
                      params->root.name);
}

static bool find_masses(spring *params, const sinew_rig *rig, sinew_error *err) {
    params->mass_count = 1;
    if (!params->tip.name || params->tip.index == params->root.index)
        return params->mode == TRANSLATE || find_lone_end(params, rig, err);
    if (params->mode == TRANSLATE)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the mode \"translate\" moves one bone, and takes no tip");
    if (!sinew_chain_check(rig, "root", &params->root, "tip", &params->tip, err))
        return false;
    params->end = params->tip.index;
    params->mass_count = sinew_rig_links_between(rig, params->root.index, params->end);
    return true;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    spring *params = values;
    double dt = binding->dt;
    if (!find_masses(params, binding->rig, err))
        return -1;
    if (params->integrator == EULER && !sinew_oscillator_euler_is_stable(params->stiffness, params->damping, dt)) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS,
                        "stiffness %g with damping %g is unstable under \"euler\" at %g Hz: use \"exact\"",
                        params->stiffness, params->damping, 1 / dt);
        return -1;
    }
    params->tick = params->integrator == EULER ? sinew_oscillator_euler(params->stiffness, params->damping, dt)
                                               : sinew_oscillator_exact(params->stiffness, params->damping, dt);
    return (int)((sizeof(motion) + (size_t)params->mass_count * sizeof(sinew_mass)) / sizeof(double));
}

static bool must_restart(const void *before, const void *after) {
    return ((const spring *)before)->mode != ((const spring *)after)->mode;
}

static void start(double *state, const sinew_placement *placement) {
    motion *now = (motion *)state;
    now->origin = *placement;
}

static void carry(const void *values, double *state, const sinew_placement *from, const sinew_placement *to) {
    const spring *params = values;
    motion *now = (motion *)state;
    sinew_placement from_axes = *from;
    sinew_placement to_axes = *to;
    memset(from_axes.position, 0, sizeof from_axes.position);
    memset(to_axes.position, 0, sizeof to_axes.position);

    now->origin = *to;
    for (int i = 0; i < params->mass_count && now->running; i++) {
        sinew_mass *moved = &now->masses[i];
        sinew_placement_point_in(from, moved->position, moved->position);
        sinew_placement_point_out(to, moved->position, moved->position);
        sinew_placement_point_in(from, moved->joint, moved->joint);
        sinew_placement_point_out(to, moved->joint, moved->joint);
        sinew_placement_point_in(&from_axes, moved->velocity, moved->velocity);
        sinew_placement_point_out(&to_axes, moved->velocity, moved->velocity);
    }
}

/* At rest at its goal, as that was before the actor moved: a move just after the spring starts swings it too. */
static void rest_mass(const spring *params, const motion *now, const sinew_solve *with, const double goal[3],
                      sinew_mass *at) {
    /* A translated bone's offset does not turn with the actor. */
    double shift[3] = {0};
    if (params->mode == TRANSLATE)
        memcpy(shift, params->offset, sizeof shift);
    for (int i = 0; i < 3; i++)
        at->position[i] = goal[i] - shift[i];
    sinew_placement_point_in(with->placement, at->position, at->position);
    sinew_placement_point_out(&now->origin, at->position, at->position);
    for (int i = 0; i < 3; i++)
        at->position[i] += shift[i];
}

static void step_mass(const spring *params, motion *now, const sinew_solve *with, const double goal[3],
                      sinew_mass *moving) {
    if (!now->running)
        rest_mass(params, now, with, goal, moving);
    if (with->dt > 0)
        sinew_oscillator_step(&params->tick, goal, moving->position, moving->velocity);
}

static void translate(const spring *params, motion *now, const sinew_solve *with) {
    int bone = params->root.index;
    vec3 posed;
    double goal[3];
    sinew_editor_position(with->editor, bone, posed);
    sinew_placement_to_room(with->placement, posed, goal);
    for (int i = 0; i < 3; i++)
        goal[i] += params->offset[i];
    step_mass(params, now, with, goal, &now->masses[0]);
    now->lag = sinew_distance(now->masses[0].position, goal);

    sinew_transform local = sinew_pose_get(with->editor->pose, bone);
    if (sinew_chain_locate(with, now->masses[0].position, bone, local.translation))
        sinew_editor_write(with->editor, bone, &local);
}

/* The end of a link, in its bone's own space. */
static void link_end(const spring *params, const sinew_editor *editor, int link, vec3 out) {
    if (params->end < 0) {
        memcpy(out, params->tail, sizeof(vec3));
        return;
    }
    sinew_transform next = sinew_pose_get(editor->pose, editor->chain[link + 1]);
    glm_vec3_copy(next.translation, out);
}

/* The editor's `points` hold the incoming pose's joints, in model space. */
static void swing_link(const spring *params, motion *now, const sinew_solve *with, int link) {
    sinew_editor *editor = with->editor;
    int bone = editor->chain[link];
    mat4 model;
    vec3 own_end;
    vec3 model_end;
    vec3 model_goal;
    sinew_editor_model(editor, bone, model);
    link_end(params, editor, link, own_end);
    glm_mat4_mulv3(model, own_end, 1, model_end);
    for (int i = 0; i < 3; i++)
        model_goal[i] = editor->points[link + 1][i] + (float)follow_through * (model[3][i] - editor->points[link][i]);

    sinew_tether tether;
    double end[3];
    sinew_placement_to_room(with->placement, model[3], tether.joint);
    sinew_placement_to_room(with->placement, model_end, end);
    sinew_placement_to_room(with->placement, model_goal, tether.goal);
    tether.length = sinew_distance(tether.joint, end);
    for (int i = 0; i < 3; i++)
        tether.goal[i] += params->offset[i];
    /* A goal that the link can reach leaves nothing straining at rest, at any stiffness. */
    sinew_hold_at_length(tether.joint, tether.length, end, tether.goal);

    sinew_mass *moving = &now->masses[link];
    if (!now->running)
        memcpy(moving->joint, tether.joint, sizeof tether.joint);
    step_mass(params, now, with, tether.goal, moving);
    sinew_tether_hold(&tether, params->stiffness, with->dt, moving);
    now->lag = fmax(now->lag, sinew_distance(moving->position, tether.goal));

    sinew_transform local = sinew_pose_get(editor->pose, bone);
    vec3 from;
    vec3 to;
    versor turn;
    if (!sinew_chain_locate(with, moving->position, bone, to))
        return;
    glm_vec3_sub(to, local.translation, to);
    sinew_transform_vector(&local, own_end, from);
    sinew_rotation_between(from, to, turn);
    sinew_editor_turn(editor, bone, turn);
}

static void rotate(const spring *params, motion *now, const sinew_solve *with) {
    sinew_editor *editor = with->editor;
    sinew_editor_chain(editor, params->root.index, params->end < 0 ? params->root.index : params->end);
    sinew_editor_position(editor, params->root.index, editor->points[0]);
    for (int link = 0; link < params->mass_count; link++) {
        mat4 model;
        vec3 end;
        sinew_editor_model(editor, editor->chain[link], model);
        link_end(params, editor, link, end);
        glm_mat4_mulv3(model, end, 1, editor->points[link + 1]);
    }
    now->lag = 0;
    for (int link = 0; link < params->mass_count; link++)
        swing_link(params, now, with, link);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const spring *params = values;
    motion *now = (motion *)state;
    if (params->mode == TRANSLATE)
        translate(params, now, with);
    else
        rotate(params, now, with);
    now->running = 1;
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    const motion *now = (const motion *)state;
    bool settled = now->lag < settled_lag;
    for (int i = 0; i < ((const spring *)values)->mass_count; i++)
        settled = settled && sinew_distance(now->masses[i].velocity, (const double[3]){0}) * with->dt < settled_lag;
    return (sinew_solver_report){now->lag, settled ? "settled" : "moving"};
}

const sinew_solver_type sinew_spring = {
    .name = "spring",
    .summary = "Makes a chain swing, or one bone lag, behind the motion above it.",
    .params = spring_params,
    .params_size = sizeof(spring),
    .bind = bind,
    .must_restart = must_restart,
    .start = start,
    .carry = carry,
    .solve = solve,
    .report = report,
};
