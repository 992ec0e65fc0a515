#include "server/cluster/circuit.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

/* Bytes. The window is far below what makes NATS treat a node as a slow consumer, and stall whoever sends to it. */
static const size_t window = (size_t)8 << 20;
static const size_t worth_confirming = (size_t)256 << 10;
static const size_t largest_idle_buffer = (size_t)1 << 20;

static const uint64_t first_patience = 200;
static const uint64_t longest_patience = 800;

typedef struct packet {
    sinew_blob *blob;
    uint64_t made_at;
} packet;

sinew_packer sinew_circuit_begin(sinew_circuit *circuit) {
    circuit->letter_start = circuit->draft.size;
    sinew_buffer_extend(&circuit->draft, sizeof(uint32_t));
    return (sinew_packer){&circuit->draft};
}

void sinew_circuit_end(sinew_circuit *circuit) {
    uint32_t size = (uint32_t)(circuit->draft.size - circuit->letter_start - sizeof size);
    memcpy(circuit->draft.data + circuit->letter_start, &size, sizeof size);
}

static void send_within_window(sinew_circuit *circuit) {
    while (circuit->sent < circuit->kept.count && circuit->sent_bytes < window) {
        const packet *next = circuit->kept.items[circuit->sent++];
        circuit->sent_bytes += next->blob->bytes.size;
        circuit->send(circuit->user, next->blob);
    }
}

static void wait_anew(sinew_circuit *circuit, uint64_t patience, uint64_t now) {
    circuit->patience = patience < longest_patience ? patience : longest_patience;
    circuit->resend_at = now + circuit->patience;
}

static void empty(sinew_buffer *buffer) {
    if (buffer->capacity > largest_idle_buffer)
        sinew_buffer_free(buffer);
    else
        sinew_buffer_clear(buffer);
}

void sinew_circuit_flush(sinew_circuit *circuit, size_t piece, uint64_t now) {
    const sinew_buffer *draft = &circuit->draft;
    if (draft->size == 0)
        return;
    if (circuit->kept.count == 0)
        wait_anew(circuit, first_patience, now);
    for (size_t at = 0; at < draft->size; at += piece) {
        circuit->head.number++;
        packet *made = sinew_alloc(1, sizeof *made);
        *made = (packet){sinew_blob_copy(&circuit->head, sizeof circuit->head), now};
        sinew_buffer_add(&made->blob->bytes, draft->data + at, draft->size - at < piece ? draft->size - at : piece);
        sinew_list_add(&circuit->kept, made);
        circuit->kept_bytes += made->blob->bytes.size;
    }
    empty(&circuit->draft);
    send_within_window(circuit);
    if (circuit->sent == circuit->kept.count)
        circuit->unconfirmed = 0;
}

/* Takes the letters that are whole. Returns their bytes. */
static size_t take_letters(sinew_circuit *circuit, const char *bytes, size_t size) {
    size_t at = 0;
    uint32_t length = 0;
    for (; size - at >= sizeof length; at += sizeof length + length) {
        memcpy(&length, bytes + at, sizeof length);
        if (size - at - sizeof length < length)
            break;
        sinew_packer letter = sinew_packer_reading(bytes + at + sizeof length, length);
        circuit->take(circuit->user, &letter);
    }
    return at;
}

void sinew_circuit_loop_back(sinew_circuit *circuit) {
    /* Those that are written meanwhile wait for the next turn. */
    sinew_buffer letters = circuit->draft;
    circuit->draft = circuit->unfinished;
    take_letters(circuit, letters.data, letters.size);
    empty(&letters);
    circuit->unfinished = letters;
}

static void take_bytes(sinew_circuit *circuit, const char *bytes, size_t size) {
    sinew_buffer *unfinished = &circuit->unfinished;
    if (unfinished->size == 0) {
        size_t taken = take_letters(circuit, bytes, size);
        sinew_buffer_add(unfinished, bytes + taken, size - taken);
        return;
    }
    sinew_buffer_add(unfinished, bytes, size);
    size_t taken = take_letters(circuit, unfinished->data, unfinished->size);
    if (taken == unfinished->size) {
        empty(unfinished);
    } else if (taken > 0) {
        unfinished->size -= taken;
        memmove(unfinished->data, unfinished->data + taken, unfinished->size);
    }
}

static void forget(sinew_circuit *circuit, size_t count) {
    for (size_t i = 0; i < count; i++) {
        packet *done = circuit->kept.items[i];
        circuit->kept_bytes -= done->blob->bytes.size;
        circuit->sent_bytes -= i < circuit->sent ? done->blob->bytes.size : 0;
        sinew_blob_release(done->blob);
        free(done);
    }
    circuit->sent -= count < circuit->sent ? count : circuit->sent;
    circuit->kept.count -= count;
    if (count > 0)
        memmove(circuit->kept.items, circuit->kept.items + count, circuit->kept.count * sizeof *circuit->kept.items);
}

static void confirm(sinew_circuit *circuit) {
    sinew_packet_head head = circuit->head;
    head.number = 0;
    sinew_blob *blob = sinew_blob_copy(&head, sizeof head);
    circuit->send(circuit->user, blob);
    sinew_blob_release(blob);
    circuit->unconfirmed = 0;
}

void sinew_circuit_receive(sinew_circuit *circuit, const sinew_packet_head *head, const char *bytes, size_t size,
                           uint64_t now) {
    uint64_t acknowledged = circuit->head.number - circuit->kept.count;
    if (head->received > acknowledged && head->received <= circuit->head.number) {
        forget(circuit, head->received - acknowledged);
        wait_anew(circuit, first_patience, now);
        send_within_window(circuit);
    }
    if (head->number == 0)
        return;
    /* One that comes twice shows that its acknowledgement was lost. */
    circuit->unconfirmed += sizeof *head + size;
    bool is_next = head->number == circuit->head.received + 1;
    circuit->head.received += is_next;
    if (circuit->unconfirmed >= worth_confirming)
        confirm(circuit);
    if (is_next)
        take_bytes(circuit, bytes, size);
}

void sinew_circuit_tend(sinew_circuit *circuit, uint64_t now) {
    if (circuit->unconfirmed > 0)
        confirm(circuit);
    if (circuit->kept.count == 0 || now < circuit->resend_at)
        return;
    circuit->sent = circuit->sent_bytes = 0;
    wait_anew(circuit, 2 * circuit->patience, now);
    send_within_window(circuit);
}

size_t sinew_circuit_backlog(const sinew_circuit *circuit) {
    return circuit->kept_bytes + circuit->draft.size;
}

uint64_t sinew_circuit_lag(const sinew_circuit *circuit, uint64_t now) {
    return circuit->kept.count > 0 ? now - ((const packet *)circuit->kept.items[0])->made_at : 0;
}

void sinew_circuit_free(sinew_circuit *circuit) {
    forget(circuit, circuit->kept.count);
    sinew_list_free(&circuit->kept);
    sinew_buffer_free(&circuit->draft);
    sinew_buffer_free(&circuit->unfinished);
}
