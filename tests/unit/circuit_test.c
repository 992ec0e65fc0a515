#include "server/cluster/circuit.h"

#include "tests/unit/support/check.h"

enum {
    PIECE = 1000,
    LETTERS = 300,
};

/* One of two nodes. Its letter number N has that many bytes of `size_of`, each of which is N's lowest. */
typedef struct side {
    sinew_circuit circuit;
    sinew_list on_the_way; /* packets that it has sent, held */
    size_t sent_bytes;
    uint64_t written;
    uint64_t taken;
} side;

static size_t size_of(uint64_t number) {
    return number % 7 == 0 ? 3 * PIECE + number : number % 50;
}

static void send_packet(void *user, sinew_blob *packet) {
    side *from = user;
    CHECK(packet->bytes.size <= sizeof(sinew_packet_head) + PIECE, "a packet has %zu bytes", packet->bytes.size);
    from->sent_bytes += packet->bytes.size;
    sinew_list_add(&from->on_the_way, sinew_blob_retain(packet));
}

static void take_letter(void *user, sinew_packer *letter) {
    side *to = user;
    assert_int_equal(sinew_pack_whole(letter, 0, UINT64_MAX), ++to->taken);
    assert_int_equal(letter->left, size_of(to->taken));
    for (size_t i = 0; i < letter->left; i++)
        assert_int_equal(letter->at[i], (char)to->taken);
}

static void open_side(side *s) {
    *s = (side){{.send = send_packet, .take = take_letter, .user = s}};
}

static void close_side(side *s) {
    for (size_t i = 0; i < s->on_the_way.count; i++)
        sinew_blob_release(s->on_the_way.items[i]);
    sinew_list_free(&s->on_the_way);
    sinew_circuit_free(&s->circuit);
}

static void write_letter(side *from) {
    sinew_packer p = sinew_circuit_begin(&from->circuit);
    sinew_pack_whole(&p, ++from->written, UINT64_MAX);
    memset(sinew_buffer_extend(p.out, size_of(from->written)), (char)from->written, size_of(from->written));
    sinew_circuit_end(&from->circuit);
}

static void hand_over(const sinew_blob *packet, side *to, uint64_t now) {
    sinew_packet_head head;
    memcpy(&head, packet->bytes.data, sizeof head);
    sinew_circuit_receive(&to->circuit, &head, packet->bytes.data + sizeof head, packet->bytes.size - sizeof head, now);
}

/* That share of the packets is lost, and as many again come twice or out of turn. */
static void carry(side *from, side *to, double mishaps, uint64_t *seed, uint64_t now) {
    sinew_list *packets = &from->on_the_way;
    while (packets->count > 0) {
        size_t index = test_random(seed, 0, 1) < mishaps ? (size_t)test_random(seed, 0, (double)packets->count) : 0;
        sinew_blob *packet = packets->items[index];
        sinew_list_remove_at(packets, index);
        double fate = test_random(seed, 0, 1);
        if (fate >= mishaps)
            hand_over(packet, to, now);
        if (fate > 1 - mishaps)
            hand_over(packet, to, now);
        sinew_blob_release(packet);
    }
}

/* Until all is acknowledged, or for a simulated hour. */
static void converse(side sides[2], double mishaps, uint64_t seed) {
    bool is_done = false;
    for (uint64_t now = 0; !is_done && now < 3600000; now += 20) {
        is_done = true;
        for (int i = 0; i < 2; i++) {
            while (sides[i].written < LETTERS && test_random(&seed, 0, 1) < 0.7)
                write_letter(&sides[i]);
            sinew_circuit_flush(&sides[i].circuit, PIECE, now);
            sinew_circuit_tend(&sides[i].circuit, now);
            carry(&sides[i], &sides[!i], mishaps, &seed, now);
            is_done = is_done && sides[i].written == LETTERS && sinew_circuit_backlog(&sides[i].circuit) == 0;
        }
    }
    assert_true(is_done);
}

TEST(letters_come_once_whole_and_in_order_whatever_becomes_of_packets) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        side sides[2];
        open_side(&sides[0]);
        open_side(&sides[1]);
        converse(sides, (double)(seed % 4) / 10, seed);
        for (int i = 0; i < 2; i++) {
            assert_int_equal(sides[i].taken, LETTERS);
            close_side(&sides[i]);
        }
    }
}

TEST(nothing_is_sent_twice_while_nothing_is_lost) {
    side sides[2];
    open_side(&sides[0]);
    open_side(&sides[1]);
    converse(sides, 0, 1);
    size_t needed = 0;
    for (uint64_t number = 1; number <= LETTERS; number++)
        needed += size_of(number);
    CHECK(sides[0].sent_bytes < needed * 6 / 5, "%zu bytes were sent for %zu", sides[0].sent_bytes, needed);
    close_side(&sides[0]);
    close_side(&sides[1]);
}

TEST(a_silent_node_is_sent_no_more_than_the_window_and_shows_its_lag) {
    side from;
    open_side(&from);
    while (sinew_circuit_backlog(&from.circuit) < (size_t)12 << 20)
        write_letter(&from);
    sinew_circuit_flush(&from.circuit, PIECE, 100);
    sinew_circuit_tend(&from.circuit, 150);
    assert_in_range(from.sent_bytes, (size_t)8 << 20, ((size_t)8 << 20) + 2 * (size_t)PIECE);
    assert_int_equal(sinew_circuit_lag(&from.circuit, 150), 50);
    close_side(&from);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(letters_come_once_whole_and_in_order_whatever_becomes_of_packets),
        cmocka_unit_test(nothing_is_sent_twice_while_nothing_is_lost),
        cmocka_unit_test(a_silent_node_is_sent_no_more_than_the_window_and_shows_its_lag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
