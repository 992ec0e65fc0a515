/* The server's takes: it starts them for its rooms, answers for them once the disk has, and reports those that fail. */
#pragma once

#include <uv.h>

#include "server/store/take_folder.h"
#include "server/world/outbox.h"
#include "server/world/recording.h"

typedef struct sinew_server sinew_server;

typedef struct sinew_takes {
    sinew_studio studio;      /* first, so that the studio is this */
    sinew_take_folder folder; /* its path is NULL if the server keeps none */
    uv_async_t bell;
    uv_mutex_t lock;
    sinew_list running; /* owned; until each is written and answered for. Rooms' threads add to it */
} sinew_takes;

/* `folder` may be NULL. Stop them after the rooms have ended: that waits for the disk. */
void sinew_takes_start(sinew_server *server, const char *folder);
void sinew_takes_stop(sinew_server *server);

/* For every answer of a room. Returns true if it has taken the post's command, to lend it to `answer_later` once the
 * take is written. */
bool sinew_takes_hold_answer(sinew_server *server, sinew_post *post, void (*answer_later)(sinew_command *command));

/* The room of a take that is being written, lent; or NULL. */
const char *sinew_takes_room_of(sinew_server *server, const char *take);

/* Ends that one, and has its file deleted. */
void sinew_takes_abandon(sinew_server *server, const char *take);
