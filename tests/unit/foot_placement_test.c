/* foot_placement on an actor that stands. foot_gait_test.c has those that move. */
#include <stdio.h>

#include "server/runtime/rig_load.h"
#include "server/world/solver.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"
#include "tests/unit/support/random_rig.h"

#define FOX_FEET "['b_LeftHand_011','b_RightHand_08','b_LeftFoot02_018','b_RightFoot02_022']"

static const char *const human_feet[] = {"leftFoot", "rightFoot", NULL};
static const char *const fox_feet[] = {"b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018", "b_RightFoot02_022",
                                       NULL};

static void add_feet(test_room *t, const char *more) {
    test_call(t, "solver.add", "{'actor':'a','solver':'feet','type':'foot_placement'%s}", more);
}

static test_room open_mannequin(const char *clip, double rate) {
    test_room t = test_figure_open(SINEW_BUILTIN_MANNEQUIN, clip, rate);
    add_feet(&t, "");
    return t;
}

static void set_floor(test_room *t, double height) {
    test_call(t, "room.set", "{'ground':{'type':'plane','point':[0,%g,0]}}", height);
}

/* The floor, with its left half at `height`. */
static void set_ledge(test_room *t, double height) {
    test_call(
        t, "room.set",
        "{'ground':{'type':'boxes','boxes':[{'center':[1,%g,0],'size':[2,2,2]},{'center':[-1,-1,0],'size':[2,2,2]}]}}",
        height - 1);
}

static double raised(const test_room *t, const char *bone) {
    return test_joint(t, "a", bone).y - test_joint(t, "plain", bone).y;
}

TEST(a_step_of_20_cm_is_closed_by_155_mm_after_a_tenth_of_a_second_at_any_rate) {
    static const double rates[] = {10, 30, 60, 240, 1000};
    for (size_t i = 0; i < 4 * SINEW_COUNT(rates); i++) {
        double rate = rates[i / 4];
        double step = i % 2 ? 0.2 : -0.2;
        test_room t = open_mannequin("idle", rate);
        set_floor(&t, 0);
        test_step(&t, i % 4 < 2 ? 0 : 20);
        set_ledge(&t, step);
        test_step(&t, (int)(rate / 10));
        CHECK_NEAR(raised(&t, "leftFoot"), step * (1 - exp(-1.5)), 1e-4);
        CHECK_NEAR(raised(&t, "rightFoot"), 0, 1e-4);
        test_step(&t, (int)rate);
        CHECK_NEAR(raised(&t, "leftFoot"), step, 1e-4);
        CHECK_NEAR(raised(&t, "hips"), fmin(step, 0), 1e-4);
        test_room_close(&t);
    }
}

TEST(the_trace_goes_from_half_a_metre_above_the_foot_to_a_metre_below) {
    static const double cases[][2] = {{0.49, 1}, {0.51, 0}, {-0.99, 1}, {-1.01, 0}};
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        test_room t = open_mannequin(NULL, 60);
        double height = test_joint(&t, "plain", "leftFoot").y + cases[i][0];
        set_floor(&t, height);
        test_step(&t, 90);
        CHECK_NEAR(raised(&t, "leftFoot"), cases[i][1] * height, 1e-4);
        CHECK_NEAR(raised(&t, "head"), cases[i][1] * height, 1e-4);
        assert_string_equal(test_solver_status(&t, "a", "feet"), cases[i][1] > 0 ? "grounded" : "no_ground");
        test_room_close(&t);
    }
}

TEST(with_no_ground_nothing_changes_however_the_actor_moves) {
    test_room t = open_mannequin("run", 60);
    test_both(&t, "actor.set", "'velocity':[1,-4,2]");
    for (int tick = 0; tick < 200; tick++) {
        if (tick == 100)
            test_both(&t, "actor.play", "'clip':'idle','fade':0.3");
        test_step(&t, 1);
        CHECK_NEAR(test_twins_gap(&t), 0, 2e-5);
    }
    test_room_close(&t);
}

TEST(a_foot_over_a_void_is_left_alone_beside_one_that_has_ground) {
    test_room t = open_mannequin(NULL, 60);
    test_call(&t, "room.set", "{'ground':{'type':'boxes','boxes':[{'center':[1,0,0],'size':[2,0.4,2]}]}}");
    test_step(&t, 90);
    CHECK_NEAR(raised(&t, "leftFoot"), 0.2, 1e-4);
    CHECK_NEAR(sinew_vec_distance(test_joint(&t, "a", "rightFoot"), test_joint(&t, "plain", "rightFoot")), 0, 1e-5);
    test_room_close(&t);
}

