#include "server/api/rig_spec.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"

static test_room open_looking(const char *model, const char *clip, const char *more) {
    test_room t = test_figure_open(model, clip, 60);
    test_step(&t, 1);
    test_call(&t, "solver.add", "{'actor':'a','solver':'look','type':'look_at','target':'t'%s}", more);
    return t;
}

static sinew_vec direction_of(double yaw, double pitch) {
    return (sinew_vec){sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)};
}

static void put_target(test_room *t, sinew_vec at) {
    test_set_target(t, "t", (test_point){{at.x, at.y, at.z}});
}

static sinew_vec face_of(const test_room *t, const char *actor, const char *head) {
    return test_rest_direction(t, actor, head, SINEW_Z);
}

/* `eyes` is NULL, or the two bones that the gaze starts between. */
static void check_targets(test_room *t, const char *head, const char *const *eyes, double size, double widest) {
    for (uint64_t round = 1; round <= 25; round++) {
        uint64_t seed = round;
        test_place_randomly(t, "a", &seed);
        test_step(t, 1);
        const sinew_placement *place = &test_actor(t, "a")->shown;
        sinew_quat to_room = sinew_quat_of(place->rotation);
        sinew_vec own = direction_of(test_random(&seed, -widest, widest), test_random(&seed, -0.7, 0.7));
        sinew_vec target = sinew_vec_step(test_joint(t, "plain", head), own, size * test_random(&seed, 0.8, 5));
        target = sinew_vec_step(sinew_vec_of(place->position), sinew_quat_rotate(to_room, target), place->scale);
        put_target(t, target);
        test_step(t, 120);

        sinew_vec from = eyes ? sinew_vec_lerp(test_joint(t, "a", eyes[0]), test_joint(t, "a", eyes[1]), 0.5)
                              : test_joint(t, "a", head);
        CHECK_NEAR(test_angle(face_of(t, "a", head), sinew_vec_sub(target, from)), 0, 2e-4);
        sinew_vec ears = test_rest_direction(t, "a", head, SINEW_X);
        CHECK_NEAR(sinew_vec_dot(ears, sinew_quat_rotate(to_room, SINEW_Y)), 0, 1e-4);
        assert_string_equal(test_solver_status(t, "a", "look"), "aiming");
    }
}

TEST(a_target_within_limits_is_met_with_a_level_head_whatever_the_clip_does) {
    static const char *const clips[] = {NULL, "idle", "run"};
    for (size_t i = 0; i < SINEW_COUNT(clips); i++) {
        test_room t = open_looking(SINEW_BUILTIN_MANNEQUIN, clips[i], "");
        check_targets(&t, "head", NULL, 1, 1.4);
        test_room_close(&t);
    }
}

TEST(so_it_is_with_other_axes_and_units_and_on_a_fox) {
    static const char *const models[] = {"Mannequin.glb", "Mannequin-cm.glb"};
    for (size_t i = 0; i < SINEW_COUNT(models); i++) {
        test_room t = open_looking(models[i], "Idle_Loop", "");
        check_targets(&t, "head", NULL, 1, 1.2);
        test_room_close(&t);
    }
    test_room t = open_looking("Fox.glb", "Walk", ",'root':'b_Spine02_03','tip':'b_Head_05'");
    check_targets(&t, "b_Head_05", NULL, 100, 1.2);
    test_room_close(&t);
}

TEST(it_is_measured_from_the_eyes) {
    static const struct {
        const char *name;
        int parent;
        sinew_vec at;
    } bones[] = {{"neck", -1, {0, 1.4, 0}},
                 {"head", 0, {0, 0.1, 0}},
                 {"leftEye", 1, {0.03, 0.1, 0.08}},
                 {"rightEye", 1, {-0.03, 0.1, 0.08}}};
    sinew_rig_source source = {.bone_count = SINEW_COUNT(bones)};
    source.bones = sinew_arena_alloc(&source.arena, SINEW_COUNT(bones), sizeof *source.bones);
    for (size_t i = 0; i < SINEW_COUNT(bones); i++) {
        source.bones[i] = (sinew_bone_source){bones[i].name, bones[i].parent, -1, SINEW_TRANSFORM_IDENTITY};
        sinew_vec_store_floats(bones[i].at, source.bones[i].rest.translation);
    }
    test_room t = test_room_open(60);
    test_add_source(&t, "a", &source);
    sinew_rig_source_free(&source);
    test_call(&t, "actor.add", "{'actor':'plain','rig':'a'}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'look','type':'look_at','target':'t'}");
    check_targets(&t, "head", (const char *const[]){"leftEye", "rightEye"}, 0.6, 1.3);
    test_room_close(&t);
}

