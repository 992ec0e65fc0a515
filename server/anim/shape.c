#include "server/anim/shape.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

/* The joints that move one vertex, in rising order. */
typedef struct entry {
    int vertex;
    int count;
    uint16_t joints[SINEW_MAX_INFLUENCES];
    uint16_t strongest;
} entry;

/* Also gives the weights that go with its joints. */
static entry entry_of(const sinew_shape_source *source, int vertex, float shares[SINEW_MAX_INFLUENCES]) {
    const uint16_t *joints = source->joints + (size_t)vertex * source->influence_count;
    const float *weights = source->weights + (size_t)vertex * source->influence_count;
    double sum = 0;
    int strongest = 0;
    for (int i = 0; i < source->influence_count; i++) {
        sum += weights[i];
        strongest = weights[i] > weights[strongest] ? i : strongest;
    }
    entry found = {vertex, .strongest = joints[strongest]};
    for (int i = 0; i < source->influence_count; i++) {
        float share = sum > 0 ? (float)(weights[i] / sum) : (float)(i == 0);
        if (share == 0)
            continue;
        int at = found.count++;
        for (; at > 0 && found.joints[at - 1] > joints[i]; at--) {
            found.joints[at] = found.joints[at - 1];
            shares[at] = shares[at - 1];
        }
        found.joints[at] = joints[i];
        shares[at] = share;
    }
    return found;
}

static int compare_joints(const entry *a, const entry *b) {
    return a->count != b->count ? a->count - b->count : memcmp(a->joints, b->joints, sizeof a->joints);
}

static int by_patch(const void *a, const void *b) {
    int order = compare_joints(a, b);
    return order != 0 ? order : ((const entry *)a)->vertex - ((const entry *)b)->vertex;
}

/* The entries of one patch. */
typedef struct run {
    const entry *entries;
    int size;
} run;

/* In the order that shape.h gives. */
static int by_kind(const void *first, const void *second) {
    const run *a = first;
    const run *b = second;
    if (a->entries->count != b->entries->count)
        return a->entries->count - b->entries->count;
    return a->size != b->size ? b->size - a->size : a->entries->vertex - b->entries->vertex;
}

static int batches_for(int vertices) {
    return (vertices + SINEW_LANES - 1) / SINEW_LANES;
}

/* A shape's arrays, while they are filled. */
typedef struct baker {
    const sinew_shape_source *source;
    int *places;
    sinew_points *positions;
    int32_t (*strongest)[SINEW_LANES];
    float (*weights)[SINEW_LANES]; /* the next patch's */
} baker;

static void set_position(const baker *b, int place, int vertex) {
    for (int axis = 0; axis < 3; axis++)
        b->positions[place / SINEW_LANES].axes[axis][place % SINEW_LANES] = b->source->positions[vertex][axis];
    b->places[vertex] = place;
}

static sinew_skin_patch bake_patch(baker *b, run of, int first) {
    const entry *entries = of.entries;
    int size = of.size;
    int batches = batches_for(size);
    sinew_skin_patch patch = {first, first + batches, entries->count, .weights = b->weights};
    memcpy(patch.joints, entries->joints, sizeof patch.joints);
    for (int i = 0; i < batches * SINEW_LANES; i++) {
        float shares[SINEW_MAX_INFLUENCES];
        entry own = entry_of(b->source, entries[i < size ? i : size - 1].vertex, shares);
        set_position(b, first * SINEW_LANES + i, own.vertex);
        b->strongest[first + i / SINEW_LANES][i % SINEW_LANES] = own.strongest;
        for (int joint = 0; joint < own.count; joint++)
            b->weights[joint * batches + i / SINEW_LANES][i % SINEW_LANES] = shares[joint];
    }
    b->weights += (ptrdiff_t)patch.joint_count * batches;
    return patch;
}

