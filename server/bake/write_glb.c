#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/memory.h"
#include "server/bake/write.h"
#include "server/base/version.h"
#include "server/formats/glb_builder.h"

/* A value that changes by less than this share of its size stands still: the rest is a float's rounding. */
static const float still = 5e-7F;

static const char *const path_names[] = {"translation", "rotation", "scale"};

typedef struct writer {
    const sinew_reel *reel;
    sinew_glb_builder glb;
    sinew_glb_animation animation;
    cJSON **nodes;
    int all_times; /* these two are accessors, or -1 until they are needed */
    int first_time;
} writer;

static int node_of(const sinew_rig *rig, int bone) {
    return rig->model ? rig->bones[bone].node : bone;
}

static void add_transform(cJSON *node, sinew_transform *transform) {
    for (sinew_path path = 0; path < SINEW_PATH_COUNT; path++) {
        cJSON_DeleteItemFromObjectCaseSensitive(node, path_names[path]);
        sinew_glb_add_floats(node, path_names[path], sinew_transform_part(transform, path), sinew_path_width(path));
    }
}

static cJSON **list_nodes(const cJSON *json) {
    const cJSON *array = sinew_json_get(json, "nodes");
    cJSON **nodes = sinew_alloc((size_t)cJSON_GetArraySize(array), sizeof(cJSON *));
    size_t count = 0;
    for (cJSON *node = array->child; node; node = node->next)
        nodes[count++] = node;
    return nodes;
}

/* A skin is what makes importers take nodes as bones. Its joints must have one root. */
static void start_skeleton(writer *w) {
    const sinew_rig *rig = w->reel->rig;
    w->glb = sinew_glb_start("sinew " SINEW_VERSION);
    cJSON *json = w->glb.json;
    cJSON *skin = sinew_glb_append(json, "skins");
    for (int bone = 0; bone < rig->bone_count; bone++) {
        cJSON *node = sinew_glb_append(json, "nodes");
        sinew_transform rest = sinew_rig_rest(rig, bone);
        cJSON_AddStringToObject(node, "name", rig->bones[bone].name);
        add_transform(node, &rest);
        sinew_glb_add_index(skin, "joints", bone);
    }
    bool has_one_root = rig->bones[0].family_size == rig->bone_count;
    cJSON *top = has_one_root ? NULL : sinew_glb_append(json, "nodes");
    w->nodes = list_nodes(json);
    for (int bone = has_one_root ? 1 : 0; bone < rig->bone_count; bone++)
        sinew_glb_add_index(rig->bones[bone].parent < 0 ? top : w->nodes[rig->bones[bone].parent], "children", bone);
    sinew_glb_add_index(sinew_glb_append(json, "scenes"), "nodes", has_one_root ? 0 : rig->bone_count);
    cJSON_AddNumberToObject(json, "scene", 0);
}

static int times_of(writer *w, int count) {
    int *accessor = count == 1 ? &w->first_time : &w->all_times;
    if (*accessor >= 0)
        return *accessor;
    sinew_buffer times = {0};
    for (int frame = 0; frame < count; frame++)
        sinew_buffer_add(&times, &(float){(float)(frame * w->reel->frame_time)}, sizeof(float));
    *accessor = sinew_glb_add_accessor(&w->glb, &times, (sinew_glb_layout){SINEW_GLB_FLOAT, 1, .bounded = true});
    return *accessor;
}

static bool is_near(const float *a, const float *b, size_t width) {
    float size = 0;
    float miss = 0;
    for (size_t i = 0; i < width; i++) {
        size = fmaxf(size, fabsf(a[i]));
        miss = fmaxf(miss, fabsf(a[i] - b[i]));
    }
    return miss <= still * size;
}

/* None if they stay at rest, one if they stay anywhere else, and otherwise all. */
static int keys_needed(const writer *w, const sinew_buffer *keys, const float *rest, size_t width) {
    const float *values = (const float *)keys->data;
    for (size_t frame = 1; frame < (size_t)w->reel->frame_count; frame++) {
        if (!is_near(values, values + frame * width, width))
            return w->reel->frame_count;
    }
    return is_near(values, rest, width) ? 0 : 1;
}

/* Takes `keys`, and adds the first `count`. `item_width` is that of the accessor. */
static void add_channel(writer *w, int bone, const char *path, sinew_buffer *keys, int count, int item_width) {
    if (count == 0) {
        sinew_buffer_free(keys);
        return;
    }
    const sinew_rig *rig = w->reel->rig;
    keys->size = keys->size / (size_t)w->reel->frame_count * (size_t)count;
    int times = times_of(w, count);
    int values = sinew_glb_add_accessor(&w->glb, keys, (sinew_glb_layout){SINEW_GLB_FLOAT, item_width});
    sinew_glb_add_channel(&w->animation, node_of(rig, bone), path, times, values);

    /* glTF lets no node with a matrix be animated. */
    cJSON *node = w->nodes[node_of(rig, bone)];
    if (sinew_json_get(node, "matrix")) {
        cJSON_DeleteItemFromObjectCaseSensitive(node, "matrix");
        sinew_transform rest = sinew_rig_rest(rig, bone);
        add_transform(node, &rest);
    }
}

