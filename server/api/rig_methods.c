#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/exchange.h"
#include "server/runtime/rig_load.h"

typedef struct rig_args {
    const char *rig;
    const char *path;
    const cJSON *bones;
    double units;
} rig_args;

typedef rig_args load_args, define_args, named_args;

typedef struct bone_args {
    const char *name;
    const char *parent;
    double translation[3];
    double rotation[4];
    double scale[3];
} bone_args;

#define FIELD(name) SINEW_FIELD(bone_args, name)
static const sinew_param bone_params[] = {
    {FIELD(name), SINEW_NAME, SINEW_REQUIRED, "Unique in the rig."},
    {FIELD(parent), SINEW_NAME, SINEW_OPTIONAL, "The name of another bone, before or after this one."},
    {FIELD(translation), SINEW_VEC3, SINEW_DEFAULTED, "At rest, in local space."},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "At rest, in local space."},
    {FIELD(scale), SINEW_VEC3, SINEW_DEFAULTED, "At rest, in local space.", .fallback = 1},
    {0},
};
static const sinew_param bone_item = {.type = SINEW_OBJECT, .inner = bone_params};
#undef FIELD

#define FIELD(name) SINEW_FIELD(rig_args, name)
#define NEW_NAME_ROW \
    { FIELD(rig), SINEW_NAME, SINEW_REQUIRED, "A name for the rig." }
#define UNITS_ROW                                                                                                      \
    {                                                                                                                  \
        FIELD(units), SINEW_NUMBER, SINEW_DEFAULTED, "Metres per unit of the rig: its actors' default scale.", "m", 1, \
            .min = 1e-6, .max = 1e6                                                                                    \
    }
static const sinew_param load_params[] = {
    NEW_NAME_ROW,
    {FIELD(path), SINEW_TEXT, SINEW_REQUIRED,
     "Relative to the first asset folder that has it, or `" SINEW_BUILTIN_MANNEQUIN "` or `" SINEW_BUILTIN_FOREARM
     "`."},
    UNITS_ROW,
    {0},
};
static const sinew_param define_params[] = {
    NEW_NAME_ROW,
    {FIELD(bones), SINEW_LIST, SINEW_REQUIRED, "The bones.", .max = SINEW_MAX_BONES, .inner = &bone_item},
    UNITS_ROW,
    {0},
};
static const sinew_param named_params[] = {{FIELD(rig), SINEW_NAME, SINEW_REQUIRED, "The rig."}, {0}};
#undef UNITS_ROW
#undef NEW_NAME_ROW
#undef FIELD

/* Fills the source's bones but for their parents, and `names` with where each is. */
static bool read_bones(const cJSON *list, sinew_rig_source *source, sinew_map *names, sinew_error *err) {
    source->bones = sinew_arena_alloc(&source->arena, (size_t)cJSON_GetArraySize(list), sizeof *source->bones);
    for (const cJSON *item = list->child; item; item = item->next) {
        bone_args args;
        sinew_param_read_item(&bone_item, item, &args);
        if (sinew_map_get(names, args.name))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "two bones are called \"%s\"", args.name);
        sinew_bone_source *bone = &source->bones[source->bone_count++];
        *bone = (sinew_bone_source){args.name, -1, -1,
                                    sinew_transform_from_doubles(args.translation, args.rotation, args.scale)};
        sinew_map_put(names, args.name, bone);
    }
    return source->bone_count > 0 || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a rig needs at least one bone");
}

static bool link_parents(const cJSON *list, sinew_rig_source *source, const sinew_map *names, sinew_error *err) {
    sinew_bone_source *bone = source->bones;
    for (const cJSON *item = list->child; item; item = item->next, bone++) {
        const char *name = cJSON_GetStringValue(sinew_json_get(item, "parent"));
        const sinew_bone_source *parent = name ? sinew_map_get(names, name) : NULL;
        if (name && !parent)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\" has the parent \"%s\", which is no bone",
                              bone->name, name);
        bone->parent = parent ? (int)(parent - source->bones) : -1;
    }
    return true;
}

