/* What a real robot reports, and what follows from it where an arm requires that. Nothing here allocates. */
#pragma once

#include "server/world/drive.h"

/* What is amiss with the reports of one joint; and of an arm's chain, or of the other joints that have goals. It is
 * none if all is well, or if no feedback is required. */
sinew_reason sinew_feedback_fault(const sinew_room *room, const sinew_drive *drive, int joint);
sinew_reason sinew_feedback_fault_of(const sinew_room *room, const sinew_robot_part *part);

/* Fails if the joint takes its reports from another client. */
bool sinew_feedback_check_reporter(const sinew_room *room, const sinew_actor *actor, int joint, uint64_t caller,
                                   sinew_error *err);

/* Takes one measurement. Follow it with sinew_drive_show. */
void sinew_feedback_take(const sinew_room *room, const sinew_actor *actor, int joint, double measured, uint64_t caller);

/* For a motion that is about to start: puts the command of what is at rest where the robot is, unless
 * that is close by. */
void sinew_feedback_start_arm(const sinew_robot_part *arm);
void sinew_feedback_start_joint(sinew_drive *drive, int joint);

/* Ages the reports by a tick, and returns whether a joint that is under way lags too far. */
bool sinew_feedback_step(const sinew_room *room, const sinew_actor *actor);

/* A `fleeting` client had no connection to lose, so its reports only grow old. */
void sinew_feedback_client_left(const sinew_actor *actor, uint64_t client, bool fleeting);

/* Whether some command stems from a report. */
bool sinew_feedback_has_begun(const sinew_drive *drive);
