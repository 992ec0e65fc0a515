#include "server/anim/extent.h"

#include "protocol/memory.h"
#include "server/anim/rest_space.h"

enum {
    BONE_SAMPLES = 1024,
    PART_SAMPLES = 64,
    VERTEX_SAMPLES = 128, /* of one part */
};

static const double person_height = 1.7;
static const double farthest = 1e6; /* a point past this is a mistake in the file, and would hide the rest */

static sinew_vec carry(const sinew_affine *matrix, sinew_vec point) {
    double out[3];
    for (int axis = 0; axis < 3; axis++) {
        const float *row = matrix->rows[axis];
        out[axis] = row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
    }
    return sinew_vec_of(out);
}

static void include(sinew_extent *extent, sinew_vec point) {
    if (!(fabs(point.x) + fabs(point.y) + fabs(point.z) < farthest))
        return;
    sinew_vec low = extent->low;
    sinew_vec high = extent->high;
    extent->low = (sinew_vec){fmin(low.x, point.x), fmin(low.y, point.y), fmin(low.z, point.z)};
    extent->high = (sinew_vec){fmax(high.x, point.x), fmax(high.y, point.y), fmax(high.z, point.z)};
    extent->reach = fmax(extent->reach, hypot(point.x, point.z));
}

/* A skinned vertex goes with its strongest joint. */
static sinew_vec vertex_at_rest(const sinew_rig *rig, const sinew_part *part, int vertex) {
    const sinew_shape *shape = &rig->shapes[part->shape];
    float stored[3];
    sinew_shape_point(shape, shape->positions, vertex, stored);
    sinew_vec point = {stored[0], stored[1], stored[2]};
    if (part->skin < 0 || shape->patch_count == 0)
        return carry(&rig->rest_model[part->bone], point);
    const sinew_skin *skin = &rig->skins[part->skin];
    int joint = shape->strongest[shape->places[vertex] / SINEW_LANES][shape->places[vertex] % SINEW_LANES];
    return carry(&rig->rest_model[skin->bones[joint]], carry(&skin->inverse_binds[joint], point));
}

sinew_extent sinew_rig_extent(const sinew_rig *rig) {
    sinew_extent extent = {0};
    for (int bone = 0; bone < rig->bone_count; bone += 1 + rig->bone_count / BONE_SAMPLES) {
        if (sinew_rest_is_of_body(rig, bone))
            include(&extent, sinew_rest_position(rig, bone));
    }
    for (int i = 0; i < rig->part_count; i += 1 + rig->part_count / PART_SAMPLES) {
        int count = rig->shapes[rig->parts[i].shape].vertex_count;
        for (int vertex = 0; vertex < count; vertex += 1 + count / VERTEX_SAMPLES)
            include(&extent, vertex_at_rest(rig, &rig->parts[i], vertex));
    }
    extent.size = fmax(extent.high.x - extent.low.x, fmax(extent.high.y - extent.low.y, extent.high.z - extent.low.z));
    /* A robot's model space lies on its side. */
    if (rig->robot)
        extent.reach = fmax(extent.reach, fmax(extent.high.y, -extent.low.y));
    return extent;
}

double sinew_rig_guess_units(const sinew_rig *rig) {
    static const double usual_units[] = {1, 0.01, 0.001};
    double size = sinew_rig_extent(rig).size;
    if (rig->robot || size == 0)
        return 1;
    double least = rig->humanoid ? 0.5 : 0.1;
    double most = rig->humanoid ? 3 : 10;
    for (size_t i = 0; i < SINEW_COUNT(usual_units); i++) {
        if (size * usual_units[i] >= least && size * usual_units[i] <= most)
            return usual_units[i];
    }
    return sinew_clamp(person_height / size, 1e-6, 1e6);
}
