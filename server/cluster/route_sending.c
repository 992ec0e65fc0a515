/* Commands on their way out. One that must wait for its rigs holds up only its own caller's later ones. */
#include "protocol/memory.h"
#include "server/cluster/command_letters.h"
#include "server/cluster/node.h"
#include "server/cluster/shared_room.h"

/* A call has waited for that already. The operator's scene should too, though not for a node that is slow. */
static bool awaits_catalog(sinew_cluster *cluster, const sinew_trip *trip) {
    return !trip->command->ticket && sinew_command_is(trip->command, "room.replace") &&
           sinew_cluster_now() < trip->since + cluster->settings.lease_ms / 8 && !sinew_catalog_is_settled(cluster);
}

/* Moves the first batch that waits into `batch`. */
static void take_batch(sinew_trips *waiting, sinew_trips *batch) {
    uint64_t caller = waiting->first->command->caller;
    do
        sinew_trips_add(batch, sinew_trips_take(waiting));
    while (waiting->first && waiting->first->command->follows && waiting->first->command->caller == caller);
}

/* Refuses those whose rigs the broker would not take. Returns whether the rest can go. */
static bool prepare(sinew_shared_room *room, sinew_trips *batch, uint64_t *revision) {
    static const sinew_error refused = {SINEW_ERROR_BAD_STATE, "the broker has no space for a rig that it needs"};
    sinew_trips kept = {0};
    bool can_go = true;
    while (batch->first) {
        sinew_trip *trip = sinew_trips_take(batch);
        sinew_cover cover = sinew_catalog_cover(room, trip->command, !trip->has_been_looked_at, revision);
        trip->has_been_looked_at = true;
        can_go = can_go && cover != SINEW_COVER_PENDING && !awaits_catalog(room->cluster, trip);
        if (cover == SINEW_COVER_REFUSED)
            sinew_route_finish(room, trip, &refused);
        else
            sinew_trips_add(&kept, trip);
    }
    *batch = kept;
    return can_go;
}

static void send_batch(sinew_shared_room *room, sinew_trips *batch, uint64_t revision) {
    sinew_route *route = &room->route;
    sinew_batch_head head = {batch->first->command->caller, route->last_serial + 1, .revision = revision,
                             .waited_ms = sinew_cluster_now() - batch->first->since};
    sinew_list commands = {0};
    for (sinew_trip *trip = batch->first; trip; trip = trip->next) {
        trip->serial = ++route->last_serial;
        sinew_list_add(&commands, trip->command);
    }
    head.count = commands.count;
    sinew_packer p = sinew_letter_begin(route->owner, SINEW_LETTER_COMMANDS, room->id, route->fence);
    sinew_batch_write(&p, &head, &commands);
    sinew_letter_end(route->owner);
    sinew_list_free(&commands);
    sinew_trips_join(&route->sent, batch);
    if (head.caller != SINEW_SCENE_CALLER)
        sinew_roll_guest_of(&route->roll, head.caller);
}

void sinew_route_send(sinew_shared_room *room) {
    sinew_route *route = &room->route;
    if (!route->owner || route->owner->is_gone || route->owner->is_deaf)
        return;
    sinew_trips held = {0};
    sinew_roll held_callers = {0};
    while (route->waiting.first) {
        uint64_t caller = route->waiting.first->command->caller;
        uint64_t revision = 0;
        sinew_trips batch = {0};
        take_batch(&route->waiting, &batch);
        if ((held.first && sinew_roll_find_guest(&held_callers, caller)) || !prepare(room, &batch, &revision)) {
            sinew_roll_guest_of(&held_callers, caller);
            sinew_trips_join(&held, &batch);
        } else if (batch.first) {
            send_batch(room, &batch, revision);
        }
    }
    route->waiting = held;
    sinew_roll_free(&held_callers);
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
    sinew_route_send(room);
}
