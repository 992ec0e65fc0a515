#include "server/world/stream.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "protocol/rpc.h"
#include "server/world/describe.h"
#include "server/world/joint_stream.h"

/* More frames than this in flight at once is a burst, whose memory is not worth keeping. */
static const size_t most_kept_frames = 8;

static void forget_layout(sinew_stream *stream) {
    for (size_t i = 0; i < stream->selections.count; i++) {
        sinew_selection_free(stream->selections.items[i]);
        free(stream->selections.items[i]);
    }
    sinew_list_free(&stream->selections);
    for (size_t i = 0; i < stream->actor_count; i++)
        free(stream->actors[i].joints);
    free(stream->actors);
    stream->actors = NULL;
    stream->actor_count = 0;
    stream->bone_count = 0;
    stream->morph_count = 0;
}

static cJSON *describe_skeleton(const sinew_selection *selection) {
    sinew_buffer bones = {0};
    sinew_selection_write_bones(selection, NULL, &bones);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "rig_hash", selection->rig->hash.text);
    cJSON_AddItemToObject(json, "url", sinew_rig_url(selection->rig));
    cJSON_AddRawToObject(json, "bones", bones.data);
    cJSON_AddItemToObject(json, "morphs", sinew_rig_describe_morphs(selection->rig));
    sinew_buffer_free(&bones);
    return json;
}

/* The index of the stream's selection for that rig, which is made and described if it is new. */
static size_t skeleton_of(sinew_stream *stream, const sinew_rig *rig, cJSON *skeletons) {
    for (size_t i = 0; i < stream->selections.count; i++) {
        if (((const sinew_selection *)stream->selections.items[i])->rig == rig)
            return i;
    }
    sinew_selection *selection = sinew_alloc(1, sizeof *selection);
    sinew_selection_init(selection, rig, stream->space, sinew_json_get(stream->request, "bones"));
    sinew_list_add(&stream->selections, selection);
    cJSON_AddItemToArray(skeletons, describe_skeleton(selection));
    return stream->selections.count - 1;
}

static void lay_out_bones(sinew_stream *stream, sinew_stream_actor *item, cJSON *skeletons, cJSON *description) {
    size_t skeleton = skeleton_of(stream, item->actor->pose.rig, skeletons);
    item->bones = stream->selections.items[skeleton];
    stream->bone_count += (size_t)item->bones->count;
    stream->morph_count += (size_t)item->bones->rig->morph_count;
    cJSON_AddNumberToObject(description, "skeleton", (double)skeleton);
}

static void lay_out_actors(const sinew_stage *stage, sinew_stream *stream, cJSON *layout) {
    cJSON *names = sinew_json_get(stream->request, "actors");
    sinew_map wanted = {0};
    for (cJSON *name = names ? names->child : NULL; name; name = name->next)
        sinew_map_put(&wanted, name->valuestring, name);

    cJSON *skeletons = cJSON_AddArrayToObject(layout, "skeletons");
    cJSON *actors = cJSON_AddArrayToObject(layout, "actors");
    stream->actors = sinew_alloc(stage->actors.count, sizeof *stream->actors);
    for (size_t i = 0; i < stage->actors.count; i++) {
        const sinew_actor *actor = stage->actors.items[i];
        if ((names && !sinew_map_get(&wanted, actor->name)) || (stream->space == SINEW_SPACE_JOINT && !actor->drive))
            continue;
        sinew_stream_actor *item = &stream->actors[stream->actor_count++];
        item->actor = actor;
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "actor", actor->name);
        cJSON_AddItemToArray(actors, json);
        if (stream->space == SINEW_SPACE_JOINT)
            sinew_joint_stream_lay_out(stream, item, json);
        else
            lay_out_bones(stream, item, skeletons, json);
    }
    sinew_map_free(&wanted);
}