TEST(a_new_target_is_ahead_and_a_turn_is_spread_up_the_spine) {
    test_room t = open_looking(SINEW_BUILTIN_MANNEQUIN, NULL, "");
    test_step(&t, 30);
    CHECK_NEAR(test_twins_gap(&t), 0, 1e-5);
    put_target(&t, (sinew_vec){100, 1.58, 0});
    test_step(&t, 90);
    static const char *const bones[] = {"spine", "chest", "upperChest", "neck", "head"};
    double below = test_angle(face_of(&t, "a", "hips"), SINEW_Z);
    CHECK_NEAR(below, 0, 1e-6);
    for (size_t i = 0; i < SINEW_COUNT(bones); i++) {
        double angle = test_angle(face_of(&t, "a", bones[i]), SINEW_Z);
        CHECK(angle - below > 2 * TEST_DEGREE && angle - below < 36 * TEST_DEGREE, "%s turns %g", bones[i],
              angle - below);
        below = angle;
    }
    sinew_vec settled = face_of(&t, "a", "head");
    test_step(&t, 10000);
    CHECK_NEAR(test_angle(settled, face_of(&t, "a", "head")), 0, 1e-5);
    test_room_close(&t);
}

TEST(no_target_takes_the_face_past_its_limits) {
    uint64_t seed = 1;
    for (int round = 0; round < 30; round++) {
        double most = test_random(&seed, 0, 2);
        test_room t = open_looking(SINEW_BUILTIN_MANNEQUIN, "walk", ",'max_pitch':0.6");
        test_call(&t, "solver.set", "{'actor':'a','solver':'look','max_angle':%.17g}", most);
        for (int tick = 0; tick < 200; tick++) {
            if (tick % 40 == 0)
                put_target(&t, sinew_vec_scale(sinew_vec_of(test_random_direction(&seed).at), 9));
            test_step(&t, 1);
            sinew_vec face = face_of(&t, "a", "head");
            CHECK_NEAR(test_angle(face, face_of(&t, "plain", "head")), 0, most + 1e-4);
            CHECK_NEAR(asin(face.y), 0, 0.6 + 1e-4);
        }
        test_room_close(&t);
    }
}

/* The head's turn in the next tick, as the further that its face or its crown goes. */
static double next_turn(test_room *t) {
    sinew_vec face = face_of(t, "a", "head");
    sinew_vec crown = test_rest_direction(t, "a", "head", SINEW_Y);
    test_step(t, 1);
    return fmax(test_angle(face, face_of(t, "a", "head")),
                test_angle(crown, test_rest_direction(t, "a", "head", SINEW_Y)));
}

TEST(nothing_flips_as_a_target_passes_behind_over_under_or_through_the_head) {
    static const sinew_vec axes[][2] = {{{2, 0, 0}, {0, 0, 2}}, {{0, 2, 0}, {0, 0, 2}}, {{2, 0, 0}, {0, 2, 0}},
                                        {{0, 0, 0}, {0, 0, 1}}, {{1, 0, 0}, {0, 0, 0}}, {{0.1, 2, 0}, {0, 0, -2}}};
    for (size_t path = 0; path < SINEW_COUNT(axes); path++) {
        test_room t = open_looking(SINEW_BUILTIN_MANNEQUIN, NULL, "");
        sinew_vec head = test_joint(&t, "plain", "head");
        for (int tick = 0; tick < 720; tick++) {
            double angle = tick * TEST_DEGREE;
            put_target(&t, sinew_vec_step(sinew_vec_step(head, axes[path][0], sin(angle)), axes[path][1], cos(angle)));
            CHECK_NEAR(next_turn(&t), 0, 4.0 / 60 + 1e-3);
            CHECK(face_of(&t, "a", "head").z > -0.13, "path %zu: the face went round the back", path);
        }
        test_room_close(&t);
    }
}

TEST(a_target_that_wavers_behind_is_watched_over_one_shoulder) {
    test_room t = open_looking(SINEW_BUILTIN_MANNEQUIN, NULL, "");
    put_target(&t, (sinew_vec){-1, 1.58, -3});
    test_step(&t, 90);
    for (int tick = 0; tick < 200; tick++) {
        put_target(&t, (sinew_vec){-cos(tick * 0.1), 1.58, -3});
        CHECK_NEAR(next_turn(&t), 0, 1e-3);
    }
    CHECK_NEAR(test_angle(face_of(&t, "a", "head"), direction_of(-1.7, 0)), 0, 1e-3);
    assert_string_equal(test_solver_status(&t, "a", "look"), "limited");
    test_room_close(&t);
}

TEST(a_tumbling_head_stays_continuous) {
    test_room t = open_looking("Mannequin.glb", "Roll", "");
    put_target(&t, (sinew_vec){2, 1.5, 2});
    test_both(&t, "actor.play", "'clip':'Roll','speed':0.1,'loop':false");
    test_step(&t, 1);
    for (int tick = 0; tick < 900; tick++)
        CHECK_NEAR(next_turn(&t), 0, 10 * TEST_DEGREE);
    test_room_close(&t);
}

