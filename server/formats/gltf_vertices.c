/* Vertices: a shape for each distinct set of accessors, and a part for each primitive of each bone's mesh. */
#include "protocol/buffer.h"
#include "server/base/map.h"
#include "server/formats/gltf_document.h"

enum {
    SET_SIZE = 4, /* joints in one attribute */
    SET_COUNT = SINEW_MAX_INFLUENCES / SET_SIZE,
    NUMBERS_IN_PART = 32, /* about what it costs to keep a part, however few its vertices */
};

/* The accessors of a primitive. Each is -1 where there is none. */
typedef struct attributes {
    int position;
    int joints[SET_COUNT];
    int weights[SET_COUNT];
    int target_count;
    int *targets;
} attributes;

typedef struct known_shape {
    int index;
    int last_joint; /* the highest that it uses */
} known_shape;

typedef struct reader {
    const known_shape ***shapes_of; /* by mesh, once it is read, then by primitive; NULL for one with no positions */
    sinew_map known;                /* from a list of accessors to its known_shape */
    int mesh;                       /* the one being read */
} reader;

static bool find_target(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    int *accessor = &((attributes *)context)->targets[index];
    *accessor = -1;
    return sinew_gltf_optional_index(gltf, json, "POSITION", gltf->accessor_count, accessor);
}

static bool find_attributes(sinew_gltf *gltf, const cJSON *primitive, attributes *found) {
    static const char *const names[SET_COUNT][2] = {{"JOINTS_0", "WEIGHTS_0"}, {"JOINTS_1", "WEIGHTS_1"}};
    const cJSON *json = sinew_gltf_get(primitive, "attributes");
    found->position = -1;
    for (int set = 0; set < SET_COUNT; set++) {
        found->joints[set] = found->weights[set] = -1;
        if (!sinew_gltf_get(json, names[set][0]) && !sinew_gltf_get(json, names[set][1]))
            continue;
        if (!sinew_gltf_index(gltf, json, names[set][0], gltf->accessor_count, &found->joints[set]) ||
            !sinew_gltf_index(gltf, json, names[set][1], gltf->accessor_count, &found->weights[set]))
            return false;
    }
    found->target_count = sinew_gltf_count(primitive, "targets");
    found->targets = sinew_arena_alloc(&gltf->scratch, found->target_count, sizeof *found->targets);
    return sinew_gltf_optional_index(gltf, json, "POSITION", gltf->accessor_count, &found->position) &&
           sinew_gltf_each(gltf, primitive, "targets", find_target, found);
}

static const char *key_of(sinew_gltf *gltf, const attributes *found) {
    sinew_buffer text = {0};
    sinew_buffer_printf(&text, "%d", found->position);
    for (int set = 0; set < SET_COUNT; set++)
        sinew_buffer_printf(&text, " %d %d", found->joints[set], found->weights[set]);
    for (int i = 0; i < found->target_count; i++)
        sinew_buffer_printf(&text, " %d", found->targets[i]);
    const char *key = sinew_arena_printf(&gltf->scratch, "%s", text.data);
    sinew_buffer_free(&text);
    return key;
}

static const float *read_set(sinew_gltf *gltf, int accessor, int vertex_count) {
    int count = 0;
    const float *floats = sinew_gltf_floats(gltf, accessor, SET_SIZE, &count);
    if (!floats || count == vertex_count)
        return floats;
    sinew_error_set(gltf->err, SINEW_ERROR_BAD_FILE, "accessors[%d]: it has %d elements, for %d vertices", accessor,
                    count, vertex_count);
    return NULL;
}

static bool read_influences(sinew_gltf *gltf, const attributes *found, sinew_shape_source *shape) {
    while (shape->influence_count < SINEW_MAX_INFLUENCES && found->joints[shape->influence_count / SET_SIZE] >= 0)
        shape->influence_count += SET_SIZE;
    size_t count = (size_t)shape->vertex_count * shape->influence_count;
    uint16_t *joints = sinew_arena_alloc(&gltf->source->arena, count, sizeof *joints);
    float *weights = sinew_arena_alloc(&gltf->source->arena, count, sizeof *weights);
    shape->joints = joints;
    shape->weights = weights;

    for (int set = 0; set < shape->influence_count / SET_SIZE; set++) {
        const float *set_joints = read_set(gltf, found->joints[set], shape->vertex_count);
        const float *set_weights = set_joints ? read_set(gltf, found->weights[set], shape->vertex_count) : NULL;
        if (!set_weights)
            return false;
        for (size_t i = 0; i < (size_t)shape->vertex_count * SET_SIZE; i++) {
            size_t vertex = i / SET_SIZE;
            if (set_joints[i] < 0 || set_joints[i] > UINT16_MAX || set_joints[i] != floorf(set_joints[i]))
                return sinew_gltf_fail(gltf, "vertex %zu has the joint %g, which is no index", vertex, set_joints[i]);
            if (set_weights[i] < 0)
                return sinew_gltf_fail(gltf, "vertex %zu has the weight %g, below 0", vertex, set_weights[i]);
            size_t to = vertex * shape->influence_count + (size_t)set * SET_SIZE + i % SET_SIZE;
            joints[to] = (uint16_t)set_joints[i];
            weights[to] = set_weights[i];
        }
    }
    return true;
}

/* Exporters write any joint beside a weight of 0, so those do not count. */
static int last_joint_of(const sinew_shape_source *shape) {
    int last = 0;
    for (int vertex = 0; vertex < shape->vertex_count; vertex++) {
        size_t first = (size_t)vertex * shape->influence_count;
        bool weighted = false;
        for (int i = shape->influence_count - 1; i >= 0; i--) {
            bool used = shape->weights[first + i] > 0 || (i == 0 && !weighted);
            weighted |= used;
            if (used && shape->joints[first + i] > last)
                last = shape->joints[first + i];
        }
    }
    return last;
}

