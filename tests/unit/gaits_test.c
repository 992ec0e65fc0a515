/* The clips of a steered actor, measured at its feet. */
#include "protocol/memory.h"
#include "server/base/sort.h"
#include "server/world/steering.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/room.h"

enum {
    RATE = 120,
    SAMPLES = 4 * RATE,
};

typedef struct subject {
    const char *path;
    double scale;
    const char *feet[5];
} subject;

static const subject builtin = {"builtin:mannequin", 1, {"leftToes", "rightToes", "leftFoot", "rightFoot"}};
static const subject mannequin = {"characters/Mannequin.glb", 1, {"DEF-toe.L", "DEF-toe.R"}};
static const subject fox = {
    "characters/Fox.glb", 0.01, {"b_RightHand_08", "b_LeftHand_011", "b_LeftFoot02_018", "b_RightFoot02_022"}};

static test_room open_with(const subject *who) {
    const char *path = strchr(who->path, ':') ? who->path : test_corpus_path(who->path);
    test_room t = test_room_open(RATE);
    test_add_model(&t, "a", path);
    test_call(&t, "actor.set", "{'actor':'a','scale':%g,'position':[5000,0,-300],'rotation':[0,0.6,0,0.8]}",
              who->scale);
    test_call(&t, "actor.steer", "{'actor':'a','timeout':100}");
    return t;
}

static double median(double *values, size_t count) {
    CHECK(count > 20, "only %zu samples of a planted foot", count);
    sinew_sort_doubles(values, count);
    return values[count / 2];
}

/* Medians over the feet that are in the lowest tenth of their lift, as shares of the actor's speed. */
typedef struct skate {
    double any_way;
    double forward;
} skate;

static skate measure_skate(test_room *t, const subject *who, double speed) {
    static test_point places[4][SAMPLES];
    static double any_way[4 * SAMPLES];
    static double forward[4 * SAMPLES];
    test_call(t, "actor.steer", "{'actor':'a','velocity':[%.17g,0,0]}", speed);
    test_step(t, 3 * RATE);
    for (int at = 0; at < SAMPLES; at++) {
        test_step(t, 1);
        for (int foot = 0; who->feet[foot]; foot++)
            places[foot][at] = test_position(t, "a", who->feet[foot]);
    }
    size_t count = 0;
    for (int foot = 0; who->feet[foot]; foot++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (int at = 0; at < SAMPLES; at++) {
            low = fmin(low, places[foot][at].at[1]);
            high = fmax(high, places[foot][at].at[1]);
        }
        for (int at = 1; at < SAMPLES; at++) {
            const double *from = places[foot][at - 1].at;
            const double *to = places[foot][at].at;
            if (fmax(from[1], to[1]) >= low + 0.1 * (high - low))
                continue;
            forward[count] = (to[0] - from[0]) * RATE / speed;
            any_way[count++] = hypot(to[0] - from[0], to[2] - from[2]) * RATE / speed;
        }
    }
    skate found = {median(any_way, count), median(forward, count)};
    if (getenv("SINEW_FIGURES"))
        print_message("%s at %.2f m/s: %.1f%%, and %.1f%% forward\n", who->path, speed, 100 * found.any_way,
                      100 * found.forward);
    return found;
}

static void check_skate(const subject *who, double slowest, double fastest, double most) {
    test_room t = open_with(who);
    for (int i = 0; i <= 12; i++) {
        double speed = slowest * pow(fastest / slowest, i / 12.0);
        double found = measure_skate(&t, who, speed).any_way;
        CHECK(found < most, "%s at %g m/s: a planted foot goes at %g of that", who->path, speed, found);
    }
    test_room_close(&t);
}

static const cJSON *described_gait(test_room *t, int index, const char *key) {
    const cJSON *steer = sinew_json_get(test_call(t, "actor.describe", "{'actor':'a'}"), "steer");
    const cJSON *value = sinew_json_get(cJSON_GetArrayItem(sinew_json_get(steer, "gaits"), index), key);
    CHECK(value, "there is no gait %d", index);
    return value;
}

