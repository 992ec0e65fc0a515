/* The changes of owner, and what becomes of commands meanwhile. */
#include "server/cluster/route.h"

#include <stdlib.h>

#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

static const sinew_error unsure = {SINEW_ERROR_BAD_STATE,
                                   "the room's owner was lost during this call, which may or may not have been made"};

void sinew_trips_add(sinew_trips *trips, sinew_trip *trip) {
    trip->next = NULL;
    if (trips->first)
        trips->last->next = trip;
    else
        trips->first = trip;
    trips->last = trip;
}

sinew_trip *sinew_trips_take(sinew_trips *trips) {
    sinew_trip *trip = trips->first;
    trips->first = trip->next;
    return trip;
}

void sinew_trips_join(sinew_trips *trips, sinew_trips *more) {
    while (more->first)
        sinew_trips_add(trips, sinew_trips_take(more));
}

static void put_before_waiting(sinew_route *route, sinew_trips trips) {
    sinew_trips_join(&trips, &route->waiting);
    route->waiting = trips;
}

void sinew_route_close(sinew_room_link *link) {
    sinew_route *route = &((sinew_shared_room *)link)->route;
    route->is_open = false;
    route->closed_at = sinew_cluster_now();
}

static void attach_to_heir(sinew_shared_room *room) {
    sinew_route *route = &room->route;
    if (route->owner || !route->heir)
        return;
    route->owner = route->heir;
    route->fence = route->heirs_fence;
    route->heir = NULL;

    sinew_list guests = {0};
    sinew_roll_list_guests(&route->roll, &guests);
    sinew_packer p = sinew_letter_begin(route->owner, SINEW_LETTER_ATTACH, room->id, route->fence);
    sinew_pack_count(&p, guests.count);
    for (size_t i = 0; i < guests.count; i++)
        sinew_pack_whole(&p, ((const sinew_roll_guest *)guests.items[i])->client, UINT64_MAX);
    sinew_letter_end(route->owner);
    sinew_list_free(&guests);

    sinew_trips rejoins = {0};
    sinew_route_list_rejoins(room, &rejoins);
    put_before_waiting(route, rejoins);
    sinew_route_send(room);
}

/* The same fence comes again after this node's own lease has run out. */
void sinew_route_take_offer(sinew_shared_room *room, sinew_peer *from, uint64_t fence) {
    sinew_route *route = &room->route;
    if (fence < route->heirs_fence)
        return;
    route->heir = from;
    route->heirs_fence = fence;
    attach_to_heir(room);
}

/* Whether it does no harm if the lost owner has applied it too. */
static bool may_repeat(const sinew_command *command) {
    return command->method->spec.effect == SINEW_EFFECT_READ || sinew_command_is(command, "client.leave") ||
           sinew_command_is(command, "robot.stop");
}

static void free_trip(sinew_trip *trip) {
    sinew_command_free(trip->command);
    free(trip);
}

/* If it `is_clean`, the owner applied none of the commands that it left unanswered. */
static void lose_owner(sinew_shared_room *room, bool is_clean) {
    sinew_route *route = &room->route;
    route->owner = NULL;
    route->ownerless_since = sinew_cluster_now();
    /* Own commands that have not left are made anew with the others. */
    for (sinew_trip *trip = route->waiting.first; trip && trip->is_own; trip = route->waiting.first)
        free_trip(sinew_trips_take(&route->waiting));
    sinew_trips again = {0};
    while (route->sent.first) {
        sinew_trip *trip = sinew_trips_take(&route->sent);
        trip->has_been_looked_at = false;
        if (trip->is_own)
            free_trip(trip);
        else if (is_clean || may_repeat(trip->command))
            sinew_trips_add(&again, trip);
        else
            sinew_route_finish(room, trip, &unsure);
    }
    put_before_waiting(route, again);
    sinew_route_note_stored(room, UINT64_MAX, &unsure);
    attach_to_heir(room);
}

void sinew_route_lose_peer(sinew_shared_room *room, const sinew_peer *peer) {
    sinew_route *route = &room->route;
    if (route->heir == peer || room->cluster->lease.life == 0)
        route->heir = NULL;
    if (route->owner == peer)
        lose_owner(room, false);
}

