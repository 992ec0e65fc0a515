/* A crowd of built-in mannequins with the full stack, in a room with one `compact` stream. Any failure exits.
 *
 * Each is steered round a route of its own on hills, blends a walk with a run, leans, plants its feet, looks at a
 * moving target, swings a tail of six links and spreads the twist of both wrists. */
#pragma once

#include "tests/bench/report/stage.h"

enum {
    CROWD_RATE = 60,
    CROWD_WARM_TICKS = 20, /* until all are under way */
};

typedef struct crowd {
    bench_stage stage;
    /* Held: the stream's latest layout, frame and key frame. */
    sinew_blob *layout;
    sinew_blob *frame;
    sinew_blob *key;
} crowd;

const sinew_rig *crowd_load_rig(void);

/* With its ground and its target, and no actor or stream yet. */
crowd crowd_open(const sinew_rig *rig);
void crowd_close(crowd *c);

/* Adds to the group "walker". */
void crowd_spawn(crowd *c, int count);
void crowd_open_stream(crowd *c);

/* All three, and then the ticks that warm it up. */
crowd crowd_start(const sinew_rig *rig, int count);

void crowd_tick(crowd *c, int ticks);
