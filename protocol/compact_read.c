/* Reads compact frames. Each is walked twice: to check it, and then to take its values. */
#include <inttypes.h>
#include <math.h>

#include "protocol/bits.h"
#include "protocol/compact.h"

static const uint64_t most_tick = UINT64_C(1) << 53;

typedef struct pass {
    sinew_compact_reader *reader;
    sinew_compact_header header;
    bool taking; /* otherwise nothing is written */
} pass;

bool sinew_compact_read_header(const void *frame, size_t size, sinew_compact_header *header, sinew_error *err) {
    sinew_bit_reader in = {frame, size};
    if (size < SINEW_FRAME_LEAD || sinew_bits_take(&in, 8) != SINEW_FRAME_MAGIC)
        return sinew_fail(err, SINEW_ERROR_PARSE, "these %zu bytes are no frame", size);
    int version = (int)sinew_bits_take(&in, 8);
    if (version != SINEW_FRAME_VERSION)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame has version %d, and this reads version %d", version,
                          SINEW_FRAME_VERSION);
    uint64_t format = sinew_bits_take(&in, 8);
    uint64_t space = sinew_bits_take(&in, 8);
    if (format != SINEW_FORMAT_COMPACT || space != SINEW_SPACE_LOCAL)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame is not compact");
    uint64_t length = sinew_bits_take(&in, 32);
    if (length != size)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame says that it has %" PRIu64 " bytes, and it has %zu",
                          length, size);
    header->stream = (uint32_t)sinew_bits_take_varint(&in, UINT32_MAX);
    header->epoch = (uint32_t)sinew_bits_take_varint(&in, UINT32_MAX);
    header->revision = (uint32_t)sinew_bits_take_varint(&in, UINT32_MAX);
    header->tick = sinew_bits_take_varint(&in, most_tick);
    header->age = sinew_bits_take_varint(&in, header->tick);
    sinew_bits_take_words(&in, &header->time, sizeof header->time);
    header->size = in.at / 8;
    return !in.broken || sinew_fail(err, SINEW_ERROR_PARSE, "the frame's header is malformed");
}

/* Returns false for a head of zeros, which no numbers follow. */
static inline bool take_triple(sinew_bit_reader *in, int32_t counts[3]) {
    unsigned head = (unsigned)sinew_bits_take(in, SINEW_COMPACT_HEAD_BITS);
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        unsigned width = sinew_compact_width(head >> i * SINEW_COMPACT_CODE_BITS & 15);
        int32_t sign = (1 << width) / 2;
        counts[i] = ((int32_t)sinew_bits_take(in, width) ^ sign) - sign;
    }
    return head != 0;
}