static void check_flat(const char *model, const char *clip, const char *more, double tolerance) {
    test_room t = test_figure_open(model, clip, 60);
    add_feet(&t, more);
    set_floor(&t, 3);
    test_put_both(&t, (sinew_vec){4e4, 3, -7}, 1, false);
    for (int tick = 0; tick < 150; tick++) {
        test_step(&t, 1);
        CHECK_NEAR(test_twins_gap(&t), 0, tolerance);
    }
    test_room_close(&t);
}

TEST(on_flat_ground_any_clip_played_on_the_spot_is_unchanged) {
    static const char *const clips[] = {NULL, "idle", "crouch", "walk", "run"};
    for (size_t i = 0; i < SINEW_COUNT(clips); i++)
        check_flat(SINEW_BUILTIN_MANNEQUIN, clips[i], "", 2e-5);
}

TEST(so_it_is_on_other_rigs) {
    check_flat("Mannequin.glb", "Idle_Loop", "", 2e-5);
    check_flat("Mannequin-cm.glb", "Walk_Loop", "", 2e-5);
    check_flat("Fox.glb", "Survey", ",'trace_up':50,'trace_down':100,'feet':" FOX_FEET, 2e-3);
}

static void set_rough_ground(test_room *t, bool stairs, double size) {
    if (stairs)
        test_call(t, "room.set", "{'ground':{'type':'stairs','steps':30,'rise':%g,'run':%g,'width':20}}", 0.15 * size,
                  0.3 * size);
    else
        test_call(t, "room.set", "{'ground':{'type':'plane','normal':[0,%.17g,%.17g]}}", cos(20 * TEST_DEGREE),
                  -sin(20 * TEST_DEGREE));
}

/* Stands the actor anywhere on a slope and on stairs, facing any way. */
static void check_standing(test_room *t, const char *const *feet, double size,
                           void (*check_more)(test_room *t, bool stairs)) {
    uint64_t seed = 7;
    for (int round = 0; round < 80; round++) {
        bool stairs = round % 2;
        set_rough_ground(t, stairs, size);
        sinew_vec at = {test_random(&seed, -1, 1), 0, size * test_random(&seed, 3, 4)};
        at.y = test_ground_under(t, at);
        test_put_both(t, at, round < 16 ? (round >> 1) * M_PI_2 : test_random(&seed, -M_PI, M_PI), true);
        test_step(t, 90);
        for (const char *const *foot = feet; *foot; foot++) {
            sinew_vec placed = test_joint(t, "a", *foot);
            CHECK_NEAR(placed.y - test_ground_under(t, placed), test_joint(t, "plain", *foot).y - at.y, 0.002 * size);
        }
        CHECK_NEAR(test_solver_error(t, "a", "feet"), 0, 0.002 * size);
        check_more(t, stairs);
    }
    assert_int_equal(t->room->resets, 0);
    test_room_close(t);
}

static void check_soles(test_room *t, bool stairs) {
    sinew_vec normal = stairs ? SINEW_Y : (sinew_vec){0, cos(20 * TEST_DEGREE), -sin(20 * TEST_DEGREE)};
    for (int side = 0; side < 2; side++) {
        sinew_vec up = test_rest_direction(t, "a", human_feet[side], SINEW_Y);
        CHECK_NEAR(test_angle(up, normal),
                   test_angle(test_rest_direction(t, "plain", human_feet[side], SINEW_Y), SINEW_Y), 0.01);
        sinew_vec toes = test_joint(t, "a", side ? "rightToes" : "leftToes");
        CHECK(toes.y > test_ground_under(t, toes), "the toes are in the ground");
    }
}

TEST(on_a_slope_or_stairs_each_foot_is_as_high_as_on_the_flat_with_its_sole_on_the_ground) {
    static const double sizes[] = {1, 0.2, 1.5};
    for (size_t i = 0; i < SINEW_COUNT(sizes); i++) {
        test_room t = open_mannequin("idle", 60);
        test_both(&t, "actor.set", "'scale':%g", sizes[i]);
        check_standing(&t, human_feet, sizes[i], check_soles);
    }
}

TEST(so_it_is_with_other_axes_and_units) {
    static const char *const models[] = {"Mannequin.glb", "Mannequin-cm.glb"};
    for (size_t i = 0; i < SINEW_COUNT(models); i++) {
        test_room t = test_figure_open(models[i], "Idle_Loop", 60);
        add_feet(&t, "");
        check_standing(&t, human_feet, 1, check_soles);
    }
}

