#include "server/bridges/ros_write.h"

#include <string.h>

#include "protocol/json_write.h"

void sinew_ros_write_stamp(sinew_buffer *out, double time, bool ros2) {
    double seconds = floor(time);
    sinew_buffer_printf(out, "{\"%s\":%lld,\"%s\":%ld}", ros2 ? "sec" : "secs", (long long)seconds,
                        ros2 ? "nanosec" : "nsecs", (long)((time - seconds) * 1e9));
}

/* Opens a message, and leaves its header open at the value of frame_id. */
static void begin_header(sinew_buffer *out, const sinew_ros_issue *issue) {
    sinew_buffer_add_text(out, "{\"header\":{");
    if (!issue->ros2)
        sinew_buffer_printf(out, "\"seq\":%lu,", (unsigned long)issue->sequence);
    sinew_buffer_add_text(out, "\"stamp\":");
    sinew_ros_write_stamp(out, issue->room->wall_time, issue->ros2);
    sinew_buffer_add_text(out, ",\"frame_id\":");
}

/* Before each item of an array. */
static void separate(sinew_buffer *out) {
    if (out->data[out->size - 1] != '[')
        sinew_buffer_add_text(out, ",");
}

static void write_numbers(sinew_buffer *out, const double *numbers, const double *positions, int count) {
    for (int i = 0; numbers && i < count; i++) {
        if (isnan(positions[i]))
            continue;
        separate(out);
        sinew_json_write_double(out, numbers[i]);
    }
}

/* Leaves out each joint that has no position. `velocities` may be NULL. */
static bool write_joints(sinew_buffer *out, const sinew_ros_issue *issue, const double *positions,
                         const double *velocities) {
    const sinew_robot *model = issue->topic->robot->rig->robot;
    bool any = false;
    begin_header(out, issue);
    sinew_buffer_add_text(out, "\"\"},\"name\":[");
    for (int i = 0; i < model->joint_count; i++) {
        if (isnan(positions[i]))
            continue;
        any = true;
        separate(out);
        sinew_json_write_string(out, model->joints[i].name);
    }
    sinew_buffer_add_text(out, "],\"position\":[");
    write_numbers(out, positions, positions, model->joint_count);
    sinew_buffer_add_text(out, "],\"velocity\":[");
    write_numbers(out, velocities, positions, model->joint_count);
    sinew_buffer_add_text(out, "],\"effort\":[]}");
    return any;
}

bool sinew_ros_write_states(sinew_buffer *out, const sinew_ros_issue *issue) {
    const sinew_ros_robot *robot = issue->topic->robot;
    return write_joints(out, issue, robot->values, robot->measured ? NULL : robot->view.velocity);
}

bool sinew_ros_write_commands(sinew_buffer *out, const sinew_ros_issue *issue) {
    const sinew_joint_view *view = &issue->topic->robot->view;
    return write_joints(out, issue, view->commanded, view->velocity);
}

bool sinew_ros_write_status(sinew_buffer *out, const sinew_ros_issue *issue) {
    const sinew_frame_robot *robot = issue->topic->robot->view.robot;
    sinew_buffer_printf(out, "{\"data\":\"%s: %s\"}", sinew_status_name(robot->status),
                        sinew_reason_name(robot->reason));
    return true;
}

static void write_parts(sinew_buffer *out, const char *key, const double *parts, int count) {
    sinew_buffer_printf(out, "\"%s\":", key);
    for (int i = 0; i < count; i++) {
        sinew_buffer_printf(out, "%c\"%c\":", i == 0 ? '{' : ',', "xyzw"[i]);
        sinew_json_write_double(out, parts[i]);
    }
    sinew_buffer_add_text(out, "}");
}

static void write_rigid(sinew_buffer *out, sinew_rigid rigid, const char *position_key, const char *rotation_key) {
    double parts[4];
    sinew_buffer_add_text(out, "{");
    sinew_vec_store(rigid.position, parts);
    write_parts(out, position_key, parts, 3);
    sinew_buffer_add_text(out, ",");
    sinew_quat_store(rigid.rotation, parts);
    write_parts(out, rotation_key, parts, 4);
    sinew_buffer_add_text(out, "}");
}

bool sinew_ros_write_tool(sinew_buffer *out, const sinew_ros_issue *issue) {
    const sinew_ros_robot *robot = issue->topic->robot;
    const sinew_frame_arm *arm = &robot->view.arms[issue->topic->arm];
    begin_header(out, issue);
    sinew_buffer_add_text(out, "\"" SINEW_ROS_WORLD "\"},\"pose\":");
    write_rigid(out, sinew_ros_in_world(robot, arm->position, arm->rotation), "position", "orientation");
    sinew_buffer_add_text(out, "}");
    /* Until then it is the pose of joints that were only assumed. */
    return arm->reason != SINEW_REASON_NO_REPORT;
}

/* A link has its robot's name before it wherever two frames could have one name. */
static void write_frame_name(sinew_buffer *out, const sinew_ros_room *room, const sinew_ros_robot *robot, int link) {
    const char *name = link >= 0 ? robot->rig->bones[link].name : SINEW_ROS_WORLD;
    if (link < 0 || (room->count == 1 && strcmp(name, SINEW_ROS_WORLD) != 0)) {
        sinew_json_write_string(out, name);
        return;
    }
    sinew_buffer longer = {0};
    sinew_buffer_printf(&longer, "%s/%s", robot->name, name);
    sinew_json_write_string(out, longer.data);
    sinew_buffer_free(&longer);
}

static void write_links(sinew_buffer *out, const sinew_ros_issue *issue, const sinew_ros_robot *robot,
                        const sinew_frame_placement *placement) {
    const sinew_robot *model = robot->rig->robot;
    for (int i = 0; i < model->link_count; i++) {
        const sinew_robot_link *link = &model->links[i];
        if (link->joint >= 0 && isnan(robot->values[link->joint]))
            continue;
        sinew_rigid local = i == 0 ? sinew_ros_in_world(robot, placement->position, placement->rotation)
                                   : sinew_robot_local(model, robot->values, i);
        if (i > 0)
            local.position = sinew_vec_scale(local.position, placement->scale);
        separate(out);
        begin_header(out, issue);
        write_frame_name(out, issue->room, robot, link->parent);
        sinew_buffer_add_text(out, "},\"child_frame_id\":");
        write_frame_name(out, issue->room, robot, i);
        sinew_buffer_add_text(out, ",\"transform\":");
        write_rigid(out, local, "translation", "rotation");
        sinew_buffer_add_text(out, "}");
    }
}

bool sinew_ros_write_transforms(sinew_buffer *out, const sinew_ros_issue *issue) {
    sinew_buffer_add_text(out, "{\"transforms\":[");
    for (size_t i = 0; i < issue->room->count; i++) {
        if (issue->placements[i])
            write_links(out, issue, &issue->room->robots[i], issue->placements[i]);
    }
    sinew_buffer_add_text(out, "]}");
    return issue->room->wall_time > 0;
}
