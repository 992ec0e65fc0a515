/* This runs whenever an actor comes or goes, in a room of any size. So all that belongs to a rig is worked out once,
 * and the text is written straight into memory that is kept. */
#include "server/world/stream_layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "protocol/rpc.h"
#include "server/world/compact_place.h"
#include "server/world/describe.h"
#include "server/world/joint_stream.h"
#include "server/world/target.h"

/* One rig of a stream, which it holds for as long as some actor of the layout has it. */
typedef struct skeleton {
    sinew_selection bones;
    sinew_compact_plan plan; /* zeroed in any other format */
    sinew_buffer text;
    char ending[32]; /* of its actors' entries */
    size_t ending_size;
} skeleton;

static void write_member(sinew_buffer *out, const char *lead, cJSON *value) {
    sinew_buffer_add_text(out, lead);
    sinew_json_write(out, value);
    cJSON_Delete(value);
}

static skeleton *make_skeleton(const sinew_stream *stream, const sinew_rig *rig) {
    skeleton *made = sinew_alloc(1, sizeof *made);
    sinew_selection_init(&made->bones, sinew_rig_retain(rig), stream->space, sinew_json_get(stream->request, "bones"));
    sinew_buffer_printf(&made->text, "{\"rig_hash\":\"%s\"", rig->hash.text);
    write_member(&made->text, ",\"url\":", sinew_rig_url(rig));
    sinew_buffer_add_text(&made->text, ",\"bones\":");
    sinew_selection_write_bones(&made->bones, NULL, &made->text);
    write_member(&made->text, ",\"morphs\":", sinew_rig_describe_morphs(rig));
    if (stream->compact) {
        sinew_compact_plan_init(&made->plan, &made->bones, stream->accuracy);
        sinew_compact_plan_write(&made->plan, &made->bones, &made->text);
    }
    sinew_buffer_add_text(&made->text, "}");
    return made;
}

static void free_skeleton(skeleton *gone) {
    sinew_rig_release(gone->bones.rig);
    sinew_selection_free(&gone->bones);
    sinew_compact_plan_free(&gone->plan);
    sinew_buffer_free(&gone->text);
    free(gone);
}

/* Skeletons that are used move to the front, in the order of their first actors. `used` counts them. */
static skeleton *use_skeleton(sinew_stream *stream, const sinew_rig *rig, size_t *used) {
    sinew_list *all = &stream->skeletons;
    size_t index = 0;
    while (index < all->count && ((const skeleton *)all->items[index])->bones.rig != rig)
        index++;
    if (index == all->count)
        sinew_list_add(all, make_skeleton(stream, rig));
    skeleton *found = all->items[index];
    if (index >= *used) {
        all->items[index] = all->items[*used];
        all->items[*used] = found;
        found->ending_size = (size_t)snprintf(found->ending, sizeof found->ending, ",\"skeleton\":%zu}", (*used)++);
    }
    return found;
}

/* As sinew_json_write_string, and several times as fast for a name that needs no escapes. */
static void write_name(sinew_buffer *out, const char *name) {
    size_t size = 0;
    while (name[size] >= ' ' && name[size] < 0x7F && name[size] != '"' && name[size] != '\\')
        size++;
    if (name[size] != '\0') {
        sinew_json_write_string(out, name);
        return;
    }
    char *text = sinew_buffer_extend(out, size + 2);
    text[0] = text[size + 1] = '"';
    memcpy(text + 1, name, size);
}

/* Ends a list, each item of which has a comma before it. That of the first becomes the bracket. */
static void close_list(sinew_buffer *out, size_t start) {
    if (out->size == start)
        sinew_buffer_add_text(out, "[");
    out->data[start] = '[';
    sinew_buffer_add_text(out, "]");
}

static void lay_out_robots(sinew_stream *stream, sinew_buffer *out) {
    for (size_t i = 0; i < stream->actor_count; i++) {
        sinew_stream_actor *item = &stream->actors[i];
        *item = (sinew_stream_actor){stream->roster.now.actors.items[i]};
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "actor", item->actor->name);
        sinew_joint_stream_lay_out(stream, item, json);
        write_member(out, ",", json);
    }
}

/* An actor that the last layout had is not looked at: its entry is copied. A stream from a checkpoint has a
 * roster, but no entries yet. */
static void lay_out_poses(sinew_stream *stream, sinew_buffer *out) {
    bool has_entries = stream->skeletons.count > 0;
    size_t used = 0;
    for (size_t i = 0; i < stream->actor_count; i++) {
        const sinew_actor *actor = stream->roster.now.actors.items[i];
        int place = stream->roster.former_places[i];
        const sinew_stream_actor *former = has_entries && place >= 0 ? &stream->former_actors[place] : NULL;
        const skeleton *its = use_skeleton(stream, former ? former->bones->rig : actor->pose.rig, &used);
        stream->bone_count += (size_t)its->bones.count;
        stream->morph_count += (size_t)its->bones.rig->morph_count;

        size_t start = out->size;
        if (former) {
            sinew_buffer_add(out, stream->layout->bytes.data + former->name_at, former->name_size);
        } else {
            sinew_buffer_add_text(out, ",{\"actor\":");
            write_name(out, actor->name);
        }
        out->data[start] = ',';
        stream->actors[i] = (sinew_stream_actor){actor, &its->bones, &its->plan, .name_at = (uint32_t)start,
                                                 .name_size = (uint32_t)(out->size - start)};
        sinew_buffer_add(out, its->ending, its->ending_size);
    }
    while (stream->skeletons.count > used)
        free_skeleton(stream->skeletons.items[--stream->skeletons.count]);
}

