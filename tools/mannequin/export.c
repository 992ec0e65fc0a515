#include "tools/mannequin/export.h"

#include <assert.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "tools/mannequin/paint.h"
#include "tools/mannequin/weights.h"

static void add_bone_node(glb *file, const skeleton *rig, int bone) {
    cJSON *node = glb_append(file->json, "nodes");
    frame rest = skeleton_local_rest(rig, bone);
    cJSON_AddStringToObject(node, "name", rig->bones[bone].name);
    glb_add_floats(node, "translation", rest.origin.raw, 3);
    glb_add_floats(node, "rotation", glms_quat_normalize(rest.rotation).raw, 4);

    int children[BONE_COUNT];
    int count = 0;
    for (int child = bone + 1; child < BONE_COUNT; child++)
        if (rig->bones[child].parent == bone)
            children[count++] = child;
    if (count)
        cJSON_AddItemToObject(node, "children", cJSON_CreateIntArray(children, count));
}

static void add_skin(glb *file, const skeleton *rig) {
    int joints[BONE_COUNT];
    sinew_buffer matrices = {0};
    for (int bone = 0; bone < BONE_COUNT; bone++) {
        frame inverse = frame_inverse(rig->bones[bone].rest);
        mat4s matrix = glms_quat_mat4(glms_quat_normalize(inverse.rotation));
        matrix.col[3] = glms_vec4(inverse.origin, 1);
        sinew_buffer_add(&matrices, matrix.raw, sizeof matrix.raw);
        joints[bone] = bone;
    }
    cJSON *skin = glb_append(file->json, "skins");
    cJSON_AddItemToObject(skin, "joints", cJSON_CreateIntArray(joints, BONE_COUNT));
    cJSON_AddNumberToObject(skin, "skeleton", BONE_ROOT);
    cJSON_AddNumberToObject(skin, "inverseBindMatrices",
                            glb_add_accessor(file, &matrices, (glb_layout){GLB_FLOAT, 16}));
}

static cJSON *add_attributes(glb *file, const body *shape, const mesh *skin) {
    struct {
        const char *name;
        glb_layout layout;
        sinew_buffer data;
    } columns[] = {
        {"POSITION", {GLB_FLOAT, 3, GLB_VERTICES, .bounded = true}},
        {"NORMAL", {GLB_FLOAT, 3, GLB_VERTICES}},
        {"JOINTS_0", {GLB_BYTE, 4, GLB_VERTICES}},
        {"WEIGHTS_0", {GLB_FLOAT, 4, GLB_VERTICES}},
    };
    for (int v = 0; v < skin->vertex_count; v++) {
        const mesh_vertex *vertex = &skin->vertices[v];
        influences bound = weights_at(shape, vertex->position);
        sinew_buffer_add(&columns[0].data, &vertex->position, sizeof vertex->position);
        sinew_buffer_add(&columns[1].data, &vertex->normal, sizeof vertex->normal);
        sinew_buffer_add(&columns[2].data, bound.bones, sizeof bound.bones);
        sinew_buffer_add(&columns[3].data, bound.weights, sizeof bound.weights);
    }
    cJSON *attributes = cJSON_CreateObject();
    for (size_t i = 0; i < SINEW_COUNT(columns); i++)
        cJSON_AddNumberToObject(attributes, columns[i].name,
                                glb_add_accessor(file, &columns[i].data, columns[i].layout));
    return attributes;
}

static int add_indices(glb *file, const mesh *skin, int material) {
    assert(skin->vertex_count <= UINT16_MAX);
    sinew_buffer indices = {0};
    for (int t = 0; t < skin->triangle_count; t++) {
        const mesh_triangle *triangle = &skin->triangles[t];
        uint16_t corners[3] = {triangle->corners[0], triangle->corners[1], triangle->corners[2]};
        if (triangle->material == material)
            sinew_buffer_add(&indices, corners, sizeof corners);
    }
    return glb_add_accessor(file, &indices, (glb_layout){GLB_SHORT, 1, GLB_INDICES});
}

static void add_material(glb *file, const paint_material *paint) {
    cJSON *material = glb_append(file->json, "materials");
    cJSON_AddStringToObject(material, "name", paint->name);
    cJSON *surface = cJSON_AddObjectToObject(material, "pbrMetallicRoughness");
    glb_add_floats(surface, "baseColorFactor", paint->colour, 4);
    cJSON_AddNumberToObject(surface, "metallicFactor", 0);
    cJSON_AddNumberToObject(surface, "roughnessFactor", paint->roughness);
}

