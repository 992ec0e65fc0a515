/* The status and reason of a robot and its arms, as of the last tick and the commands since. */
#pragma once

#include "server/world/drive.h"

typedef struct sinew_condition {
    sinew_status status;
    sinew_reason reason;
} sinew_condition;

sinew_condition sinew_robot_condition(const sinew_room *room, const sinew_actor *actor);

/* All that a frame says of an arm. */
sinew_frame_arm sinew_arm_measure(const sinew_room *room, const sinew_robot_part *arm);

sinew_reason sinew_reason_of_barrier(sinew_barrier barrier);

/* An actor's `robot`, which is null if it is none. The caller frees it. */
cJSON *sinew_robot_describe(const sinew_room *room, const sinew_actor *actor);

/* An object of the arms' entries in actor.pose. The caller frees it. */
cJSON *sinew_arms_report(const sinew_room *room, const sinew_actor *actor);

/* Write JSON members: `status` and `reason`; and all of an arm's. */
void sinew_condition_write(sinew_condition condition, sinew_buffer *out);
void sinew_arm_write(const sinew_frame_arm *arm, sinew_buffer *out);
