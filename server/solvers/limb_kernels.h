/* two_bone for a batch, with an actor in each SIMD lane. limb_pose.c is the plain version, and takes the cases that
 * this leaves: uneven scales, a stretch, a knee that is being held back, and limbs that are folded flat or turn round.
 */
#pragma once

#include "server/solvers/limb_pose.h"
#include "server/solvers/solver.h"

typedef struct sinew_limb_task {
    sinew_limb_shape shape;
    int target, pole; /* indices of goals; -1 for no pole */
    bool stretch;
    float soften;
} sinew_limb_task;

/* As a solver's `solve_many`. Its state is a sinew_limb_memory. */
unsigned sinew_limbs_solve_baseline(const sinew_limb_task *task, const sinew_batch *batch);
unsigned sinew_limbs_solve_avx2(const sinew_limb_task *task, const sinew_batch *batch);
