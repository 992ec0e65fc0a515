/* Letters to and from one other node, whole and in order, over a broker that may lose a message and bounds its size.
 *
 * The letters of one turn of the loop go together, cut into numbered packets. A packet is kept until it is
 * acknowledged, and after a silence all that are kept are sent again. It reads no clock and no socket; times are
 * milliseconds. */
#pragma once

#include "server/base/blob.h"
#include "server/base/list.h"
#include "server/base/packer.h"

enum {
    SINEW_PACKET_VERSION = 1
};

/* Little-endian. A life is one unbroken holding of a node's lease, and a circuit is between two lives. */
typedef struct sinew_packet_head {
    uint32_t version;
    uint32_t from; /* a node's number */
    uint64_t from_life;
    uint64_t to_life;
    uint64_t number;   /* from 1; or 0 if it only acknowledges */
    uint64_t received; /* the last that its sender has of the other direction */
} sinew_packet_head;

typedef struct sinew_circuit {
    sinew_packet_head head;                         /* of its latest packet, with the latest `received` */
    void (*send)(void *user, sinew_blob *packet);   /* the packet is lent */
    void (*take)(void *user, sinew_packer *letter); /* so is the letter */
    void *user;

    sinew_buffer draft; /* letters that are in no packet yet */
    size_t letter_start;
    sinew_list kept; /* packets, owned, oldest first */
    size_t kept_bytes;
    size_t sent; /* of those */
    size_t sent_bytes;
    uint64_t resend_at;
    uint64_t patience;

    sinew_buffer unfinished; /* the start of a letter that is arriving */
    size_t unconfirmed;      /* bytes that have come since the other side was last told */
} sinew_circuit;

/* Write one letter through the packer, between these two. */
sinew_packer sinew_circuit_begin(sinew_circuit *circuit);
void sinew_circuit_end(sinew_circuit *circuit);

/* Sends the letters so far, in packets of at most `piece` bytes beside their heads. */
void sinew_circuit_flush(sinew_circuit *circuit, size_t piece, uint64_t now);

/* For a node's circuit to itself, instead: takes them. */
void sinew_circuit_loop_back(sinew_circuit *circuit);

void sinew_circuit_receive(sinew_circuit *circuit, const sinew_packet_head *head, const char *bytes, size_t size,
                           uint64_t now);

/* Every few tens of milliseconds: acknowledges, and sends again. */
void sinew_circuit_tend(sinew_circuit *circuit, uint64_t now);

/* Bytes that have not been acknowledged, and how long the oldest have waited. */
size_t sinew_circuit_backlog(const sinew_circuit *circuit);
uint64_t sinew_circuit_lag(const sinew_circuit *circuit, uint64_t now);

void sinew_circuit_free(sinew_circuit *circuit);
