/* One of JetStream's streams: numbered messages, each under a subject. All of these block, and may run on any thread.
 *
 * It is read by direct gets and not through a consumer, which would have to outlive the loss of its server. A replica
 * that answers may lag, so whatever must be true is written on condition of what was last there. */
#pragma once

#include "protocol/buffer.h"
#include "server/cluster/broker.h"

typedef enum sinew_shelf_kind {
    SINEW_SHELF_BUCKET,  /* a key-value bucket */
    SINEW_SHELF_OBJECTS, /* an object store */
    SINEW_SHELF_LOG,
} sinew_shelf_kind;

typedef struct sinew_shelf {
    sinew_broker *broker;
    sinew_subject name; /* with the cluster's */
    sinew_subject stream;
    sinew_subject prefix; /* of its subjects; those below are given without it */
    int64_t patience_ms;  /* for one request */
} sinew_shelf;

/* Makes the stream if it is new. A broker that is still starting gets some seconds. */
bool sinew_shelf_open(sinew_shelf *shelf, sinew_broker *broker, sinew_shelf_kind kind, const char *name,
                      sinew_error *err);

/* Whether it has copies on several servers of NATS 2.9. False if the broker does not say. */
bool sinew_shelf_has_frail_copies(const sinew_shelf *shelf);

typedef enum sinew_outcome {
    SINEW_DONE,
    SINEW_NONE,   /* there is no such message; or, for a write, the subject's last is not the one expected */
    SINEW_FAILED, /* `err` says why. A write may have been made all the same */
} sinew_outcome;

#define SINEW_WHATEVER_IS_THERE UINT64_MAX

typedef struct sinew_writing {
    const char *subject;
    const void *bytes;
    size_t size;
    uint64_t after;        /* the number of the subject's last message, 0 for none, or SINEW_WHATEVER_IS_THERE */
    const char *header[2]; /* a key and its value, or NULL */
} sinew_writing;

/* If the broker has refused it for want of space, the code of `err` is SINEW_ERROR_LIMIT. */
sinew_outcome sinew_shelf_write(const sinew_shelf *shelf, const sinew_writing *writing, uint64_t *number,
                                sinew_error *err);

/* The first gives the next message after that number whose subject matches. The second gives the subject's last, from
 * the stream's leader, which lags only while it is being replaced. The caller destroys `message`. */
sinew_outcome sinew_shelf_next(const sinew_shelf *shelf, const char *subject, uint64_t after, natsMsg **message,
                               sinew_error *err);
sinew_outcome sinew_shelf_last(const sinew_shelf *shelf, const char *subject, natsMsg **message, sinew_error *err);

/* Without the shelf's prefix; lent. */
const char *sinew_shelf_subject(const sinew_shelf *shelf, const natsMsg *message);

/* The first deletes a message, and says whether the broker answered. The second deletes a subject's between two
 * numbers, as far as it can. Neither purges, as NATS 2.9.10 goes on counting what a purge by subject has freed, and in
 * time is full. */
bool sinew_shelf_delete(const sinew_shelf *shelf, uint64_t number);
void sinew_shelf_clear(const sinew_shelf *shelf, const char *subject, uint64_t after, uint64_t last);

/* Adds the subjects that have messages, for the caller to free, and gives the number of the stream's last. */
bool sinew_shelf_list(const sinew_shelf *shelf, sinew_list *subjects, uint64_t *last, sinew_error *err);
