/* Stands an actor's feet on the room's ground, and moves its pelvis so that the legs reach.
 *
 * A clip is taken to be made for a floor at 0 in model space. Heights are remembered in the room's space, so a planted
 * foot stays on the ground whatever the actor's own height does. */
#include <string.h>

#include "server/solvers/foot_track.h"
#include "server/solvers/pace.h"

enum {
    MOST_FEET = 16
};

typedef struct foot_placement {
    sinew_items feet; /* of sinew_ref */
    sinew_ref pelvis;
    double trace_up, trace_down;
    double speed;
    double max_tilt;
    double lock;

    sinew_sole *soles;
    int count;
    double length; /* model space: of the longest leg */
    bool pitches;  /* it has legs in front and behind */
    sinew_vec facing;
} foot_placement;

static const sinew_param foot_item = {.type = SINEW_BONE, .size = sizeof(sinew_ref)};

#define FIELD(name) SINEW_FIELD(foot_placement, name)
static const sinew_param foot_placement_params[] = {
    {FIELD(feet), SINEW_LIST, SINEW_OPTIONAL,
     "The bones that stand, each at the end of a leg. By default a humanoid's.", .min = 1, .max = MOST_FEET,
     .inner = &foot_item},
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
    double rest;   /* seconds since the actor last moved or turned */
    double grade;  /* of sinew_walk */
    double height; /* in the room: that of the floor which the body is posed over */
    double goal;   /* what that closes on */
    double pitch;  /* radians, nose up */
    sinew_foot_track tracks[];
} memory;

/* After this long, what is left of a walk's fade to standing no longer counts as sliding. */
static const double restless_time = 0.5;

/* The furthest that the body sinks below a planted foot and a swinging one, in lengths of the leg. */
static const double deepest_crouch = 0.62;
static const double deepest_tuck = 0.85;

/* While it strides, the body rises this much more slowly than it sinks, or it would bounce on every step. */
static const double rise_share = 0.35;

static bool find_feet(const foot_placement *params, const sinew_rig *rig, sinew_ref *feet, sinew_error *err) {
    if (params->feet.json) {
        memcpy(feet, params->feet.items, (size_t)params->count * sizeof *feet);
        return true;
    }
    return sinew_body_default(rig, "feet", SINEW_LEFT_FOOT, &feet[0], err) &&
           sinew_body_default(rig, "feet", SINEW_RIGHT_FOOT, &feet[1], err);
}

/* The lowest bone that is above all the feet, with room for a leg between. */
static bool find_pelvis(foot_placement *params, const sinew_rig *rig, const sinew_ref *feet, sinew_error *err) {
    if (params->pelvis.name || rig->humanoid)
        return sinew_body_default(rig, "pelvis", SINEW_HIPS, &params->pelvis, err);
    int bone = feet[0].index;
    for (int i = 0; i < params->count; i++) {
        while (bone >= 0 && !(sinew_rig_is_ancestor(rig, bone, feet[i].index) &&
                              sinew_rig_links_between(rig, bone, feet[i].index) >= 3))
            bone = rig->bones[bone].parent;
    }
    params->pelvis.index = bone;
    if (bone < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "the feet do not hang from one bone by legs of two bones or more");
    return sinew_rig_resolve_bone(rig, &params->pelvis, err);
}

/* Where the leg of one foot parts from those of the others, or else the pelvis. */
static int fork_above(const foot_placement *params, const sinew_rig *rig, const sinew_ref *feet, int foot) {
    int bone = foot;
    for (; bone >= 0 && bone != params->pelvis.index; bone = rig->bones[bone].parent) {
        for (int i = 0; i < params->count; i++) {
            if (feet[i].index != foot && sinew_rig_is_ancestor(rig, bone, feet[i].index))
                return bone;
        }
    }
    return bone;
}

