/* Runs rooms on threads of their own, and shares threads only between light ones when there are many. All of these are
 * called from the loop.
 */
#pragma once

#include "server/runtime/mailbox.h"
#include "server/runtime/room_link.h"
#include "server/runtime/vitals.h"
#include "server/store/journal.h"

typedef struct sinew_runtime sinew_runtime;

/* `handler` gets every post of every room, in each room's own order. `threads` may share one room's tick. NULL if no
 * thread can be started. */
sinew_runtime *sinew_runtime_start(uv_loop_t *loop, int threads, sinew_post_handler handler, void *user,
                                   sinew_error *err);

/* Rooms that are opened from now on record through `studio`, and the next one shows `screening`. Either may be NULL. */
void sinew_runtime_equip(sinew_runtime *runtime, sinew_studio *studio, sinew_screening *screening);

/* Takes the journal, which may be NULL. */
sinew_room_link *sinew_runtime_open_room(sinew_runtime *runtime, const char *name, double rate, bool manual,
                                         sinew_journal *journal);

/* These two take a link that that has given. After the first, `handler` gets the room's posts in place of the
 * runtime's, and `ended` is called after the last. */
void sinew_runtime_redirect(sinew_room_link *link, sinew_post_handler handler, void (*ended)(void *user), void *user);
const sinew_vitals *sinew_runtime_vitals(const sinew_room_link *link);

/* For the posts of a room that runs elsewhere. Close it before the runtime stops. */
sinew_mailbox *sinew_runtime_open_mailbox(sinew_runtime *runtime);

typedef struct sinew_local_room_view {
    const char *name;
    const sinew_vitals *vitals;
    bool is_closing; /* its link has been closed, so another room may have its name */
} sinew_local_room_view;

/* The rooms that run here, oldest first. False past the last. The view is good until the loop's next callback. */
bool sinew_runtime_view_room(const sinew_runtime *runtime, size_t index, sinew_local_room_view *view);

/* Blocks until a room has a post for the loop, or for that many nanoseconds, less than a second. */
void sinew_runtime_await_posts(sinew_runtime *runtime, uint64_t longest);

/* Ends every room, whose links must all have been closed, hands over their last posts, and frees the runtime. */
void sinew_runtime_stop(sinew_runtime *runtime);