static const sinew_rig *build_defined(const cJSON *list, sinew_error *err) {
    sinew_rig_source source = {0};
    sinew_map names = {0};
    bool read = read_bones(list, &source, &names, err) && link_parents(list, &source, &names, err);
    const sinew_rig *rig = read ? sinew_rig_build(&source, err) : NULL;
    if (!rig)
        err->code = SINEW_ERROR_BAD_PARAMS;
    sinew_map_free(&names);
    sinew_rig_source_free(&source);
    return rig;
}

typedef struct rig_job {
    uv_work_t work;
    sinew_call *call;
    const rig_args *args;
    const sinew_assets *assets;
    const sinew_rig *rig;
    sinew_error error;
} rig_job;

/* On the pool. */
static void build_rig(uv_work_t *work) {
    rig_job *job = work->data;
    job->rig = job->args->path ? sinew_rig_load_asset(job->args->path, job->assets, &job->error)
                               : build_defined(job->args->bones, &job->error);
}

static void register_rig(uv_work_t *work, int status) {
    (void)status; /* jobs are never cancelled */
    rig_job *job = work->data;
    sinew_client *client = job->call->client;
    const sinew_named_rig *named =
        job->rig ? sinew_rigs_add(&client->server->rigs, job->args->rig, job->rig, job->args->units, &job->error)
                 : NULL;
    cJSON *result = named ? sinew_rig_describe(named->name, &named->use) : NULL;
    sinew_call_finish(job->call, result, named ? NULL : &job->error);
    cJSON_Delete(result);
    free(job);
    client->loading = false;
    sinew_client_advance(client);
}

static bool make_rig(sinew_call *call, sinew_error *err) {
    (void)err;
    sinew_server *server = call->client->server;
    rig_job *job = sinew_alloc(1, sizeof *job);
    *job = (rig_job){{.data = job}, call, call->args, server->assets};
    uv_queue_work(server->loop, &job->work, build_rig, register_rig);
    call->deferred = true;
    call->client->loading = true;
    return true;
}

static bool describe_rig(sinew_call *call, sinew_error *err) {
    const sinew_named_rig *named =
        sinew_rigs_find(&call->client->server->rigs, ((const rig_args *)call->args)->rig, err);
    if (named)
        call->result = sinew_rig_describe(named->name, &named->use);
    return named != NULL;
}

static bool remove_rig(sinew_call *call, sinew_error *err) {
    return sinew_rigs_remove(&call->client->server->rigs, ((const rig_args *)call->args)->rig, err);
}

static bool list_rigs(sinew_call *call, sinew_error *err) {
    (void)err;
    const sinew_list *names = &call->client->server->rigs.names;
    call->result = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(call->result, "rigs");
    for (size_t i = 0; i < names->count; i++) {
        const sinew_named_rig *named = names->items[i];
        cJSON_AddItemToArray(list, sinew_rig_summarise(named->name, &named->use));
    }
    return true;
}

const sinew_server_method sinew_rig_methods[] = {
    {{"rig.load", "Loads a model as a rig, for all rooms.", "The rig", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_EFFECT_DURABLE, SINEW_TAKES(load)},
     make_rig},
    {{"rig.define", "Makes a rig of bare bones.", "The rig", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_EFFECT_DURABLE, SINEW_TAKES(define)},
     make_rig},
    {{"rig.remove", "Frees a rig's name. Actors that use the rig keep it.", NULL, SINEW_SCOPE_SERVER,
      SINEW_ROLE_CONTROL, SINEW_EFFECT_DURABLE, SINEW_TAKES(named)},
     remove_rig},
    {{"rig.describe", "Describes a rig, given by name or hash.", "The rig", SINEW_SCOPE_SERVER, SINEW_TAKES(named)},
     describe_rig},
    {{"rig.list", "Lists the rigs, oldest first.", "`{rigs}`", SINEW_SCOPE_SERVER}, list_rigs},
    {{0}},
};
