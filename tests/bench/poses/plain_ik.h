/* The solvers of the workload the plain way, with cglm, for a rig with no scale. Each reads the model matrices of a
 * pose, and changes its local rotations. Bones are numbered as in the rig's source. */
#pragma once

#include "server/anim/rig_source.h"

/* Bends the limb that ends in `tip` so that it meets `target`, with its knee toward `pole`. */
void plain_two_bone(const sinew_rig_source *source, mat4 *model, int tip, vec3 target, vec3 pole,
                    sinew_transform *pose);

/* Turns the head so that it faces `target`, upright. `rest` is its model rotation when it faces +Z. */
void plain_aim(const sinew_rig_source *source, mat4 *model, int head, versor rest, vec3 target, sinew_transform *pose);
