#include "server/bridges/ros_services.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/base/wall_clock.h"
#include "server/bridges/ros_names.h"
#include "server/bridges/ros_write.h"

#define TRIGGER "std_srvs/Trigger"

/* Services of a robot, or with no owner of all robots. Each is a method. */
static const struct {
    const char *leaf;
    const char *method;
} triggers[] = {{"stop", "robot.stop"}, {"reset", "robot.reset"}};

typedef struct rosapi_service {
    const char *name;
    const char *type;     /* without its package */
    const char *argument; /* the one that it takes, or NULL */
    void (*answer)(const sinew_ros_session *session, const char *argument, cJSON *values);
} rosapi_service;

static void list_topics(const sinew_ros_session *session, const char *unused, cJSON *values) {
    (void)unused;
    cJSON *topics = cJSON_AddArrayToObject(values, "topics");
    cJSON *types = cJSON_AddArrayToObject(values, "types");
    int typed = 0;
    for (const sinew_ros_kind *kind = sinew_ros_kinds; kind->leaf; kind++) {
        sinew_ros_topics_list(&session->room, kind, topics);
        for (int count = cJSON_GetArraySize(topics); typed < count; typed++)
            cJSON_AddItemToArray(types, sinew_ros_type_name(kind->type, "msg", session->options.ros2));
    }
}

static void list_topics_of_type(const sinew_ros_session *session, const char *type, cJSON *values) {
    cJSON *topics = cJSON_AddArrayToObject(values, "topics");
    for (const sinew_ros_kind *kind = sinew_ros_kinds; kind->leaf; kind++) {
        if (sinew_ros_type_is(type, kind->type, "msg"))
            sinew_ros_topics_list(&session->room, kind, topics);
    }
}

static void give_topic_type(const sinew_ros_session *session, const char *name, cJSON *values) {
    sinew_ros_topic topic;
    sinew_error err;
    if (sinew_ros_topic_find(&session->room, name, &topic, &err))
        cJSON_AddItemToObject(values, "type", sinew_ros_type_name(topic.kind->type, "msg", session->options.ros2));
    else
        cJSON_AddStringToObject(values, "type", "");
}

static void give_time(const sinew_ros_session *session, const char *unused, cJSON *values) {
    (void)unused;
    sinew_buffer stamp = {0};
    sinew_ros_write_stamp(&stamp, sinew_wall_time(), session->options.ros2);
    cJSON_AddRawToObject(values, "time", stamp.data);
    sinew_buffer_free(&stamp);
}

static void give_version(const sinew_ros_session *session, const char *unused, cJSON *values) {
    (void)unused;
    cJSON_AddNumberToObject(values, "version", session->options.ros2 ? 2 : 1);
    cJSON_AddStringToObject(values, "distro", "");
}

static void list_nodes(const sinew_ros_session *session, const char *unused, cJSON *values) {
    (void)session;
    (void)unused;
    sinew_ros_name_add(cJSON_AddArrayToObject(values, "nodes"), NULL, "sinew");
}

static void list_services(const sinew_ros_session *session, const char *unused, cJSON *values);
static void give_service_type(const sinew_ros_session *session, const char *name, cJSON *values);

static const rosapi_service rosapi[] = {
    {"rosapi/topics", "Topics", NULL, list_topics},
    {"rosapi/topics_for_type", "TopicsForType", "type", list_topics_of_type},
    {"rosapi/topic_type", "TopicType", "topic", give_topic_type},
    {"rosapi/services", "Services", NULL, list_services},
    {"rosapi/service_type", "ServiceType", "service", give_service_type},
    {"rosapi/nodes", "Nodes", NULL, list_nodes},
    {"rosapi/get_time", "GetTime", NULL, give_time},
    {"rosapi/get_ros_version", "GetROSVersion", NULL, give_version},
};

static const rosapi_service *find_rosapi(const char *name) {
    for (size_t i = 0; i < SINEW_COUNT(rosapi); i++) {
        if (strcmp(rosapi[i].name, name + (name[0] == '/')) == 0)
            return &rosapi[i];
    }
    return NULL;
}

