#include <string.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/world/compact_encode.h"
#include "server/world/joint_stream.h"
#include "server/world/target.h"

typedef struct centre_args {
    double position[3];
    const char *actor;
    sinew_ref target;
    bool movable;
} centre_args;

typedef struct open_args {
    int format;
    int space;
    double rate;
    const cJSON *actors;
    const cJSON *bones;
    const cJSON *joints;
    const cJSON *units;
    double accuracy;
    double angle_accuracy;
    centre_args around;
    double within;
    double far;
    double far_rate;
    int window;
} open_args;

static const sinew_param name_item = {.type = SINEW_NAME};
static const sinew_param bone_item = {.type = SINEW_BONE};

#define FIELD(name) SINEW_FIELD(centre_args, name)
static const sinew_param centre_params[] = {
    {FIELD(position), SINEW_VEC3, SINEW_OPTIONAL, "A point in the room.", "m"},
    {FIELD(actor), SINEW_NAME, SINEW_OPTIONAL, "Or an actor, which it follows."},
    {FIELD(target), SINEW_TARGET, SINEW_OPTIONAL, "Or a target, likewise."},
    {FIELD(movable), SINEW_BOOL, SINEW_DEFAULTED, "`stream.move` may move the point. The stream is then not shared."},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(open_args, name)
static const sinew_param open_params[] = {
    {FIELD(format), SINEW_CHOICE, SINEW_DEFAULTED,
     "How bones are encoded. Joint space has `joints`, its default, and `json`.", .choices = sinew_format_names},
    {FIELD(space), SINEW_CHOICE, SINEW_DEFAULTED,
     "The space of the bones, or `joint` for robots' joints. `compact` is always `local`.",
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
    {FIELD(accuracy), SINEW_NUMBER, SINEW_DEFAULTED, "In `compact`: the most that any bone is off in the room.", "m",
     .fallback = 0.001, .min = 1e-5, .max = 1},
    {FIELD(angle_accuracy), SINEW_NUMBER, SINEW_DEFAULTED, "In `compact`: the most that any bone is turned off.", "rad",
     .fallback = 0.0087, .min = 1e-4, .max = 0.5},
    {FIELD(around), SINEW_OBJECT, SINEW_OPTIONAL, "The centre that `within` and `far` are measured from.",
     .inner = centre_params},
    {FIELD(within), SINEW_NUMBER, SINEW_OPTIONAL, "Only actors this near, with their props.", "m", .min = 0.001,
     .max = 1e9},
    {FIELD(far), SINEW_NUMBER, SINEW_OPTIONAL,
     "In `compact`: an actor past this is in at least every second frame, past twice this in every fourth, and so on.",
     "m", .min = 0.001, .max = 1e9},
    {FIELD(far_rate), SINEW_NUMBER, SINEW_DEFAULTED, "With `far`: no actor is sent less often than this.", "Hz",
     .fallback = 5, .min = 1, .max = 1000},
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

static bool check_format(open_args *args, const sinew_command *command, sinew_error *err) {
    if (args->format != SINEW_FORMAT_COMPACT)
        return args->far == 0 || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"far\" needs \"format\": \"compact\"");
    if (args->space != SINEW_SPACE_LOCAL && sinew_command_has(command, "space"))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the compact format is only in local space");
    args->space = SINEW_SPACE_LOCAL;
    return true;
}

static bool check_vicinity(const sinew_stage *stage, const open_args *args, const cJSON *params, sinew_error *err) {
    const centre_args *around = &args->around;
    if (sinew_params_has(params, "around") != (args->within > 0 || args->far > 0))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"around\" and either \"within\" or \"far\" need each other");
    if (!sinew_params_has(params, "around"))
        return true;
    if (args->space == SINEW_SPACE_JOINT)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a joint stream does not choose by distance; give \"actors\"");
    bool point = sinew_params_has(sinew_json_get(params, "around"), "position");
    if (point + (around->actor != NULL) + (around->target.name != NULL) != 1)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"around\" takes one of position, actor and target");
    if (around->movable && !point)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "only a position is \"movable\"");
    return (!around->actor || sinew_actor_find(stage, around->actor, err)) &&
           (!around->target.name || sinew_target_find(stage, around->target.name, err));
}

/* Adds those that count for this stream. */
static void write_args(const open_args *args, cJSON *json) {
    sinew_params_write(open_params, args, json);
    if (args->around.actor || args->around.target.name)
        cJSON_DeleteItemFromObjectCaseSensitive(sinew_json_get(json, "around"), "position");
    const struct {
        const char *key;
        bool counts;
    } rows[] = {
        {"accuracy", args->format == SINEW_FORMAT_COMPACT},
        {"angle_accuracy", args->format == SINEW_FORMAT_COMPACT},
        {"around", args->within > 0 || args->far > 0},
        {"within", args->within > 0},
        {"far", args->far > 0},
        {"far_rate", args->far > 0},
    };
    for (size_t i = 0; i < SINEW_COUNT(rows); i++) {
        if (!rows[i].counts)
            cJSON_DeleteItemFromObjectCaseSensitive(json, rows[i].key);
    }
}

