/* The value of --joints: NAME=VALUE,... */
#pragma once

#include "server/kinematics/robot.h"

/* Checks the form alone, before there is a rig. */
bool sinew_joint_option_check(const char *text, sinew_error *err);

/* For a text that has passed, or NULL for none. `values` gets a number for each of a robot's joints, 0 for those that
 * are not named; the caller frees it, whatever the result. It is NULL for any other rig. A mimic may be named only with
 * the value that its leader gives it. */
bool sinew_joint_option_read(const char *text, const sinew_rig *rig, double **values, sinew_error *err);
