#include "server/anim/doubles.h"
#include "server/geometry/collider.h"
#include "tests/unit/support/check.h"

static void random_point(uint64_t *seed, double point[3]) {
    for (int i = 0; i < 3; i++)
        point[i] = test_random(seed, -1, 1);
}

static sinew_collider random_collider(uint64_t *seed, sinew_collider_type type) {
    sinew_collider collider = {type, .radius = type == SINEW_PLANE ? 0 : test_random(seed, 0.01, 0.7)};
    random_point(seed, collider.start);
    memcpy(collider.end, collider.start, sizeof collider.end);
    if (type == SINEW_CAPSULE)
        random_point(seed, collider.end);
    random_point(seed, collider.normal);
    sinew_vec_store(sinew_vec_unit(sinew_vec_of(collider.normal)), collider.normal);
    return collider;
}

static double sampled_distance(const sinew_collider *collider, sinew_vec point) {
    sinew_vec start = sinew_vec_of(collider->start);
    if (collider->type == SINEW_PLANE)
        return sinew_vec_dot(sinew_vec_sub(point, start), sinew_vec_of(collider->normal));
    double least = INFINITY;
    for (int i = 0; i <= 100; i++)
        least = fmin(least, sinew_vec_distance(point, sinew_vec_lerp(start, sinew_vec_of(collider->end), i / 100.0)));
    return least - collider->radius;
}

TEST(a_segments_gap_is_the_least_of_all_its_points) {
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        sinew_collider collider = random_collider(&seed, (sinew_collider_type)(round % 3));
        double from[3];
        double to[3];
        random_point(&seed, from);
        random_point(&seed, to);
        /* Some lie along the axis, and some have no length. */
        for (int i = 0; i < 3 && round % 5 == 0; i++)
            to[i] = from[i] + collider.end[i] - collider.start[i];
        double least = INFINITY;
        for (int i = 0; i <= 100; i++)
            least = fmin(least,
                         sampled_distance(&collider, sinew_vec_lerp(sinew_vec_of(from), sinew_vec_of(to), i / 100.0)));
        sinew_gap gap = sinew_collider_segment_gap(&collider, from, to);
        CHECK(gap.distance <= least + 1e-12 && gap.distance > least - 0.02, "round %d: %g, not %g", (int)round,
              gap.distance, least);
    }
}

TEST(a_gaps_normal_leads_a_sphere_out_by_its_depth_even_from_the_axis) {
    int pushed = 0;
    for (uint64_t round = 1; round <= 600; round++) {
        uint64_t seed = round;
        sinew_collider collider = random_collider(&seed, (sinew_collider_type)(round % 3));
        double center[3];
        random_point(&seed, center);
        if (round % 4 == 0)
            sinew_vec_store(sinew_vec_lerp(sinew_vec_of(collider.start), sinew_vec_of(collider.end), 0.5), center);
        sinew_gap gap = sinew_collider_gap(&collider, center);
        double depth = fmax(0.1 - gap.distance, 0);
        CHECK_NEAR(sinew_vec_length(sinew_vec_of(gap.normal)), 1, 1e-12);
        sinew_vec_store(sinew_vec_step(sinew_vec_of(center), sinew_vec_of(gap.normal), depth), center);
        if (depth > 0)
            CHECK_NEAR(sampled_distance(&collider, sinew_vec_of(center)), 0.1, 1e-3);
        pushed += depth > 0;
    }
    assert_true(pushed > 150);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_segments_gap_is_the_least_of_all_its_points),
        cmocka_unit_test(a_gaps_normal_leads_a_sphere_out_by_its_depth_even_from_the_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
