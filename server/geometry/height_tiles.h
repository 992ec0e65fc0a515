/* Bounds on a grid of heights, tile by tile, so that the lie of the land is known without a look at its cells. */
#pragma once

#include "server/geometry/ground_shape.h"

typedef struct sinew_height_tiles {
    double cell[2]; /* metres; this and the next are along x, then z */
    int count[2];
    sinew_patch *tiles; /* row by row; their `bend` is that within any two cells by two */
} sinew_height_tiles;

/* `heights` has a row along x of `cells[0] + 1` for each of `cells[1] + 1` values of z. */
sinew_height_tiles sinew_height_tiles_build(const double *heights, const int cells[2], const double size[2],
                                            sinew_arena *arena);

/* Of the cells from `first` to `last`, with both. */
sinew_patch sinew_height_tiles_survey(const sinew_height_tiles *tiles, const int first[2], const int last[2],
                                      double span);
