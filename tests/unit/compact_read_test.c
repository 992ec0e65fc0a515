/* The reader of compact frames, against the test vectors of docs/compact.md. */
#include <stdio.h>

#include "protocol/compact.h"
#include "protocol/memory.h"
#include "tests/unit/support/check.h"

static cJSON *vectors;

static int load_vectors(void **unused __attribute__((unused))) {
    static char text[1 << 16];
    FILE *file = fopen("tests/vectors/compact.json", "re");
    if (!file)
        return 1;
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    vectors = sinew_json_parse(text, size, &(sinew_error){0});
    return vectors == NULL;
}

static int free_vectors(void **unused __attribute__((unused))) {
    cJSON_Delete(vectors);
    return 0;
}

static double number(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(sinew_json_get(object, key));
}

static const cJSON *first(const cJSON *object, const char *key) {
    return sinew_json_get(object, key)->child;
}

static sinew_compact_reader open_reader(void) {
    sinew_compact_reader reader;
    sinew_error err;
    CHECK(sinew_compact_reader_init(&reader, sinew_json_get(vectors, "layout"), &err), "%s", err.message);
    return reader;
}

/* In memory of its exact size, so that a sanitizer sees a read past the end. */
static bool read_hex(sinew_compact_reader *reader, const cJSON *frame, sinew_error *err) {
    const char *hex = sinew_json_get(frame, "hex")->valuestring;
    size_t size = strlen(hex) / 2;
    uint8_t *bytes = sinew_alloc(size, 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    bool read = sinew_compact_read(reader, bytes, size, err);
    free(bytes);
    return read;
}

/* A null stands for four zeros. */
static void check_doubles(const double *values, const cJSON *object, const char *key) {
    const cJSON *item = first(object, key);
    for (int i = 0; !item && i < 4; i++)
        CHECK_NEAR(values[i], 0, 0);
    for (; item; item = item->next)
        CHECK_NEAR(*values++, item->valuedouble, 1e-9);
}

static void check_actor(const sinew_compact_actor *actor, const cJSON *wanted, uint64_t tick) {
    assert_int_equal(actor->tick == tick, !cJSON_IsNull(wanted));
    if (cJSON_IsNull(wanted))
        return;
    check_doubles(actor->now.placement.position, wanted, "position");
    check_doubles(actor->now.placement.rotation, wanted, "rotation");
    CHECK_NEAR(actor->now.placement.scale, number(wanted, "scale"), 0);
    CHECK_NEAR(actor->now.jumps, number(wanted, "jumps"), 0);
    const float *value = actor->now.floats;
    for (const cJSON *item = first(wanted, "pose"); item; item = item->next)
        CHECK_NEAR(*value++, item->valuedouble, 1e-6);
}

static void check_frame(const sinew_compact_reader *reader, const cJSON *frame) {
    const cJSON *header = sinew_json_get(frame, "header");
    CHECK_NEAR(reader->header.epoch, number(header, "epoch"), 0);
    CHECK_NEAR((double)reader->header.tick, number(header, "tick"), 0);
    CHECK_NEAR((double)reader->header.age, number(header, "age"), 0);
    CHECK_NEAR(reader->header.time, number(header, "time"), 0);
    const sinew_compact_actor *actor = reader->actors;
    for (const cJSON *wanted = first(frame, "actors"); wanted; wanted = wanted->next)
        check_actor(actor++, wanted, reader->header.tick);
    const sinew_frame_target *target = reader->targets;
    for (const cJSON *wanted = first(frame, "targets"); wanted; wanted = wanted->next, target++) {
        check_doubles(target->position, wanted, "position");
        check_doubles(target->rotation, wanted, "rotation");
    }
}

TEST(the_vectors_read_alike_whichever_frames_are_skipped) {
    unsigned count = (unsigned)cJSON_GetArraySize(sinew_json_get(vectors, "frames"));
    assert_true(count > 5);
    for (unsigned skipped = 0; skipped < 1U << count; skipped++) {
        sinew_compact_reader reader = open_reader();
        unsigned index = 0;
        for (const cJSON *frame = first(vectors, "frames"); frame; frame = frame->next, index++) {
            if (skipped >> index & 1 && number(sinew_json_get(frame, "header"), "age") > 0)
                continue;
            sinew_error err;
            CHECK(read_hex(&reader, frame, &err), "frame %u: %s", index, err.message);
            check_frame(&reader, frame);
        }
        sinew_compact_reader_free(&reader);
    }
}

TEST(a_malformed_frame_is_refused_and_changes_nothing) {
    sinew_compact_reader reader = open_reader();
    const cJSON *key = first(vectors, "frames");
    sinew_error err;
    assert_false(read_hex(&reader, key->next, &err));
    CHECK_CONTAINS(err.message, "key frame of tick 120");
    assert_true(read_hex(&reader, key, &err));
    for (const cJSON *frame = first(vectors, "malformed"); frame; frame = frame->next) {
        CHECK(!read_hex(&reader, frame, &err), "%s was read", sinew_json_get(frame, "name")->valuestring);
        check_frame(&reader, key);
    }
    assert_true(read_hex(&reader, key->next->next, &err));
    check_frame(&reader, key->next->next);
    sinew_compact_reader_free(&reader);
}

TEST(a_bad_layout_is_refused_by_name) {
    static const struct {
        const char *key, *value;
        bool of_skeleton;
    } cases[] = {
        {"steps", "{}"},
        {"actors", "[{\"skeleton\": 2}]"},
        {"targets", "3"},
        {"rest", "[1]", true},
        {"channels", "[[22, 4, 1]]", true},
        {"channels", "[[0, 5, 1]]", true},
        {"channels", "[[0, 3, 0]]", true},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        cJSON *layout = cJSON_Duplicate(sinew_json_get(vectors, "layout"), true);
        cJSON *owner = cases[i].of_skeleton ? sinew_json_get(layout, "skeletons")->child : layout;
        cJSON_ReplaceItemInObjectCaseSensitive(owner, cases[i].key, cJSON_Parse(cases[i].value));
        sinew_compact_reader reader;
        sinew_error err;
        CHECK(!sinew_compact_reader_init(&reader, layout, &err), "%s may be %s", cases[i].key, cases[i].value);
        CHECK_CONTAINS(err.message, i == 1 ? "skeleton" : cases[i].key);
        cJSON_Delete(layout);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vectors_read_alike_whichever_frames_are_skipped),
        cmocka_unit_test(a_malformed_frame_is_refused_and_changes_nothing),
        cmocka_unit_test(a_bad_layout_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, load_vectors, free_vectors);
}
