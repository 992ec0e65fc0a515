#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/random_rig.h"
#include "tests/unit/support/room.h"

static const double degree = M_PI / 180;

#define EIGHT_POSES \
    "'aim_up_left','aim_up','aim_up_right','aim_left','aim_ahead','aim_right','aim_down_left','aim_down'"
#define POSES "[" EIGHT_POSES ",'aim_down_right']"

/* The actor "a" aims, and its twin "plain" shows what to expect. */
static void add_twin(test_room *t) {
    test_call(t, "actor.add", "{'actor':'plain','rig':'a'}");
}

static void add_aim(test_room *t, const char *poses, const char *root) {
    test_call(t, "solver.add", "{'actor':'a','solver':'aim','type':'aim_offset','poses':%s,'root':'%s'}", poses, root);
}

static test_room open_mannequin(const char *clip) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
    add_twin(&t);
    add_aim(&t, POSES, "spine");
    test_call(&t, "actor.play", "{'actor':'a','clip':'%s'}", clip);
    test_call(&t, "actor.play", "{'actor':'plain','clip':'%s'}", clip);
    return t;
}

static void aim_by_angles(test_room *t, const char *actor, double yaw, double pitch) {
    test_call(t, "solver.set", "{'actor':'%s','solver':'aim','yaw':%.17g,'pitch':%.17g}", actor, yaw, pitch);
    test_step(t, 1);
}

static test_point direction_of(double yaw, double pitch) {
    return (test_point){{sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)}};
}

static sinew_transform local_of(const test_room *t, const char *actor, int bone) {
    return sinew_pose_get(&test_actor(t, actor)->pose, bone);
}

static double gap_between(sinew_transform a, sinew_transform b) {
    if (glm_quat_dot(a.rotation, b.rotation) < 0)
        glm_vec4_negate(b.rotation);
    return glm_vec4_distance(a.rotation, b.rotation) + glm_vec3_distance(a.translation, b.translation) +
           glm_vec3_distance(a.scale, b.scale);
}

static bool is_from(const sinew_rig *rig, const char *root, int bone) {
    int index = sinew_rig_find_bone(rig, root);
    return bone == index || sinew_rig_is_ancestor(rig, index, bone);
}

/* From `root` down, "a" must have the pose of "plain". */
static void check_twins_agree(const test_room *t, const char *root) {
    const sinew_rig *rig = test_actor(t, "a")->pose.rig;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        double gap = gap_between(local_of(t, "a", bone), local_of(t, "plain", bone));
        CHECK(!is_from(rig, root, bone) || gap < 2e-5, "%s is %g off", rig->bones[bone].name, gap);
    }
}

/* Aims at each point of the grid over the middle pose, while the twin plays that point's own clip. */
static void check_grid(test_room *t, const char *compared) {
    const cJSON *solver = test_call(t, "solver.describe", "{'actor':'a','solver':'aim'}");
    cJSON *poses = cJSON_Duplicate(sinew_json_get(solver, "poses"), true);
    test_call(t, "actor.play", "{'actor':'a','clip':'%s','speed':0}", cJSON_GetArrayItem(poses, 4)->valuestring);
    for (int i = 0; i < 9; i++) {
        int row = i / 3;
        test_call(t, "actor.play", "{'actor':'plain','clip':'%s','speed':0}",
                  cJSON_GetArrayItem(poses, i)->valuestring);
        aim_by_angles(t, "a", (1 - i % 3) * M_PI_2, (1 - row) * M_PI_2);
        check_twins_agree(t, compared);
    }
    cJSON_Delete(poses);
}

TEST(a_grid_point_over_the_neutral_pose_is_that_grid_pose) {
    test_room t = open_mannequin("aim_ahead");
    check_grid(&t, "root");
    test_room_close(&t);
}

TEST(so_it_is_on_any_rig_with_poses_that_also_shift_and_scale) {
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        test_room t = test_room_open(60);
        sinew_rig_source source = test_random_rig(&seed, 30);
        test_add_source(&t, "a", &source);
        sinew_rig_source_free(&source);
        add_twin(&t);
        const char *root = test_actor(&t, "a")->pose.rig->bones[round % 8].name;
        add_aim(&t, "[1,2,0,2,0,1,2,1,1]", root);
        check_grid(&t, root);
        test_room_close(&t);
    }
}

static void check_only_the_upper_body_changes(test_room *t, const char *root, uint64_t seed) {
    const sinew_rig *rig = test_actor(t, "a")->pose.rig;
    for (int tick = 0; tick < 100; tick++) {
        aim_by_angles(t, "a", test_random(&seed, -4, 4), test_random(&seed, -2, 2));
        int changed = 0;
        for (int bone = 0; bone < rig->bone_count; bone++) {
            sinew_transform aimed = local_of(t, "a", bone);
            sinew_transform plain = local_of(t, "plain", bone);
            bool same = sinew_transform_equals(&aimed, &plain);
            CHECK(same || is_from(rig, root, bone), "%s changed", rig->bones[bone].name);
            changed += !same;
        }
        CHECK(changed > 3, "only %d bones aimed", changed);
    }
}

