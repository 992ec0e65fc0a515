#include "server/world/compact_encode.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/compact_keys.h"
#include "server/world/compact_place.h"
#include "server/world/drive.h"
#include "server/world/target.h"

enum {
    WAVE_BATCHES = 64,                                /* are written before their records go into the frame */
    CROWD = 2000,                                     /* actors, whose poses outgrow a core's own caches */
    MOST_HEADER = 48,                                 /* bytes */
    MOST_RECORD_LEAD = 16 + SINEW_COMPACT_MOST_PLACE, /* its length, and all before its entries */
};

/* The memory that one batch of a wave is written in. Each wave uses it again, so a crowd's frame is not held twice. */
typedef struct desk {
    sinew_buffer records;
    sinew_buffer kept; /* the key blocks of the latest record */
} desk;

struct sinew_compact_encoder {
    sinew_entries_kernel *write_entries;
    desk desks[WAVE_BATCHES];
    sinew_compact_keys key;
};

/* One frame that is being written. */
typedef struct job {
    const sinew_stream *stream;
    sinew_compact_encoder *encoder;
    sinew_place_steps steps;
    bool is_key;
    size_t first_batch; /* of the wave */
} job;

sinew_compact_encoder *sinew_compact_encoder_new(void) {
    sinew_compact_encoder *encoder = sinew_alloc(1, sizeof *encoder);
    encoder->write_entries = sinew_write_entries_baseline;
#ifdef __x86_64__
    if (sinew_kernels_best() == &sinew_kernels_avx2)
        encoder->write_entries = sinew_write_entries_avx2;
#endif
    return encoder;
}

static void keep_batches(sinew_compact_encoder *encoder, size_t count) {
    for (size_t i = count; i < WAVE_BATCHES; i++) {
        sinew_buffer_free(&encoder->desks[i].records);
        sinew_buffer_free(&encoder->desks[i].kept);
    }
    sinew_compact_keys_resize(&encoder->key, count);
}

void sinew_compact_encoder_free(sinew_compact_encoder *encoder) {
    if (!encoder)
        return;
    keep_batches(encoder, 0);
    free(encoder->key.batches);
    sinew_buffer_free(&encoder->key.targets);
    sinew_blob_release(encoder->key.frame);
    free(encoder);
}

void sinew_compact_encoder_restart(sinew_compact_encoder *encoder) {
    sinew_blob_release(encoder->key.frame);
    encoder->key.frame = NULL;
}

sinew_blob *sinew_compact_encoder_key(const sinew_compact_encoder *encoder) {
    return encoder->key.frame;
}

void sinew_compact_encoder_pack(sinew_packer *p, sinew_compact_encoder *encoder) {
    sinew_compact_keys_pack(p, &encoder->key);
}

/* Makes room for `size` more bytes, without counting them yet. These buffers are most of what a stream keeps for an
 * actor, so they grow by an eighth and do not double. */
static void *reserve(sinew_buffer *buffer, size_t size) {
    size_t needed = buffer->size + size + SINEW_BITS_SLACK + 1;
    if (needed > buffer->capacity) {
        buffer->capacity = needed + needed / 8;
        buffer->data = sinew_resize(buffer->data, buffer->capacity, 1);
    }
    return buffer->data + buffer->size;
}

static void append(sinew_buffer *buffer, const void *bytes, size_t size) {
    memcpy(reserve(buffer, size), bytes, size);
    buffer->size += size;
}

static void commit(sinew_buffer *buffer, const uint8_t *end) {
    buffer->size = (size_t)((const char *)end - buffer->data);
    buffer->data[buffer->size] = '\0';
}

/* Past the most, which no step is fine enough for, all that moves is sent as floats. */
static int fineness_for(double times_finer) {
    if (times_finer <= 1)
        return 0;
    double fineness = ceil(log2(times_finer) * SINEW_COMPACT_FINENESS_PER_HALVING);
    return (int)fmin(fineness, SINEW_COMPACT_MOST_FINENESS);
}

