/* When a robot's parts may move, and halting them. Nothing here allocates. */
#pragma once

#include "server/world/drive.h"

/* What keeps the part from following any command now, or none. */
sinew_reason sinew_interlock_of(const sinew_room *room, const sinew_robot_part *part);

/* Fails unless `reason`, which is one of those, is none, and says what would help. */
bool sinew_interlock_refuse(const sinew_actor *actor, sinew_reason reason, sinew_error *err);

/* Ends the goals of the part's joints, or only of those that it solves for. */
void sinew_part_drop_goals(const sinew_robot_part *part, bool only_solved);

/* Ends an arm's tracking and the goals of the joints that it solves for, so that they brake. A gripper goes on. */
void sinew_arm_halt(const sinew_robot_part *arm, sinew_reason reason);

/* The same for all joints of a part, and of a robot. */
void sinew_part_halt(const sinew_robot_part *part, sinew_reason reason);
void sinew_robot_halt(const sinew_actor *actor, sinew_reason reason);

/* Puts an arm that no interlock holds in `mode`, and counts that as an update. */
void sinew_arm_engage(const sinew_robot_part *arm, sinew_arm_mode mode);

/* A new round of the timeline's loop gives the tweens again, so simulated arms that an overload halted take them up. */
void sinew_arms_start_round(const sinew_room *room);
