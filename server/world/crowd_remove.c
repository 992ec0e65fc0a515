#include <string.h>

#include "server/world/crowd.h"
#include "server/world/target.h"

static bool is_own_of_any(const sinew_target *target, const sinew_map *actors) {
    char name[SINEW_MAX_NAME + 1];
    for (const char *mark = target->name; (mark = strchr(mark, SINEW_OWN_MARK)); mark++) {
        size_t length = (size_t)(mark - target->name);
        memcpy(name, target->name, length);
        name[length] = '\0';
        const sinew_actor *actor = sinew_map_get(actors, name);
        if (actor && (target->owner == 0 || target->owner == actor->owner))
            return true;
    }
    return false;
}

/* Oldest first. */
static sinew_list find_own_targets(const sinew_stage *stage, const sinew_list *actors) {
    sinew_map going = {0};
    for (size_t i = 0; i < actors->count; i++)
        sinew_map_put(&going, ((const sinew_actor *)actors->items[i])->name, actors->items[i]);
    sinew_list own = {0};
    for (size_t i = 0; i < stage->targets.count; i++) {
        if (is_own_of_any(stage->targets.items[i], &going))
            sinew_list_add(&own, stage->targets.items[i]);
    }
    sinew_map_free(&going);
    return own;
}

static void keep_unused(sinew_list *targets) {
    size_t kept = 0;
    for (size_t i = 0; i < targets->count; i++) {
        sinew_target *target = targets->items[i];
        if (target->users == 0 && target->holder == 0)
            targets->items[kept++] = target;
    }
    targets->count = kept;
}

static void remove_by_timed_call(sinew_room *room, const char *method, const char *key, const char *name) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, key, name);
    sinew_error checked_before;
    sinew_command *command = sinew_command_for_scene(sinew_room_method_find(method), params, NULL, &checked_before);
    sinew_undo_apply(room, command, &checked_before);
    sinew_command_free(command);
}

void sinew_crowd_remove(sinew_room *room, const sinew_list *actors, bool timed) {
    if (actors->count == 0)
        return;
    sinew_list own = find_own_targets(&room->stage, actors);
    for (size_t i = actors->count; timed && i-- > 0;)
        remove_by_timed_call(room, "actor.remove", "actor", ((const sinew_actor *)actors->items[i])->name);
    if (!timed)
        sinew_actors_remove(room, actors);
    keep_unused(&own);
    for (size_t i = own.count; timed && i-- > 0;)
        remove_by_timed_call(room, "target.remove", "target", ((const sinew_target *)own.items[i])->name);
    if (!timed)
        sinew_targets_remove(room, &own);
    sinew_list_free(&own);
}