static float finer_by(int fineness) {
    if (fineness == SINEW_COMPACT_MOST_FINENESS)
        return INFINITY;
    return fineness == 0 ? 1 : exp2f((float)fineness / SINEW_COMPACT_FINENESS_PER_HALVING);
}

static uint8_t jumps_of(const sinew_actor *actor) {
    return (uint8_t)(actor->jumps + (actor->drive ? actor->drive->jumps : 0));
}

/* All before the entries. `base` is NULL for a whole record. */
static void put_lead(sinew_bit_writer *out, const sinew_actor *actor, const sinew_actor_key *base, int fineness,
                     sinew_place_steps steps) {
    static const sinew_actor_key rest = {.placement = {.rotation = {0, 0, 0, 1}, .scale = 1}};
    if (base) {
        sinew_bits_put(out, 0, 1);
    } else {
        sinew_bits_put(out, 1 | (unsigned)fineness << 1, 9);
        base = &rest;
        steps = (sinew_place_steps){0};
    }
    bool jumped = jumps_of(actor) != base->jumps;
    sinew_bits_put(out, jumped ? 1 | (unsigned)jumps_of(actor) << 1 : 0, jumped ? 9 : 1);
    sinew_compact_put_position(out, base->placement.position, actor->shown.position, steps.position);
    sinew_compact_put_rotation(out, base->placement.rotation, actor->shown.rotation, steps.rotation);
    bool scaled = actor->shown.scale != base->placement.scale;
    sinew_bits_put(out, scaled, 1);
    if (scaled)
        sinew_bits_put_words(out, &actor->shown.scale, sizeof actor->shown.scale);
}

/* What a pose needs of its record. */
typedef struct needs {
    int fineness;
    bool stepped_turns; /* serve for its placement */
} needs;

/* Writes the record after one byte that is left for its length, and returns its end. */
static uint8_t *try_record(const job *j, sinew_key_batch *b, desk *d, size_t index, needs need, bool *strained) {
    const sinew_stream_actor *item = &j->stream->actors[index];
    const sinew_compact_plan *plan = item->plan;
    sinew_actor_key *key = &b->keys[index % SINEW_BATCH_ACTORS];
    bool whole = j->is_key || need.fineness > key->fineness;
    sinew_entries entries = {plan, &item->actor->pose, finer_by(whole ? need.fineness : key->fineness)};
    if (j->is_key) {
        entries.kept = reserve(&d->kept, 2 * (size_t)plan->block_count * sizeof *entries.kept);
    } else if (!whole) {
        entries.base = (const sinew_key_block *)b->key_blocks.data + key->first_block;
        entries.base_count = key->block_count;
    }

    size_t most = MOST_RECORD_LEAD + (size_t)plan->channel_count * SINEW_COMPACT_MOST_ENTRY;
    sinew_bit_writer out = {(uint8_t *)reserve(&d->records, most) + 1};
    sinew_place_steps steps = {j->steps.position, need.stepped_turns ? j->steps.rotation : 0};
    put_lead(&out, item->actor, whole ? NULL : key, need.fineness, steps);
    j->encoder->write_entries(&entries, &out);
    *strained = entries.strained;
    if (j->is_key)
        *key = (sinew_actor_key){item->actor->shown, (uint32_t)(b->key_blocks.size / sizeof *entries.kept),
                                 (uint16_t)entries.kept_count, (uint8_t)need.fineness, jumps_of(item->actor)};
    return sinew_bits_end(&out);
}

/* Puts its length before a record, which moves up if that takes more than the byte that was left. */
static void close_record(sinew_buffer *records, const uint8_t *end) {
    uint8_t *start = (uint8_t *)records->data + records->size;
    size_t size = (size_t)(end - start - 1);
    uint8_t length[2 * SINEW_BITS_SLACK];
    sinew_bit_writer out = {length};
    sinew_bits_put_varint(&out, size);
    size_t length_size = (size_t)(out.at - length);
    if (length_size > 1)
        memmove(start + length_size, start + 1, size);
    for (size_t i = 0; i < length_size; i++)
        start[i] = length[i];
    commit(records, start + length_size + size);
}

