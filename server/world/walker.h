/* Where a walking body can go on a ground, and how high it rides. In the room's space, in metres and seconds. The
 * body is an upright cylinder. Where there is no ground at all, it goes freely and keeps its height. Nothing allocates.
 */
#pragma once

#include "server/anim/doubles.h"
#include "server/geometry/ground.h"

enum {
    SINEW_WALL_PROBES = 8
};

typedef struct sinew_walker {
    const sinew_ground *ground;
    double radius;
    double height;
    double step_height;
    double steepest; /* the most that its way up may rise in a metre */
    double gravity;

    /* Ground that is known to be gentle needs no probes. Zeroed, none is. */
    sinew_vec surveyed; /* the middle of a square */
    double survey_reach;
    sinew_relief relief;
} sinew_walker;

typedef struct sinew_floor {
    sinew_vec at;    /* under the body's middle: on the floor, or at the body's own height if that is higher */
    sinew_vec slope; /* level; uphill, by the rise in a metre */
    double height;
    bool found; /* else `height` is the body's own */
} sinew_floor;

/* What the body touches and cannot pass. */
typedef struct sinew_walls {
    int count;
    sinew_vec toward[SINEW_WALL_PROBES / 2]; /* level, and unit length */
} sinew_walls;

/* Looks over the ground within `reach` of `position`. That changes no answer, but makes most come sooner. */
void sinew_walker_survey(sinew_walker *walker, sinew_vec position, double reach);

/* For a body that is buried, it is on top of what buries it. */
sinew_floor sinew_walker_find_floor(const sinew_walker *walker, sinew_vec position);

/* Whether a short level move is open to the body's middle. */
bool sinew_walker_can_move(const sinew_walker *walker, const sinew_floor *from, sinew_vec move);

/* How far it is along the level unit vector `way` to a flight of steps, up or down. Infinite if there is none within
 * `reach`. One kerb is no flight, and nor is a slope. */
double sinew_walker_find_stairs(const sinew_walker *walker, const sinew_floor *from, sinew_vec way, double reach);

sinew_walls sinew_walls_feel(const sinew_walker *walker, const sinew_floor *from);

/* What is left of a level move along the walls. */
sinew_vec sinew_walls_slide(const sinew_walls *walls, sinew_vec move);

/* Brings the body's height, and the speed at which it rises, on by `dt` toward the floor. `velocity` is level. */
void sinew_walker_ride(const sinew_walker *walker, const sinew_floor *under, sinew_vec velocity, double dt,
                       double *height, double *rise);