/* About the actor's left, in radians. */
static double bend_of(const test_room *t, const char *actor, const char *const joints[3]) {
    sinew_vec left = sinew_quat_rotate(sinew_quat_of(test_actor(t, actor)->shown.rotation), SINEW_X);
    sinew_vec mid = test_joint(t, actor, joints[1]);
    return sinew_vec_angle_about(left, sinew_vec_sub(mid, test_joint(t, actor, joints[0])),
                                 sinew_vec_sub(test_joint(t, actor, joints[2]), mid));
}

static void check_fox(test_room *t, bool stairs) {
    static const char *const joints[][3] = {{"b_LeftLeg01_015", "b_LeftLeg02_016", "b_LeftFoot01_017"},
                                            {"b_LeftLeg02_016", "b_LeftFoot01_017", "b_LeftFoot02_018"},
                                            {"b_RightUpperArm_06", "b_RightForeArm_07", "b_RightHand_08"}};
    for (size_t i = 0; i < SINEW_COUNT(joints); i++)
        CHECK(bend_of(t, "a", joints[i]) * bend_of(t, "plain", joints[i]) > 0, "%s bends the wrong way", joints[i][1]);
    sinew_vec ahead = sinew_quat_rotate(sinew_quat_of(test_actor(t, "a")->shown.rotation), SINEW_Z);
    double pitch = asin(test_rest_direction(t, "a", "b_Hip_01", SINEW_Z).y) -
                   asin(test_rest_direction(t, "plain", "b_Hip_01", SINEW_Z).y);
    if (!stairs)
        CHECK_NEAR(pitch, atan(ahead.z * tan(20 * TEST_DEGREE)), 3 * TEST_DEGREE);
}

TEST(a_fox_stands_on_four_legs_that_keep_their_bends_and_pitches_to_the_slope) {
    for (int playing = 0; playing < 2; playing++) {
        test_room t = test_figure_open("Fox.glb", playing ? "Survey" : NULL, 60);
        test_both(&t, "actor.set", "'scale':0.01");
        add_feet(&t, "");
        check_standing(&t, fox_feet, 1, check_fox);
    }
}

TEST(a_foot_stays_on_a_tread_or_a_beam_that_is_shorter_than_itself) {
    uint64_t seed = 3;
    test_room t = open_mannequin(NULL, 60);
    for (int round = 0; round < 60; round++) {
        double depth = test_random(&seed, 0.1, 0.3);
        test_call(&t, "room.set",
                  "{'ground':[{'type':'plane'},{'type':'stairs','steps':%d,'rise':0.1,'run':%g,'landing':%g}]}",
                  round % 3 + 1, depth, depth);
        test_put_both(&t, (sinew_vec){0, 0, test_random(&seed, -0.1, 0.5)}, round % 2 * M_PI, true);
        test_call(&t, "room.seek", "{'time':0}");
        test_step(&t, 90);
        sinew_vec plain = test_joint(&t, "plain", "leftFoot");
        sinew_vec placed = test_joint(&t, "a", "leftFoot");
        CHECK_NEAR(test_ground_under(&t, placed), test_ground_under(&t, plain), 1e-6);
        CHECK_NEAR(placed.y - plain.y, test_ground_under(&t, plain), 1e-3);
    }
    test_room_close(&t);
}

TEST(an_actor_that_is_already_tilted_to_its_slope_is_unchanged) {
    test_room t = open_mannequin("idle", 60);
    set_rough_ground(&t, false, 1);
    test_both(&t, "actor.set", "'rotation':[%.17g,0,0,%.17g]", -sin(10 * TEST_DEGREE), cos(10 * TEST_DEGREE));
    test_step(&t, 60);
    CHECK_NEAR(test_twins_gap(&t), 0, 1e-4);
    test_room_close(&t);
}

/* The first of some random bones that the solver takes, if any. */
static bool add_at_random(test_room *t, const char *type, const char *keys, uint64_t *seed) {
    const sinew_actor *actor = test_actor(t, "a");
    sinew_error err;
    const sinew_solver_type *found = sinew_solver_type_find(type, &err);
    for (int attempt = 0; attempt < 30; attempt++) {
        int first = (int)test_random(seed, 0, actor->pose.rig->bone_count);
        int second = (int)test_random(seed, 0, actor->pose.rig->bone_count);
        char bones[64];
        if (keys)
            snprintf(bones, sizeof bones, "%s'root':%d,'tip':%d", keys, first, second);
        else
            snprintf(bones, sizeof bones, "'feet':[%d,%d]", first, second);
        sinew_solver *trial = sinew_solver_new(t->room, actor, type, found, test_json("{%s}", bones), &err);
        if (trial) {
            sinew_solver_free(trial);
            test_call(t, "solver.add", "{'actor':'a','solver':'%s','type':'%s',%s}", type, type, bones);
            return true;
        }
    }
    return false;
}

