/* One connection to the bridge, and its two ways of speaking: rosbridge to the client, and JSON-RPC to the server. */
#pragma once

#include "server/bridges/ros_options.h"
#include "server/bridges/ros_room.h"
#include "server/net/interpreter.h"

/* Of status messages. A later one is graver. */
typedef enum sinew_ros_level {
    SINEW_ROS_INFO,
    SINEW_ROS_WARNING,
    SINEW_ROS_ERROR,
    SINEW_ROS_NONE,
} sinew_ros_level;

/* By value, and ending in NULL. */
extern const char *const sinew_ros_level_names[];

/* A second stream, as frames of joints do not say where a robot stands. It is open while /tf has a subscriber. */
typedef struct sinew_ros_placements {
    cJSON *asked;    /* owned: the names that it was opened for, or NULL */
    bool opening;    /* that has not been answered */
    uint32_t stream; /* or 0 */
    cJSON *layout;   /* owned, or NULL */
} sinew_ros_placements;

typedef struct sinew_ros_session {
    sinew_connection *outer;
    sinew_connection *inner;
    const sinew_rig_finder *rigs;
    sinew_ros_options options;
    sinew_ros_level level;
    sinew_ros_room room;
    sinew_ros_placements placements;
    sinew_list subscriptions; /* owned */
} sinew_ros_session;

/* The envelope of a client's message. Any but `op` may be NULL. */
typedef struct sinew_ros_request {
    const char *op;
    const cJSON *id;
    const char *name; /* its topic or service */
    const cJSON *json;
} sinew_ros_request;

/* Takes `message`. */
void sinew_ros_send(sinew_ros_session *session, cJSON *message);

/* Sends a status message, if the client's level lets it pass. */
void sinew_ros_tell(sinew_ros_session *session, sinew_ros_level level, const sinew_ros_request *about,
                    const char *text);

/* Calls `method`, and takes `params`. The answer's id holds the request's op, id and name, as the text of a JSON array,
 * so nothing need be remembered here. Without a request, the call is a notification. */
void sinew_ros_call(sinew_ros_session *session, const char *method, cJSON *params, const sinew_ros_request *request);

/* Reads such an id back. `request` points into the result, which the caller frees with cJSON_Delete. */
cJSON *sinew_ros_recall(const cJSON *id, sinew_ros_request *request);

/* New parameters, which name the session's room. */
cJSON *sinew_ros_params(const sinew_ros_session *session);
