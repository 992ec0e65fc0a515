#include "server/world/target.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/world/actor.h"
#include "server/world/handshake.h"
#include "server/world/players.h"

bool sinew_targets_fit(const sinew_stage *stage, size_t more, sinew_error *err) {
    if (stage->targets.count + more > (size_t)sinew_limit_value(SINEW_LIMIT_TARGETS))
        return sinew_fail_limit(err, SINEW_LIMIT_TARGETS, "the room is at its limit of", "targets");
    return sinew_player_targets_fit(stage, more, err);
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
    target->owner = stage->player;
    sinew_news_join(&stage->news, &target->news, false);
    sinew_list_add(&stage->targets, target);
    sinew_map_put(&stage->target_names, target->name, target);
    return target;
}

void sinew_target_free(sinew_target *target) {
    sinew_tweens_clear(&target->tweens);
    free(target->name);
    free(target);
}

void sinew_target_attach(sinew_target *target, sinew_anchor frame) {
    if (target->frame.actor)
        sinew_list_remove(&target->frame.actor->followers, target);
    target->frame = frame;
    if (frame.actor)
        sinew_list_insert(&frame.actor->followers, sinew_news_place(&frame.actor->followers, target, &target->news),
                          target);
}

/* For one that is no longer in the list of targets. */
static void leave(sinew_room *room, sinew_target *target) {
    sinew_watch_target(room, target, SINEW_REMOVED);
    sinew_target_attach(target, (sinew_anchor){0});
    sinew_map_remove(&room->stage.target_names, target->name);
    sinew_news_leave(&room->stage.news, &target->news);
    sinew_target_free(target);
    room->revision++;
}

void sinew_target_remove(sinew_room *room, sinew_target *target) {
    sinew_list_remove_at(&room->stage.targets, sinew_news_place(&room->stage.targets, target, &target->news));
    leave(room, target);
}

void sinew_targets_remove(sinew_room *room, const sinew_list *targets) {
    sinew_list_remove_all(&room->stage.targets, targets);
    for (size_t i = 0; i < targets->count; i++)
        leave(room, targets->items[i]);
}

sinew_target *sinew_target_find(const sinew_stage *stage, const char *name, sinew_error *err) {
    sinew_target *target = sinew_map_get(&stage->target_names, name);
    if (!target)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no target is called \"%s\"; solver.add and target.add make them",
                        name);
    return target;
}

sinew_target *sinew_target_find_to_change(const sinew_room *room, const sinew_command *command, sinew_error *err) {
    sinew_target *target = sinew_target_find(&room->stage, sinew_json_get(command->params, "target")->valuestring, err);
    if (!target || !sinew_player_check_target(target, command, err))
        return NULL;
    if (target->holder == 0 || target->holder == command->caller)
        return target;
    sinew_error_set(err, SINEW_ERROR_CLAIMED, "target \"%s\" is claimed by client %llu", target->name,
                    (unsigned long long)target->holder);
    return NULL;
}

void sinew_target_note_update(const sinew_room *room, sinew_target *target, const sinew_command *command) {
    target->expires = room->tick + target->ttl;
    target->by_hand = command->caller != SINEW_SCENE_CALLER;
}

sinew_target *sinew_target_named_by(const sinew_stage *stage, const sinew_room_method *method, const cJSON *params) {
    if (sinew_params_find(method->spec.params, "actor"))
        return NULL;
    const char *name = cJSON_GetStringValue(sinew_json_get(params, "target"));
    return name ? sinew_map_get(&stage->target_names, name) : NULL;
}

static sinew_goal out_of_frame(const sinew_target *target) {
    sinew_goal goal = target->place;
    if (target->frame.actor) {
        sinew_placement frame = sinew_anchor_in_room(target->frame);
        sinew_placement_point_out(&frame, goal.position, goal.position);
        sinew_placement_rotation_out(&frame, goal.rotation, goal.rotation);
    }
    return goal;
}

sinew_goal sinew_target_in_room(const sinew_room *room, const sinew_target *target) {
    return sinew_handshake_holds(target, sinew_room_time(room)) ? target->goal : out_of_frame(target);
}

bool sinew_target_reframe(const sinew_room *room, sinew_target *target, sinew_anchor frame) {
    if (frame.actor == target->frame.actor && frame.bone == target->frame.bone)
        return false;
    target->place = sinew_target_in_room(room, target);
    sinew_target_attach(target, frame);
    sinew_tweens_clear(&target->tweens);
    if (frame.actor) {
        sinew_placement rigid = sinew_anchor_in_room(frame);
        sinew_placement_point_in(&rigid, target->place.position, target->place.position);
        sinew_placement_rotation_in(&rigid, target->place.rotation, target->place.rotation);
    }
    return true;
}

void sinew_target_step(sinew_room *room, sinew_target *target, double time) {
    sinew_tweens_place(&target->tweens, time, &target->place);
    if (!target->frame.actor || !sinew_handshake_step(room, target, time))
        target->goal = out_of_frame(target);
    if (target->holder != 0 && target->ttl > 0 && room->tick >= target->expires) {
        target->holder = 0;
        sinew_watch_after_step(room, &target->news);
    }
}
