#include "server/cluster/courier.h"

#include <inttypes.h>
#include <stdlib.h>

#include "protocol/memory.h"

/* Past this, in either direction, packets are dropped, and their circuits send them again. */
static const size_t most_waiting_bytes = (size_t)64 << 20;

typedef struct departure {
    sinew_errand errand;
    sinew_courier *courier;
    uint32_t node;
    sinew_blob *packet;
} departure;

typedef struct arrival {
    sinew_errand errand;
    sinew_courier *courier;
    natsMsg *message;
} arrival;

static sinew_subject address_of(const sinew_courier *courier, uint32_t node) {
    return sinew_subject_of("%s_nodes.%" PRIu32, courier->broker.settings->name, node);
}

static void publish(sinew_errand *errand) {
    departure *leaving = (departure *)errand;
    sinew_courier *courier = leaving->courier;
    const sinew_buffer *bytes = &leaving->packet->bytes;
    natsConnection_Publish(courier->broker.connection, address_of(courier, leaving->node).text, bytes->data,
                           (int)bytes->size);
    courier->outgoing -= bytes->size;
    sinew_blob_release(leaving->packet);
    free(leaving);
}

void sinew_courier_send(sinew_courier *courier, uint32_t node, sinew_blob *packet) {
    if (courier->outgoing > most_waiting_bytes || !courier->broker.is_connected)
        return;
    courier->outgoing += packet->bytes.size;
    courier->sent_bytes += packet->bytes.size;
    departure *leaving = sinew_alloc(1, sizeof *leaving);
    *leaving = (departure){{publish}, courier, node, sinew_blob_retain(packet)};
    sinew_errands_add(courier->errands, &leaving->errand);
}

static void hand_over(sinew_errand *errand) {
    arrival *come = (arrival *)errand;
    sinew_courier *courier = come->courier;
    size_t size = (size_t)natsMsg_GetDataLength(come->message);
    courier->incoming -= size;
    courier->received_bytes += size;
    if (courier->take)
        courier->take(courier->user, natsMsg_GetData(come->message), size);
    natsMsg_Destroy(come->message);
    free(come);
}

/* These two run on a thread of the library's. */

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *user) {
    (void)connection;
    (void)subscription;
    sinew_courier *courier = user;
    if (courier->incoming > most_waiting_bytes) {
        natsMsg_Destroy(message);
        return;
    }
    courier->incoming += (size_t)natsMsg_GetDataLength(message);
    arrival *come = sinew_alloc(1, sizeof *come);
    *come = (arrival){{.done = hand_over}, courier, message};
    sinew_errands_report(courier->errands, &come->errand);
}

static void on_unsubscribed(void *user) {
    uv_sem_post(&((sinew_courier *)user)->is_unsubscribed);
}

bool sinew_courier_start(sinew_courier *courier, uv_loop_t *loop, const sinew_cluster_settings *settings, uint32_t node,
                         void (*take)(void *user, const char *bytes, size_t size), void *user, sinew_error *err) {
    courier->take = take;
    courier->user = user;
    courier->errands = sinew_errands_start(loop, 1, "sinew-courier", err);
    if (!courier->errands || !sinew_broker_connect(&courier->broker, settings, "mail", err))
        return false;
    natsConnection *connection = courier->broker.connection;
    natsStatus status = natsConnection_Subscribe(&courier->subscription, connection, address_of(courier, node).text,
                                                 on_message, courier);
    if (status != NATS_OK)
        return sinew_broker_fail(status, err);
    if (uv_sem_init(&courier->is_unsubscribed, 0) != 0 ||
        natsSubscription_SetOnCompleteCB(courier->subscription, on_unsubscribed, courier) != NATS_OK)
        abort();
    status = natsConnection_Flush(connection);
    return status == NATS_OK || sinew_broker_fail(status, err);
}

void sinew_courier_stop(sinew_courier *courier) {
    courier->take = NULL;
    sinew_broker_close(&courier->broker);
    if (courier->subscription) {
        uv_sem_wait(&courier->is_unsubscribed);
        uv_sem_destroy(&courier->is_unsubscribed);
        natsSubscription_Destroy(courier->subscription);
    }
    sinew_errands_stop(courier->errands);
    sinew_broker_free(&courier->broker);
}
