/* Writes a state folder on a thread of its own, so that neither the loop nor a room waits for the disk. Changes that
 * come during one sync share the next. All of these are for the loop. */
#pragma once

#include <uv.h>

#include "server/store/state_folder.h"

typedef struct sinew_store sinew_store;

/* Changes are numbered from 1, as they are added. */
typedef struct sinew_store_progress {
    uint64_t safe;     /* all up to this one are on the disk */
    uint64_t tried;    /* those after that and up to this could not be stored, as yet */
    sinew_error fault; /* its code is SINEW_OK unless new changes should be refused */
} sinew_store_progress;

typedef void (*sinew_store_listener)(void *user, const sinew_store_progress *progress);

/* The folder is the store's until it stops. NULL if no thread can be started. */
sinew_store *sinew_store_start(sinew_state_folder *folder, uv_loop_t *loop, sinew_store_listener listener, void *user,
                               sinew_error *err);

/* Takes the changes, and returns their number. They reach the disk within about a second. */
uint64_t sinew_store_add(sinew_store *store, sinew_changes *changes);

/* Has all changes so far synced at once. */
void sinew_store_hurry(sinew_store *store);

/* Waits until all is written, tells the listener, and frees the store. */
void sinew_store_stop(sinew_store *store);
