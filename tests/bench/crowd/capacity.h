/* The largest crowd that holds its rate, found by running crowds on the clock. */
#pragma once

#include "tests/bench/crowd/full_stack.h"

/* `crew` may be NULL. The search starts from `each`, the seconds per actor and tick that are expected. */
void report_capacity(const char *work, const sinew_rig *rig, sinew_crew *crew, double each);
