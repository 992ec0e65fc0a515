/* Ground from a model's triangles. With a number as its argument, it times a mesh of about that many instead. */
#include <stdio.h>
#include <time.h>

#include "protocol/memory.h"
#include "server/anim/placement.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/ground.h"
#include "tests/unit/support/room.h"

#define AT(x, y, z) ((const double[]){x, y, z})

static const char unindexed[] = "[{'attributes': {'POSITION': 0}}]";

/* `more` is further parameters of the shape, each after a comma. */
static const sinew_ground *ground_of(test_mesh mesh, const char *more) {
    const sinew_rig *rig = test_mesh_rig(mesh);
    const sinew_ground *ground = test_ground(test_json("{'type': 'mesh', 'rig': 'r'%s}", more), rig);
    sinew_rig_release(rig);
    return ground;
}

/* By Cramer's rule. NaN if the vertical misses. */
static double height_in(float (*corners)[3], double x, double z) {
    double a[3];
    double b[3];
    for (int i = 0; i < 3; i++) {
        a[i] = (double)corners[1][i] - corners[0][i];
        b[i] = (double)corners[2][i] - corners[0][i];
    }
    double area = a[0] * b[2] - a[2] * b[0];
    if (area == 0)
        return NAN;
    double u = ((x - corners[0][0]) * b[2] - (z - corners[0][2]) * b[0]) / area;
    double v = ((z - corners[0][2]) * a[0] - (x - corners[0][0]) * a[2]) / area;
    return u >= 0 && v >= 0 && u + v <= 1 ? corners[0][1] + u * a[1] + v * b[1] : NAN;
}

TEST(a_soup_with_degenerate_triangles_gives_what_trying_each_gives) {
    enum {
        COUNT = 3000
    };
    static float points[3 * COUNT][3];
    uint64_t seed = 1;
    for (int i = 0; i < 3 * COUNT; i++) {
        double size = i / 3 % 500 == 0 ? 20 : 1;
        for (int axis = 0; axis < 3; axis++) {
            double offset = i % 3 == 0 ? test_random(&seed, -10, 10) : test_random(&seed, -size, size);
            /* Some are points or lines, some stand upright, and the last hundred are all one. */
            if (i % 3 > 0 && (i / 3 % 11 == 1 || (i % 21 == 5) || (i % 39 == 11 && axis != 1)))
                offset = 0;
            points[i][axis] = (float)offset + (i % 3 == 0 ? 0 : points[i - 1][axis]);
            if (i >= 3 * (COUNT - 100))
                points[i][axis] = points[i - 3][axis];
        }
    }
    const sinew_ground *ground =
        ground_of((test_mesh){points, 3 * COUNT, .primitives = unindexed}, ", 'position': [1e6, 50, -1e6]");

    int hits = 0;
    for (int trial = 0; trial < 2000; trial++) {
        double from[3] = {test_random(&seed, -11, 11), test_random(&seed, -11, 11), test_random(&seed, -11, 11)};
        double wanted = -INFINITY;
        for (size_t i = 0; i < COUNT; i++) {
            double height = height_in(points + 3 * i, from[0], from[2]);
            if (height <= from[1] && height >= from[1] - 5)
                wanted = fmax(wanted, height);
        }
        sinew_ground_hit hit;
        assert_int_equal(sinew_ground_trace(ground, AT(from[0] + 1e6, from[1] + 50, from[2] - 1e6), 5, &hit),
                         wanted > -99);
        if (wanted < -99)
            continue;
        hits++;
        CHECK_NEAR(hit.point[1], wanted + 50, 1e-6);
        CHECK_NEAR(sinew_distance(hit.normal, AT(0, 0, 0)), 1, 1e-12);
        assert_true(hit.normal[1] > 0);
    }
    assert_in_range(hits, 400, 1600);
    sinew_ground_free(ground);
}

/* Rolling ground of `cells` by `cells` metres, with each point pushed aside by up to `jitter`. Free both arrays. */
static test_mesh make_land(int cells, double jitter, uint64_t *seed) {
    int side = cells + 1;
    float(*points)[3] = sinew_alloc((size_t)side * side, sizeof *points);
    uint32_t *indices = sinew_alloc((size_t)cells * cells, 6 * sizeof *indices);
    int count = 0;
    for (int i = 0; i < side * side; i++) {
        int row = i / side;
        points[i][0] = (float)(i % side + test_random(seed, -jitter, jitter));
        points[i][1] = (float)(3 * sin(0.1 * row) * sin(0.07 * (i % side)) + test_random(seed, 0, 0.3));
        points[i][2] = (float)(row + test_random(seed, -jitter, jitter));
        const int corners[] = {0, side, side + 1, 0, side + 1, 1};
        for (int corner = 0; corner < 6 && row < cells && i % side < cells; corner++)
            indices[count++] = (uint32_t)(i + corners[corner]);
    }
    return (test_mesh){points, side * side, indices, count};
}

