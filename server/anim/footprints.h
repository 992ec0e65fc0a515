/* Where a rig's feet go in one cycle of a gait, and what that tells of the gait. In model space, with +Y up. */
#pragma once

#include "server/anim/gaits.h"
#include "server/anim/rest_space.h"

enum {
    SINEW_FOOT_SAMPLES = 48,
};

typedef struct sinew_footprints {
    int count;
    int bones[SINEW_MAX_FEET];
    vec3 places[SINEW_MAX_FEET][SINEW_FOOT_SAMPLES + 1]; /* the last sample is where the next cycle starts */
    bool down[SINEW_MAX_FEET][SINEW_FOOT_SAMPLES];       /* from that sample to the next */
} sinew_footprints;

/* Finds the feet: by the rig's roles, or else the ends of the skeleton that come lowest and swing furthest in the gait
 * at `blend`. There may be none. `pose` is working memory, here and in the next. */
void sinew_footprints_find_feet(sinew_footprints *prints, const sinew_gaits *gaits, double blend, sinew_pose *pose);

/* Follows those feet through one cycle. */
void sinew_footprints_take(sinew_footprints *prints, const sinew_gaits *gaits, double blend, sinew_pose *pose);

/* A blend's feet are down where those of both its gaits are; its own heights can mislead. */
void sinew_footprints_share_stances(sinew_footprints *blend, const sinew_footprints *first,
                                    const sinew_footprints *second);

/* How many cycles were in truth taken for one, from 1 to 4. */
int sinew_footprints_cycles(const sinew_footprints *prints);

/* The phase at which the feet together are lowest. */
double sinew_footprints_lowest(const sinew_footprints *prints);

/* The way that the body goes, as a whole number of quarter turns from +Z, in radians. */
double sinew_footprints_facing(const sinew_footprints *prints);

/* How far the ground passes under planted feet in a cycle. 0 if none is ever planted. */
double sinew_footprints_stride(const sinew_footprints *prints, double facing);

/* The cycles by which the same feet are planted later in `other`. */
double sinew_footprints_lag(const sinew_footprints *prints, const sinew_footprints *other, double facing);
