/* Frames for one connection, with flow control. While the socket is full or the window is used up, only the newest
 * frame waits, so a slow client skips ahead instead of falling behind. */
#pragma once

#include <stdint.h>

#include "protocol/frame.h"
#include "server/net/connection.h"

typedef struct sinew_feed sinew_feed;

/* `window` is the number of unacknowledged frames allowed; 0 needs no acknowledgements. */
sinew_feed *sinew_feed_open(sinew_connection *connection, bool binary, int window);

/* Frames that are on their way count against the new window. If it has room, the waiting frame goes. */
void sinew_feed_set_window(sinew_feed *feed, int window);

/* For its frames from now on. It starts as SINEW_PROMPT. */
void sinew_feed_set_urgency(sinew_feed *feed, sinew_urgency urgency);

/* At the latest in the `closed` handler. */
void sinew_feed_close(sinew_feed *feed);

/* Ticks only grow. `base` is the key frame that `frame` cannot be read without: itself for a key frame, or NULL. A base
 * that this feed has not sent goes first, and takes no place in the window. Takes its own holds on both. */
void sinew_feed_offer(sinew_feed *feed, sinew_blob *frame, sinew_blob *base, uint64_t tick);

/* Says that it is about to be offered a frame. */
void sinew_feed_prefetch(const sinew_feed *feed);

/* Acknowledges every frame up to and including `tick`. */
void sinew_feed_acknowledge(sinew_feed *feed, uint64_t tick);

/* Forgets the waiting frame, which must not follow a message that outdates it. */
void sinew_feed_drop_waiting(sinew_feed *feed);
