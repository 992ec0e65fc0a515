/* A room that the operator fills from files, once or whenever they are saved. All of this is for the loop. */
#pragma once

#include "server/api/scene.h"

typedef struct sinew_scene_source {
    sinew_server *server;
    char *room;
    bool is_scene;    /* or else the paths are models */
    sinew_list paths; /* borrowed */

    sinew_stamps stamps; /* from the last reading, good or bad */
    double time;         /* as the last good scene gave these two */
    bool paused;

    uv_timer_t timer;
    uv_work_t work;
    bool working; /* the pool has `stamps`, `unsettled`, `reading`, `was_read` and `error` */
    bool closed;
    bool unsettled;       /* a file had changed at the last look */
    sinew_scene *reading; /* or NULL */
    bool was_read;
    sinew_error error;
} sinew_scene_source;

sinew_scene_source *sinew_scene_source_new(sinew_server *server, const char *room, bool is_scene);

/* Reads the files now, which blocks, and fills the room. */
bool sinew_scene_source_apply(sinew_scene_source *source, sinew_error *err);

/* The same, but the room stays as it is. */
bool sinew_scene_source_check(sinew_scene_source *source, sinew_error *err);

/* Hands it to the server, which from now on applies it after each change. An error is logged and told to the room's
 * watchers, and leaves the room as it is. */
void sinew_scene_source_watch(sinew_scene_source *source);

/* It is freed once the loop has turned. */
void sinew_scene_source_close(sinew_scene_source *source);
