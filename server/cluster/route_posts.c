/* What a room's owner sends back, on its way to this node's clients. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/held_answers.h"
#include "server/base/metrics.h"
#include "server/cluster/command_letters.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

typedef struct receipt {
    uint64_t changes;
    sinew_exchange *exchange; /* NULL for one of the server's own commands */
} receipt;

/* By way of a mailbox, so that a long fan-out gives way to others as that of a room on this node would. */
void sinew_route_post(sinew_shared_room *room, sinew_post post, bool is_urgent) {
    sinew_route *route = &room->route;
    if (!route->mailbox)
        route->mailbox = sinew_runtime_open_mailbox(room->cluster->runtime);
    sinew_outbox_add(&route->outbox, post);
    sinew_mailbox_send(route->mailbox, &route->outbox, is_urgent);
}

void sinew_route_finish(sinew_shared_room *room, sinew_trip *trip, const sinew_error *err) {
    sinew_command *command = trip->command;
    if (err)
        command->error = *err;
    sinew_route_follow(room, trip);
    /* The server would log that its own command failed, though its room has merely gone. */
    if (trip->is_own || (!command->ticket && !room->route.is_open))
        sinew_command_free(command);
    else
        sinew_route_post(room, (sinew_post){SINEW_POST_ANSWER, .command = command}, false);
    free(trip);
}

/* It is nearly always the first. NULL if there is none. */
static sinew_trip *take_sent(sinew_trips *sent, uint64_t serial) {
    sinew_trip *before = NULL;
    sinew_trip *trip = sent->first;
    for (; trip && trip->serial != serial; trip = trip->next)
        before = trip;
    if (trip && before)
        before->next = trip->next;
    else if (trip)
        sent->first = trip->next;
    if (trip && trip == sent->last)
        sent->last = before;
    return trip;
}

void sinew_route_take_answer(sinew_shared_room *room, sinew_packer *letter) {
    static const sinew_error unreadable = {SINEW_ERROR_INTERNAL, "the answer of the room's owner could not be read"};
    sinew_trip *trip = take_sent(&room->route.sent, sinew_pack_whole(letter, 0, UINT64_MAX));
    if (!trip)
        return;
    uint64_t awaits = sinew_pack_whole(letter, 0, UINT64_MAX);
    sinew_answer_pack(letter, trip->command);
    if (awaits != 0) {
        const sinew_call *call = trip->command->ticket;
        receipt *due = sinew_alloc(1, sizeof *due);
        *due = (receipt){awaits, call ? call->exchange : NULL};
        sinew_list_add(&room->route.receipts, due);
        if (call)
            sinew_exchange_await_storing(call->exchange);
    }
    if (letter->broken)
        trip->command->membership.joined = 0;
    sinew_route_finish(room, trip, letter->broken ? &unreadable : NULL);
}

void sinew_route_note_stored(sinew_shared_room *room, uint64_t changes, const sinew_error *loss) {
    sinew_list *receipts = &room->route.receipts;
    sinew_list done = {0};
    while (done.count < receipts->count && ((const receipt *)receipts->items[done.count])->changes <= changes)
        sinew_list_add(&done, receipts->items[done.count]);
    sinew_list_remove_all(receipts, &done);
    for (size_t i = 0; i < done.count; i++) {
        receipt *due = done.items[i];
        if (due->exchange)
            sinew_exchange_note_stored(due->exchange, loss);
        free(due);
    }
    sinew_list_free(&done);
}

static bool is_behind(const sinew_route *route) {
    return route->mailbox && sinew_mailbox_is_full(route->mailbox);
}

/* Takes `frame`. */
static void take_frame(sinew_shared_room *room, sinew_roll_topic *topic, sinew_post frame, sinew_frame_role role) {
    if (role == SINEW_FRAME_KEY || role == SINEW_FRAME_MISSED_KEY) {
        sinew_blob_release(topic->base);
        topic->base = sinew_blob_retain(frame.blob);
    }
    if (role != SINEW_FRAME_PLAIN && topic->base)
        frame.base = sinew_blob_retain(topic->base);
    if (role == SINEW_FRAME_MISSED_KEY) {
        sinew_post_free(&frame);
        return;
    }
    topic->tick = frame.tick;
    if (topic->late.blob)
        sinew_metric_add(SINEW_METRIC_FRAMES_SKIPPED, (int64_t)topic->members);
    sinew_roll_keep_late(topic, NULL);
    if (is_behind(&room->route))
        topic->late = frame;
    else
        sinew_route_post(room, frame, topic->is_urgent);
}

void sinew_route_take_post(sinew_shared_room *room, sinew_packer *letter) {
    sinew_route *route = &room->route;
    sinew_post post = {0};
    sinew_frame_role role = sinew_post_pack(letter, &post, SINEW_FRAME_PLAIN);
    post.topic = post.topic == route->owners_watch ? route->watch : post.topic;
    sinew_roll_topic *topic = letter->broken ? NULL : sinew_roll_find_topic(&route->roll, post.topic);
    if (!topic || (post.kind == SINEW_POST_FRAME && !topic->request)) {
        sinew_post_free(&post);
    } else if (post.kind == SINEW_POST_FRAME) {
        take_frame(room, topic, post, role);
    } else {
        sinew_roll_keep_late(topic, NULL);
        sinew_route_post(room, post, topic->is_urgent);
        if (post.kind == SINEW_POST_CLOSED)
            sinew_roll_close_topic(&route->roll, post.topic);
    }
}

void sinew_route_post_late(sinew_shared_room *room) {
    const sinew_list *topics = &room->route.roll.topics;
    for (size_t i = 0; i < topics->count && !is_behind(&room->route); i++) {
        sinew_roll_topic *topic = topics->items[i];
        if (topic->late.blob)
            sinew_route_post(room, topic->late, topic->is_urgent);
        topic->late = (sinew_post){0};
    }
}
