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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_writes_and_drops_lose_no_message_and_cut_no_piece),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