/* Few poses are strained, and that shows in the writing of them. If they need more, they are written again. */
static void put_record(const job *j, sinew_key_batch *b, desk *d, size_t index, sinew_scratch *scratch) {
    const sinew_stream_actor *item = &j->stream->actors[index];
    double scale = item->actor->shown.scale;
    double size = scale / item->plan->scale;
    bool strained;
    needs usual = {fineness_for(size), sinew_place_steps_serve(item->plan->reach * scale)};
    uint8_t *end = try_record(j, b, d, index, usual, &strained);
    if (strained) {
        sinew_strain strain = sinew_compact_plan_strain(item->plan, &item->actor->pose, scratch->matrices);
        needs need = {fineness_for(size * strain.error), sinew_place_steps_serve(strain.reach * scale)};
        if (need.fineness > usual.fineness || need.stepped_turns != usual.stepped_turns)
            end = try_record(j, b, d, index, need, &strained);
    }
    close_record(&d->records, end);
    if (j->is_key)
        append(&b->key_blocks, d->kept.data, b->keys[index % SINEW_BATCH_ACTORS].block_count * sizeof(sinew_key_block));
}

/* In a crowd, the step has pushed the first actors out of the caches by the time that the last is done. */
static void prefetch(const sinew_stream *stream, size_t index) {
    if (stream->actor_count < CROWD || index + 6 >= stream->actor_count)
        return;
    const sinew_actor *later = stream->actors[index + 6].actor;
    __builtin_prefetch(&later->pose);
    __builtin_prefetch(&later->drive);
    for (const char *at = (const char *)&later->placement; at < (const char *)&later->jumps + 64; at += 64)
        __builtin_prefetch(at);
    const sinew_stream_actor *next = &stream->actors[index + 2];
    if (!sinew_vicinity_is_due(&stream->vicinity, next->actor))
        return;
    const char *pose = (const char *)next->actor->pose.groups;
    size_t size = (size_t)next->plan->rig->group_count * sizeof(sinew_group);
    for (size_t at = 0; at < size && at < 4096; at += 64)
        __builtin_prefetch(pose + at, 0, 2);
}

static void put_batches(void *context, size_t first, size_t end, sinew_scratch *scratch) {
    const job *j = context;
    const sinew_stream *stream = j->stream;
    size_t end_index = (j->first_batch + end) * SINEW_BATCH_ACTORS;
    for (size_t index = (j->first_batch + first) * SINEW_BATCH_ACTORS; index < end_index && index < stream->actor_count;
         index++) {
        sinew_key_batch *b = &j->encoder->key.batches[index / SINEW_BATCH_ACTORS];
        desk *d = &j->encoder->desks[index / SINEW_BATCH_ACTORS % WAVE_BATCHES];
        if (index % SINEW_BATCH_ACTORS == 0) {
            d->records.size = 0;
            b->key_blocks.size = j->is_key ? 0 : b->key_blocks.size;
        }
        prefetch(stream, index);
        if (j->is_key || sinew_vicinity_is_due(&stream->vicinity, stream->actors[index].actor))
            put_record(j, b, d, index, scratch);
        else
            sinew_buffer_add(&d->records, "", 1);
    }
}

static void put_actors(sinew_room *room, job *j, size_t batch_count, sinew_buffer *frame) {
    for (j->first_batch = 0; j->first_batch < batch_count; j->first_batch += WAVE_BATCHES) {
        size_t left = batch_count - j->first_batch;
        size_t count = left < WAVE_BATCHES ? left : WAVE_BATCHES;
        sinew_room_share_out(room, count, put_batches, j);
        for (size_t i = 0; i < count; i++)
            append(frame, j->encoder->desks[i].records.data, j->encoder->desks[i].records.size);
    }
}

static void put_header(const sinew_room *room, const job *j, sinew_buffer *frame) {
    sinew_bit_writer out = {reserve(frame, MOST_HEADER)};
    sinew_frame_header header = sinew_frame_header_of(room, j->stream, 0);
    sinew_bits_put_words(&out, &header, SINEW_FRAME_LEAD);
    sinew_bits_put_varint(&out, header.stream);
    sinew_bits_put_varint(&out, header.epoch);
    sinew_bits_put_varint(&out, header.revision);
    sinew_bits_put_varint(&out, header.tick);
    sinew_bits_put_varint(&out, header.tick - j->encoder->key.tick);
    sinew_bits_put_words(&out, &header.time, sizeof header.time);
    commit(frame, out.at);
}

