/* What a node remembers of its clients' places in a room, and how it gets those back from a new owner. */
#include "protocol/memory.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"
#include "server/world/watch.h"

/* `stream` is its description. */
static cJSON *request_of(const cJSON *stream) {
    cJSON *request = cJSON_Duplicate(stream, true);
    cJSON_DeleteItemFromObjectCaseSensitive(request, "stream");
    cJSON_DeleteItemFromObjectCaseSensitive(request, "room");
    cJSON_DeleteItemFromObjectCaseSensitive(request, "window");
    return request;
}

static void translate_watch(sinew_route *route, sinew_command *command) {
    sinew_membership *change = &command->membership;
    if (change->left != 0 && change->left == route->owners_watch)
        change->left = route->watch;
    if (!change->joined || !(sinew_command_is(command, "room.watch") || sinew_command_is(command, "room.rewatch")))
        return;
    route->owners_watch = change->joined;
    if (!sinew_roll_find_topic(&route->roll, route->watch))
        route->watch = change->joined;
    change->joined = route->watch;
}

static void note_centre(sinew_route *route, const cJSON *params) {
    sinew_roll_topic *topic =
        sinew_roll_find_topic(&route->roll, (uint32_t)sinew_json_get(params, "stream")->valuedouble);
    cJSON *around = topic ? sinew_json_get(topic->request, "around") : NULL;
    if (around)
        cJSON_ReplaceItemInObjectCaseSensitive(around, "position",
                                               cJSON_Duplicate(sinew_json_get(params, "position"), true));
}

static void note_person(sinew_route *route, uint64_t client, const cJSON *params) {
    sinew_roll_guest *guest = sinew_roll_guest_of(&route->roll, client);
    cJSON_Delete(guest->person);
    guest->person = cJSON_Duplicate(params, true);
}

static void close_topic(sinew_shared_room *room, uint32_t id) {
    sinew_route_post(room, (sinew_post){SINEW_POST_CLOSED, id}, false);
    sinew_roll_close_topic(&room->route.roll, id);
}

/* The greeting is the stream's layout, or the whole room for its watchers. */
static void take_rejoin(sinew_shared_room *room, const sinew_command *command, sinew_roll_topic *topic) {
    const cJSON *stream = sinew_json_get(command->params, "stream");
    if (command->error.code != SINEW_OK && stream)
        close_topic(room, (uint32_t)stream->valuedouble);
    if (!topic || topic->is_greeted || !command->membership.greeting)
        return;
    topic->is_greeted = true;
    sinew_blob *greeting = sinew_blob_retain(command->membership.greeting);
    sinew_route_post(room, (sinew_post){SINEW_POST_NOTICE, topic->id, .blob = greeting}, topic->is_urgent);
}

void sinew_route_follow(sinew_shared_room *room, sinew_trip *trip) {
    sinew_route *route = &room->route;
    sinew_command *command = trip->command;
    translate_watch(route, command);
    sinew_roll_topic *topic = sinew_roll_follow(&route->roll, command);
    if (trip->is_own)
        take_rejoin(room, command, topic);
    if (trip->is_own || command->error.code != SINEW_OK)
        return;
    if (topic && !topic->request && command->membership.stream)
        topic->request = request_of(command->membership.stream);
    /* A newcomer must get no frame from before its call. */
    if (topic)
        sinew_roll_keep_late(topic, NULL);
    else if (sinew_command_is(command, "stream.recentre"))
        note_centre(route, command->params);
    else if (sinew_command_is(command, "room.enter"))
        note_person(route, command->caller, command->params);
    else if (sinew_command_is(command, "room.leave"))
        note_person(route, command->caller, NULL);
}

/* Takes `params`. */
static void add_own(sinew_trips *trips, const char *method, cJSON *params, uint64_t client, uint32_t topic) {
    sinew_error cannot_fail;
    sinew_trip *trip = sinew_alloc(1, sizeof *trip);
    trip->command = sinew_command_new(sinew_room_method_find(method), params, client, NULL, &cannot_fail);
    trip->command->unused_id = topic;
    trip->since = sinew_cluster_now();
    trip->is_own = true;
    sinew_trips_add(trips, trip);
}

static void add_rejoin(sinew_trips *trips, uint64_t client, const sinew_roll_topic *topic, bool *has_watcher) {
    cJSON *params = cJSON_CreateObject();
    if (topic->request) {
        cJSON_AddNumberToObject(params, "stream", topic->id);
        cJSON_AddNumberToObject(params, "tick", (double)topic->tick);
        cJSON_AddItemToObject(params, "request", cJSON_Duplicate(topic->request, true));
    } else {
        cJSON_AddBoolToObject(params, "greet", !*has_watcher);
        *has_watcher = true;
    }
    add_own(trips, topic->request ? "stream.rejoin" : "room.rewatch", params, client, topic->id);
}

void sinew_route_list_rejoins(sinew_shared_room *room, sinew_trips *trips) {
    sinew_roll *roll = &room->route.roll;
    for (size_t i = 0; i < roll->topics.count; i++) {
        sinew_roll_topic *topic = roll->topics.items[i];
        topic->is_greeted = false;
        sinew_roll_keep_late(topic, NULL);
    }
    sinew_list guests = {0};
    sinew_roll_list_guests(roll, &guests);
    /* People go first, so that watchers are not told of each. */
    for (size_t i = 0; i < guests.count; i++) {
        const sinew_roll_guest *guest = guests.items[i];
        if (guest->person)
            add_own(trips, "room.enter", cJSON_Duplicate(guest->person, true), guest->client, 0);
    }
    bool has_watcher = false;
    for (size_t i = 0; i < guests.count; i++) {
        const sinew_roll_guest *guest = guests.items[i];
        for (size_t at = 0; at < guest->topics.count; at++)
            add_rejoin(trips, guest->client, guest->topics.items[at], &has_watcher);
    }
    sinew_list_free(&guests);
}

void sinew_route_close_topics(sinew_shared_room *room) {
    const sinew_list *topics = &room->route.roll.topics;
    while (topics->count > 0) {
        const sinew_roll_topic *topic = topics->items[0];
        if (!topic->request) {
            sinew_blob *gone = sinew_watch_write_room(room->name, 0, NULL);
            sinew_route_post(room, (sinew_post){SINEW_POST_NOTICE, topic->id, .blob = gone}, false);
        }
        close_topic(room, topic->id);
    }
}
