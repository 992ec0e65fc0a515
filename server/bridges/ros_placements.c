#include "server/bridges/ros_placements.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/bridges/ros_topics.h"

/* Hz. A message of /tf is long, and is written on the loop's thread. */
static const double fastest = 50;

void sinew_ros_placements_free(sinew_ros_placements *placements) {
    cJSON_Delete(placements->asked);
    cJSON_Delete(placements->layout);
    *placements = (sinew_ros_placements){0};
}

static cJSON *names_wanted(const sinew_ros_session *session) {
    if (session->room.count == 0 || !sinew_ros_topics_want_tf(session))
        return NULL;
    cJSON *names = cJSON_CreateArray();
    for (size_t i = 0; i < session->room.count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(session->room.robots[i].name));
    return names;
}

void sinew_ros_placements_update(sinew_ros_session *session) {
    sinew_ros_placements *placements = &session->placements;
    cJSON *names = names_wanted(session);
    if (placements->opening || sinew_json_equal(names, placements->asked)) {
        cJSON_Delete(names);
        return;
    }
    if (placements->stream) {
        cJSON *params = cJSON_CreateObject();
        cJSON_AddNumberToObject(params, "stream", placements->stream);
        sinew_ros_call(session, "stream.close", params, NULL);
    }
    sinew_ros_placements_free(placements);
    if (!names)
        return;
    *placements = (sinew_ros_placements){names, .opening = true};
    cJSON *params = sinew_ros_params(session);
    cJSON_AddItemToObject(params, "actors", cJSON_Duplicate(names, true));
    cJSON_AddItemToObject(params, "bones", cJSON_CreateIntArray((const int[]){0}, 1));
    cJSON_AddNumberToObject(params, "rate", fmin(session->options.rate, fastest));
    sinew_ros_call(session, "stream.open", params, &(sinew_ros_request){SINEW_ROS_OPEN_PLACEMENTS});
}

void sinew_ros_placements_opened(sinew_ros_session *session, const cJSON *result) {
    if (!result) {
        /* A robot has gone meanwhile, and the next layout tries again. */
        sinew_ros_placements_free(&session->placements);
        return;
    }
    session->placements.opening = false;
    session->placements.stream = (uint32_t)sinew_json_get(result, "stream")->valuedouble;
    sinew_ros_placements_update(session);
}

void sinew_ros_placements_set_layout(sinew_ros_session *session, cJSON *layout) {
    sinew_ros_placements *placements = &session->placements;
    if (sinew_json_get(layout, "stream")->valuedouble != placements->stream) {
        cJSON_Delete(layout);
        return;
    }
    cJSON_Delete(placements->layout);
    placements->layout = layout;
}

void sinew_ros_placements_take_frame(sinew_ros_session *session, const sinew_frame_header *frame) {
    const sinew_ros_room *room = &session->room;
    const cJSON *actors = sinew_json_get(session->placements.layout, "actors");
    if (!actors || frame->stream != session->placements.stream || (int)frame->actor_count != cJSON_GetArraySize(actors))
        return;
    const sinew_frame_placement **found = sinew_alloc(room->count, sizeof(void *));
    const sinew_frame_placement *placement = (const void *)((const char *)frame + frame->body_offset);
    for (const cJSON *actor = actors->child; actor; actor = actor->next, placement++) {
        const char *name = sinew_json_get(actor, "actor")->valuestring;
        const sinew_ros_robot *robot = sinew_ros_room_find(room, name, strlen(name));
        if (robot)
            found[robot - room->robots] = placement;
    }
    sinew_ros_topics_send(session, found);
    free(found);
}
