/* Finds a glTF file's VRM extensions, and reads them in order. */
#include "server/formats/vrm_document.h"

bool sinew_gltf_read_vrm(sinew_gltf *gltf) {
    const cJSON *vrm = sinew_vrm_extension(gltf->json, "VRMC_vrm");
    if (!vrm)
        vrm = sinew_vrm_extension(gltf->json, "VRMC_vrm_animation");
    const cJSON *old = vrm ? NULL : sinew_vrm_extension(gltf->json, "VRM");
    return (!vrm && !old) || sinew_vrm_read_humanoid(gltf, old ? old : vrm, old != NULL);
}