static bool read_shape(sinew_gltf *gltf, const attributes *found, sinew_shape_source *shape) {
    shape->positions = (float(*)[3])sinew_gltf_floats(gltf, found->position, 3, &shape->vertex_count);
    if (!shape->positions || !read_influences(gltf, found, shape))
        return false;
    sinew_offsets *targets = sinew_arena_alloc(&gltf->source->arena, found->target_count, sizeof *targets);
    shape->target_count = found->target_count;
    shape->targets = targets;
    for (int i = 0; i < found->target_count; i++) {
        if (found->targets[i] >= 0 && !sinew_gltf_offsets(gltf, found->targets[i], shape->vertex_count, &targets[i]))
            return sinew_fail_in(gltf->err, "targets[%d]", i);
    }
    return true;
}

/* A compressed primitive may also have plain accessors, for readers such as this. */
static bool is_compressed(const sinew_gltf *gltf, const cJSON *primitive, const attributes *found) {
    return sinew_gltf_extension(primitive, "KHR_draco_mesh_compression") &&
           !sinew_gltf_is_stored(gltf, found->position);
}

static bool read_primitive(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    sinew_rig_source *source = gltf->source;
    attributes found;
    if (!find_attributes(gltf, json, &found))
        return false;
    if (found.position < 0)
        return true;
    if (is_compressed(gltf, json, &found))
        return sinew_gltf_fail(gltf, "it is compressed with KHR_draco_mesh_compression; export it without");
    if (sinew_gltf_get(sinew_gltf_get(json, "attributes"), "JOINTS_2"))
        sinew_gltf_warn(gltf, "meshes[%d]: primitives[%d]: only the first %d joints of a vertex are used", r->mesh,
                        index, SINEW_MAX_INFLUENCES);

    const char *key = key_of(gltf, &found);
    known_shape *known = sinew_map_get(&r->known, key);
    if (!known) {
        sinew_shape_source *shape = &source->shapes[source->shape_count];
        if (!read_shape(gltf, &found, shape))
            return false;
        known = sinew_arena_alloc(&gltf->scratch, 1, sizeof *known);
        *known = (known_shape){source->shape_count++, last_joint_of(shape)};
        sinew_map_put(&r->known, key, known);
    }
    r->shapes_of[r->mesh][index] = known;
    return true;
}

static bool read_mesh(sinew_gltf *gltf, reader *r, int index) {
    const sinew_gltf_mesh *mesh = &gltf->meshes[index];
    r->mesh = index;
    r->shapes_of[index] = sinew_arena_alloc(&gltf->scratch, mesh->primitive_count, sizeof(known_shape *));
    return sinew_gltf_each(gltf, mesh->json, "primitives", read_primitive, r) ||
           sinew_fail_in(gltf->err, "meshes[%d]", index);
}

static bool add_parts(sinew_gltf *gltf, const reader *r, int bone) {
    sinew_rig_source *source = gltf->source;
    const sinew_gltf_instance *instance = &gltf->instances[bone];
    for (int i = 0; i < gltf->meshes[instance->mesh].primitive_count; i++) {
        const known_shape *known = r->shapes_of[instance->mesh][i];
        if (!known)
            continue;
        int skin = source->shapes[known->index].influence_count > 0 ? instance->skin : -1;
        if (skin >= 0 && known->last_joint >= source->skins[skin].bone_count)
            return sinew_gltf_fail(gltf, "meshes[%d]: primitives[%d]: it uses joint %d, but skins[%d] has %d",
                                   instance->mesh, i, known->last_joint, skin, source->skins[skin].bone_count);
        source->parts[source->part_count++] =
            (sinew_part){bone, skin, known->index, instance->first_morph, instance->mesh, i};
    }
    return true;
}

static bool read_parts(sinew_gltf *gltf, reader *r) {
    sinew_rig_source *source = gltf->source;
    size_t most = 0;
    for (int bone = 0; bone < source->bone_count; bone++) {
        if (gltf->instances[bone].mesh >= 0)
            most += (size_t)gltf->meshes[gltf->instances[bone].mesh].primitive_count;
    }
    if (!sinew_gltf_spend(gltf, most * NUMBERS_IN_PART))
        return false;
    source->shapes = sinew_arena_alloc(&source->arena, most, sizeof *source->shapes);
    source->parts = sinew_arena_alloc(&source->arena, most, sizeof *source->parts);

    for (int bone = 0; bone < source->bone_count; bone++) {
        int mesh = gltf->instances[bone].mesh;
        if (mesh < 0)
            continue;
        if ((!r->shapes_of[mesh] && !read_mesh(gltf, r, mesh)) || !add_parts(gltf, r, bone))
            return false;
    }
    return true;
}

void sinew_gltf_read_vertices(sinew_gltf *gltf) {
    sinew_rig_source *source = gltf->source;
    gltf->numbers_used = 0;
    gltf->counted = "meshes";
    reader r = {sinew_arena_alloc(&gltf->scratch, gltf->mesh_count, sizeof *r.shapes_of)};
    if (!read_parts(gltf, &r)) {
        source->shape_count = 0;
        source->part_count = 0;
        source->mesh_fault = sinew_arena_printf(&source->arena, "%s", gltf->err->message);
        sinew_gltf_warn(gltf, "the server cannot skin its vertices: %s", source->mesh_fault);
        *gltf->err = (sinew_error){0};
    }
    sinew_map_free(&r.known);
}