/* A root takes the actor's placement along, but for the half turn that every player gives a VRM 0.x file itself. */
static sinew_transform key_of(const sinew_reel *reel, int frame, int bone) {
    sinew_pose pose = sinew_reel_pose(reel, frame);
    sinew_transform key = sinew_pose_get(&pose, bone);
    if (reel->rig->bones[bone].parent >= 0)
        return key;
    const sinew_placement *placement = &reel->placements[frame];
    sinew_rigid local = {sinew_vec_of_floats(key.translation), sinew_quat_of_floats(key.rotation)};
    sinew_rigid placed = sinew_placement_rigid_out(placement, local);
    if (reel->rig->avatar.faces_back)
        placed = sinew_rigid_mul((sinew_rigid){.rotation = {SINEW_Y, 0}}, placed);
    sinew_vec_store_floats(placed.position, key.translation);
    sinew_quat_store_floats(placed.rotation, key.rotation);
    glm_vec3_scale(key.scale, (float)placement->scale, key.scale);
    return key;
}

/* Each rotation is on the side of the one before, for players that do not look for the short way. */
static sinew_buffer keys_of(const sinew_reel *reel, int bone, sinew_path path) {
    sinew_buffer keys = {0};
    sinew_transform before = sinew_rig_rest(reel->rig, bone);
    for (int frame = 0; frame < reel->frame_count; frame++) {
        sinew_transform key = key_of(reel, frame, bone);
        if (glm_quat_dot(key.rotation, before.rotation) < 0)
            glm_vec4_negate(key.rotation);
        sinew_buffer_add(&keys, sinew_transform_part(&key, path), (size_t)sinew_path_width(path) * sizeof(float));
        before = key;
    }
    return keys;
}

/* A clip lasts as long as its keys do. So if nothing moves, the last channel is written in full all the same. */
static void add_bone(writer *w, int bone, bool is_last) {
    sinew_transform rest = sinew_rig_rest(w->reel->rig, bone);
    for (sinew_path path = 0; path < SINEW_PATH_COUNT; path++) {
        int width = sinew_path_width(path);
        sinew_buffer keys = keys_of(w->reel, bone, path);
        bool gives_length = is_last && path == SINEW_SCALE && w->all_times < 0;
        int count = gives_length ? w->reel->frame_count
                                 : keys_needed(w, &keys, sinew_transform_part(&rest, path), (size_t)width);
        add_channel(w, bone, path_names[path], &keys, count, width);
    }
}

/* The morphs of one bone's mesh share a channel. */
static void add_morphs(writer *w, const sinew_morph *morphs, size_t count) {
    float *rest = sinew_alloc(count, sizeof *rest);
    for (size_t i = 0; i < count; i++)
        rest[i] = sinew_morph_get(w->reel->rig->rest, &morphs[i]);
    sinew_buffer keys = {0};
    for (int frame = 0; frame < w->reel->frame_count; frame++) {
        const sinew_group *groups = sinew_reel_pose(w->reel, frame).groups;
        for (size_t i = 0; i < count; i++)
            sinew_buffer_add(&keys, &(float){sinew_morph_get(groups, &morphs[i])}, sizeof(float));
    }
    add_channel(w, morphs->bone, "weights", &keys, keys_needed(w, &keys, rest, count), 1);
    free(rest);
}

static void add_channels(writer *w) {
    const sinew_rig *rig = w->reel->rig;
    for (int first = 0, end = 0; first < rig->morph_count; first = end) {
        while (end < rig->morph_count && rig->morphs[end].bone == rig->morphs[first].bone)
            end++;
        if (rig->morphs[first].bone >= 0)
            add_morphs(w, &rig->morphs[first], (size_t)(end - first));
    }
    bool *idle = sinew_alloc((size_t)rig->bone_count, sizeof *idle);
    sinew_reel_mark_skin_holders(w->reel, idle);
    int last = rig->bone_count - 1;
    while (last > 0 && idle[last])
        last--;
    for (int bone = 0; bone <= last; bone++) {
        if (!idle[bone])
            add_bone(w, bone, bone == last);
    }
    free(idle);
}

static bool has_animation(const writer *w, const char *name) {
    const cJSON *animation = NULL;
    cJSON_ArrayForEach(animation, sinew_json_get(w->glb.json, "animations")) {
        const char *own = cJSON_GetStringValue(sinew_json_get(animation, "name"));
        if (own && strcmp(own, name) == 0)
            return true;
    }
    return false;
}

static void add_clip(writer *w, const char *wanted) {
    sinew_buffer name = {0};
    sinew_buffer_add_text(&name, wanted);
    for (int suffix = 2; has_animation(w, name.data); suffix++) {
        sinew_buffer_clear(&name);
        sinew_buffer_printf(&name, "%s_%d", wanted, suffix);
    }
    w->animation = sinew_glb_add_animation(&w->glb, name.data);
    sinew_buffer_free(&name);
    add_channels(w);
}

bool sinew_reel_write_glb(const sinew_reel *reel, const char *name, FILE *file, sinew_error *err) {
    writer w = {reel, .all_times = -1, .first_time = -1};
    const sinew_blob *model = reel->rig->model;
    if (!model)
        start_skeleton(&w);
    else if (sinew_glb_start_from((sinew_span){model->bytes.data, model->bytes.size}, &w.glb, err))
        w.nodes = list_nodes(w.glb.json);
    else
        return false;
    add_clip(&w, name);
    free(w.nodes);

    sinew_buffer bytes = {0};
    sinew_glb_finish(&w.glb, &bytes);
    fwrite(bytes.data, 1, bytes.size, file);
    sinew_buffer_free(&bytes);
    return true;
}
