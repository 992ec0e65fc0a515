/* Writes a stream's frame, in binary or as JSON. Once the buffer has grown to a frame's size, nothing is allocated. */
#include <inttypes.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/rpc.h"
#include "server/base/prefetch.h"
#include "server/world/drive.h"
#include "server/world/joint_stream.h"
#include "server/world/stream.h"
#include "server/world/target.h"

_Static_assert(sizeof(sinew_placement) == sizeof(sinew_frame_placement), "a placement is sent as it is kept");

sinew_posed sinew_actor_posed(sinew_room *room, const sinew_actor *actor) {
    return (sinew_posed){&actor->pose, &actor->shown, room->scratch.matrices,
                         actor->drive ? actor->drive->values : NULL};
}

sinew_frame_header sinew_frame_header_of(const sinew_room *room, const sinew_stream *stream, size_t length) {
    return (sinew_frame_header){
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
        .body_offset = sizeof(sinew_frame_header),
    };
}

/* The parts of a binary frame that hold actors. */
typedef struct frame_body {
    const sinew_stream *stream;
    sinew_frame_placement *placements;
    void *bones;
    float *weights;
} frame_body;

static void encode_actors(void *context, size_t first, size_t end, sinew_scratch *scratch) {
    const frame_body *body = context;
    const sinew_stream *stream = body->stream;
    for (size_t i = first; i < end; i++) {
        const sinew_stream_actor *item = &stream->actors[i];
        if (i + 2 < end) {
            const sinew_pose *next = &item[1].actor->pose;
            sinew_prefetch(&item[2].actor->pose, sizeof(sinew_pose));
            sinew_prefetch(&item[2].actor->shown, sizeof(sinew_placement));
            sinew_prefetch(next->groups, (size_t)next->rig->group_count * sizeof *next->groups);
        }
        sinew_posed posed = {&item->actor->pose, &item->actor->shown, scratch->matrices};
        memcpy(&body->placements[i], posed.placement, sizeof body->placements[i]);
        if (stream->format == SINEW_FORMAT_TRS)
            sinew_selection_trs(item->bones, &posed, (sinew_frame_trs *)body->bones + item->first_bone);
        else
            sinew_selection_matrices(item->bones, &posed, (sinew_affine *)body->bones + item->first_bone);
        const sinew_rig *rig = posed.pose->rig;
        for (int morph = 0; morph < rig->morph_count; morph++)
            body->weights[item->first_morph + (size_t)morph] = sinew_morph_get(posed.pose->groups, &rig->morphs[morph]);
    }
}

static void count_off(const sinew_stream *stream) {
    size_t bones = 0;
    size_t morphs = 0;
    for (sinew_stream_actor *item = stream->actors; item < stream->actors + stream->actor_count; item++) {
        item->first_bone = (uint32_t)bones;
        item->first_morph = (uint32_t)morphs;
        bones += (size_t)item->bones->count;
        morphs += (size_t)item->bones->rig->morph_count;
    }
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

    *header = sinew_frame_header_of(room, stream, length);
    header->target_count = (uint32_t)targets->count;
    for (size_t i = 0; i < targets->count; i++) {
        const sinew_goal *goal = &((const sinew_target *)targets->items[i])->goal;
        goals[i] = (sinew_frame_target){0};
        memcpy(goals[i].position, goal->position, sizeof goal->position);
        if (goal->has_rotation)
            memcpy(goals[i].rotation, goal->rotation, sizeof goal->rotation);
    }
    count_off(stream);
    frame_body body = {stream, placements, bones, (float *)(bones + stream->bone_count * bone_size)};
    sinew_room_share_out(room, stream->actor_count, encode_actors, &body);
}

static void open_member(sinew_buffer *out, size_t index, const char *name) {
    sinew_buffer_add_text(out, index > 0 ? "," : "");
    sinew_json_write_string(out, name);
    sinew_buffer_add_text(out, ":{");
}

static void write_pose(sinew_room *room, const sinew_stream_actor *item, sinew_buffer *out) {
    sinew_posed posed = sinew_actor_posed(room, item->actor);
    sinew_selection_write_pose(item->bones, &posed, out);
    sinew_json_write_doubles(out, ",\"placement\":{\"position\":", posed.placement->position, 3);
    sinew_json_write_doubles(out, ",\"rotation\":", posed.placement->rotation, 4);
    sinew_buffer_add_text(out, ",\"scale\":");
    sinew_json_write_double(out, posed.placement->scale);
    sinew_buffer_add_text(out, "}");
}

static void encode_json(sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    sinew_rpc_begin_notification(out, "stream.frame");
    sinew_buffer_printf(out, "{\"stream\":%" PRIu32 ",\"epoch\":%" PRIu32 ",\"tick\":%" PRIu64 ",\"revision\":%" PRIu32,
                        stream->members.topic, room->epoch, room->tick, stream->revision);
    sinew_buffer_add_text(out, ",\"time\":");
    sinew_json_write_double(out, sinew_room_time(room));
    bool of_joints = stream->space == SINEW_SPACE_JOINT;
    if (of_joints) {
        sinew_buffer_add_text(out, ",\"wall_time\":");
        sinew_json_write_double(out, room->wall_time);
    }

    sinew_buffer_add_text(out, ",\"actors\":{");
    for (size_t i = 0; i < stream->actor_count; i++) {
        open_member(out, i, stream->actors[i].actor->name);
        if (of_joints)
            sinew_joint_frame_write_robot(room, &stream->actors[i], out);
        else
            write_pose(room, &stream->actors[i], out);
        sinew_buffer_add_text(out, "}");
    }

    sinew_buffer_add_text(out, "},\"targets\":{");
    for (size_t i = 0; !of_joints && i < room->stage.targets.count; i++) {
        const sinew_target *target = room->stage.targets.items[i];
        open_member(out, i, target->name);
        sinew_json_write_doubles(out, "\"position\":", target->goal.position, 3);
        sinew_json_write_doubles(out, ",\"rotation\":", target->goal.has_rotation ? target->goal.rotation : NULL, 4);
        sinew_buffer_add_text(out, "}");
    }
    sinew_buffer_add_text(out, "}}");
    sinew_rpc_end_notification(out);
}

void sinew_frame_encode(sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    sinew_buffer_clear(out);
    if (stream->format == SINEW_FORMAT_JSON)
        encode_json(room, stream, out);
    else if (stream->format == SINEW_FORMAT_JOINTS)
        sinew_joint_frame_encode(room, stream, out);
    else
        encode_binary(room, stream, out);
}
