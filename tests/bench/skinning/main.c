/* Linear skinning of a model's vertices, in sinew and on plain cglm. docs/performance.md gives the method. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/anim/skinning.h"
#include "server/formats/model.h"
#include "tests/bench/report/report.h"
#include "tests/bench/skinning/plain.h"

enum {
    ROUNDS = 41,
    VERTICES_PER_ROUND = 2000000,
};

static const double tolerance = 1e-5; /* in the model's units */

/* A skinned part, as the peer has it. Its vertices are in sinew's order, which suits its branches too. */
typedef struct plain_part {
    const sinew_part *part;
    const sinew_shape *shape;
    int count;
    int *order; /* the file's index of each */
    plain_vertex *vertices;
    mat4 *matrices;
    vec4 *out;
} plain_part;

typedef struct contest {
    sinew_rig_source source;
    sinew_pose pose;
    sinew_skinner skinner;
    plain_part *parts;
    int part_count;
    int vertex_count;
    int passes; /* in a round */
    sinew_arena arena;
} contest;

typedef struct plain_side {
    contest *contest;
    const plain_way *way;
    double difference;
} plain_side;

static plain_vertex read_vertex(const sinew_shape_source *shape, int index) {
    if (shape->influence_count != PLAIN_INFLUENCES)
        bench_fail("the peer takes %d joints for a vertex", PLAIN_INFLUENCES);
    const float *weights = shape->weights + (ptrdiff_t)index * PLAIN_INFLUENCES;
    plain_vertex vertex = {0};
    glm_vec4((float *)shape->positions[index], 1, vertex.position);
    for (int i = 0; i < PLAIN_INFLUENCES; i++) {
        int place = 0;
        for (int other = 0; other < PLAIN_INFLUENCES; other++)
            place += weights[other] > weights[i] || (weights[other] == weights[i] && other < i);
        vertex.weights[place] = weights[i] / (weights[0] + weights[1] + weights[2] + weights[3]);
        vertex.joints[place] = shape->joints[index * PLAIN_INFLUENCES + i];
    }
    return vertex;
}

static int by_place(const void *a, const void *b, void *places) {
    return ((const int *)places)[*(const int *)a] - ((const int *)places)[*(const int *)b];
}

static void add_part(contest *c, const sinew_part *part) {
    const sinew_shape_source *shape = &c->source.shapes[part->shape];
    plain_part *plain = &c->parts[c->part_count++];
    *plain = (plain_part){part, &c->pose.rig->shapes[part->shape], shape->vertex_count};
    plain->vertices = sinew_arena_alloc(&c->arena, (size_t)plain->count, sizeof *plain->vertices);
    plain->out = sinew_arena_alloc(&c->arena, (size_t)plain->count, sizeof *plain->out);
    plain->matrices = sinew_arena_alloc(&c->arena, (size_t)c->pose.rig->skins[part->skin].bone_count, sizeof(mat4));
    plain->order = sinew_arena_alloc(&c->arena, (size_t)plain->count, sizeof *plain->order);
    for (int i = 0; i < plain->count; i++)
        plain->order[i] = i;
    qsort_r(plain->order, (size_t)plain->count, sizeof *plain->order, by_place, (void *)plain->shape->places);
    for (int i = 0; i < plain->count; i++)
        plain->vertices[i] = read_vertex(shape, plain->order[i]);
    c->vertex_count += plain->count;
}

/* Bends every bone, and gives both sides their skin matrices. */
static void strike_pose(contest *c, int round) {
    const sinew_rig *rig = c->pose.rig;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        sinew_transform local = sinew_rig_rest(rig, bone);
        versor turn;
        glm_quatv(turn, 0.3F * sinf((float)(round + bone)), (vec3){1, 0.5F, -0.7F});
        sinew_transform_turn(&local, turn);
        sinew_pose_set(&c->pose, bone, &local);
    }
    sinew_skinner_free(&c->skinner);
    sinew_skinner_init(&c->skinner, &c->pose, SINEW_SKINNING_LINEAR);
    for (const plain_part *plain = c->parts; plain < c->parts + c->part_count; plain++) {
        const sinew_skin *skin = &rig->skins[plain->part->skin];
        for (int joint = 0; joint < skin->bone_count; joint++) {
            mat4 model;
            mat4 inverse_bind;
            sinew_pose_bone_model(&c->pose, skin->bones[joint], model);
            sinew_affine_to_matrix(&skin->inverse_binds[joint], inverse_bind);
            glm_mul(model, inverse_bind, plain->matrices[joint]);
        }
    }
}