TEST(a_paused_or_sought_room_meets_its_target_at_once) {
    test_room t = open_looking(SINEW_BUILTIN_MANNEQUIN, "walk", "");
    put_target(&t, (sinew_vec){2, 1, 2});
    test_step(&t, 4);
    test_check_restore(&t, 4);
    assert_string_equal(test_solver_status(&t, "a", "look"), "moving");
    test_call(&t, "room.seek", "{'time':3}");
    CHECK_NEAR(test_solver_error(&t, "a", "look"), 0, 1e-4);
    test_call(&t, "room.pause", "{}");
    put_target(&t, (sinew_vec){-2, 2, 1});
    test_step(&t, 1);
    CHECK_NEAR(test_solver_error(&t, "a", "look"), 0, 1e-4);
    test_room_close(&t);
}

TEST(forward_names_the_face_of_a_chain_with_no_lengths) {
    test_room t = test_room_open(60);
    test_add_chain(&t, "a", (sinew_transform[]){test_link(0, 0.3F), test_link(0, 1)}, 2);
    sinew_error err =
        test_refuse(&t, "solver.add", test_json("{'actor':'a','solver':'s','type':'look_at','target':'t'}"));
    CHECK_CONTAINS(err.message, "no bone has the role \"head\"");
    test_call(&t, "solver.add",
              "{'actor':'a','solver':'s','type':'look_at','target':'t','root':'b0','tip':'b1','forward':[2,0,0]}");
    put_target(&t, (sinew_vec){0});
    test_step(&t, 5);
    put_target(&t, (sinew_vec){1, 0.5, -1});
    test_step(&t, 120);
    CHECK_NEAR(test_angle(test_rest_direction(&t, "a", "b1", SINEW_X), (sinew_vec){1, 0.5, -1}), 0, 1e-4);
    assert_int_equal(t.room->resets, 0);
    test_room_close(&t);
}

TEST(it_keeps_to_the_rigs_limits_and_leaves_the_rest_to_other_bones) {
    test_room t = test_room_open(60);
    cJSON *limits = test_json("[{'bone':'head','type':'fixed'}]");
    sinew_rig_use use;
    sinew_error err;
    sinew_rig_spec spec = {.path = "builtin:mannequin", .units = 1, .limits = limits};
    CHECK(sinew_rig_spec_load(&spec, NULL, &(sinew_assets){0}, &use, &err) && sinew_rigs_add(&t.rigs, "a", &use, &err),
          "%s", err.message);
    test_call(&t, "actor.add", "{'actor':'a','rig':'a'}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'look','type':'look_at','target':'bird'}");
    test_set_target(&t, "bird", (test_point){{100, 1.6, 100}});
    test_step(&t, 90);
    CHECK_NEAR(glm_vec3_norm(test_local(&t, "a", "head").rotation), 0, 1e-6);
    CHECK_NEAR(test_solver_error(&t, "a", "look"), 0, 1e-3);
    sinew_rig_use_release(&use);
    cJSON_Delete(limits);
    test_room_close(&t);
}

TEST(a_target_that_is_moved_in_a_pause_is_met_at_once) {
    test_room t = test_figure_open("builtin:mannequin", "sneak", 60);
    test_step(&t, 1);
    test_call(&t, "solver.add", "{'actor':'a','solver':'look','type':'look_at','target':'bird'}");
    CHECK_NEAR(test_solver_error(&t, "a", "look"), 0, 1e-4); /* a new target is where the face looks */
    test_set_target(&t, "bird", (test_point){{3, 1.6, 1}});
    test_step(&t, 2);
    test_call(&t, "room.pause", "{}");
    test_set_target(&t, "bird", (test_point){{0, 1.6, 3}});
    test_step(&t, 1);
    CHECK_NEAR(test_solver_error(&t, "a", "look"), 0, 1e-3);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_target_within_limits_is_met_with_a_level_head_whatever_the_clip_does),
        cmocka_unit_test(so_it_is_with_other_axes_and_units_and_on_a_fox),
        cmocka_unit_test(it_is_measured_from_the_eyes),
        cmocka_unit_test(a_new_target_is_ahead_and_a_turn_is_spread_up_the_spine),
        cmocka_unit_test(no_target_takes_the_face_past_its_limits),
        cmocka_unit_test(nothing_flips_as_a_target_passes_behind_over_under_or_through_the_head),
        cmocka_unit_test(a_target_that_wavers_behind_is_watched_over_one_shoulder),
        cmocka_unit_test(a_tumbling_head_stays_continuous),
        cmocka_unit_test(a_paused_or_sought_room_meets_its_target_at_once),
        cmocka_unit_test(forward_names_the_face_of_a_chain_with_no_lengths),
        cmocka_unit_test(it_keeps_to_the_rigs_limits_and_leaves_the_rest_to_other_bones),
        cmocka_unit_test(a_target_that_is_moved_in_a_pause_is_met_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
