#include "tools/mannequin/export.h"

#include <assert.h>

#include "protocol/memory.h"

static void add_bone_node(sinew_glb_builder *file, const model *subject, int bone) {
    cJSON *node = sinew_glb_append(file->json, "nodes");
    frame rest = bone_local_rest(subject->bones, bone);
    cJSON_AddStringToObject(node, "name", subject->bones[bone].name);
    sinew_glb_add_floats(node, "translation", rest.origin.raw, 3);
    sinew_glb_add_floats(node, "rotation", glms_quat_normalize(rest.rotation).raw, 4);

    cJSON *children = NULL;
    for (int child = bone + 1; child < subject->bone_count; child++) {
        if (subject->bones[child].parent != bone)
            continue;
        if (!children)
            children = cJSON_AddArrayToObject(node, "children");
        cJSON_AddItemToArray(children, cJSON_CreateNumber(child));
    }
}

static void add_skin(sinew_glb_builder *file, const model *subject) {
    cJSON *skin = sinew_glb_append(file->json, "skins");
    cJSON *joints = cJSON_AddArrayToObject(skin, "joints");
    sinew_buffer matrices = {0};
    for (int bone = 0; bone < subject->bone_count; bone++) {
        frame inverse = frame_inverse(subject->bones[bone].rest);
        mat4s matrix = glms_quat_mat4(glms_quat_normalize(inverse.rotation));
        matrix.col[3] = glms_vec4(inverse.origin, 1);
        sinew_buffer_add(&matrices, matrix.raw, sizeof matrix.raw);
        cJSON_AddItemToArray(joints, cJSON_CreateNumber(bone));
    }
    cJSON_AddNumberToObject(skin, "skeleton", 0);
    cJSON_AddNumberToObject(skin, "inverseBindMatrices",
                            sinew_glb_add_accessor(file, &matrices, (sinew_glb_layout){SINEW_GLB_FLOAT, 16}));
}

static cJSON *add_attributes(sinew_glb_builder *file, const mesh *skin) {
    struct {
        const char *name;
        sinew_glb_layout layout;
        sinew_buffer data;
    } columns[] = {
        {"POSITION", {SINEW_GLB_FLOAT, 3, SINEW_GLB_VERTICES, .bounded = true}},
        {"NORMAL", {SINEW_GLB_FLOAT, 3, SINEW_GLB_VERTICES}},
        {"JOINTS_0", {SINEW_GLB_BYTE, 4, SINEW_GLB_VERTICES}},
        {"WEIGHTS_0", {SINEW_GLB_FLOAT, 4, SINEW_GLB_VERTICES}},
    };
    for (int v = 0; v < skin->vertex_count; v++) {
        const mesh_vertex *vertex = &skin->vertices[v];
        sinew_buffer_add(&columns[0].data, &vertex->position, sizeof vertex->position);
        sinew_buffer_add(&columns[1].data, &vertex->normal, sizeof vertex->normal);
        sinew_buffer_add(&columns[2].data, vertex->bound.bones, sizeof vertex->bound.bones);
        sinew_buffer_add(&columns[3].data, vertex->bound.weights, sizeof vertex->bound.weights);
    }
    cJSON *attributes = cJSON_CreateObject();
    for (size_t i = 0; i < SINEW_COUNT(columns); i++)
        cJSON_AddNumberToObject(attributes, columns[i].name,
                                sinew_glb_add_accessor(file, &columns[i].data, columns[i].layout));
    return attributes;
}

static int add_indices(sinew_glb_builder *file, const mesh *skin, int material) {
    assert(skin->vertex_count <= UINT16_MAX);
    sinew_buffer indices = {0};
    for (int t = 0; t < skin->triangle_count; t++) {
        const mesh_triangle *triangle = &skin->triangles[t];
        uint16_t corners[3] = {triangle->corners[0], triangle->corners[1], triangle->corners[2]};
        if (triangle->material == material)
            sinew_buffer_add(&indices, corners, sizeof corners);
    }
    return sinew_glb_add_accessor(file, &indices, (sinew_glb_layout){SINEW_GLB_SHORT, 1, SINEW_GLB_INDICES});
}

