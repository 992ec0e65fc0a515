#include "server/solvers/foot_stance.h"

/* The furthest that the body sinks below a planted foot and a swinging one, in lengths of the leg. */
static const double deepest_crouch = 0.62;
static const double deepest_tuck = 0.85;

/* The same for any foot at a run. A trailing foot then leaves the ground early, so that the leading leg does not
 * fold up. */
static const double deepest_stride = 0.4;

/* A striding body uses what reach a planted leg has to spare, but for this much. */
static const double stance_margin = 0.02;

/* A swinging foot gives up its lift before it comes nearer to the height of its hip than this. */
static const double tightest_tuck = 0.6;

/* While it strides, the body rises this much more slowly than it sinks, or it would bounce on every step. */
static const double rise_share = 0.35;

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
    sinew_rigid place = sinew_track_place(track, sole, walk);
    sinew_quat turn = place.rotation;
    turn.v = sinew_quat_rotate(sinew_quat_undo(sinew_quat_of(with->placement->rotation)), turn.v);
    return (aim){
        .ankle = place.position,
        .rotation = sinew_quat_mul(turn, sinew_body_rotation(with->editor, sole->leg.foot)),
        .reach = sinew_leg_reach(&sole->leg, with->editor) * with->placement->scale,
        .offset = track->goal - sinew_walk_floor(walk, track->hold.spot),
    };
}

/* By the line that best fits the feet's heights, about the middle of the hips. */
static void pitch_body(sinew_stance *stance, const sinew_legs *legs, const sinew_foot_track *tracks,
                       const sinew_walk *walk, aim *aims) {
    const sinew_solve *with = walk->with;
    sinew_vec facing = sinew_vec_unit(sinew_vector_out(with->placement, legs->facing));
    sinew_vec middle = {0};
    double mean = 0;
    for (int i = 0; i < legs->count; i++) {
        mean += sinew_vec_dot(tracks[i].pose.ankle, facing) / legs->count;
        middle = sinew_vec_step(middle, sinew_body_position(with->editor, legs->soles[i].leg.hip), 1.0 / legs->count);
        aims[i].hip = -hip_of(&legs->soles[i], with).y;
    }
    double rise = 0;
    double run = 0;
    for (int i = 0; i < legs->count; i++) {
        double ahead = sinew_vec_dot(tracks[i].pose.ankle, facing) - mean;
        rise += ahead * aims[i].offset;
        run += ahead * ahead;
    }
    stance->pitch += walk->share * (sinew_clamp(atan2(rise, run), -walk->max_tilt, walk->max_tilt) - stance->pitch);

    sinew_quat turn = sinew_quat_about(sinew_vec_cross(legs->facing, SINEW_Y), stance->pitch);
    sinew_vec arm = sinew_vec_sub(sinew_body_position(with->editor, legs->pelvis), middle);
    sinew_body_turn(with->editor, legs->pelvis, turn);
    sinew_body_shift(with->editor, legs->pelvis, sinew_vec_sub(sinew_quat_rotate(turn, arm), arm));
    for (int i = 0; i < legs->count; i++)
        aims[i].hip += hip_of(&legs->soles[i], with).y;
}

/* How far a hip may rise before its foot is out of reach. */
static double headroom(const aim *foot, sinew_vec hip) {
    sinew_vec span = sinew_vec_sub(foot->ankle, hip);
    double aside = sinew_min(sinew_vec_length(sinew_vec_level(span)), 0.8 * foot->reach);
    return span.y + sqrt(foot->reach * foot->reach - aside * aside);
}

/* Heights for the body, from where the clip has it. */
typedef struct range {
    double best, most;
} range;

/* It stands over its lowest planted foot, and sinks in time for one that is coming down. It is never so high that a
 * foot is out of reach, unless another would then be too high to stand on. */
