#include "server/solvers/foot_sole.h"

/* Where heel, ball and tip are, in distances from the ankle forward to the ball. */
static const double proportions[SINEW_SOLE_POINTS] = {-0.45, 1, 1.55};

/* The foot's child that lies furthest ahead of it, or -1. */
static int find_toes(const sinew_rig *rig, const sinew_leg *leg, sinew_vec facing, double *ahead) {
    int toes = -1;
    *ahead = 0.05 * leg->length;
    for (int bone = leg->foot + 1; bone < rig->bone_count; bone++) {
        sinew_vec offset = sinew_vec_sub(sinew_rest_position(rig, bone), sinew_rest_position(rig, leg->foot));
        if (rig->bones[bone].parent == leg->foot && sinew_vec_dot(offset, facing) > *ahead) {
            toes = bone;
            *ahead = sinew_vec_dot(offset, facing);
        }
    }
    if (toes < 0)
        *ahead = 0.1 * leg->length;
    return toes;
}

void sinew_sole_learn(sinew_sole *sole, const sinew_rig *rig, double floor) {
    const sinew_leg *leg = &sole->leg;
    sinew_vec facing = sinew_body_facing(rig);
    sinew_vec ankle = sinew_rest_position(rig, leg->foot);
    double ball = 0;
    int toes = find_toes(rig, leg, facing, &ball);

    /* Some rest poses hang from the origin, and do not stand on the floor. */
    double height = ankle.y - floor;
    bool stands = height > -0.05 * leg->length && height < 0.6 * leg->length;
    sole->thickness = stands ? height : 0.08 * leg->length;
    ankle.y -= sole->thickness;
    for (int i = 0; i < SINEW_SOLE_POINTS; i++) {
        sole->bones[i] = i == SINEW_HEEL || toes < 0 ? leg->foot : toes;
        sole->ahead[i] = proportions[i] * ball;
        sole->points[i] = sinew_body_pin(rig, sole->bones[i], sinew_vec_step(ankle, facing, sole->ahead[i]));
    }
    sinew_quat to_own = sinew_quat_undo(sinew_body_rest_rotation(rig, leg->foot));
    sole->left = sinew_quat_rotate(to_own, sinew_vec_cross(SINEW_Y, facing));
}

sinew_sole_pose sinew_sole_measure(const sinew_sole *sole, const sinew_solve *with) {
    const sinew_placement *placement = with->placement;
    sinew_sole_pose pose = {.ankle = sinew_vector_out(placement, sinew_body_position(with->editor, sole->leg.foot))};
    for (int i = 0; i < SINEW_SOLE_POINTS; i++)
        pose.points[i] = sinew_vector_out(placement, sinew_body_point(with->editor, sole->bones[i], sole->points[i]));

    /* The sole's left stays level while its toes point straight down. */
    sinew_vec left = sinew_quat_rotate(sinew_body_rotation(with->editor, sole->leg.foot), sole->left);
    pose.heading = sinew_vec_unit_or(sinew_vec_cross(sinew_vector_out(placement, left), SINEW_Y), SINEW_Z);
    return pose;
}
