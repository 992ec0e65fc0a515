#include "server/api/opening.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "protocol/utf8.h"
#include "server/base/embed.h"
#include "server/base/log.h"
#include "server/runtime/rig_load.h"

SINEW_EMBED(sinew_mannequin_scene, "server/scenes/mannequin.json");

char *sinew_model_name(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *start = slash ? slash + 1 : path;
    const char *dot = strrchr(start, '.');
    const char *end = dot && dot != start ? dot : start + strlen(start);

    /* A file's name is any bytes; a rig's must go through JSON unchanged, and leave room for a suffix. */
    sinew_buffer name = {0};
    while (start < end && name.size < SINEW_MAX_NAME - 16) {
        size_t length = sinew_utf8_length(start, (size_t)(end - start));
        sinew_buffer_add(&name, length > 0 ? start : "_", length > 0 ? length : 1);
        start += length > 0 ? length : 1;
    }
    return name.data ? name.data : sinew_copy_text("model");
}

static const sinew_named_rig *load_model(sinew_server *server, const char *path, sinew_error *err) {
    const sinew_rig *rig = sinew_rig_load_file(path, server->assets, err);
    if (!rig)
        return NULL;
    for (size_t i = 0; i < rig->warnings.count; i++)
        sinew_log(SINEW_LOG_WARNING, "%s: %s", path, (const char *)rig->warnings.items[i]);

    char *stem = sinew_model_name(path);
    char name[SINEW_MAX_NAME + 1];
    snprintf(name, sizeof name, "%s", stem);
    for (int suffix = 2; sinew_rigs_find(&server->rigs, name, err); suffix++)
        snprintf(name, sizeof name, "%s_%d", stem, suffix);
    free(stem);
    return sinew_rigs_add(&server->rigs, name, rig, 1, err);
}

/* The room that a rig needs on either side of its origin, from its bones at rest. */
static double half_width(const sinew_rig *rig) {
    double reach = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        for (int axis = 0; axis < 3; axis++)
            reach = fmax(reach, fabsf(rig->rest_model[bone].rows[axis][3]) * (axis == 0 ? 1.1 : 0.5));
    }
    return reach > 0 ? fmin(reach, 1e6) : 1;
}

static cJSON *add_call(cJSON *calls, const char *method, const char *actor) {
    cJSON *call = cJSON_CreateObject();
    cJSON_AddItemToArray(calls, call);
    cJSON_AddStringToObject(call, "method", method);
    cJSON *params = cJSON_AddObjectToObject(call, "params");
    cJSON_AddStringToObject(params, "actor", actor);
    return params;
}

static cJSON *calls_for_models(sinew_server *server, const sinew_list *paths, sinew_error *err) {
    cJSON *calls = cJSON_CreateArray();
    double position[3] = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const sinew_named_rig *named = load_model(server, paths->items[i], err);
        if (!named) {
            cJSON_Delete(calls);
            return NULL;
        }
        double margin = half_width(named->use.rig);
        position[0] += i > 0 ? margin : 0;
        cJSON *params = add_call(calls, "actor.add", named->name);
        cJSON_AddStringToObject(params, "rig", named->name);
        cJSON_AddItemToObject(params, "position", cJSON_CreateDoubleArray(position, 3));
        position[0] += margin;
        if (named->use.rig->clip_count > 0)
            cJSON_AddNumberToObject(add_call(calls, "actor.play", named->name), "clip", 0);
    }
    return calls;
}

bool sinew_opening_start(sinew_server *server, const sinew_list *paths, sinew_done_handler done, void *user,
                         sinew_error *err) {
    cJSON *calls = paths->count > 0
                       ? calls_for_models(server, paths, err)
                       : sinew_json_parse(sinew_mannequin_scene, SINEW_EMBEDDED_SIZE(sinew_mannequin_scene), err);
    if (!calls)
        return false;
    for (cJSON *call = calls->child; call; call = call->next)
        cJSON_AddStringToObject(call, "jsonrpc", "2.0");
    sinew_buffer batch = {0};
    sinew_json_write(&batch, calls);
    sinew_client_call_locally(server, batch.data, batch.size, done, user);
    sinew_buffer_free(&batch);
    cJSON_Delete(calls);
    return true;
}