static void take_stored(sinew_shared_room *room, sinew_packer *letter) {
    uint64_t changes = sinew_pack_whole(letter, 0, UINT64_MAX);
    char *cause = sinew_pack_text(letter, NULL);
    sinew_error loss;
    if (cause)
        sinew_error_set(&loss, SINEW_ERROR_INTERNAL,
                        "the change was made, but could not be stored, so the loss of a node may undo it: %s", cause);
    sinew_route_note_stored(room, changes, cause ? &loss : NULL);
    free(cause);
}

void sinew_route_take_letter(sinew_shared_room *room, const sinew_peer *from, uint64_t fence, sinew_letter_kind kind,
                             sinew_packer *letter) {
    sinew_route *route = &room->route;
    if (kind == SINEW_LETTER_RELEASED && from == route->heir && fence == route->heirs_fence)
        route->heir = NULL;
    if (from != route->owner || fence != route->fence)
        return;
    if (kind == SINEW_LETTER_POST)
        sinew_route_take_post(room, letter);
    else if (kind == SINEW_LETTER_ANSWER)
        sinew_route_take_answer(room, letter);
    else if (kind == SINEW_LETTER_STORED)
        take_stored(room, letter);
    else
        lose_owner(room, sinew_pack_bool(letter, false));
}

static void refuse_waiting(sinew_shared_room *room, const sinew_error *err) {
    while (room->route.waiting.first)
        sinew_route_finish(room, sinew_trips_take(&room->route.waiting), err);
}

static void refuse_for_want_of_owner(sinew_shared_room *room, uint64_t now) {
    sinew_error err;
    sinew_error_set(&err, SINEW_ERROR_BAD_STATE, "the room \"%s\" is not running: %s", room->name ? room->name : "",
                    !sinew_lease_is_held(room->cluster, now) ? "this node is out of touch with the broker"
                    : sinew_shared_room_owner(room)          ? "its owner has yet to restore it"
                                                             : "the cluster has no node that takes rooms");
    refuse_waiting(room, &err);
}

/* It keeps its lease, so no other takes over. What the route needs for its own sake stays, for when it hears again. */
static void refuse_for_deaf_owner(sinew_shared_room *room, sinew_trips *trips, const sinew_error *err) {
    sinew_trips kept = {0};
    while (trips->first) {
        sinew_trip *trip = sinew_trips_take(trips);
        if (trip->command->ticket)
            sinew_route_finish(room, trip, err);
        else
            sinew_trips_add(&kept, trip);
    }
    *trips = kept;
}

void sinew_route_tend(sinew_shared_room *room, uint64_t now) {
    static const sinew_error closed = {SINEW_ERROR_BAD_STATE, "the room has closed"};
    sinew_route *route = &room->route;
    static const sinew_error silent = {SINEW_ERROR_BAD_STATE, "the room's owner does not answer this node"};
    if (route->owner && route->owner->is_deaf) {
        refuse_for_deaf_owner(room, &route->sent, &unsure);
        refuse_for_deaf_owner(room, &route->waiting, &silent);
        sinew_route_note_stored(room, UINT64_MAX, &unsure);
    } else if (route->owner) {
        sinew_route_send(room);
        sinew_route_post_late(room);
    } else if (!route->is_open && !room->is_listed) {
        refuse_waiting(room, &closed);
        sinew_route_close_topics(room);
    } else if (route->waiting.first && now > route->ownerless_since + sinew_cluster_patience(room->cluster)) {
        refuse_for_want_of_owner(room, now);
    }
}

bool sinew_route_is_busy(const sinew_route *route) {
    return route->waiting.first || route->sent.first || route->receipts.count > 0;
}

bool sinew_route_is_over(const sinew_route *route) {
    return !route->is_open && !route->owner && !sinew_route_is_busy(route) && route->roll.topics.count == 0;
}

static void close_mailbox(sinew_route *route) {
    if (route->mailbox)
        sinew_mailbox_close(route->mailbox);
    route->mailbox = NULL;
}

void sinew_route_stop(sinew_shared_room *room) {
    static const sinew_error stopping = {SINEW_ERROR_BAD_STATE, "the server is stopping"};
    refuse_waiting(room, &stopping);
    close_mailbox(&room->route);
}

void sinew_route_free(sinew_shared_room *room) {
    sinew_route *route = &room->route;
    close_mailbox(route);
    while (route->waiting.first)
        free_trip(sinew_trips_take(&route->waiting));
    sinew_roll_free(&route->roll);
    sinew_list_free(&route->receipts);
    sinew_outbox_free(&route->outbox);
}