TEST(the_legs_of_a_runner_never_change) {
    test_room t = open_mannequin("run");
    check_only_the_upper_body_changes(&t, "spine", 1);
    test_room_close(&t);
}

/* The rig has only a column of aim poses. The clips at the sides differ from those in the legs too. */
TEST(both_hold_on_a_real_rig) {
    const char *path = test_corpus_path("characters/Mannequin.glb");
    test_room t = test_room_open(60);
    test_add_model(&t, "a", path);
    add_twin(&t);
    add_aim(&t,
            "['Jump_Loop','Pistol_Aim_Up','Sword_Idle','Punch_Jab','Pistol_Aim_Neutral','Dance_Loop',"
            "'Sit','Pistol_Aim_Down','Crouch_Idle_Loop']",
            "DEF-spine.001");
    check_grid(&t, "DEF-spine.001");
    test_call(&t, "actor.play", "{'actor':'a','clip':'Jog_Fwd_Loop'}");
    test_call(&t, "actor.play", "{'actor':'plain','clip':'Jog_Fwd_Loop'}");
    check_only_the_upper_body_changes(&t, "DEF-spine.001", 2);
    test_room_close(&t);
}

static test_point facing(const test_room *t, const char *actor, const char *bone) {
    test_point ahead = test_carry(t, actor, bone, (test_point){{0, 0, 1}});
    return test_add_scaled(ahead, test_position(t, actor, bone), -1);
}

TEST(it_adds_to_the_running_clip_and_yaws_about_the_vertical) {
    test_room t = open_mannequin("run");
    for (int tick = 0; tick < 44; tick++) {
        aim_by_angles(&t, "a", 0, 0);
        check_twins_agree(&t, "root");
        /* The mannequin's chest turns by 58 degrees in the pose to the left. */
        aim_by_angles(&t, "a", M_PI_2, 0);
        test_point plain = facing(&t, "plain", "upperChest");
        test_point aimed = facing(&t, "a", "upperChest");
        CHECK_NEAR((atan2(aimed.at[0], aimed.at[2]) - atan2(plain.at[0], plain.at[2])) / degree, 58, 0.1);
        CHECK_NEAR(aimed.at[1], plain.at[1], 2e-3);
    }
    test_room_close(&t);
}

static test_point pointing(const test_room *t) {
    test_point shoulder = test_position(t, "a", "rightUpperArm");
    return test_unit(test_add_scaled(test_position(t, "a", "rightIndexDistal"), shoulder, -1));
}

TEST(the_mannequin_points_where_it_is_told_between_the_grid_points_too) {
    test_room t = open_mannequin("aim_ahead");
    double worst = 0;
    for (int yaw = -90; yaw <= 90; yaw += 5) {
        for (int pitch = -90; pitch <= 90; pitch += 5) {
            aim_by_angles(&t, "a", yaw * degree, pitch * degree);
            worst = fmax(worst, 2 * asin(test_distance(pointing(&t), direction_of(yaw * degree, pitch * degree)) / 2));
        }
    }
    CHECK_NEAR(worst / degree, 0, 5.5);
    test_room_close(&t);
}

TEST(a_target_gives_the_angles_that_the_actor_sees_wherever_it_stands) {
    test_room t = open_mannequin("walk");
    test_call(&t, "solver.set", "{'actor':'a','solver':'aim','target':'mark','origin':'root'}");
    test_call(&t, "solver.add",
              "{'actor':'plain','solver':'aim','type':'aim_offset','poses':" POSES ",'root':'spine'}");
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        test_place_randomly(&t, "a", &seed);
        double yaw = test_random(&seed, -179, 179) * degree;
        double pitch = test_random(&seed, -85, 85) * degree;
        test_point mark = test_add_scaled((test_point){0}, direction_of(yaw, pitch), test_random(&seed, 0.5, 50));
        sinew_placement_point_out(&test_actor(&t, "a")->placement, mark.at, mark.at);
        test_set_target(&t, "mark", mark);
        aim_by_angles(&t, "plain", yaw, pitch);
        check_twins_agree(&t, "root");
    }
    test_room_close(&t);
}

TEST(yaw_is_wrapped_and_then_clamped) {
    test_room t = open_mannequin("aim_ahead");
    test_call(&t, "solver.add",
              "{'actor':'plain','solver':'aim','type':'aim_offset','poses':" POSES ",'root':'spine'}");
    const double cases[][2] = {{350, -10}, {-700, 20}, {130, 90}, {200, -90}};
    for (int i = 0; i < 4; i++) {
        aim_by_angles(&t, "a", cases[i][0] * degree, 0);
        aim_by_angles(&t, "plain", cases[i][1] * degree, 0);
        check_twins_agree(&t, "root");
        assert_string_equal(test_solver_status(&t, "a", "aim"), i < 2 ? "aiming" : "limited");
    }
    CHECK_NEAR(test_solver_error(&t, "a", "aim") / degree, 70, 1e-3);

    /* Facing 170 degrees, a target at -170 is 20 to the left. */
    test_call(&t, "actor.set", "{'actor':'a','rotation':[0,%.17g,0,%.17g]}", sin(85 * degree), cos(85 * degree));
    test_call(&t, "solver.set", "{'actor':'a','solver':'aim','target':'mark'}");
    test_step(&t, 1);
    test_set_target(&t, "mark", test_add_scaled(test_position(&t, "a", "spine"), direction_of(-170 * degree, 0), 3));
    aim_by_angles(&t, "plain", 20 * degree, 0);
    check_twins_agree(&t, "root");
    test_room_close(&t);
}

