/* A room's streams in a checkpoint: who reads each, what they have been told, and what its next frame builds on. */
#include "protocol/memory.h"
#include "server/store/take_checkpoint.h"
#include "server/world/compact_encode.h"
#include "server/world/stream_layout.h"

static void pack_members(sinew_packer *p, sinew_topic_members *members) {
    members->topic = (uint32_t)sinew_pack_whole(p, members->topic, UINT32_MAX);
    members->count = sinew_pack_count(p, members->count);
    if (!p->out)
        members->clients = sinew_alloc(members->count + 1, sizeof *members->clients);
    for (size_t i = 0; i < members->count; i++)
        members->clients[i] = sinew_pack_whole(p, members->clients[i], UINT64_MAX);
}

/* For a copy of one of the room's counters, of which it only matters whether it is behind. */
static void pack_mark(sinew_packer *p, uint32_t *mark, uint32_t counter) {
    bool is_current = sinew_pack_bool(p, *mark == counter);
    if (!p->out)
        *mark = is_current ? counter : counter - 1;
}

static void pack_vicinity(sinew_packer *p, const sinew_room *room, sinew_vicinity *vicinity) {
    sinew_pack_doubles(p, vicinity->centre, 3);
    vicinity->review_tick = sinew_pack_whole(p, vicinity->review_tick, UINT64_MAX);
    pack_mark(p, &vicinity->epoch, room->epoch);
    vicinity->reviewed = sinew_pack_bool(p, vicinity->reviewed);
    vicinity->frames = sinew_pack_whole(p, vicinity->frames, UINT64_MAX);
}

/* Those of its actors that are still there, each by how many of the room's it passes over. */
static void pack_roster(sinew_packer *p, const sinew_room *room, sinew_roster *roster) {
    const sinew_list *all = &room->stage.actors;
    pack_mark(p, &roster->epoch, room->epoch);
    pack_mark(p, &roster->reorders, room->stage.reorders);
    if (roster->epoch != room->epoch)
        return;
    roster->entered = sinew_pack_whole(p, roster->entered, room->stage.entered);

    sinew_list present = {0};
    if (p->out)
        sinew_roster_list_present(roster, all, &present);
    size_t count = sinew_pack_count(p, present.count);
    for (size_t i = 0, next = 0; i < count; i++, next++) {
        size_t gap = 0;
        while (i < present.count && all->items[next + gap] != present.items[i])
            gap++;
        next += (size_t)sinew_pack_whole(p, gap, all->count);
        if (!p->out && sinew_pack_check(p, next < all->count))
            sinew_list_add(&roster->now.actors, all->items[next]);
    }
    sinew_list_free(&present);
}

/* Makes a layout that was up to date point into the new room. It is no review, and the centre stays. */
static void lay_out_again(const sinew_room *room, sinew_stream *stream) {
    sinew_vicinity kept = stream->vicinity;
    stream->vicinity.reviewed = true;
    stream->vicinity.review_tick = room->tick;
    stream->vicinity.epoch = room->epoch;
    sinew_stream_lay_out(room, stream);
    stream->vicinity = kept;
}

static void pack_stream(sinew_packer *p, const sinew_room *room, sinew_stream *stream) {
    pack_members(p, &stream->members);
    pack_vicinity(p, room, &stream->vicinity);
    pack_roster(p, room, &stream->roster);
    stream->revision = (uint32_t)sinew_pack_whole(p, stream->revision, UINT32_MAX);
    pack_mark(p, &stream->room_revision, room->revision);
    if (!p->out)
        stream->layout = sinew_blob_new();
    sinew_pack_buffer(p, &stream->layout->bytes);
    if (stream->compact)
        sinew_compact_encoder_pack(p, stream->compact);
    if (!p->out && !p->broken && stream->room_revision == room->revision)
        lay_out_again(room, stream);
}

void sinew_checkpoint_pack_streams(sinew_packer *p, sinew_room *room) {
    size_t count = sinew_pack_count(p, room->streams.count);
    for (size_t i = 0; i < count && !p->broken; i++) {
        sinew_stream *stream = p->out ? room->streams.items[i] : NULL;
        cJSON *request = sinew_pack_json(p, stream ? stream->request : NULL);
        sinew_error unused;
        if (request)
            stream = sinew_stream_add_as(room, request, &unused);
        if (sinew_pack_check(p, stream != NULL) && stream)
            pack_stream(p, room, stream);
    }
}
