/* A connection's life, and the sorting of what comes from either side. */
#include "server/bridges/rosbridge.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/bridges/ros_placements.h"
#include "server/bridges/ros_services.h"
#include "server/bridges/ros_topics.h"

#define OPEN_JOINTS "joints"
#define CALL_SERVICE "call_service"

enum {
    MAX_LABEL = 1024 /* bytes of an id, a topic or a service, all of which are kept and sent back */
};

static bool set_level(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    static const sinew_param params[] = {
        {"level", 0, SINEW_CHOICE, SINEW_REQUIRED, .choices = sinew_ros_level_names},
        {0},
    };
    int level = 0;
    if (!sinew_params_read(params, sinew_any_params, request->json, &level, err))
        return false;
    session->level = (sinew_ros_level)level;
    return true;
}

static const struct operation {
    const char *op;
    const char *name_key;
    bool (*run)(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err);
    bool changes_subscriptions;
} operations[] = {
    {"publish", "topic", sinew_ros_publish},
    {"advertise", "topic", sinew_ros_advertise},
    {"unadvertise", "topic"}, /* advertising only checks, so there is nothing to undo */
    {"subscribe", "topic", sinew_ros_subscribe, true},
    {"unsubscribe", "topic", sinew_ros_unsubscribe, true},
    {CALL_SERVICE, "service", sinew_ros_call_service},
    {"set_level", NULL, set_level},
};

static bool is_label(const cJSON *json) {
    return cJSON_IsString(json) && strlen(json->valuestring) <= MAX_LABEL;
}

static bool run_request(sinew_ros_session *session, sinew_ros_request *request, sinew_error *err) {
    const cJSON *id = sinew_json_get(request->json, "id");
    if (is_label(id) || cJSON_IsNumber(id))
        request->id = id;
    else if (id && !cJSON_IsNull(id))
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "\"id\" must be a number, or a string of at most %d bytes",
                          MAX_LABEL);
    request->op = cJSON_GetStringValue(sinew_json_get(request->json, "op"));
    if (!request->op)
        return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "a message must be an object with an \"op\"");

    for (const struct operation *known = operations; known < operations + SINEW_COUNT(operations); known++) {
        if (strcmp(known->op, request->op) != 0)
            continue;
        const cJSON *name = known->name_key ? sinew_json_get(request->json, known->name_key) : NULL;
        if (known->name_key && !is_label(name))
            return sinew_fail(err, SINEW_ERROR_BAD_REQUEST, "%s needs a \"%s\": a string of at most %d bytes",
                              known->op, known->name_key, MAX_LABEL);
        request->name = cJSON_GetStringValue(name);
        bool done = !known->run || known->run(session, request, err);
        if (known->changes_subscriptions)
            sinew_ros_placements_update(session);
        return done;
    }
    return sinew_fail(err, SINEW_ERROR_UNKNOWN_METHOD, "the op \"%.200s\" is not supported", request->op);
}

static void from_client(void *state, const char *text, size_t size) {
    sinew_ros_session *session = state;
    sinew_error err = {SINEW_ERROR_BAD_REQUEST, "a message came before the handshake had been answered"};
    cJSON *json = session->room.layout ? sinew_json_parse(text, size, &err) : NULL;
    sinew_ros_request request = {.json = json};
    if (!json || !run_request(session, &request, &err))
        sinew_ros_tell(session, SINEW_ROS_ERROR, &request, err.message);
    cJSON_Delete(json);
}

static void give_up(sinew_ros_session *session, const char *cause) {
    sinew_ros_tell(session, SINEW_ROS_ERROR, &(sinew_ros_request){""}, cause);
    sinew_connection_close(session->outer);
}

static void take_answer(sinew_ros_session *session, const cJSON *answer) {
    sinew_ros_request request;
    cJSON *recalled = sinew_ros_recall(sinew_json_get(answer, "id"), &request);
    const char *refusal = cJSON_GetStringValue(sinew_json_get(sinew_json_get(answer, "error"), "message"));
    if (strcmp(request.op, CALL_SERVICE) == 0)
        sinew_ros_service_finish(session, &request, refusal);
    else if (refusal && strcmp(request.op, OPEN_JOINTS) == 0)
        give_up(session, refusal);
    else if (refusal)
        sinew_ros_tell(session, SINEW_ROS_ERROR, &request, refusal);
    if (strcmp(request.op, SINEW_ROS_OPEN_PLACEMENTS) == 0)
        sinew_ros_placements_opened(session, sinew_json_get(answer, "result"));
    cJSON_Delete(recalled);
}

static void take_layout(sinew_ros_session *session, cJSON *layout) {
    if (strcmp(sinew_json_get(layout, "space")->valuestring, sinew_space_names[SINEW_SPACE_JOINT]) != 0) {
        sinew_ros_placements_set_layout(session, layout);
        return;
    }
    if (!session->room.layout)
        sinew_connection_pause(session->outer, false);
    sinew_ros_room_set_layout(&session->room, layout, session->rigs);
    sinew_ros_placements_update(session);
}

static void take_frame(sinew_ros_session *session, const sinew_buffer *bytes) {
    sinew_error other_space;
    const sinew_joint_header *joints = sinew_joint_frame_check(bytes->data, bytes->size, &other_space);
    if (!joints)
        sinew_ros_placements_take_frame(session, (const void *)bytes->data);
    else if (sinew_ros_room_take_frame(&session->room, joints))
        sinew_ros_topics_send(session, NULL);
}

static void from_server(void *state, const sinew_buffer *bytes) {
    sinew_ros_session *session = state;
    if ((unsigned char)bytes->data[0] == SINEW_FRAME_MAGIC) {
        take_frame(session, bytes);
        return;
    }
    cJSON *message = cJSON_ParseWithLength(bytes->data, bytes->size);
    const char *method = cJSON_GetStringValue(sinew_json_get(message, "method"));
    if (!method)
        take_answer(session, message);
    else if (strcmp(method, "stream.layout") == 0)
        take_layout(session, cJSON_DetachItemFromObjectCaseSensitive(message, "params"));
    else if (strcmp(method, "stream.closed") == 0)
        give_up(session, "the room was removed");
    cJSON_Delete(message);
}

static void *opened(void *rigs, sinew_connection *outer, sinew_connection *inner, const char *query) {
    sinew_ros_session *session = sinew_alloc(1, sizeof *session);
    *session = (sinew_ros_session){outer, inner, rigs, .level = SINEW_ROS_WARNING};
    sinew_error err;
    if (!sinew_ros_options_read(query, &session->options, &err)) {
        give_up(session, err.message);
        return session;
    }
    /* The client's messages wait in its socket until the first layout has said what the topics are. */
    sinew_connection_pause(outer, true);
    cJSON *params = sinew_ros_params(session);
    cJSON_AddStringToObject(params, "space", sinew_space_names[SINEW_SPACE_JOINT]);
    cJSON_AddNumberToObject(params, "rate", session->options.rate);
    sinew_ros_call(session, "stream.open", params, &(sinew_ros_request){OPEN_JOINTS});
    return session;
}

static void closed(void *state) {
    sinew_ros_session *session = state;
    sinew_ros_topics_free(session);
    sinew_ros_placements_free(&session->placements);
    sinew_ros_room_free(&session->room);
    free(session);
}

sinew_interpreter sinew_rosbridge(sinew_rig_finder *rigs) {
    return (sinew_interpreter){"/rosbridge", rigs, opened, from_client, from_server, closed};
}
