#include "protocol/memory.h"
#include "server/world/joint_stream.h"

typedef struct open_args {
    int format;
    int space;
    double rate;
    const cJSON *actors;
    const cJSON *bones;
    const cJSON *joints;
    const cJSON *units;
    int window;
} open_args;

static const sinew_param name_item = {.type = SINEW_NAME};
static const sinew_param bone_item = {.type = SINEW_BONE};

#define FIELD(name) SINEW_FIELD(open_args, name)
static const sinew_param open_params[] = {
    {FIELD(format), SINEW_CHOICE, SINEW_DEFAULTED,
     "How bones are encoded. Joint space has `joints`, its default, and `json`.", .choices = sinew_format_names},
    {FIELD(space), SINEW_CHOICE, SINEW_DEFAULTED, "The space of the bones, or `joint` for robots' joints.",
     .fallback = SINEW_SPACE_WORLD, .choices = sinew_space_names},
    {FIELD(rate), SINEW_NUMBER, SINEW_OPTIONAL, "Frames a second. By default, and at most, the room's rate.", "Hz",
     .min = 0.001, .max = 1000},
    {FIELD(actors), SINEW_LIST, SINEW_OPTIONAL, "Only these actors. By default all, as they come and go.",
     .max = SINEW_MAX_ACTORS, .inner = &name_item},
    {FIELD(bones), SINEW_LIST, SINEW_OPTIONAL, "Only these bones, of the actors that have them, in the rig's order.",
     .max = SINEW_MAX_BONES, .inner = &bone_item},
    {FIELD(joints), SINEW_LIST, SINEW_OPTIONAL, "In joint space: only these joints, in this order.",
     .max = SINEW_MAX_BONES, .inner = &name_item},
    {FIELD(units), SINEW_MAP, SINEW_OPTIONAL, "In joint space: by joint, the units that hardware counts in.",
     .inner = &sinew_joint_units_item},
    {FIELD(window), SINEW_INT, SINEW_DEFAULTED, "Unacknowledged frames allowed. 0 needs no acknowledgements.",
     .max = SINEW_MAX_WINDOW},
    {0},
};
#undef FIELD

/* Checks that the named actors exist, and lists the rigs of those that the stream would carry. */
static bool find_rigs(const sinew_stage *stage, const cJSON *names, sinew_list *rigs, sinew_error *err) {
    const cJSON *name = names ? names->child : NULL;
    for (size_t i = 0; names ? name != NULL : i < stage->actors.count; i++) {
        const sinew_actor *actor = name ? sinew_actor_find(stage, name->valuestring, err) : stage->actors.items[i];
        if (!actor)
            return false;
        if (!sinew_list_has(rigs, actor->pose.rig))
            sinew_list_add(rigs, (void *)actor->pose.rig);
        name = name ? name->next : NULL;
    }
    return true;
}

static bool some_rig_has(const sinew_list *rigs, const cJSON *item, sinew_error *err) {
    sinew_ref bone;
    sinew_param_read_item(&bone_item, item, &bone);
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "the stream has no actor to take bones from");
    for (size_t i = 0; i < rigs->count; i++) {
        if (sinew_rig_resolve_bone(rigs->items[i], &bone, err))
            return true;
    }
    return sinew_fail_in(err, "parameter \"bones\"");
}

static bool check_names(const sinew_stage *stage, const open_args *args, sinew_error *err) {
    sinew_list rigs = {0};
    bool known = find_rigs(stage, args->actors, &rigs, err);
    for (const cJSON *bone = args->bones ? args->bones->child : NULL; known && bone; bone = bone->next)
        known = some_rig_has(&rigs, bone, err);
    known = known && sinew_joint_stream_check(&rigs, args->joints, args->units, err);
    sinew_list_free(&rigs);
    return known;
}