void export_material(sinew_glb_builder *file, const paint_material *paint) {
    cJSON *material = sinew_glb_append(file->json, "materials");
    cJSON_AddStringToObject(material, "name", paint->name);
    cJSON *surface = cJSON_AddObjectToObject(material, "pbrMetallicRoughness");
    sinew_glb_add_floats(surface, "baseColorFactor", paint->colour, 4);
    cJSON_AddNumberToObject(surface, "metallicFactor", 0);
    cJSON_AddNumberToObject(surface, "roughnessFactor", paint->roughness);
}

/* A primitive for each material, all on the same vertices. */
static void add_mesh(sinew_glb_builder *file, const model *subject) {
    cJSON *attributes = add_attributes(file, subject->skin);
    cJSON *entry = sinew_glb_append(file->json, "meshes");
    for (int material = 0; material < subject->material_count; material++) {
        export_material(file, &subject->materials[material]);
        cJSON *primitive = sinew_glb_append(entry, "primitives");
        cJSON_AddItemToObject(primitive, "attributes", cJSON_Duplicate(attributes, true));
        cJSON_AddNumberToObject(primitive, "indices", add_indices(file, subject->skin, material));
        cJSON_AddNumberToObject(primitive, "material", material);
    }
    cJSON_Delete(attributes);
}

void export_model(sinew_glb_builder *file, const model *subject) {
    for (int bone = 0; bone < subject->bone_count; bone++)
        add_bone_node(file, subject, bone);
    add_skin(file, subject);
    add_mesh(file, subject);

    cJSON *node = sinew_glb_append(file->json, "nodes");
    cJSON_AddStringToObject(node, "name", subject->name);
    cJSON_AddNumberToObject(node, "mesh", 0);
    cJSON_AddNumberToObject(node, "skin", 0);

    const int roots[] = {0, subject->bone_count};
    cJSON_AddItemToObject(sinew_glb_append(file->json, "scenes"), "nodes", cJSON_CreateIntArray(roots, 2));
    cJSON_AddNumberToObject(file->json, "scene", 0);
}

animation export_animation(sinew_glb_builder *file, const char *name, int key_count) {
    sinew_buffer seconds = {0};
    for (int key = 0; key < key_count; key++) {
        float time = (float)key / CLIP_RATE;
        sinew_buffer_add(&seconds, &time, sizeof time);
    }
    int times = sinew_glb_add_accessor(file, &seconds, (sinew_glb_layout){SINEW_GLB_FLOAT, 1, .bounded = true});
    return (animation){file, sinew_glb_add_animation(file, name), key_count, times};
}

static void add_channel(animation *to, int bone, const char *path, sinew_buffer *values, int width) {
    int accessor = sinew_glb_add_accessor(to->file, values, (sinew_glb_layout){SINEW_GLB_FLOAT, width});
    sinew_glb_add_channel(&to->clip, bone, path, to->times, accessor);
}

void export_translations(animation *to, int bone, const frame *keys) {
    sinew_buffer translations = {0};
    for (int key = 0; key < to->key_count; key++)
        sinew_buffer_add(&translations, keys[key].origin.raw, sizeof keys->origin.raw);
    add_channel(to, bone, "translation", &translations, 3);
}

/* Each key takes the sign nearer to the one before it, so that a plain lerp also goes the short way. */
void export_rotations(animation *to, int bone, const frame *keys) {
    sinew_buffer rotations = {0};
    versors last = glms_quat_identity();
    for (int key = 0; key < to->key_count; key++) {
        versors rotation = glms_quat_normalize(keys[key].rotation);
        if (glms_quat_dot(rotation, last) < 0)
            glm_vec4_negate(rotation.raw);
        sinew_buffer_add(&rotations, rotation.raw, sizeof rotation.raw);
        last = rotation;
    }
    add_channel(to, bone, "rotation", &rotations, 4);
}

void export_weights(animation *to, int node, const float *keys, int morph_count) {
    sinew_buffer weights = {0};
    sinew_buffer_add(&weights, keys, (size_t)to->key_count * morph_count * sizeof *keys);
    add_channel(to, node, "weights", &weights, 1);
}
