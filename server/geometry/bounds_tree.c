#include "server/geometry/bounds_tree.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

enum {
    LEAF_SIZE = 4,
    BIN_COUNT = 16,
    HALVING_DEPTH = 32, /* from here on ranges are just halved, which bounds the depth for any input */
    MAX_DEPTH = HALVING_DEPTH + 32,
};

typedef struct sinew_bounds_node {
    sinew_bounds bounds;
    int first; /* a leaf's first item, or the first of two children: the one that reaches higher */
    int count; /* of items; 0 if it has children */
} node;

typedef struct entry {
    sinew_bounds bounds;
    int item;
} entry;

typedef struct builder {
    entry *entries;
    node *nodes;
    int node_count;
} builder;

typedef struct bin {
    sinew_bounds bounds;
    int count;
} bin;

/* Sorts middles along one axis into bins. */
typedef struct binning {
    int axis;
    double start;
    double scale;
} binning;

static const sinew_bounds nothing = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

sinew_region sinew_region_between(const double a[3], const double b[3]) {
    sinew_region region;
    for (int i = 0; i < 3; i++) {
        region.low[i] = a[i] < b[i] ? a[i] : b[i];
        region.high[i] = a[i] < b[i] ? b[i] : a[i];
    }
    return region;
}

static inline void include(sinew_bounds *bounds, const float low[3], const float high[3]) {
    for (int i = 0; i < 3; i++) {
        bounds->low[i] = low[i] < bounds->low[i] ? low[i] : bounds->low[i];
        bounds->high[i] = high[i] > bounds->high[i] ? high[i] : bounds->high[i];
    }
}

static float middle(const entry *of, int axis) {
    return of->bounds.low[axis] / 2 + of->bounds.high[axis] / 2;
}

static double extent(const sinew_bounds *bounds, int axis) {
    return (double)bounds->high[axis] - bounds->low[axis];
}

/* How likely a line is to meet the bin, times the work that it then has. */
static double cost_of(const bin *of) {
    double x = extent(&of->bounds, 0);
    double y = extent(&of->bounds, 1);
    double z = extent(&of->bounds, 2);
    return (x * y + y * z + z * x) * of->count;
}

static void merge(bin *into, const bin *other) {
    include(&into->bounds, other->bounds.low, other->bounds.high);
    into->count += other->count;
}

static int bin_of(const binning *by, const entry *of) {
    int index = (int)((middle(of, by->axis) - by->start) * by->scale);
    return index < BIN_COUNT ? index : BIN_COUNT - 1;
}

/* Along the axis on which the middles are spread widest. False if they all coincide. */
static bool choose_binning(const entry *entries, int count, binning *by) {
    sinew_bounds spread = nothing;
    for (int i = 0; i < count; i++) {
        float point[3] = {middle(&entries[i], 0), middle(&entries[i], 1), middle(&entries[i], 2)};
        include(&spread, point, point);
    }
    int axis = extent(&spread, 2) > extent(&spread, 0) ? 2 : 0;
    if (extent(&spread, 1) > extent(&spread, axis))
        axis = 1;
    if (extent(&spread, axis) == 0)
        return false;
    *by = (binning){axis, spread.low[axis], BIN_COUNT / extent(&spread, axis)};
    return true;
}

/* The first bin of the second child. The outermost bins are never empty, so neither child is. */
static int cheapest_split(const entry *entries, int count, const binning *by) {
    bin bins[BIN_COUNT];
    for (int i = 0; i < BIN_COUNT; i++)
        bins[i] = (bin){nothing};
    for (int i = 0; i < count; i++)
        merge(&bins[bin_of(by, &entries[i])], &(bin){entries[i].bounds, 1});

    double costs[BIN_COUNT];
    bin side = {nothing};
    for (int i = BIN_COUNT - 1; i > 0; i--) {
        merge(&side, &bins[i]);
        costs[i] = cost_of(&side);
    }
    side = (bin){nothing};
    int best = 1;
    for (int i = 1; i < BIN_COUNT; i++) {
        merge(&side, &bins[i - 1]);
        costs[i] += cost_of(&side);
        if (costs[i] < costs[best])
            best = i;
    }
    return best;
}

/* Puts the first child's entries first, and returns how many they are. */
static int divide(entry *entries, int count, int depth) {
    binning by;
    if (depth >= HALVING_DEPTH || !choose_binning(entries, count, &by))
        return count / 2;
    int split = cheapest_split(entries, count, &by);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (bin_of(&by, &entries[i]) >= split)
            continue;
        entry moved = entries[i];
        entries[i] = entries[kept];
        entries[kept++] = moved;
    }
    return kept;
}

static node grow(builder *b, int first, int count, int depth) {
    entry *entries = b->entries + first;
    if (count <= LEAF_SIZE) {
        node leaf = {nothing, first, count};
        for (int i = 0; i < count; i++)
            include(&leaf.bounds, entries[i].bounds.low, entries[i].bounds.high);
        return leaf;
    }

    int children = b->node_count;
    b->node_count += 2;
    int kept = divide(entries, count, depth);
    node one = grow(b, first, kept, depth + 1);
    node other = grow(b, first + kept, count - kept, depth + 1);
    bool higher = one.bounds.high[1] >= other.bounds.high[1];
    b->nodes[children] = higher ? one : other;
    b->nodes[children + 1] = higher ? other : one;
    include(&one.bounds, other.bounds.low, other.bounds.high);
    return (node){one.bounds, children, 0};
}

static void reorder(char *items, int count, size_t size, const entry *entries) {
    char *before = sinew_alloc(count, size);
    memcpy(before, items, count * size);
    for (int i = 0; i < count; i++)
        memcpy(items + i * size, before + entries[i].item * size, size);
    free(before);
}

sinew_bounds_tree sinew_bounds_tree_build(void *items, int count, size_t size,
                                          sinew_bounds (*measure)(const void *item), sinew_arena *arena) {
    if (count == 0)
        return (sinew_bounds_tree){0};
    /* The root has two places, so that each pair of children shares a cache line. */
    builder b = {sinew_alloc(count, sizeof(entry)), sinew_alloc(2 * (size_t)count, sizeof(node)), 2};
    for (int i = 0; i < count; i++)
        b.entries[i] = (entry){measure((char *)items + i * size), i};
    b.nodes[0] = grow(&b, 0, count, 0);
    reorder(items, count, size, b.entries);

    node *nodes = sinew_arena_alloc(arena, b.node_count, sizeof *nodes);
    memcpy(nodes, b.nodes, b.node_count * sizeof *nodes);
    free(b.nodes);
    free(b.entries);
    return (sinew_bounds_tree){nodes};
}

static bool touches(const sinew_bounds *bounds, const sinew_region *region) {
    bool apart = false;
    for (int i = 0; i < 3; i++)
        apart |= (bounds->low[i] > region->high[i]) | (bounds->high[i] < region->low[i]);
    return !apart;
}

bool sinew_bounds_tree_search(const sinew_bounds_tree *tree, sinew_region region, sinew_bounds_visitor *visit,
                              void *context) {
    int waiting[MAX_DEPTH + 1];
    waiting[0] = 0;
    int count = tree->nodes ? 1 : 0;
    while (count > 0) {
        const node *at = &tree->nodes[waiting[--count]];
        if (!touches(&at->bounds, &region))
            continue;
        if (at->count == 0) {
            waiting[count++] = at->first + 1;
            waiting[count++] = at->first;
        }
        for (int i = 0; i < at->count; i++) {
            if (visit(context, at->first + i, &region))
                return true;
        }
    }
    return false;
}
