#include "server/bridges/ros_topics.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/bridges/ros_names.h"
#include "server/net/feed.h"

enum {
    MAX_TOPICS = 64,     /* that one connection subscribes to */
    MAX_SUBSCRIBERS = 64 /* ids on one of them */
};

typedef struct subscriber {
    cJSON *id;       /* owned, or NULL */
    double throttle; /* ms */
} subscriber;

/* One topic by one name. Its subscribers share its messages, at the rate of the quickest. */
typedef struct subscription {
    char *name;
    const sinew_ros_kind *kind;
    bool ros2;
    sinew_feed *feed;
    uint32_t sent;
    uint64_t last_sent; /* ns */
    size_t count;
    subscriber subscribers[MAX_SUBSCRIBERS];
} subscription;

typedef struct topic_args {
    const char *type;
    double throttle_rate;
    const char *compression;
} topic_args;

static const sinew_param topic_params[] = {
    {SINEW_FIELD(topic_args, type), SINEW_TEXT, SINEW_OPTIONAL},
    {SINEW_FIELD(topic_args, throttle_rate), SINEW_NUMBER, SINEW_OPTIONAL, .max = 1e9},
    {SINEW_FIELD(topic_args, compression), SINEW_TEXT, SINEW_OPTIONAL},
    {0},
};

static bool check_direction(const sinew_ros_kind *kind, bool inward, sinew_error *err) {
    if (inward)
        return kind->read || sinew_fail(err, SINEW_ERROR_FORBIDDEN, "this topic can only be subscribed to");
    return kind->write || sinew_fail(err, SINEW_ERROR_FORBIDDEN, "this topic can only be published to");
}

/* As in ROS, a topic may be named before its robot is there. */
static const sinew_ros_kind *check_topic(sinew_ros_session *session, const sinew_ros_request *request, bool inward,
                                         topic_args *args, sinew_error *err) {
    const sinew_ros_kind *kind = sinew_ros_kind_find(request->name, err);
    if (!kind || !check_direction(kind, inward, err) ||
        !sinew_params_read(topic_params, sinew_any_params, request->json, args, err))
        return NULL;
    if (args->type && args->type[0] && !sinew_ros_type_is(args->type, kind->type, "msg")) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "its type is %s, and not %.200s", kind->type, args->type);
        return NULL;
    }
    sinew_ros_topic topic;
    if (!sinew_ros_topic_find(&session->room, request->name, &topic, err))
        sinew_ros_tell(session, SINEW_ROS_WARNING, request, err->message);
    return kind;
}

bool sinew_ros_advertise(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    topic_args args = {0};
    return check_topic(session, request, true, &args, err) != NULL;
}

bool sinew_ros_publish(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    sinew_ros_topic topic;
    if (!sinew_ros_topic_find(&session->room, request->name, &topic, err) || !check_direction(topic.kind, true, err))
        return false;
    const cJSON *message = sinew_json_get(request->json, "msg");
    if (!cJSON_IsObject(message))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"msg\" must be an object: a %s", topic.kind->type);
    cJSON *params = sinew_ros_params(session);
    if (!topic.kind->read(&session->room, &topic, message, params, err)) {
        cJSON_Delete(params);
        return false;
    }
    sinew_ros_call(session, topic.kind->method, params, request);
    return true;
}

static subscription *find_subscription(const sinew_ros_session *session, const char *name) {
    for (size_t i = 0; i < session->subscriptions.count; i++) {
        subscription *entry = session->subscriptions.items[i];
        if (strcmp(entry->name, name) == 0)
            return entry;
    }
    return NULL;
}

/* `count` if it has none with that id. */
static size_t place_of(const subscription *entry, const cJSON *id) {
    size_t at = 0;
    while (at < entry->count && !(id ? sinew_json_equal(entry->subscribers[at].id, id) : !entry->subscribers[at].id))
        at++;
    return at;
}

