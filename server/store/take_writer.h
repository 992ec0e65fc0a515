/* Writes one take's file, on a thread of its own. The room's thread and the loop only ever wait for a copy in memory.
 */
#pragma once

#include "server/store/take_folder.h"
#include "server/store/take_format.h"

typedef struct sinew_take_writer sinew_take_writer;

/* Called on any thread, when a take's progress has changed by more than its counts. */
typedef struct sinew_take_bell {
    void (*ring)(void *user);
    void *user;
} sinew_take_bell;

typedef struct sinew_take_progress {
    bool has_begun;      /* the file can be played */
    bool is_closed;      /* by the room */
    bool is_done;        /* its thread will write no more */
    sinew_error failure; /* why it ended by itself; its code is SINEW_OK if it has not */
    uint64_t bytes;
    sinew_take_summary summary;
} sinew_take_progress;

/* The first three are for the room's thread. */

/* Takes `header` and `checkpoint`, even when it fails. `folder` must outlive it. */
sinew_take_writer *sinew_take_writer_start(sinew_take_folder *folder, sinew_take_bell bell, cJSON *header,
                                           sinew_buffer checkpoint, const sinew_take_models *models, sinew_error *err);

/* `models` has all that the event names. */
void sinew_take_writer_add(sinew_take_writer *writer, sinew_event_kind kind, const void *payload, size_t size,
                           const sinew_take_models *models);

/* The room must not use it again. */
void sinew_take_writer_close(sinew_take_writer *writer, sinew_take_ending ending);

/* The rest are for any one other thread. */

/* Ends the take, and deletes its file unless that is done already. */
void sinew_take_writer_discard(sinew_take_writer *writer);

sinew_take_progress sinew_take_writer_progress(sinew_take_writer *writer);

/* These two never change. */
const cJSON *sinew_take_writer_header(const sinew_take_writer *writer);
const char *sinew_take_writer_path(const sinew_take_writer *writer);

/* For one that is closed. The first blocks until it is done, and so does the second. */
void sinew_take_writer_wait(sinew_take_writer *writer);
void sinew_take_writer_free(sinew_take_writer *writer);
