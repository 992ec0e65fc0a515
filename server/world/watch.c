#include "server/world/watch.h"

#include "protocol/rpc.h"
#include "server/world/describe.h"
#include "server/world/layer.h"
#include "server/world/steering.h"

static const double quiet_seconds = 0.1;

/* Bytes. A ground that takes more is not sent again with each pause. */
static const size_t small_ground = (size_t)64 << 10;

/* Nor are more actors and targets than this. */
static const size_t small_cast = 256;

/* Bytes: what a snapshot, a command or a manual tick says of a crowd at most, and what a live room says of it in a
 * second. The rest waits, so that a watcher which reads is never far behind. */
static const size_t most_news = (size_t)8 << 20;

/* Takes `params`. */
static sinew_blob *write_notice(const char *room, uint64_t tick, const char *method, cJSON *params) {
    cJSON_AddStringToObject(params, "room", room);
    cJSON_AddNumberToObject(params, "tick", (double)tick);
    sinew_blob *text = sinew_blob_new();
    sinew_rpc_write_notification(&text->bytes, method, params);
    cJSON_Delete(params);
    return text;
}

void sinew_watch_notify(sinew_room *room, const char *method, cJSON *params) {
    if (room->watchers.count == 0) {
        cJSON_Delete(params);
        return;
    }
    sinew_blob *text = write_notice(room->name, room->replay ? room->replay->tick : room->tick, method, params);
    sinew_outbox_add(&room->outbox,
                     (sinew_post){.kind = SINEW_POST_NOTICE, .topic = room->watchers.topic, .blob = text});
}

static cJSON *describe_change(const char *kind, const char *name, cJSON *value) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "kind", kind);
    cJSON_AddStringToObject(params, "name", name);
    cJSON_AddItemToObject(params, "value", value ? value : cJSON_CreateNull());
    return params;
}

void sinew_watch_announce(sinew_room *room, const char *kind, const char *name, cJSON *value) {
    sinew_watch_notify(room, "room.changed", describe_change(kind, name, value));
}

sinew_blob *sinew_watch_write_room(const char *room, uint64_t tick, cJSON *value) {
    return write_notice(room, tick, "room.changed", describe_change("room", room, value));
}

/* Whether to announce a change now. If it must wait, it is noted as due. */
static bool is_news(sinew_room *room, sinew_news *news, sinew_change change) {
    news->due = false;
    news->stored = false;
    news->tick = room->tick;
    if (room->watchers.count == 0)
        return false;
    /* A seek takes back and makes again every call so far, and only the outcome is news. */
    bool is_too_much = change == SINEW_SPAWNED && room->outbox.bytes >= most_news;
    if ((room->seeking && change != SINEW_REMOVED) || is_too_much) {
        sinew_watch_after_step(room, news);
        return false;
    }
    if (change != SINEW_MOVED || room->manual)
        return true;
    if (room->tick < news->quiet_until) {
        news->due = true;
        sinew_news_raise(&room->stage.news, news);
        return false;
    }
    news->quiet_until = room->tick + (uint64_t)ceil(quiet_seconds * room->rate);
    return true;
}

void sinew_watch_actor(sinew_room *room, sinew_actor *actor, sinew_change change) {
    if (is_news(room, &actor->news, change))
        sinew_watch_announce(room, "actor", actor->name,
                             change == SINEW_REMOVED ? NULL : sinew_actor_describe(room, actor));
}

void sinew_watch_target(sinew_room *room, sinew_target *target, sinew_change change) {
    if (is_news(room, &target->news, change))
        sinew_watch_announce(room, "target", target->name,
                             change == SINEW_REMOVED ? NULL : sinew_target_describe(room, target));
}

/* Those that do not fit follow as changes. */
static void add_contents(sinew_room *room, cJSON *json) {
    const sinew_stage *stage = &room->stage;
    for (size_t i = sinew_room_add_list(room, SINEW_LISTED_ACTORS, 0, most_news, json); i < stage->actors.count; i++)
        sinew_watch_after_step(room, &((sinew_actor *)stage->actors.items[i])->news);
    for (size_t i = sinew_room_add_list(room, SINEW_LISTED_TARGETS, 0, most_news, json); i < stage->targets.count; i++)
        sinew_watch_after_step(room, &((sinew_target *)stage->targets.items[i])->news);
}

cJSON *sinew_watch_snapshot(sinew_room *room) {
    cJSON *json = sinew_room_describe_outline(room);
    add_contents(room, json);
    sinew_room_add_ground(room, json);
    return json;
}

static void announce_room(sinew_room *room, bool with_contents) {
    const sinew_terrain *terrain = room->stage.scenery.terrain;
    bool known = terrain && terrain == room->told_terrain && terrain->description.size > small_ground;
    sinew_terrain_release(room->told_terrain);
    room->told_terrain = sinew_terrain_retain(room->stage.scenery.terrain);
    if (room->watchers.count == 0)
        return;
    cJSON *json = sinew_room_describe_outline(room);
    if (with_contents)
        add_contents(room, json);
    if (!known)
        sinew_room_add_ground(room, json);
    sinew_watch_announce(room, "room", room->name, json);
}

void sinew_watch_room(sinew_room *room) {
    announce_room(room, room->stage.actors.count + room->stage.targets.count <= small_cast);
}

void sinew_watch_room_replaced(sinew_room *room) {
    announce_room(room, true);
}

void sinew_watch_room_gone(sinew_room *room) {
    if (room->watchers.count > 0)
        sinew_watch_announce(room, "room", room->name, NULL);
}

void sinew_watch_after_step(sinew_room *room, sinew_news *news) {
    news->quiet_until = 0;
    news->stored = false;
    news->due = true;
    sinew_news_raise(&room->stage.news, news);
}

void sinew_watch_events(sinew_room *room, sinew_actor *actor) {
    actor->news.events = true;
    sinew_news_raise(&room->stage.news, &actor->news);
}

static sinew_actor *actor_with(sinew_news *news) {
    return (sinew_actor *)((char *)news - offsetof(sinew_actor, news));
}

static sinew_target *target_with(sinew_news *news) {
    return (sinew_target *)((char *)news - offsetof(sinew_target, news));
}

void sinew_watch_catch_up(sinew_room *room) {
    sinew_news_queue *queue = &room->stage.news;
    size_t count = queue->count;
    if (count == 0)
        return;
    sinew_news_sort(queue);
    for (size_t i = 0; i < count; i++) {
        sinew_news *news = queue->items[i];
        if (news && news->events) {
            news->events = false;
            sinew_clips_announce(room, actor_with(news));
            sinew_steering_announce(room, actor_with(news));
        }
    }
    size_t enough = room->outbox.bytes + (room->manual ? most_news : (size_t)((double)most_news / room->rate));
    for (size_t i = 0; i < count && room->outbox.bytes < enough; i++) {
        sinew_news *news = queue->items[i];
        if (news && news->due && news->of_actor)
            sinew_watch_actor(room, actor_with(news), SINEW_MOVED);
        else if (news && news->due)
            sinew_watch_target(room, target_with(news), SINEW_MOVED);
    }
    sinew_news_prune(queue);
}