static void put_targets(const sinew_list *targets, const job *j, sinew_buffer *frame) {
    sinew_frame_target *keys = reserve(&j->encoder->key.targets, targets->count * sizeof *keys);
    sinew_place_steps steps = j->is_key ? (sinew_place_steps){0} : j->steps;
    sinew_bit_writer out = {reserve(frame, targets->count * SINEW_COMPACT_MOST_PLACE)};
    for (size_t i = 0; i < targets->count; i++) {
        const sinew_goal *goal = &((const sinew_target *)targets->items[i])->goal;
        sinew_frame_target now = {0};
        memcpy(now.position, goal->position, sizeof now.position);
        if (goal->has_rotation)
            memcpy(now.rotation, goal->rotation, sizeof now.rotation);
        sinew_frame_target base = j->is_key ? (sinew_frame_target){0} : keys[i];
        sinew_compact_put_position(&out, base.position, now.position, steps.position);
        sinew_compact_put_rotation(&out, base.rotation, now.rotation, steps.rotation);
        if (j->is_key)
            keys[i] = now;
    }
    commit(frame, sinew_bits_end(&out));
}

/* After a seek, no actor's last pose is any good, however far it is. */
static bool has_leapt(const sinew_room *room, const sinew_compact_encoder *encoder) {
    double passed = sinew_room_time(room) - encoder->key.last_time;
    return passed < 0 || passed > ((double)(room->tick - encoder->key.last_tick) + 0.5) / room->rate;
}

/* Frames grow as poses leave the key frame's. Once one is above the mean, a new key frame lowers the mean. */
static bool needs_key(const sinew_room *room, const sinew_compact_encoder *encoder) {
    return !encoder->key.frame || has_leapt(room, encoder) || encoder->key.epoch != room->epoch ||
           (double)(room->tick - encoder->key.tick) >= room->rate ||
           encoder->key.last_size * encoder->key.frames > encoder->key.bytes;
}

sinew_blob *sinew_compact_encode(sinew_room *room, const sinew_stream *stream, sinew_blob *frame) {
    sinew_compact_encoder *encoder = stream->compact;
    if (encoder->key.is_unchecked && !sinew_compact_keys_fit(&encoder->key, room, stream))
        sinew_compact_encoder_restart(encoder);
    encoder->key.is_unchecked = false;
    job j = {stream, encoder, sinew_place_steps_for(stream->accuracy), needs_key(room, encoder)};
    size_t batch_count = (stream->actor_count + SINEW_BATCH_ACTORS - 1) / SINEW_BATCH_ACTORS;
    if (batch_count > encoder->key.batch_capacity || batch_count + 2 < encoder->key.batch_capacity / 2)
        keep_batches(encoder, batch_count);
    if (j.is_key) {
        sinew_blob_release(encoder->key.frame);
        encoder->key.frame = sinew_blob_retain(frame);
        encoder->key.tick = room->tick;
        encoder->key.epoch = room->epoch;
        encoder->key.actor_count = stream->actor_count;
        encoder->key.target_count = room->stage.targets.count;
        encoder->key.frames = encoder->key.bytes = 0;
    }

    sinew_buffer *out = &frame->bytes;
    sinew_buffer_clear(out);
    put_header(room, &j, out);
    put_actors(room, &j, batch_count, out);
    put_targets(&room->stage.targets, &j, out);
    uint32_t length = (uint32_t)out->size;
    memcpy(out->data + offsetof(sinew_frame_header, length), &length, sizeof length);

    encoder->key.frames++;
    encoder->key.bytes += out->size;
    encoder->key.last_size = out->size;
    encoder->key.last_tick = room->tick;
    encoder->key.last_time = sinew_room_time(room);
    return sinew_blob_retain(encoder->key.frame);
}
