/* That no work was skipped. Each exits if it finds otherwise. */
#pragma once

#include "tests/bench/crowd/full_stack.h"

/* Every actor of `small` is where the same one of `large` is, in the same pose, to the bit. */
void check_agree(const crowd *small, const crowd *large);

/* Every actor walks, and each of its solvers reports that it runs. */
void check_all_active(const crowd *c);

/* The last frame decodes to the room's poses. */
void check_frame(const crowd *c);

/* An actor ends in another pose if any one solver is taken away, or the blend is the walk alone. */
void check_each_part_matters(const sinew_rig *rig);
