#include "server/world/actor.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/world/operator.h"
#include "server/world/players.h"
#include "server/world/solver.h"
#include "server/world/steering.h"
#include "server/world/target.h"

#define FIELD(name) SINEW_FIELD(sinew_hold_args, name)
const sinew_param sinew_hold_params[] = {
    SINEW_ACTOR_ROW(sinew_hold_args),
    {FIELD(bone), SINEW_BONE, SINEW_REQUIRED, "The bone."},
    {FIELD(translation), SINEW_VEC3, SINEW_OPTIONAL, "In local space, and the rig's own units."},
    {FIELD(rotation), SINEW_QUAT, SINEW_OPTIONAL, "In local space."},
    {FIELD(scale), SINEW_VEC3, SINEW_OPTIONAL, "In local space."},
    {0},
};
#undef FIELD

/* What an actor counts for against the room's limit: its bones, and one for each lane of morphs. */
static size_t size_of(const sinew_rig *rig) {
    return (size_t)rig->bone_count + (size_t)rig->morph_count / SINEW_MORPHS_PER_LANE;
}

sinew_actor *sinew_actor_new(const char *name, const char *rig_name, const sinew_rig_use *use) {
    sinew_actor *actor = sinew_alloc_aligned(1, sizeof *actor);
    actor->source = sinew_rig_use_retain(use);
    sinew_pose_init(&actor->pose, use->rig);
    actor->name = sinew_copy_text(name);
    actor->rig_name = sinew_copy_text(rig_name);
    actor->placement = actor->shown = SINEW_PLACEMENT_IDENTITY;
    if (use->rig->robot)
        sinew_drive_add(actor);
    return actor;
}

bool sinew_actors_fit(const sinew_stage *stage, const sinew_rig *rig, size_t more, sinew_error *err) {
    if (stage->actors.count + more > (size_t)sinew_limit_value(SINEW_LIMIT_ACTORS))
        return sinew_fail_limit(err, SINEW_LIMIT_ACTORS, "that would pass the room's limit of", "actors");
    if (stage->bone_count + more * size_of(rig) > (size_t)sinew_limit_value(SINEW_LIMIT_BONES))
        return sinew_fail_limit(err, SINEW_LIMIT_BONES, "that would pass the room's limit of", "bones");
    return sinew_player_actors_fit(stage, more, err);
}

static bool fits(const sinew_stage *stage, const sinew_actor *actor, sinew_error *err) {
    if (sinew_map_get(&stage->actor_names, actor->name))
        return sinew_fail(err, SINEW_ERROR_EXISTS, "there is already an actor called \"%s\"", actor->name);
    return sinew_actors_fit(stage, actor->pose.rig, 1, err);
}

bool sinew_actor_enter(sinew_stage *stage, sinew_actor *actor, sinew_error *err) {
    if (!fits(stage, actor, err)) {
        sinew_actor_free(actor);
        return false;
    }
    sinew_news_join(&stage->news, &actor->news, true);
    sinew_list_add(&stage->actors, actor);
    actor->serial = ++stage->entered;
    if (actor->drive)
        sinew_list_add(&stage->robots, actor);
    sinew_map_put(&stage->actor_names, actor->name, actor);
    stage->bone_count += size_of(actor->pose.rig);
    return true;
}

void sinew_actor_free(sinew_actor *actor) {
    for (size_t i = 0; i < actor->solvers.count; i++)
        sinew_solver_free(actor->solvers.items[i]);
    sinew_list_free(&actor->solvers);
    sinew_list_free_all(&actor->holds);
    sinew_morphs_free(&actor->morphs);
    sinew_steering_free(actor->steering);
    sinew_drive_free(actor->drive);
    sinew_layers_free(&actor->layers);
    sinew_list_free(&actor->props);
    sinew_list_free(&actor->followers);
    sinew_pose_free(&actor->pose);
    sinew_rig_use_release(&actor->source);
    cJSON_Delete(actor->data);
    free(actor->attachment.seat);
    free(actor->rig_name);
    free(actor->name);
    free(actor);
}

/* For one that is no longer in the list of actors. */
static void leave(sinew_room *room, sinew_actor *actor) {
    sinew_stage *stage = &room->stage;
    while (actor->followers.count > 0) {
        sinew_target *target = actor->followers.items[0];
        sinew_target_reframe(room, target, (sinew_anchor){0});
        sinew_watch_target(room, target, SINEW_CHANGED);
    }
    while (actor->props.count > 0) {
        sinew_actor *prop = actor->props.items[actor->props.count - 1];
        sinew_attachment_let_go(prop);
        sinew_watch_actor(room, prop, SINEW_CHANGED);
    }
    sinew_attachment_set(actor, &(sinew_attachment){0});
    sinew_watch_actor(room, actor, SINEW_REMOVED);
    sinew_map_remove(&stage->actor_names, actor->name);
    if (actor->drive)
        sinew_list_remove(&stage->robots, actor);
    sinew_news_leave(&stage->news, &actor->news);
    stage->bone_count -= size_of(actor->pose.rig);
    sinew_actor_free(actor);
    room->revision++;
}