static void write_targets(const sinew_list *targets, sinew_buffer *out) {
    for (size_t i = 0; i < targets->count; i++) {
        /* The time goes in waiting for memory: for a target, and then for its name. */
        if (i + 24 < targets->count) {
            __builtin_prefetch(&((const sinew_target *)targets->items[i + 24])->name);
            __builtin_prefetch(((const sinew_target *)targets->items[i + 12])->name);
        }
        sinew_buffer_add(out, ",", 1);
        write_name(out, ((const sinew_target *)targets->items[i])->name);
    }
}

static void forget_actors(sinew_stream *stream) {
    for (size_t i = 0; stream->space == SINEW_SPACE_JOINT && i < stream->actor_count; i++)
        free(stream->actors[i].joints);
    stream->actor_count = 0;
    stream->bone_count = 0;
    stream->morph_count = 0;
}

static void choose_actors(const sinew_room *room, sinew_stream *stream) {
    const sinew_list *candidates = stream->space == SINEW_SPACE_JOINT ? &room->stage.robots : &room->stage.actors;
    sinew_roster_choose(&stream->roster, room, candidates, sinew_json_get(stream->request, "actors"),
                        &stream->vicinity);
    const sinew_list *chosen = &stream->roster.now.actors;
    if (chosen->count > stream->actor_capacity) {
        stream->actor_capacity = chosen->capacity;
        stream->actors = sinew_resize(stream->actors, chosen->capacity, sizeof *stream->actors);
        stream->former_actors = sinew_resize(stream->former_actors, chosen->capacity, sizeof *stream->actors);
    }
    sinew_stream_actor *spare = stream->former_actors;
    stream->former_actors = stream->actors;
    stream->actors = spare;
    stream->actor_count = chosen->count;
}

static void write_settings(const sinew_room *room, const sinew_stream *stream, sinew_buffer *out) {
    sinew_buffer_printf(out, "{\"stream\":%" PRIu32 ",\"room\":", stream->members.topic);
    sinew_json_write_string(out, room->name);
    sinew_buffer_printf(out, ",\"format\":\"%s\",\"space\":\"%s\",\"rate\":", sinew_format_names[stream->format],
                        sinew_space_names[stream->space]);
    sinew_json_write_double(out, stream->rate);
    if (!stream->compact)
        return;
    sinew_place_steps steps = sinew_place_steps_for(stream->accuracy);
    sinew_buffer_add_text(out, ",\"steps\":{\"position\":");
    sinew_json_write_double(out, steps.position);
    sinew_buffer_add_text(out, ",\"rotation\":");
    sinew_json_write_double(out, steps.rotation);
    sinew_buffer_add_text(out, "}");
}

/* All of the notification up to its revision. */
static void write_draft(const sinew_room *room, sinew_stream *stream, sinew_buffer *out) {
    sinew_buffer_clear(out);
    sinew_rpc_begin_notification(out, "stream.layout");
    write_settings(room, stream, out);

    sinew_buffer_add_text(out, ",\"actors\":");
    size_t start = out->size;
    if (stream->space == SINEW_SPACE_JOINT)
        lay_out_robots(stream, out);
    else
        lay_out_poses(stream, out);
    close_list(out, start);

    sinew_buffer_add_text(out, ",\"skeletons\":");
    start = out->size;
    for (size_t i = 0; i < stream->skeletons.count; i++) {
        const sinew_buffer *text = &((const skeleton *)stream->skeletons.items[i])->text;
        sinew_buffer_add_text(out, ",");
        sinew_buffer_add(out, text->data, text->size);
    }
    close_list(out, start);

    sinew_buffer_add_text(out, ",\"targets\":");
    start = out->size;
    if (stream->space != SINEW_SPACE_JOINT)
        write_targets(&room->stage.targets, out);
    close_list(out, start);
    sinew_buffer_add_text(out, ",\"revision\":");
}

bool sinew_stream_lay_out(const sinew_room *room, sinew_stream *stream) {
    forget_actors(stream);
    choose_actors(room, stream);
    if (!stream->draft || !sinew_blob_is_unshared(stream->draft)) {
        sinew_blob_release(stream->draft);
        stream->draft = sinew_blob_new();
    }
    sinew_blob *draft = stream->draft;
    write_draft(room, stream, &draft->bytes);

    /* Actors that the stream leaves out may come and go without its members hearing of it. */
    const sinew_buffer *told = stream->layout ? &stream->layout->bytes : NULL;
    if (told && told->size > draft->bytes.size && memcmp(told->data, draft->bytes.data, draft->bytes.size) == 0)
        return false;
    sinew_buffer_printf(&draft->bytes, "%" PRIu32 "}", ++stream->revision);
    sinew_rpc_end_notification(&draft->bytes);
    stream->draft = stream->layout;
    stream->layout = draft;
    return true;
}

void sinew_stream_free_layout(sinew_stream *stream) {
    forget_actors(stream);
    free(stream->actors);
    for (size_t i = 0; i < stream->skeletons.count; i++)
        free_skeleton(stream->skeletons.items[i]);
    sinew_list_free(&stream->skeletons);
    free(stream->former_actors);
    sinew_roster_free(&stream->roster);
    sinew_blob_release(stream->draft);
    sinew_blob_release(stream->layout);
}
