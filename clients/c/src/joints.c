/* A stream of one robot's joints. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/src/client.h"
#include "protocol/joint_frame.h"

_Static_assert((int)SINEW_TRACKING == SINEW_STATUS_TRACKING && (int)SINEW_LIMITED == SINEW_STATUS_LIMITED &&
                   (int)SINEW_UNREACHABLE == SINEW_STATUS_UNREACHABLE && (int)SINEW_BLOCKED == SINEW_STATUS_BLOCKED &&
                   (int)SINEW_HALTED == SINEW_STATUS_HALTED,
               "the public statuses are those of the wire");

void sinew_joints_free(sinew_joint_reader *reader) {
    free(reader->shown.data);
    free(reader->names);
    free(reader->tools);
}

bool sinew_open_joints(sinew_client *client, const char *actor, const char *options, double timeout,
                       sinew_fault *fault) {
    sinew_text *text = sinew_stream_begin_open(client, false, fault);
    if (!text)
        return false;
    sinew_text_add(text, "\"space\":\"joint\",\"format\":\"joints\",\"actors\":[");
    sinew_text_add_string(text, actor);
    sinew_text_add(text, "]");
    return sinew_stream_finish_open(client, options, timeout, fault);
}

static const cJSON *robot_of(const cJSON *layout) {
    return cJSON_GetArrayItem(sinew_json_get(layout, "actors"), 0);
}

static bool show_layout(sinew_client_stream *stream, sinew_joint_reader *reader, sinew_fault *fault) {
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
        names[i] = sinew_name_in(cJSON_GetArrayItem(joints, (int)i), "name");
    for (size_t i = 0; i < shape.tool_count; i++)
        tools[i].solver = sinew_name_in(cJSON_GetArrayItem(arms, (int)i), "solver");

    free(reader->names);
    free(reader->tools);
    shape.names = reader->names = names;
    shape.tools = reader->tools = tools;
    reader->joints = shape;
    sinew_stream_show_layout(stream);
    return true;
}

static sinew_condition condition_of(uint8_t status, uint8_t reason) {
    return (sinew_condition){status, sinew_status_name(status), sinew_reason_name(reason)};
}

static bool show_frame(sinew_client *client, sinew_fault *fault) {
    sinew_client_stream *stream = &client->stream;
    sinew_joint_reader *reader = &client->robot;
    if (stream->layout && !show_layout(stream, reader, fault))
        return false;
    sinew_text spare = reader->shown;
    reader->shown = stream->newest;
    stream->newest = (sinew_text){spare.data, .capacity = spare.capacity};

    const sinew_joint_header *header = (const void *)reader->shown.data;
    sinew_joints *joints = &reader->joints;
    sinew_joint_view view;
    if (!sinew_joint_frame_robot(header, 0, &view))
        return sinew_give_up(fault, SINEW_NO_ROBOT, "the robot has left the room");
    if (cJSON_GetNumberValue(sinew_json_get(stream->shown_layout, "revision")) != header->common.revision ||
        view.robot->joint_count != joints->count || view.robot->arm_count != joints->tool_count)
        return sinew_stream_abandon(client, "a frame does not fit its layout", fault);
    joints->tick = header->common.tick;
    joints->time = header->common.time;
    joints->wall_time = header->wall_time;
    joints->revision = stream->layouts_shown;
    joints->jumps = view.robot->jumps;
    joints->condition = condition_of(view.robot->status, view.robot->reason);
    joints->commanded = view.commanded;
    joints->velocity = view.velocity;
    joints->measured = view.measured;
    for (size_t i = 0; i < joints->tool_count; i++) {
        const sinew_frame_arm *arm = &view.arms[i];
        sinew_tool *tool = &reader->tools[i];
        memcpy(tool->position, arm->position, sizeof tool->position);
        memcpy(tool->rotation, arm->rotation, sizeof tool->rotation);
        tool->error = arm->error;
        tool->rotation_error = arm->rotation_error;
        tool->condition = condition_of(arm->status, arm->reason);
    }
    return true;
}

const sinew_joints *sinew_next_frame(sinew_client *client, double timeout, sinew_fault *fault) {
    return sinew_stream_wait(client, false, timeout, fault) && show_frame(client, fault) ? &client->robot.joints : NULL;
}

bool sinew_report(sinew_client *client, const double *measured, size_t count, sinew_fault *fault) {
    const cJSON *robot = client && !client->stream.compact ? robot_of(client->stream.shown_layout) : NULL;
    if (!robot || !measured || count != client->robot.joints.count)
        return sinew_give_up(fault, SINEW_MISUSE, "a report needs a value for each joint of the last frame");
    sinew_text *text = sinew_message_begin(client, "joint.report");
    sinew_text_add_key(text, "room");
    sinew_text_add_string(text, client->room);
    sinew_text_add_key(text, "actor");
    sinew_text_add_string(text, sinew_name_in(robot, "actor"));
    sinew_text_add_key(text, "stream");
    sinew_text_add_number(text, client->stream.id);
    sinew_text_add_key(text, "joints");
    sinew_text_add(text, "{");
    for (size_t i = 0; i < count; i++) {
        if (isnan(measured[i]))
            continue;
        sinew_text_add_key(text, client->robot.names[i]);
        sinew_text_add_number(text, measured[i]);
    }
    sinew_text_add(text, "}");
    return sinew_message_send(client, fault);
}