/* Returns the layout's description, all but its revision. */
static cJSON *lay_out(const sinew_room *room, sinew_stream *stream) {
    forget_layout(stream);
    cJSON *layout = cJSON_CreateObject();
    cJSON_AddNumberToObject(layout, "stream", stream->members.topic);
    cJSON_AddStringToObject(layout, "room", room->name);
    cJSON_AddStringToObject(layout, "format", sinew_format_names[stream->format]);
    cJSON_AddStringToObject(layout, "space", sinew_space_names[stream->space]);
    cJSON_AddNumberToObject(layout, "rate", stream->rate);
    lay_out_actors(&room->stage, stream, layout);
    cJSON *targets = cJSON_AddArrayToObject(layout, "targets");
    for (size_t i = 0; stream->space != SINEW_SPACE_JOINT && i < room->stage.targets.count; i++)
        cJSON_AddItemToArray(targets, cJSON_CreateString(((const sinew_target *)room->stage.targets.items[i])->name));
    return layout;
}

void sinew_stream_refresh(sinew_room *room, sinew_stream *stream) {
    if (stream->layout && stream->room_revision == room->revision)
        return;
    stream->room_revision = room->revision;
    cJSON *layout = lay_out(room, stream);

    /* Actors that the stream leaves out may come and go without its members hearing of it. */
    sinew_digest hash = sinew_digest_of_json(layout);
    if (!sinew_digest_equals(&hash, &stream->layout_hash)) {
        stream->layout_hash = hash;
        cJSON_AddNumberToObject(layout, "revision", ++stream->revision);
        sinew_blob_release(stream->layout);
        stream->layout = sinew_blob_new();
        sinew_rpc_write_notification(&stream->layout->bytes, "stream.layout", layout);
        sinew_outbox_add(&room->outbox, (sinew_post){.kind = SINEW_POST_NOTICE,
                                                     .topic = stream->members.topic,
                                                     .blob = sinew_blob_retain(stream->layout)});
    }
    cJSON_Delete(layout);
}

/* A blob to write a frame into, with a hold for the caller. */
static sinew_blob *take_frame(sinew_stream *stream) {
    for (size_t i = 0; i < stream->frames.count; i++) {
        if (sinew_blob_is_unshared(stream->frames.items[i]))
            return sinew_blob_retain(stream->frames.items[i]);
    }
    sinew_blob *frame = sinew_blob_new();
    if (stream->frames.count < most_kept_frames)
        sinew_list_add(&stream->frames, sinew_blob_retain(frame));
    return frame;
}

void sinew_stream_follow_rate(const sinew_room *room, sinew_stream *stream, double old_rate) {
    stream->rate = stream->rate == old_rate ? room->rate : fmin(stream->rate, room->rate);
    cJSON_SetNumberHelper(sinew_json_get(stream->request, "rate"), stream->rate);
}

bool sinew_stream_is_due(const sinew_room *room, const sinew_stream *stream) {
    if (stream->rate == room->rate)
        return true;
    double before = (double)(room->tick - 1) * stream->rate / room->rate;
    double now = (double)room->tick * stream->rate / room->rate;
    return floor(now) != floor(before);
}

void sinew_stream_publish(sinew_room *room, sinew_stream *stream) {
    sinew_stream_refresh(room, stream);
    sinew_blob *frame = take_frame(stream);
    sinew_frame_encode(room, stream, &frame->bytes);
    sinew_outbox_add(&room->outbox, (sinew_post){SINEW_POST_FRAME, stream->members.topic, room->tick, frame});
}

void sinew_stream_remove(sinew_room *room, sinew_stream *stream) {
    sinew_list_remove(&room->streams, stream);
    sinew_members_close(&stream->members, &room->outbox);
    forget_layout(stream);
    for (size_t i = 0; i < stream->frames.count; i++)
        sinew_blob_release(stream->frames.items[i]);
    sinew_list_free(&stream->frames);
    sinew_blob_release(stream->layout);
    cJSON_Delete(stream->request);
    free(stream);
}

bool sinew_stream_leave(sinew_room *room, sinew_stream *stream, uint64_t client) {
    bool was_member = sinew_members_leave(&stream->members, client);
    if (stream->members.count == 0)
        sinew_stream_remove(room, stream);
    return was_member;
}