/* A primitive for each material, all on the same vertices. */
static void add_mesh(glb *file, const body *shape, const mesh *skin) {
    cJSON *attributes = add_attributes(file, shape, skin);
    cJSON *entry = glb_append(file->json, "meshes");
    for (int material = 0; material < MATERIAL_COUNT; material++) {
        add_material(file, &MATERIALS[material]);
        cJSON *primitive = glb_append(entry, "primitives");
        cJSON_AddItemToObject(primitive, "attributes", cJSON_Duplicate(attributes, true));
        cJSON_AddNumberToObject(primitive, "indices", add_indices(file, skin, material));
        cJSON_AddNumberToObject(primitive, "material", material);
    }
    cJSON_Delete(attributes);
}

void export_figure(glb *file, const body *shape, const mesh *skin) {
    for (int bone = 0; bone < BONE_COUNT; bone++)
        add_bone_node(file, shape->rig, bone);
    add_skin(file, shape->rig);
    add_mesh(file, shape, skin);

    cJSON *node = glb_append(file->json, "nodes");
    cJSON_AddStringToObject(node, "name", "mannequin");
    cJSON_AddNumberToObject(node, "mesh", 0);
    cJSON_AddNumberToObject(node, "skin", 0);

    const int roots[] = {BONE_ROOT, BONE_COUNT};
    cJSON_AddItemToObject(glb_append(file->json, "scenes"), "nodes", cJSON_CreateIntArray(roots, 2));
    cJSON_AddNumberToObject(file->json, "scene", 0);
}

static void add_channel(cJSON *animation, int bone, const char *path, int times, int values) {
    int index = cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(animation, "samplers"));
    cJSON *sampler = glb_append(animation, "samplers");
    cJSON_AddNumberToObject(sampler, "input", times);
    cJSON_AddNumberToObject(sampler, "output", values);

    cJSON *channel = glb_append(animation, "channels");
    cJSON_AddNumberToObject(channel, "sampler", index);
    cJSON *target = cJSON_AddObjectToObject(channel, "target");
    cJSON_AddNumberToObject(target, "node", bone);
    cJSON_AddStringToObject(target, "path", path);
}

/* Each key takes the sign nearer to the one before it, so that a plain lerp also goes the short way. */
static int add_rotations(glb *file, const pose *keys, int count, int bone) {
    sinew_buffer rotations = {0};
    versors last = skeleton_local_rest(keys->rig, bone).rotation;
    for (int key = 0; key < count; key++) {
        versors rotation = glms_quat_normalize(keys[key].local[bone].rotation);
        if (glms_quat_dot(rotation, last) < 0)
            glm_vec4_negate(rotation.raw);
        sinew_buffer_add(&rotations, rotation.raw, sizeof rotation.raw);
        last = rotation;
    }
    return glb_add_accessor(file, &rotations, (glb_layout){GLB_FLOAT, 4});
}

void export_clip(glb *file, const skeleton *rig, const clip *motion) {
    int count = motion->frames + 1;
    pose *keys = sinew_alloc_aligned(count, sizeof *keys);
    sinew_buffer seconds = {0};
    sinew_buffer hips = {0};
    for (int key = 0; key < count; key++) {
        keys[key] = pose_at_rest(rig);
        motion->animate(&keys[key], (float)(key % motion->frames) / (float)motion->frames);
        float time = (float)key / CLIP_RATE;
        sinew_buffer_add(&seconds, &time, sizeof time);
        sinew_buffer_add(&hips, &keys[key].local[BONE_HIPS].origin, sizeof(vec3s));
    }

    cJSON *animation = glb_append(file->json, "animations");
    cJSON_AddStringToObject(animation, "name", motion->name);
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(animation, "extras"), "speed", motion->speed);
    int times = glb_add_accessor(file, &seconds, (glb_layout){GLB_FLOAT, 1, .bounded = true});
    add_channel(animation, BONE_HIPS, "translation", times, glb_add_accessor(file, &hips, (glb_layout){GLB_FLOAT, 3}));
    for (int bone = BONE_HIPS; bone < BONE_COUNT; bone++)
        add_channel(animation, bone, "rotation", times, add_rotations(file, keys, count, bone));
    free(keys);
}
