/* The bounds on what one client may send and leave unread, with the words for passing them. */
#pragma once

enum {
    SINEW_MAX_MESSAGE = 16 << 20, /* bytes from a client */
    SINEW_MAX_UNREAD = 64 << 20,  /* bytes of messages to a client */

    SINEW_MAX_UPLOAD = 256 << 20,    /* bytes of one file */
    SINEW_MAX_UPLOADING = 512 << 20, /* bytes of all that are arriving or being read */
    SINEW_MAX_UPLOADS = 8,           /* likewise */
    SINEW_UPLOAD_STRIDE = 64 << 10,  /* bytes that must come within each request timeout */
};

#define SINEW_TOO_LARGE "a message may be at most 16 MiB"
#define SINEW_TOO_MUCH_UNREAD "more than 64 MiB of messages were left unread"
