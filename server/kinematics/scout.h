/* A posture that goes a little ahead of an arm, for its joints to chase.
 *
 * The scout has no inertia. It walks its tip straight at the target in short steps of damped least squares, so it never
 * changes branch by a jump, and it stops at joint limits, at obstacles and at the edge of reach. */
#pragma once

#include "server/kinematics/errand.h"

/* By dof. */
typedef struct sinew_scout_news {
    double position[SINEW_MAX_DOF]; /* for the joints to make for */
    double velocity[SINEW_MAX_DOF]; /* with which the joints would keep pace with the target */
    sinew_arm_reason reason;        /* what keeps the scout itself from the target, other than time */
} sinew_scout_news;

/* Starts where the arm would come to rest. */
void sinew_scout_start(sinew_scout *scout, const sinew_errand *errand);

/* Goes back `share` of the way to where the arm would come to rest. */
void sinew_scout_recall(sinew_scout *scout, const sinew_errand *errand, double share);

void sinew_scout_step(sinew_scout *scout, const sinew_errand *errand, sinew_scout_news *news);
