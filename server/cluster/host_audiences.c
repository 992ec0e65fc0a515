/* The nodes that a host serves, and the posts that go to them: each once, however many clients a node has. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/take_questions.h"
#include "server/base/metrics.h"
#include "server/cluster/command_letters.h"
#include "server/cluster/host.h"
#include "server/cluster/node.h"

/* Past either, a node's frames are skipped, and it gets the newest once it has caught up. Nothing presses a manual
 * room. */
static const size_t largest_backlog = (size_t)16 << 20;
static const uint64_t longest_lag_ms = 250;

void sinew_host_greet(const sinew_host *host, sinew_peer *peer) {
    if (host->phase != SINEW_HOST_SERVING && host->phase != SINEW_HOST_BRAKING)
        return;
    sinew_letter_begin(peer, SINEW_LETTER_READY, host->id, host->fence);
    sinew_letter_end(peer);
}

sinew_audience *sinew_host_audience(const sinew_host *host, uint64_t life) {
    for (size_t i = 0; i < host->audiences.count; i++) {
        sinew_audience *audience = host->audiences.items[i];
        if (audience->peer->life == life)
            return audience;
    }
    return NULL;
}

/* Those of that node, or with 0 all, leave the room and the roll. Those in `staying`, if given, leave only the roll. */
static void see_off(sinew_host *host, sinew_roll *roll, uint32_t node, const sinew_roll *staying) {
    sinew_list guests = {0};
    sinew_roll_list_guests(roll, &guests);
    for (size_t i = 0; i < guests.count; i++) {
        uint64_t client = ((const sinew_roll_guest *)guests.items[i])->client;
        if (node != 0 && sinew_node_of_client(client) != node)
            continue;
        sinew_error cannot_fail;
        sinew_command *leave =
            sinew_command_new(sinew_room_method_find("client.leave"), NULL, client, NULL, &cannot_fail);
        sinew_roll_follow(roll, leave);
        if (host->link && !(staying && sinew_roll_find_guest(staying, client)))
            sinew_host_tell(host, leave);
        else
            sinew_command_free(leave);
    }
    sinew_list_free(&guests);
}

void sinew_host_attach(sinew_host *host, sinew_peer *from, sinew_packer *letter) {
    if (sinew_host_audience(host, from->life))
        return;
    sinew_audience *audience = sinew_alloc(1, sizeof *audience);
    audience->peer = from;
    sinew_list_add(&host->audiences, audience);
    for (size_t left = sinew_pack_count(letter, 0); left > 0; left--) {
        uint64_t client = sinew_pack_whole(letter, 0, UINT64_MAX);
        if (client != 0)
            sinew_roll_guest_of(&audience->roll, client);
    }
    see_off(host, &host->inherited, from->node, &audience->roll);
}

static void free_audience(sinew_audience *audience) {
    sinew_roll_free(&audience->roll);
    free(audience);
}

void sinew_host_lose_peer(sinew_host *host, const sinew_peer *peer) {
    sinew_audience *audience = sinew_host_audience(host, peer->life);
    if (!audience)
        return;
    see_off(host, &audience->roll, 0, NULL);
    sinew_list_remove(&host->audiences, audience);
    free_audience(audience);
}

void sinew_host_free_audiences(sinew_host *host) {
    for (size_t i = 0; i < host->audiences.count; i++)
        free_audience(host->audiences.items[i]);
    sinew_list_free(&host->audiences);
    sinew_roll_free(&host->inherited);
}

static void write_post(const sinew_host *host, sinew_peer *to, sinew_post post, sinew_frame_role role) {
    sinew_packer p = sinew_letter_begin(to, SINEW_LETTER_POST, host->id, host->fence);
    sinew_post_pack(&p, &post, role);
    sinew_letter_end(to);
}

static void write_frame(const sinew_host *host, sinew_peer *to, sinew_roll_topic *topic, const sinew_post *frame) {
    bool is_key = frame->base == frame->blob;
    if (frame->base && frame->base != topic->base) {
        if (!is_key)
            write_post(host, to, (sinew_post){SINEW_POST_FRAME, topic->id, .blob = frame->base},
                       SINEW_FRAME_MISSED_KEY);
        sinew_blob_release(topic->base);
        topic->base = sinew_blob_retain(frame->base);
    }
    sinew_frame_role role = frame->base ? SINEW_FRAME_FOLLOWS_KEY : SINEW_FRAME_PLAIN;
    write_post(host, to, *frame, is_key ? SINEW_FRAME_KEY : role);
}

static bool is_behind(const sinew_host *host, const sinew_peer *peer) {
    if (sinew_circuit_backlog(&peer->circuit) > largest_backlog)
        return true;
    if (sinew_circuit_lag(&peer->circuit, sinew_cluster_now()) <= longest_lag_ms)
        return false;
    const sinew_room_handle *handle = sinew_shared_room_handle(host->room);
    return !handle || !handle->manual;
}

static void send_post(const sinew_host *host, sinew_audience *audience, const sinew_post *post) {
    sinew_roll_topic *topic = sinew_roll_find_topic(&audience->roll, post->topic);
    if (!topic)
        return;
    bool is_frame = post->kind == SINEW_POST_FRAME;
    bool must_wait = is_frame && is_behind(host, audience->peer);
    if (is_frame && topic->late.blob)
        sinew_metric_add(SINEW_METRIC_FRAMES_SKIPPED, (int64_t)topic->members);
    sinew_roll_keep_late(topic, must_wait ? post : NULL);
    if (!is_frame)
        write_post(host, audience->peer, *post, SINEW_FRAME_PLAIN);
    else if (!must_wait)
        write_frame(host, audience->peer, topic, post);
    if (post->kind == SINEW_POST_CLOSED)
        sinew_roll_close_topic(&audience->roll, post->topic);
}

void sinew_host_tend_audiences(sinew_host *host, uint64_t now) {
    if (host->inherited.guests.count > 0 && now >= host->inherited_until)
        see_off(host, &host->inherited, 0, NULL);
    for (size_t i = 0; i < host->audiences.count; i++) {
        const sinew_audience *audience = host->audiences.items[i];
        for (size_t at = 0; at < audience->roll.topics.count; at++) {
            sinew_roll_topic *topic = audience->roll.topics.items[at];
            if (!topic->late.blob || is_behind(host, audience->peer))
                continue;
            write_frame(host, audience->peer, topic, &topic->late);
            sinew_roll_keep_late(topic, NULL);
        }
    }
}

static void take_answer(sinew_host *host, sinew_post *post) {
    const sinew_command *command = post->command;
    sinew_server *server = host->cluster->server;
    if (!command->ticket) {
        if (host->room && command == host->restoring)
            sinew_host_finish_restoring(host, command);
    } else if (!sinew_takes_hold_answer(server, post, sinew_host_answer) &&
               !sinew_takes_hold_question(server, post, sinew_host_answer)) {
        sinew_host_answer(post->command);
    }
}

bool sinew_host_take_post(void *user, sinew_post *post, uint64_t deadline) {
    (void)deadline;
    sinew_host *host = user;
    if (post->kind == SINEW_POST_ANSWER) {
        take_answer(host, post);
    } else if (post->kind == SINEW_POST_CHANGES) {
        sinew_list_add(&host->unstored, post->changes);
        post->changes = NULL;
        host->newest++;
    } else if (host->phase != SINEW_HOST_CLOSING || host->is_removed) {
        /* A room that only moves says too that it has gone, which no one must hear. */
        for (size_t i = 0; i < host->audiences.count; i++)
            send_post(host, host->audiences.items[i], post);
    }
    return true;
}
