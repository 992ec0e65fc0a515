/* A client of the sinew server, for robot controllers, operators and viewers. Metres, seconds and radians. A quaternion
 * is x, y, z, w. It is C99, and C++ can include it.
 *
 * It starts no thread, raises no signal and never ends the process. One thread at a time may use a client.
 * A `timeout` is in seconds: 0 does not wait, and a negative one waits for ever. A `fault` may be NULL. */
#ifndef SINEW_H
#define SINEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct sinew_client sinew_client;

/* The library's own codes. A negative code is the server's, such as -32003 for an arm that another client holds. */
enum {
    SINEW_TIMED_OUT = 1,    /* the client is still good. A call that timed out may yet be applied */
    SINEW_DISCONNECTED = 2, /* or never connected. Only sinew_disconnect is left to do */
    SINEW_MISUSE = 3,       /* a bad argument. Nothing was sent */
    SINEW_BUSY = 4,         /* the server is not taking what it is sent. Nothing was sent */
    SINEW_NO_MEMORY = 5,
    SINEW_NO_ROBOT = 6 /* the stream's robot or room was removed */
};

typedef struct sinew_fault {
    int code;
    char message[640];
} sinew_fault;

/* Connecting */

/* `address` is HOST:PORT, with or without http:// or tcp://, or for TLS with https:// or tls://; NULL is
 * 127.0.0.1:7420. `room` is the one that the functions for robots act in; NULL is "main". Looking up a host's name can
 * take longer than `timeout`. */
sinew_client *sinew_connect(const char *address, const char *room, double timeout, sinew_fault *fault);

typedef struct sinew_access {
    const char *token; /* NULL for the variable SINEW_TOKEN, and "" for none */
    const char *ca;    /* a PEM file of certificates to trust in place of the system's; NULL for SINEW_CA */
} sinew_access;

/* The same with these, which may be NULL. The code for a token that is missing or refused is -32009, here or from any
 * later function, and the connection has then ended. */
sinew_client *sinew_connect_with(const char *address, const char *room, const sinew_access *access, double timeout,
                                 sinew_fault *fault);

/* The server then brakes what this client drives or reports for. Takes NULL too. */
void sinew_disconnect(sinew_client *client);

/* For poll(): the socket, and POLLIN, with POLLOUT while there is something to send. When it is ready, and after any
 * other function that may have read from it, call sinew_next_frame or sinew_check with no wait. */
int sinew_fd(const sinew_client *client);
short sinew_events(const sinew_client *client);

/* Any method */

/* Waits for the answer. `params` is the text of a JSON object, or NULL. Unless `result` is NULL, it gets the result's
 * text, to be released with free(). The room is "main" unless `params` names another. */
bool sinew_call(sinew_client *client, const char *method, const char *params, char **result, double timeout,
                sinew_fault *fault);

/* Never waits. True means sent, not accepted: sinew_check tells of a refusal. */
bool sinew_notify(sinew_client *client, const char *method, const char *params, sinew_fault *fault);

/* Sends and reads what it can without waiting. Fails if the connection has ended, and once with the latest refusal of
 * what was sent without waiting. */
bool sinew_check(sinew_client *client, sinew_fault *fault);

/* Operating. These are sent as by sinew_notify, and carry their send time. */

/* `rotation` is NULL for a position alone. */
bool sinew_set_target(sinew_client *client, const char *target, const double position[3], const double rotation[4],
                      sinew_fault *fault);

/* A hand controller, in its own axes. */
typedef struct sinew_hand {
    bool engaged;
    double position[3];
    double rotation[4]; /* all zeros for a position alone */
    double scale;       /* 0 is taken as 1 */
    double heading;
    bool z_up; /* otherwise +Y is up */
} sinew_hand;

bool sinew_clutch(sinew_client *client, const char *target, const sinew_hand *hand, sinew_fault *fault);

bool sinew_move_joints(sinew_client *client, const char *actor, const char *const *names, const double *goals,
                       size_t count, sinew_fault *fault);

/* These two wait for the answer. With a NULL `actor` they are for all the robots of the client's room. */
bool sinew_stop(sinew_client *client, const char *actor, double timeout, sinew_fault *fault);
bool sinew_reset(sinew_client *client, const char *actor, double timeout, sinew_fault *fault);

