/* Finds a glTF file's VRM extensions, and reads them in order. */
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/vrm_document.h"

static const char *const extensions[] = {
    "VRM",
    "VRMC_vrm",
    "VRMC_vrm_animation",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
};

bool sinew_gltf_is_vrm_extension(const char *name) {
    for (size_t i = 0; i < SINEW_COUNT(extensions); i++) {
        if (strcmp(name, extensions[i]) == 0)
            return true;
    }
    return false;
}

/* One of the whole file's extensions, or NULL. */
static const cJSON *find(sinew_gltf *gltf, const char *name) {
    const cJSON *extension = sinew_gltf_extension(gltf->json, name);
    if (extension && !cJSON_IsObject(extension)) {
        sinew_gltf_warn(gltf, "%s is ignored: it must be an object", name);
        return NULL;
    }
    const char *version = sinew_gltf_text(extension, "specVersion");
    if (*version && strcmp(name, "VRM") != 0 && strncmp(version, "1.0", 3) != 0)
        sinew_gltf_warn(gltf, "%s: version %.40s is read as 1.0", name, version);
    return extension;
}

static bool read_avatar(sinew_gltf *gltf, const cJSON *vrm, bool old) {
    gltf->source->avatar.faces_back = old;
    return sinew_vrm_read_humanoid(gltf, vrm, old) && sinew_vrm_read_eyes(gltf, vrm, old) &&
           sinew_vrm_read_expressions(gltf, vrm, old);
}

bool sinew_gltf_read_vrm(sinew_gltf *gltf) {
    const cJSON *vrm = find(gltf, "VRMC_vrm");
    const cJSON *old = vrm ? NULL : find(gltf, "VRM");
    const cJSON *animation = vrm || old ? NULL : find(gltf, "VRMC_vrm_animation");
    const cJSON *springs = find(gltf, "VRMC_springBone");
    if ((vrm || old) && !read_avatar(gltf, vrm ? vrm : old, !vrm))
        return false;
    if (animation && !(sinew_vrm_read_humanoid(gltf, animation, false) && sinew_vrm_read_animation(gltf, animation)))
        return false;
    if (springs && !sinew_vrm_read_springs(gltf, springs))
        return false;
    if (old && !springs && !sinew_vrm_read_old_springs(gltf, old))
        return false;
    return sinew_vrm_read_constraints(gltf);
}
