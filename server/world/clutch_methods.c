/* Moving a target by the motion of a hand that has axes and an origin of its own. */
#include "server/world/interlock.h"
#include "server/world/operator.h"

typedef struct clutch_args {
    const char *target;
    bool engaged;
    double position[3];
    double rotation[4];
    double scale;
    double heading;
    int up;
    double sent;
} clutch_args;

enum {
    UP_Z = 1
};
static const char *const up_names[] = {"y", "z", NULL};

#define FIELD(name) SINEW_FIELD(clutch_args, name)
static const sinew_param clutch_params[] = {
    {FIELD(target), SINEW_NAME, SINEW_REQUIRED, "The target."},
    {FIELD(engaged), SINEW_BOOL, SINEW_DEFAULTED, "False lets go of the target, and brakes its arm.", .fallback = 1},
    {FIELD(position), SINEW_VEC3, SINEW_OPTIONAL, "Of the hand, in its own axes. Needed while engaged.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_OPTIONAL, "Of the hand, likewise."},
    {FIELD(scale), SINEW_NUMBER, SINEW_DEFAULTED, "How far the target moves for each metre of the hand.", .fallback = 1,
     .min = 1e-6, .max = 1000},
    {FIELD(heading), SINEW_NUMBER, SINEW_DEFAULTED, "Turns the hand's axes about the room's +Y.", "rad"},
    {FIELD(up), SINEW_CHOICE, SINEW_DEFAULTED, "Which of the hand's axes is up.", .choices = up_names},
    SINEW_SENT_ROW(clutch_args),
    {0},
};
#undef FIELD

static sinew_quat axes_of(const clutch_args *args) {
    sinew_quat heading = sinew_quat_about(SINEW_Y, args->heading);
    return args->up == UP_Z ? sinew_quat_mul(heading, sinew_quat_between(SINEW_Z, SINEW_Y)) : heading;
}

static bool is_tied(const sinew_clutch *clutch, const sinew_clutch *wanted) {
    return clutch->caller == wanted->caller && clutch->scale == wanted->scale && clutch->heading == wanted->heading &&
           clutch->up == wanted->up && clutch->turns == wanted->turns;
}

/* An arm may be far from its target, so the hand takes hold of the tool instead. */
static sinew_rigid place_to_tie(const sinew_room *room, const sinew_target *target) {
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    if (arm.actor)
        return sinew_part_tool(&arm);
    return (sinew_rigid){sinew_vec_of(target->place.position), sinew_quat_of(target->place.rotation)};
}

static void follow_hand(sinew_target *target, const clutch_args *args) {
    const sinew_clutch *clutch = &target->clutch;
    sinew_quat axes = axes_of(args);
    sinew_vec moved = sinew_quat_rotate(axes, sinew_vec_sub(sinew_vec_of(args->position), clutch->hand.position));
    sinew_vec turned = sinew_quat_rotate(axes, sinew_quat_offset(clutch->hand.rotation, sinew_quat_of(args->rotation)));
    sinew_vec_store(sinew_vec_step(clutch->place.position, moved, args->scale), target->place.position);
    sinew_quat_store(sinew_quat_mul(sinew_quat_exp(turned), clutch->place.rotation), target->place.rotation);
    target->place.has_rotation |= clutch->turns;
}

static bool disengage(sinew_room *room, sinew_target *target, const sinew_command *command) {
    sinew_robot_part arm = sinew_part_following(&room->stage, target);
    if (target->clutch.caller != command->caller)
        return true;
    target->clutch.caller = 0;
    if (arm.actor)
        sinew_arm_halt(&arm, SINEW_REASON_RELEASED);
    return true;
}

static bool clutch(sinew_room *room, sinew_command *command, sinew_error *err) {
    const clutch_args *args = command->args;
    sinew_target *target = sinew_target_find_to_change(room, command, err);
    if (!target)
        return false;
    /* Letting go is never too late. It still keeps a call that it has overtaken from engaging again. */
    if (!args->engaged) {
        sinew_error stale;
        if (sinew_send_time_check(&target->last_set, command, SINEW_USUAL_TIMEOUT, &stale))
            sinew_send_time_note(&target->last_set, command);
        return disengage(room, target, command);
    }
    if (!sinew_command_has(command, "position"))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "parameter \"position\" is missing, and is needed while engaged");
    if (!sinew_operator_check_target(room, target, command, false, err))
        return false;

    bool changed = target->tweens.count > 0;
    changed |= sinew_target_reframe(room, target, (sinew_anchor){0});
    sinew_tweens_clear(&target->tweens);
    sinew_operator_drive(room, target, command, false); /* first, as it may find the robot elsewhere */
    sinew_clutch wanted = {command->caller, args->scale, args->heading, args->up,
                           sinew_command_has(command, "rotation")};
    if (!is_tied(&target->clutch, &wanted)) {
        wanted.hand = (sinew_rigid){sinew_vec_of(args->position), sinew_quat_of(args->rotation)};
        wanted.place = place_to_tie(room, target);
        target->clutch = wanted;
    }
    follow_hand(target, args);
    sinew_target_note_update(room, target, command);
    sinew_watch_target(room, target, changed ? SINEW_CHANGED : SINEW_MOVED);
    return true;
}

const sinew_room_method sinew_clutch_methods[] = {
    {{"target.clutch", "Moves a target as a hand has moved since the clutch was engaged.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(clutch)},
     clutch,
     .for_connection = true},
    {{0}},
};
