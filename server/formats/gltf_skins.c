/* Skins: their joints as bones, and their inverse bind matrices. */
#include <string.h>

#include "server/formats/gltf_document.h"

static bool read_inverse_binds(sinew_gltf *gltf, int accessor, sinew_skin_source *skin) {
    int count = 0;
    skin->inverse_binds = (float(*)[16])sinew_gltf_floats(gltf, accessor, 16, &count);
    if (!skin->inverse_binds)
        return false;
    if (count < skin->bone_count)
        return sinew_gltf_fail(gltf, "it has %d joints but %d inverse bind matrices", skin->bone_count, count);
    return true;
}

static bool make_identity_binds(sinew_gltf *gltf, sinew_skin_source *skin) {
    if (!sinew_gltf_spend(gltf, (size_t)skin->bone_count * 16))
        return false;
    mat4 identity = GLM_MAT4_IDENTITY_INIT;
    skin->inverse_binds = sinew_arena_alloc(&gltf->source->arena, skin->bone_count, sizeof *skin->inverse_binds);
    for (int i = 0; i < skin->bone_count; i++)
        memcpy(skin->inverse_binds[i], identity, sizeof identity);
    return true;
}

static bool read_skin(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_skin_source *skin = &gltf->source->skins[index];
    skin->bone_count = sinew_gltf_count(json, "joints");
    if (skin->bone_count == 0)
        return sinew_gltf_fail(gltf, "it has no \"joints\"");
    skin->bones = sinew_arena_alloc(&gltf->source->arena, skin->bone_count, sizeof *skin->bones);
    /* The joints were checked when the bones were chosen. */
    const cJSON *joint = sinew_gltf_get(json, "joints")->child;
    for (int i = 0; i < skin->bone_count; i++, joint = joint->next)
        skin->bones[i] = gltf->bone_of_node[joint->valueint];

    int accessor = -1;
    if (!sinew_gltf_optional_index(gltf, json, "inverseBindMatrices", gltf->accessor_count, &accessor))
        return false;
    return accessor < 0 ? make_identity_binds(gltf, skin) : read_inverse_binds(gltf, accessor, skin);
}

bool sinew_gltf_read_skins(sinew_gltf *gltf) {
    sinew_rig_source *source = gltf->source;
    source->skin_count = sinew_gltf_count(gltf->json, "skins");
    source->skins = sinew_arena_alloc(&source->arena, source->skin_count, sizeof *source->skins);
    return sinew_gltf_each(gltf, gltf->json, "skins", read_skin, NULL);
}
