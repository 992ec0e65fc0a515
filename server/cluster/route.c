/* Commands on their way out, and the changes of owner. */
#include "server/cluster/route.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/cluster/command_letters.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

void sinew_trips_add(sinew_trips *trips, sinew_trip *trip) {
    trip->next = NULL;
    if (trips->first)
        trips->last->next = trip;
    else
        trips->first = trip;
    trips->last = trip;
}

static sinew_trip *take_first(sinew_trips *trips) {
    sinew_trip *trip = trips->first;
    trips->first = trip->next;
    return trip;
}

static void put_before_waiting(sinew_route *route, sinew_trips trips) {
    while (route->waiting.first)
        sinew_trips_add(&trips, take_first(&route->waiting));
    route->waiting = trips;
}

/* A call has waited for that already. The operator's scene should too, but must not hold the room's clients up long. */
static bool awaits_catalog(sinew_cluster *cluster, const sinew_trip *trip) {
    return sinew_command_is(trip->command, "room.replace") && !trip->command->ticket &&
           sinew_cluster_now() < trip->since + cluster->settings.lease_ms / 8 && !sinew_catalog_is_settled(cluster);
}

/* Lists the commands of the first batch that waits. False if the catalog lacks one of their rigs as yet. */
static bool gather_batch(sinew_shared_room *room, sinew_batch_head *head, sinew_list *commands) {
    const sinew_trip *first = room->route.waiting.first;
    *head = (sinew_batch_head){first->command->caller, room->route.last_serial + 1};
    for (const sinew_trip *trip = first; trip; trip = trip->next) {
        if (trip != first && (!trip->command->follows || trip->command->caller != head->caller))
            break;
        if (!sinew_catalog_covers(room, trip->command, &head->revision) || awaits_catalog(room->cluster, trip))
            return false;
        sinew_list_add(commands, trip->command);
    }
    head->count = commands->count;
    head->waited_ms = sinew_cluster_now() - first->since;
    return true;
}

static void send_waiting(sinew_shared_room *room) {
    sinew_route *route = &room->route;
    sinew_list commands = {0};
    sinew_batch_head head;
    for (; route->owner && route->waiting.first && gather_batch(room, &head, &commands); commands.count = 0) {
        sinew_packer p = sinew_letter_begin(route->owner, SINEW_LETTER_COMMANDS, room->id, route->fence);
        sinew_batch_write(&p, &head, &commands);
        sinew_letter_end(route->owner);
        for (size_t i = 0; i < head.count; i++) {
            sinew_trip *trip = take_first(&route->waiting);
            trip->serial = ++route->last_serial;
            sinew_trips_add(&route->sent, trip);
        }
        if (head.caller != SINEW_SCENE_CALLER)
            sinew_roll_guest_of(&route->roll, head.caller);
    }
    sinew_list_free(&commands);
}

void sinew_route_submit(sinew_room_link *link, sinew_command_queue *commands) {
    sinew_shared_room *room = (sinew_shared_room *)link;
    uint64_t now = sinew_cluster_now();
    for (bool is_first = true; commands->first; is_first = false) {
        sinew_trip *trip = sinew_alloc(1, sizeof *trip);
        *trip = (sinew_trip){.command = sinew_command_queue_take(commands), .since = now};
        trip->command->follows = !is_first;
        sinew_trips_add(&room->route.waiting, trip);
    }
    send_waiting(room);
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
    send_waiting(room);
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
    static const sinew_error unsure = {
        SINEW_ERROR_BAD_STATE, "the room's owner was lost during this call, which may or may not have been made"};
    sinew_route *route = &room->route;
    route->owner = NULL;
    route->ownerless_since = sinew_cluster_now();
    /* Own commands that have not left are made anew with the others. */
    for (sinew_trip *trip = route->waiting.first; trip && trip->is_own; trip = route->waiting.first)
        free_trip(take_first(&route->waiting));
    sinew_trips again = {0};
    while (route->sent.first) {
        sinew_trip *trip = take_first(&route->sent);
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
        sinew_route_finish(room, take_first(&room->route.waiting), err);
}

static void refuse_for_want_of_owner(sinew_shared_room *room, uint64_t now) {
    sinew_error err;
    sinew_error_set(&err, SINEW_ERROR_BAD_STATE, "the room \"%s\" is not running: %s", room->name ? room->name : "",
                    !sinew_lease_is_held(room->cluster, now) ? "this node is out of touch with the broker"
                    : sinew_shared_room_owner(room)          ? "its owner has yet to restore it"
                                                             : "the cluster has no node that takes rooms");
    refuse_waiting(room, &err);
}

void sinew_route_tend(sinew_shared_room *room, uint64_t now) {
    static const sinew_error closed = {SINEW_ERROR_BAD_STATE, "the room has closed"};
    sinew_route *route = &room->route;
    if (route->owner) {
        send_waiting(room);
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
        free_trip(take_first(&route->waiting));
    sinew_roll_free(&route->roll);
    sinew_list_free(&route->receipts);
    sinew_outbox_free(&route->outbox);
}
