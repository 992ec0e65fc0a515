#include "server/bridges/ros_room.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

void sinew_ros_room_free(sinew_ros_room *room) {
    for (size_t i = 0; i < room->count; i++) {
        sinew_rig_release(room->robots[i].rig);
        free(room->robots[i].values);
    }
    free(room->robots);
    cJSON_Delete(room->layout);
    *room = (sinew_ros_room){0};
}

void sinew_ros_room_set_layout(sinew_ros_room *room, cJSON *layout, const sinew_rig_finder *rigs) {
    sinew_ros_room_free(room);
    const cJSON *actors = sinew_json_get(layout, "actors");
    room->layout = layout;
    room->robots = sinew_alloc((size_t)cJSON_GetArraySize(actors), sizeof *room->robots);
    uint32_t place = 0;
    for (const cJSON *actor = actors->child; actor; actor = actor->next, place++) {
        sinew_error err;
        const sinew_rig_use *use = rigs->find(rigs->user, sinew_json_get(actor, "rig_hash")->valuestring, &err);
        if (!use) /* it has gone since, and the next layout will say so */
            continue;
        sinew_ros_robot *robot = &room->robots[room->count++];
        *robot = (sinew_ros_robot){sinew_json_get(actor, "actor")->valuestring, sinew_rig_retain(use->rig),
                                   sinew_json_get(actor, "arms"), place};
        int count = use->rig->robot->joint_count;
        robot->values = sinew_alloc((size_t)count, sizeof *robot->values);
        for (int i = 0; i < count; i++)
            robot->values[i] = NAN;
    }
}

bool sinew_ros_room_take_frame(sinew_ros_room *room, const sinew_joint_header *frame) {
    for (size_t at = 0; at < room->count; at++) {
        sinew_ros_robot *robot = &room->robots[at];
        const sinew_joint_view *view = &robot->view;
        int count = robot->rig->robot->joint_count;
        if (!sinew_joint_frame_robot(frame, robot->place, &robot->view) || (int)view->robot->joint_count != count ||
            (int)view->robot->arm_count != cJSON_GetArraySize(robot->arms))
            return false;
        robot->measured = false;
        for (int i = 0; i < count; i++) {
            robot->measured |= !isnan(view->measured[i]);
            robot->values[i] = isnan(view->measured[i]) ? view->commanded[i] : view->measured[i];
        }
        sinew_robot_follow(robot->rig->robot, robot->values);
    }
    room->wall_time = frame->wall_time;
    return true;
}

const sinew_ros_robot *sinew_ros_room_find(const sinew_ros_room *room, const char *name, size_t size) {
    for (size_t i = 0; i < room->count; i++) {
        if (strncmp(room->robots[i].name, name, size) == 0 && room->robots[i].name[size] == '\0')
            return &room->robots[i];
    }
    return NULL;
}

/* Names may hold slashes, so each slash is tried as the one after the robot's name. */
static int find_link(const sinew_ros_room *room, const char *name, const sinew_ros_robot **robot) {
    int link = sinew_rig_find_bone((*robot)->rig, name);
    for (const char *slash = strchr(name, '/'); link < 0 && slash; slash = strchr(slash + 1, '/')) {
        *robot = sinew_ros_room_find(room, name, (size_t)(slash - name));
        link = *robot ? sinew_rig_find_bone((*robot)->rig, slash + 1) : -1;
    }
    return link;
}

bool sinew_ros_room_locate(const sinew_ros_room *room, const sinew_ros_robot *own, const char *frame_id,
                           sinew_rigid *pose, const sinew_ros_robot **anchor, sinew_error *err) {
    const char *name = frame_id + (frame_id[0] == '/'); /* as ROS 1 wrote them */
    if (name[0] == '\0' || strcmp(name, SINEW_ROS_WORLD) == 0) {
        *anchor = NULL;
        *pose = sinew_rigid_mul((sinew_rigid){.rotation = sinew_rig_upright(own->rig)}, *pose);
        return true;
    }
    *anchor = own;
    int link = find_link(room, name, anchor);
    if (link < 0)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                          "frame_id \"%.255s\" is unknown; give \"" SINEW_ROS_WORLD "\" or a link, such as \"%s\"",
                          frame_id, own->rig->bones[0].name);

    /* Once, and not as an attachment: an arm would chase a target on its own wrist for ever. */
    sinew_rigid frame = sinew_robot_link_pose((*anchor)->rig->robot, (*anchor)->values, link);
    if (isnan(frame.position.x) || isnan(frame.rotation.w))
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "frame_id \"%.255s\" moves with joints that are not known yet",
                          frame_id);
    *pose = sinew_rigid_mul(frame, *pose);
    return true;
}

sinew_rigid sinew_ros_in_world(const sinew_ros_robot *robot, const double position[3], const double rotation[4]) {
    sinew_rigid back = {.rotation = sinew_quat_undo(sinew_rig_upright(robot->rig))};
    return sinew_rigid_mul(back, (sinew_rigid){sinew_vec_of(position), sinew_quat_of(rotation)});
}
