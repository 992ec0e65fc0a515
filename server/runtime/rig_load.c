#include "server/runtime/rig_load.h"

#include <stdlib.h>
#include <string.h>

#include "server/base/embed.h"
#include "server/formats/model.h"

SINEW_EMBED(sinew_mannequin_glb, "build/mannequin.glb");
SINEW_EMBED(sinew_forearm_glb, "build/forearm.glb");

static bool is_builtin(const char *path) {
    return strncmp(path, SINEW_BUILTIN, strlen(SINEW_BUILTIN)) == 0;
}

static bool read_builtin(const char *path, sinew_rig_source *source, sinew_error *err) {
    if (strcmp(path, SINEW_BUILTIN_MANNEQUIN) == 0)
        return sinew_model_read_bytes(sinew_mannequin_glb, SINEW_EMBEDDED_SIZE(sinew_mannequin_glb), source, err);
    if (strcmp(path, SINEW_BUILTIN_FOREARM) == 0)
        return sinew_model_read_bytes(sinew_forearm_glb, SINEW_EMBEDDED_SIZE(sinew_forearm_glb), source, err);
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                      "the built-in models are " SINEW_BUILTIN_MANNEQUIN " and " SINEW_BUILTIN_FOREARM);
}

/* `shown` is the path as it was given, for the error. */
static const sinew_rig *load(const char *path, const char *shown, const sinew_assets *assets, sinew_error *err) {
    sinew_rig_source source = {0};
    bool read = is_builtin(path) ? read_builtin(path, &source, err) : sinew_model_read_file(path, assets, &source, err);
    const sinew_rig *rig = read ? sinew_rig_build(&source, err) : NULL;
    sinew_rig_source_free(&source);
    if (!rig)
        sinew_error_prefix(err, "%s", shown);
    return rig;
}

const sinew_rig *sinew_rig_load_file(const char *path, const sinew_assets *assets, sinew_error *err) {
    return load(path, path, assets, err);
}

const sinew_rig *sinew_rig_load_asset(const char *path, const sinew_assets *assets, sinew_error *err) {
    if (is_builtin(path))
        return load(path, path, assets, err);
    char *found = sinew_assets_find(assets, path, err);
    const sinew_rig *rig = found ? load(found, path, assets, err) : NULL;
    free(found);
    return rig;
}