static void free_land(test_mesh land) {
    free((void *)land.points);
    free((void *)land.indices);
}

TEST(no_trace_slips_through_an_edge_or_a_corner_and_each_counts_once) {
    uint64_t seed = 2;
    for (int round = 0; round < 2; round++) {
        test_mesh land = make_land(24, 0.2 * round, &seed);
        /* The same land, upside down and lower, closes it: under both is not solid. */
        land.nodes = "[{'mesh': 0, 'children': [1]}, {'mesh': 0, 'translation': [0, -20, 0], 'scale': [1, -1, 1]}]";
        const sinew_ground *ground = ground_of(land, "");
        for (int i = 0; i < 8 * land.index_count; i++) {
            const float *a = land.points[land.indices[i / 8]];
            const float *b = land.points[land.indices[i / 24 * 3 + (i / 8 + 1) % 3]];
            double share = i % 8 < 2 ? 0.5 * (i % 8) : test_random(&seed, 0, 1);
            double x = a[0] + share * ((double)b[0] - a[0]);
            double z = a[2] + share * ((double)b[2] - a[2]);
            if (fmin(x, z) < 0.5 || fmax(x, z) > 23.5)
                continue;
            CHECK_NEAR(test_ground_height(ground, x, 9, z), a[1] + share * ((double)b[1] - a[1]), 1e-9);
            assert_true(sinew_ground_contains(ground, AT(x, -10, z)));
            assert_false(sinew_ground_contains(ground, AT(x, -30, z)));
        }
        sinew_ground_free(ground);
        free_land(land);
    }
}

/* A ramp that faces up, and rises by 1 along x. */
static const float ramp[4][3] = {{0, 0, 0}, {0, 0, 1}, {1, 1, 0}, {1, 1, 1}};

TEST(lists_strips_and_fans_make_the_same_ramp_wherever_nodes_and_the_shape_put_it) {
    static const uint32_t list[] = {0, 1, 2, 2, 1, 3, 0};
    static const uint32_t fan[] = {0, 1, 3, 2};
    test_mesh meshes[] = {
        {ramp, 4, list, 7},
        {ramp, 4, fan, 4, "[{'attributes': {'POSITION': 0}, 'indices': 1, 'mode': 6}]"},
        {ramp, 4, NULL, 0, "[{'attributes': {'POSITION': 0}, 'mode': 1}, {'attributes': {'POSITION': 0}, 'mode': 5}]"},
    };
    uint64_t seed = 3;
    for (size_t i = 0; i < SINEW_COUNT(meshes); i++) {
        meshes[i].nodes = "[{'children': [1], 'translation': [0, 1, 0]}, {'mesh': 0, 'scale': [-2, 1, 1]}]";
        const sinew_ground *ground =
            ground_of(meshes[i], ", 'position': [10, 0, 0], 'rotation': [0, 1, 0, 1], 'scale': 3");
        for (int trial = 0; trial < 100; trial++) {
            double x = test_random(&seed, 10, 13);
            double z = test_random(&seed, 0, 6);
            sinew_ground_hit hit;
            assert_true(sinew_ground_trace(ground, AT(x, 9, z), 9, &hit));
            CHECK_NEAR(hit.point[1], 3 + z / 2, 1e-5);
            CHECK_NEAR(sinew_distance(hit.normal, AT(0, 2 / sqrt(5), -1 / sqrt(5))), 0, 1e-6);
            assert_true(sinew_ground_contains(ground, AT(x, 2, z)));
        }
        assert_true(isnan(test_ground_height(ground, 9.99, 9, 3)));
        sinew_ground_free(ground);
    }
}

TEST(a_wall_with_no_thickness_blocks_from_both_sides) {
    static const float wall[4][3] = {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}};
    const sinew_ground *ground =
        ground_of((test_mesh){wall, 4, NULL, 0, "[{'attributes': {'POSITION': 0}, 'mode': 5}]"}, "");
    uint64_t seed = 4;
    for (int trial = 0; trial < 2000; trial++) {
        double ends[2][3];
        for (int i = 0; i < 6; i++)
            ends[i / 3][i % 3] = test_random(&seed, -0.5, 1.2);
        double share = ends[0][0] / (ends[0][0] - ends[1][0]);
        bool through = share > 0 && share < 1;
        for (int axis = 1; axis < 3; axis++)
            through &= fabs(ends[0][axis] + share * (ends[1][axis] - ends[0][axis]) - 0.5) < 0.5;
        assert_int_equal(sinew_ground_blocks(ground, ends[0], ends[1]), through);
    }
    assert_true(isnan(test_ground_height(ground, 0, 9, 0.5)));
    sinew_ground_free(ground);
}

