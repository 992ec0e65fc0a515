#include "server/world/operator.h"

#include "server/world/arm_changes.h"
#include "server/world/feedback.h"
#include "server/world/interlock.h"

static uint64_t holder_of(const sinew_robot_part *part) {
    return part->params ? part->target->holder : part->actor->drive->holder;
}

bool sinew_operator_check(const sinew_robot_part *part, const sinew_command *command, sinew_error *err) {
    unsigned long long holder = holder_of(part);
    if (holder == 0 || holder == command->caller)
        return true;
    if (!part->params)
        return sinew_fail(err, SINEW_ERROR_CLAIMED, "robot \"%s\" is held by client %llu", part->actor->name, holder);
    return sinew_fail(err, SINEW_ERROR_CLAIMED, "arm \"%s\" of robot \"%s\" is held by client %llu",
                      sinew_solver_name(part->solver), part->actor->name, holder);
}

bool sinew_operator_check_all(const sinew_actor *actor, const sinew_command *command, sinew_error *err) {
    for (int index = SINEW_NO_ARM; actor->drive && index < (int)actor->solvers.count; index++) {
        sinew_robot_part part = sinew_part_of(actor, index);
        if (!sinew_operator_check(&part, command, err))
            return false;
    }
    return true;
}

void sinew_operator_hold(sinew_room *room, const sinew_robot_part *part, const sinew_command *command) {
    if (command->caller == SINEW_SCENE_CALLER)
        return;
    if (!part->params) {
        part->actor->drive->holder = command->caller;
        part->actor->drive->expires = room->tick + sinew_room_ticks(room, SINEW_USUAL_TIMEOUT);
        return;
    }
    sinew_target *target = part->target;
    uint64_t timeout = sinew_room_ticks(room, part->params->timeout);
    bool is_new = target->holder == 0;
    if (is_new || (target->ttl > 0 && target->ttl < timeout))
        target->ttl = timeout;
    target->holder = command->caller;
    target->expires = room->tick + target->ttl;
    if (is_new)
        sinew_watch_target(room, target, SINEW_CHANGED);
}

bool sinew_operator_check_target(const sinew_room *room, const sinew_target *target, const sinew_command *command,
                                 bool unattended, sinew_error *err) {
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    if (!arm.actor)
        return sinew_send_time_check(&target->last_set, command, SINEW_USUAL_TIMEOUT, err);
    if (!sinew_actor_check_owner(arm.actor, command, err))
        return false;
    if (command->caller == SINEW_SCENE_CALLER)
        return true;
    /* A call that is repeated loses nothing if the arm cannot follow it yet. One that is not would be lost unseen. */
    sinew_reason refusal = unattended ? sinew_interlock_of(room, &arm) : arm.actor->drive->stopped;
    return sinew_interlock_refuse(arm.actor, refusal, err) &&
           sinew_send_time_check(&target->last_set, command, arm.params->max_age, err);
}

bool sinew_operator_check_frame(const sinew_room *room, const sinew_target *target, sinew_anchor frame,
                                sinew_error *err) {
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    return !arm.actor || sinew_arm_check_frame(arm.actor, arm.params, arm.index, frame, err);
}

bool sinew_operator_find_start(const sinew_room *room, const sinew_target *target, const sinew_command *command,
                               double position[3]) {
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    if (!arm.actor || command->caller == SINEW_SCENE_CALLER || arm.memory->mode == SINEW_MODE_ATTENDED ||
        arm.memory->mode == SINEW_MODE_UNATTENDED)
        return false;
    sinew_placement frame = target->frame.actor ? sinew_anchor_in_room(target->frame) : SINEW_PLACEMENT_IDENTITY;
    sinew_vec_store(sinew_part_tool(&arm).position, position);
    sinew_placement_point_in(&frame, position, position);
    return true;
}

void sinew_operator_drive(sinew_room *room, sinew_target *target, const sinew_command *command, bool unattended) {
    sinew_send_time_note(&target->last_set, command);
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    if (!arm.actor)
        return;
    unattended |= command->caller == SINEW_SCENE_CALLER;
    if (!unattended)
        sinew_operator_hold(room, &arm, command);
    arm.memory->spent = 0;
    if (sinew_interlock_of(room, &arm) == SINEW_REASON_NONE)
        sinew_arm_engage(&arm, unattended ? SINEW_MODE_UNATTENDED : SINEW_MODE_ATTENDED);
}

void sinew_operator_let_go(const sinew_robot_part *part, sinew_reason reason) {
    if (part->params && part->memory->mode == SINEW_MODE_UNATTENDED)
        sinew_part_drop_goals(part, false);
    else
        sinew_part_halt(part, reason);
}

void sinew_operators_step(sinew_room *room, sinew_actor *actor) {
    sinew_drive *drive = actor->drive;
    for (int index = SINEW_NO_ARM; index < (int)actor->solvers.count; index++) {
        sinew_robot_part part = sinew_part_of(actor, index);
        uint64_t *expires = part.params ? &part.target->expires : &drive->expires;
        /* The timeout may have grown since the hold was given, and the arm must not run on with no holder. */
        if (part.params && part.memory->mode == SINEW_MODE_ATTENDED) {
            double left = (double)sinew_room_ticks(room, part.params->timeout) - part.memory->silence;
            uint64_t end = room->tick + (uint64_t)sinew_clamp(left, 0, 1e15);
            *expires = end > *expires ? end : *expires;
        }
        if (holder_of(&part) != 0 && *expires <= room->tick + 1 && sinew_part_has_way_to_go(&part))
            *expires = room->tick + 2;
    }
    if (drive->holder != 0 && room->tick >= drive->expires) {
        drive->holder = 0;
        sinew_watch_after_step(room, &actor->news);
    }
}

void sinew_operator_left(sinew_room *room, uint64_t client, bool fleeting) {
    for (size_t i = 0; i < room->stage.robots.count; i++) {
        sinew_actor *actor = room->stage.robots.items[i];
        sinew_feedback_client_left(actor, client, fleeting);
        for (int index = SINEW_NO_ARM; !fleeting && index < (int)actor->solvers.count; index++) {
            sinew_robot_part part = sinew_part_of(actor, index);
            if (holder_of(&part) == client)
                sinew_operator_let_go(&part, SINEW_REASON_OPERATOR_LEFT);
        }
        if (actor->drive->holder == client) {
            actor->drive->holder = 0;
            sinew_watch_actor(room, actor, SINEW_CHANGED);
        }
        if (actor->owner == client && !sinew_drive_is_at_rest(actor->drive)) {
            actor->drive->stopped = SINEW_REASON_STOPPED;
            actor->drive->leaving = true;
        }
    }
}
