#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/pool_call.h"
#include "server/api/rooms.h"
#include "server/api/scene.h"

typedef struct load_args {
    const char *room;
    const char *path;
    const cJSON *scene;
} load_args;

#define FIELD(name) SINEW_FIELD(load_args, name)
static const sinew_param load_params[] = {
    {FIELD(room), SINEW_NAME, SINEW_DEFAULTED, "The room, which is made if it is new.",
     .fallback_name = SINEW_MAIN_ROOM},
    {FIELD(path), SINEW_TEXT, SINEW_OPTIONAL, "A scene file in the asset folders, or `builtin:NAME`."},
    {FIELD(scene), SINEW_JSON, SINEW_OPTIONAL, "Or the scene itself."},
    {0},
};
#undef FIELD

typedef struct load_job {
    const load_args *args;
    sinew_scene *scene;
} load_job;

static bool read_scene(void *user, sinew_error *err) {
    const load_job *job = user;
    if (job->args->path)
        return sinew_scene_read_file(job->scene, job->args->path, err);
    return sinew_scene_read_json(job->scene, &(sinew_json_file){"scene", .root = job->args->scene}, err);
}

static bool install_scene(sinew_call *call, void *user, sinew_error *err) {
    const load_job *job = user;
    sinew_command *command = sinew_scene_install(job->scene, call->client->server, job->args->room, false, err);
    if (command)
        sinew_call_send(call, command);
    return command != NULL;
}

static void free_job(void *user) {
    sinew_scene_free(((load_job *)user)->scene);
    free(user);
}

static bool load_room(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {read_scene, install_scene, free_job};
    const load_args *args = call->args;
    if (!args->path == !args->scene)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give either \"path\" or \"scene\"");
    load_job *job = sinew_alloc(1, sizeof *job);
    *job = (load_job){args, sinew_scene_new(call->client->server, false)};
    sinew_client_confine_scene(call->client, job->scene);
    const sinew_room_handle *room = sinew_rooms_find(call->client->server, args->room, err);
    if (room) {
        job->scene->rate = room->rate;
        job->scene->manual = room->manual;
    }
    sinew_call_on_pool(call, &steps, job);
    return true;
}

const sinew_server_method sinew_scene_file_methods[] = {
    {{"room.load", "Replaces all that is in a room by a scene. Its rate and clock stay, unless the scene gives them.",
      "The room", SINEW_SCOPE_SERVER, SINEW_ROLE_ADMIN, SINEW_EFFECT_DURABLE, SINEW_TAKES(load)},
     load_room},
    {{0}},
};