static bool find_leg(foot_placement *params, const sinew_rig *rig, const sinew_ref *feet, int i, sinew_error *err) {
    for (int other = 0; other < i; other++) {
        if (feet[other].index == feet[i].index)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "foot \"%s\" is given twice", feet[i].name);
    }
    if (!sinew_rig_is_ancestor(rig, params->pelvis.index, feet[i].index))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "foot \"%s\" must descend from pelvis \"%s\"", feet[i].name,
                          params->pelvis.name);
    int fork = fork_above(params, rig, feet, feet[i].index);
    if (!sinew_leg_find(rig, fork, feet[i].index, &params->soles[i].leg))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "foot \"%s\" has no leg: it needs two bones with a length between itself and \"%s\"",
                          feet[i].name, rig->bones[fork].name);
    sinew_sole_learn(&params->soles[i], rig);
    return true;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    foot_placement *params = values;
    sinew_ref feet[MOST_FEET] = {0};
    params->count = params->feet.json ? params->feet.count : 2;
    params->soles = sinew_arena_alloc(binding->arena, (size_t)params->count, sizeof *params->soles);
    params->facing = sinew_body_facing(rig);
    if (!find_feet(params, rig, feet, err) || !find_pelvis(params, rig, feet, err))
        return -1;

    double front = -INFINITY;
    double back = INFINITY;
    for (int i = 0; i < params->count; i++) {
        if (!find_leg(params, rig, feet, i, err))
            return -1;
        const sinew_leg *leg = &params->soles[i].leg;
        double ahead = sinew_vec_dot(sinew_body_rest_position(rig, leg->hip), params->facing);
        front = fmax(front, ahead);
        back = fmin(back, ahead);
        params->length = fmax(params->length, leg->length);
    }
    params->pitches = !rig->humanoid && params->count > 2 && front - back > 0.3 * params->length;
    return (int)((sizeof(memory) + (size_t)params->count * sizeof(sinew_foot_track)) / sizeof(double));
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
    now->height = to->position[1] + (now->height - seen.position[1]) * to->scale / seen.scale;
    now->goal = now->height;
    for (int i = 0; i < params->count; i++)
        sinew_track_carry(&now->tracks[i], &seen, to);
}

static bool same_placement(const sinew_placement *a, const sinew_placement *b) {
    return sinew_distance(a->position, b->position) == 0 && a->scale == b->scale &&
           sinew_distance(a->rotation, b->rotation) == 0 && a->rotation[3] == b->rotation[3];
}

/* Over about a stride, so that stairs count as a ramp. */
static double grade_ahead(const foot_placement *params, const sinew_walk *walk) {
    const sinew_placement *placement = walk->with->placement;
    double reach = 0.7 * params->length * placement->scale;
    sinew_vec origin = sinew_vec_of(placement->position);
    sinew_vec way = sinew_vec_unit(walk->velocity);
    sinew_footprint print = {walk->with->surroundings.ground, origin.y + walk->trace_up,
                             walk->trace_up + walk->trace_down};
    sinew_foothold ahead;
    sinew_foothold behind;
    if (sinew_vec_length(way) == 0 || !sinew_foothold_under(&print, sinew_vec_step(origin, way, reach), &ahead) ||
        !sinew_foothold_under(&print, sinew_vec_step(origin, way, -reach), &behind))
        return 0;
    return (ahead.spot.y - behind.spot.y) / (2 * reach);
}

static void move_feet(const foot_placement *params, memory *now, sinew_walk *walk) {
    const sinew_solve *with = walk->with;
    now->rest = same_placement(&walk->last, with->placement) ? now->rest + with->dt : 0;
    walk->is_restless = now->rest < restless_time;
    now->grade += sinew_closing(params->speed / 2, with->dt) * (grade_ahead(params, walk) - now->grade);
    walk->grade = now->grade;
    for (int i = 0; i < params->count; i++) {
        int stepping = 0;
        for (int other = 0; other < params->count; other++)
            stepping += now->tracks[other].step > 0;
        walk->may_step = stepping < (params->count + 1) / 2;
        sinew_track_advance(&now->tracks[i], &params->soles[i], walk);
    }
}

/* A leg, and where its foot is to go. Heights are counted from where the clip has them. */
typedef struct aim {
    sinew_vec ankle;     /* in the room */
    sinew_quat rotation; /* model space */
    double reach;        /* metres */
    double offset;       /* the height of the ground that it is closing on */
    double hip;          /* that of the hip, once the body has pitched */
} aim;

static sinew_vec hip_of(const sinew_sole *sole, const sinew_solve *with) {
    sinew_vec offset = sinew_vector_out(with->placement, sinew_body_position(with->editor, sole->leg.hip));
    return sinew_vec_add(sinew_vec_of(with->placement->position), offset);
}

