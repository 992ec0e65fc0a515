/* Writes a stream's frame, in binary or as JSON. Once the buffer has grown to a frame's size, nothing is allocated. */
#include <inttypes.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/rpc.h"
#include "server/world/stream.h"
#include "server/world/target.h"

_Static_assert(sizeof(sinew_placement) == sizeof(sinew_frame_placement), "a placement is sent as it is kept");

static sinew_posed posed_of(sinew_room *room, const sinew_actor *actor) {
    return (sinew_posed){&actor->pose, &actor->shown, room->scratch.matrices};
}

static void encode_binary(sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    const sinew_list *targets = &room->stage.targets;
    size_t bone_size = stream->format == SINEW_FORMAT_TRS ? sizeof(sinew_frame_trs) : sizeof(sinew_affine);
    size_t length = sizeof(sinew_frame_header) + stream->actor_count * sizeof(sinew_frame_placement) +
                    targets->count * sizeof(sinew_frame_target) + stream->bone_count * bone_size +
                    stream->morph_count * sizeof(float);
    sinew_frame_header *header = sinew_buffer_extend(out, length);
    sinew_frame_placement *placements = (sinew_frame_placement *)(header + 1);
    sinew_frame_target *goals = (sinew_frame_target *)(placements + stream->actor_count);
    char *bones = (char *)(goals + targets->count);
    float *weights = (float *)(bones + stream->bone_count * bone_size);

    *header = (sinew_frame_header){
        .magic = SINEW_FRAME_MAGIC,
        .version = SINEW_FRAME_VERSION,
        .format = (uint8_t)stream->format,
        .space = (uint8_t)stream->space,
        .length = (uint32_t)length,
        .stream = stream->members.topic,
        .epoch = room->epoch,
        .tick = room->tick,
        .time = sinew_room_time(room),
        .revision = stream->revision,
        .actor_count = (uint32_t)stream->actor_count,
        .target_count = (uint32_t)targets->count,
        .body_offset = sizeof *header,
    };
    for (size_t i = 0; i < targets->count; i++) {
        const sinew_goal *goal = &((const sinew_target *)targets->items[i])->goal;
        goals[i] = (sinew_frame_target){0};
        memcpy(goals[i].position, goal->position, sizeof goal->position);
        if (goal->has_rotation)
            memcpy(goals[i].rotation, goal->rotation, sizeof goal->rotation);
    }
    for (size_t i = 0; i < stream->actor_count; i++) {
        const sinew_stream_actor *item = &stream->actors[i];
        sinew_posed posed = posed_of(room, item->actor);
        memcpy(&placements[i], posed.placement, sizeof placements[i]);
        if (stream->format == SINEW_FORMAT_TRS)
            sinew_selection_trs(item->bones, &posed, (sinew_frame_trs *)bones);
        else
            sinew_selection_matrices(item->bones, &posed, (sinew_affine *)bones);
        bones += (size_t)item->bones->count * bone_size;
        for (int morph = 0; morph < posed.pose->rig->morph_count; morph++)
            *weights++ = sinew_morph_get(posed.pose->groups, &posed.pose->rig->morphs[morph]);
    }
}

/* `values` may be NULL, for null. */
static void write_numbers(sinew_buffer *out, const char *lead, const double *values, int count) {
    sinew_buffer_add_text(out, lead);
    for (int i = 0; values && i < count; i++) {
        sinew_buffer_add_text(out, i > 0 ? "," : "[");
        sinew_json_write_double(out, values[i]);
    }
    sinew_buffer_add_text(out, values ? "]" : "null");
}

static void open_member(sinew_buffer *out, size_t index, const char *name) {
    sinew_buffer_add_text(out, index > 0 ? "," : "");
    sinew_json_write_string(out, name);
    sinew_buffer_add_text(out, ":{");
}

static void encode_json(sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    sinew_rpc_begin_notification(out, "stream.frame");
    sinew_buffer_printf(out, "{\"stream\":%" PRIu32 ",\"epoch\":%" PRIu32 ",\"tick\":%" PRIu64 ",\"revision\":%" PRIu32,
                        stream->members.topic, room->epoch, room->tick, stream->revision);
    sinew_buffer_add_text(out, ",\"time\":");
    sinew_json_write_double(out, sinew_room_time(room));

    sinew_buffer_add_text(out, ",\"actors\":{");
    for (size_t i = 0; i < stream->actor_count; i++) {
        sinew_posed posed = posed_of(room, stream->actors[i].actor);
        open_member(out, i, stream->actors[i].actor->name);
        sinew_selection_write_pose(stream->actors[i].bones, &posed, out);
        write_numbers(out, ",\"placement\":{\"position\":", posed.placement->position, 3);
        write_numbers(out, ",\"rotation\":", posed.placement->rotation, 4);
        sinew_buffer_add_text(out, ",\"scale\":");
        sinew_json_write_double(out, posed.placement->scale);
        sinew_buffer_add_text(out, "}}");
    }

    sinew_buffer_add_text(out, "},\"targets\":{");
    for (size_t i = 0; i < room->stage.targets.count; i++) {
        const sinew_target *target = room->stage.targets.items[i];
        open_member(out, i, target->name);
        write_numbers(out, "\"position\":", target->goal.position, 3);
        write_numbers(out, ",\"rotation\":", target->goal.has_rotation ? target->goal.rotation : NULL, 4);
        sinew_buffer_add_text(out, "}");
    }
    sinew_buffer_add_text(out, "}}");
    sinew_rpc_end_notification(out);
}

void sinew_frame_encode(sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    sinew_buffer_clear(out);
    if (stream->format == SINEW_FORMAT_JSON)
        encode_json(room, stream, out);
    else
        encode_binary(room, stream, out);
}
