/* Planes, heightfields, boxes and stairs, against sums that share no code with them. */
#include "protocol/memory.h"
#include "server/anim/placement.h"
#include "server/formats/file.h"
#include "server/geometry/noise.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/ground.h"
#include "tests/unit/support/room.h"

#define AT(x, y, z) ((const double[]){x, y, z})

TEST(a_trace_meets_a_plane_only_within_its_length) {
    const sinew_ground *ground =
        test_ground(test_json("{'type': 'plane', 'point': [1, 2, 0], 'normal': [-3, 4, 0]}"), NULL);
    sinew_ground_hit hit;
    assert_true(sinew_ground_trace(ground, AT(5, 6, 7), 1, &hit));
    CHECK_NEAR(sinew_distance(hit.point, AT(5, 5, 7)), 0, 1e-12);
    CHECK_NEAR(sinew_distance(hit.normal, AT(-0.6, 0.8, 0)), 0, 1e-12);
    assert_true(sinew_ground_trace(ground, AT(5, 5, 7), 0, &hit));
    assert_false(sinew_ground_trace(ground, AT(5, 6, 7), 0.999, &hit));
    assert_false(sinew_ground_trace(ground, AT(5, 4.999, 7), 100, &hit));
    assert_true(sinew_ground_contains(ground, AT(5, 4.999, 7)));
    assert_false(sinew_ground_contains(ground, AT(5, 5, 7)));
    assert_false(sinew_ground_trace(ground, AT(NAN, 6, 7), 1, &hit));
    assert_false(sinew_ground_trace(ground, AT(5, 6, 7), NAN, &hit));
    assert_false(sinew_ground_trace(NULL, AT(5, 6, 7), 1, &hit));
    CHECK_NEAR(sinew_ground_height(ground, 5, 6, 7, 1), 5, 1e-12);
    assert_true(sinew_ground_height(ground, 5, 6, 7, 0.999) == -INFINITY);
    assert_true(sinew_ground_height(ground, NAN, 6, 7, 1) == -INFINITY);
    assert_true(sinew_ground_height(NULL, 5, 6, 7, 1) == -INFINITY);
    sinew_ground_free(ground);
}

TEST(a_heightfield_is_two_flat_triangles_to_a_cell_and_ends_at_its_rim) {
    const sinew_ground *ground = test_ground(
        test_json("{'type': 'heightfield', 'center': [10, 1, 20], 'size': [4, 1], 'heights': [[0, 1, 0], [0, 0, 2]]}"),
        NULL);
    static const double triangles[][3][3] = {
        {{8, 1, 19.5}, {10, 2, 19.5}, {10, 1, 20.5}},
        {{8, 1, 19.5}, {8, 1, 20.5}, {10, 1, 20.5}},
        {{10, 2, 19.5}, {12, 1, 19.5}, {12, 3, 20.5}},
        {{10, 2, 19.5}, {10, 1, 20.5}, {12, 3, 20.5}},
    };
    uint64_t seed = 1;
    for (int i = 0; i < 400; i++) {
        const double(*corners)[3] = triangles[i % 4];
        double u = test_random(&seed, 0, 1);
        double v = test_random(&seed, 0, 1 - u);
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = u * corners[0][axis] + v * corners[1][axis] + (1 - u - v) * corners[2][axis];
        sinew_ground_hit hit;
        assert_true(sinew_ground_trace(ground, AT(point[0], 9, point[2]), 9, &hit));
        CHECK_NEAR(hit.point[1], point[1], 1e-12);
        for (int corner = 0; corner < 3; corner++) {
            double off = 0;
            for (int axis = 0; axis < 3; axis++)
                off += hit.normal[axis] * (corners[corner][axis] - point[axis]);
            CHECK_NEAR(off, 0, 1e-12);
        }
    }
    CHECK_NEAR(test_ground_height(ground, 12, 9, 20.5), 3, 1e-12);
    assert_true(isnan(test_ground_height(ground, 12.001, 9, 20)));
    assert_true(sinew_ground_contains(ground, AT(11.999, -50, 20)));
    assert_false(sinew_ground_contains(ground, AT(12.001, -50, 20)));
    sinew_ground_free(ground);
}

TEST(noise_keeps_within_its_amplitude_and_fields_of_one_noise_join_up) {
    uint64_t seed = 2;
    int low = 0;
    for (int i = 0; i < 10000; i++) {
        sinew_noise noise = {i, 2, 6, 3, 0.5};
        double height = sinew_noise_at(&noise, test_random(&seed, -1e4, 1e4), test_random(&seed, -1e4, 1e4));
        CHECK_NEAR(height, 0, 2);
        low += fabs(height) < 0.5;
    }
    assert_in_range(low, 7000, 9900);

    const sinew_ground *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = test_ground(
            test_json("{'type': 'heightfield', 'center': [%d, 0, 0], 'size': 8, 'noise': {}}", 8 * i), NULL);
    for (int i = 0; i < 100; i++) {
        double z = test_random(&seed, -4, 4);
        CHECK_NEAR(test_ground_height(sides[0], 4, 9, z), test_ground_height(sides[1], 4, 9, z), 1e-12);
    }
    sinew_ground_free(sides[0]);
    sinew_ground_free(sides[1]);
}

