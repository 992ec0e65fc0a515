/* Carries rooms' posts from the tick threads to the loop. */
#pragma once

#include <uv.h>

#include "server/world/outbox.h"

/* Runs on the loop. The post is only lent: it is freed afterwards. */
typedef void (*sinew_post_handler)(void *user, sinew_post *post);

typedef struct sinew_mailbox sinew_mailbox;

sinew_mailbox *sinew_mailbox_open(uv_loop_t *loop, sinew_post_handler handler, void *user);

/* From any thread. Empties `outbox`. */
void sinew_mailbox_send(sinew_mailbox *mailbox, sinew_outbox *outbox);

/* From any thread. True while the loop is far behind, when making more frames would only pile them up. */
bool sinew_mailbox_is_full(sinew_mailbox *mailbox);

/* On the loop, once no thread sends any more. Delivers what is left, and frees the mailbox. */
void sinew_mailbox_close(sinew_mailbox *mailbox);
