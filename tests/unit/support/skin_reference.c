#include "tests/unit/support/skin_reference.h"

#include <string.h>

typedef struct matrix {
    double at[4][4]; /* by row */
} matrix;

typedef struct vector {
    double at[4];
} vector;

static matrix from_columns(const float *cells) {
    matrix m;
    for (int i = 0; i < 16; i++)
        m.at[i % 4][i / 4] = cells[i];
    return m;
}

static matrix product(matrix a, matrix b) {
    matrix m = {0};
    for (int i = 0; i < 64; i++)
        m.at[i / 16][i / 4 % 4] += a.at[i / 16][i % 4] * b.at[i % 4][i / 4 % 4];
    return m;
}

static vector apply(matrix m, vector v) {
    vector out = {0};
    for (int i = 0; i < 16; i++)
        out.at[i / 4] += m.at[i / 4][i % 4] * v.at[i % 4];
    return out;
}

static vector add_scaled(vector sum, vector v, double scale) {
    for (int i = 0; i < 4; i++)
        sum.at[i] += v.at[i] * scale;
    return sum;
}

static double dot(vector a, vector b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2] + a.at[3] * b.at[3];
}

static double cofactor(matrix m, int row, int column) {
    int r1 = (row + 1) % 3;
    int r2 = (row + 2) % 3;
    int c1 = (column + 1) % 3;
    int c2 = (column + 2) % 3;
    return m.at[r1][c1] * m.at[r2][c2] - m.at[r1][c2] * m.at[r2][c1];
}

static double determinant(matrix m) {
    return m.at[0][0] * cofactor(m, 0, 0) + m.at[0][1] * cofactor(m, 0, 1) + m.at[0][2] * cofactor(m, 0, 2);
}

static matrix inverse(matrix m) {
    matrix out = {.at[3][3] = 1};
    for (int i = 0; i < 9; i++) {
        out.at[i / 3][i % 3] = cofactor(m, i % 3, i / 3) / determinant(m);
        out.at[i / 3][3] -= out.at[i / 3][i % 3] * m.at[i % 3][3];
    }
    return out;
}

/* The polar decomposition's rotation: the mean of a matrix and its inverse transpose, over and over. */
static matrix rotation_of(matrix m) {
    double sign = determinant(m) < 0 ? -1 : 1;
    matrix turn = {.at[3][3] = 1};
    for (int i = 0; i < 9; i++)
        turn.at[i / 3][i % 3] = sign * m.at[i / 3][i % 3];
    for (int step = 0; step < 30; step++) {
        matrix back = inverse(turn);
        for (int i = 0; i < 9; i++)
            turn.at[i / 3][i % 3] = (turn.at[i / 3][i % 3] + back.at[i % 3][i / 3]) / 2;
    }
    return turn;
}

/* The table of 4 × q[i] × q[j] comes straight from the matrix, and any of its rows is a multiple of q. */
static vector quaternion_of(matrix turn) {
    double trace = turn.at[0][0] + turn.at[1][1] + turn.at[2][2];
    vector rows[4] = {[3].at[3] = 1 + trace};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            rows[i].at[j] = turn.at[i][j] + turn.at[j][i] + (i == j ? 1 - trace : 0);
        rows[i].at[3] = rows[3].at[i] = turn.at[(i + 2) % 3][(i + 1) % 3] - turn.at[(i + 1) % 3][(i + 2) % 3];
        if (rows[i].at[i] > rows[best].at[best])
            best = i;
    }
    return add_scaled((vector){0}, rows[best], 1 / sqrt(dot(rows[best], rows[best])));
}

static vector times(vector a, vector b) {
    const double *p = a.at;
    const double *q = b.at;
    return (vector){
        {p[3] * q[0] + p[0] * q[3] + p[1] * q[2] - p[2] * q[1], p[3] * q[1] + p[1] * q[3] + p[2] * q[0] - p[0] * q[2],
         p[3] * q[2] + p[2] * q[3] + p[0] * q[1] - p[1] * q[0], p[3] * q[3] - p[0] * q[0] - p[1] * q[1] - p[2] * q[2]}};
}

static vector conjugate(vector q) {
    return (vector){{-q.at[0], -q.at[1], -q.at[2], q.at[3]}};
}

typedef struct subject {
    const sinew_rig_source *source;
    const sinew_pose *pose;
    const sinew_skin_source *skin;
    bool ambiguous;
} subject;

/* `bone` indexes the source, whose bones' nodes must differ. */
static matrix model_of(const subject *s, int bone) {
    int found = 0;
    while (s->pose->rig->bones[found].node != s->source->bones[bone].node)
        found++;
    mat4 model;
    sinew_pose_bone_model(s->pose, found, model);
    return from_columns((float *)model);
}

static matrix skin_matrix(const subject *s, int joint) {
    return product(model_of(s, s->skin->bones[joint]), from_columns(s->skin->inverse_binds[joint]));
}

static int parent_joint(const subject *s, int joint) {
    for (int bone = s->source->bones[s->skin->bones[joint]].parent; bone >= 0; bone = s->source->bones[bone].parent) {
        for (int other = 0; other < s->skin->bone_count; other++) {
            if (s->skin->bones[other] == bone)
                return other;
        }
    }
    return -1;
}