static aim aim_foot(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    const sinew_solve *with = walk->with;
    sinew_quat turn = sinew_track_turn(track, sole, walk);
    turn.v = sinew_quat_rotate(sinew_quat_undo(sinew_quat_of(with->placement->rotation)), turn.v);
    return (aim){
        .ankle = sinew_track_ankle(track, sole, walk),
        .rotation = sinew_quat_mul(turn, sinew_body_rotation(with->editor, sole->leg.foot)),
        .reach = sinew_leg_reach(&sole->leg, with->editor) * with->placement->scale,
        .offset = track->goal - sinew_walk_floor(walk, track->hold.spot),
    };
}

/* By the line that best fits the feet's heights, about the middle of the hips. */
static void pitch_body(const foot_placement *params, memory *now, const sinew_walk *walk, aim *aims) {
    const sinew_solve *with = walk->with;
    sinew_vec facing = sinew_vec_unit(sinew_vector_out(with->placement, params->facing));
    sinew_vec middle = {0};
    double mean = 0;
    for (int i = 0; i < params->count; i++) {
        mean += sinew_vec_dot(now->tracks[i].pose.ankle, facing) / params->count;
        middle =
            sinew_vec_step(middle, sinew_body_position(with->editor, params->soles[i].leg.hip), 1.0 / params->count);
        aims[i].hip = -hip_of(&params->soles[i], with).y;
    }
    double rise = 0;
    double run = 0;
    for (int i = 0; i < params->count; i++) {
        double ahead = sinew_vec_dot(now->tracks[i].pose.ankle, facing) - mean;
        rise += ahead * aims[i].offset;
        run += ahead * ahead;
    }
    now->pitch += walk->share * (sinew_clamp(atan2(rise, run), -params->max_tilt, params->max_tilt) - now->pitch);

    sinew_quat turn = sinew_quat_about(sinew_vec_cross(params->facing, SINEW_Y), now->pitch);
    sinew_vec arm = sinew_vec_sub(sinew_body_position(with->editor, params->pelvis.index), middle);
    sinew_body_turn(with->editor, params->pelvis.index, turn);
    sinew_body_shift(with->editor, params->pelvis.index, sinew_vec_sub(sinew_quat_rotate(turn, arm), arm));
    for (int i = 0; i < params->count; i++)
        aims[i].hip += hip_of(&params->soles[i], with).y;
}

/* How far a hip may rise before its foot is out of reach. */
static double headroom(const aim *foot, sinew_vec hip) {
    sinew_vec span = sinew_vec_sub(foot->ankle, hip);
    double aside = fmin(sinew_vec_length(sinew_vec_level(span)), 0.8 * foot->reach);
    return span.y + sqrt(foot->reach * foot->reach - aside * aside);
}

/* The body stands over its lowest planted foot, and never so high that a foot is out of reach. */
static void raise_body(const foot_placement *params, memory *now, const sinew_walk *walk, const aim *aims) {
    const sinew_solve *with = walk->with;
    double length = params->length * with->placement->scale;
    double mean = 0;
    double goal = INFINITY;
    double most = INFINITY;
    double least = -INFINITY;
    bool has_ground = false;
    for (int i = 0; i < params->count; i++) {
        const sinew_foot_track *track = &now->tracks[i];
        double offset = aims[i].offset - aims[i].hip;
        double room = headroom(&aims[i], hip_of(&params->soles[i], with));
        mean += offset / params->count;
        goal = fmin(goal, track->is_planted ? offset : fmax(offset, room));
        goal = fmin(goal, offset + track->landing - track->goal);
        most = fmin(most, room);
        double fold = track->is_planted ? deepest_crouch : deepest_tuck;
        least = fmax(least, offset + track->hold.spot.y - track->goal - fold * length);
        has_ground = has_ground || track->has_ground;
    }
    double floor = with->placement->position[1];
    double speed = sinew_vec_length(walk->velocity);
    double carried = has_ground ? walk->grade * speed * with->dt : floor - walk->last.position[1];
    double gap = floor + fmin(goal, mean) - now->goal - carried;
    double striding = has_ground ? sinew_smoothstep(0.1 * length, 0.5 * length, speed) : 0;
    double eased = with->dt > 0 ? sinew_closing((gap > 0 ? rise_share : 1) * params->speed, with->dt) : walk->share;
    now->goal += carried + gap * (1 + striding * (eased - 1));
    now->height += carried + walk->share * (now->goal - now->height - carried);
    now->height = fmax(fmin(now->height, floor + most), floor + least);
}

