#include "server/world/players.h"

#include <string.h>

#include "server/base/limits.h"
#include "server/world/crowd.h"
#include "server/world/drive.h"
#include "server/world/target.h"

#define OWN_ONLY "the role play changes only "

bool sinew_player_check_actor(const sinew_actor *actor, const sinew_command *command, sinew_error *err) {
    const sinew_actor *carrier = actor->attachment.frame.actor;
    bool is_own =
        actor->owner == command->caller || (actor->owner == 0 && carrier && carrier->owner == command->caller);
    return command->role > SINEW_ROLE_PLAY || is_own ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN, "actor \"%s\" is %s, and " OWN_ONLY "its own actors", actor->name,
                      actor->owner ? "another client's" : "shared");
}

bool sinew_player_check_target(const sinew_target *target, const sinew_command *command, sinew_error *err) {
    if (target->owner == command->caller)
        return true;
    if (target->owner != 0)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                          "target \"%s\" is owned by client %llu, and only it may change it", target->name,
                          (unsigned long long)target->owner);
    return command->role > SINEW_ROLE_PLAY ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN, "target \"%s\" is shared, and " OWN_ONLY "the targets that it made",
                      target->name);
}

/* Such a target would leave with the actor. */
static bool is_named_after(const sinew_target *target, const char *name, bool is_group) {
    size_t length = strlen(name);
    if (strncmp(target->name, name, length) != 0)
        return false;
    const char *rest = target->name + length;
    return is_group ? *rest == '.' && strchr(rest, SINEW_OWN_MARK) : *rest == SINEW_OWN_MARK;
}

bool sinew_player_check_new(const sinew_stage *stage, const char *name, bool is_group, bool owned, sinew_error *err) {
    if (stage->player == 0)
        return true;
    if (!owned)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "the role play adds only its own actors; give \"owned\": true");
    for (size_t i = 0; i < stage->targets.count; i++) {
        const sinew_target *target = stage->targets.items[i];
        if (target->owner == 0 && is_named_after(target, name, is_group))
            return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                              "the shared target \"%s\" would count as its own; choose another name", target->name);
    }
    return true;
}

bool sinew_player_actors_fit(const sinew_stage *stage, size_t more, sinew_error *err) {
    if (stage->player == 0)
        return true;
    for (size_t i = 0; i < stage->actors.count; i++)
        more += ((const sinew_actor *)stage->actors.items[i])->owner == stage->player;
    return more <= (size_t)sinew_limit_value(SINEW_LIMIT_PLAYER_ACTORS) ||
           sinew_fail_limit(err, SINEW_LIMIT_PLAYER_ACTORS, "the role play may own", "actors in a room");
}

bool sinew_player_targets_fit(const sinew_stage *stage, size_t more, sinew_error *err) {
    if (stage->player == 0)
        return true;
    for (size_t i = 0; i < stage->targets.count; i++)
        more += ((const sinew_target *)stage->targets.items[i])->owner == stage->player;
    return more <= (size_t)sinew_limit_value(SINEW_LIMIT_PLAYER_TARGETS) ||
           sinew_fail_limit(err, SINEW_LIMIT_PLAYER_TARGETS, "the role play may own", "targets in a room");
}

bool sinew_player_check_follower(const sinew_stage *stage, const sinew_actor *actor, const sinew_target *target,
                                 bool temporary, sinew_error *err) {
    uint64_t owner = target ? target->owner : stage->player;
    if (owner != 0 && owner != actor->owner)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "only the actors of client %llu may follow its %s%s%s",
                          (unsigned long long)owner, target ? "target \"" : "targets", target ? target->name : "",
                          target ? "\"" : "");
    /* An arm keeps all but its owner from its target, and a temporary solver takes its own away. */
    return stage->player == 0 || owner != 0 || !(actor->drive || temporary) ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                      "target \"%s\" is shared, so the role play cannot give it to an arm or a temporary solver",
                      target->name);
}

void sinew_player_drop_targets(sinew_room *room, uint64_t client) {
    sinew_list going = {0};
    for (size_t i = 0; client != 0 && i < room->stage.targets.count; i++) {
        sinew_target *target = room->stage.targets.items[i];
        if (target->owner == client && target->users == 0)
            sinew_list_add(&going, target);
    }
    if (going.count > 0)
        sinew_targets_remove(room, &going);
    sinew_list_free(&going);
}

void sinew_player_pass_targets(sinew_room *room, uint64_t from, uint64_t to) {
    for (size_t i = 0; i < room->stage.targets.count; i++) {
        sinew_target *target = room->stage.targets.items[i];
        /* A robot is not handed over, so nor is its target. */
        if (target->owner != from || sinew_part_following(&room->stage, target).actor)
            continue;
        target->owner = to;
        sinew_watch_target(room, target, SINEW_CHANGED);
    }
}
