#include "server/api/ground_load.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/pool_call.h"

/* It is found and read as one of the scene's rigs would be, but keeps no name. */
static bool load_model(void *user, const char *path, sinew_rig_use *use, sinew_error *err) {
    sinew_scene *scene = user;
    sinew_list named = scene->rigs;
    scene->rigs = (sinew_list){0};
    cJSON *spec = cJSON_CreateObject();
    cJSON_AddStringToObject(spec, "rig", "ground");
    cJSON_AddStringToObject(spec, "path", path);
    bool loaded = sinew_scene_add_rig(scene, spec, err);
    if (loaded)
        *use = sinew_rig_use_retain(&((const sinew_named_rig *)scene->rigs.items[0])->use);
    cJSON_Delete(spec);
    sinew_named_rigs_free(&scene->rigs);
    scene->rigs = named;
    return loaded;
}

bool sinew_scene_build_ground(sinew_scene *scene, const cJSON *ground, sinew_error *err) {
    sinew_rig_finder finder = sinew_scene_finder(scene);
    finder.load = load_model;
    scene->terrain = sinew_terrain_build((sinew_terrain_order){ground}, &finder, err);
    return scene->terrain != NULL;
}

void sinew_ground_offer_models(sinew_server *server, sinew_terrain *terrain) {
    for (int i = 0; terrain && i < terrain->shape_count; i++) {
        if (terrain->models[i].rig)
            sinew_rigs_share(&server->rigs, &terrain->models[i]);
    }
}

typedef struct ground_job {
    sinew_command *command; /* owned until it is sent */
    sinew_scene *scene;     /* empty: it knows the server's rigs, and where a client's files may be */
} ground_job;

static const sinew_rig_use *find_known(void *scene, const char *name, sinew_error *err) {
    return sinew_named_rigs_find_use(&((sinew_scene *)scene)->known, name, "; rig.load makes one", err);
}

static bool build(void *user, sinew_error *err) {
    const ground_job *job = user;
    return sinew_command_build_terrain(job->command, &(sinew_rig_finder){find_known, job->scene, load_model}, err);
}

static bool send_on(sinew_call *call, void *user, sinew_error *err) {
    (void)err;
    ground_job *job = user;
    sinew_ground_offer_models(call->client->server, job->command->terrain);
    sinew_call_send(call, job->command);
    job->command = NULL;
    return true;
}

static void free_job(void *user) {
    ground_job *job = user;
    if (job->command)
        sinew_command_free(job->command);
    sinew_scene_free(job->scene);
    free(job);
}

void sinew_call_send_with_ground(sinew_call *call, sinew_command *command) {
    static const sinew_pool_steps steps = {build, send_on, free_job};
    const sinew_server *server = call->client->server;
    ground_job *job = sinew_alloc(1, sizeof *job);
    *job = (ground_job){command, sinew_scene_new(server, false)};
    for (size_t i = 0; i < server->rigs.contents.count; i++) {
        const sinew_named_rig *by_hash = server->rigs.contents.items[i];
        sinew_named_rigs_add(&job->scene->known, by_hash->name, &by_hash->use);
    }
    sinew_client_confine_scene(call->client, job->scene);
    sinew_call_on_pool(call, &steps, job);
}
