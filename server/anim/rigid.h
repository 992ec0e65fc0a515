/* A position with a rotation, in double precision: where one frame stands in another. Passed by value. */
#pragma once

#include "server/anim/doubles.h"

typedef struct sinew_rigid {
    sinew_vec position;
    sinew_quat rotation;
} sinew_rigid;

#define SINEW_RIGID_IDENTITY ((sinew_rigid){.rotation = {.w = 1}})

/* From the frame's own space to the one that it is given in. */
static inline sinew_vec sinew_rigid_point(sinew_rigid frame, sinew_vec point) {
    return sinew_vec_add(frame.position, sinew_quat_rotate(frame.rotation, point));
}

/* `inner` is given in `outer`'s own space; the result is in the space that `outer` is given in. */
static inline sinew_rigid sinew_rigid_mul(sinew_rigid outer, sinew_rigid inner) {
    return (sinew_rigid){sinew_rigid_point(outer, inner.position), sinew_quat_mul(outer.rotation, inner.rotation)};
}

static inline sinew_rigid sinew_rigid_undo(sinew_rigid frame) {
    sinew_quat back = sinew_quat_undo(frame.rotation);
    return (sinew_rigid){sinew_quat_rotate(back, sinew_vec_scale(frame.position, -1)), back};
}

/* Column-major. */
static inline void sinew_rigid_store_matrix(sinew_rigid frame, double out[16]) {
    sinew_vec_store(sinew_quat_rotate(frame.rotation, SINEW_X), &out[0]);
    sinew_vec_store(sinew_quat_rotate(frame.rotation, SINEW_Y), &out[4]);
    sinew_vec_store(sinew_quat_rotate(frame.rotation, SINEW_Z), &out[8]);
    sinew_vec_store(frame.position, &out[12]);
    out[3] = out[7] = out[11] = 0;
    out[15] = 1;
}