static sinew_vicinity vicinity_of(const open_args *args) {
    const centre_args *around = &args->around;
    sinew_vicinity vicinity = {
        .actor = around->actor ? sinew_copy_text(around->actor) : NULL,
        .target = around->target.name ? sinew_copy_text(around->target.name) : NULL,
        .movable = around->movable,
        .within = args->within,
        .far = args->far,
        .far_rate = args->far_rate,
    };
    memcpy(vicinity.centre, around->position, sizeof vicinity.centre);
    return vicinity;
}

static sinew_stream *add(sinew_room *room, const open_args *args, cJSON *request) {
    sinew_stream *stream = sinew_alloc(1, sizeof *stream);
    stream->format = (sinew_format)args->format;
    stream->space = (sinew_space)args->space;
    stream->rate = args->rate;
    stream->accuracy = (sinew_accuracy){args->accuracy, args->angle_accuracy};
    stream->vicinity = vicinity_of(args);
    stream->request = request;
    stream->compact = stream->format == SINEW_FORMAT_COMPACT ? sinew_compact_encoder_new() : NULL;
    sinew_list_add(&room->streams, stream);
    return stream;
}

static sinew_stream *find_or_add(sinew_room *room, const open_args *args, sinew_error *err) {
    cJSON *request = cJSON_CreateObject();
    write_args(args, request);
    cJSON_DeleteItemFromObjectCaseSensitive(request, "window");
    for (size_t i = 0; !args->around.movable && i < room->streams.count; i++) {
        sinew_stream *stream = room->streams.items[i];
        if (sinew_json_equal(stream->request, request)) {
            cJSON_Delete(request);
            return stream;
        }
    }
    if (room->streams.count >= (size_t)sinew_limit_value(SINEW_LIMIT_STREAMS)) {
        cJSON_Delete(request);
        sinew_limit_refuse(err, SINEW_LIMIT_STREAMS, "the room is at its limit of", "different streams");
        return NULL;
    }
    return add(room, args, request);
}

sinew_stream *sinew_stream_add_as(sinew_room *room, cJSON *request, sinew_error *err) {
    open_args args;
    if (sinew_params_read(open_params, NULL, request, &args, err) && check_space(&args, err) &&
        check_format(&args, &(sinew_command){.params = request}, err) &&
        (args.rate > 0 || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "it has no rate")))
        return add(room, &args, request);
    cJSON_Delete(request);
    return NULL;
}

static bool open_stream(sinew_room *room, sinew_command *command, sinew_error *err) {
    open_args *args = command->args;
    args->rate = sinew_command_has(command, "rate") ? fmin(args->rate, room->rate) : room->rate;
    bool sound = check_format(args, command, err) && check_space(args, err) && check_names(&room->stage, args, err) &&
                 check_vicinity(&room->stage, args, command->params, err);
    sinew_stream *stream = sound ? find_or_add(room, args, err) : NULL;
    if (!stream)
        return false;
    sinew_stream_join(room, stream, command);
    sinew_membership *membership = &command->membership;
    membership->window = args->window;
    membership->stream = cJSON_CreateObject();
    cJSON_AddNumberToObject(membership->stream, "stream", stream->members.topic);
    command->result = cJSON_Duplicate(membership->stream, true);
    cJSON_AddStringToObject(membership->stream, "room", room->name);
    write_args(args, membership->stream);
    return true;
}

typedef struct leave_args {
    uint64_t stream;
} leave_args;

static const sinew_param leave_params[] = {{SINEW_FIELD(leave_args, stream), SINEW_SERIAL, SINEW_REQUIRED}, {0}};

static bool leave_stream(sinew_room *room, sinew_command *command, sinew_error *err) {
    uint64_t id = ((const leave_args *)command->args)->stream;
    sinew_stream *stream = sinew_stream_with_id(room, id);
    if (!stream || !sinew_stream_leave(room, stream, command->caller))
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "stream %llu is already closed", (unsigned long long)id);
    command->membership.left = (uint32_t)id;
    return true;
}

#define FIELD(name) SINEW_FIELD(sinew_stream_move_args, name)
const sinew_param sinew_stream_move_params[] = {
    {FIELD(stream), SINEW_SERIAL, SINEW_REQUIRED, "The stream."},
    {FIELD(position), SINEW_VEC3, SINEW_REQUIRED, "Its new centre, in the room.", "m"},
    {0},
};
#undef FIELD

/* The server has seen to it that the caller is a member, and a movable stream has no other. */
static bool move_stream(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_stream_move_args *args = command->args;
    unsigned long long id = args->stream;
    sinew_stream *stream = sinew_stream_with_id(room, id);
    if (!stream)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "stream %llu is already closed", id);
    if (!stream->vicinity.movable)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "stream %llu was not opened around a \"movable\" position", id);
    memcpy(stream->vicinity.centre, args->position, sizeof args->position);
    return true;
}

const sinew_room_method sinew_stream_methods[] = {
    {{"stream.open", "Starts a stream of frames.", "`{stream}`", .role = SINEW_ROLE_VIEW, .effect = SINEW_EFFECT_READ,
      SINEW_TAKES(open), .subscribes = true},
     open_stream},
    /* The room's halves of stream.close and stream.move, which name no room. */
    {{"stream.leave", SINEW_TAKES(leave)}, leave_stream, .internal = true},
    {{"stream.recentre", .params = sinew_stream_move_params, .args_size = sizeof(sinew_stream_move_args)},
     move_stream,
     .internal = true},
    {{0}},
};
