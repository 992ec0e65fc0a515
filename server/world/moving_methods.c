/* A room that has moved to another node of a cluster. Its counters go on from where they were, and clients that are
 * still connected get their streams and watches back. */
#include "server/world/stream.h"
#include "server/world/watch.h"

typedef struct take_over_args {
    uint64_t tick;
    uint64_t epoch;
} take_over_args;

static const sinew_param take_over_params[] = {
    {SINEW_FIELD(take_over_args, tick), SINEW_SERIAL},
    {SINEW_FIELD(take_over_args, epoch), SINEW_SERIAL},
    {0},
};

static bool take_over(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    const take_over_args *args = command->args;
    room->tick = args->tick;
    room->epoch = (uint32_t)args->epoch;
    return true;
}

typedef struct rejoin_args {
    uint64_t stream;
    uint64_t tick; /* of the last frame that the caller's node got */
    const cJSON *request;
} rejoin_args;

#define FIELD(name) SINEW_FIELD(rejoin_args, name)
static const sinew_param rejoin_params[] = {
    {FIELD(stream), SINEW_SERIAL},
    {FIELD(tick), SINEW_SERIAL},
    {FIELD(request), SINEW_JSON},
    {0},
};
#undef FIELD

static bool rejoin_stream(sinew_room *room, sinew_command *command, sinew_error *err) {
    const rejoin_args *args = command->args;
    sinew_stream *stream = sinew_stream_with_id(room, args->stream);
    if (!stream) {
        stream = sinew_stream_add_as(room, cJSON_Duplicate(args->request, true), err);
        if (!stream)
            return false;
        sinew_stream_follow_rate(room, stream, room->rate);
    }
    /* The last owner may have sent frames of later ticks than it stored. */
    room->tick = args->tick > room->tick ? args->tick : room->tick;
    command->unused_id = (uint32_t)args->stream;
    sinew_stream_join(room, stream, command);
    return true;
}

typedef struct rewatch_args {
    bool greet; /* once for each node is enough */
} rewatch_args;

static const sinew_param rewatch_params[] = {{SINEW_FIELD(rewatch_args, greet), SINEW_BOOL}, {0}};

static bool rewatch(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_members_join(&room->watchers, command);
    if (((const rewatch_args *)command->args)->greet)
        command->membership.greeting = sinew_watch_write_room(room->name, room->tick, sinew_watch_snapshot(room));
    return true;
}

const sinew_room_method sinew_moving_methods[] = {
    {{"room.take_over", .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(take_over)}, take_over, .internal = true},
    {{"stream.rejoin", SINEW_TAKES(rejoin)}, rejoin_stream, .internal = true},
    {{"room.rewatch", SINEW_TAKES(rewatch)}, rewatch, .internal = true},
    {{0}},
};
