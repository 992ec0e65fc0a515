#include "server/net/output.h"

#include "tests/unit/support/check.h"

/* Writes up to `limit` bytes into `written`, as a socket with little room would. */
static void write_some(sinew_output *output, size_t limit, sinew_buffer *written) {
    uv_buf_t parts[8];
    size_t count = sinew_output_gather(output, parts, 8);
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = parts[i].len < limit - taken ? parts[i].len : limit - taken;
        sinew_buffer_add(written, parts[i].base, size);
        taken += size;
    }
    sinew_output_advance(output, taken);
}

static void add_line(sinew_output *output, sinew_piece_kind kind, int number) {
    sinew_piece piece = {sinew_blob_new(), kind, .header = {'#'}, .header_size = 1, .newline = true};
    sinew_buffer_printf(&piece.body->bytes, "%d", number);
    if (kind == SINEW_PIECE_PONG)
        sinew_output_add_pong(output, &piece);
    else
        sinew_output_add(output, &piece);
    sinew_blob_release(piece.body);
}

TEST(short_writes_and_drops_lose_no_message_and_cut_no_piece) {
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = round;
        sinew_output output = {0};
        sinew_buffer written = {0};
        /* Even numbers are messages, and odd ones stale frames. */
        for (int number = 0; number <= 100; number++) {
            add_line(&output, number % 2 ? SINEW_PIECE_STALE_FRAME : SINEW_PIECE_MESSAGE, number);
            write_some(&output, (size_t)test_random(&seed, 0, 7), &written);
            if (test_random(&seed, 0, 1) < 0.1)
                sinew_output_drop_stale(&output);
        }
        while (!sinew_output_is_empty(&output))
            write_some(&output, 10, &written);
        assert_int_equal(output.bytes + output.message_memory + output.started, 0);

        long last = -1;
        for (char *at = written.data; *at; at++) {
            assert_int_equal(*at, '#');
            long number = strtol(at + 1, &at, 10);
            assert_int_equal(*at, '\n');
            CHECK(number == last + 1 || (number == last + 2 && last % 2 == 0), "%ld came after %ld", number, last);
            last = number;
        }
        assert_int_equal(last, 100);
        sinew_buffer_free(&written);
        sinew_output_free(&output);
    }
}

/* Messages count up from 0 and pongs from 1000. A frame is the piece after each message, made stale by the next. */
static void queue_with_pongs(uint64_t seed, sinew_buffer *written) {
    sinew_output output = {0};
    uint64_t last_frame = UINT64_MAX;
    for (int number = 0; number < 100; number++) {
        add_line(&output, SINEW_PIECE_MESSAGE, number);
        sinew_output_mark_stale(&output, last_frame);
        last_frame = output.end;
        add_line(&output, SINEW_PIECE_FRAME, -1);
        add_line(&output, SINEW_PIECE_PONG, 1000 + number);
        write_some(&output, (size_t)test_random(&seed, 0, 16), written);
        if (test_random(&seed, 0, 1) < 0.3)
            sinew_output_drop_stale(&output);
    }
    while (!sinew_output_is_empty(&output))
        write_some(&output, 10, written);
    sinew_output_free(&output);
}

TEST(pongs_pass_other_pieces_but_not_each_other_and_none_is_lost) {
    int passed = 0;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        sinew_buffer written = {0};
        queue_with_pongs(seed, &written);
        long next[] = {0, 1000};
        for (char *at = written.data; *at; at++) {
            long number = strtol(at + 1, &at, 10);
            assert_int_equal(*at, '\n');
            if (number >= 0)
                assert_int_equal(number, next[number >= 1000]++);
            passed += number - 1000 >= next[0];
        }
        assert_int_equal(next[0] + next[1], 1200);
        assert_int_equal(sinew_output_total(), 0);
        sinew_buffer_free(&written);
    }
    assert_true(passed > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_writes_and_drops_lose_no_message_and_cut_no_piece),
        cmocka_unit_test(pongs_pass_other_pieces_but_not_each_other_and_none_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
