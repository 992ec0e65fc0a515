/* Where a target is now and how fast it moves, judged from poses that come late, unevenly or in bunches.
 *
 * A pose that differs from the last is news; one that is sent again is not. A velocity is believed only as far as two
 * spans of news in a row agree on it, so a jump is not taken for a movement. */
#pragma once

#include "server/anim/rigid.h"

enum {
    SINEW_FORECAST_MEMORY = 24
};

/* A pose's motion, or its velocity. `angular` is a rotation vector in the space that the pose is given in. */
typedef struct sinew_screw {
    sinew_vec linear, angular;
} sinew_screw;

static inline sinew_screw sinew_screw_scale(sinew_screw screw, double by) {
    return (sinew_screw){sinew_vec_scale(screw.linear, by), sinew_vec_scale(screw.angular, by)};
}

typedef struct sinew_moving_pose {
    sinew_rigid pose;
    sinew_screw velocity;
} sinew_moving_pose;

typedef struct sinew_sighting {
    sinew_rigid pose;
    double age;     /* seconds */
    double silence; /* before it */
} sinew_sighting;

/* All doubles, and zero at the start. */
typedef struct sinew_forecast {
    double count;
    sinew_sighting sightings[SINEW_FORECAST_MEMORY]; /* the newest first */
    double newest_span;                              /* seconds of news that the first stands for */
    double gap;                                      /* the longest recent silence */
    sinew_screw velocity;
    sinew_moving_pose smoothed[2];
} sinew_forecast;

/* Takes the target as it was last set, once a tick. A target that stands is soon returned exactly. */
sinew_moving_pose sinew_forecast_step(sinew_forecast *forecast, sinew_rigid target, double dt);
