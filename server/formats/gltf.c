#include "server/formats/gltf.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/formats/file.h"
#include "server/formats/gltf_document.h"

/* How the names start of extensions that change only how a model looks, which is the viewer's business. */
static const char *const harmless_extensions[] = {
    "KHR_materials_",
    "VRMC_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_techniques_webgl",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_xmp",
};

static bool parse(sinew_gltf *gltf, sinew_span text) {
    if (!sinew_file_check_json_size(text.data, text.size, gltf->err))
        return false;
    gltf->json = sinew_json_parse(text.data, text.size, gltf->err);
    if (!gltf->json)
        gltf->err->code = SINEW_ERROR_BAD_FILE;
    return gltf->json != NULL;
}

static bool check_version(sinew_gltf *gltf) {
    const cJSON *asset = sinew_gltf_get(gltf->json, "asset");
    const char *version = sinew_gltf_text(asset, "version");
    /* glTF 1.0 need not give its version, but keeps its nodes in an object. */
    if (version[0] == '1' || (!*version && cJSON_IsObject(sinew_gltf_get(gltf->json, "nodes"))))
        return sinew_gltf_fail(gltf, "it is glTF 1.0; export or convert it to glTF 2.0");
    if (!*version)
        return sinew_gltf_fail(gltf, "it is JSON but not glTF: it has no text at asset.version");
    if (version[0] != '2' || (version[1] != '.' && version[1] != '\0'))
        return sinew_gltf_fail(gltf, "only glTF 2.0 is read, and this is version %s", version);
    const char *needed = sinew_gltf_text(asset, "minVersion");
    if (*needed && strcmp(needed, "2.0") != 0)
        return sinew_gltf_fail(gltf, "only glTF 2.0 is read, and asset.minVersion is %s", needed);
    return true;
}

static bool is_supported(const char *extension) {
    if (strcmp(extension, SINEW_GLTF_MESHOPT) == 0 || sinew_gltf_is_vrm_extension(extension))
        return true;
    for (size_t i = 0; i < SINEW_COUNT(harmless_extensions); i++)
        if (sinew_starts_with(extension, strlen(extension), harmless_extensions[i]))
            return true;
    return false;
}

static bool check_extensions(sinew_gltf *gltf) {
    cJSON *required = NULL;
    if (!sinew_gltf_optional_array(gltf, gltf->json, "extensionsRequired", &required))
        return false;
    const cJSON *name = NULL;
    cJSON_ArrayForEach(name, required) {
        if (!cJSON_IsString(name))
            return sinew_gltf_fail(gltf, "\"extensionsRequired\" must hold names");
        if (!is_supported(name->valuestring))
            return sinew_gltf_fail(gltf, "it requires the extension %s, which is not supported; export it without",
                                   name->valuestring);
    }
    return true;
}

static bool has_uri(const sinew_gltf *gltf, const char *key) {
    const cJSON *array = sinew_gltf_get(gltf->json, key);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, array) {
        if (sinew_json_get(item, "uri"))
            return true;
    }
    return false;
}

/* `original` is a GLB that viewers can be given as it stands, if it has no URI. */
static bool make_model(sinew_gltf *gltf, const sinew_span *original) {
    if (!original || gltf->decoded_size > 0 || has_uri(gltf, "buffers") || has_uri(gltf, "images"))
        return sinew_gltf_pack(gltf);
    gltf->source->model = sinew_blob_copy(original->data, original->size);
    return true;
}

static bool read_document(sinew_gltf *gltf, sinew_span text, const sinew_span *original) {
    gltf->counted = "clips and skins";
    bool ok = parse(gltf, text) && check_version(gltf) && check_extensions(gltf) && sinew_gltf_read_buffers(gltf) &&
              sinew_gltf_read_accessors(gltf) && sinew_gltf_read_nodes(gltf) && sinew_gltf_read_skins(gltf) &&
              sinew_gltf_read_morphs(gltf) && sinew_gltf_read_animations(gltf) && sinew_gltf_read_vrm(gltf);
    if (ok)
        sinew_gltf_read_vertices(gltf);
    ok = ok && make_model(gltf, original);
    sinew_arena_free(&gltf->scratch);
    cJSON_Delete(gltf->json);
    return ok;
}

bool sinew_gltf_read_text(sinew_span text, sinew_origin *origin, sinew_rig_source *source, sinew_error *err) {
    sinew_gltf gltf = {.origin = origin, .source = source, .err = err};
    return read_document(&gltf, text, NULL);
}

bool sinew_gltf_read_binary(sinew_span file, sinew_origin *origin, sinew_rig_source *source, sinew_error *err) {
    sinew_glb glb;
    if (!sinew_glb_split(file, &glb, err))
        return false;
    /* Some exporters pad the JSON with NULs, not spaces. Viewers refuse those, so such a file is packed afresh. */
    sinew_span text = glb.json;
    while (text.size > 0 && text.data[text.size - 1] == '\0')
        text.size--;
    sinew_gltf gltf = {.binary = glb.binary, .origin = origin, .source = source, .err = err};
    return read_document(&gltf, text, text.size == glb.json.size ? &file : NULL);
}