TEST(on_any_rig_it_and_lean_and_look_at_give_a_finite_pose) {
    int added = 0;
    for (uint64_t round = 1; round <= 150; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(round % 2 ? 60 : 2);
        sinew_rig_source source = test_random_rig(&seed, 30);
        test_add_source(&t, "a", &source);
        sinew_rig_source_free(&source);
        set_rough_ground(&t, false, 1);
        test_call(&t, "actor.play", "{'actor':'a','clip':%d}", (int)(round % 3));
        test_call(&t, "actor.set", "{'actor':'a','velocity':[%g,0,0.1]}", test_random(&seed, -3, 3));
        added += add_at_random(&t, "lean", "", &seed) + add_at_random(&t, "look_at", "'target':'t',", &seed);
        added += add_at_random(&t, "foot_placement", NULL, &seed);
        test_step(&t, 40);
        CHECK(t.room->resets == 0, "seed %d: a solver was reset", (int)round);
        test_room_close(&t);
    }
    CHECK(added > 350, "only %d solvers were tried", added);
}

TEST(a_lifted_foot_keeps_its_lift_and_loses_its_tilt_and_no_sole_passes_the_limit) {
    test_room t = open_mannequin(NULL, 60);
    test_call(&t, "solver.set", "{'actor':'a','solver':'feet','max_tilt':0.2}");
    test_both(&t, "bone.set", "'bone':'leftLowerLeg','rotation':[-0.8,0,0,0.6]");
    set_rough_ground(&t, false, 1);
    test_step(&t, 90);
    sinew_vec lifted = test_joint(&t, "a", "leftFoot");
    CHECK(test_joint(&t, "plain", "leftFoot").y > 0.5, "the foot is not lifted");
    CHECK_NEAR(lifted.y - test_ground_under(&t, lifted), test_joint(&t, "plain", "leftFoot").y, 1e-3);
    for (int side = 0; side < 2; side++) {
        sinew_vec up = test_rest_direction(&t, "a", human_feet[side], SINEW_Y);
        CHECK_NEAR(test_angle(up, test_rest_direction(&t, "plain", human_feet[side], SINEW_Y)), 0.2 * side, 1e-3);
    }
    test_room_close(&t);
}

TEST(planted_feet_stay_while_the_actor_rises_and_sinks_and_never_drift) {
    test_room t = open_mannequin(NULL, 60);
    set_ledge(&t, 0.1);
    test_step(&t, 90);
    sinew_vec left = test_joint(&t, "a", "leftFoot");
    for (int tick = 0; tick < 10000; tick++) {
        if (tick < 200)
            test_put_both(&t, (sinew_vec){0, (tick / 20 % 3 - 1) * 0.17, 0}, 0, false);
        test_step(&t, 1);
        CHECK_NEAR(sinew_vec_distance(test_joint(&t, "a", "leftFoot"), left), 0, 1e-4);
    }
    test_room_close(&t);
}

TEST(a_seek_or_a_change_while_paused_settles_at_once_and_a_teleport_carries_all_along) {
    test_room t = open_mannequin("idle", 60);
    set_ledge(&t, 0.2);
    test_step(&t, 2);
    test_check_restore(&t, 2);
    double part = raised(&t, "leftFoot");
    test_call(&t, "room.pause", "{}");
    test_step(&t, 20);
    CHECK_NEAR(raised(&t, "leftFoot"), part, 1e-6);
    set_ledge(&t, 0.3);
    test_step(&t, 1);
    CHECK_NEAR(raised(&t, "leftFoot"), 0.3, 1e-4);
    test_call(&t, "room.resume", "{}");
    set_ledge(&t, -0.1);
    test_call(&t, "room.seek", "{'time':1}");
    CHECK_NEAR(raised(&t, "leftFoot"), -0.1, 1e-4);

    set_floor(&t, 0);
    test_step(&t, 90);
    for (int far = 0; far < 2; far++) {
        test_put_both(&t, (sinew_vec){far ? 90 : 0.1, 0, 0}, far ? -1 : 2, !far);
        test_step(&t, 1);
        CHECK_NEAR(test_twins_gap(&t), 0, 1e-4);
    }
    test_room_close(&t);
}

