#include "server/geometry/height_tiles.h"

enum {
    TILE = 8,        /* cells along a side */
    MOST_TILES = 64, /* in a survey; past that, traces would be cheaper */
};

static const sinew_patch nothing_yet = {INFINITY, -INFINITY};

typedef struct range {
    double low;
    double high;
} range;

static double larger(double a, double b) {
    return a > b ? a : b;
}

static void include(range *r, double value) {
    r->low = value < r->low ? value : r->low;
    r->high = larger(value, r->high);
}

static void merge(sinew_patch *into, const sinew_patch *more) {
    into->low = more->low < into->low ? more->low : into->low;
    into->high = larger(into->high, more->high);
    into->relief.slope = larger(into->relief.slope, more->relief.slope);
    into->relief.bend = larger(into->relief.bend, more->relief.bend);
}

/* Of the cell at `corner` and those after it, up to two by two. A triangle's slopes are those of two of the edges. */
static sinew_patch measure_block(const double *corner, size_t stride, int columns, int rows, const double cell[2]) {
    range height = {INFINITY, -INFINITY};
    range along_x = height;
    range along_z = height;
    for (int row = 0; row <= rows; row++) {
        for (int column = 0; column <= columns; column++) {
            const double *at = corner + (size_t)row * stride + column;
            include(&height, *at);
            if (column < columns)
                include(&along_x, at[1] - *at);
            if (row < rows)
                include(&along_z, at[stride] - *at);
        }
    }
    double x = larger(along_x.high, -along_x.low) / cell[0];
    double z = larger(along_z.high, -along_z.low) / cell[1];
    double x_bend = (along_x.high - along_x.low) / cell[0];
    double z_bend = (along_z.high - along_z.low) / cell[1];
    return (sinew_patch){height.low, height.high, {sqrt(x * x + z * z), sqrt(x_bend * x_bend + z_bend * z_bend)}};
}

sinew_height_tiles sinew_height_tiles_build(const double *heights, const int cells[2], const double size[2],
                                            sinew_arena *arena) {
    sinew_height_tiles built = {{size[0] / cells[0], size[1] / cells[1]},
                                {(cells[0] - 1) / TILE + 1, (cells[1] - 1) / TILE + 1}};
    size_t count = (size_t)built.count[0] * (size_t)built.count[1];
    built.tiles = sinew_arena_alloc(arena, count, sizeof *built.tiles);
    for (size_t i = 0; i < count; i++)
        built.tiles[i] = nothing_yet;
    size_t stride = (size_t)cells[0] + 1;
    for (int row = 0; row < cells[1]; row++) {
        for (int column = 0; column < cells[0]; column++) {
            sinew_patch block = measure_block(heights + (size_t)row * stride + column, stride,
                                              column + 1 < cells[0] ? 2 : 1, row + 1 < cells[1] ? 2 : 1, built.cell);
            merge(&built.tiles[(size_t)(row / TILE) * (size_t)built.count[0] + (size_t)(column / TILE)], &block);
        }
    }
    return built;
}

sinew_patch sinew_height_tiles_survey(const sinew_height_tiles *tiles, const int first[2], const int last[2],
                                      double span) {
    if ((last[0] / TILE - first[0] / TILE + 1) * (last[1] / TILE - first[1] / TILE + 1) > MOST_TILES)
        return (sinew_patch){-INFINITY, INFINITY, {INFINITY, INFINITY}};
    sinew_patch patch = nothing_yet;
    for (int row = first[1] / TILE; row <= last[1] / TILE; row++) {
        for (int column = first[0] / TILE; column <= last[0] / TILE; column++)
            merge(&patch, &tiles->tiles[(size_t)row * (size_t)tiles->count[0] + (size_t)column]);
    }
    /* Points that are further apart than a cell are joined by several blocks. */
    patch.relief.bend *= ceil(larger(span / tiles->cell[0], span / tiles->cell[1]));
    return patch;
}