static void bake_patches(baker *b, const run *runs, sinew_arena *arena, sinew_shape *shape) {
    size_t weight_rows = 0;
    for (int i = 0; i < shape->patch_count; i++) {
        shape->batch_count += batches_for(runs[i].size);
        weight_rows += (size_t)batches_for(runs[i].size) * runs[i].entries->count;
    }
    b->positions = sinew_arena_alloc(arena, (size_t)shape->batch_count, sizeof *b->positions);
    b->strongest = sinew_arena_alloc(arena, (size_t)shape->batch_count, sizeof *b->strongest);
    b->weights = sinew_arena_alloc(arena, weight_rows, sizeof *b->weights);
    sinew_skin_patch *patches = sinew_arena_alloc(arena, (size_t)shape->patch_count, sizeof *patches);
    for (int i = 0; i < shape->patch_count; i++)
        patches[i] = bake_patch(b, runs[i], i > 0 ? patches[i - 1].end : 0);
    shape->patches = patches;
    shape->strongest = b->strongest;
}

static bool bake_skinned(baker *b, int most_patches, sinew_arena *arena, sinew_shape *shape) {
    entry *entries = sinew_alloc((size_t)shape->vertex_count, sizeof *entries);
    float shares[SINEW_MAX_INFLUENCES];
    for (int vertex = 0; vertex < shape->vertex_count; vertex++)
        entries[vertex] = entry_of(b->source, vertex, shares);
    qsort(entries, (size_t)shape->vertex_count, sizeof *entries, by_patch);

    run *runs = sinew_alloc((size_t)shape->vertex_count, sizeof *runs);
    for (int i = 0; i < shape->vertex_count; i++) {
        if (i == 0 || compare_joints(&entries[i - 1], &entries[i]) != 0)
            runs[shape->patch_count++].entries = &entries[i];
        runs[shape->patch_count - 1].size++;
    }
    bool fits = shape->patch_count <= most_patches;
    if (fits) {
        qsort(runs, (size_t)shape->patch_count, sizeof *runs, by_kind);
        bake_patches(b, runs, arena, shape);
    }
    free(runs);
    free(entries);
    return fits;
}

static void bake_unskinned(baker *b, sinew_arena *arena, sinew_shape *shape) {
    shape->batch_count = batches_for(shape->vertex_count);
    b->positions = sinew_arena_alloc(arena, (size_t)shape->batch_count, sizeof *b->positions);
    for (int vertex = 0; vertex < shape->vertex_count; vertex++)
        set_position(b, vertex, vertex);
}

static void *copy(sinew_arena *arena, const void *items, int count, size_t size) {
    return count > 0 ? memcpy(sinew_arena_alloc(arena, (size_t)count, size), items, (size_t)count * size) : NULL;
}

static const sinew_offsets *bake_targets(const baker *b, sinew_arena *arena) {
    sinew_offsets *targets = copy(arena, b->source->targets, b->source->target_count, sizeof *targets);
    for (int i = 0; i < b->source->target_count; i++) {
        int *moved = copy(arena, targets[i].vertices, targets[i].count, sizeof *moved);
        for (int at = 0; at < targets[i].count; at++)
            moved[at] = b->places[moved[at]];
        targets[i].vertices = moved;
        targets[i].offsets = copy(arena, targets[i].offsets, targets[i].count, sizeof *targets[i].offsets);
    }
    return targets;
}

bool sinew_shape_bake(const sinew_shape_source *source, int most_patches, sinew_arena *arena, sinew_shape *shape) {
    *shape = (sinew_shape){source->vertex_count, .target_count = source->target_count};
    baker b = {source, sinew_arena_alloc(arena, (size_t)source->vertex_count, sizeof *b.places)};
    if (source->influence_count == 0)
        bake_unskinned(&b, arena, shape);
    else if (!bake_skinned(&b, most_patches, arena, shape))
        return false;
    shape->places = b.places;
    shape->positions = b.positions;
    shape->targets = bake_targets(&b, arena);
    return true;
}
