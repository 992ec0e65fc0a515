#include "tests/unit/support/miss.h"

#include <stdlib.h>

#include "protocol/memory.h"

/* A bone in the room, less its actor's position. `rotation` is the product of the rotations alone. */
typedef struct frame {
    sinew_vec axes[3];
    sinew_vec origin;
    sinew_quat rotation;
} frame;

static frame frame_of(const double rotation[4], double scale) {
    frame out = {.rotation = sinew_quat_of(rotation)};
    for (int i = 0; i < 3; i++)
        out.axes[i] =
            sinew_quat_rotate(out.rotation, (sinew_vec){scale * (i == 0), scale * (i == 1), scale * (i == 2)});
    return out;
}

static sinew_vec carry(const frame *by, sinew_vec v) {
    return sinew_vec_step(sinew_vec_step(sinew_vec_scale(by->axes[0], v.x), by->axes[1], v.y), by->axes[2], v.z);
}

static frame child_of(const frame *parent, const float translation[3], const float rotation[4], const float scale[3]) {
    double turn[4];
    sinew_quat_store(sinew_quat_unit(sinew_quat_of_floats(rotation)), turn);
    frame out = frame_of(turn, 1);
    for (int i = 0; i < 3; i++)
        out.axes[i] = carry(parent, sinew_vec_scale(out.axes[i], scale[i]));
    out.origin = sinew_vec_add(parent->origin, carry(parent, sinew_vec_of_floats(translation)));
    out.rotation = sinew_quat_mul(parent->rotation, out.rotation);
    return out;
}

static void raise_to(double *worst, double value) {
    *worst = isnan(value) ? INFINITY : fmax(*worst, value);
}

void test_miss_measure(const sinew_compact_actor *decoded, const sinew_actor *actor, test_miss *worst) {
    const sinew_rig *rig = actor->pose.rig;
    const sinew_frame_placement *placement = &decoded->now.placement;
    /* The actor comes first, and then its bones. */
    frame *wanted = sinew_alloc((size_t)rig->bone_count + 1, sizeof *wanted);
    frame *got = sinew_alloc((size_t)rig->bone_count + 1, sizeof *got);
    wanted[0] = frame_of(actor->shown.rotation, actor->shown.scale);
    got[0] = frame_of(placement->rotation, placement->scale);
    got[0].origin = sinew_vec_sub(sinew_vec_of(placement->position), sinew_vec_of(actor->shown.position));

    const float *floats = decoded->now.floats;
    for (int bone = 0; bone < rig->bone_count; bone++, floats += SINEW_COMPACT_BONE_FLOATS) {
        sinew_transform local = sinew_pose_get(&actor->pose, bone);
        int parent = rig->bones[bone].parent + 1;
        wanted[bone + 1] = child_of(&wanted[parent], local.translation, local.rotation, local.scale);
        got[bone + 1] = child_of(&got[parent], floats, floats + 3, floats + 7);
    }
    for (int i = 0; i <= rig->bone_count; i++) {
        raise_to(&worst->distance, sinew_vec_distance(got[i].origin, wanted[i].origin));
        raise_to(&worst->angle, sinew_vec_length(sinew_quat_offset(wanted[i].rotation, got[i].rotation)));
    }
    for (int i = 0; i < rig->morph_count; i++)
        raise_to(&worst->weight, fabs((double)floats[i] - sinew_morph_get(actor->pose.groups, &rig->morphs[i])));
    free(wanted);
    free(got);
}
