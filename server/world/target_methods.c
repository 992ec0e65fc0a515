#include <string.h>

#include "server/world/describe.h"
#include "server/world/operator.h"

typedef struct target_args {
    const char *target;
    double position[3];
    double rotation[4];
    sinew_anchor_args frame;
    double ttl;
    double sent;
    bool unattended;
} target_args;

typedef target_args place_args, set_args, claim_args, named_args;

#define FIELD(name) SINEW_FIELD(target_args, name)
#define TARGET_ROW \
    { FIELD(target), SINEW_NAME, SINEW_REQUIRED, "The target." }
// clang-format off
#define PLACE_ROWS \
    TARGET_ROW, \
    {FIELD(position), SINEW_VEC3, SINEW_OPTIONAL, "In `frame`.", "m"}, \
    {FIELD(rotation), SINEW_QUAT, SINEW_OPTIONAL, "In `frame`. null takes it away."}, \
    {FIELD(frame), SINEW_OBJECT, SINEW_OPTIONAL, \
     "By default the room. The target then follows this bone's last tick, without its scale.", \
     .inner = sinew_anchor_params}
// clang-format on
static const sinew_param place_params[] = {PLACE_ROWS, {0}};
static const sinew_param set_params[] = {
    PLACE_ROWS,
    SINEW_SENT_ROW(target_args),
    {FIELD(unattended), SINEW_BOOL, SINEW_DEFAULTED,
     "A robot's arm goes all the way, with no further update, even if the caller leaves."},
    {0},
};
static const sinew_param claim_params[] = {
    TARGET_ROW,
    {FIELD(ttl), SINEW_NUMBER, SINEW_OPTIONAL, "End the claim this long after the last update, in room time.", "s",
     .min = 0.001, .max = 1e6},
    {0},
};
static const sinew_param named_params[] = {TARGET_ROW, {0}};
#undef PLACE_ROWS
#undef TARGET_ROW
#undef FIELD

static void take_place(sinew_target *target, const sinew_command *command) {
    const target_args *args = command->args;
    if (sinew_command_has(command, "position"))
        memcpy(target->place.position, args->position, sizeof args->position);
    if (sinew_json_get(command->params, "rotation")) {
        memcpy(target->place.rotation, args->rotation, sizeof args->rotation);
        target->place.has_rotation = sinew_command_has(command, "rotation");
    }
}

static bool add_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    const target_args *args = command->args;
    sinew_anchor frame;
    if (!sinew_anchor_resolve(&room->stage, args->frame, &frame, err))
        return false;
    sinew_target *target = sinew_target_add(&room->stage, args->target, &(sinew_goal){.rotation = {0, 0, 0, 1}}, err);
    if (!target)
        return false;
    sinew_target_attach(target, frame);
    take_place(target, command);
    target->goal = sinew_target_in_room(room, target);
    room->revision++;
    sinew_watch_target(room, target, SINEW_CHANGED);
    command->result = sinew_target_describe(room, target);
    return true;
}

static bool set_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    const target_args *args = command->args;
    sinew_target *target = sinew_target_find_to_change(room, command, err);
    sinew_anchor frame;
    if (!target || !sinew_anchor_resolve(&room->stage, args->frame, &frame, err) ||
        !sinew_operator_check_target(room, target, command, args->unattended, err) ||
        !sinew_operator_check_frame(room, target, frame, err))
        return false;
    bool tweened = target->tweens.count > 0;
    bool reframed = sinew_target_reframe(room, target, frame);
    sinew_tweens_clear(&target->tweens);
    sinew_operator_find_start(room, target, command, target->place.position);
    take_place(target, command);
    target->clutch.caller = 0;
    sinew_operator_drive(room, target, command, args->unattended);
    sinew_target_note_update(room, target, command);
    sinew_watch_target(room, target, reframed || tweened ? SINEW_CHANGED : SINEW_MOVED);
    return true;
}

