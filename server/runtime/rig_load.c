#include "server/runtime/rig_load.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/base/embed.h"
#include "server/formats/model.h"

SINEW_EMBED(sinew_mannequin_glb, "build/mannequin.glb");
SINEW_EMBED(sinew_forearm_glb, "build/forearm.glb");
SINEW_EMBED(sinew_club_glb, "build/club.glb");
SINEW_EMBED(sinew_face_glb, "build/face.glb");
SINEW_EMBED(sinew_arm_urdf, "server/robots/arm.urdf");

static const struct builtin_model {
    const char *name;
    const char *start;
    const char *end;
} builtin_models[] = {
    {"mannequin", sinew_mannequin_glb, sinew_mannequin_glb_end},
    {"forearm", sinew_forearm_glb, sinew_forearm_glb_end},
    {"club", sinew_club_glb, sinew_club_glb_end},
    {"face", sinew_face_glb, sinew_face_glb_end},
    {"arm", sinew_arm_urdf, sinew_arm_urdf_end},
};

bool sinew_path_is_builtin(const char *path) {
    return strncmp(path, SINEW_BUILTIN, strlen(SINEW_BUILTIN)) == 0;
}

static bool read_builtin(const char *name, sinew_rig_source *source, sinew_error *err) {
    for (size_t i = 0; i < SINEW_COUNT(builtin_models); i++) {
        const struct builtin_model *model = &builtin_models[i];
        if (strcmp(model->name, name) == 0)
            return sinew_model_read_bytes(model->start, (uintptr_t)model->end - (uintptr_t)model->start, source, err);
    }
    sinew_buffer known = {0};
    for (size_t i = 0; i < SINEW_COUNT(builtin_models); i++)
        sinew_buffer_printf(&known, "%s%s", i > 0 ? ", " : "", builtin_models[i].name);
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "the built-in models are %s", known.data);
    sinew_buffer_free(&known);
    return false;
}

const sinew_rig *sinew_rig_load_as(const char *path, const char *shown, const sinew_assets *assets,
                                   const cJSON *overrides, const sinew_borrowing *borrowings, int count,
                                   sinew_error *err) {
    sinew_rig_source source = {0};
    bool read = sinew_path_is_builtin(path) ? read_builtin(path + strlen(SINEW_BUILTIN), &source, err)
                                            : sinew_model_read_file(path, assets, &source, err);
    source.overrides = overrides;
    const sinew_rig *rig = read ? sinew_rig_build_borrowing(&source, borrowings, count, err) : NULL;
    sinew_rig_source_free(&source);
    if (!rig)
        sinew_error_prefix(err, "%s", shown);
    return rig;
}

const sinew_rig *sinew_rig_load_file(const char *path, const sinew_assets *assets, sinew_error *err) {
    return sinew_rig_load_as(path, path, assets, NULL, NULL, 0, err);
}
