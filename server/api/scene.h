/* A scene on its way to a room. It is built in a room of its own, by the same commands that clients send, and the real
 * room is only given the result. So a scene with an error changes nothing. */
#pragma once

#include "server/api/server.h"
#include "server/base/json_place.h"

typedef struct sinew_scene {
    sinew_assets assets; /* the server's folders, with `stamps` */
    bool trusted;        /* the operator named it, so its paths may lead anywhere */
    bool confined;       /* its caller is, so its rigs take no name that is in use */
    sinew_list known;    /* of sinew_named_rig: what the server had loaded */
    sinew_stamps stamps; /* the files that were read or looked for, even if reading failed */
    char *folder;        /* its file's, as a real path; or NULL */

    double rate; /* these two stay as they were set, unless the scene gives them */
    bool manual;
    char *description;
    double time;
    bool rests;
    bool paused;
    sinew_list rigs;        /* of sinew_named_rig */
    sinew_terrain *terrain; /* held, or NULL */
    cJSON *state;           /* brief */
} sinew_scene;

/* These two are for the loop. */
sinew_scene *sinew_scene_new(const sinew_server *server, bool trusted);
void sinew_scene_free(sinew_scene *scene);

/* One of these three fills a new scene. They block, and may run on any thread. `path` may be `builtin:NAME`. */
bool sinew_scene_read_file(sinew_scene *scene, const char *path, sinew_error *err);
bool sinew_scene_read_json(sinew_scene *scene, const sinew_json_file *file, sinew_error *err);
/* An actor for each model, side by side, playing its first clip. A file of motion alone plays on those that it fits. */
bool sinew_scene_of_models(sinew_scene *scene, const sinew_list *paths, sinew_error *err);

/* Loads one item of a scene's `rigs`. */
bool sinew_scene_add_rig(sinew_scene *scene, const cJSON *json, sinew_error *err);

/* Finds the scene's own rigs by name. */
sinew_rig_finder sinew_scene_finder(sinew_scene *scene);

/* Whether the operator means a scene by `path`, and not a model. It may read the file. */
bool sinew_path_is_scene(const char *path);

/* On the loop: gives the server the scene's rigs, opens the room if it is new, and returns the command that fills it.
 * With `keep_time` the room's timeline stays where it is. */
sinew_command *sinew_scene_install(sinew_scene *scene, sinew_server *server, const char *room, bool keep_time,
                                   sinew_error *err);

/* That command alone, which takes the scene's state. */
sinew_command *sinew_scene_command(sinew_scene *scene, const char *room, bool keep_time, sinew_error *err);

/* The name that a file gives a rig, an actor or a room: its own, without its folder or extension. For the caller to
 * free. */
char *sinew_name_from_path(const char *path);
