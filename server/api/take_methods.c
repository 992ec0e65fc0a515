/* The takes in the server's folder. Making one is a room's method, in server/world. */
#include "server/api/take_questions.h"

typedef struct take_args {
    const char *take;
    const char *room;
    uint64_t offset;
} take_args;

typedef take_args list_args, fetch_args;

#define FIELD(name) SINEW_FIELD(take_args, name)
#define TAKE_ROW \
    { FIELD(take), SINEW_NAME, SINEW_REQUIRED, "The take." }
#define ROOM_ROW \
    { FIELD(room), SINEW_NAME, SINEW_OPTIONAL, "Only of this room. A token that is confined must give it." }
static const sinew_param list_params[] = {ROOM_ROW, {0}};
static const sinew_param take_params[] = {TAKE_ROW, ROOM_ROW, {0}};
static const sinew_param fetch_params[] = {
    TAKE_ROW,
    {FIELD(offset), SINEW_SERIAL, SINEW_DEFAULTED, "Where in the file to start.", "B"},
    ROOM_ROW,
    {0},
};
#undef ROOM_ROW
#undef TAKE_ROW
#undef FIELD

static bool ask(sinew_call *call, sinew_take_question question, sinew_error *err) {
    const take_args *args = call->args;
    sinew_need need = {"leaving out \"room\"", SINEW_ROLE_VIEW, .all_rooms = !args->room};
    return sinew_access_check(call->client->grant, &need, err) &&
           sinew_takes_ask(call, &(sinew_take_args){args->take, args->room, args->offset, (int)question}, err);
}

static bool list_takes(sinew_call *call, sinew_error *err) {
    return ask(call, SINEW_TAKES_LIST, err);
}

static bool describe_take(sinew_call *call, sinew_error *err) {
    return ask(call, SINEW_TAKE_DESCRIBE, err);
}

static bool fetch_take(sinew_call *call, sinew_error *err) {
    return ask(call, SINEW_TAKE_FETCH, err);
}

static bool discard_take(sinew_call *call, sinew_error *err) {
    return ask(call, SINEW_TAKE_DISCARD, err);
}

const sinew_server_method sinew_take_methods[] = {
    {{"record.list", "Lists the takes, by name and so oldest first.",
      "`{takes}`. A file that cannot be read is `{take, error}`", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_TAKES(list)},
     list_takes},
    {{"record.describe", "Describes a take.",
      "`{take, label, room, rate, started, tick, build, path, bytes, ticks, commands, duration, ending}`",
      SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL, SINEW_TAKES(take)},
     describe_take},
    {{"record.fetch", "Gives a piece of a take's file.",
      "`{data, next}`: up to 768 KiB as base64, and the next `offset`, or null at the end", SINEW_SCOPE_SERVER,
      SINEW_ROLE_CONTROL, SINEW_TAKES(fetch)},
     fetch_take},
    {{"record.discard", "Deletes a take, and ends it if it is running.", NULL, SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_EFFECT_TRANSIENT, SINEW_TAKES(take)},
     discard_take},
    {{0}},
};