/* The viewer is held to the same file. */
TEST(noise_gives_the_heights_that_clients_work_out_to_the_bit) {
    sinew_error err;
    sinew_buffer text = {0};
    CHECK(sinew_file_read("tests/unit/ground_noise.json", 1 << 20, &text, &err), "%s", err.message);
    cJSON *samples = sinew_json_parse(text.data, text.size, &err);
    CHECK(samples && samples->child, "there are no samples");
    for (const cJSON *sample = samples->child; sample; sample = sample->next) {
        const sinew_ground *ground = test_ground(cJSON_Duplicate(sinew_json_get(sample, "shape"), true), NULL);
        for (const cJSON *point = sinew_json_get(sample, "points")->child; point; point = point->next) {
            const cJSON *x = point->child;
            CHECK_NEAR(test_ground_height(ground, x->valuedouble, 99, x->next->next->valuedouble), x->next->valuedouble,
                       0);
        }
        sinew_ground_free(ground);
    }
    cJSON_Delete(samples);
    sinew_buffer_free(&text);
}

typedef struct test_box {
    sinew_placement placement;
    double size[3];
} test_box;

static bool is_in(const test_box *box, const double point[3]) {
    double own[3];
    sinew_placement_point_in(&box->placement, point, own);
    return fabs(own[0]) <= box->size[0] / 2 && fabs(own[1]) <= box->size[1] / 2 && fabs(own[2]) <= box->size[2] / 2;
}

/* Meets the vertical with the plane of each face that looks up, and keeps a point that is just outside the box. */
static void lower_onto(const test_box *box, const double from[3], sinew_ground_hit *best) {
    for (int face = 0; face < 6; face++) {
        double middle[3] = {0};
        middle[face / 2] = (face % 2 ? 0.5 : -0.5) * box->size[face / 2];
        sinew_placement_point_out(&box->placement, middle, middle);
        double n[3];
        for (int i = 0; i < 3; i++)
            n[i] = (middle[i] - box->placement.position[i]) / (box->size[face / 2] / 2);
        if (n[1] < 1e-6)
            continue;
        double y = middle[1] - (n[0] * (from[0] - middle[0]) + n[2] * (from[2] - middle[2])) / n[1];
        if (y <= from[1] && y > best->point[1] && is_in(box, AT(from[0], y - 1e-6, from[2])))
            *best = (sinew_ground_hit){{from[0], y, from[2]}, {n[0], n[1], n[2]}};
    }
}

static cJSON *scatter(test_box *boxes, int count, double centre, uint64_t *seed) {
    cJSON *json = test_json("{'type': 'boxes', 'boxes': []}");
    for (int i = 0; i < count; i++) {
        test_box *box = &boxes[i];
        box->placement = SINEW_PLACEMENT_IDENTITY;
        for (int axis = 0; axis < 3; axis++) {
            box->placement.position[axis] = centre + test_random(seed, -10, 10);
            box->placement.rotation[axis] = i % 3 == 0 ? 0 : test_random(seed, -2, 2);
            box->size[axis] = test_random(seed, 0.05, 3);
        }
        sinew_rotation_normalise(box->placement.rotation);
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToObject(item, "center", cJSON_CreateDoubleArray(box->placement.position, 3));
        cJSON_AddItemToObject(item, "rotation", cJSON_CreateDoubleArray(box->placement.rotation, 4));
        cJSON_AddItemToObject(item, "size", cJSON_CreateDoubleArray(box->size, 3));
        cJSON_AddItemToArray(sinew_json_get(json, "boxes"), item);
    }
    return json;
}

TEST(turned_boxes_give_what_trying_each_gives_also_far_from_the_origin) {
    static test_box boxes[500];
    uint64_t seed = 3;
    int hits = 0;
    for (int round = 0; round < 2; round++) {
        double centre = round * 1e5;
        const sinew_ground *ground = test_ground(scatter(boxes, SINEW_COUNT(boxes), centre, &seed), NULL);
        for (int trial = 0; trial < 500; trial++) {
            double from[3];
            for (int axis = 0; axis < 3; axis++)
                from[axis] = centre + test_random(&seed, -11, 11);
            sinew_ground_hit wanted = {{0, from[1] - 4, 0}};
            bool inside = false;
            for (size_t i = 0; i < SINEW_COUNT(boxes); i++) {
                lower_onto(&boxes[i], from, &wanted);
                inside |= is_in(&boxes[i], from);
            }
            assert_int_equal(sinew_ground_contains(ground, from), inside);
            sinew_ground_hit hit;
            assert_int_equal(sinew_ground_trace(ground, from, 4, &hit), wanted.normal[1] > 0);
            if (wanted.normal[1] == 0)
                continue;
            hits++;
            CHECK_NEAR(sinew_distance(hit.point, wanted.point), 0, 1e-6);
            CHECK_NEAR(sinew_distance(hit.normal, wanted.normal), 0, 1e-6);
        }
        sinew_ground_free(ground);
    }
    assert_in_range(hits, 200, 800);
}