/* Controlling */

enum {
    SINEW_TRACKING,
    SINEW_LIMITED,
    SINEW_UNREACHABLE,
    SINEW_BLOCKED,
    SINEW_HALTED
};

typedef struct sinew_condition {
    int status;              /* SINEW_TRACKING and so on */
    const char *status_name; /* "tracking" */
    const char *reason;      /* "timeout" */
} sinew_condition;

typedef struct sinew_tool {
    const char *solver;
    double position[3]; /* at the commanded joints, in the room */
    double rotation[4];
    double error; /* to the target */
    double rotation_error;
    sinew_condition condition;
} sinew_tool;

typedef struct sinew_joints {
    uint64_t tick;
    double time;       /* the room's */
    double wall_time;  /* since 1970, on the server's clock */
    uint32_t revision; /* when it changes, the names and counts may have */
    uint32_t jumps;    /* grows when the commands were placed instead of moved */
    sinew_condition condition;

    size_t count;
    const char *const *names;
    const double *commanded; /* NaN means no command: send nothing to that joint */
    const double *velocity;  /* likewise */
    const double *measured;  /* NaN if never reported */

    size_t tool_count; /* one for each arm */
    const sinew_tool *tools;
} sinew_joints;

/* Opens the client's one stream, of one robot. `options` is NULL, or the text of a JSON object with any of `rate`,
 * `joints` and `units`, as for stream.open. */
bool sinew_open_joints(sinew_client *client, const char *actor, const char *options, double timeout,
                       sinew_fault *fault);

/* The newest frame that has not been given yet; older ones are skipped. It lasts until the next call of this function.
 * NULL, with SINEW_TIMED_OUT, if none comes in time. A caller that has fallen 64 frames behind waits for the server to
 * send a fresh one, for up to 10 ms even if `timeout` is less. */
const sinew_joints *sinew_next_frame(sinew_client *client, double timeout, sinew_fault *fault);

/* Sends what the robot measures, as by sinew_notify, in the order and units of the last frame that was given. `count`
 * must be that frame's. A NaN leaves its joint out. */
bool sinew_report(sinew_client *client, const double *measured, size_t count, sinew_fault *fault);

/* Watching */

typedef struct sinew_skeleton {
    const char *url; /* of its model on the server, or "" */
    size_t bone_count;
    const char *const *bone_names;
    const int *parents; /* an earlier bone, or -1 */
    size_t morph_count;
    const char *const *morph_names;
} sinew_skeleton;

/* Relative to the parent bone, in the model's own units. */
typedef struct sinew_local {
    float translation[3];
    float rotation[4];
    float scale[3];
} sinew_local;

typedef struct sinew_figure {
    const char *name;
    const sinew_skeleton *skeleton;
    uint64_t tick;      /* of this pose: older than the frame's if the actor is far, and was left out */
    uint32_t jumps;     /* changes when it was put in its place instead of moved there */
    double position[3]; /* these three take its model space to the room */
    double rotation[4];
    double scale;
    const sinew_local *bones;
    const float *morphs;
} sinew_figure;

typedef struct sinew_marker {
    const char *name;
    double position[3];
    double rotation[4]; /* all zeros if it has none */
} sinew_marker;

typedef struct sinew_poses {
    uint64_t tick;
    double time;
    uint32_t epoch;    /* grows when the room is restored, or moves to another node */
    uint32_t revision; /* when it changes, the actors and targets may have */
    size_t actor_count;
    const sinew_figure *actors;
    size_t target_count;
    const sinew_marker *targets;
} sinew_poses;

/* Opens the client's one stream, of the poses in its room, in the compact format. `options` is NULL, or the text of a
 * JSON object with more parameters of stream.open, such as `rate`, `actors` or `accuracy`. */
bool sinew_open_poses(sinew_client *client, const char *options, double timeout, sinew_fault *fault);

/* As sinew_next_frame. */
const sinew_poses *sinew_next_poses(sinew_client *client, double timeout, sinew_fault *fault);

/* Moves the centre of a stream that was opened around a movable position, as by sinew_notify. */
bool sinew_move_centre(sinew_client *client, const double position[3], sinew_fault *fault);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
