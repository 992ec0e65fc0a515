/* What nodes say to each other. A letter starts with its kind; server/base/packer.h gives the types. */
#pragma once

#include "server/cluster/peers.h"

typedef enum sinew_letter_kind {
    /* These have one whole. */
    SINEW_LETTER_LOOK,      /* the bucket of leases has news */
    SINEW_LETTER_CATCH_UP,  /* say when you have this revision of the catalog */
    SINEW_LETTER_CAUGHT_UP, /* I have this one */

    /* The rest go on with a room's id and its owner's fence. These two are to that owner, */
    SINEW_LETTER_ATTACH,   /* these are all my clients in the room */
    SINEW_LETTER_COMMANDS, /* see command_letters.h */

    /* and these from it. */
    SINEW_LETTER_READY, /* I run the room */
    SINEW_LETTER_ANSWER,
    SINEW_LETTER_POST,     /* a notice, a frame or the end of a topic */
    SINEW_LETTER_STORED,   /* its changes up to this one are in its log, or with a text could not be put there */
    SINEW_LETTER_RELEASED, /* I run it no more. If true follows, what I have not answered I have not applied */
    SINEW_LAST_LETTER = SINEW_LETTER_RELEASED,
} sinew_letter_kind;

/* One of the first kind. */
void sinew_letter_send(sinew_peer *to, sinew_letter_kind kind, uint64_t value);

/* One about a room: write the rest of it between these two. It leaves in the loop's next turn. */
sinew_packer sinew_letter_begin(sinew_peer *to, sinew_letter_kind kind, uint64_t room, uint64_t fence);
void sinew_letter_end(sinew_peer *to);

/* For a circuit. `user` is the peer that it came from. */
void sinew_letter_take(void *user, sinew_packer *letter);
