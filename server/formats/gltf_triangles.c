#include "protocol/memory.h"
#include "server/anim/pose.h"
#include "server/formats/gltf_document.h"
#include "server/formats/triangles.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6,
    MAX_VERTICES = 1 << 24, /* accessors are read as floats, which hold every index up to here */
};

/* How one primitive joins its vertices. */
typedef struct topology {
    size_t mode;
    int accessor;         /* of its indices, or -1 */
    const float *indices; /* once they are read */
    int index_count;
} topology;

typedef struct reader {
    sinew_gltf gltf;
    const sinew_rig *rig;
    topology **topologies; /* by mesh, then primitive */
} reader;

static bool read_primitive(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    topology *joined = &((topology *)context)[index];
    *joined = (topology){MODE_TRIANGLES, -1};
    if (!sinew_gltf_optional_size(gltf, json, "mode", &joined->mode))
        return false;
    if (joined->mode > MODE_FAN)
        return sinew_gltf_fail(gltf, "unknown \"mode\" %zu", joined->mode);
    return sinew_gltf_optional_index(gltf, json, "indices", gltf->accessor_count, &joined->accessor);
}

static bool read_mesh(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    topology **topologies = context;
    topologies[index] = sinew_arena_alloc(&gltf->scratch, sinew_gltf_count(json, "primitives"), sizeof(topology));
    return sinew_gltf_each(gltf, json, "primitives", read_primitive, topologies[index]);
}

static bool read_indices(sinew_gltf *gltf, topology *joined, int vertex_count) {
    if (joined->accessor < 0)
        joined->index_count = vertex_count;
    if (joined->accessor < 0 || joined->indices || joined->mode < MODE_TRIANGLES)
        return true;
    if (vertex_count > MAX_VERTICES)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has more than the limit of %d vertices", MAX_VERTICES);
    joined->indices = sinew_gltf_floats(gltf, joined->accessor, 1, &joined->index_count);
    for (int i = 0; joined->indices && i < joined->index_count; i++) {
        float index = joined->indices[i];
        if (index < 0 || index >= (float)vertex_count || index != floorf(index))
            return sinew_gltf_fail(gltf, "it has the index %.9g, but %d vertices", index, vertex_count);
    }
    return joined->indices != NULL;
}

static int triangle_count(const topology *joined) {
    if (joined->mode < MODE_TRIANGLES || joined->index_count < 3)
        return 0;
    return joined->mode == MODE_TRIANGLES ? joined->index_count / 3 : joined->index_count - 2;
}

static int vertex_of(const topology *joined, int triangle, int corner) {
    int place = 3 * triangle + corner;
    if (joined->mode == MODE_FAN)
        place = corner == 0 ? 0 : triangle + corner;
    else if (joined->mode == MODE_STRIP)
        place = triangle + (triangle % 2 == 0 ? corner : 2 - corner);
    return joined->indices ? (int)joined->indices[place] : place;
}

static void add_part(const reader *r, const sinew_part *part, sinew_triangles *triangles) {
    const topology *joined = &r->topologies[part->mesh][part->primitive];
    mat4 matrix;
    sinew_affine_to_matrix(&r->rig->rest_model[part->bone], matrix);
    bool mirrored = glm_mat4_det(matrix) < 0;
    for (int i = 0; i < triangle_count(joined); i++) {
        sinew_triangle *added = &triangles->items[triangles->count++];
        for (int corner = 0; corner < 3; corner++) {
            vec3 point;
            const sinew_shape *shape = &r->rig->shapes[part->shape];
            sinew_shape_point(shape, shape->positions, vertex_of(joined, i, corner), point);
            glm_mat4_mulv3(matrix, point, 1, added->corners[mirrored ? 2 - corner : corner]);
        }
    }
}

static bool read_triangles(reader *r, int limit, sinew_triangles *triangles) {
    sinew_gltf *gltf = &r->gltf;
    r->topologies = sinew_arena_alloc(&gltf->scratch, sinew_gltf_count(gltf->json, "meshes"), sizeof(topology *));
    if (!sinew_gltf_read_buffers(gltf) || !sinew_gltf_read_accessors(gltf) ||
        !sinew_gltf_each(gltf, gltf->json, "meshes", read_mesh, (void *)r->topologies))
        return false;

    size_t total = 0;
    for (int i = 0; i < r->rig->part_count; i++) {
        const sinew_part *part = &r->rig->parts[i];
        topology *joined = &r->topologies[part->mesh][part->primitive];
        if (!read_indices(gltf, joined, r->rig->shapes[part->shape].vertex_count))
            return sinew_fail_in(gltf->err, "meshes[%d]: primitives[%d]", part->mesh, part->primitive);
        total += (size_t)triangle_count(joined);
    }
    if (total == 0)
        return sinew_gltf_fail(gltf, "it has no triangles");
    if (total > (size_t)limit)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has %zu triangles, and the limit is %d", total, limit);

    triangles->items = sinew_alloc(total, sizeof *triangles->items);
    for (int i = 0; i < r->rig->part_count; i++)
        add_part(r, &r->rig->parts[i], triangles);
    return true;
}

bool sinew_triangles_read(const sinew_rig *rig, int limit, sinew_triangles *triangles, sinew_error *err) {
    *triangles = (sinew_triangles){0};
    if (!rig->model)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has bones alone, and no model");
    if (rig->mesh_fault)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "its vertices cannot be read: %s", rig->mesh_fault);
    sinew_glb glb;
    if (!sinew_glb_split((sinew_span){rig->model->bytes.data, rig->model->bytes.size}, &glb, err))
        return false;

    sinew_origin origin = {.size = rig->model->bytes.size};
    sinew_rig_source source = {0}; /* owns what accessors are read into */
    reader r = {{.binary = glb.binary, .origin = &origin, .source = &source, .err = err, .counted = "indices"}, rig};
    r.gltf.json = sinew_json_parse(glb.json.data, glb.json.size, err);
    bool ok = r.gltf.json && read_triangles(&r, limit, triangles);
    cJSON_Delete(r.gltf.json);
    sinew_arena_free(&r.gltf.scratch);
    sinew_rig_source_free(&source);
    sinew_origin_free(&origin);
    return ok;
}