bool sinew_ros_subscribe(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    topic_args args = {0};
    const sinew_ros_kind *kind = check_topic(session, request, false, &args, err);
    if (!kind)
        return false;
    subscription *entry = find_subscription(session, request->name);
    size_t place = entry ? place_of(entry, request->id) : 0;
    if (entry ? place == MAX_SUBSCRIBERS : session->subscriptions.count == MAX_TOPICS)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "a connection may subscribe to %d topics, %d times each", MAX_TOPICS,
                          MAX_SUBSCRIBERS);
    if (!entry) {
        entry = sinew_alloc(1, sizeof *entry);
        bool ros2 = session->options.ros2 || (args.type && strstr(args.type, "/msg/"));
        *entry = (subscription){sinew_copy_text(request->name), kind, ros2, sinew_feed_open(session->outer, false, 0)};
        sinew_list_add(&session->subscriptions, entry);
    }
    if (place == entry->count)
        entry->subscribers[entry->count++].id = cJSON_Duplicate(request->id, true);
    entry->subscribers[place].throttle = args.throttle_rate;
    if (args.compression && strcmp(args.compression, "none") != 0)
        sinew_ros_tell(session, SINEW_ROS_WARNING, request, "there is no compression; messages come as JSON");
    return true;
}

static void end_subscription(sinew_ros_session *session, subscription *entry) {
    sinew_list_remove(&session->subscriptions, entry);
    for (size_t i = 0; i < entry->count; i++)
        cJSON_Delete(entry->subscribers[i].id);
    sinew_feed_close(entry->feed);
    free(entry->name);
    free(entry);
}

bool sinew_ros_unsubscribe(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    (void)err;
    subscription *entry = find_subscription(session, request->name);
    size_t place = entry && request->id ? place_of(entry, request->id) : 0;
    if (!entry || place == entry->count) {
        sinew_ros_tell(session, SINEW_ROS_WARNING, request, "there is no such subscription");
    } else if (!request->id || entry->count == 1) {
        end_subscription(session, entry);
    } else {
        cJSON_Delete(entry->subscribers[place].id);
        entry->subscribers[place] = entry->subscribers[--entry->count];
    }
    return true;
}

static bool is_due(const subscription *entry, uint64_t now) {
    for (size_t i = 0; i < entry->count; i++) {
        if ((double)(now - entry->last_sent) >= entry->subscribers[i].throttle * 1e6)
            return true;
    }
    return entry->sent == 0;
}

static bool is_tf(const subscription *entry) {
    return entry->kind->owner == SINEW_ROS_OF_ROOM;
}

void sinew_ros_topics_send(sinew_ros_session *session, const sinew_frame_placement *const *placements) {
    uint64_t now = uv_hrtime();
    for (size_t i = 0; i < session->subscriptions.count; i++) {
        subscription *entry = session->subscriptions.items[i];
        sinew_ros_topic topic;
        sinew_error absent;
        if (is_tf(entry) != (placements != NULL) || !is_due(entry, now) ||
            !sinew_ros_topic_find(&session->room, entry->name, &topic, &absent))
            continue;
        sinew_blob *message = sinew_blob_new();
        sinew_buffer *out = &message->bytes;
        sinew_buffer_add_text(out, "{\"op\":\"publish\",\"topic\":");
        sinew_json_write_string(out, entry->name);
        sinew_buffer_add_text(out, ",\"msg\":");
        if (topic.kind->write(out, &(sinew_ros_issue){&session->room, &topic, entry->ros2, entry->sent, placements})) {
            sinew_buffer_add_text(out, "}");
            sinew_feed_offer(entry->feed, message, NULL, now);
            entry->sent++;
            entry->last_sent = now;
        }
        sinew_blob_release(message);
    }
}

bool sinew_ros_topics_want_tf(const sinew_ros_session *session) {
    for (size_t i = 0; i < session->subscriptions.count; i++) {
        if (is_tf(session->subscriptions.items[i]))
            return true;
    }
    return false;
}

void sinew_ros_topics_free(sinew_ros_session *session) {
    while (session->subscriptions.count > 0)
        end_subscription(session, session->subscriptions.items[0]);
    sinew_list_free(&session->subscriptions);
}
