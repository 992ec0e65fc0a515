/* The bounds on what one client may send and leave unread, with the words for passing them. */
#pragma once

enum {
    SINEW_MAX_MESSAGE = 16 << 20, /* bytes from a client */
    SINEW_MAX_UNREAD = 64 << 20,  /* bytes of messages to a client */
};

#define SINEW_TOO_LARGE "a message may be at most 16 MiB"
#define SINEW_TOO_MUCH_UNREAD "more than 64 MiB of messages were left unread"