TEST(a_new_target_or_one_at_the_origin_aims_straight_ahead) {
    test_room t = open_mannequin("aim_ahead");
    uint64_t seed = 1;
    test_place_randomly(&t, "a", &seed);
    test_step(&t, 1);
    test_call(&t, "solver.set", "{'actor':'a','solver':'aim','yaw':1,'target':'mark','origin':'head'}");
    test_step(&t, 1);
    check_twins_agree(&t, "root");
    test_set_target(&t, "mark", test_position(&t, "a", "head"));
    test_step(&t, 1);
    check_twins_agree(&t, "root");

    test_call(&t, "solver.set", "{'actor':'a','solver':'aim','target':null}");
    test_call(&t, "target.remove", "{'target':'mark'}");
    test_step(&t, 1);
    CHECK(gap_between(test_local(&t, "a", "chest"), test_local(&t, "plain", "chest")) > 0.05, "yaw is not used again");
    test_room_close(&t);
}

/* The furthest that the head turns for a degree of the target, on a circle through `side` and straight behind. */
static double largest_step(test_room *t, test_point side) {
    double largest = 0;
    test_point last = {0};
    for (int degrees = 0; degrees <= 360; degrees++) {
        test_point mark = {{0.01, 0, cos(degrees * degree)}};
        test_set_target(t, "mark", test_add_scaled(mark, side, sin(degrees * degree)));
        test_step(t, 1);
        test_point now = facing(t, "a", "head");
        largest = degrees > 0 ? fmax(largest, test_distance(now, last)) : 0;
        last = now;
    }
    return largest / degree;
}

TEST(a_blind_spot_takes_out_the_jumps_behind_and_overhead) {
    test_room t = open_mannequin("aim_ahead");
    test_call(&t, "solver.set", "{'actor':'a','solver':'aim','target':'mark','origin':'root'}");
    const test_point sides[] = {{{1, 0, 0}}, {{0, 1, 0}}};
    for (int i = 0; i < 2; i++) {
        test_call(&t, "solver.set", "{'actor':'a','solver':'aim','blind_spot':null}");
        CHECK(largest_step(&t, sides[i]) > 20, "there was no jump to take out");
        test_call(&t, "solver.set", "{'actor':'a','solver':'aim','blind_spot':0.6}");
        CHECK_NEAR(largest_step(&t, sides[i]), 0, 4);
    }
    test_room_close(&t);
}

TEST(a_grid_of_eight_or_ten_or_with_a_missing_clip_is_refused) {
    const char *cases[][2] = {
        {"[" EIGHT_POSES "]", "must have 9 items, not 8"},
        {"[" EIGHT_POSES ",0,1]", "must have 9 items, not 10"},
        {"[" EIGHT_POSES ",'salute']", "\"salute\""},
        {"[" EIGHT_POSES ",99]", "item 8"},
        {"'aim_ahead'", "an array"},
    };
    test_room t = open_mannequin("walk");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sinew_error err = test_refuse(
            &t, "solver.add",
            test_json("{'actor':'plain','solver':'aim','type':'aim_offset','root':'spine','target':'new','poses':%s}",
                      cases[i][0]));
        CHECK_CONTAINS(err.message, "\"poses\"");
        CHECK_CONTAINS(err.message, cases[i][1]);
        err = test_refuse(&t, "solver.set", test_json("{'actor':'a','solver':'aim','yaw':1,'poses':%s}", cases[i][0]));
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_point_over_the_neutral_pose_is_that_grid_pose),
        cmocka_unit_test(so_it_is_on_any_rig_with_poses_that_also_shift_and_scale),
        cmocka_unit_test(the_legs_of_a_runner_never_change),
        cmocka_unit_test(both_hold_on_a_real_rig),
        cmocka_unit_test(it_adds_to_the_running_clip_and_yaws_about_the_vertical),
        cmocka_unit_test(the_mannequin_points_where_it_is_told_between_the_grid_points_too),
        cmocka_unit_test(a_target_gives_the_angles_that_the_actor_sees_wherever_it_stands),
        cmocka_unit_test(yaw_is_wrapped_and_then_clamped),
        cmocka_unit_test(a_new_target_or_one_at_the_origin_aims_straight_ahead),
        cmocka_unit_test(a_blind_spot_takes_out_the_jumps_behind_and_overhead),
        cmocka_unit_test(a_grid_of_eight_or_ten_or_with_a_missing_clip_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