TEST(feet_that_are_no_feet_are_refused) {
    static const char *const cases[][2] = {
        {"'feet':['leftFoot','leftFoot']", "given twice"},
        {"'feet':['leftFoot'],'pelvis':'chest'", "must descend from pelvis"},
        {"'feet':['leftLowerLeg']", "has no leg"},
        {"'feet':['leftFoot','leftToes']", "has no leg"},
        {"'feet':[]", "feet"},
        {"'speed':-1", "speed"},
    };
    test_room t = test_figure_open(SINEW_BUILTIN_MANNEQUIN, NULL, 60);
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err = test_refuse(&t, "solver.add",
                                      test_json("{'actor':'a','solver':'s','type':'foot_placement',%s}", cases[i][0]));
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
    test_room_close(&t);
}

TEST(a_robot_whose_feet_are_not_on_its_legs_is_refused_but_its_shins_serve) {
    test_room t = test_figure_open("RobotExpressive.glb", "Walking", 60);
    sinew_error err = test_refuse(
        &t, "solver.add", test_json("{'actor':'a','solver':'s','type':'foot_placement','feet':['FootL','FootR']}"));
    CHECK_CONTAINS(err.message, "foot \"FootL\"");
    add_feet(&t, ",'feet':['LowerLegL_end','LowerLegR_end']");
    set_rough_ground(&t, false, 1);
    test_step(&t, 60);
    CHECK_NEAR(test_twins_gap(&t), 0, 1);
    assert_int_equal(t.room->resets, 0);
    test_room_close(&t);
}

TEST(a_rig_that_hangs_from_its_origin_stands_on_its_feet) {
    sinew_bone_source bones[7] = {{"pelvis", -1, -1, SINEW_TRANSFORM_IDENTITY}};
    static const char *const names[] = {"thigh", "shin", "foot", "thigh2", "shin2", "foot2"};
    for (int i = 0; i < 6; i++) {
        bones[i + 1] = (sinew_bone_source){names[i], i % 3 ? i : 0, -1, SINEW_TRANSFORM_IDENTITY};
        bones[i + 1].rest.translation[i % 3 ? 1 : 0] = i % 3 ? -0.5F : (i > 0 ? -0.1F : 0.1F);
    }
    test_room t = test_room_open(60);
    test_add_source(&t, "a", &(sinew_rig_source){.bone_count = 7, .bones = bones});
    test_call(&t, "actor.set", "{'actor':'a','position':[0,1,0]}");
    test_call(&t, "room.set", "{'ground':{'type':'plane','normal':[-0.3,1,0]}}");
    add_feet(&t, ",'feet':['foot','foot2']");
    test_step(&t, 90);
    CHECK_NEAR(test_position(&t, "a", "foot").at[1], 0.03, 1e-3);
    CHECK_NEAR(test_position(&t, "a", "foot2").at[1], -0.03, 1e-3);
    CHECK_NEAR(test_solver_error(&t, "a", "feet"), 0, 1e-3);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_of_20_cm_is_closed_by_155_mm_after_a_tenth_of_a_second_at_any_rate),
        cmocka_unit_test(the_trace_goes_from_half_a_metre_above_the_foot_to_a_metre_below),
        cmocka_unit_test(with_no_ground_nothing_changes_however_the_actor_moves),
        cmocka_unit_test(a_foot_over_a_void_is_left_alone_beside_one_that_has_ground),
        cmocka_unit_test(on_flat_ground_any_clip_played_on_the_spot_is_unchanged),
        cmocka_unit_test(so_it_is_on_other_rigs),
        cmocka_unit_test(on_a_slope_or_stairs_each_foot_is_as_high_as_on_the_flat_with_its_sole_on_the_ground),
        cmocka_unit_test(so_it_is_with_other_axes_and_units),
        cmocka_unit_test(a_fox_stands_on_four_legs_that_keep_their_bends_and_pitches_to_the_slope),
        cmocka_unit_test(a_foot_stays_on_a_tread_or_a_beam_that_is_shorter_than_itself),
        cmocka_unit_test(an_actor_that_is_already_tilted_to_its_slope_is_unchanged),
        cmocka_unit_test(on_any_rig_it_and_lean_and_look_at_give_a_finite_pose),
        cmocka_unit_test(a_lifted_foot_keeps_its_lift_and_loses_its_tilt_and_no_sole_passes_the_limit),
        cmocka_unit_test(planted_feet_stay_while_the_actor_rises_and_sinks_and_never_drift),
        cmocka_unit_test(a_seek_or_a_change_while_paused_settles_at_once_and_a_teleport_carries_all_along),
        cmocka_unit_test(feet_that_are_no_feet_are_refused),
        cmocka_unit_test(a_robot_whose_feet_are_not_on_its_legs_is_refused_but_its_shins_serve),
        cmocka_unit_test(a_rig_that_hangs_from_its_origin_stands_on_its_feet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
