#include "tests/unit/support/ground.h"

#include "server/formats/glb.h"
#include "server/formats/model.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

static const sinew_ground *build(cJSON *json, const sinew_rig *rig, sinew_error *err) {
    const sinew_rig *rigs[SINEW_MAX_GROUND_SHAPES] = {rig};
    const sinew_ground *ground = sinew_ground_build(json, rigs, err);
    cJSON_Delete(json);
    return ground;
}

const sinew_ground *test_ground(cJSON *json, const sinew_rig *rig) {
    sinew_error err;
    const sinew_ground *ground = build(json, rig, &err);
    CHECK(ground, "%s", err.message);
    return ground;
}

sinew_error test_ground_refuse(cJSON *json, const sinew_rig *rig) {
    sinew_error err;
    CHECK(!build(json, rig, &err), "the ground was built");
    return err;
}

double test_ground_height(const sinew_ground *ground, double x, double y, double z) {
    sinew_ground_hit hit;
    bool met = sinew_ground_trace(ground, (const double[]){x, y, z}, INFINITY, &hit);
    double alone = sinew_ground_height(ground, x, y, z, INFINITY);
    CHECK(alone == (met ? hit.point[1] : -INFINITY), "the height alone is %g, unlike the trace's", alone);
    return met ? hit.point[1] : NAN;
}

static char *describe(const test_mesh *mesh, size_t point_bytes, size_t all_bytes) {
    cJSON *json = test_json(
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': %s, 'meshes': [{'primitives': %s}],"
        " 'buffers': [{'byteLength': %zu}], 'bufferViews': [{'buffer': 0, 'byteLength': %zu}], 'accessors': ["
        "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': %d},"
        "{'bufferView': 0, 'componentType': 5125, 'type': 'SCALAR', 'count': %d, 'byteOffset': %zu}]}",
        mesh->nodes ? mesh->nodes : "[{'mesh': 0}]",
        mesh->primitives ? mesh->primitives : "[{'attributes': {'POSITION': 0}, 'indices': 1}]", all_bytes, all_bytes,
        mesh->point_count, mesh->index_count, point_bytes);
    char *text = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    return text;
}

const sinew_rig *test_mesh_rig(test_mesh mesh) {
    sinew_buffer binary = {0};
    size_t point_bytes = mesh.point_count * sizeof *mesh.points;
    sinew_buffer_add(&binary, mesh.points, point_bytes);
    if (mesh.indices)
        sinew_buffer_add(&binary, mesh.indices, mesh.index_count * sizeof *mesh.indices);
    char *text = describe(&mesh, point_bytes, binary.size);
    sinew_buffer file = {0};
    sinew_glb_write(&(sinew_glb){{text, strlen(text)}, {binary.data, binary.size}}, &file);

    sinew_error err;
    sinew_rig_source source;
    CHECK(sinew_model_read_bytes(file.data, file.size, &source, &err), "%s", err.message);
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    sinew_buffer_free(&file);
    sinew_buffer_free(&binary);
    free(text);
    return rig;
}
