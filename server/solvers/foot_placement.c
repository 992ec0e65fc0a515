/* Stands an actor's feet on the room's ground, and moves its pelvis so that the legs reach.
 *
 * A clip is taken to be made for a floor at 0 in model space. Heights are remembered in the room's space, so a planted
 * foot stays on the ground whatever the actor's own height does. */
#include <string.h>

#include "server/solvers/foot_marks.h"
#include "server/solvers/foot_stance.h"
#include "server/solvers/pace.h"

typedef struct foot_placement {
    sinew_items feet; /* of sinew_ref */
    sinew_ref pelvis;
    double trace_up, trace_down;
    double speed;
    double max_tilt;
    double lock;

    sinew_legs legs;
} foot_placement;

static const sinew_param foot_item = {.type = SINEW_BONE, .size = sizeof(sinew_ref)};

#define FIELD(name) SINEW_FIELD(foot_placement, name)
static const sinew_param foot_placement_params[] = {
    {FIELD(feet), SINEW_LIST, SINEW_OPTIONAL,
     "The bones that stand, each at the end of a leg. By default a humanoid's, or those that stand on the floor at "
     "rest.",
     .min = 1, .max = SINEW_MAX_FEET, .inner = &foot_item},
    {FIELD(pelvis), SINEW_BONE, SINEW_OPTIONAL,
     "The bone that moves the body. By default the one that all legs hang from."},
    {FIELD(trace_up), SINEW_NUMBER, SINEW_DEFAULTED, "How far above a foot the ground may be.", "m", 0.5, .max = 1e6},
    {FIELD(trace_down), SINEW_NUMBER, SINEW_DEFAULTED, "How far below it.", "m", 1, .max = 1e6},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED, "A foot closes on the ground as 1 - exp(-speed t).", "1/s", 15,
     .max = 1e6},
    {FIELD(max_tilt), SINEW_NUMBER, SINEW_DEFAULTED, "The most that a sole, or a four-legged body, tilts to a slope.",
     "rad", 0.6, .max = 1.5},
    {FIELD(lock), SINEW_NUMBER, SINEW_DEFAULTED,
     "How far a planted foot is held from where the clip has it, as a share of its leg's length. 0 lets it slide.",
     NULL, 0.25, .max = 0.5},
    {0},
};
#undef FIELD

typedef struct memory {
    double running;
    sinew_pace pace;
    double rest;                    /* seconds since the actor last moved or turned */
    double grade, striding, unrest; /* of sinew_walk */
    sinew_stance stance;
    sinew_foot_track tracks[];
} memory;

/* After this long, what is left of a walk's fade to standing no longer counts as sliding. */
static const double restless_time = 0.5;

static size_t size_of(const foot_placement *params) {
    return sizeof(memory) + (size_t)params->legs.count * sizeof(sinew_foot_track);
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    foot_placement *params = values;
    if (!sinew_legs_bind(&params->legs, binding, &params->feet, &params->pelvis, err))
        return -1;
    return (int)(size_of(params) / sizeof(double));
}

static void carry(const void *values, double *state, const sinew_placement *from, const sinew_placement *to) {
    const foot_placement *params = values;
    memory *now = (memory *)state;
    if (!now->running)
        return;
    /* From where the actor was last seen, as it may have been moved since. */
    sinew_placement seen = now->pace.last;
    (void)from;
    sinew_pace_carry(&now->pace, &seen, to);
    now->stance.height = to->position[1] + (now->stance.height - seen.position[1]) * to->scale / seen.scale;
    now->stance.goal = now->stance.height;
    for (int i = 0; i < params->legs.count; i++)
        sinew_track_carry(&now->tracks[i], &seen, to);
}

static bool same_placement(const sinew_placement *a, const sinew_placement *b) {
    return sinew_distance(a->position, b->position) == 0 && a->scale == b->scale &&
           sinew_distance(a->rotation, b->rotation) == 0 && a->rotation[3] == b->rotation[3];
}

/* Over about a stride, so that stairs count as a ramp. */
static double grade_ahead(const foot_placement *params, const sinew_walk *walk) {
    const sinew_placement *placement = walk->with->placement;
    double reach = 0.7 * params->legs.length * placement->scale;
    sinew_vec origin = sinew_vec_of(placement->position);
    sinew_vec way = sinew_vec_unit(walk->velocity);
    sinew_footprint print = {walk->with->surroundings.ground, origin.y + walk->floor + walk->trace_up,
                             walk->trace_up + walk->trace_down};
    double ahead = sinew_foothold_height(&print, sinew_vec_step(origin, way, reach));
    double behind = sinew_foothold_height(&print, sinew_vec_step(origin, way, -reach));
    return ahead > -INFINITY && behind > -INFINITY ? (ahead - behind) / (2 * reach) : 0;
}

/* What changes slowly with the way that the actor moves. */
static void follow_actor(const foot_placement *params, memory *now, sinew_walk *walk) {
    const sinew_solve *with = walk->with;
    double length = params->legs.length * with->placement->scale;
    sinew_pace_measure(&now->pace, with->placement, with->dt);
    walk->velocity = sinew_vec_level(now->pace.velocity);
    now->rest = same_placement(&walk->last, with->placement) ? now->rest + with->dt : 0;
    walk->is_restless = now->rest < restless_time;

    double striding = sinew_smoothstep(0.1 * length, 0.5 * length, sinew_vec_length(walk->velocity));
    now->striding += walk->share * (striding - now->striding);
    now->unrest += walk->share * (walk->is_restless - now->unrest);
    now->grade += sinew_closing(params->speed / 2, with->dt) * (grade_ahead(params, walk) - now->grade);
    walk->striding = now->striding;
    walk->unrest = now->unrest;
    walk->grade = now->grade;
}

