#include "server/solvers/foot_tick.h"

static const double slowest_travel = 0.15;

sinew_vec sinew_walk_origin(const sinew_walk *walk) {
    return sinew_vec_of(walk->with->placement->position);
}

double sinew_walk_floor(const sinew_walk *walk, sinew_vec point) {
    return sinew_walk_origin(walk).y + walk->floor +
           sinew_vec_dot(walk->floor_slope, sinew_vec_sub(point, sinew_walk_origin(walk)));
}

double sinew_walk_above_floor(const sinew_walk *walk, sinew_vec offset) {
    return offset.y - walk->floor - sinew_vec_dot(walk->floor_slope, offset);
}

void sinew_walk_extend_traces(const sinew_walk *walk, sinew_vec spot, sinew_footprint *print) {
    double rise =
        walk->grade * sinew_vec_dot(sinew_vec_sub(spot, sinew_walk_origin(walk)), sinew_vec_unit(walk->velocity));
    print->top += sinew_max(rise, 0);
    print->depth += fabs(rise);
}

sinew_footprint sinew_foot_print(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk,
                                 const sinew_sole_pose *pose) {
    double scale = walk->with->placement->scale;
    return (sinew_footprint){
        .ground = walk->with->surroundings.ground,
        .top = sinew_walk_origin(walk).y + pose->ankle.y + walk->trace_up,
        .depth = walk->trace_up + walk->trace_down,
        .heading = sinew_quat_rotate(sinew_quat_about(SINEW_Y, track->twist), pose->heading),
        .front = sole->ahead[SINEW_TOE_TIP] * scale,
        .back = -sole->ahead[SINEW_HEEL] * scale,
    };
}

sinew_foot_tick sinew_foot_begin(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    double scale = walk->with->placement->scale;
    sinew_foot_tick now = {track, walk, walk->with->dt, sole->leg.length * scale, sinew_sole_measure(sole, walk->with)};
    for (int i = 0; i < SINEW_SOLE_POINTS; i++) {
        double lift = sinew_walk_above_floor(walk, now.pose.points[i]);
        if (i == 0 || lift < now.lift) {
            now.pivot = i;
            now.lift = lift;
        }
    }
    sinew_quat twist = sinew_quat_about(SINEW_Y, track->twist);
    sinew_vec flat = sinew_vec_step(now.pose.points[now.pivot], now.pose.heading, -sole->ahead[now.pivot] * scale);
    sinew_vec ankle = sinew_vec_add(sinew_walk_origin(walk), now.pose.ankle);
    now.home = sinew_vec_add(ankle, sinew_quat_rotate(twist, sinew_vec_sub(flat, now.pose.ankle)));
    now.print = sinew_foot_print(track, sole, walk, &now.pose);
    sinew_walk_extend_traces(walk, now.home, &now.print);
    return now;
}

sinew_vec sinew_foot_spot(const sinew_foot_tick *now) {
    return sinew_vec_add(now->home, sinew_vec_add(now->track->shift, now->track->slip));
}

sinew_foothold sinew_foot_floor(const sinew_foot_tick *now, sinew_vec spot) {
    return (sinew_foothold){{spot.x, sinew_walk_floor(now->walk, spot), spot.z}, now->walk->floor_slope};
}

void sinew_foot_finish(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    double under = sinew_foothold_height(&now->print, track->hold.spot);
    track->has_ground = under > -INFINITY;
    track->under = track->has_ground ? under : sinew_walk_floor(now->walk, track->hold.spot);
    track->pose = now->pose;
    track->lift = now->lift;
}

bool sinew_foot_is_travelling(const sinew_foot_tick *now) {
    return sinew_vec_length(now->walk->velocity) > slowest_travel * now->leg;
}

void sinew_foot_let_go(sinew_foot_track *track) {
    track->shift = sinew_vec_add(track->shift, track->slip);
    track->slip = (sinew_vec){0};
}