TEST(a_one_sided_deck_is_solid_below_unless_it_is_over_a_floor) {
    static const float floors[6][3] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 3, 0}, {0, 3, 9}, {9, 3, 0}};
    const sinew_ground *ground = ground_of((test_mesh){floors, 6, NULL, 0, "[{'attributes': {'POSITION': 0}}]"}, "");
    assert_false(sinew_ground_contains(ground, (double[]){0.2, 1, 0.2}));
    assert_true(sinew_ground_contains(ground, (double[]){0.2, -1, 0.2}));
    assert_true(sinew_ground_contains(ground, (double[]){2, 1, 2}));
    sinew_ground_free(ground);
}

TEST(a_model_that_gives_no_ground_is_refused_with_the_cause) {
    static const uint32_t stray[] = {0, 1, 4};
    static const struct {
        test_mesh mesh;
        const char *cause;
    } cases[] = {
        {{ramp, 4, stray, 3}, "meshes[0]: primitives[0]: it has the index 4, but 4 vertices"},
        {{ramp, 4, stray, 3, "[{'attributes': {'POSITION': 0}, 'indices': 0}]"}, "3 components, where 1"},
        {{ramp, 4, stray, 3, "[{'attributes': {'POSITION': 0}, 'indices': 2}]"}, "\"indices\" has the index 2"},
        {{ramp, 4, stray, 3, "[{'attributes': {'POSITION': 1}}]"}, "its vertices cannot be read"},
        {{ramp, 4, NULL, 0, "[{'attributes': {'POSITION': 0}, 'mode': 7}]"}, "unknown \"mode\" 7"},
        {{ramp, 4, NULL, 0, "[{'attributes': {'POSITION': 0}, 'mode': 0}]"}, "it has no triangles"},
        {{ramp, 4, NULL, 0, unindexed, "[{}]"}, "it has no triangles"},
        {{ramp, 4, NULL, 0, unindexed, "[{'mesh': 0, 'scale': [1e30, 1e30, 1e30]}]"}, "it reaches further"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        const sinew_rig *rig = test_mesh_rig(cases[i].mesh);
        sinew_error err = test_ground_refuse(test_json("{'type': 'mesh', 'rig': 'r'}"), rig);
        CHECK_CONTAINS(err.message, cases[i].cause);
        sinew_rig_release(rig);
    }
}

static double seconds_used(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void time_land(double triangles) {
    enum {
        TRACES = 1000000
    };
    uint64_t seed = 5;
    int cells = (int)ceil(sqrt(triangles / 2));
    test_mesh land = make_land(cells, 0.2, &seed);
    const sinew_rig *rig = test_mesh_rig(land);
    double start = seconds_used();
    const sinew_ground *ground = test_ground(test_json("{'type': 'mesh', 'rig': 'r'}"), rig);
    printf("%d triangles: built in %.2f s\n", land.index_count / 3, seconds_used() - start);

    const double spans[] = {cells - 1, fmin(cells - 1, 20)};
    for (int round = 0; round < 2; round++) {
        start = seconds_used();
        for (int i = 0; i < TRACES; i++) {
            double height =
                test_ground_height(ground, test_random(&seed, 1, spans[round]), 9, test_random(&seed, 1, spans[round]));
            CHECK_NEAR(height, 0, 4);
        }
        printf("%.2f µs a trace, at random over %.0f m\n", 1e6 * (seconds_used() - start) / TRACES, spans[round]);
    }
    sinew_ground_free(ground);
    sinew_rig_release(rig);
    free_land(land);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        time_land(fmin(fmax(strtod(argv[1], NULL), 100), SINEW_MAX_GROUND_TRIANGLES));
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_soup_with_degenerate_triangles_gives_what_trying_each_gives),
        cmocka_unit_test(no_trace_slips_through_an_edge_or_a_corner_and_each_counts_once),
        cmocka_unit_test(lists_strips_and_fans_make_the_same_ramp_wherever_nodes_and_the_shape_put_it),
        cmocka_unit_test(a_wall_with_no_thickness_blocks_from_both_sides),
        cmocka_unit_test(a_one_sided_deck_is_solid_below_unless_it_is_over_a_floor),
        cmocka_unit_test(a_model_that_gives_no_ground_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
