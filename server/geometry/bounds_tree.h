/* A tree of axis-aligned bounds over items that it knows only by index. */
#pragma once

#include "server/base/arena.h"

typedef struct sinew_bounds {
    float low[3];
    float high[3];
} sinew_bounds;

typedef struct sinew_region {
    double low[3];
    double high[3];
} sinew_region;

/* The least that holds two points. */
sinew_region sinew_region_between(const double a[3], const double b[3]);

typedef struct sinew_bounds_tree {
    const struct sinew_bounds_node *nodes; /* NULL with no items */
} sinew_bounds_tree;

/* Builds the tree in `arena`, and puts the `count` items, of `size` bytes each, in the order that its indices mean.
 * `measure` gives finite bounds. */
sinew_bounds_tree sinew_bounds_tree_build(void *items, int count, size_t size,
                                          sinew_bounds (*measure)(const void *item), sinew_arena *arena);

/* Returns true to end the search. It may shrink the region. */
typedef bool sinew_bounds_visitor(void *context, int item, sinew_region *region);

/* Visits every item whose bounds touch `region`, and some that are near it; higher ones tend to come first. Allocates
 * nothing. Returns whether the visitor ended it. */
bool sinew_bounds_tree_search(const sinew_bounds_tree *tree, sinew_region region, sinew_bounds_visitor *visit,
                              void *context);
