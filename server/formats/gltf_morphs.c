/* Morphs: the names and default weights of the targets of every bone's mesh. No vertex is needed for these. */
#include <string.h>

#include "server/formats/gltf_document.h"

static bool count_targets(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)gltf;
    sinew_gltf_mesh *mesh = context;
    mesh->primitive_count = index + 1;
    int count = sinew_gltf_count(json, "targets");
    if (count > mesh->target_count)
        mesh->target_count = count;
    return true;
}

/* The first item of the array `key`, or NULL. */
static const cJSON *first_of(const cJSON *object, const char *key) {
    const cJSON *array = sinew_gltf_get(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

static bool read_mesh(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    gltf->meshes[index].json = json;
    return sinew_gltf_each(gltf, json, "primitives", count_targets, &gltf->meshes[index]);
}

/* The names are a custom, not part of glTF. Most exporters give them with the mesh, and some with each primitive. */
static const cJSON *first_name(const cJSON *mesh) {
    const cJSON *name = first_of(sinew_gltf_get(mesh, "extras"), "targetNames");
    return name ? name : first_of(sinew_gltf_get(first_of(mesh, "primitives"), "extras"), "targetNames");
}

static bool read_defaults(sinew_gltf *gltf, const cJSON *owner, const char *place, int count, float *weights) {
    if (!sinew_gltf_get(owner, "weights"))
        return true;
    int given = sinew_gltf_count(owner, "weights");
    if (given == count)
        return sinew_gltf_optional_floats(gltf, owner, "weights", count, weights) ||
               sinew_fail_in(gltf->err, "%s", place);
    sinew_gltf_warn(gltf, "%s: \"weights\" is ignored: it has %d numbers, for %d morph targets", place, given, count);
    return true;
}

/* What one mesh says of its targets, read once for all the nodes that have it. */
typedef struct targets {
    const char **names; /* NULL for those with none */
    float *weights;
} targets;

static bool read_targets(sinew_gltf *gltf, int index, targets *known) {
    const sinew_gltf_mesh *mesh = &gltf->meshes[index];
    known->names = sinew_arena_alloc(&gltf->scratch, mesh->target_count, sizeof *known->names);
    known->weights = sinew_arena_alloc(&gltf->scratch, mesh->target_count, sizeof *known->weights);
    const cJSON *name = first_name(mesh->json);
    for (int i = 0; name && i < mesh->target_count; i++, name = name->next) {
        if (cJSON_IsString(name) && *name->valuestring)
            known->names[i] = name->valuestring;
    }
    const char *place = sinew_arena_printf(&gltf->scratch, "meshes[%d]", index);
    return read_defaults(gltf, mesh->json, place, mesh->target_count, known->weights);
}

static bool add_morphs(sinew_gltf *gltf, int bone, const targets *known) {
    sinew_rig_source *source = gltf->source;
    const sinew_gltf_instance *instance = &gltf->instances[bone];
    float *weights = sinew_arena_alloc(&gltf->scratch, instance->morph_count, sizeof *weights);
    memcpy(weights, known->weights, (size_t)instance->morph_count * sizeof *weights);
    const char *place = sinew_arena_printf(&gltf->scratch, "nodes[%d]", source->bones[bone].node);
    if (!read_defaults(gltf, instance->node, place, instance->morph_count, weights))
        return false;

    for (int i = 0; i < instance->morph_count; i++) {
        int index = instance->first_morph + i;
        /* Each node with the mesh gets a copy of the name, so a long one counts too. */
        if (known->names[i] && !sinew_gltf_spend(gltf, strlen(known->names[i]) / sizeof(float)))
            return false;
        const char *name = known->names[i] ? sinew_arena_printf(&source->arena, "%s", known->names[i])
                                           : sinew_arena_printf(&source->arena, "morph_%d", index);
        source->morphs[index] = (sinew_morph_source){name, bone, weights[i]};
    }
    return true;
}

static bool number_morphs(sinew_gltf *gltf) {
    sinew_rig_source *source = gltf->source;
    for (int bone = 0; bone < source->bone_count; bone++) {
        sinew_gltf_instance *instance = &gltf->instances[bone];
        instance->first_morph = source->morph_count;
        instance->morph_count = instance->mesh < 0 ? 0 : gltf->meshes[instance->mesh].target_count;
        source->morph_count += instance->morph_count;
        if (source->morph_count > SINEW_MAX_MORPHS)
            return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has more than the limit of %d morph targets",
                              SINEW_MAX_MORPHS);
    }
    return true;
}

bool sinew_gltf_read_morphs(sinew_gltf *gltf) {
    sinew_rig_source *source = gltf->source;
    gltf->meshes = sinew_arena_alloc(&gltf->scratch, gltf->mesh_count, sizeof *gltf->meshes);
    if (!sinew_gltf_each(gltf, gltf->json, "meshes", read_mesh, NULL) || !number_morphs(gltf))
        return false;

    source->morphs = sinew_arena_alloc(&source->arena, source->morph_count, sizeof *source->morphs);
    targets *by_mesh = sinew_arena_alloc(&gltf->scratch, gltf->mesh_count, sizeof *by_mesh);
    for (int bone = 0; bone < source->bone_count; bone++) {
        int mesh = gltf->instances[bone].mesh;
        if (gltf->instances[bone].morph_count == 0)
            continue;
        if (!by_mesh[mesh].names && !read_targets(gltf, mesh, &by_mesh[mesh]))
            return false;
        if (!add_morphs(gltf, bone, &by_mesh[mesh]))
            return false;
    }
    return true;
}
