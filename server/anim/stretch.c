#include "server/anim/stretch.h"

#include <string.h>

/* The upper 3×3 of a matrix, by rows. Doubles hold the cube of any float, so no determinant overflows or vanishes. */
typedef struct axes {
    double at[3][3];
} axes;

static axes axes_of(const sinew_affine *matrix) {
    axes m;
    for (int cell = 0; cell < 9; cell++)
        m.at[cell / 3][cell % 3] = matrix->rows[cell / 3][cell % 3];
    return m;
}

static double size_of(const axes *m) {
    double squares = 0;
    for (int cell = 0; cell < 9; cell++)
        squares += m->at[cell / 3][cell % 3] * m->at[cell / 3][cell % 3];
    return sqrt(squares);
}

/* Writes the transpose of the inverse and returns the determinant, which is 0 if `m` as good as flattens space. */
static double invert_transposed(const axes *m, axes *out) {
    for (int row = 0; row < 3; row++) {
        const double *a = m->at[(row + 1) % 3];
        const double *b = m->at[(row + 2) % 3];
        for (int i = 0; i < 3; i++)
            out->at[row][i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
    double determinant = m->at[0][0] * out->at[0][0] + m->at[0][1] * out->at[0][1] + m->at[0][2] * out->at[0][2];
    double size = size_of(m);
    if (!(fabs(determinant) > 1e-6 * size * size * size))
        return 0;
    for (int cell = 0; cell < 9; cell++)
        out->at[cell / 3][cell % 3] /= determinant;
    return determinant;
}

/* The rotation of the polar decomposition, by Newton's iteration with Higham's scaling. A mirror is left to the stretch
 * as a negative scale on all three axes, which favours none. Leaves `rotation` alone if there is none to find. */
static void find_rotation(axes m, versor rotation) {
    double change = 1;
    for (int step = 0; step < 20 && change > 1e-6; step++) {
        axes inverse;
        double determinant = invert_transposed(&m, &inverse);
        if (determinant == 0)
            return;
        double balance = copysign(sqrt(size_of(&inverse) / size_of(&m)), determinant);
        change = 0;
        for (int cell = 0; cell < 9; cell++) {
            double scaled = balance * m.at[cell / 3][cell % 3];
            m.at[cell / 3][cell % 3] = (scaled + inverse.at[cell / 3][cell % 3] / balance) / 2;
            change = fmax(change, fabs(m.at[cell / 3][cell % 3] - scaled));
        }
    }

    mat4 matrix = GLM_MAT4_IDENTITY_INIT;
    for (int cell = 0; cell < 9; cell++)
        matrix[cell % 3][cell / 3] = (float)m.at[cell / 3][cell % 3];
    sinew_transform turned;
    sinew_transform_from_matrix(matrix, &turned);
    glm_quat_copy(turned.rotation, rotation);
}

/* Where a joint is in the mesh's own space. */
static void find_pivot(const sinew_affine *inverse_bind, double pivot[3]) {
    axes m = axes_of(inverse_bind);
    axes inverse;
    bool found = invert_transposed(&m, &inverse) != 0;
    for (int axis = 0; axis < 3; axis++) {
        pivot[axis] = 0;
        for (int i = 0; found && i < 3; i++)
            pivot[axis] -= inverse.at[i][axis] * inverse_bind->rows[i][3];
    }
}

/* Shifts a stretch so that it takes the joint's pivot where its parent's does. The stretches alone then give the mesh
 * of a scaled skeleton that has not turned, and the motions turn that about its own joints, not about far points. */
static void anchor(sinew_affine *stretch, const sinew_affine *parent, const sinew_affine *inverse_bind) {
    double pivot[3];
    find_pivot(inverse_bind, pivot);
    for (int row = 0; row < 3; row++) {
        double shift = parent->rows[row][3];
        for (int i = 0; i < 3; i++)
            shift += ((double)parent->rows[row][i] - stretch->rows[row][i]) * pivot[i];
        stretch->rows[row][3] = (float)shift;
    }
}

/* What is left of `matrix`'s axes once `turn` is taken out. */
static sinew_affine unturned(const sinew_affine *matrix, mat3 turn) {
    sinew_affine stretch = {0};
    for (int cell = 0; cell < 9; cell++) {
        for (int i = 0; i < 3; i++)
            stretch.rows[cell / 3][cell % 3] += turn[cell / 3][i] * matrix->rows[i][cell % 3];
    }
    return stretch;
}

void sinew_stretch_split(const sinew_skin *skin, sinew_affine *matrices, sinew_dual_quat *motions) {
    for (int i = 0; i < skin->bone_count; i++) {
        int joint = skin->order[i];
        int parent = skin->parents[joint];
        const sinew_affine *whole = &matrices[joint];

        /* A flattened joint turns with its parent. */
        versor real = {0, 0, 0, 1};
        if (parent >= 0)
            memcpy(real, motions[parent].real, sizeof real);
        find_rotation(axes_of(whole), real);
        mat3 turn;
        glm_quat_mat3(real, turn);
        sinew_affine stretch = unturned(whole, turn);
        if (parent >= 0)
            anchor(&stretch, &matrices[parent], &skin->inverse_binds[joint]);

        vec3 anchored;
        glm_mat3_mulv(turn, (vec3){stretch.rows[0][3], stretch.rows[1][3], stretch.rows[2][3]}, anchored);
        versor half_shift = {0};
        for (int axis = 0; axis < 3; axis++)
            half_shift[axis] = (whole->rows[axis][3] - anchored[axis]) / 2;
        versor dual;
        glm_quat_mul(half_shift, real, dual);

        memcpy(motions[joint].real, real, sizeof real);
        memcpy(motions[joint].dual, dual, sizeof dual);
        matrices[joint] = stretch;
    }
}
