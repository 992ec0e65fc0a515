/* How a motion runs from one command to the next: its place and its weight as closed forms of the room's time. */
#pragma once

#include "server/anim/clock.h"
#include "server/anim/motion.h"
#include "server/anim/ramp.h"

enum {
    SINEW_PACE_SPANS = 16
};

typedef struct sinew_course {
    sinew_clock clock; /* its `start` is the time of the command */
    sinew_ramp weight; /* against the layers below */
    sinew_ramp share;  /* against the earlier plays of the layer */

    /* For a blend space. */
    double phase;     /* cycles, at the clock's start */
    sinew_ramp at[2]; /* the two start and end together */
    /* Cycles a second, at even steps along `at`. Between them the pace is linear, so the phase is a sum of parabolas.
     */
    double paces[SINEW_PACE_SPANS + 1];
} sinew_course;

sinew_progress sinew_course_at(const sinew_course *course, double time);

/* The same course with its clock started at `time`, so that it can be changed from there on. */
sinew_course sinew_course_from(const sinew_course *course, double time);

/* Each acts from the clock's start, and makes no jump. */
void sinew_course_set_speed(sinew_course *course, const sinew_motion *motion, double speed, bool loop);
void sinew_course_steer(sinew_course *course, const sinew_motion *motion, const double at[2], double duration);

/* Fills `paces`, after `at` was set by other means. Here and in the next, `motion` may be NULL. */
void sinew_course_find_paces(sinew_course *course, const sinew_motion *motion);

/* Puts every fade at its end. */
void sinew_course_settle(sinew_course *course, const sinew_motion *motion);

/* Goes up by one each time that the motion loops. Without a loop it is 1 at the end, and 0 before. */
double sinew_course_ends_reached(const sinew_course *course, const sinew_motion *motion, double time);
