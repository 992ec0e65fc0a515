/* A connection's way out: queueing, writing, and judging whether its reader keeps up. */
#pragma once

#include "server/net/feed.h"
#include "server/net/wire.h"

/* Queues a piece as it is, for the end of the turn. Returns its number in the output. */
uint64_t sinew_delivery_queue(sinew_connection *connection, const sinew_piece *piece, sinew_urgency urgency);

/* The same, but a client that has let too many messages pile up is closed instead. */
void sinew_delivery_queue_bounded(sinew_connection *connection, const sinew_piece *piece, sinew_urgency urgency);

/* One write of what is queued, if the socket has room. */
void sinew_delivery_flush(sinew_connection *connection);

/* Whether frames must wait. On finding the reader too far behind, it drops the stale frames that are queued. */
bool sinew_delivery_check_backlog(sinew_connection *connection);

/* Sends the feed's waiting frame, if it now may go. */
void sinew_feed_resume(sinew_feed *feed);
