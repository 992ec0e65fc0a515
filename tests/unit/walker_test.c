/* A survey of the ground spares a walker its probes, and changes none of its answers. */
#include "server/world/walker.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

/* Returns the share of the places at which the survey found gentle ground. */
static double compare_on(const char *shapes) {
    enum {
        PLACES = 2000
    };
    sinew_error err;
    cJSON *json = test_json("[%s]", shapes);
    const sinew_ground *ground = sinew_ground_build(json, NULL, &err);
    CHECK(ground, "%s", err.message);
    uint64_t seed = 1;
    int gentle = 0;
    for (int i = 0; i < PLACES; i++) {
        double size = test_random(&seed, 0.5, 2);
        sinew_walker probing = {ground, 0.25 * size, 1.6 * size, test_random(&seed, 0.05, 0.5),
                                test_random(&seed, 0.3, 1.5)};
        sinew_walker surveyed = probing;
        sinew_vec at = {test_random(&seed, -12, 12), test_random(&seed, -1, 1), test_random(&seed, -12, 12)};
        sinew_walker_survey(&surveyed, at, 1);
        gentle += surveyed.relief.slope < surveyed.steepest;

        at.x += test_random(&seed, -1, 1);
        double angle = test_random(&seed, 0, 2 * M_PI);
        double reach = test_random(&seed, 0, 2);
        sinew_vec way = {sin(angle), 0, cos(angle)};
        sinew_vec move = sinew_vec_scale(way, reach);
        sinew_floor floor = sinew_walker_find_floor(&probing, at);
        CHECK(sinew_walker_can_move(&surveyed, &floor, move) == sinew_walker_can_move(&probing, &floor, move) &&
                  sinew_walls_feel(&surveyed, &floor).count == sinew_walls_feel(&probing, &floor).count &&
                  sinew_walker_find_stairs(&surveyed, &floor, way, reach) ==
                      sinew_walker_find_stairs(&probing, &floor, way, reach),
              "place %d of %s", i, shapes);
    }
    sinew_ground_free(ground);
    cJSON_Delete(json);
    return (double)gentle / PLACES;
}

TEST(planes_and_hills_are_mostly_gentle) {
    CHECK(compare_on("{'type':'plane','normal':[0.2,1,-0.1]}") == 1, "a plane is not");
    CHECK(compare_on("{'type':'plane','point':[0,-2,0]},{'type':'heightfield','size':40,'noise':{'wavelength':12}}") >
              0.8,
          "hills are not");
}

TEST(rims_creases_crags_stairs_and_roofs_are_still_found) {
    static const char *const grounds[] = {
        "{'type':'plane'},{'type':'plane','normal':[0.9,1,0]}",
        "{'type':'plane'},{'type':'heightfield','size':10,'center':[0,0.5,0],'noise':{}}",
        "{'type':'heightfield','size':[20,9],'cell':0.1,'noise':{'amplitude':0.2,'wavelength':0.8}}",
        "{'type':'heightfield','size':30,'cell':0.7,'noise':{'amplitude':2}},{'type':'plane','point':[0,0.2,0]}",
        "{'type':'plane'},{'type':'stairs','width':8}",
        "{'type':'plane'},{'type':'boxes','boxes':[{'center':[-7,1.2,0],'size':[3,0.1,9]}]}",
    };
    for (size_t i = 0; i < sizeof grounds / sizeof *grounds; i++) {
        double gentle = compare_on(grounds[i]);
        CHECK(gentle > 0 && gentle < 1, "ground %zu is gentle at a share of %g", i, gentle);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_and_hills_are_mostly_gentle),
        cmocka_unit_test(rims_creases_crags_stairs_and_roofs_are_still_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
