#include "server/api/topic.h"

#include <stdlib.h>

#include "protocol/memory.h"

/* Frames held behind a late answer, past which only notices are kept and the client skips ahead. */
static const size_t most_held_bytes = (size_t)4 << 20;

/* Writing to one more client costs about as much as this many more bytes. */
static const size_t bytes_like_a_write = (size_t)32 << 10;
/* A post that takes longer to write out than this many bytes do gives way to others. */
static const size_t most_prompt_bytes = (size_t)1 << 20;

static const size_t deliveries_per_look = 32; /* at the clock */

sinew_subscription *sinew_subscription_find(const sinew_client *client, uint64_t topic) {
    for (size_t i = 0; i < client->subscriptions.count; i++) {
        sinew_subscription *subscription = client->subscriptions.items[i];
        if (subscription->topic->id == topic)
            return subscription;
    }
    return NULL;
}

void sinew_subscription_end(sinew_subscription *subscription) {
    sinew_topic *topic = subscription->topic;
    sinew_list_remove(&subscription->client->subscriptions, subscription);
    size_t index = sinew_list_index(&topic->subscriptions, subscription);
    sinew_list_remove_at(&topic->subscriptions, index);
    subscription->client->server->lull.robot_streams -= subscription->urgent;
    subscription->client->last_feed = NULL;
    topic->unserved -= index < topic->unserved;
    if (topic->subscriptions.count == 0) {
        sinew_list_remove(&subscription->client->server->topics, topic);
        sinew_list_free(&topic->subscriptions);
        free(topic);
    }
    if (subscription->feed)
        sinew_feed_close(subscription->feed);
    sinew_outbox_free(&subscription->held);
    cJSON_Delete(subscription->stream);
    free(subscription);
}

static void hold(sinew_subscription *subscription, sinew_post post) {
    sinew_outbox *held = &subscription->held;
    bool crowded = held->bytes > most_held_bytes && held->posts[held->count - 1].kind == SINEW_POST_FRAME;
    if (crowded && post.kind == SINEW_POST_FRAME) {
        const sinew_post *skipped = &held->posts[--held->count];
        held->bytes -= skipped->blob->bytes.size;
        sinew_blob_release(skipped->blob);
        sinew_blob_release(skipped->base);
    }
    sinew_outbox_add(held, sinew_post_retain(&post));
}

static sinew_urgency urgency_of(const sinew_subscription *subscription, const sinew_blob *blob) {
    if (subscription->urgent)
        return SINEW_URGENT;
    size_t weight = subscription->topic->subscriptions.count * (blob->bytes.size + bytes_like_a_write);
    return weight > most_prompt_bytes ? SINEW_BULK : SINEW_PROMPT;
}

/* Returns whether the subscription still exists: a post of the kind CLOSED ends it. */
static bool deliver(sinew_subscription *subscription, const sinew_post *post) {
    if (subscription->gate) {
        hold(subscription, *post);
    } else if (post->kind == SINEW_POST_FRAME) {
        sinew_feed_set_urgency(subscription->feed, urgency_of(subscription, post->blob));
        sinew_feed_offer(subscription->feed, post->blob, post->base, post->tick);
    } else if (post->kind == SINEW_POST_NOTICE) {
        if (subscription->feed)
            sinew_feed_drop_waiting(subscription->feed);
        sinew_connection_send_as(subscription->client->connection, post->blob, urgency_of(subscription, post->blob));
    } else {
        if (subscription->feed) {
            cJSON *params = cJSON_CreateObject();
            cJSON_AddNumberToObject(params, "stream", post->topic);
            sinew_client_notify(subscription->client, "stream.closed", params);
        }
        sinew_subscription_end(subscription);
        return false;
    }
    return true;
}

/* Each viewer's state is three pointers deep, and has left the cache since the last frame. */
static void prefetch_next(const sinew_topic *topic) {
    sinew_subscription *const *next = (sinew_subscription *const *)topic->subscriptions.items + topic->unserved;
    if (topic->unserved < 6)
        return;
    __builtin_prefetch(next[-6]);
    __builtin_prefetch(next[-4]->feed);
    if (next[-2]->feed)
        sinew_feed_prefetch(next[-2]->feed);
}

bool sinew_topic_take_post(sinew_server *server, const sinew_post *post, uint64_t deadline) {
    sinew_topic *topic = sinew_list_find_id(&server->topics, post->topic);
    if (!topic)
        return true;
    if (!topic->fanning_out)
        topic->unserved = topic->subscriptions.count;
    topic->fanning_out = true;
    /* Backwards, as subscriptions may end on the way, and the topic with the last of them. */
    for (size_t done = 1; topic->unserved > 1; done++) {
        prefetch_next(topic);
        deliver(topic->subscriptions.items[--topic->unserved], post);
        if (done % deliveries_per_look == 0 && uv_hrtime() >= deadline)
            return false;
    }
    topic->fanning_out = false;
    if (topic->unserved == 1)
        deliver(topic->subscriptions.items[--topic->unserved], post);
    return true;
}

static sinew_subscription *subscribe(sinew_client *client, uint32_t id) {
    sinew_server *server = client->server;
    sinew_topic *topic = sinew_list_find_id(&server->topics, id);
    if (!topic) {
        topic = sinew_alloc(1, sizeof *topic);
        topic->id = id;
        sinew_list_insert(&server->topics, sinew_list_place_of_id(&server->topics, id), topic);
    }
    sinew_subscription *subscription = sinew_alloc(1, sizeof *subscription);
    subscription->client = client;
    subscription->topic = topic;
    sinew_list_add(&topic->subscriptions, subscription);
    sinew_list_add(&client->subscriptions, subscription);
    return subscription;
}

void sinew_subscriptions_update(sinew_client *client, const sinew_exchange *exchange, sinew_command *command) {
    sinew_membership *change = &command->membership;
    /* Joining again starts afresh, with the new window. */
    sinew_subscription *old = sinew_subscription_find(client, change->joined ? change->joined : change->left);
    if (old)
        sinew_subscription_end(old);
    if (!change->joined || !client->connection)
        return;

    sinew_subscription *subscription = subscribe(client, change->joined);
    subscription->gate = exchange;
    subscription->stream = change->stream;
    change->stream = NULL;
    if (subscription->stream)
        subscription->feed = sinew_feed_open(client->connection, change->binary, change->window);
    subscription->urgent = change->urgent;
    client->server->lull.robot_streams += change->urgent;
    if (change->greeting)
        hold(subscription, (sinew_post){.kind = SINEW_POST_NOTICE, .topic = change->joined, .blob = change->greeting});
}

void sinew_subscriptions_release(sinew_client *client, const sinew_exchange *exchange) {
    for (size_t i = client->subscriptions.count; i-- > 0;) {
        sinew_subscription *subscription = client->subscriptions.items[i];
        if (subscription->gate != exchange)
            continue;
        sinew_outbox held = subscription->held;
        subscription->held = (sinew_outbox){0};
        subscription->gate = NULL;
        bool open = true;
        for (size_t at = 0; open && at < held.count; at++)
            open = deliver(subscription, &held.posts[at]);
        sinew_outbox_free(&held);
    }
}