static void move_feet(const foot_placement *params, memory *now, sinew_walk *walk) {
    for (int i = 0; i < params->legs.count; i++) {
        int stepping = 0;
        for (int other = 0; other < params->legs.count; other++)
            stepping += now->tracks[other].step > 0;
        walk->may_step = stepping < (params->legs.count + 1) / 2;
        sinew_track_advance(&now->tracks[i], &params->legs.soles[i], walk);
    }
}

/* While time stands still nothing closes. But whatever is changed then, shows at once. */
static void wait_or_settle(const foot_placement *params, memory *now, sinew_walk *walk, bool must_settle) {
    for (int i = 0; i < params->legs.count; i++)
        must_settle = must_settle || sinew_track_is_stale(&now->tracks[i], &params->legs.soles[i], walk);
    walk->share = must_settle;
    for (int i = 0; i < params->legs.count && must_settle; i++)
        sinew_track_settle(&now->tracks[i], &params->legs.soles[i], walk);
}

/* No foot can stay where it was through such a move. */
static bool has_jumped(const foot_placement *params, const memory *now, const sinew_solve *with) {
    sinew_vec move = sinew_vec_sub(sinew_vec_of(with->placement->position), sinew_vec_of(now->pace.last.position));
    double expected = with->dt * sinew_vec_length(now->pace.velocity);
    return sinew_vec_length(sinew_vec_level(move)) > params->legs.length * with->placement->scale + 2 * expected;
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const foot_placement *params = values;
    const sinew_placement *placement = with->placement;
    memory *now = (memory *)state;
    sinew_vec up = sinew_quat_rotate(sinew_quat_of(placement->rotation), SINEW_Y);
    if (up.y < 0.5) { /* an actor that lies down has no use for the ground under its feet */
        memset(now, 0, size_of(params));
        return;
    }
    bool is_new = !now->running;
    if (is_new) {
        *now = (memory){.running = 1, .pace.last = *placement, .rest = restless_time};
        now->stance.height = now->stance.goal = placement->position[1];
    }
    bool has_moved = !same_placement(&now->pace.last, placement);
    if (has_moved && (with->dt == 0 || has_jumped(params, now, with)))
        carry(params, state, &now->pace.last, placement);

    sinew_walk walk = {
        .with = with,
        .last = now->pace.last,
        .floor = params->legs.floor * placement->scale / up.y,
        .floor_slope = sinew_vec_scale(sinew_vec_level(up), -1 / up.y),
        .trace_up = params->trace_up,
        .trace_down = params->trace_down,
        .speed = params->speed,
        .max_tilt = params->max_tilt,
        .lock_distance = params->lock * params->legs.length * placement->scale,
        .share = sinew_closing(params->speed, with->dt),
    };
    follow_actor(params, now, &walk);
    for (int i = 0; i < params->legs.count && is_new; i++)
        sinew_track_start(&now->tracks[i], &params->legs.soles[i], &walk);
    if (with->dt > 0)
        move_feet(params, now, &walk);
    else
        wait_or_settle(params, now, &walk, is_new || has_moved);
    sinew_stance_pose(&now->stance, &params->legs, now->tracks, &walk);
}

/* Measured on the finished pose, for the planted feet that have ground. */
static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    const foot_placement *params = values;
    const memory *now = (const memory *)state;
    sinew_solver_report result = {0, "no_ground"};
    for (int i = 0; i < params->legs.count; i++) {
        const sinew_foot_track *track = &now->tracks[i];
        if (!track->has_ground)
            continue;
        result.status = "grounded";
        sinew_vec ankle = sinew_vec_add(sinew_vec_of(with->placement->position),
                                        sinew_sole_measure(&params->legs.soles[i], with).ankle);
        double ground = track->under + sinew_vec_dot(track->hold.slope, sinew_vec_sub(ankle, track->hold.spot));
        double lift = track->pose.ankle.y - params->legs.floor * with->placement->scale;
        if (track->is_planted && track->step == 0)
            result.error = fmax(result.error, fabs(ankle.y - ground - lift));
    }
    return result;
}

static void mark(const void *values, const double *state, const sinew_solve *with, sinew_marks *marks) {
    const foot_placement *params = values;
    const memory *now = (const memory *)state;
    sinew_walk walk = {
        .with = with,
        .velocity = sinew_vec_level(now->pace.velocity),
        .grade = now->grade,
        .trace_up = params->trace_up,
        .trace_down = params->trace_down,
        .lock_distance = params->lock * params->legs.length * with->placement->scale,
    };
    for (int i = 0; i < params->legs.count && now->running; i++)
        sinew_track_mark(&now->tracks[i], &params->legs.soles[i], &walk, marks);
}

const sinew_solver_type sinew_foot_placement = {
    .name = "foot_placement",
    .summary =
        "Stands the feet on the room's ground, keeps them from sliding, and moves the pelvis so that the legs reach.",
    .params = foot_placement_params,
    .params_size = sizeof(foot_placement),
    .bind = bind,
    .carry = carry,
    .solve = solve,
    .report = report,
    .mark = mark,
};
