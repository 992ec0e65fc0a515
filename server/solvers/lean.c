/* Tilts the trunk the way that the actor travels, and into its turns.
 *
 * A lean is a level vector of model space: the way that the top of the chest goes, at the length of the angle. Kept in
 * the actor's own axes, it turns with the actor and does not trail behind it. */
#include "server/solvers/pace.h"
#include "server/solvers/trunk.h"

typedef struct lean {
    sinew_ref root, tip;
    double gain;
    double turn_gain;
    double speed;
    double max_angle;

    sinew_trunk trunk;
} lean;

#define FIELD(name) SINEW_FIELD(lean, name)
static const sinew_param lean_params[] = {
    {FIELD(root), SINEW_BONE, SINEW_OPTIONAL, "The first bone that tilts. By default the hips."},
    {FIELD(tip), SINEW_BONE, SINEW_OPTIONAL, "The bone that shows the whole lean. By default the chest."},
    {FIELD(gain), SINEW_NUMBER, SINEW_DEFAULTED, "The lean for each m/s of travel.", "rad·s/m", 0.0349, .min = -10,
     .max = 10},
    {FIELD(turn_gain), SINEW_NUMBER, SINEW_DEFAULTED, "The lean into a turn, for each m/s² across the path.",
     "rad·s²/m", 0.04, .min = -10, .max = 10},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED, "The lean closes on its goal as 1 - exp(-speed t).", "1/s", 8,
     .max = 1e6},
    {FIELD(max_angle), SINEW_NUMBER, SINEW_DEFAULTED, "The most that the tip tilts.", "rad", 0.45, .max = GLM_PI_2},
    {0},
};
#undef FIELD

typedef struct memory {
    sinew_pace pace;
    sinew_vec bank; /* the part that is for turning */
    sinew_vec lean;
    double excess; /* radians that `max_angle` took off the goal */
} memory;

/* No runner turns harder, so more is a kink in the path. */
static const double hardest_turn = 15; /* m/s² */

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    lean *params = values;
    bool spine_alone = rig->roles[SINEW_CHEST] < 0 && rig->roles[SINEW_SPINE] >= 0;
    if (!sinew_body_default(rig, "root", SINEW_HIPS, &params->root, err) ||
        !sinew_body_default(rig, "tip", spine_alone ? SINEW_SPINE : SINEW_CHEST, &params->tip, err) ||
        !sinew_trunk_bind(&params->trunk, binding, &params->root, &params->tip, err))
        return -1;
    params->trunk.pivots_on_hips = rig->humanoid;
    return sizeof(memory) / sizeof(double);
}

static void start(double *state, const sinew_placement *placement) {
    memory *now = (memory *)state;
    now->pace.last = *placement;
}

static void carry(const void *values, double *state, const sinew_placement *from, const sinew_placement *to) {
    (void)values;
    memory *now = (memory *)state;
    sinew_pace_carry(&now->pace, from, to);
}

/* The goal is limited before it is smoothed, so that a jump of position counts as no more than one fast tick. */
static void follow_travel(const lean *params, memory *now, const sinew_solve *with) {
    sinew_quat to_model = sinew_quat_undo(sinew_quat_of(with->placement->rotation));
    sinew_vec velocity = sinew_vec_level(sinew_quat_rotate(to_model, now->pace.velocity));
    sinew_vec acceleration = sinew_vec_level(sinew_quat_rotate(to_model, now->pace.acceleration));
    sinew_vec inward = sinew_vec_at_most(sinew_vec_across(acceleration, sinew_vec_unit(velocity)), hardest_turn);
    double share = sinew_closing(params->speed, with->dt);

    /* A second difference of positions is noisy, so the bank is smoothed twice. */
    now->bank = sinew_vec_lerp(now->bank, sinew_vec_scale(inward, params->turn_gain), share);
    sinew_vec goal = sinew_vec_step(now->bank, velocity, params->gain);
    now->excess = sinew_max(sinew_vec_length(goal) - params->max_angle, 0);
    now->lean = sinew_vec_lerp(now->lean, sinew_vec_at_most(goal, params->max_angle), share);
}

static sinew_quat turn_of(const void *context, int index, int count) {
    sinew_vec whole = sinew_vec_cross(SINEW_Y, *(const sinew_vec *)context);
    return sinew_quat_exp(sinew_vec_scale(whole, (index + 1.0) / count));
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const lean *params = values;
    memory *now = (memory *)state;
    sinew_pace_measure(&now->pace, with->placement, with->dt);
    follow_travel(params, now, with);
    if (sinew_vec_length(now->lean) > 1e-7)
        sinew_trunk_bend(&params->trunk, with->editor, turn_of, &now->lean);
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    (void)values;
    (void)with;
    double excess = ((const memory *)state)->excess;
    return (sinew_solver_report){excess, excess > 0 ? "limited" : "on"};
}

const sinew_solver_type sinew_lean = {
    .name = "lean",
    .summary = "Tilts the trunk the way that the actor travels, and into its turns.",
    .params = lean_params,
    .params_size = sizeof(lean),
    .bind = bind,
    .start = start,
    .carry = carry,
    .solve = solve,
    .error_is_angle = true,
    .report = report,
};
