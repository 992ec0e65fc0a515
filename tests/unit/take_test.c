/* Reading takes that are cut off or damaged, and going back to a bookmark. tests/e2e holds replays against clients. */

#include "server/store/replay.h"
#include "tests/unit/support/check.h"

enum {
    TICKS = 60
};

typedef struct fixture {
    sinew_buffer bytes;
    sinew_tick_mark marks[TICKS]; /* of this build's replay of all of it */
} fixture;

static bool read_bytes(const char *bytes, size_t size, sinew_take *take, sinew_error *err) {
    FILE *file = fmemopen((void *)bytes, size, "r");
    *take = (sinew_take){0};
    bool read = sinew_take_read(take, file, SINEW_READ_WHOLE, err);
    fclose(file);
    return read;
}

static sinew_replay start(sinew_take *take, const sinew_bookmark *bookmark) {
    sinew_replay replay = {0};
    sinew_error err;
    CHECK(sinew_replay_start(&replay, take, bookmark, &err), "%s", err.message);
    return replay;
}

static bool play(sinew_replay *replay, sinew_tick_mark *mark) {
    bool ticked = sinew_replay_next(replay);
    if (ticked)
        *mark = sinew_tick_mark_of(replay->room, 0);
    sinew_outbox_clear(&replay->room->outbox);
    return ticked;
}

static fixture load(void) {
    fixture f = {0};
    FILE *file = fopen("tests/fuzz/seeds/take/version-1.take", "rbe");
    for (int byte = 0; (byte = fgetc(file)) != EOF;)
        sinew_buffer_add(&f.bytes, &(char){(char)byte}, 1);
    fclose(file);

    sinew_take take;
    sinew_error err;
    CHECK(read_bytes(f.bytes.data, f.bytes.size, &take, &err), "%s", err.message);
    CHECK(take.summary.ending == SINEW_ENDING_STOPPED && take.summary.ticks == TICKS, "it is not whole");
    sinew_replay replay = start(&take, NULL);
    for (int tick = 0; tick < TICKS; tick++)
        CHECK(play(&replay, &f.marks[tick]), "it ends after %d ticks", tick);
    CHECK(f.marks[0].poses != f.marks[1].poses && f.marks[0].frames != f.marks[1].frames, "the marks say nothing");
    sinew_replay_free(&replay);
    sinew_take_free(&take);
    return f;
}

static void check_rest(const fixture *f, sinew_take *take, const sinew_bookmark *bookmark, size_t label) {
    sinew_replay replay = start(take, bookmark);
    for (sinew_tick_mark mark; play(&replay, &mark);) {
        const sinew_tick_mark *whole = &f->marks[replay.tally.ticks - 1];
        CHECK(mark.poses == whole->poses && mark.frames == whole->frames, "at %zu: tick %d differs", label,
              (int)replay.tally.ticks);
    }
    CHECK(replay.tally.ticks == take->summary.ticks, "at %zu: it plays %d ticks", label, (int)replay.tally.ticks);
    sinew_replay_free(&replay);
}

static void a_take_that_is_cut_anywhere_plays_up_to_the_cut(void **state) {
    (void)state;
    fixture f = load();
    uint64_t played_to = 0;
    uint64_t ticks = 0;
    int lengths = 0;
    for (size_t size = 1; size < f.bytes.size; size++) {
        sinew_take take;
        sinew_error err;
        if (read_bytes(f.bytes.data, size, &take, &err)) {
            CHECK(take.summary.ending == SINEW_ENDING_CUT && take.summary.ticks >= ticks, "cut at %zu", size);
            CHECK(size - take.sound_size < 700, "a cut at %zu goes back to %d", size, (int)take.sound_size);
            if (take.sound_size != played_to)
                check_rest(&f, &take, NULL, size);
            lengths += take.summary.ticks != ticks;
            played_to = take.sound_size;
            ticks = take.summary.ticks;
        } else {
            CHECK(played_to == 0 && err.code == SINEW_ERROR_BAD_FILE, "cut at %zu: %s", size, err.message);
        }
        sinew_take_free(&take);
    }
    CHECK(ticks == TICKS && lengths >= 3, "%d lengths, up to %d ticks", lengths, (int)ticks);
    sinew_buffer_free(&f.bytes);
}

static void no_changed_byte_passes_for_a_whole_take(void **state) {
    (void)state;
    fixture f = load();
    for (size_t at = 0; at < f.bytes.size; at += 7) {
        sinew_take take;
        sinew_error err;
        f.bytes.data[at] ^= 0x10;
        if (read_bytes(f.bytes.data, f.bytes.size, &take, &err)) {
            CHECK(take.summary.ending != SINEW_ENDING_STOPPED && take.sound_size <= at, "byte %zu", at);
            if (at % 100 == 0)
                check_rest(&f, &take, NULL, at);
        }
        f.bytes.data[at] ^= 0x10;
        sinew_take_free(&take);
    }
    sinew_buffer_free(&f.bytes);
}

static void from_a_bookmark_at_any_tick_it_plays_the_same(void **state) {
    (void)state;
    fixture f = load();
    sinew_take take;
    sinew_error err;
    CHECK(read_bytes(f.bytes.data, f.bytes.size, &take, &err), "%s", err.message);
    sinew_replay replay = start(&take, NULL);
    for (sinew_tick_mark mark; play(&replay, &mark);) {
        sinew_bookmark *bookmark = sinew_bookmark_new(&replay);
        check_rest(&f, &take, bookmark, (size_t)replay.tally.ticks);
        sinew_bookmark_free(bookmark);
        CHECK(mark.frames == f.marks[replay.tally.ticks - 1].frames, "a bookmark has changed the room");
    }
    sinew_replay_free(&replay);
    sinew_take_free(&take);
    sinew_buffer_free(&f.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_take_that_is_cut_anywhere_plays_up_to_the_cut),
        cmocka_unit_test(no_changed_byte_passes_for_a_whole_take),
        cmocka_unit_test(from_a_bookmark_at_any_tick_it_plays_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
