/* A compact stream of a room's poses. */
#include <stdlib.h>
#include <string.h>

#include "clients/c/src/client.h"

_Static_assert(sizeof(sinew_local) == SINEW_COMPACT_BONE_FLOATS * sizeof(float), "bones are shown as they are decoded");

void sinew_poses_free(sinew_pose_reader *reader) {
    sinew_compact_reader_free(&reader->frames);
    free(reader->skeletons);
    free(reader->names);
    free(reader->parents);
    free(reader->actors);
    free(reader->targets);
}

bool sinew_open_poses(sinew_client *client, const char *options, double timeout, sinew_fault *fault) {
    sinew_text *text = sinew_stream_begin_open(client, true, fault);
    if (!text)
        return false;
    sinew_text_add(text, "\"format\":\"compact\"");
    return sinew_stream_finish_open(client, options, timeout, fault);
}

static const cJSON *first_of(const cJSON *object, const char *key) {
    const cJSON *array = sinew_json_get(object, key);
    return array ? array->child : NULL;
}

static bool allocate(sinew_pose_reader *reader) {
    const sinew_compact_reader *frames = &reader->frames;
    size_t names = 1;
    for (size_t i = 0; i < frames->skeleton_count; i++)
        names += frames->skeletons[i].float_count - (SINEW_COMPACT_BONE_FLOATS - 1) * frames->skeletons[i].bone_count;
    reader->skeletons = calloc(frames->skeleton_count + 1, sizeof *reader->skeletons);
    reader->names = calloc(names, sizeof *reader->names);
    reader->parents = calloc(names, sizeof *reader->parents);
    reader->actors = calloc(frames->actor_count + 1, sizeof *reader->actors);
    reader->targets = calloc(frames->target_count + 1, sizeof *reader->targets);
    return reader->skeletons && reader->names && reader->parents && reader->actors && reader->targets;
}

/* Here and in the next, the reader of frames has checked the layout's shape. */
static void name_skeletons(sinew_pose_reader *reader, const cJSON *layout) {
    size_t at = 0;
    sinew_skeleton *skeleton = reader->skeletons;
    for (const cJSON *json = first_of(layout, "skeletons"); json; json = json->next, skeleton++) {
        *skeleton = (sinew_skeleton){sinew_name_in(json, "url"), 0, &reader->names[at], &reader->parents[at]};
        for (const cJSON *bone = first_of(json, "bones"); bone; bone = bone->next, skeleton->bone_count++) {
            double parent = cJSON_GetNumberValue(sinew_json_get(bone, "parent"));
            reader->parents[at] = parent >= 0 && parent < (double)skeleton->bone_count ? (int)parent : -1;
            reader->names[at++] = sinew_name_in(bone, "name");
        }
        skeleton->morph_names = &reader->names[at];
        for (const cJSON *morph = first_of(json, "morphs"); morph; morph = morph->next, skeleton->morph_count++)
            reader->names[at++] = sinew_name_in(morph, "name");
    }
}

static void name_actors_and_targets(sinew_pose_reader *reader, const cJSON *layout) {
    sinew_poses *poses = &reader->poses;
    *poses = (sinew_poses){.actors = reader->actors, .targets = reader->targets};
    for (const cJSON *json = first_of(layout, "actors"); json; json = json->next) {
        const sinew_compact_actor *actor = &reader->frames.actors[poses->actor_count];
        reader->actors[poses->actor_count++] = (sinew_figure){
            .name = sinew_name_in(json, "actor"),
            .skeleton = &reader->skeletons[actor->skeleton - reader->frames.skeletons],
            .bones = (const sinew_local *)actor->now.floats,
            .morphs = actor->now.floats + SINEW_COMPACT_BONE_FLOATS * actor->skeleton->bone_count,
        };
    }
    for (const cJSON *json = first_of(layout, "targets"); json; json = json->next)
        reader->targets[poses->target_count++].name = sinew_name_in(json, NULL);
}

static bool show_layout(sinew_client *client, sinew_fault *fault) {
    sinew_pose_reader reader = {0};
    sinew_error err;
    bool read = sinew_compact_reader_init(&reader.frames, client->stream.layout, &err);
    if (!read && err.code != SINEW_ERROR_LIMIT)
        return sinew_stream_abandon(client, err.message, fault);
    if (!read || !allocate(&reader)) {
        sinew_poses_free(&reader);
        return sinew_give_up(fault, SINEW_NO_MEMORY, "out of memory");
    }
    name_skeletons(&reader, client->stream.layout);
    name_actors_and_targets(&reader, client->stream.layout);
    sinew_poses_free(&client->cast);
    client->cast = reader;
    sinew_stream_show_layout(&client->stream);
    client->cast.poses.revision = client->stream.layouts_shown;
    return true;
}

static bool read_frame(sinew_client *client, sinew_text *frame, sinew_fault *fault) {
    sinew_error err;
    size_t size = frame->size;
    frame->size = 0;
    return size == 0 || sinew_compact_read(&client->cast.frames, frame->data, size, &err) ||
           sinew_stream_abandon(client, err.message, fault);
}

static const sinew_poses *show_frame(sinew_pose_reader *reader) {
    const sinew_compact_reader *frames = &reader->frames;
    reader->poses.tick = frames->header.tick;
    reader->poses.time = frames->header.time;
    reader->poses.epoch = frames->header.epoch;
    for (size_t i = 0; i < frames->actor_count; i++) {
        const sinew_compact_pose *now = &frames->actors[i].now;
        sinew_figure *actor = &reader->actors[i];
        actor->tick = frames->actors[i].tick;
        actor->jumps = now->jumps;
        memcpy(actor->position, now->placement.position, sizeof actor->position);
        memcpy(actor->rotation, now->placement.rotation, sizeof actor->rotation);
        actor->scale = now->placement.scale;
    }
    for (size_t i = 0; i < frames->target_count; i++) {
        memcpy(reader->targets[i].position, frames->targets[i].position, sizeof reader->targets[i].position);
        memcpy(reader->targets[i].rotation, frames->targets[i].rotation, sizeof reader->targets[i].rotation);
    }
    return &reader->poses;
}

const sinew_poses *sinew_next_poses(sinew_client *client, double timeout, sinew_fault *fault) {
    bool read = sinew_stream_wait(client, true, timeout, fault) &&
                (!client->stream.layout || show_layout(client, fault)) &&
                read_frame(client, &client->stream.key, fault) && read_frame(client, &client->stream.newest, fault);
    return read ? show_frame(&client->cast) : NULL;
}

bool sinew_move_centre(sinew_client *client, const double position[3], sinew_fault *fault) {
    if (!client || client->stream.id == 0 || !position)
        return sinew_give_up(fault, SINEW_MISUSE, "a move needs an open stream and a position");
    sinew_text *text = sinew_message_begin(client, "stream.move");
    sinew_text_add_key(text, "stream");
    sinew_text_add_number(text, client->stream.id);
    sinew_text_add_key(text, "position");
    sinew_text_add_numbers(text, position, 3);
    return sinew_message_send(client, fault);
}
