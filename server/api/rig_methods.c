#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/keeper.h"
#include "server/api/pool_call.h"
#include "server/api/rig_spec.h"
#include "server/runtime/rig_load.h"

typedef sinew_rig_spec sinew_rig_load_args, sinew_rig_define_args, named_args;

static const sinew_param named_params[] = {{SINEW_FIELD(named_args, rig), SINEW_NAME, SINEW_REQUIRED, "The rig."}, {0}};

/* Bones, clips, morphs and visuals. Describing more would hold the loop up. */
static const int most_described_on_loop = 1000;

typedef struct rig_job {
    const sinew_rig_spec *spec;
    const sinew_assets *assets;
    const sinew_keeper *keeper;
    sinew_rig_use use;
    char *name;
    bool with_rest;
    cJSON *description; /* already as text */
} rig_job;

static void add_rest_pose(cJSON *description, const sinew_rig *rig) {
    const sinew_affine *rest = rig->rest_model;
    for (cJSON *bone = cJSON_GetObjectItem(description, "bones")->child; bone; bone = bone->next) {
        mat4 matrix;
        float numbers[16];
        sinew_affine_to_matrix(rest++, matrix);
        memcpy(numbers, matrix, sizeof numbers);
        cJSON_AddItemToObject(bone, "rest", cJSON_CreateFloatArray(numbers, 16));
    }
}

static bool write_description(void *user, sinew_error *err) {
    (void)err;
    rig_job *job = user;
    cJSON *tree = sinew_rig_describe(job->name, &job->use);
    if (job->with_rest)
        add_rest_pose(tree, job->use.rig);
    sinew_buffer text = {0};
    sinew_json_write(&text, tree);
    cJSON_Delete(tree);
    job->description = cJSON_CreateRaw(text.data);
    sinew_buffer_free(&text);
    return true;
}

static bool give_description(sinew_call *call, void *user, sinew_error *err) {
    (void)err;
    rig_job *job = user;
    call->result = job->description;
    job->description = NULL;
    return true;
}

static bool build_rig(void *user, sinew_error *err) {
    rig_job *job = user;
    const char *path = job->spec->path;
    if (!path)
        return sinew_rig_spec_define(job->spec, &job->use, err) && write_description(job, err);
    char *file = sinew_path_is_builtin(path) ? NULL : sinew_assets_find(job->assets, path, err);
    bool loaded =
        (file || sinew_path_is_builtin(path)) && sinew_rig_spec_load(job->spec, file, job->assets, &job->use, err);
    free(file);
    return loaded && sinew_keeper_admit_rig(job->keeper, job->use.rig, err) && write_description(job, err);
}

static bool register_rig(sinew_call *call, void *user, sinew_error *err) {
    const rig_job *job = user;
    return sinew_rigs_add(&call->client->server->rigs, job->name, &job->use, err) && give_description(call, user, err);
}

static void free_job(void *user) {
    rig_job *job = user;
    sinew_rig_use_release(&job->use);
    cJSON_Delete(job->description);
    free(job->name);
    free(job);
}

static bool make_rig(sinew_call *call, sinew_error *err) {
    (void)err;
    static const sinew_pool_steps steps = {build_rig, register_rig, free_job};
    rig_job *job = sinew_alloc(1, sizeof *job);
    *job = (rig_job){call->args, call->client->server->assets, call->client->server->keeper};
    job->name = sinew_copy_text(job->spec->rig);
    sinew_call_on_pool(call, &steps, job);
    return true;
}

typedef struct describe_args {
    const char *rig;
    bool rest;
} describe_args;

static const sinew_param describe_params[] = {
    {SINEW_FIELD(describe_args, rig), SINEW_NAME, SINEW_REQUIRED, "The rig."},
    {SINEW_FIELD(describe_args, rest), SINEW_BOOL, SINEW_DEFAULTED, "Add each bone's model matrix in the rest pose."},
    {0},
};

static bool describe_rig(sinew_call *call, sinew_error *err) {
    const describe_args *args = call->args;
    const sinew_named_rig *named = sinew_client_find_rig(call->client, args->rig, err);
    if (!named)
        return false;
    static const sinew_pool_steps steps = {write_description, give_description, free_job};
    rig_job *job = sinew_alloc(1, sizeof *job);
    *job = (rig_job){.use = sinew_rig_use_retain(&named->use), sinew_copy_text(named->name), args->rest};
    const sinew_rig *rig = named->use.rig;
    int visuals = rig->robot ? rig->robot->visual_count : 0;
    if (rig->bone_count + rig->clip_count + rig->morph_count + visuals > most_described_on_loop) {
        sinew_call_on_pool(call, &steps, job);
        return true;
    }
    write_description(job, err);
    give_description(call, job, err);
    free_job(job);
    return true;
}

static bool remove_rig(sinew_call *call, sinew_error *err) {
    return sinew_rigs_remove(&call->client->server->rigs, ((const named_args *)call->args)->rig, err);
}

static bool list_rigs(sinew_call *call, sinew_error *err) {
    (void)err;
    const sinew_list *names = &call->client->server->rigs.names;
    call->result = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(call->result, "rigs");
    for (size_t i = 0; i < names->count; i++) {
        const sinew_named_rig *named = names->items[i];
        if (sinew_access_knows_rig(call->client->server, call->client->grant, named->use.rig->hash.text))
            cJSON_AddItemToArray(list, sinew_rig_summarise(named->name, &named->use));
    }
    return true;
}

const sinew_server_method sinew_rig_methods[] = {
    {{"rig.load", "Loads a model as a rig, for all rooms.", "The rig", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_EFFECT_DURABLE, SINEW_TAKES(sinew_rig_load)},
     make_rig},
    {{"rig.define", "Makes a rig of bare bones.", "The rig", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_EFFECT_DURABLE, SINEW_TAKES(sinew_rig_define)},
     make_rig},
    {{"rig.remove", "Frees a rig's name. Actors that use the rig keep it.", NULL, SINEW_SCOPE_SERVER,
      SINEW_ROLE_CONTROL, SINEW_EFFECT_DURABLE, SINEW_TAKES(named)},
     remove_rig},
    {{"rig.describe", "Describes a rig, given by name or hash.", "The rig", SINEW_SCOPE_SERVER, SINEW_TAKES(describe)},
     describe_rig},
    {{"rig.list", "Lists the rigs, oldest first.", "`{rigs}`", SINEW_SCOPE_SERVER}, list_rigs},
    {{0}},
};