TEST(stairs_go_up_and_down_with_no_gap_between_their_steps) {
    const sinew_ground *ground = test_ground(
        test_json("[{'type': 'plane'}, {'type': 'stairs', 'position': [1, 0, 5], 'rotation': [0, 1, 0, 1], 'steps': 3,"
                  " 'rise': 0.2, 'run': 0.3, 'landing': 0.9, 'descend': true}]"),
        NULL);
    static const double heights[] = {0, 0.2, 0.4, 0.6, 0.6, 0.6, 0.4, 0.2, 0, 0};
    for (int i = 0; i < 9; i++) {
        CHECK_NEAR(test_ground_height(ground, 0.85 + 0.3 * i, 2, 5.99), heights[i], 1e-12);
        CHECK_NEAR(test_ground_height(ground, 1 + 0.3 * i, 2, 5), fmax(heights[i], heights[i + 1]), 1e-12);
        CHECK_NEAR(test_ground_height(ground, 0.85 + 0.3 * i, 2, 6.01), 0, 1e-12);
    }
    sinew_ground_free(ground);
}

TEST(a_wall_is_told_from_a_floor_and_from_no_ground) {
    const sinew_ground *ground =
        test_ground(test_json("{'type': 'boxes', 'boxes': [{'center': [0, -0.5, 0], 'size': [4, 1, 4]},"
                              " {'center': [1, 1, 0], 'size': [0.02, 2, 2]}]}"),
                    NULL);
    CHECK_NEAR(test_ground_height(ground, 1, 0.5, 0), 0, 1e-12);
    assert_true(sinew_ground_contains(ground, AT(1, 0.5, 0)));
    assert_true(isnan(test_ground_height(ground, 3, 0.5, 0)));
    assert_false(sinew_ground_contains(ground, AT(3, 0.5, 0)));
    assert_true(sinew_ground_blocks(ground, AT(0.9, 0.5, 0), AT(1.1, 0.5, 0)));
    assert_false(sinew_ground_blocks(ground, AT(0.9, 0.5, 1.1), AT(1.1, 0.5, 1.1)));
    assert_false(sinew_ground_blocks(ground, AT(0, 0, 0), AT(0.9, 0, 0)));
    sinew_ground_free(ground);
}

TEST(bad_ground_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"3", "must be a shape"},
        {"{'type': 'hill'}", "plane, heightfield, boxes, stairs, mesh"},
        {"{'type': 'plane', 'size': 1}", "unknown parameter \"size\""},
        {"[{'type': 'plane'}, {'type': 'plane', 'normal': [0, 0, 0]}]",
         "item 1: plane: parameter \"normal\" must point up"},
        {"{'type': 'plane', 'normal': [1, 0, 0]}", "must point upward"},
        {"{'type': 'heightfield', 'size': 1}", "either \"heights\" or \"noise\""},
        {"{'type': 'heightfield', 'size': 0, 'noise': {}}", "\"size\": must be from"},
        {"{'type': 'heightfield', 'size': 1, 'heights': [[0, 0], [0, 0, 0]]}", "row 1 of \"heights\" has 3"},
        {"{'type': 'heightfield', 'size': 1, 'heights': [[0, 0]]}", "at least 2"},
        {"{'type': 'heightfield', 'size': 1, 'heights': [[0, 0], [0, 0]], 'cell': 1}", "goes with \"noise\""},
        {"{'type': 'heightfield', 'size': 1e6, 'cell': 0.001, 'noise': {}}", "the limit is 4000000"},
        {"{'type': 'boxes', 'boxes': [{'size': [1, -1, 1]}]}", "item 0: parameter \"size\": y"},
        {"{'type': 'stairs', 'steps': 0}", "\"steps\": must be from 1"},
        {"{'type': 'mesh'}", "either \"rig\" or \"path\""},
        {"{'type': 'mesh', 'rig': 'cave'}", "\"cave\": it is not loaded"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err = test_ground_refuse(test_json("%s", cases[i][0]), NULL);
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_meets_a_plane_only_within_its_length),
        cmocka_unit_test(a_heightfield_is_two_flat_triangles_to_a_cell_and_ends_at_its_rim),
        cmocka_unit_test(noise_keeps_within_its_amplitude_and_fields_of_one_noise_join_up),
        cmocka_unit_test(noise_gives_the_heights_that_clients_work_out_to_the_bit),
        cmocka_unit_test(turned_boxes_give_what_trying_each_gives_also_far_from_the_origin),
        cmocka_unit_test(stairs_go_up_and_down_with_no_gap_between_their_steps),
        cmocka_unit_test(a_wall_is_told_from_a_floor_and_from_no_ground),
        cmocka_unit_test(bad_ground_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
