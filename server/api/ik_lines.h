/* One-shot IK as JSON Lines: a question on each line that is not blank, and a line for each answer. */
#pragma once

#include <stdio.h>

#include "server/kinematics/ik.h"

/* Stops at the first bad line, which the error names. */
bool sinew_ik_answer_lines(const sinew_ik *ik, const sinew_rig *rig, FILE *input, FILE *output, sinew_error *err);
