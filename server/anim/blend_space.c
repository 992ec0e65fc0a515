#include "server/anim/blend_space.h"

#include <math.h>
#include <string.h>

#include "protocol/memory.h"

/* Both as fractions of the bounds. */
static const double least_gap = 1e-3;
static const double least_area = 1e-7;

typedef struct point {
    double x, y;
} point;

static point scaled(const sinew_blend_space *space, const double at[2]) {
    return (point){(at[0] - space->low[0]) / space->size[0], (at[1] - space->low[1]) / space->size[1]};
}

static point point_of(const sinew_blend_space *space, int index) {
    return scaled(space, space->points[index]);
}

/* Doubled, and negative if the corners go clockwise. */
static double area(point a, point b, point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static double triangle_area(const sinew_blend_space *space, const uint8_t corners[3]) {
    return area(point_of(space, corners[0]), point_of(space, corners[1]), point_of(space, corners[2]));
}

/* The barycentric weights of `at`. One is negative if it is outside. */
static void weigh_corners(const sinew_blend_space *space, const uint8_t corners[3], point at, double weights[3]) {
    double whole = triangle_area(space, corners);
    for (int i = 0; i < 3; i++)
        weights[i] = area(at, point_of(space, corners[(i + 1) % 3]), point_of(space, corners[(i + 2) % 3])) / whole;
}

/* Lifted on to a paraboloid, the Delaunay triangles are the underside of the points. The corners of a grid's cell lift
 * to one plane, so each point gets a small height of its own, which picks one diagonal. */
static double height_of(const sinew_blend_space *space, int index) {
    point p = point_of(space, index);
    return p.x * p.x + p.y * p.y + 1e-8 * sin(index * index + 1);
}

static bool is_delaunay(const sinew_blend_space *space, const double *heights, const uint8_t corners[3]) {
    if (fabs(triangle_area(space, corners)) < least_area)
        return false;
    for (int other = 0; other < space->count; other++) {
        if (other == corners[0] || other == corners[1] || other == corners[2])
            continue;
        double weights[3];
        weigh_corners(space, corners, point_of(space, other), weights);
        double plane = 0;
        for (int i = 0; i < 3; i++)
            plane += weights[i] * heights[corners[i]];
        if (heights[other] < plane)
            return false;
    }
    return true;
}

/* There are few enough points to try every triangle. */
static void triangulate(sinew_blend_space *space) {
    double heights[SINEW_MAX_BLEND_POINTS];
    for (int i = 0; i < space->count; i++)
        heights[i] = height_of(space, i);
    for (int a = 0; a < space->count; a++) {
        for (int b = a + 1; b < space->count; b++) {
            for (int c = b + 1; c < space->count; c++) {
                uint8_t corners[3] = {(uint8_t)a, (uint8_t)b, (uint8_t)c};
                bool room = space->triangle_count < (int)SINEW_COUNT(space->triangles);
                if (room && is_delaunay(space, heights, corners))
                    memcpy(space->triangles[space->triangle_count++], corners, sizeof corners);
            }
        }
    }
}

static void find_bounds(sinew_blend_space *space) {
    for (int axis = 0; axis < 2; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (int i = 0; i < space->count; i++) {
            low = fmin(low, space->points[i][axis]);
            high = fmax(high, space->points[i][axis]);
        }
        space->low[axis] = low;
        space->size[axis] = high - low > 1e-9 ? high - low : 1;
    }
}

bool sinew_blend_space_build(sinew_blend_space *space, sinew_error *err) {
    if (space->count <= space->dimensions)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "needs at least 2 clips on a line or 3 on a plane, and has %d",
                          space->count);
    find_bounds(space);
    for (int i = 0; i < space->count; i++) {
        for (int other = 0; other < i; other++) {
            point a = point_of(space, i);
            point b = point_of(space, other);
            if (hypot(a.x - b.x, a.y - b.y) < least_gap)
                return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                                  "items %d and %d are at the same place, or within a thousandth of the space's size",
                                  other, i);
        }
    }
    space->triangle_count = 0;
    if (space->dimensions == 1)
        return true;
    triangulate(space);
    return space->triangle_count > 0 ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "its clips lie on one line, so give each \"at\" as one number");
}

static void weigh_on_line(const sinew_blend_space *space, double at, double *weights) {
    int below = -1;
    int above = -1;
    for (int i = 0; i < space->count; i++) {
        double x = space->points[i][0];
        if (x <= at && (below < 0 || x > space->points[below][0]))
            below = i;
        if (x > at && (above < 0 || x < space->points[above][0]))
            above = i;
    }
    if (below < 0 || above < 0) {
        weights[below < 0 ? above : below] = 1;
        return;
    }
    weights[above] = (at - space->points[below][0]) / (space->points[above][0] - space->points[below][0]);
    weights[below] = 1 - weights[above];
}

static void weigh_on_nearest_edge(const sinew_blend_space *space, point at, double *weights) {
    double least = INFINITY;
    int ends[2] = {0, 1};
    double of_second = 0;
    for (int edge = 0; edge < 3 * space->triangle_count; edge++) {
        int first = space->triangles[edge / 3][edge % 3];
        int second = space->triangles[edge / 3][(edge + 1) % 3];
        point a = point_of(space, first);
        point b = point_of(space, second);
        point along = {b.x - a.x, b.y - a.y};
        double t = ((at.x - a.x) * along.x + (at.y - a.y) * along.y) / (along.x * along.x + along.y * along.y);
        t = fmin(fmax(t, 0), 1);
        double distance = hypot(a.x + t * along.x - at.x, a.y + t * along.y - at.y);
        if (distance < least) {
            least = distance;
            ends[0] = first;
            ends[1] = second;
            of_second = t;
        }
    }
    weights[ends[0]] = 1 - of_second;
    weights[ends[1]] = of_second;
}

static void weigh_on_plane(const sinew_blend_space *space, point at, double *weights) {
    for (int triangle = 0; triangle < space->triangle_count; triangle++) {
        const uint8_t *corners = space->triangles[triangle];
        double inner[3];
        weigh_corners(space, corners, at, inner);
        if (inner[0] < 0 || inner[1] < 0 || inner[2] < 0)
            continue;
        for (int i = 0; i < 3; i++)
            weights[corners[i]] = inner[i];
        return;
    }
    weigh_on_nearest_edge(space, at, weights);
}

void sinew_blend_space_weigh(const sinew_blend_space *space, const double at[2], double *weights) {
    memset(weights, 0, (size_t)space->count * sizeof *weights);
    if (space->dimensions == 1)
        weigh_on_line(space, at[0], weights);
    else
        weigh_on_plane(space, scaled(space, at), weights);
}
