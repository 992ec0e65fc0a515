/* The steps in which a scout goes down its error. */
#pragma once

#include "server/kinematics/errand.h"
#include "server/kinematics/stride.h"

/* The longest step of the tip, in shares of the arm's reach. */
#define SINEW_STEP_LENGTH 0.005

/* A target that is further off than these metres or radians is missed. */
#define SINEW_MISSED_POSITION 1e-3
#define SINEW_MISSED_ROTATION 1e-2

/* Seconds in which keeping pace with a target would use up the room to a limit or an obstacle. */
#define SINEW_FORESIGHT 0.15

/* It points into itself, and is too large to zero in every tick. */
typedef struct sinew_descent {
    sinew_scout *scout;
    const sinew_errand *errand;
    sinew_build build;
    sinew_stride stride;
    int count;        /* of dofs */
    double step_time; /* seconds */
    bool leashed;     /* to the arm; true unless it only tries something out */

    /* The target as near as obstacles at the tip let it be, and which one does not. */
    sinew_screw error, velocity;
    sinew_pairing obstacle;

    double progress; /* the share of the last step's pull that the arm could answer */
} sinew_descent;

void sinew_descent_begin(sinew_descent *d, sinew_scout *scout, const sinew_errand *errand, double step_time);

/* Returns whether another step would do more. */
bool sinew_descent_step(sinew_descent *d);

/* One length for a motion's two parts, in metres. */
double sinew_descent_size(const sinew_descent *d, sinew_screw motion);

/* What the steps go down. It is the size of the error, but grows more slowly for a far target. */
double sinew_descent_height(const sinew_descent *d);

bool sinew_descent_is_within(const sinew_descent *d, double position, double rotation);

/* What spare joints do while the tip goes `travel`. */
void sinew_descent_homing(const sinew_descent *d, double travel, double *preferred);