static bool tween_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_tween_args *args = command->args;
    sinew_target *target = sinew_target_find_to_change(room, command, err);
    if (!target || !sinew_operator_check_target(room, target, command, false, err))
        return false;
    if (!sinew_command_has(command, "start"))
        args->start = sinew_room_time(room);
    bool from_tool =
        !sinew_command_has(command, "from") && sinew_operator_find_start(room, target, command, args->from);
    if (!sinew_command_has(command, "from") && !from_tool) {
        sinew_goal then = target->place;
        sinew_tweens_place(&target->tweens, args->start, &then);
        memcpy(args->from, then.position, sizeof args->from);
    }
    sinew_tween *tween = sinew_tween_new(args, command->params, err);
    if (!tween)
        return false;
    if (from_tool && !args->keys)
        sinew_tweens_clear(&target->tweens);
    sinew_tweens_add(&target->tweens, tween);
    target->clutch.caller = 0;
    sinew_operator_drive(room, target, command, true);
    sinew_target_note_update(room, target, command);
    sinew_watch_target(room, target, SINEW_CHANGED);
    return true;
}

static bool claim_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_target *target = sinew_target_find_to_change(room, command, err);
    if (!target)
        return false;
    double ttl = ((const target_args *)command->args)->ttl;
    /* An arm stays its operator's for as long as it follows them. */
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    target->ttl = sinew_room_ticks(room, arm.actor && ttl > 0 ? fmax(ttl, arm.params->timeout) : ttl);
    target->expires = room->tick + target->ttl;
    if (target->holder == 0) {
        target->holder = command->caller;
        sinew_watch_target(room, target, SINEW_CHANGED);
    }
    return true;
}

static bool release_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_target *target = sinew_target_find_to_change(room, command, err);
    if (target && target->holder != 0) {
        sinew_robot_part arm = sinew_part_following(&room->stage, target);
        if (arm.actor)
            sinew_operator_let_go(&arm, SINEW_REASON_RELEASED);
        target->holder = 0;
        sinew_watch_target(room, target, SINEW_CHANGED);
    }
    return target != NULL;
}

static bool check_unused(const sinew_stage *stage, const sinew_target *target, sinew_error *err) {
    for (size_t i = 0; target->users > 0 && i < stage->actors.count; i++) {
        const sinew_actor *actor = stage->actors.items[i];
        for (size_t at = 0; at < actor->solvers.count; at++) {
            const sinew_solver *solver = actor->solvers.items[at];
            if (sinew_solver_follows(solver, target))
                return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                                  "target \"%s\" is followed by solver \"%s\" of actor \"%s\"; remove that first",
                                  target->name, sinew_solver_name(solver), actor->name);
        }
    }
    return true;
}

static bool remove_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_target *target = sinew_target_find_to_change(room, command, err);
    if (!target || !check_unused(&room->stage, target, err))
        return false;
    sinew_target_remove(room, target);
    return true;
}

static bool describe_target(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_target *target = sinew_target_find(&room->stage, ((const target_args *)command->args)->target, err);
    if (target)
        command->result = sinew_target_describe(room, target);
    return target != NULL;
}

static bool list_targets(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    size_t first = (size_t)((const sinew_list_args *)command->args)->skip;
    command->result = cJSON_CreateObject();
    sinew_room_add_list(room, SINEW_LISTED_TARGETS, first, SINEW_LONGEST_LIST, command->result);
    return true;
}

const sinew_room_method sinew_target_methods[] = {
    {{"target.set", "Moves a target, and ends its tweens. What is not given stays where it is in the room.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(set)},
     set_target},
    {{"target.tween", "Moves a target along the timeline, from one place to another or through keys.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(sinew_tween)},
     tween_target,
     .ignores_poses = true},
    {{"target.add", "Adds a target, by default at its frame's origin.", "The target", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(place)},
     add_target},
    {{"target.claim", "Keeps other clients from changing a target, until release, disconnection or the ttl.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(claim)},
     claim_target,
     .for_connection = true},
    {{"target.release", "Ends this connection's claim.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT,
      SINEW_TAKES(named)},
     release_target,
     .for_connection = true},
    {{"target.remove", "Removes a target that no solver follows.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(named)},
     remove_target,
     .removes = true},
    {{"target.describe", "Describes a target.", "The target", SINEW_TAKES(named)}, describe_target},
    {{"target.list", "Describes every target, oldest first.",
      "`{targets}`, and `more_targets` if it breaks off at 24 MiB", SINEW_TAKES(sinew_list)},
     list_targets},
    {{0}},
};
