/* One layer, as the plays and stops that it was last given. Only commands change it, so what it shows is a function of
 * the room's time, whichever times were shown before. Times are seconds. layer_edit.h has what commands do.
 *
 * Every play makes its own result from the pose below the layer, and fades that in over the mix of the plays before it,
 * whose own fades go on. A stop is a play that leaves the pose below as it is. So a change of clip, mask or anything
 * else is one kind of fade, and starts from just what was showing. */
#pragma once

#include "server/anim/course.h"

enum {
    SINEW_MAX_PLAYS = 32,   /* that a layer remembers */
    SINEW_MAX_COURSES = 32, /* that a play remembers */
};

/* The turn from the earlier plays to a new one, for one bone, half way through the fade. */
typedef struct sinew_guide {
    int bone;
    float turn[4];
} sinew_guide;

typedef struct sinew_play {
    sinew_motion *motion;  /* owned; NULL for a stop */
    sinew_course *courses; /* owned; oldest first, and the oldest reaches back in time */
    sinew_guide *guides;   /* owned; only for the bones that turn far */
    int course_count;      /* at least 1 */
    int guide_count;
    double start;
    double fade;
    uint64_t take; /* neighbours that share it differ only in style, and are steered together */
} sinew_play;

/* All that a step reads of a layer that plays one plain clip, or nothing, and has finished its fades. */
typedef struct sinew_steady {
    double since; /* infinite if it is no such layer */
    sinew_clock clock;
    float weight;
    int clip;
} sinew_steady;

/* It fills one cache line. */
typedef struct sinew_layer {
    sinew_steady steady;
    sinew_play *plays; /* owned; oldest first, and the oldest reaches back in time */
    int play_count;
    int16_t index; /* a higher layer is blended over a lower one */
    bool travels;  /* some play has root motion */
} sinew_layer;

/* A play at one time. */
typedef struct sinew_showing {
    sinew_play *play;
    const sinew_course *course;
    double share; /* against the plays before it */
} sinew_showing;

void sinew_play_free(sinew_play *play);
void sinew_layer_free(sinew_layer *layer);

sinew_showing sinew_play_at(sinew_play *play, double time);

/* The latest play at `time`, though it may not have faded in. The layer must have one. */
sinew_showing sinew_layer_current(const sinew_layer *layer, double time);

/* Writes the plays that show at `time`, earliest first, and returns how many. */
int sinew_layer_showing(const sinew_layer *layer, double time, sinew_showing showing[SINEW_MAX_PLAYS]);

/* The time of the first command that is after `from` and before `to`, or else `to`. */
double sinew_layer_next_change(const sinew_layer *layer, double from, double to);

/* How often the current play reaches the end of its clip, between two times that have no command between them. */
double sinew_layer_count_ends(const sinew_layer *layer, double from, double to);

/* Works out `steady` and `travels`, after any change to the plays. */
void sinew_layer_refresh(sinew_layer *layer);
