/* Inside the library: a client's state, and what its files share. */
#pragma once

#include <netdb.h>

#include "clients/c/include/sinew.h"
#include "clients/c/src/text.h"
#include "protocol/compact.h"
#include "protocol/tls_client.h"

typedef struct sinew_client_stream {
    uint32_t id;  /* 0 until it is open */
    bool compact; /* otherwise it is of joints */
    bool closed;
    cJSON *layout; /* the newest, until it is shown; else NULL */
    cJSON *shown_layout;
    uint32_t layouts_shown; /* the caller's `revision`, as the server's starts again when a room moves */
    /* Frames that the caller has yet to take, or empty. In a compact stream, a key frame and the newest after it. */
    sinew_text key;
    sinew_text newest;
    unsigned unacknowledged;
    uint64_t last_tick;
    uint64_t refresh; /* the id of the call whose answer follows a fresh frame, or 0 */
} sinew_client_stream;

/* What sinew_next_frame gave last. */
typedef struct sinew_joint_reader {
    sinew_text shown; /* trades places with the stream's `newest` */
    const char **names;
    sinew_tool *tools;
    sinew_joints joints;
} sinew_joint_reader;

/* Likewise for sinew_next_poses. */
typedef struct sinew_pose_reader {
    sinew_compact_reader frames;
    sinew_skeleton *skeletons;
    const char **names; /* of all their bones and morphs */
    int *parents;
    sinew_figure *actors;
    sinew_marker *targets;
    sinew_poses poses;
} sinew_pose_reader;

struct sinew_client {
    int socket;
    sinew_tls_client tls;
    char *room;
    sinew_text input;
    sinew_text output;
    sinew_text message;  /* being written */
    sinew_fault ended;   /* its code is 0 while the connection lasts */
    sinew_fault refusal; /* likewise while there is none to tell of */

    uint64_t last_id;
    uint64_t awaited; /* the id of the call that waits, or 0 */
    bool opening;     /* that call opens the stream */
    sinew_text result;
    sinew_fault answer; /* its code is 0 if there is a result */

    sinew_client_stream stream;
    sinew_joint_reader robot;
    sinew_pose_reader cast;
};

/* fault.c. As sinew_fail, but `fault` may be NULL. */
void sinew_fault_set(sinew_fault *fault, int code, const char *format, ...) SINEW_PRINTF(3);
#define sinew_give_up(fault, code, ...) (sinew_fault_set(fault, code, __VA_ARGS__), false)
#define sinew_pass_on(fault, cause) sinew_give_up(fault, (cause)->code, "%s", (cause)->message)

/* The same with the words for `number`, an errno, after it. */
void sinew_fault_set_system(sinew_fault *fault, const char *what, int number);

typedef struct sinew_place {
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    bool secure;
} sinew_place;

/* socket.c. A deadline is in seconds on the monotonic clock, and may be infinite. */
double sinew_deadline(double timeout);
bool sinew_place_read(const char *address, sinew_place *place, sinew_fault *fault);
int sinew_socket_open(const sinew_place *place, const char *address, double deadline, sinew_fault *fault);

/* False once the deadline has passed. */
bool sinew_socket_wait(int socket, short events, double deadline);

/* client.c. Writes and reads what it can without waiting. Fails if the connection has ended. */
bool sinew_pump(sinew_client *client, sinew_fault *fault);

void sinew_client_free(sinew_client *client);

/* Ends the connection for the cause in `ended`. */
void sinew_hang_up(sinew_client *client);

/* calls.c. The first starts a message, and leaves its parameters open. One of the others then ends it: it is queued,
 * with an id unless that is 0; or sent as a notification; or sent as a call, whose result is left in the client. */
sinew_text *sinew_message_begin(sinew_client *client, const char *method);
bool sinew_message_queue(sinew_client *client, uint64_t id, sinew_fault *fault);
bool sinew_message_send(sinew_client *client, sinew_fault *fault);
bool sinew_message_call(sinew_client *client, double deadline, sinew_fault *fault);

/* One line from the server. A failure ends the connection. */
bool sinew_take_line(sinew_client *client, const char *line, size_t size, sinew_fault *fault);

/* stream.c. The same for a frame, and for a notification that may be about the stream. */
bool sinew_stream_take_frame(sinew_client_stream *stream, const char *bytes, size_t size, sinew_fault *fault);
void sinew_stream_take_notice(sinew_client_stream *stream, const char *method, cJSON *message);

/* The caller adds its own parameters between the two, unless the first gives NULL. */
sinew_text *sinew_stream_begin_open(sinew_client *client, bool compact, sinew_fault *fault);
bool sinew_stream_finish_open(sinew_client *client, const char *options, double timeout, sinew_fault *fault);

/* Queues the acknowledgement of the frames that have come. */
void sinew_stream_acknowledge(sinew_client *client);

/* Until the newest frame of a stream of that kind is here. */
bool sinew_stream_wait(sinew_client *client, bool compact, double timeout, sinew_fault *fault);
void sinew_stream_show_layout(sinew_client_stream *stream);

/* Ends the connection over what the server sent, and returns false. */
bool sinew_stream_abandon(sinew_client *client, const char *cause, sinew_fault *fault);
void sinew_stream_free(sinew_client_stream *stream);

/* The text of a member of `item`, or with no `key` of itself; "" if that is none. */
const char *sinew_name_in(const cJSON *item, const char *key);

/* joints.c and poses.c */
void sinew_joints_free(sinew_joint_reader *reader);
void sinew_poses_free(sinew_pose_reader *reader);
