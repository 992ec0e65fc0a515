#include "server/anim/shape.h"

#include <string.h>

/* The joints that move one vertex, strongest first. */
typedef struct ranking {
    int count;
    int joints[SINEW_MAX_INFLUENCES];
    float weights[SINEW_MAX_INFLUENCES];
} ranking;

static ranking rank_joints(const sinew_shape_source *source, int vertex) {
    const uint16_t *joints = source->joints + (size_t)vertex * source->influence_count;
    const float *weights = source->weights + (size_t)vertex * source->influence_count;
    ranking ranked = {0};
    double sum = 0;
    for (int i = 0; i < source->influence_count; i++) {
        if (weights[i] == 0)
            continue;
        int at = ranked.count++;
        for (; at > 0 && ranked.weights[at - 1] < weights[i]; at--) {
            ranked.joints[at] = ranked.joints[at - 1];
            ranked.weights[at] = ranked.weights[at - 1];
        }
        ranked.joints[at] = joints[i];
        ranked.weights[at] = weights[i];
        sum += weights[i];
    }
    for (int i = 0; i < ranked.count; i++)
        ranked.weights[i] = (float)(ranked.weights[i] / sum);
    return ranked.count > 0 ? ranked : (ranking){1, {joints[0]}, {1}};
}

static void bake_influences(const sinew_shape_source *source, sinew_arena *arena, sinew_shape *shape) {
    int *starts = sinew_arena_alloc(arena, (size_t)shape->batch_count + 1, sizeof *starts);
    for (int vertex = 0; vertex < shape->vertex_count; vertex++) {
        int batch = vertex / SINEW_LANES;
        int end = starts[batch] + rank_joints(source, vertex).count;
        if (end > starts[batch + 1])
            starts[batch + 1] = end;
    }

    sinew_influence *influences = sinew_arena_alloc(arena, (size_t)starts[shape->batch_count], sizeof *influences);
    for (int vertex = 0; vertex < shape->batch_count * SINEW_LANES; vertex++) {
        /* The lanes past the end repeat the last vertex. A spare influence repeats the strongest joint, with no weight,
         * so that a vertex never depends on a joint that is not its own. */
        ranking ranked = rank_joints(source, vertex < shape->vertex_count ? vertex : shape->vertex_count - 1);
        int batch = vertex / SINEW_LANES;
        for (int i = 0; i < starts[batch + 1] - starts[batch]; i++) {
            influences[starts[batch] + i].joints[vertex % SINEW_LANES] = ranked.joints[i < ranked.count ? i : 0];
            influences[starts[batch] + i].weights[vertex % SINEW_LANES] = ranked.weights[i];
        }
    }
    shape->starts = starts;
    shape->influences = influences;
}

static void *copy(sinew_arena *arena, const void *items, int count, size_t size) {
    return count > 0 ? memcpy(sinew_arena_alloc(arena, (size_t)count, size), items, (size_t)count * size) : NULL;
}

sinew_shape sinew_shape_bake(const sinew_shape_source *source, sinew_arena *arena) {
    sinew_shape shape = {source->vertex_count, (source->vertex_count + SINEW_LANES - 1) / SINEW_LANES};
    sinew_points *positions = sinew_arena_alloc(arena, (size_t)shape.batch_count, sizeof *positions);
    for (int vertex = 0; vertex < shape.vertex_count; vertex++) {
        for (int axis = 0; axis < 3; axis++)
            positions[vertex / SINEW_LANES].axes[axis][vertex % SINEW_LANES] = source->positions[vertex][axis];
    }
    shape.positions = positions;
    if (source->influence_count > 0)
        bake_influences(source, arena, &shape);

    sinew_offsets *targets = copy(arena, source->targets, source->target_count, sizeof *targets);
    for (int i = 0; i < source->target_count; i++) {
        targets[i].vertices = copy(arena, targets[i].vertices, targets[i].count, sizeof *targets[i].vertices);
        targets[i].offsets = copy(arena, targets[i].offsets, targets[i].count, sizeof *targets[i].offsets);
    }
    shape.target_count = source->target_count;
    shape.targets = targets;
    return shape;
}
