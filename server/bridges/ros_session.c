#include "server/bridges/ros_session.h"

#include "protocol/json_write.h"

const char *const sinew_ros_level_names[] = {"info", "warning", "error", "none", NULL};

void sinew_ros_send(sinew_ros_session *session, cJSON *message) {
    sinew_blob *text = sinew_blob_new();
    sinew_json_write(&text->bytes, message);
    sinew_connection_send(session->outer, text);
    sinew_blob_release(text);
    cJSON_Delete(message);
}

void sinew_ros_tell(sinew_ros_session *session, sinew_ros_level level, const sinew_ros_request *about,
                    const char *text) {
    if (level < session->level)
        return;
    sinew_buffer words = {0};
    if (about->name)
        sinew_buffer_printf(&words, "%s %s: ", about->op, about->name);
    sinew_buffer_add_text(&words, text);
    cJSON *status = cJSON_CreateObject();
    cJSON_AddStringToObject(status, "op", "status");
    cJSON_AddStringToObject(status, "level", sinew_ros_level_names[level]);
    cJSON_AddStringToObject(status, "msg", words.data);
    sinew_buffer_free(&words);

    /* roslib hides the ids of what it publishes, and gives its listeners only a status that has none. */
    if (about->id) {
        cJSON *addressed = cJSON_Duplicate(status, true);
        cJSON_AddItemToObject(addressed, "id", cJSON_Duplicate(about->id, true));
        sinew_ros_send(session, addressed);
    }
    sinew_ros_send(session, status);
}

static cJSON *id_for(const sinew_ros_request *request) {
    cJSON *parts = cJSON_CreateArray();
    cJSON_AddItemToArray(parts, cJSON_CreateString(request->op));
    cJSON_AddItemToArray(parts, request->id ? cJSON_Duplicate(request->id, true) : cJSON_CreateNull());
    cJSON_AddItemToArray(parts, request->name ? cJSON_CreateString(request->name) : cJSON_CreateNull());
    sinew_buffer text = {0};
    sinew_json_write(&text, parts);
    cJSON *id = cJSON_CreateString(text.data);
    sinew_buffer_free(&text);
    cJSON_Delete(parts);
    return id;
}

cJSON *sinew_ros_recall(const cJSON *id, sinew_ros_request *request) {
    cJSON *parts = cJSON_Parse(cJSON_GetStringValue(id));
    const char *op = cJSON_GetStringValue(cJSON_GetArrayItem(parts, 0));
    const cJSON *own_id = cJSON_GetArrayItem(parts, 1);
    *request = (sinew_ros_request){op ? op : "", cJSON_IsNull(own_id) ? NULL : own_id,
                                   cJSON_GetStringValue(cJSON_GetArrayItem(parts, 2))};
    return parts;
}

void sinew_ros_call(sinew_ros_session *session, const char *method, cJSON *params, const sinew_ros_request *request) {
    cJSON *call = cJSON_CreateObject();
    cJSON_AddStringToObject(call, "jsonrpc", "2.0");
    cJSON_AddStringToObject(call, "method", method);
    cJSON_AddItemToObject(call, "params", params);
    if (request)
        cJSON_AddItemToObject(call, "id", id_for(request));
    sinew_buffer text = {0};
    sinew_json_write(&text, call);
    sinew_interpreter_say(session->inner, text.data, text.size);
    sinew_buffer_free(&text);
    cJSON_Delete(call);
}

cJSON *sinew_ros_params(const sinew_ros_session *session) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", session->options.room);
    return params;
}
