#include <stdlib.h>
#include <string.h>

#include "protocol/compact.h"
#include "protocol/memory.h"
#include "tests/fuzz/frame/readers.h"
#include "tests/fuzz/support/fuzz.h"

/* All that a caller sees of it. */
static void describe(const sinew_compact_reader *reader, sinew_buffer *out) {
    sinew_buffer_clear(out);
    sinew_buffer_add(out, &reader->header.tick, sizeof reader->header.tick);
    sinew_buffer_add(out, reader->targets, reader->target_count * sizeof *reader->targets);
    for (size_t i = 0; i < reader->actor_count; i++) {
        const sinew_compact_actor *actor = &reader->actors[i];
        sinew_buffer_add(out, &actor->tick, sizeof actor->tick);
        sinew_buffer_add(out, &actor->now.placement, sizeof actor->now.placement);
        sinew_buffer_add(out, actor->now.floats, actor->skeleton->float_count * sizeof(float));
    }
}

/* A frame that is refused changes nothing, and nor does one that is read for the second time. */
static void read_frame(sinew_compact_reader *reader, const uint8_t *data, size_t size) {
    uint8_t *frame = memcpy(sinew_alloc(size, 1), data, size);
    sinew_buffer before = {0};
    sinew_buffer after = {0};
    sinew_error err = {0};
    describe(reader, &before);
    if (sinew_compact_read(reader, frame, size, &err)) {
        describe(reader, &before);
        REQUIRE(sinew_compact_read(reader, frame, size, &err), "the second reading failed: %s", err.message);
    } else {
        fuzz_check_error(&err);
    }
    describe(reader, &after);
    REQUIRE(memcmp(before.data, after.data, after.size) == 0, "the poses changed");
    sinew_buffer_free(&before);
    sinew_buffer_free(&after);
    free(frame);
}

void fuzz_compact_reader(const uint8_t *data, size_t size) {
    const uint8_t *at = size > 0 ? memchr(data, '\n', size) : NULL;
    sinew_error err = {0};
    cJSON *layout = at ? sinew_json_parse((const char *)data, (size_t)(at - data), &err) : NULL;
    if (!layout)
        return;
    sinew_compact_reader reader;
    bool has_layout = sinew_compact_reader_init(&reader, layout, &err);
    cJSON_Delete(layout);
    if (!has_layout) {
        fuzz_check_error(&err);
        return;
    }
    for (size_t left = (size_t)(data + size - ++at); left > 0;) {
        uint32_t length = 0;
        if (left >= SINEW_FRAME_LEAD)
            memcpy(&length, at + offsetof(sinew_frame_header, length), sizeof length);
        size_t taken = length > 0 && length < left ? length : left;
        read_frame(&reader, at, taken);
        at += taken;
        left -= taken;
    }
    sinew_compact_reader_free(&reader);
}