static void pose_body(const foot_placement *params, memory *now, const sinew_walk *walk) {
    const sinew_solve *with = walk->with;
    sinew_vec origin = sinew_vec_of(with->placement->position);
    aim aims[MOST_FEET];
    for (int i = 0; i < params->count; i++)
        aims[i] = aim_foot(&now->tracks[i], &params->soles[i], walk);
    if (params->pitches)
        pitch_body(params, now, walk, aims);
    raise_body(params, now, walk, aims);
    sinew_body_shift(with->editor, params->pelvis.index,
                     sinew_vector_in(with->placement, (sinew_vec){0, now->height - origin.y, 0}));
    for (int i = 0; i < params->count; i++) {
        sinew_vec ankle = sinew_vector_in(with->placement, sinew_vec_sub(aims[i].ankle, origin));
        sinew_leg_place(&params->soles[i].leg, with->editor, ankle, aims[i].rotation);
    }
}

/* While time stands still nothing closes. But whatever is changed then, shows at once. */
static void wait_or_settle(const foot_placement *params, memory *now, sinew_walk *walk, bool must_settle) {
    for (int i = 0; i < params->count; i++)
        must_settle = must_settle || sinew_track_is_stale(&now->tracks[i], &params->soles[i], walk);
    walk->share = must_settle;
    for (int i = 0; i < params->count && must_settle; i++)
        sinew_track_settle(&now->tracks[i], &params->soles[i], walk);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const foot_placement *params = values;
    const sinew_placement *placement = with->placement;
    memory *now = (memory *)state;
    sinew_vec up = sinew_quat_rotate(sinew_quat_of(placement->rotation), SINEW_Y);
    if (up.y < 0.5) { /* an actor that lies down has no use for the ground under its feet */
        memset(now, 0, sizeof *now + (size_t)params->count * sizeof *now->tracks);
        return;
    }
    bool is_new = !now->running;
    if (is_new)
        *now = (memory){.running = 1,
                        .pace.last = *placement,
                        .rest = restless_time,
                        .height = placement->position[1],
                        .goal = placement->position[1]};

    double length = params->length * placement->scale;
    sinew_vec jump =
        sinew_vec_level(sinew_vec_sub(sinew_vec_of(placement->position), sinew_vec_of(now->pace.last.position)));
    bool has_moved = !same_placement(&now->pace.last, placement);
    if (sinew_vec_length(jump) > length + 2 * with->dt * sinew_vec_length(now->pace.velocity) ||
        (has_moved && with->dt == 0))
        carry(params, state, &now->pace.last, placement);

    sinew_walk walk = {
        .with = with,
        .last = now->pace.last,
        .floor_slope = sinew_vec_scale(sinew_vec_level(up), -1 / up.y),
        .trace_up = params->trace_up,
        .trace_down = params->trace_down,
        .max_tilt = params->max_tilt,
        .lock_distance = params->lock * length,
        .share = sinew_closing(params->speed, with->dt),
    };
    sinew_pace_measure(&now->pace, placement, with->dt);
    walk.velocity = sinew_vec_level(now->pace.velocity);
    for (int i = 0; i < params->count && is_new; i++)
        sinew_track_start(&now->tracks[i], &params->soles[i], &walk);
    if (with->dt > 0)
        move_feet(params, now, &walk);
    else
        wait_or_settle(params, now, &walk, is_new || has_moved);
    pose_body(params, now, &walk);
}

/* Measured on the finished pose, for the planted feet that have ground. */
static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    const foot_placement *params = values;
    const memory *now = (const memory *)state;
    sinew_solver_report result = {0, "no_ground"};
    for (int i = 0; i < params->count; i++) {
        const sinew_foot_track *track = &now->tracks[i];
        if (!track->has_ground)
            continue;
        result.status = "grounded";
        sinew_vec ankle =
            sinew_vec_add(sinew_vec_of(with->placement->position), sinew_sole_measure(&params->soles[i], with).ankle);
        double ground = track->under + sinew_vec_dot(track->hold.slope, sinew_vec_sub(ankle, track->hold.spot));
        if (track->is_planted && track->step == 0)
            result.error = fmax(result.error, fabs(ankle.y - ground - track->pose.ankle.y));
    }
    return result;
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
};
