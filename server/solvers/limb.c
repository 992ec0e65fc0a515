#include "server/solvers/limb.h"

bool sinew_limb_measure(const sinew_rig *rig, const sinew_group *pose, int root, int mid, int tip, sinew_limb *limb) {
    mat4 inner;
    mat4 below;
    sinew_lanes_product(rig, pose, rig->bones[root].parent, rig->bones[mid].parent, inner);
    sinew_lanes_product(rig, pose, rig->bones[mid].parent, tip, below);
    glm_mat4_pick3(inner, limb->to_outer);
    if (!sinew_invert_axes(inner, limb->to_inner))
        return false;

    sinew_transform root_local = sinew_lane_get(pose, rig->bones[root].lane);
    sinew_transform mid_local = sinew_lane_get(pose, rig->bones[mid].lane);
    vec3 between; /* zero unless there are bones between the root and the mid */
    glm_vec3_copy(root_local.translation, limb->origin);
    glm_vec3_sub(inner[3], limb->origin, between);
    glm_mat3_mulv(limb->to_inner, between, limb->upper);
    glm_vec3_add(limb->upper, mid_local.translation, limb->upper);
    glm_vec3_sub(below[3], mid_local.translation, limb->lower);

    limb->upper_length = sinew_normalise(limb->upper);
    limb->lower_length = sinew_normalise(limb->lower);
    float least = 1e-6F * (limb->upper_length + limb->lower_length);
    return limb->upper_length > least && limb->lower_length > least;
}

void sinew_limb_lower_at(const sinew_limb *limb, float bend, vec3 out) {
    float along = cosf(bend);
    float across = sinf(bend);
    for (int i = 0; i < 3; i++)
        out[i] = along * limb->upper[i] + across * limb->fold[i];
}

void sinew_limb_span(const sinew_limb *limb, const vec3 lower, vec3 out) {
    vec3 inner;
    for (int i = 0; i < 3; i++)
        inner[i] = limb->upper_length * limb->upper[i] + limb->lower_length * lower[i];
    glm_mat3_mulv((vec3 *)limb->to_outer, inner, out);
}

float sinew_limb_reach(const sinew_limb *limb, float bend) {
    vec3 lower;
    vec3 span;
    sinew_limb_lower_at(limb, bend, lower);
    sinew_limb_span(limb, lower, span);
    return sinew_normalise(span);
}

float sinew_limb_bend_for(const sinew_limb *limb, float distance) {
    float longest = sinew_limb_reach(limb, 0);
    double sum = (double)limb->upper_length + limb->lower_length;
    double difference = fabs((double)limb->upper_length - limb->lower_length);
    double wanted = fmin(fmax(distance / longest * sum, difference), sum);

    /* The law of cosines in its half-angle form, which keeps its digits when the limb is straight or folded. */
    float bend =
        (float)(2 * atan2(sqrt((sum - wanted) * (sum + wanted)), sqrt((wanted - difference) * (wanted + difference))));
    if (fabs(sinew_limb_reach(limb, bend) / longest - wanted / sum) < 1e-5)
        return bend;

    /* A non-uniform scale between the two spaces makes the lower segment's length depend on the bend. */
    float low = 0;
    float high = GLM_PIf;
    for (int step = 0; step < 24; step++) {
        bend = (low + high) / 2;
        if (sinew_limb_reach(limb, bend) > distance)
            low = bend;
        else
            high = bend;
    }
    return bend;
}