static matrix stretch_of(subject *s, int joint) {
    matrix whole = skin_matrix(s, joint);
    double size = 0;
    for (int i = 0; i < 9; i++)
        size = hypot(size, whole.at[i / 3][i % 3]);
    s->ambiguous |= !(fabs(determinant(whole)) > 1e-4 * pow(size, 3));
    for (int i = 0; i < 3; i++)
        whole.at[i][3] = 0;
    matrix stretch = product(inverse(rotation_of(whole)), whole);

    /* It takes the joint's own place to where its parent's stretch does. */
    int parent = parent_joint(s, joint);
    vector pivot = apply(inverse(from_columns(s->skin->inverse_binds[joint])), (vector){{0, 0, 0, 1}});
    vector miss = parent < 0 ? (vector){0} : add_scaled(apply(stretch_of(s, parent), pivot), apply(stretch, pivot), -1);
    for (int i = 0; i < 3; i++)
        stretch.at[i][3] += miss.at[i];
    return stretch;
}

typedef struct influences {
    int count;
    int strongest;
    const uint16_t *joints;
    double weights[SINEW_MAX_INFLUENCES];
} influences;

static influences influences_of(const sinew_shape_source *shape, int vertex) {
    influences by = {shape->influence_count, 0, shape->joints + (size_t)vertex * shape->influence_count};
    const float *weights = shape->weights + (size_t)vertex * shape->influence_count;
    double sum = 0;
    for (int i = 0; i < by.count; i++) {
        sum += weights[i];
        if (weights[i] > weights[by.strongest])
            by.strongest = i;
    }
    for (int i = 0; i < by.count; i++)
        by.weights[i] = sum > 0 ? weights[i] / sum : i == 0;
    return by;
}

static vector blend_dual_quaternions(subject *s, const influences *by, vector point) {
    vector strongest = quaternion_of(rotation_of(skin_matrix(s, by->joints[by->strongest])));
    vector stretched = {0};
    vector real = {0};
    vector dual = {0};
    for (int i = 0; i < by->count; i++) {
        if (by->weights[i] == 0)
            continue;
        matrix stretch = stretch_of(s, by->joints[i]);
        matrix motion = product(skin_matrix(s, by->joints[i]), inverse(stretch));
        vector turn = quaternion_of(motion);
        vector shift = {{motion.at[0][3], motion.at[1][3], motion.at[2][3], 0}};
        double weight = copysign(by->weights[i], dot(turn, strongest));
        s->ambiguous |= fabs(dot(turn, strongest)) < 1e-3;
        stretched = add_scaled(stretched, apply(stretch, point), by->weights[i]);
        real = add_scaled(real, turn, weight);
        dual = add_scaled(dual, times(shift, turn), weight / 2);
    }
    stretched.at[3] = 0;
    vector moved = add_scaled(times(times(real, stretched), conjugate(real)), times(dual, conjugate(real)), 2);
    return add_scaled((vector){0}, moved, 1 / dot(real, real));
}

static vector skin_point(subject *s, const influences *by, sinew_skinning method, vector point) {
    if (method == SINEW_SKINNING_RIGID)
        return apply(skin_matrix(s, by->joints[by->strongest]), point);
    if (method == SINEW_SKINNING_DUAL_QUATERNION)
        return blend_dual_quaternions(s, by, point);
    vector sum = {0};
    for (int i = 0; i < by->count; i++) {
        if (by->weights[i] > 0)
            sum = add_scaled(sum, apply(skin_matrix(s, by->joints[i]), point), by->weights[i]);
    }
    return sum;
}

static vector morph_point(const subject *s, const sinew_part *part, int vertex) {
    const sinew_shape_source *shape = &s->source->shapes[part->shape];
    vector point = {{shape->positions[vertex][0], shape->positions[vertex][1], shape->positions[vertex][2], 1}};
    for (int target = 0; target < shape->target_count; target++) {
        const sinew_offsets *moved = &shape->targets[target];
        double weight = sinew_morph_get(s->pose->groups, &s->pose->rig->morphs[part->first_morph + target]);
        for (int i = 0; i < moved->count; i++) {
            const float *offset = moved->offsets[i];
            if (moved->vertices[i] == vertex)
                point = add_scaled(point, (vector){{offset[0], offset[1], offset[2], 0}}, weight);
        }
    }
    return point;
}

bool test_reference_vertex(const sinew_rig_source *source, const sinew_pose *pose, sinew_skinning method, int part,
                           int vertex, double out[3]) {
    const sinew_part *chosen = &source->parts[part];
    subject s = {source, pose};
    vector point = morph_point(&s, chosen, vertex);
    if (chosen->skin < 0) {
        point = apply(model_of(&s, chosen->bone), point);
    } else {
        s.skin = &source->skins[chosen->skin];
        influences by = influences_of(&source->shapes[chosen->shape], vertex);
        point = skin_point(&s, &by, method, point);
    }
    memcpy(out, point.at, 3 * sizeof *out);
    return !s.ambiguous;
}
