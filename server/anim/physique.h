/* What retargeting must know of a humanoid, so that its rest pose, bone axes and units no longer matter.
 *
 * Body space is model space, turned so that the humanoid stands along +Y and faces +Z. In the T pose its legs are
 * straight down and its feet flat and ahead. Its arms and fingers are straight out, with the palms down. */
#pragma once

#include "server/anim/bone_frame.h"
#include "server/anim/pose.h"

typedef struct sinew_physique {
    const sinew_rig *rig; /* borrowed */
    sinew_quat to_body;   /* from model space */
    sinew_quat *tee;      /* [bone_count]; each bone's rotation in the T pose, in body space */
    float opening;        /* seconds of its first clip that only show a T pose, before the motion */
    double leg;           /* from hip to ankle */
    sinew_vec pelvis;     /* between the hip joints, when it stands straight; body space */
    sinew_vec slope;      /* of its clips' floor: the rise for a step along X and along Z */
    double soles[2][2];   /* by side, the heights of its ankle and its toes when that foot is flat on the floor */
} sinew_physique;

/* `rig` is a humanoid. Fails if it is mirrored, or has no legs to stand on. */
bool sinew_physique_measure(sinew_physique *physique, const sinew_rig *rig, sinew_arena *arena, sinew_error *err);

/* Fills the frame of every bone. */
void sinew_pose_frames(const sinew_pose *pose, sinew_bone_frame *frames);

/* A point of model space in body space, with the floor made level. */
sinew_vec sinew_physique_point(const sinew_physique *physique, sinew_vec point);

/* Between the hip joints, as such a point. */
sinew_vec sinew_physique_pelvis(const sinew_physique *physique, const sinew_bone_frame *frames);

/* The height of a foot's ankle (0) or toes (1). Without toes it is the ankle's. */
double sinew_physique_foot_height(const sinew_physique *physique, const sinew_bone_frame *frames, int side, int point);

/* How far the lowest sole is above the floor. */
double sinew_physique_lift(const sinew_physique *physique, const sinew_bone_frame *frames);

/* For the physique*.c files. */

/* Fills `tee` from a pose in which the humanoid's axes are `upright`. With `flat_feet` the soles are level in it. */
void sinew_physique_find_tee(sinew_physique *physique, const sinew_bone_frame *frames, sinew_quat upright,
                             bool flat_feet, sinew_arena *scratch);

/* Takes the floor, and how a foot lies on it, from the rig's clips. */
void sinew_physique_find_floor(sinew_physique *physique, sinew_pose *pose, sinew_bone_frame *frames);

/* Poses the rig at one of `count` places that are spread over all its clips. */
void sinew_pose_survey(sinew_pose *pose, int which, int count);
