#include "server/solvers/limb.h"

#include "server/anim/similar.h"

/* From a bone to one below it, in the space of the first one's parent. */
static void span_from(const sinew_rig *rig, const sinew_group *pose, int top, int bone, vec3 out) {
    sinew_transform lowest = sinew_lane_get(pose, rig->bones[bone].lane);
    glm_vec3_copy(lowest.translation, out);
    do {
        bone = rig->bones[bone].parent;
        sinew_transform local = sinew_lane_get(pose, rig->bones[bone].lane);
        glm_vec3_mul(out, local.scale, out);
        sinew_turn_vector(local.rotation, out, out);
        if (bone != top)
            glm_vec3_add(out, local.translation, out);
    } while (bone != top);
}

bool sinew_limb_measure(const sinew_rig *rig, const sinew_group *pose, int root, int mid, int tip, sinew_limb *limb) {
    mat4 inner;
    sinew_lanes_product(rig, pose, rig->bones[root].parent, rig->bones[mid].parent, inner);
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
    span_from(rig, pose, mid, tip, limb->lower);

    limb->upper_length = sinew_normalise(limb->upper);
    limb->lower_length = sinew_normalise(limb->lower);
    float least = 1e-6F * (limb->upper_length + limb->lower_length);
    return limb->upper_length > least && limb->lower_length > least;
}

void sinew_limb_lower_at(const sinew_limb *limb, sinew_bend bend, vec3 out) {
    float along = (bend.cosine - bend.sine) * (bend.cosine + bend.sine);
    float across = 2 * bend.cosine * bend.sine;
    for (int i = 0; i < 3; i++)
        out[i] = along * limb->upper[i] + across * limb->fold[i];
}

void sinew_limb_span(const sinew_limb *limb, const vec3 lower, vec3 out) {
    vec3 inner;
    for (int i = 0; i < 3; i++)
        inner[i] = limb->upper_length * limb->upper[i] + limb->lower_length * lower[i];
    glm_mat3_mulv((vec3 *)limb->to_outer, inner, out);
}

float sinew_limb_reach(const sinew_limb *limb, sinew_bend bend) {
    vec3 lower;
    vec3 span;
    sinew_limb_lower_at(limb, bend, lower);
    sinew_limb_span(limb, lower, span);
    return (float)sinew_vec_length(sinew_vec_of_floats(span));
}

sinew_bend sinew_limb_bend_for(const sinew_limb *limb, float distance) {
    float longest = sinew_limb_reach(limb, SINEW_STRAIGHT);
    double sum = (double)limb->upper_length + limb->lower_length;
    double difference = fabs((double)limb->upper_length - limb->lower_length);
    double wanted = fmin(fmax(distance / longest * sum, difference), sum);

    /* The law of cosines in its half-angle form, which keeps its digits when the limb is straight or folded. */
    double per_whole = 1 / (4.0 * limb->upper_length * limb->lower_length);
    sinew_bend bend = {(float)sqrt((wanted - difference) * (wanted + difference) * per_whole),
                       (float)sqrt((sum - wanted) * (sum + wanted) * per_whole)};
    if (fabs(sinew_limb_reach(limb, bend) / longest - wanted / sum) < 1e-5)
        return bend;

    /* A non-uniform scale between the two spaces makes the lower segment's length depend on the bend. */
    float low = 0;
    float high = GLM_PI_2f;
    for (int step = 0; step < 24; step++) {
        float half = (low + high) / 2;
        bend = (sinew_bend){fmaxf(cosf(half), 0), sinf(half)};
        if (sinew_limb_reach(limb, bend) > distance)
            low = half;
        else
            high = half;
    }
    return bend;
}