/* In joint space, the default format stands for the binary one that it has. */
static bool check_space(open_args *args, sinew_error *err) {
    if (args->space != SINEW_SPACE_JOINT)
        return (args->format != SINEW_FORMAT_JOINTS && !args->joints && !args->units) ||
               sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"joints\" and \"units\" need \"space\": \"joint\"");
    if (args->format == SINEW_FORMAT_MATRICES)
        args->format = SINEW_FORMAT_JOINTS;
    return ((args->format == SINEW_FORMAT_JOINTS || args->format == SINEW_FORMAT_JSON) && !args->bones) ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "joint space has no \"bones\", and its formats are joints and json");
}

static sinew_stream *find_or_add(sinew_room *room, const open_args *args, sinew_error *err) {
    cJSON *request = cJSON_CreateObject();
    sinew_params_write(open_params, args, request);
    cJSON_DeleteItemFromObjectCaseSensitive(request, "window");
    for (size_t i = 0; i < room->streams.count; i++) {
        sinew_stream *stream = room->streams.items[i];
        if (sinew_json_equal(stream->request, request)) {
            cJSON_Delete(request);
            return stream;
        }
    }
    if (room->streams.count >= SINEW_MAX_STREAMS) {
        cJSON_Delete(request);
        sinew_error_set(err, SINEW_ERROR_LIMIT, "the room is at its limit of %d different streams", SINEW_MAX_STREAMS);
        return NULL;
    }
    sinew_stream *stream = sinew_alloc(1, sizeof *stream);
    stream->format = (sinew_format)args->format;
    stream->space = (sinew_space)args->space;
    stream->rate = args->rate;
    stream->request = request;
    sinew_list_add(&room->streams, stream);
    return stream;
}

static bool open_stream(sinew_room *room, sinew_command *command, sinew_error *err) {
    open_args *args = command->args;
    args->rate = sinew_command_has(command, "rate") ? fmin(args->rate, room->rate) : room->rate;
    sinew_stream *stream =
        check_space(args, err) && check_names(&room->stage, args, err) ? find_or_add(room, args, err) : NULL;
    if (!stream)
        return false;
    sinew_members_join(&stream->members, command);
    sinew_stream_refresh(room, stream);

    sinew_membership *membership = &command->membership;
    membership->binary = stream->format != SINEW_FORMAT_JSON;
    membership->urgent = stream->space == SINEW_SPACE_JOINT;
    membership->window = args->window;
    membership->greeting = sinew_blob_retain(stream->layout);
    membership->stream = cJSON_CreateObject();
    cJSON_AddNumberToObject(membership->stream, "stream", stream->members.topic);
    command->result = cJSON_Duplicate(membership->stream, true);
    cJSON_AddStringToObject(membership->stream, "room", room->name);
    sinew_params_write(open_params, args, membership->stream);
    return true;
}

typedef struct leave_args {
    uint64_t stream;
} leave_args;

static const sinew_param leave_params[] = {{SINEW_FIELD(leave_args, stream), SINEW_SERIAL, SINEW_REQUIRED}, {0}};

static bool leave_stream(sinew_room *room, sinew_command *command, sinew_error *err) {
    uint64_t id = ((const leave_args *)command->args)->stream;
    for (size_t i = 0; i < room->streams.count; i++) {
        sinew_stream *stream = room->streams.items[i];
        if (stream->members.topic == id && sinew_stream_leave(room, stream, command->caller)) {
            command->membership.left = (uint32_t)id;
            return true;
        }
    }
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "stream %llu is already closed", (unsigned long long)id);
}

const sinew_room_method sinew_stream_methods[] = {
    {{"stream.open", "Starts a stream of frames.", "`{stream}`", .role = SINEW_ROLE_VIEW, .effect = SINEW_EFFECT_READ,
      SINEW_TAKES(open), .subscribes = true},
     open_stream},
    /* The room's half of stream.close, which names no room. */
    {{"stream.leave", SINEW_TAKES(leave)}, leave_stream, .internal = true},
    {{0}},
};
