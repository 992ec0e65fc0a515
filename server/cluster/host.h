/* A room on its owner: it restores the room from its log, runs it for the routes of all nodes, stores its changes, and
 * hands it over. */
#pragma once

#include "server/cluster/letters.h"
#include "server/cluster/roll.h"
#include "server/cluster/room_log.h"
#include "server/cluster/shared_room.h"

typedef enum sinew_host_phase {
    SINEW_HOST_CLAIMING,  /* its log is being read */
    SINEW_HOST_RESTORING, /* on the room's thread */
    SINEW_HOST_SERVING,
    SINEW_HOST_BRAKING,   /* the node is draining, and its robots are coming to rest */
    SINEW_HOST_CLOSING,   /* it takes no more commands, and stores its last changes */
    SINEW_HOST_RELEASING, /* its owner's key is being deleted */
} sinew_host_phase;

/* The clients of one node. */
typedef struct sinew_audience {
    sinew_peer *peer;
    sinew_roll roll;
    uint64_t awaits; /* the changes that one of its answers waits for, or 0 */
} sinew_audience;

struct sinew_host {
    sinew_cluster *cluster;
    sinew_shared_room *room; /* NULL once it is abandoned, or done */
    size_t holds;            /* one for each of that, its running room, its errands and its unanswered commands */
    uint64_t id;
    uint64_t fence;
    sinew_host_phase phase;
    bool is_removed; /* it closes for good, and does not move */

    sinew_room_link *link;          /* NULL unless it runs, and has not been closed */
    bool is_running;                /* its last post has yet to come */
    const sinew_command *restoring; /* the last command of that */
    bool is_wound_down;
    uint64_t closes_at; /* while it brakes: if it owes no rest until then */
    bool had_robots;    /* when it was restored */

    sinew_list audiences;  /* of sinew_audience, owned */
    sinew_list deliveries; /* owned, oldest first: commands that must wait for their rigs or their ground */
    size_t unanswered;
    sinew_roll inherited; /* clients that own something, and that their nodes have not yet vouched for */
    uint64_t inherited_until;

    sinew_room_log log;  /* an errand's, while it claims or stores */
    sinew_list unstored; /* of sinew_changes, owned */
    uint64_t newest;     /* the number of the last changes */
    uint64_t stored;
    bool is_storing;
    bool is_hurried;
    uint64_t next_storing;
    uint64_t failing_since; /* or 0 */
    sinew_map needs;        /* a set: the hashes of the rigs that its log names */
    sinew_map unneeded;     /* likewise, those that nothing needed at the last look */
    uint64_t next_look;
};

/* Starts, tends and ends the room's host, as its ownership and the catalog say. */
void sinew_host_tend_room(sinew_shared_room *room, uint64_t now);

/* Stops the room at once, with nothing more stored or said. */
void sinew_host_abandon(sinew_host *host);

/* Tells a node that it runs the room, if it does yet. */
void sinew_host_greet(const sinew_host *host, sinew_peer *peer);
void sinew_host_lose_peer(sinew_host *host, const sinew_peer *peer);

/* Each for a letter of that kind. */
void sinew_host_attach(sinew_host *host, sinew_peer *from, sinew_packer *letter);
void sinew_host_take_commands(sinew_host *host, const sinew_peer *from, sinew_packer *letter);

/* The rest are inside the host. */

sinew_host *sinew_host_hold(sinew_host *host);
void sinew_host_let_go(sinew_host *host);

/* Tells every node, and abandons it. If the room proves to be this node's still, it is restored anew. */
void sinew_host_give_up(sinew_host *host, bool is_clean);

void sinew_host_start_claim(sinew_host *host);

/* With the answer to `restoring`. */
void sinew_host_finish_restoring(sinew_host *host, const sinew_command *command);

/* Takes one of its own commands. */
void sinew_host_tell(sinew_host *host, sinew_command *command);

/* NULL if that node has not attached. */
sinew_audience *sinew_host_audience(const sinew_host *host, uint64_t life);

/* Sees off the inherited clients that no node has vouched for in time, and sends the frames that had to wait. */
void sinew_host_tend_audiences(sinew_host *host, uint64_t now);
void sinew_host_free_audiences(sinew_host *host);

/* The handler of its room's posts. `user` is the host. */
bool sinew_host_take_post(void *user, sinew_post *post, uint64_t deadline);

/* The first starts the deliveries that need wait no longer. The second drops them unanswered. */
void sinew_host_deliver(sinew_host *host);
void sinew_host_drop_deliveries(sinew_host *host);

/* For a command from a node, which the room has answered. */
void sinew_host_answer(sinew_command *command);

/* Stores what is due, and keeps the catalog's list of the room's rigs true. */
void sinew_host_store(sinew_host *host, uint64_t now);

/* Whether it has changes that its log lacks. */
bool sinew_host_is_behind(const sinew_host *host);

/* Tells the nodes that await changes up to that one. `cause` is NULL, or why they could not be stored. */
void sinew_host_tell_stored(sinew_host *host, uint64_t changes, const char *cause);

/* While no errand has the log. */
void sinew_host_note_needs(sinew_host *host);
void sinew_host_free_storing(sinew_host *host);
