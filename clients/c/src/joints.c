/* The joint stream.
 *
 * Socket buffers can hold seconds of old frames, so the stream has a window. While that is not full, the last frame in
 * the socket is the newest. If it is, the server may be keeping a newer one back. It sends that on the next
 * acknowledgement, before the answer to it, so that answer says when the newest is here. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/src/client.h"
#include "protocol/joint_frame.h"

enum {
    WINDOW = 64
};

static const double refresh_time = 0.01;

_Static_assert((int)SINEW_TRACKING == SINEW_STATUS_TRACKING && (int)SINEW_LIMITED == SINEW_STATUS_LIMITED &&
                   (int)SINEW_UNREACHABLE == SINEW_STATUS_UNREACHABLE && (int)SINEW_BLOCKED == SINEW_STATUS_BLOCKED &&
                   (int)SINEW_HALTED == SINEW_STATUS_HALTED,
               "the public statuses are those of the wire");

void sinew_joints_free(sinew_joint_stream *stream) {
    cJSON_Delete(stream->layout);
    cJSON_Delete(stream->shown_layout);
    free(stream->newest.data);
    free(stream->shown.data);
    free(stream->names);
    free(stream->tools);
}

bool sinew_open_joints(sinew_client *client, const char *actor, const char *options, double timeout,
                       sinew_fault *fault) {
    if (!client || client->stream.id)
        return sinew_give_up(fault, SINEW_MISUSE, client ? "the client has a stream already" : "the client is NULL");
    sinew_text *text = sinew_message_begin(client, "stream.open");
    sinew_text_add(text, "\"space\":\"joint\",\"format\":\"joints\",\"actors\":[");
    sinew_text_add_string(text, actor);
    sinew_text_add(text, "],\"room\":");
    sinew_text_add_string(text, client->room);
    sinew_text_add_key(text, "window");
    sinew_text_add_number(text, WINDOW);
    sinew_text_add_members(text, options);
    client->opening = true;
    bool opened = sinew_message_call(client, sinew_deadline(timeout), fault);
    client->opening = false;
    return opened;
}

void sinew_joints_take_notice(sinew_joint_stream *stream, const char *method, cJSON *message) {
    if (cJSON_GetNumberValue(sinew_json_get(sinew_json_get(message, "params"), "stream")) != stream->id)
        return;
    if (strcmp(method, "stream.closed") == 0) {
        stream->closed = true;
    } else if (strcmp(method, "stream.layout") == 0) {
        cJSON_Delete(stream->layout);
        stream->layout = cJSON_DetachItemFromObjectCaseSensitive(message, "params");
        stream->newest.size = 0;
    }
}

bool sinew_joints_take_frame(sinew_joint_stream *stream, const char *bytes, size_t size, sinew_fault *fault) {
    sinew_frame_header header;
    memcpy(&header, bytes, sizeof header);
    if (stream->id == 0 || header.stream != stream->id)
        return true;
    stream->newest.size = 0;
    sinew_text_add_bytes(&stream->newest, bytes, size);
    if (stream->newest.no_memory)
        return sinew_give_up(fault, SINEW_DISCONNECTED, "out of memory");
    sinew_error err;
    if (!sinew_joint_frame_check(stream->newest.data, size, &err))
        return sinew_give_up(fault, SINEW_DISCONNECTED, "%s", err.message);
    stream->last_tick = header.tick;
    stream->unacknowledged++;
    return true;
}

void sinew_joints_acknowledge(sinew_client *client) {
    sinew_joint_stream *stream = &client->stream;
    if (stream->unacknowledged == 0 || stream->closed)
        return;
    sinew_text *text = sinew_message_begin(client, "stream.ack");
    sinew_text_add_key(text, "stream");
    sinew_text_add_number(text, stream->id);
    sinew_text_add_key(text, "tick");
    sinew_text_add_number(text, (double)stream->last_tick);
    bool full = stream->unacknowledged >= WINDOW;
    if (full)
        stream->refresh = ++client->last_id;
    stream->unacknowledged = 0;
    if (!sinew_message_queue(client, full ? stream->refresh : 0, NULL))
        sinew_fault_set(&client->ended, SINEW_DISCONNECTED, "out of memory");
}

static const cJSON *robot_of(const cJSON *layout) {
    return cJSON_GetArrayItem(sinew_json_get(layout, "actors"), 0);
}

static const char *name_of(const cJSON *item, const char *key) {
    const char *name = cJSON_GetStringValue(sinew_json_get(item, key));
    return name ? name : "";
}

static bool show_layout(sinew_joint_stream *stream, sinew_fault *fault) {
    const cJSON *joints = sinew_json_get(robot_of(stream->layout), "joints");
    const cJSON *arms = sinew_json_get(robot_of(stream->layout), "arms");
    sinew_joints shape = {.count = (size_t)cJSON_GetArraySize(joints), .tool_count = (size_t)cJSON_GetArraySize(arms)};
    const char **names = calloc(shape.count + 1, sizeof *names);
    sinew_tool *tools = calloc(shape.tool_count + 1, sizeof *tools);
    if (!names || !tools) {
        free(names);
        free(tools);
        return sinew_give_up(fault, SINEW_NO_MEMORY, "out of memory");
    }
    for (size_t i = 0; i < shape.count; i++)
        names[i] = name_of(cJSON_GetArrayItem(joints, (int)i), "name");
    for (size_t i = 0; i < shape.tool_count; i++)
        tools[i].solver = name_of(cJSON_GetArrayItem(arms, (int)i), "solver");

    free(stream->names);
    free(stream->tools);
    cJSON_Delete(stream->shown_layout);
    shape.names = stream->names = names;
    shape.tools = stream->tools = tools;
    stream->joints = shape;
    stream->shown_layout = stream->layout;
    stream->layout = NULL;
    return true;
}

static sinew_condition condition_of(uint8_t status, uint8_t reason) {
    return (sinew_condition){status, sinew_status_name(status), sinew_reason_name(reason)};
}

static bool show_frame(sinew_client *client, sinew_fault *fault) {
    sinew_joint_stream *stream = &client->stream;
    if (stream->layout && !show_layout(stream, fault))
        return false;
    sinew_text spare = stream->shown;
    stream->shown = stream->newest;
    stream->newest = (sinew_text){spare.data, .capacity = spare.capacity};

    const sinew_joint_header *header = (const void *)stream->shown.data;
    sinew_joints *joints = &stream->joints;
    sinew_joint_view view;
    if (!sinew_joint_frame_robot(header, 0, &view))
        return sinew_give_up(fault, SINEW_NO_ROBOT, "the robot has left the room");
    if (cJSON_GetNumberValue(sinew_json_get(stream->shown_layout, "revision")) != header->common.revision ||
        view.robot->joint_count != joints->count || view.robot->arm_count != joints->tool_count) {
        sinew_fault_set(&client->ended, SINEW_DISCONNECTED, "a frame does not fit its layout");
        sinew_hang_up(client);
        return sinew_pass_on(fault, &client->ended);
    }
    joints->tick = header->common.tick;
    joints->time = header->common.time;
    joints->wall_time = header->wall_time;
    joints->revision = header->common.revision;
    joints->jumps = view.robot->jumps;
    joints->condition = condition_of(view.robot->status, view.robot->reason);
    joints->commanded = view.commanded;
    joints->velocity = view.velocity;
    joints->measured = view.measured;
    for (size_t i = 0; i < joints->tool_count; i++) {
        const sinew_frame_arm *arm = &view.arms[i];
        sinew_tool *tool = &stream->tools[i];
        memcpy(tool->position, arm->position, sizeof tool->position);
        memcpy(tool->rotation, arm->rotation, sizeof tool->rotation);
        tool->error = arm->error;
        tool->rotation_error = arm->rotation_error;
        tool->condition = condition_of(arm->status, arm->reason);
    }
    return true;
}

const sinew_joints *sinew_next_frame(sinew_client *client, double timeout, sinew_fault *fault) {
    double deadline = sinew_deadline(timeout);
    double longer = timeout >= 0 && timeout < refresh_time ? sinew_deadline(refresh_time) : deadline;
    while (sinew_pump(client, fault)) {
        const sinew_joint_stream *stream = &client->stream;
        if (stream->id == 0) {
            sinew_fault_set(fault, SINEW_MISUSE, "call sinew_open_joints first");
            break;
        }
        if (stream->closed) {
            sinew_fault_set(fault, SINEW_NO_ROBOT, "the room was removed");
            break;
        }
        if (stream->newest.size > 0 && !stream->refresh)
            return show_frame(client, fault) ? &stream->joints : NULL;
        if (!sinew_socket_wait(client->socket, sinew_events(client), stream->refresh ? longer : deadline)) {
            sinew_fault_set(fault, SINEW_TIMED_OUT, "no frame came in time");
            break;
        }
    }
    return NULL;
}

bool sinew_report(sinew_client *client, const double *measured, size_t count, sinew_fault *fault) {
    const cJSON *robot = client ? robot_of(client->stream.shown_layout) : NULL;
    if (!robot || !measured || count != client->stream.joints.count)
        return sinew_give_up(fault, SINEW_MISUSE, "a report needs a value for each joint of the last frame");
    sinew_text *text = sinew_message_begin(client, "joint.report");
    sinew_text_add_key(text, "room");
    sinew_text_add_string(text, client->room);
    sinew_text_add_key(text, "actor");
    sinew_text_add_string(text, name_of(robot, "actor"));
    sinew_text_add_key(text, "stream");
    sinew_text_add_number(text, client->stream.id);
    sinew_text_add_key(text, "joints");
    sinew_text_add(text, "{");
    for (size_t i = 0; i < count; i++) {
        if (isnan(measured[i]))
            continue;
        sinew_text_add_key(text, client->stream.names[i]);
        sinew_text_add_number(text, measured[i]);
    }
    sinew_text_add(text, "}");
    return sinew_message_send(client, fault);
}
