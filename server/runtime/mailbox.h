/* Carries rooms' posts from their threads to the loop. Each room has a mailbox of its own, and the loop's post office
 * empties them in slices of time, so that a room with much to say holds up no other. */
#pragma once

#include <uv.h>

#include "server/world/outbox.h"

/* Runs on the loop. The post is only lent. A handler that is not done by `deadline`, a time of uv_hrtime, may return
 * false, and is given the same post again in a later turn. */
typedef bool (*sinew_post_handler)(void *user, sinew_post *post, uint64_t deadline);

typedef struct sinew_post_office sinew_post_office;
typedef struct sinew_mailbox sinew_mailbox;

sinew_post_office *sinew_post_office_open(uv_loop_t *loop, sinew_post_handler handler, void *user);

/* On the loop. Blocks until there is mail, or for that many nanoseconds, less than a second. */
void sinew_post_office_await(sinew_post_office *office, uint64_t longest);

/* On the loop, once every mailbox is closed. Delivers what is left, and frees the office. */
void sinew_post_office_close(sinew_post_office *office);

/* `emptied`, unless NULL, is called on the loop, when the mailbox is closed and its last post delivered. */
sinew_mailbox *sinew_mailbox_open(sinew_post_office *office, void (*emptied)(void *owner), void *owner);

/* On the loop. Its posts go to this handler from now on, and not to the office's. */
void sinew_mailbox_redirect(sinew_mailbox *mailbox, sinew_post_handler handler, void *user);

/* The rest are for the room's thread. */

/* Empties `outbox`. Urgent mail is delivered before that of other rooms. */
void sinew_mailbox_send(sinew_mailbox *mailbox, sinew_outbox *outbox, bool urgent);

/* True while the loop is far behind with this room, when making more frames would only pile them up. */
bool sinew_mailbox_is_full(sinew_mailbox *mailbox);

/* The mailbox must not be used again. */
void sinew_mailbox_close(sinew_mailbox *mailbox);
