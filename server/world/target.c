#include "server/world/target.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/actor.h"

const sinew_param sinew_frame_params[] = {
    SINEW_ACTOR_ROW(sinew_frame_args),
    {SINEW_FIELD(sinew_frame_args, bone), SINEW_BONE, SINEW_OPTIONAL, "The bone. By default the actor's placement."},
    {0},
};

bool sinew_target_frame_resolve(const sinew_stage *stage, sinew_frame_args args, sinew_target_frame *frame,
                                sinew_error *err) {
    *frame = (sinew_target_frame){0};
    if (!args.actor)
        return true;
    const sinew_actor *actor = sinew_actor_find(stage, args.actor, err);
    if (!actor || (sinew_ref_given(&args.bone) && !sinew_actor_resolve_bone(actor, &args.bone, err)))
        return false;
    *frame = (sinew_target_frame){actor, args.bone.index};
    return true;
}

bool sinew_targets_fit(const sinew_stage *stage, size_t more, sinew_error *err) {
    return stage->targets.count + more <= SINEW_MAX_TARGETS ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "the room is at its limit of %d targets", SINEW_MAX_TARGETS);
}

sinew_target *sinew_target_add(sinew_stage *stage, const char *name, const sinew_goal *place, sinew_error *err) {
    if (sinew_map_get(&stage->target_names, name)) {
        sinew_error_set(err, SINEW_ERROR_EXISTS, "there is already a target called \"%s\"", name);
        return NULL;
    }
    if (!sinew_targets_fit(stage, 1, err))
        return NULL;
    sinew_target *target = sinew_alloc(1, sizeof *target);
    target->name = sinew_copy_text(name);
    target->goal = target->place = *place;
    sinew_list_add(&stage->targets, target);
    sinew_map_put(&stage->target_names, target->name, target);
    return target;
}

void sinew_target_free(sinew_target *target) {
    free(target->name);
    free(target);
}

sinew_target *sinew_target_find(const sinew_stage *stage, const char *name, sinew_error *err) {
    sinew_target *target = sinew_map_get(&stage->target_names, name);
    if (!target)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no target is called \"%s\"; solver.add and target.add make them",
                        name);
    return target;
}

/* The frame's position and rotation at the last tick. Its scale is left out, so offsets stay in metres. */
static sinew_placement frame_in_room(sinew_target_frame frame) {
    mat4 model;
    sinew_transform bone;
    sinew_pose_bone_model(&frame.actor->pose, frame.bone, model);
    sinew_transform_from_matrix(model, &bone);

    sinew_placement rigid = {.scale = 1};
    double length = 0;
    for (int i = 0; i < 4; i++)
        length += (double)bone.rotation[i] * bone.rotation[i];
    for (int i = 0; i < 4; i++)
        rigid.rotation[i] = bone.rotation[i] / sqrt(length);
    sinew_placement_rotation_out(&frame.actor->shown, rigid.rotation, rigid.rotation);
    sinew_placement_to_room(&frame.actor->shown, bone.translation, rigid.position);
    return rigid;
}

sinew_goal sinew_target_in_room(const sinew_target *target) {
    sinew_goal goal = target->place;
    if (target->frame.actor) {
        sinew_placement frame = frame_in_room(target->frame);
        sinew_placement_point_out(&frame, goal.position, goal.position);
        sinew_placement_rotation_out(&frame, goal.rotation, goal.rotation);
    }
    return goal;
}

bool sinew_target_reframe(sinew_target *target, sinew_target_frame frame) {
    if (frame.actor == target->frame.actor && frame.bone == target->frame.bone)
        return false;
    target->place = sinew_target_in_room(target);
    target->frame = frame;
    if (frame.actor) {
        sinew_placement rigid = frame_in_room(frame);
        sinew_placement_point_in(&rigid, target->place.position, target->place.position);
        sinew_placement_rotation_in(&rigid, target->place.rotation, target->place.rotation);
    }
    return true;
}

void sinew_target_step(sinew_room *room, sinew_target *target) {
    target->goal = sinew_target_in_room(target);
    if (target->holder != 0 && target->ttl > 0 && room->tick >= target->expires) {
        target->holder = 0;
        sinew_watch_after_step(room, &target->news);
    }
}