static double run_ours(void *context) {
    contest *c = context;
    double start = bench_thread_cpu();
    for (int pass = 0; pass < c->passes; pass++) {
        for (int i = 0; i < c->part_count; i++)
            sinew_skinner_run(&c->skinner, c->parts[i].part);
    }
    return bench_thread_cpu() - start;
}

/* Of every vertex. It wipes the peer's, so that the next way has to write them again. */
static double compare(contest *c) {
    double worst = 0;
    for (const plain_part *plain = c->parts; plain < c->parts + c->part_count; plain++) {
        const sinew_points *points = sinew_skinner_run(&c->skinner, plain->part);
        for (int i = 0; i < plain->count; i++) {
            vec3 ours;
            sinew_shape_point(plain->shape, points, plain->order[i], ours);
            worst = fmax(worst, bench_agree("a vertex", glm_vec3_distance(ours, plain->out[i]), tolerance));
            glm_vec4_zero(plain->out[i]);
        }
    }
    return worst;
}

static double run_plain(void *context) {
    plain_side *side = context;
    contest *c = side->contest;
    double start = bench_thread_cpu();
    for (int pass = 0; pass < c->passes; pass++) {
        for (const plain_part *plain = c->parts; plain < c->parts + c->part_count; plain++)
            side->way->skin(plain->vertices, plain->count, plain->matrices, plain->out);
    }
    double seconds = bench_thread_cpu() - start;
    side->difference = fmax(side->difference, compare(c));
    return seconds;
}

static void race(contest *c, const char *model) {
    plain_side plains[PLAIN_WAYS];
    bench_side sides[PLAIN_WAYS + 1] = {[PLAIN_WAYS] = {run_ours, c}};
    for (int i = 0; i < PLAIN_WAYS; i++) {
        plains[i] = (plain_side){c, &plain_ways[i]};
        sides[i] = (bench_side){run_plain, &plains[i]};
    }
    for (int round = 0; round <= ROUNDS; round++) {
        strike_pose(c, round);
        bench_take_turns(sides, PLAIN_WAYS + 1);
    }
    int best = 0;
    for (int i = 1; i < PLAIN_WAYS; i++)
        best = bench_seconds(&sides[i]) < bench_seconds(&sides[best]) ? i : best;

    const bench_side *ours = &sides[PLAIN_WAYS];
    double scale = 1e9 / ((double)c->passes * c->vertex_count);
    bench_report(&(bench_row){"Skinning, a vertex", "ns", scale * bench_seconds(ours), "plain cglm",
                              scale * bench_seconds(&sides[best]), bench_ratio(&sides[best], ours), .at_least = 3},
                 "%s, %d vertices; cglm blends %s; differs by %.0e", model, c->vertex_count, plain_ways[best].name,
                 plains[best].difference);
}

static void measure(const char *path) {
    contest c = {0};
    sinew_error err;
    const sinew_rig *rig = sinew_model_read_file(path, NULL, &c.source, &err) ? sinew_rig_build(&c.source, &err) : NULL;
    if (!rig)
        bench_fail("%s: %s", path, err.message);
    sinew_pose_init(&c.pose, rig);
    c.parts = sinew_arena_alloc(&c.arena, (size_t)rig->part_count, sizeof *c.parts);
    for (int i = 0; i < rig->part_count; i++) {
        if (rig->parts[i].skin >= 0)
            add_part(&c, &rig->parts[i]);
    }
    if (c.vertex_count == 0)
        bench_fail("%s has no skinned vertices", path);
    c.passes = 1 + VERTICES_PER_ROUND / c.vertex_count;
    race(&c, basename(path));

    sinew_skinner_free(&c.skinner);
    sinew_arena_free(&c.arena);
    sinew_pose_free(&c.pose);
    sinew_rig_release(rig);
    sinew_rig_source_free(&c.source);
}

int main(int argc, char **argv) {
    if (argc < 2)
        bench_fail("usage: bench-skinning MODEL...");
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    return 0;
}
