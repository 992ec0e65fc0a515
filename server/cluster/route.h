/* A node's way to a room, whoever owns it. It sends its clients' commands in order, keeps them while there is no owner,
 * and sets their streams up again with the next. It hears one owner at a time, and never an earlier after a later. */
#pragma once

#include "server/cluster/letters.h"
#include "server/cluster/roll.h"
#include "server/runtime/mailbox.h"
#include "server/runtime/room_link.h"

typedef struct sinew_shared_room sinew_shared_room;

/* A command that has not been answered. */
typedef struct sinew_trip {
    struct sinew_trip *next;
    sinew_command *command; /* owned */
    uint64_t serial;        /* once it is sent */
    uint64_t since;
    bool has_been_looked_at; /* for its rigs */
    bool is_own;             /* the route made it, to set something up again */
} sinew_trip;

typedef struct sinew_trips {
    sinew_trip *first;
    sinew_trip *last;
} sinew_trips;

typedef struct sinew_route {
    bool is_open; /* the server has it as a link */
    uint64_t closed_at;

    sinew_peer *owner; /* or NULL */
    uint64_t fence;    /* of that one, or the last */
    uint64_t ownerless_since;
    sinew_peer *heir; /* a later owner, which must wait until this one is done or dead; or NULL */
    uint64_t heirs_fence;

    sinew_trips waiting;
    sinew_trips sent;
    uint64_t last_serial;
    sinew_list receipts; /* owned, oldest first: of changes that have been made, and not yet stored */

    sinew_roll roll;
    uint32_t watch;        /* the topic that this node's watchers have, whoever owns the room */
    uint32_t owners_watch; /* and the owner's id for it */
    sinew_mailbox *mailbox;
    sinew_outbox outbox; /* empty between calls */
} sinew_route;

/* These two fill a shared room's link. */
void sinew_route_submit(sinew_room_link *link, sinew_command_queue *commands);
void sinew_route_close(sinew_room_link *link);

void sinew_route_take_offer(sinew_shared_room *room, sinew_peer *from, uint64_t fence);
void sinew_route_take_letter(sinew_shared_room *room, const sinew_peer *from, uint64_t fence, sinew_letter_kind kind,
                             sinew_packer *letter);
void sinew_route_lose_peer(sinew_shared_room *room, const sinew_peer *peer);
void sinew_route_tend(sinew_shared_room *room, uint64_t now);

/* Whether a command has yet to be answered, or its change stored. */
bool sinew_route_is_busy(const sinew_route *route);

/* Whether it is closed, and has nothing more to do. */
bool sinew_route_is_over(const sinew_route *route);

/* Once it has no owner: refuses what waits, and posts no more. */
void sinew_route_stop(sinew_shared_room *room);
void sinew_route_free(sinew_shared_room *room);

/* The rest are inside the route. */

void sinew_trips_add(sinew_trips *trips, sinew_trip *trip);
sinew_trip *sinew_trips_take(sinew_trips *trips);
/* Leaves `more` empty. */
void sinew_trips_join(sinew_trips *trips, sinew_trips *more);

/* Sends what waits and can go. */
void sinew_route_send(sinew_shared_room *room);

/* Takes the trip, and hands its command back to whoever sent it: as it has been answered, or with `err`. */
void sinew_route_finish(sinew_shared_room *room, sinew_trip *trip, const sinew_error *err);

/* Takes the post, for the server's loop. */
void sinew_route_post(sinew_shared_room *room, sinew_post post, bool is_urgent);

/* Each for a letter of that kind. */
void sinew_route_take_answer(sinew_shared_room *room, sinew_packer *letter);
void sinew_route_take_post(sinew_shared_room *room, sinew_packer *letter);

/* Lets the answers go that awaited the owner's changes up to that one. With `loss`, they fail. */
void sinew_route_note_stored(sinew_shared_room *room, uint64_t changes, const sinew_error *loss);

/* Posts the frames that had to wait, if the loop has caught up. */
void sinew_route_post_late(sinew_shared_room *room);

/* Adds the commands that give this node's clients their places back, with a new owner. */
void sinew_route_list_rejoins(sinew_shared_room *room, sinew_trips *trips);

/* Follows an answered command in the roll, and has its membership name the watch as this node does. */
void sinew_route_follow(sinew_shared_room *room, sinew_trip *trip);

/* Tells the members of all its topics that the room has gone. */
void sinew_route_close_topics(sinew_shared_room *room);
