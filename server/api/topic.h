/* Fans a room's posts out to the clients that have subscribed. A topic is a stream, or the changes of one room. */
#pragma once

#include "server/api/client.h"
#include "server/net/feed.h"

typedef struct sinew_topic {
    uint32_t id;              /* first, for sinew_list_find_id */
    sinew_list subscriptions; /* of sinew_subscription, owned; never empty */
    bool fanning_out;
    size_t unserved; /* meanwhile, the first so many subscriptions have yet to get the post */
} sinew_topic;

typedef struct sinew_subscription {
    sinew_client *client;
    sinew_topic *topic;
    sinew_feed *feed; /* NULL unless it is a stream */
    cJSON *stream;    /* owned: its description; likewise */
    bool urgent;      /* it is a robot's */

    /* A client must learn of a subscription before it gets anything by it. In a batch the answer may be late, so until
     * that exchange has ended, posts are held here. */
    const sinew_exchange *gate;
    sinew_outbox held;
} sinew_subscription;

/* Delivers a notice, a frame or the end of a topic. If that is not done by `deadline`, a time of uv_hrtime, it returns
 * false, and must be given the same post again before the topic's next. */
bool sinew_topic_take_post(sinew_server *server, const sinew_post *post, uint64_t deadline);

/* Joins or leaves a topic, if the answered command says so. */
void sinew_subscriptions_update(sinew_client *client, const sinew_exchange *exchange, sinew_command *command);

/* Delivers what was held until `exchange` had been answered. */
void sinew_subscriptions_release(sinew_client *client, const sinew_exchange *exchange);

/* NULL if the client has none to that topic. */
sinew_subscription *sinew_subscription_find(const sinew_client *client, uint64_t topic);
void sinew_subscription_end(sinew_subscription *subscription);
