#include "tests/bench/skinning/plain.h"

#define INLINE static inline __attribute__((always_inline))

INLINE void blend_points(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out, bool stops_at_zero) {
    for (int i = 0; i < count; i++) {
        plain_vertex vertex = vertices[i];
        vec4 sum = GLM_VEC4_ZERO_INIT;
#pragma GCC unroll 4
        for (int k = 0; k < PLAIN_INFLUENCES; k++) {
            if (stops_at_zero && k > 0 && vertex.weights[k] == 0)
                break;
            vec4 moved;
            glm_mat4_mulv(matrices[vertex.joints[k]], vertex.position, moved);
            glm_vec4_muladds(moved, vertex.weights[k], sum);
        }
        glm_vec4_copy(sum, out[i]);
    }
}

INLINE void blend_matrices(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out, bool stops_at_zero) {
    for (int i = 0; i < count; i++) {
        plain_vertex vertex = vertices[i];
        mat4 sum;
#pragma GCC unroll 4
        for (int column = 0; column < 4; column++)
            glm_vec4_scale(matrices[vertex.joints[0]][column], vertex.weights[0], sum[column]);
#pragma GCC unroll 4
        for (int k = 1; k < PLAIN_INFLUENCES; k++) {
            if (stops_at_zero && vertex.weights[k] == 0)
                break;
#pragma GCC unroll 4
            for (int column = 0; column < 4; column++)
                glm_vec4_muladds(matrices[vertex.joints[k]][column], vertex.weights[k], sum[column]);
        }
        glm_mat4_mulv(sum, vertex.position, out[i]);
    }
}

static void all_points(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out) {
    blend_points(vertices, count, matrices, out, false);
}

static void weighted_points(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out) {
    blend_points(vertices, count, matrices, out, true);
}

static void all_matrices(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out) {
    blend_matrices(vertices, count, matrices, out, false);
}

static void weighted_matrices(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out) {
    blend_matrices(vertices, count, matrices, out, true);
}

const plain_way plain_ways[PLAIN_WAYS] = {
    {"four points", all_points},
    {"points with a weight", weighted_points},
    {"four matrices", all_matrices},
    {"matrices with a weight", weighted_matrices},
};