/* The method, or NULL. */
static const char *find_trigger(const char *name, const char **owner, size_t *owner_size) {
    const char *leaf = sinew_ros_name_split(name, owner, owner_size);
    for (size_t i = 0; i < SINEW_COUNT(triggers); i++) {
        if (strcmp(triggers[i].leaf, leaf) == 0)
            return triggers[i].method;
    }
    return NULL;
}

static void list_services(const sinew_ros_session *session, const char *unused, cJSON *values) {
    (void)unused;
    cJSON *names = cJSON_AddArrayToObject(values, "services");
    for (size_t i = 0; i < SINEW_COUNT(triggers); i++) {
        sinew_ros_name_add(names, NULL, triggers[i].leaf);
        for (size_t at = 0; at < session->room.count; at++)
            sinew_ros_name_add(names, session->room.robots[at].name, triggers[i].leaf);
    }
    for (size_t i = 0; i < SINEW_COUNT(rosapi); i++)
        sinew_ros_name_add(names, NULL, rosapi[i].name);
}

static void give_service_type(const sinew_ros_session *session, const char *name, cJSON *values) {
    const rosapi_service *service = find_rosapi(name);
    bool ros2 = session->options.ros2;
    const char *owner = NULL;
    size_t size = 0;
    if (find_trigger(name, &owner, &size) && (size == 0 || sinew_ros_room_find(&session->room, owner, size))) {
        cJSON_AddItemToObject(values, "type", sinew_ros_type_name(TRIGGER, "srv", ros2));
        return;
    }
    sinew_buffer type = {0};
    if (service)
        sinew_buffer_printf(&type, "%s/%s", ros2 ? "rosapi_msgs/srv" : "rosapi", service->type);
    cJSON_AddStringToObject(values, "type", service ? type.data : "");
    sinew_buffer_free(&type);
}

/* Takes `values`: an object, or the text of a failure. */
static void respond(sinew_ros_session *session, const sinew_ros_request *request, cJSON *values) {
    cJSON *response = cJSON_CreateObject();
    cJSON_AddStringToObject(response, "op", "service_response");
    if (request->id)
        cJSON_AddItemToObject(response, "id", cJSON_Duplicate(request->id, true));
    cJSON_AddStringToObject(response, "service", request->name);
    cJSON_AddBoolToObject(response, "result", cJSON_IsObject(values));
    cJSON_AddItemToObject(response, "values", values);
    sinew_ros_send(session, response);
}

void sinew_ros_service_finish(sinew_ros_session *session, const sinew_ros_request *request, const char *refusal) {
    cJSON *values = cJSON_CreateObject();
    cJSON_AddBoolToObject(values, "success", !refusal);
    cJSON_AddStringToObject(values, "message", refusal ? refusal : "");
    respond(session, request, values);
}

static bool start_trigger(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    const char *owner = NULL;
    size_t size = 0;
    const char *method = find_trigger(request->name, &owner, &size);
    if (!method)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "there is no such service; /rosapi/services lists them");
    cJSON *params = sinew_ros_params(session);
    if (size > 0) {
        sinew_buffer actor = {0};
        sinew_buffer_add(&actor, owner, size);
        cJSON_AddStringToObject(params, "actor", actor.data);
        sinew_buffer_free(&actor);
    }
    sinew_ros_call(session, method, params, request);
    return true;
}

static bool answer_rosapi(sinew_ros_session *session, const sinew_ros_request *request, const rosapi_service *service,
                          sinew_error *err) {
    const cJSON *args = sinew_json_get(request->json, "args");
    const char *argument = NULL;
    if (service->argument) {
        argument = cJSON_GetStringValue(cJSON_IsArray(args) ? args->child : sinew_json_get(args, service->argument));
        if (!argument)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"args\" must have the string \"%s\"", service->argument);
    }
    cJSON *values = cJSON_CreateObject();
    service->answer(session, argument, values);
    respond(session, request, values);
    return true;
}

bool sinew_ros_call_service(sinew_ros_session *session, const sinew_ros_request *request, sinew_error *err) {
    const rosapi_service *service = find_rosapi(request->name);
    if (!(service ? answer_rosapi(session, request, service, err) : start_trigger(session, request, err)))
        respond(session, request, cJSON_CreateString(err->message));
    return true;
}
