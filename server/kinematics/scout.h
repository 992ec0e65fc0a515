/* A posture that goes a little ahead of an arm, for its joints to chase.
 *
 * The scout has no inertia. It walks its tip straight at the target in short steps of damped least squares, so it never
 * changes branch by a jump, and it stops at joint limits, at obstacles and at the edge of reach. */
#pragma once

#include "server/kinematics/arm.h"
#include "server/kinematics/forecast.h"

/* All doubles. The arrays are by dof. */
typedef struct sinew_scout {
    double q[SINEW_MAX_DOF];
    double home[SINEW_MAX_DOF]; /* the rest posture of an arm that is given none */
    double travel;              /* of the tip in the last step, which is what lets spare joints tend to rest */
    double nudged;              /* 1 once it has been pushed off a standstill, until it moves again */
} sinew_scout;

/* One tick's task. The arrays are by dof. */
typedef struct sinew_errand {
    const sinew_arm *arm;
    const sinew_servo *servos;
    sinew_moving_pose target;
    bool has_rotation;
    double dt;
} sinew_errand;

typedef struct sinew_scout_news {
    double velocity[SINEW_MAX_DOF]; /* with which the joints would keep pace with the target */
    sinew_arm_reason reason;        /* what keeps the scout itself from the target, other than time */
} sinew_scout_news;

/* Starts where the arm would come to rest. */
void sinew_scout_start(sinew_scout *scout, const sinew_errand *errand);

/* Goes back `share` of the way to where the arm would come to rest. */
void sinew_scout_recall(sinew_scout *scout, const sinew_errand *errand, double share);

void sinew_scout_step(sinew_scout *scout, const sinew_errand *errand, sinew_scout_news *news);