void sinew_actor_remove(sinew_room *room, sinew_actor *actor) {
    sinew_list_remove_at(&room->stage.actors, sinew_news_place(&room->stage.actors, actor, &actor->news));
    leave(room, actor);
}

void sinew_actors_remove(sinew_room *room, const sinew_list *actors) {
    sinew_list_remove_all(&room->stage.actors, actors);
    for (size_t i = actors->count; i-- > 0;)
        leave(room, actors->items[i]);
}

sinew_actor *sinew_actor_find(const sinew_stage *stage, const char *name, sinew_error *err) {
    sinew_actor *actor = sinew_map_get(&stage->actor_names, name);
    if (!actor)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no actor is called \"%s\"", name);
    return actor;
}

bool sinew_actor_check_owner(const sinew_actor *actor, const sinew_command *command, sinew_error *err) {
    if (!sinew_player_check_actor(actor, command, err))
        return false;
    const sinew_actor *carrier = actor->attachment.frame.actor;
    if (actor->owner == 0 && carrier && carrier->owner != 0 && carrier->owner != command->caller)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "actor \"%s\" is carried by \"%s\", which client %llu owns",
                          actor->name, carrier->name, (unsigned long long)carrier->owner);
    return actor->owner == 0 || actor->owner == command->caller ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN, "actor \"%s\" is owned by client %llu, and only it may change it",
                      actor->name, (unsigned long long)actor->owner);
}

sinew_actor *sinew_actor_find_to_change(const sinew_room *room, const sinew_command *command, const char *name,
                                        sinew_error *err) {
    sinew_actor *actor = sinew_actor_find(&room->stage, name, err);
    bool may = actor && sinew_actor_check_owner(actor, command, err) && sinew_operator_check_all(actor, command, err);
    return may ? actor : NULL;
}

sinew_actor *sinew_actor_find_to_remove(const sinew_room *room, const sinew_command *command, const char *name,
                                        sinew_error *err) {
    sinew_actor *actor = sinew_actor_find_to_change(room, command, name, err);
    if (!actor || !actor->drive || sinew_drive_is_at_rest(actor->drive))
        return actor;
    sinew_error_set(err, SINEW_ERROR_BAD_STATE, "robot \"%s\" is moving; call robot.stop, and let it come to rest",
                    name);
    return NULL;
}

bool sinew_actor_resolve_bone(const sinew_actor *actor, sinew_ref *bone, sinew_error *err) {
    return sinew_rig_resolve_bone(actor->pose.rig, bone, err) || sinew_fail_in(err, "actor \"%s\"", actor->name);
}

bool sinew_actor_resolve_clip(const sinew_actor *actor, sinew_ref *clip, sinew_error *err) {
    return sinew_rig_resolve_clip(actor->pose.rig, clip, err) || sinew_fail_in(err, "actor \"%s\"", actor->name);
}

static sinew_hold *find_or_add_hold(sinew_actor *actor, int bone) {
    for (size_t i = 0; i < actor->holds.count; i++) {
        if (((sinew_hold *)actor->holds.items[i])->bone == bone)
            return actor->holds.items[i];
    }
    sinew_hold *hold = sinew_alloc(1, sizeof *hold);
    hold->bone = bone;
    sinew_list_add(&actor->holds, hold);
    return hold;
}

bool sinew_actor_hold(sinew_actor *actor, sinew_hold_args *args, const cJSON *json, sinew_error *err) {
    bool translation = sinew_params_has(json, "translation");
    bool rotation = sinew_params_has(json, "rotation");
    bool scale = sinew_params_has(json, "scale");
    if (actor->drive)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "actor \"%s\" is a robot; joint.set and joint.move pose it",
                          actor->name);
    if (!sinew_actor_resolve_bone(actor, &args->bone, err))
        return false;
    if (!translation && !rotation && !scale)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give a translation, a rotation or a scale to hold");

    sinew_hold *hold = find_or_add_hold(actor, args->bone.index);
    if (translation)
        memcpy(hold->values.translation, args->translation, sizeof args->translation);
    if (rotation)
        memcpy(hold->values.rotation, args->rotation, sizeof args->rotation);
    if (scale)
        memcpy(hold->values.scale, args->scale, sizeof args->scale);
    hold->has_translation |= translation;
    hold->has_rotation |= rotation;
    hold->has_scale |= scale;
    return true;
}
