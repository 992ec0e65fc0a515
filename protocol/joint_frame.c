#include "protocol/joint_frame.h"

const char *const sinew_status_names[] = {"tracking", "limited", "unreachable", "blocked", "halted", NULL};

const char *const sinew_reason_names[] = {
    "none",
    "joint_move",
    "joint_limit",
    "joint_speed",
    "tip_speed",
    "singular",
    "out_of_reach",
    "workspace",
    "floor",
    "collider",
    "self_collision",
    "idle",
    "timeout",
    "released",
    "operator_left",
    "overloaded",
    "paused",
    "changed",
    "off",
    "no_report",
    "reports_stopped",
    "controller_left",
    "lag",
    "stopped",
    NULL,
};

const char *sinew_status_name(unsigned status) {
    return status <= SINEW_STATUS_HALTED ? sinew_status_names[status] : "unknown";
}

const char *sinew_reason_name(unsigned reason) {
    size_t count = sizeof sinew_reason_names / sizeof *sinew_reason_names - 1;
    return reason < count ? sinew_reason_names[reason] : "unknown";
}

static const sinew_frame_robot *robot_at(const sinew_joint_header *frame, uint64_t offset) {
    return (const void *)((const char *)frame + offset);
}

static bool check_header(const sinew_joint_header *frame, size_t size, sinew_error *err) {
    if ((uintptr_t)frame % sizeof(double) != 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a frame must lie at an address that is a multiple of 8");
    if (size < sizeof *frame || frame->common.magic != SINEW_FRAME_MAGIC)
        return sinew_fail(err, SINEW_ERROR_PARSE, "these %zu bytes are no frame of joints", size);
    const sinew_frame_header *header = &frame->common;
    if (header->version != SINEW_FRAME_VERSION)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame has version %d, and this reads version %d",
                          header->version, SINEW_FRAME_VERSION);
    if (header->format != SINEW_FORMAT_JOINTS || header->space != SINEW_SPACE_JOINT)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame is not in joint space");
    if (header->length != size)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame says that it has %lu bytes, and it has %zu",
                          (unsigned long)header->length, size);
    if (header->body_offset < sizeof *frame || header->body_offset % sizeof(double) != 0 || header->body_offset > size)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame's body cannot start at byte %lu",
                          (unsigned long)header->body_offset);
    return true;
}

const sinew_joint_header *sinew_joint_frame_check(const void *bytes, size_t size, sinew_error *err) {
    const sinew_joint_header *frame = bytes;
    if (!check_header(frame, size, err))
        return NULL;
    uint64_t end = frame->common.body_offset;
    for (uint32_t i = 0; i < frame->common.actor_count; i++) {
        const sinew_frame_robot *robot = end + sizeof *robot <= size ? robot_at(frame, end) : NULL;
        if (robot)
            end += sinew_frame_robot_size(robot->joint_count, robot->arm_count);
        if (!robot || end > size) {
            sinew_error_set(err, SINEW_ERROR_PARSE, "the frame ends within robot %lu", (unsigned long)i);
            return NULL;
        }
    }
    return frame;
}

bool sinew_joint_frame_robot(const sinew_joint_header *frame, uint32_t index, sinew_joint_view *view) {
    if (index >= frame->common.actor_count)
        return false;
    uint64_t offset = frame->common.body_offset;
    for (uint32_t i = 0; i < index; i++)
        offset += sinew_frame_robot_size(robot_at(frame, offset)->joint_count, robot_at(frame, offset)->arm_count);
    const sinew_frame_robot *robot = robot_at(frame, offset);
    const double *numbers = (const void *)(robot + 1);
    size_t count = robot->joint_count;
    *view =
        (sinew_joint_view){robot, numbers, numbers + count, numbers + 2 * count, (const void *)(numbers + 3 * count)};
    return true;
}
