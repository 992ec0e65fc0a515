#include "server/kinematics/arm.h"

#include <stdio.h>

sinew_arm_status sinew_arm_status_of(sinew_arm_reason reason) {
    switch (reason.cause) {
    case SINEW_CAUSE_NONE:
        return SINEW_ARM_TRACKING;
    case SINEW_CAUSE_POSITION:
    case SINEW_CAUSE_ROTATION:
        return SINEW_ARM_UNREACHABLE;
    case SINEW_CAUSE_KEEP_OUT:
        return SINEW_ARM_BLOCKED;
    default:
        return SINEW_ARM_LIMITED;
    }
}

void sinew_arm_reason_describe(sinew_arm_reason reason, const sinew_rig *rig, const sinew_robot_chain *chain,
                               const char *collider_name, char *text, size_t size) {
    static const char *const words[] = {
        [SINEW_CAUSE_NONE] = "",
        [SINEW_CAUSE_LOWER_LIMIT] = "lower",
        [SINEW_CAUSE_UPPER_LIMIT] = "upper",
        [SINEW_CAUSE_VELOCITY] = "velocity",
        [SINEW_CAUSE_ACCELERATION] = "acceleration or jerk",
        [SINEW_CAUSE_TIP_SPEED] = "the tip is at its speed limit",
        [SINEW_CAUSE_POSITION] = "the target's position is out of reach",
        [SINEW_CAUSE_ROTATION] = "the target's rotation is out of reach",
    };
    if (reason.cause == SINEW_CAUSE_KEEP_OUT)
        sinew_pairing_describe(reason.pairing, rig, chain, collider_name, text, size);
    else if (reason.cause >= SINEW_CAUSE_LOWER_LIMIT && reason.cause <= SINEW_CAUSE_ACCELERATION)
        snprintf(text, size, "joint \"%s\" is at its %s limit", rig->robot->joints[reason.joint].name,
                 words[reason.cause]);
    else
        snprintf(text, size, "%s", words[reason.cause]);
}
