/* Forward and backward reaching: the joints are dragged after the tip, as a rope is, and the bones then turn from the
 * root down to point at where they came to lie. */
#include "server/solvers/links.h"

/* Takes `frame` from the space that a link is given in to the link's own. Both lead to outer space. */
static void enter(mat4 frame, const sinew_transform *local) {
    mat4 own;
    mat4 above;
    sinew_transform_to_matrix(local, own);
    glm_mat4_copy(frame, above);
    glm_mul(above, own, frame);
}

/* Leaves the joints in `points`, in outer space, with the tip on the goal and the root off its place. */
static void drag_joints(sinew_links *links) {
    mat4 frame = GLM_MAT4_IDENTITY_INIT;
    for (int i = 0; i <= links->count; i++) {
        enter(frame, &links->locals[i]);
        glm_vec3(frame[3], links->points[i]);
    }
    vec3 below;
    glm_vec3_copy(links->points[links->count], below);
    glm_vec3_copy(links->goal, links->points[links->count]);
    for (int i = links->count - 1; i > 0; i--) {
        float length = glm_vec3_distance(links->points[i], below);
        vec3 way;
        glm_vec3_sub(links->points[i], links->points[i + 1], way);
        if (sinew_normalise(way) == 0) {
            glm_vec3_sub(links->points[i], below, way);
            sinew_normalise(way);
        }
        glm_vec3_copy(links->points[i], below);
        glm_vec3_copy(links->points[i + 1], links->points[i]);
        glm_vec3_muladds(way, length, links->points[i]);
    }
}

static float reach(sinew_links *links) {
    drag_joints(links);
    float largest = 0;
    mat4 frame = GLM_MAT4_IDENTITY_INIT;
    for (int i = 0; i < links->count; i++) {
        sinew_transform *local = &links->locals[i];
        mat3 inward;
        if (sinew_invert_axes(frame, inward)) {
            vec3 from;
            vec3 to;
            versor turn;
            sinew_transform_vector(local, local[1].translation, from);
            glm_vec3_sub(links->points[i + 1], frame[3], to);
            glm_mat3_mulv(inward, to, to);
            glm_vec3_sub(to, local->translation, to);
            sinew_links_aim(links, i, from, to, turn);
            largest = fmaxf(largest, glm_vec3_norm(turn));
        }
        enter(frame, local);
    }
    sinew_links_find_tip(links);
    /* The rope knows no limits. A descent makes up what they have cost, with the bones that still have room. */
    return links->ranges ? fmaxf(largest, sinew_links_descend(links)) : largest;
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    sinew_links_solve(values, state, with, reach);
}

const sinew_solver_type sinew_fabrik = {
    .name = "fabrik",
    .summary = "Draws a chain of any length after a target as a rope is drawn, by forward and backward reaching.",
    .params = sinew_links_table,
    .params_size = sizeof(sinew_links_params),
    .reaches = true,
    .bind = sinew_links_bind,
    .work = sinew_links_work,
    .target_bone = sinew_links_target_bone,
    .solve = solve,
    .report = sinew_links_report,
};
