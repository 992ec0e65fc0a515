/* Takes, with their parcels, checkpoints and commands. Checksums are made true first, so that changes get past them. */
#include <string.h>

#include "protocol/memory.h"
#include "server/store/replay.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    MOST_TICKS = 80,
    BOOKMARK_TICK = 20,
};

static uint32_t number_at(const uint8_t *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* Whether a whole record starts there. */
static bool has_record(const uint8_t *data, size_t size, size_t at) {
    return at + SINEW_RECORD_HEAD_SIZE <= size && number_at(data + at) <= size - at - SINEW_RECORD_HEAD_SIZE;
}

static size_t end_of_record(const uint8_t *data, size_t at) {
    return at + SINEW_RECORD_HEAD_SIZE + number_at(data + at);
}

/* A rig's record has a byte, and then a parcel, which is such a file too. */
static void sign(const uint8_t *data, size_t size, bool is_take, sinew_buffer *out) {
    size_t at = size < SINEW_LOG_HEAD_SIZE ? size : SINEW_LOG_HEAD_SIZE;
    sinew_buffer_add(out, data, at);
    for (; has_record(data, size, at); at = end_of_record(data, at)) {
        const uint8_t *payload = data + at + SINEW_RECORD_HEAD_SIZE;
        size_t length = number_at(data + at);
        uint32_t kind = number_at(data + at + sizeof(uint32_t));
        bool has_parcel = is_take && kind == SINEW_TAKE_RIG && length > 0;
        size_t start = sinew_record_begin(out, kind);
        sinew_buffer_add(out, payload, has_parcel ? 1 : length);
        if (has_parcel)
            sign(payload + 1, length - 1, false, out);
        sinew_record_end(out, start);
    }
    sinew_buffer_add(out, data + at, size - at);
}

static void play(sinew_take *take) {
    sinew_replay replay = {0};
    sinew_error err = {0};
    if (!sinew_replay_start(&replay, take, NULL, &err)) {
        fuzz_check_error(&err);
        return;
    }
    for (int tick = 0; tick < MOST_TICKS && sinew_replay_next(&replay); tick++) {
        sinew_outbox_clear(&replay.room->outbox);
        if (tick != BOOKMARK_TICK)
            continue;
        sinew_bookmark *bookmark = sinew_bookmark_new(&replay);
        sinew_replay_start(&replay, take, bookmark, &err);
        sinew_bookmark_free(bookmark);
    }
    REQUIRE(replay.tally.ticks <= take->summary.ticks, "it has more ticks than it says");
    fuzz_call(replay.room, "room.describe", NULL, NULL, &err);
    sinew_replay_free(&replay);
}

static void read_take(const void *bytes, size_t size, sinew_take_extent extent) {
    FILE *file = fmemopen((void *)bytes, size, "r");
    if (!file)
        return;
    sinew_take take = {0};
    sinew_error err = {0};
    if (!sinew_take_read(&take, file, extent, &err))
        fuzz_check_error(&err);
    else if (extent == SINEW_READ_WHOLE)
        play(&take);
    else
        cJSON_Delete(sinew_take_describe(take.header, NULL, take.size, &take.summary));
    sinew_take_free(&take);
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_keep_rooms_small();
    sinew_buffer signed_take = {0};
    sign(data, size, true, &signed_take);
    read_take(data, size, SINEW_READ_SUMMARY);
    read_take(signed_take.data, signed_take.size, SINEW_READ_SUMMARY);
    read_take(signed_take.data, signed_take.size, SINEW_READ_WHOLE);
    sinew_buffer_free(&signed_take);
    return 0;
}

/* Most changes keep to one record, whose size stays true. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    size_t chosen = size > 0 ? seed / 8 % size : 0;
    size_t at = SINEW_LOG_HEAD_SIZE;
    while (has_record(data, size, at) && end_of_record(data, at) <= chosen)
        at = end_of_record(data, at);
    if (seed % 8 == 0 || size > most || !has_record(data, size, at) || number_at(data + at) == 0)
        return LLVMFuzzerMutate(data, size, most);

    size_t start = at + SINEW_RECORD_HEAD_SIZE;
    size_t end = end_of_record(data, at);
    sinew_buffer rest = {0};
    sinew_buffer_add(&rest, data + end, size - end);
    uint32_t length = (uint32_t)LLVMFuzzerMutate(data + start, end - start, most - start - rest.size);
    memcpy(data + at, &length, sizeof length);
    memcpy(data + start + length, rest.data, rest.size);
    size = start + length + rest.size;
    sinew_buffer_free(&rest);
    return size;
}
