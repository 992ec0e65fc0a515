#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/keeper.h"
#include "server/api/pool_call.h"
#include "server/api/rig_spec.h"
#include "server/runtime/rig_load.h"

typedef sinew_rig_spec sinew_rig_load_args, sinew_rig_define_args, named_args;

static const sinew_param named_params[] = {{SINEW_FIELD(named_args, rig), SINEW_NAME, SINEW_REQUIRED, "The rig."}, {0}};

typedef struct rig_job {
    const sinew_rig_spec *spec;
    const sinew_assets *assets;
    const sinew_keeper *keeper;
    sinew_rig_use use;
} rig_job;

static bool build_rig(void *user, sinew_error *err) {
    rig_job *job = user;
    const char *path = job->spec->path;
    if (!path)
        return sinew_rig_spec_define(job->spec, &job->use, err);
    char *file = sinew_path_is_builtin(path) ? NULL : sinew_assets_find(job->assets, path, err);
    bool loaded =
        (file || sinew_path_is_builtin(path)) && sinew_rig_spec_load(job->spec, file, job->assets, &job->use, err);
    free(file);
    return loaded && sinew_keeper_admit_rig(job->keeper, job->use.rig, err);
}

static bool register_rig(sinew_call *call, void *user, sinew_error *err) {
    const rig_job *job = user;
    const sinew_named_rig *named = sinew_rigs_add(&call->client->server->rigs, job->spec->rig, &job->use, err);
    if (named)
        call->result = sinew_rig_describe(named->name, &named->use);
    return named != NULL;
}

static void free_job(void *user) {
    sinew_rig_use_release(&((rig_job *)user)->use);
    free(user);
}

static bool make_rig(sinew_call *call, sinew_error *err) {
    (void)err;
    static const sinew_pool_steps steps = {build_rig, register_rig, free_job};
    rig_job *job = sinew_alloc(1, sizeof *job);
    *job = (rig_job){call->args, call->client->server->assets, call->client->server->keeper};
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

static bool describe_rig(sinew_call *call, sinew_error *err) {
    const describe_args *args = call->args;
    const sinew_named_rig *named = sinew_client_find_rig(call->client, args->rig, err);
    if (!named)
        return false;
    call->result = sinew_rig_describe(named->name, &named->use);
    if (args->rest)
        add_rest_pose(call->result, named->use.rig);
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
