/* The binary frame of a stream in `joint` space, as docs/protocol.md specifies it, and its decoder. */
#pragma once

#include <stddef.h>

#include "protocol/error.h"
#include "protocol/frame.h"

/* The values of both enums are on the wire. A later status is a graver one. */
typedef enum sinew_status {
    SINEW_STATUS_TRACKING,
    SINEW_STATUS_LIMITED,
    SINEW_STATUS_UNREACHABLE,
    SINEW_STATUS_BLOCKED,
    SINEW_STATUS_HALTED,
} sinew_status;

typedef enum sinew_reason {
    SINEW_REASON_NONE,
    SINEW_REASON_JOINT_MOVE,
    SINEW_REASON_JOINT_LIMIT,
    SINEW_REASON_JOINT_SPEED,
    SINEW_REASON_TIP_SPEED,
    SINEW_REASON_SINGULAR,
    SINEW_REASON_OUT_OF_REACH,
    SINEW_REASON_WORKSPACE,
    SINEW_REASON_FLOOR,
    SINEW_REASON_COLLIDER,
    SINEW_REASON_SELF_COLLISION,
    SINEW_REASON_IDLE,
    SINEW_REASON_TIMEOUT,
    SINEW_REASON_RELEASED,
    SINEW_REASON_OPERATOR_LEFT,
    SINEW_REASON_OVERLOADED,
    SINEW_REASON_PAUSED,
    SINEW_REASON_CHANGED,
    SINEW_REASON_OFF,
    SINEW_REASON_NO_REPORT,
    SINEW_REASON_REPORTS_STOPPED,
    SINEW_REASON_CONTROLLER_LEFT,
    SINEW_REASON_LAG,
    SINEW_REASON_STOPPED,
} sinew_reason;

/* By value, and ending in NULL. */
extern const char *const sinew_status_names[];
extern const char *const sinew_reason_names[];

/* "unknown" for a value that only a newer server has. */
const char *sinew_status_name(unsigned status);
const char *sinew_reason_name(unsigned reason);

typedef struct sinew_joint_header {
    sinew_frame_header common;
    double wall_time; /* seconds since 1970, on the server's clock */
} sinew_joint_header;

/* The commanded positions, the velocities and the measured positions follow it, and then the arms. */
typedef struct sinew_frame_robot {
    uint32_t joint_count;
    uint32_t arm_count;
    uint32_t jumps; /* grows when the commanded joints are placed instead of moved */
    uint8_t status;
    uint8_t reason;
    uint8_t unused[2];
} sinew_frame_robot;

typedef struct sinew_frame_arm {
    double position[3]; /* of the tool at the commanded joints, in the room */
    double rotation[4];
    double error;          /* metres to the target */
    double rotation_error; /* radians; 0 if the target has no rotation */
    uint8_t status;
    uint8_t reason;
    uint8_t unused[6];
} sinew_frame_arm;

_Static_assert(sizeof(sinew_joint_header) == 56 && sizeof(sinew_frame_robot) == 16 && sizeof(sinew_frame_arm) == 80,
               "none has padding");

/* One robot of a frame. It points into the frame's bytes. */
typedef struct sinew_joint_view {
    const sinew_frame_robot *robot;
    const double *commanded; /* NaN for a joint that has no command */
    const double *velocity;  /* likewise */
    const double *measured;  /* NaN for a joint that was never reported */
    const sinew_frame_arm *arms;
} sinew_joint_view;

/* Checks that `size` bytes, at an address that is a multiple of 8, are one whole frame in joint space. Gives them as
 * its header, or NULL with `err`. */
const sinew_joint_header *sinew_joint_frame_check(const void *bytes, size_t size, sinew_error *err);

/* The robot at `index` in the layout, of a frame that has passed that check. False if it has none there. */
bool sinew_joint_frame_robot(const sinew_joint_header *frame, uint32_t index, sinew_joint_view *view);

/* The bytes that one robot takes. */
static inline uint64_t sinew_frame_robot_size(uint64_t joint_count, uint64_t arm_count) {
    return sizeof(sinew_frame_robot) + joint_count * 3 * sizeof(double) + arm_count * sizeof(sinew_frame_arm);
}
