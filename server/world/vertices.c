#include "server/world/vertices.h"

#include "protocol/json_write.h"

static bool check_rig(const sinew_rig *rig, sinew_error *err) {
    if (rig->mesh_fault)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "its vertices cannot be read: %s", rig->mesh_fault);
    size_t count = 0;
    for (int i = 0; i < rig->part_count; i++)
        count += (size_t)rig->shapes[rig->parts[i].shape].vertex_count;
    if (count > SINEW_MAX_POSED_VERTICES)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "it has %zu vertices; the limit for a pose is %d", count,
                          SINEW_MAX_POSED_VERTICES);
    return true;
}

/* Metres from the origin, past which floats are over 0.01 mm apart. A double takes many times as long to write. */
static const double far_away = 128;

static void write_position(const float model[3], const sinew_placement *placement, sinew_buffer *out) {
    double room[3] = {0};
    if (placement)
        sinew_placement_to_room(placement, model, room);
    for (int axis = 0; axis < 3; axis++) {
        sinew_buffer_add_text(out, axis > 0 ? "," : "[");
        if (placement && fabs(placement->position[axis]) > far_away)
            sinew_json_write_double(out, room[axis]);
        else
            sinew_json_write_float(out, placement ? (float)room[axis] : model[axis]);
    }
    sinew_buffer_add_text(out, "]");
}

static void write_part(sinew_skinner *skinner, const sinew_part *part, const sinew_placement *placement,
                       sinew_buffer *out) {
    const sinew_rig *rig = skinner->pose->rig;
    const sinew_points *points = sinew_skinner_run(skinner, part);
    sinew_buffer_printf(out, "{\"node\":%d,\"mesh\":%d,\"primitive\":%d,\"positions\":[", rig->bones[part->bone].node,
                        part->mesh, part->primitive);
    for (int vertex = 0; vertex < rig->shapes[part->shape].vertex_count; vertex++) {
        vec3 position;
        sinew_shape_point(&rig->shapes[part->shape], points, vertex, position);
        sinew_buffer_add_text(out, vertex > 0 ? "," : "");
        write_position(position, placement, out);
    }
    sinew_buffer_add_text(out, "]}");
}

bool sinew_vertices_write(const sinew_posed *posed, sinew_skinning method, sinew_space space, sinew_buffer *out,
                          sinew_error *err) {
    const sinew_rig *rig = posed->pose->rig;
    if (!check_rig(rig, err))
        return false;
    sinew_skinner skinner;
    sinew_skinner_init(&skinner, posed->pose, method);
    sinew_buffer_add_text(out, ",\"vertices\":[");
    for (int i = 0; i < rig->part_count; i++) {
        sinew_buffer_add_text(out, i > 0 ? "," : "");
        write_part(&skinner, &rig->parts[i], space == SINEW_SPACE_WORLD ? posed->placement : NULL, out);
    }
    sinew_buffer_add_text(out, "]");
    sinew_skinner_free(&skinner);
    return true;
}
