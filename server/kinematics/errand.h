/* What a scout is asked in one tick, and what it remembers. The arrays are by dof. */
#pragma once

#include "server/kinematics/arm.h"
#include "server/kinematics/forecast.h"

typedef struct sinew_errand {
    const sinew_arm *arm;
    const sinew_servo *servos;
    sinew_moving_pose target;
    bool has_rotation;
    double dt;
} sinew_errand;

/* A joint that is being turned away from its limit, over a rise in the error. */
typedef struct sinew_escape {
    double time; /* seconds left; 0 if there is none */
    double dof;
    double side; /* 1 to turn it up, -1 down */
    double end;  /* its value from which it goes on by itself */
} sinew_escape;

/* All doubles. */
typedef struct sinew_scout {
    double q[SINEW_MAX_DOF];
    double home[SINEW_MAX_DOF]; /* the rest posture of an arm that is given none */
    double last_step[SINEW_MAX_DOF];
    double travel; /* of the tip in the last step, which is what lets spare joints tend to rest */
    double idle;   /* seconds for which it has come hardly any nearer to a target that it misses */
    double nudged; /* 1 once it has been pushed off a standstill, until it moves again */
    double stuck;  /* seconds at a joint's limit since it last looked for an escape */
    sinew_escape escape;
} sinew_scout;
