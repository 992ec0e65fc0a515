#include "server/anim/ball.h"

#include "server/anim/placement.h"
#include "tests/unit/support/check.h"

static void random_point(uint64_t *seed, double size, double point[3]) {
    for (int i = 0; i < 3; i++)
        point[i] = test_random(seed, -size, size);
}

static bool is_in(const sinew_ball *ball, const double point[3]) {
    return sinew_distance(ball->centre, point) <= ball->radius + 1e-9;
}

TEST(no_shared_point_is_nearer_than_the_one_that_is_found) {
    int compared = 0;
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        sinew_ball a = {.radius = test_random(&seed, 0.9, 1.5)};
        sinew_ball b = {.radius = test_random(&seed, 0.9, 1.5)};
        random_point(&seed, 0.5, a.centre);
        random_point(&seed, 0.5, b.centre);
        double start[3];
        random_point(&seed, 3, start);
        double found[3] = {start[0], start[1], start[2]};
        sinew_balls_nearest_shared(&a, &b, found);
        CHECK(is_in(&a, found) && is_in(&b, found), "round %d: it is not in both", (int)round);

        for (int attempt = 0; attempt < 200; attempt++) {
            double rival[3];
            random_point(&seed, 0.05, rival);
            for (int i = 0; i < 3; i++)
                rival[i] += found[i];
            bool shared = is_in(&a, rival) && is_in(&b, rival);
            compared += shared;
            CHECK(!shared || sinew_distance(rival, start) >= sinew_distance(found, start) - 1e-9,
                  "round %d: there is a nearer point", (int)round);
        }
    }
    CHECK(compared > 10000, "only %d points were compared", compared);
}

TEST(balls_that_do_not_meet_give_the_middle_of_their_gap) {
    double point[3] = {9, 9, 9};
    sinew_balls_nearest_shared(&(sinew_ball){{0, 0, 0}, 1}, &(sinew_ball){{0, 10, 0}, 3}, point);
    CHECK_NEAR(sinew_distance(point, (const double[]){0, 4, 0}), 0, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_shared_point_is_nearer_than_the_one_that_is_found),
        cmocka_unit_test(balls_that_do_not_meet_give_the_middle_of_their_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