static void check_clips(test_room *t, const char *idle, const char *walk, const char *run) {
    assert_string_equal(described_gait(t, 0, "clip")->valuestring, idle);
    assert_string_equal(described_gait(t, 1, "clip")->valuestring, walk);
    assert_string_equal(described_gait(t, 2, "clip")->valuestring, run);
}

TEST(the_mannequins_gaits_measure_the_speeds_that_they_were_made_with) {
    test_room t = open_with(&builtin);
    check_clips(&t, "idle", "walk", "run");
    CHECK_NEAR(described_gait(&t, 1, "speed")->valuedouble, 1.2, 0.01);
    CHECK_NEAR(described_gait(&t, 2, "speed")->valuedouble, 3.2, 0.02);
    test_call(&t, "actor.set", "{'actor':'a','scale':3}");
    test_call(&t, "actor.steer", "{'actor':'a','walk':'run','run':'sneak'}");
    check_clips(&t, "idle", "sneak", "run");
    CHECK_NEAR(described_gait(&t, 1, "speed")->valuedouble, 3 * 0.96, 0.03);
    test_room_close(&t);
}

TEST(planted_feet_stay_below_between_and_beyond_the_gaits_at_any_scale) {
    check_skate(&builtin, 0.3, 7, 0.05);
    subject giant = builtin;
    giant.scale = 4;
    check_skate(&giant, 1.2, 28, 0.05);
}

/* Its walk's own feet differ by 7%, so no rate suits both. It jogs on its toes, so its ankles are never still. */
TEST(so_do_those_of_the_corpus_mannequin_in_either_unit) {
    test_room t = open_with(&mannequin);
    check_clips(&t, "Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop");
    test_room_close(&t);
    check_skate(&mannequin, 0.4, 8, 0.1);
    static const subject in_centimetres = {
        "characters/Mannequin-cm.glb", 1, {"mixamorig:LeftToeBase", "mixamorig:RightToeBase"}};
    t = open_with(&in_centimetres);
    CHECK(measure_skate(&t, &in_centimetres, 1.2).any_way < 0.1, "it skates");
    test_room_close(&t);
}

/* Its paws were not animated to keep any one speed, so the best that a rate can do is to have them slip both ways. */
TEST(the_foxs_paws_are_found_and_keep_pace_with_the_ground) {
    test_room t = open_with(&fox);
    check_clips(&t, "Survey", "Walk", "Run");
    static const double speeds[] = {0.4, 0.8, 1.2, 1.8, 4};
    for (size_t i = 0; i < SINEW_COUNT(speeds); i++)
        CHECK_NEAR(measure_skate(&t, &fox, speeds[i]).forward, 0, 0.2);
    test_call(&t, "actor.steer", "{'actor':'a','walk_speed':250,'run_speed':500}");
    CHECK(measure_skate(&t, &fox, 1.2).forward > 0.4, "a wrong speed should show");
    test_room_close(&t);
}

TEST(a_rigs_only_clip_is_its_walk_if_it_strides) {
    static const subject walker = {"characters/CesiumMan.glb", 1, {"node_6", "node_10"}};
    test_room t = open_with(&walker);
    CHECK_NEAR(measure_skate(&t, &walker, 1).forward, 0, 0.2);
    test_room_close(&t);
    t = open_with(&(subject){"characters/RiggedFigure.glb", 1});
    CHECK(test_actor(&t, "a")->steering->plan->gaits.count == 0, "a stretch was taken for a walk");
    test_room_close(&t);
}

TEST(no_foot_jumps_as_it_sets_off_runs_and_stops) {
    test_room t = open_with(&builtin);
    test_step(&t, RATE);
    test_point last = test_position(&t, "a", "leftFoot");
    test_point last_move = {0};
    for (int tick = 0; tick < 6 * RATE; tick++) {
        test_call(&t, "actor.steer", "{'actor':'a','velocity':[%g,0,0]}", tick < 3 * RATE ? 3.2 : 0);
        test_step(&t, 1);
        test_point foot = test_position(&t, "a", "leftFoot");
        test_point move = test_add_scaled(foot, last, -1);
        CHECK(test_distance(move, last_move) < 0.025, "tick %d: a jolt of %g m", tick, test_distance(move, last_move));
        last = foot;
        last_move = move;
    }
    CHECK(test_actor(&t, "a")->steering->state.footing.blend == 0, "it is not in idle");
    test_room_close(&t);
}

