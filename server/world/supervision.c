#include "server/world/supervision.h"

#include "server/world/feedback.h"
#include "server/world/interlock.h"
#include "server/world/operator.h"

static void supervise_arm(const sinew_room *room, const sinew_robot_part *arm) {
    sinew_arm_memory *memory = arm->memory;
    memory->must_rest = 0;
    if (memory->mode != SINEW_MODE_JOINTS)
        sinew_part_drop_goals(arm, true); /* such as those from before the joints were this arm's */
    if (memory->mode == SINEW_MODE_HALTED && memory->spent == 0 &&
        sinew_tweens_go_on(&arm->target->tweens, sinew_room_time(room)))
        sinew_arm_engage(arm, SINEW_MODE_UNATTENDED);
    if (memory->mode != SINEW_MODE_ATTENDED && memory->mode != SINEW_MODE_JOINTS)
        return;
    if (++memory->silence <= (double)sinew_room_ticks(room, arm->params->timeout))
        return;
    if (memory->mode == SINEW_MODE_ATTENDED)
        sinew_arm_halt(arm, SINEW_REASON_TIMEOUT);
    else if (!sinew_part_has_way_to_go(arm))
        sinew_arm_halt(arm, SINEW_REASON_IDLE);
}

void sinew_robot_supervise(sinew_room *room, sinew_actor *actor) {
    bool lags = sinew_feedback_step(room, actor);
    if (lags && actor->drive->stopped == SINEW_REASON_NONE) {
        actor->drive->stopped = SINEW_REASON_LAG;
        sinew_watch_after_step(room, &actor->news);
    }
    for (int index = SINEW_NO_ARM; index < (int)actor->solvers.count; index++) {
        sinew_robot_part part = sinew_part_of(actor, index);
        sinew_reason interlock = sinew_interlock_of(room, &part);
        if (interlock != SINEW_REASON_NONE)
            sinew_part_halt(&part, interlock);
        else if (part.params)
            supervise_arm(room, &part);
    }
    sinew_operators_step(room, actor);
}