static range range_of(const sinew_legs *legs, const sinew_foot_track *tracks, const sinew_walk *walk, const aim *aims) {
    double length = legs->length * walk->with->placement->scale;
    double running = sinew_smoothstep(1.9 * length, 2.4 * length, sinew_vec_length(walk->velocity));
    double mean = 0;
    double best = INFINITY;
    double most = INFINITY;
    double least = -INFINITY;
    for (int i = 0; i < legs->count; i++) {
        const sinew_foot_track *track = &tracks[i];
        double offset = aims[i].offset - aims[i].hip;
        double room = headroom(&aims[i], hip_of(&legs->soles[i], walk->with));
        double slack = track->is_planted ? walk->striding * (room - offset - stance_margin * length) : room - offset;
        double fold = deepest_crouch + (deepest_tuck - deepest_crouch) * sinew_smoothstep(0, 0.1 * length, track->lift);
        fold += running * (deepest_stride - fold);
        mean += offset / legs->count;
        best = sinew_min(
            best, offset + sinew_min(sinew_max(slack, 0), track->is_planted ? INFINITY : track->landing - track->goal));
        most = sinew_min(most, room);
        least = sinew_max(least, offset + track->hold.spot.y - track->goal - fold * length);
    }
    return (range){sinew_max(sinew_min(best, mean), least), sinew_max(most, least)};
}

/* The body rides on the grade, or with no ground on the actor, so that it does not trail behind either. While it
 * strides its goal is smoothed too, as that jumps at each footfall. */
static void raise_body(sinew_stance *stance, const sinew_legs *legs, const sinew_foot_track *tracks,
                       const sinew_walk *walk, const aim *aims) {
    double dt = walk->with->dt;
    double floor = sinew_walk_origin(walk).y;
    bool has_ground = false;
    for (int i = 0; i < legs->count; i++)
        has_ground = has_ground || tracks[i].has_ground;
    double carried = has_ground ? walk->grade * sinew_vec_length(walk->velocity) * dt : floor - walk->last.position[1];
    stance->goal += carried;
    stance->height += carried;

    range heights = range_of(legs, tracks, walk, aims);
    double gap = floor + heights.best - stance->goal;
    double eased = dt > 0 ? sinew_closing((gap > 0 ? rise_share : 1) * walk->speed, dt) : walk->share;
    stance->goal += gap * (has_ground ? 1 + walk->striding * (eased - 1) : 1);
    stance->height += walk->share * (stance->goal - stance->height);
    stance->height = sinew_min(stance->height, floor + heights.most);
}

/* On a steep flight the ground already lifts a swinging foot, and all the clip's lift on top would fold the leg up. */
static double spare_lift(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk, const aim *foot,
                         double body) {
    double leg = sole->leg.length * walk->with->placement->scale;
    double below = hip_of(sole, walk->with).y - foot->ankle.y;
    double lost = foot->offset - foot->hip - body;
    double cramped = sinew_min(tightest_tuck * leg - below, lost);
    double spare = track->lift - 0.03 * leg;
    return cramped > 0 && spare > 0 ? walk->striding * spare * tanh(cramped / spare) : 0;
}

void sinew_stance_pose(sinew_stance *stance, const sinew_legs *legs, const sinew_foot_track *tracks,
                       const sinew_walk *walk) {
    const sinew_solve *with = walk->with;
    sinew_vec origin = sinew_walk_origin(walk);
    aim aims[SINEW_MAX_FEET];
    for (int i = 0; i < legs->count; i++)
        aims[i] = aim_foot(&tracks[i], &legs->soles[i], walk);
    if (legs->pitches)
        pitch_body(stance, legs, tracks, walk, aims);
    raise_body(stance, legs, tracks, walk, aims);
    sinew_body_shift(with->editor, legs->pelvis,
                     sinew_vector_in(with->placement, (sinew_vec){0, stance->height - origin.y, 0}));
    for (int i = 0; i < legs->count; i++) {
        aims[i].ankle.y -= spare_lift(&tracks[i], &legs->soles[i], walk, &aims[i], stance->height - origin.y);
        sinew_vec ankle = sinew_vector_in(with->placement, sinew_vec_sub(aims[i].ankle, origin));
        sinew_leg_place(&legs->soles[i].leg, with->editor, ankle, aims[i].rotation);
    }
}