/* A body on two pendulums, which goes along -X. Its one clip has two cycles, and carries it by `travel`. */
static void add_strider(test_room *t, float travel) {
    enum {
        KEYS = 9
    };
    static const float swing[] = {-0.25F, 0, 0.25F, 0};
    float times[KEYS];
    float values[3][KEYS][3] = {0};
    for (int key = 0; key < KEYS; key++) {
        times[key] = (float)key / 4;
        values[0][key][0] = -travel * (float)key / (KEYS - 1);
        values[0][key][1] = 1;
        for (int foot = 1; foot <= 2; foot++) {
            int step = (key + 2 * foot) % 4;
            values[foot][key][0] = swing[step];
            values[foot][key][1] = step == 3 ? -0.8F : -1;
        }
    }
    sinew_bone_source bones[] = {
        {"body", -1, -1, test_link(0, 0)}, {"one", 0, -1, test_link(0, 0)}, {"two", 0, -1, test_link(0, 0)}};
    sinew_channel channels[3];
    for (int bone = 0; bone < 3; bone++) {
        bones[bone].rest.translation[1] = bone == 0 ? 1 : -1;
        channels[bone] = (sinew_channel){bone, SINEW_TRANSLATION, SINEW_LINEAR, KEYS, times, &values[bone][0][0]};
    }
    sinew_clip_source clip = {"Armature|SlowWalking", 2, 3, channels};
    test_add_source(t, "a", &(sinew_rig_source){.bone_count = 3, .bones = bones, .clip_count = 1, .clips = &clip});
}

TEST(a_gait_may_go_any_way_hold_several_cycles_and_carry_its_root) {
    static const subject strider = {"the strider", 1, {"one", "two"}};
    for (int travel = 0; travel <= 2; travel += 2) {
        test_room t = test_room_open(RATE);
        add_strider(&t, (float)travel);
        test_call(&t, "actor.steer", "{'actor':'a','timeout':100}");
        CHECK_NEAR(described_gait(&t, 0, "speed")->valuedouble, 1, 0.01);
        CHECK_NEAR(measure_skate(&t, &strider, 1.5).any_way, 0, 0.01);
        CHECK_NEAR(test_position(&t, "a", "body").at[0], test_actor(&t, "a")->placement.position[0], 1e-4);
        test_room_close(&t);
    }
}

TEST(a_clip_that_is_no_gait_is_refused_unless_its_speed_is_given) {
    test_room t = open_with(&builtin);
    CHECK_CONTAINS(test_refuse(&t, "actor.steer", test_json("{'actor':'a','walk':'wave'}")).message, "walk_speed");
    CHECK_CONTAINS(test_refuse(&t, "actor.steer", test_json("{'actor':'a','run':'fly'}")).message, "\"fly\"");
    test_call(&t, "actor.steer", "{'actor':'a','walk':'wave','walk_speed':0.7}");
    CHECK_NEAR(described_gait(&t, 1, "speed")->valuedouble, 0.7, 0);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mannequins_gaits_measure_the_speeds_that_they_were_made_with),
        cmocka_unit_test(planted_feet_stay_below_between_and_beyond_the_gaits_at_any_scale),
        cmocka_unit_test(so_do_those_of_the_corpus_mannequin_in_either_unit),
        cmocka_unit_test(the_foxs_paws_are_found_and_keep_pace_with_the_ground),
        cmocka_unit_test(a_rigs_only_clip_is_its_walk_if_it_strides),
        cmocka_unit_test(no_foot_jumps_as_it_sets_off_runs_and_stops),
        cmocka_unit_test(a_gait_may_go_any_way_hold_several_cycles_and_carry_its_root),
        cmocka_unit_test(a_clip_that_is_no_gait_is_refused_unless_its_speed_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