/* Turns `q` about its own axes, by the rotation with these modified Rodrigues parameters. */
static inline void turn(double q[4], const int32_t counts[3], double step) {
    double p[3] = {counts[0] * step, counts[1] * step, counts[2] * step};
    double scale = 2 / (1 + p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
    double by[4] = {p[0] * scale, p[1] * scale, p[2] * scale, scale - 1};
    double turned[4] = {
        q[3] * by[0] + q[0] * by[3] + q[1] * by[2] - q[2] * by[1],
        q[3] * by[1] + q[1] * by[3] + q[2] * by[0] - q[0] * by[2],
        q[3] * by[2] + q[2] * by[3] + q[0] * by[1] - q[1] * by[0],
        q[3] * by[3] - q[0] * by[0] - q[1] * by[1] - q[2] * by[2],
    };
    memcpy(q, turned, sizeof turned);
}

/* `values` holds the base: a position if `size` is 3, and else a rotation. */
static void take_part(sinew_bit_reader *in, double *values, size_t size, double step) {
    uint64_t mode = sinew_bits_take(in, 2);
    if (mode == SINEW_COMPACT_EXACT) {
        sinew_bits_take_words(in, values, size * sizeof *values);
    } else if (mode == SINEW_COMPACT_STEPPED) {
        int32_t counts[3];
        take_triple(in, counts);
        if (size == 4)
            turn(values, counts, step);
        for (int i = 0; size == 3 && i < 3; i++)
            values[i] += counts[i] * step;
    } else if (mode != SINEW_COMPACT_SAME) {
        in->broken = true;
    }
}

static void take_place(const pass *p, sinew_bit_reader *in, double position[3], double rotation[4]) {
    take_part(in, position, 3, p->reader->position_step);
    take_part(in, rotation, 4, p->reader->rotation_step);
}

static void set_channel(const sinew_compact_channel *channel, const float *rest, const int32_t counts[3], double step,
                        float *out) {
    if (channel->size == 4) {
        double q[4] = {rest[0], rest[1], rest[2], rest[3]};
        turn(q, counts, step);
        memcpy(out, (float[]){(float)q[0], (float)q[1], (float)q[2], (float)q[3]}, 4 * sizeof *out);
        return;
    }
    for (size_t i = 0; i < channel->size; i++)
        out[i] = (float)(rest[i] + counts[i] * step);
}

static void take_channels(const pass *p, sinew_bit_reader *in, sinew_compact_actor *actor, bool whole, int fineness) {
    const sinew_compact_skeleton *skeleton = actor->skeleton;
    double share = exp2(-(double)fineness / SINEW_COMPACT_FINENESS_PER_HALVING);
    for (size_t index = 0; sinew_bits_left(in) > SINEW_COMPACT_HEAD_BITS; index++) {
        if (sinew_bits_take(in, 1))
            index += 1 + sinew_bits_take(in, sinew_compact_gap_width((unsigned)sinew_bits_take(in, 2)));
        if (index >= skeleton->channel_count) {
            in->broken = true;
            return;
        }
        const sinew_compact_channel *channel = &skeleton->channels[index];
        float unused[4];
        float *out = p->taking ? actor->now.floats + channel->offset : unused;
        int32_t counts[3];
        if (!take_triple(in, counts)) {
            sinew_bits_take_words(in, out, channel->size * sizeof *out);
        } else if (p->taking) {
            for (int i = 0; !whole && i < 3; i++)
                counts[i] += actor->key_counts[index][i];
            set_channel(channel, skeleton->rest + channel->offset, counts, channel->step * share, out);
            if (p->header.age == 0)
                memcpy(actor->key_counts[index], counts, sizeof counts);
        }
    }
}

static void copy_pose(const sinew_compact_pose *from, size_t float_count, sinew_compact_pose *to) {
    to->placement = from->placement;
    to->jumps = from->jumps;
    memcpy(to->floats, from->floats, float_count * sizeof *to->floats);
}

static void take_record(const pass *p, sinew_bit_reader *in, sinew_compact_actor *actor) {
    const sinew_compact_skeleton *skeleton = actor->skeleton;
    bool is_key = p->header.age == 0;
    bool whole = sinew_bits_take(in, 1);
    in->broken |= is_key && !whole;
    uint8_t fineness = whole ? (uint8_t)sinew_bits_take(in, 8) : actor->key_fineness;

    sinew_compact_pose rest = {.placement = {.rotation = {0, 0, 0, 1}, .scale = 1}, .floats = skeleton->rest};
    sinew_compact_pose pose = whole ? rest : actor->key;
    if (sinew_bits_take(in, 1))
        pose.jumps = (uint8_t)sinew_bits_take(in, 8);
    take_place(p, in, pose.placement.position, pose.placement.rotation);
    if (sinew_bits_take(in, 1))
        sinew_bits_take_words(in, &pose.placement.scale, sizeof pose.placement.scale);

    if (p->taking) {
        copy_pose(&pose, skeleton->float_count, &actor->now);
        actor->tick = p->header.tick;
    }
    if (p->taking && is_key)
        memset(actor->key_counts, 0, skeleton->channel_count * sizeof *actor->key_counts);
    take_channels(p, in, actor, whole, fineness);
    if (p->taking && is_key) {
        copy_pose(&actor->now, skeleton->float_count, &actor->key);
        actor->key_fineness = fineness;
    }
}

static bool take_actors(const pass *p, sinew_bit_reader *in, sinew_error *err) {
    for (size_t i = 0; i < p->reader->actor_count; i++) {
        size_t size = (size_t)sinew_bits_take_varint(in, in->size);
        if (in->broken || size > sinew_bits_left(in) / 8)
            return sinew_fail(err, SINEW_ERROR_PARSE, "the frame ends within actor %zu", i);
        sinew_bit_reader record = {in->bytes + in->at / 8, size};
        in->at += 8 * size;
        if (size > 0 || p->header.age == 0)
            take_record(p, &record, &p->reader->actors[i]);
        if (record.broken)
            return sinew_fail(err, SINEW_ERROR_PARSE, "the record of actor %zu is malformed", i);
    }
    return true;
}

static bool take_targets(const pass *p, sinew_bit_reader *in, sinew_error *err) {
    sinew_compact_reader *reader = p->reader;
    bool is_key = p->header.age == 0;
    for (size_t i = 0; i < reader->target_count; i++) {
        sinew_frame_target target = is_key ? (sinew_frame_target){0} : reader->key_targets[i];
        take_place(p, in, target.position, target.rotation);
        if (in->broken)
            return sinew_fail(err, SINEW_ERROR_PARSE, "target %zu of the frame is malformed", i);
        if (p->taking)
            reader->targets[i] = target;
        if (p->taking && is_key)
            reader->key_targets[i] = target;
    }
    return true;
}

static bool check_order(const sinew_compact_reader *reader, const sinew_compact_header *header, sinew_error *err) {
    if (!reader->actors || header->stream != reader->stream || header->revision != reader->revision)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the frame needs layout %" PRIu32 " of stream %" PRIu32,
                          header->revision, header->stream);
    uint64_t key = header->tick - header->age;
    return header->age == 0 || (reader->has_key && key == reader->header.tick - reader->header.age) ||
           sinew_fail(err, SINEW_ERROR_PARSE, "the frame needs the key frame of tick %" PRIu64, key);
}

static bool take_body(const pass *p, const void *frame, size_t size, sinew_error *err) {
    sinew_bit_reader in = {frame, size, 8 * p->header.size};
    return take_actors(p, &in, err) && take_targets(p, &in, err);
}

bool sinew_compact_read(sinew_compact_reader *reader, const void *frame, size_t size, sinew_error *err) {
    pass p = {reader};
    if (!sinew_compact_read_header(frame, size, &p.header, err) || !check_order(reader, &p.header, err) ||
        !take_body(&p, frame, size, err))
        return false;
    p.taking = true;
    reader->header = p.header;
    reader->has_key = true;
    return take_body(&p, frame, size, err);
}
