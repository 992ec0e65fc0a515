#include "server/anim/course.h"

/* The integral of the pace, from when `at` started to move. */
static double cycles_at(const sinew_course *course, double time) {
    const double *paces = course->paces;
    double left = time - course->at[0].start;
    if (left <= 0)
        return left * paces[0];
    double span = course->at[0].duration / SINEW_PACE_SPANS;
    double cycles = 0;
    for (int i = 0; i < SINEW_PACE_SPANS && span > 0; i++) {
        double taken = fmin(left, span);
        cycles += taken * (paces[i] + (paces[i + 1] - paces[i]) * taken / (2 * span));
        left -= taken;
    }
    return cycles + left * paces[SINEW_PACE_SPANS];
}

sinew_progress sinew_course_at(const sinew_course *course, double time) {
    const sinew_clock *clock = &course->clock;
    return (sinew_progress){
        .time = sinew_clock_at(clock, time),
        .phase = course->phase + clock->speed * (cycles_at(course, time) - cycles_at(course, clock->start)),
        .at = {sinew_ramp_at(&course->at[0], time), sinew_ramp_at(&course->at[1], time)},
        .loop = clock->loop,
    };
}

sinew_course sinew_course_from(const sinew_course *course, double time) {
    sinew_progress progress = sinew_course_at(course, time);
    sinew_course later = *course;
    later.clock.offset = progress.time;
    later.clock.start = time;
    later.phase = progress.phase;
    return later;
}

/* Brings a place that has run past an end back into its clip, from where it can go on at `speed`. */
static double into_clip(double played, double duration, bool looped, double speed) {
    if (!looped || duration <= 0)
        return sinew_time_in_clip(played, duration, false);
    /* An end that has just been reached counts as the start of the next round. */
    double ends = sinew_ends_reached(played / duration, speed);
    return played + (speed < 0 ? ends + 1 : -ends) * duration;
}

void sinew_course_set_speed(sinew_course *course, const sinew_motion *motion, double speed, bool loop) {
    sinew_clock *clock = &course->clock;
    bool runs_on = clock->loop && loop;
    if (!runs_on && motion->space)
        course->phase = into_clip(course->phase, 1, clock->loop, speed);
    else if (!runs_on)
        clock->offset = into_clip(clock->offset, sinew_motion_duration(motion, 0), clock->loop, speed);
    clock->speed = speed;
    clock->loop = loop;
}

void sinew_course_steer(sinew_course *course, const sinew_motion *motion, const double at[2], double duration) {
    for (int axis = 0; axis < 2; axis++)
        sinew_ramp_steer(&course->at[axis], course->clock.start, at[axis], duration);
    sinew_course_find_paces(course, motion);
}

void sinew_course_find_paces(sinew_course *course, const sinew_motion *motion) {
    if (!motion || !motion->space)
        return;
    for (int i = 0; i <= SINEW_PACE_SPANS; i++) {
        double along = (double)i / SINEW_PACE_SPANS;
        double at[2];
        for (int axis = 0; axis < 2; axis++) {
            const sinew_ramp *ramp = &course->at[axis];
            at[axis] = i == SINEW_PACE_SPANS ? ramp->to : ramp->from + (ramp->to - ramp->from) * along;
        }
        course->paces[i] = sinew_motion_pace(motion, at);
    }
}

void sinew_course_settle(sinew_course *course, const sinew_motion *motion) {
    course->weight = sinew_ramp_level(course->weight.to);
    course->share = sinew_ramp_level(1);
    for (int axis = 0; axis < 2; axis++)
        course->at[axis] = sinew_ramp_level(course->at[axis].to);
    sinew_course_find_paces(course, motion);
}

double sinew_course_ends_reached(const sinew_course *course, const sinew_motion *motion, double time) {
    sinew_progress progress = sinew_course_at(course, time);
    double speed = course->clock.speed;
    double duration = sinew_motion_duration(motion, 0);
    if (!motion->space && duration <= 0)
        return 1;
    double ends = sinew_ends_reached(motion->space ? progress.phase : progress.time / duration, speed) + (speed < 0);
    return progress.loop ? ends : ends >= 1;
}
