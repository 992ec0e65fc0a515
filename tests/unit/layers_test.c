#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/layers.h"

enum {
    IDLE,
    WALK,
    RUN
};

static test_room open_mannequin(void) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
    return t;
}

/* One step of a blend: a clip at a time, over all before it. */
typedef struct ingredient {
    int clip;
    double time;
    float weight;
} ingredient;

/* Compares the actor with a blend that is made a bone at a time, in scalar code. */
static void check_blend(const test_room *t, const ingredient *recipe, int count) {
    const sinew_pose *actual = &test_actor(t, "a")->pose;
    sinew_pose clip;
    sinew_pose_init(&clip, actual->rig);
    for (int bone = 0; bone < actual->rig->bone_count; bone++) {
        sinew_transform expected = sinew_rig_rest(actual->rig, bone);
        for (int i = 0; i < count; i++) {
            sinew_pose_sample(&clip, recipe[i].clip, (float)recipe[i].time, 1);
            sinew_transform sampled = sinew_pose_get(&clip, bone);
            sinew_transform_blend(&expected, &sampled, recipe[i].weight, &expected);
        }
        sinew_transform got = sinew_pose_get(actual, bone);
        if (glm_quat_dot(got.rotation, expected.rotation) < 0)
            glm_vec4_negate(got.rotation);
        CHECK_NEAR(glm_vec4_distance(got.rotation, expected.rotation), 0, 1e-4);
        CHECK_NEAR(glm_vec3_distance(got.translation, expected.translation), 0, 1e-5);
    }
    sinew_pose_free(&clip);
}

TEST(a_clip_shows_from_the_next_tick_and_loops_or_holds) {
    test_room t = open_mannequin();
    double length = test_actor(&t, "a")->pose.rig->clips[WALK].duration;
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk','time':0.2,'speed':2}");
    check_blend(&t, NULL, 0);
    test_step(&t, 6000);
    check_blend(&t, &(ingredient){WALK, fmod(200.2, length), 1}, 1);

    test_call(&t, "actor.play", "{'actor':'a','clip':%d,'speed':-1}", WALK);
    test_step(&t, 120);
    check_blend(&t, &(ingredient){WALK, 2 * length - 2, 1}, 1);
    test_call(&t, "actor.play", "{'actor':'a','loop':false,'time':0.5,'speed':1}");
    test_step(&t, 6);
    check_blend(&t, &(ingredient){WALK, 0.6, 1}, 1);
    test_step(&t, 100);
    check_blend(&t, &(ingredient){WALK, length, 1}, 1);
    test_room_close(&t);
}

TEST(a_cross_fade_blends_two_running_clips) {
    test_room t = open_mannequin();
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk'}");
    test_step(&t, 12);
    test_call(&t, "actor.play", "{'actor':'a','clip':'run','fade':0.4}");
    test_step(&t, 6);
    check_blend(&t, (ingredient[]){{WALK, 0.3, 1}, {RUN, 0.1, 0.25F}}, 2);
    test_call(&t, "actor.play", "{'actor':'a','clip':'idle','fade':0.5}");
    test_step(&t, 6);
    check_blend(&t, (ingredient[]){{WALK, 0.4, 1}, {RUN, 0.2, 0.5F}, {IDLE, 0.1, 0.2F}}, 3);
    test_step(&t, 24);
    check_blend(&t, &(ingredient){IDLE, 0.5, 1}, 1);
    assert_true(test_actor(&t, "a")->layers.items[0].steady.since <= sinew_room_time(t.room));
    test_room_close(&t);
}

TEST(a_change_with_no_fade_of_its_own_lets_the_cross_fade_go_on) {
    test_room t = open_mannequin();
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk'}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'run','fade':0.4}");
    test_call(&t, "actor.play", "{'actor':'a','time':0.2}");
    test_step(&t, 6);
    test_call(&t, "actor.play", "{'actor':'a','notify':false}");
    test_step(&t, 6);
    check_blend(&t, (ingredient[]){{WALK, 0.2, 1}, {RUN, 0.4, 0.5F}}, 2);
    test_call(&t, "actor.play", "{'actor':'a','time':0}");
    test_step(&t, 6);
    check_blend(&t, (ingredient[]){{WALK, 0.3, 1}, {RUN, 0.1, 0.75F}}, 2);
    test_call(&t, "room.seek", "{'time':0.05}");
    check_blend(&t, (ingredient[]){{WALK, 0.05, 1}, {RUN, 0.25, 0.125F}}, 2);
    test_room_close(&t);
}

TEST(layers_blend_upward_by_weight_and_fade_back_to_rest) {
    test_room t = open_mannequin();
    test_call(&t, "actor.play", "{'actor':'a','clip':'run','layer':5,'weight':0.6,'fade':0.2}");
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk','layer':1,'weight':0.8}");
    test_step(&t, 6);
    check_blend(&t, (ingredient[]){{WALK, 0.1, 0.8F}, {RUN, 0.1, 0.3F}}, 2);
    test_call(&t, "actor.stop", "{'actor':'a','layer':1}");
    test_call(&t, "actor.stop", "{'actor':'a','layer':5,'fade':0.3}");
    test_step(&t, 6);
    check_blend(&t, &(ingredient){RUN, 0.2, 0.2F}, 1);
    test_step(&t, 12);
    check_blend(&t, NULL, 0);
    assert_null(sinew_json_get(test_call(&t, "actor.describe", "{'actor':'a'}"), "layers")->child);
    test_room_close(&t);
}

TEST(more_fades_than_a_layer_holds_make_no_jump) {
    test_room t = open_mannequin();
    test_call(&t, "actor.play", "{'actor':'a','clip':'idle','speed':0}");
    test_step(&t, 1);
    for (int tick = 0; tick < 40; tick++) {
        test_point before = test_position(&t, "a", "leftFoot");
        test_call(&t, "actor.play", "{'actor':'a','clip':%d,'speed':0,'fade':2}", 1 + tick % 2);
        test_step(&t, 1);
        CHECK_NEAR(test_distance(test_position(&t, "a", "leftFoot"), before), 0, 0.04);
    }
    test_room_close(&t);
}

TEST(a_held_bone_moves_even_a_still_subtree_until_it_is_cleared) {
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    const sinew_rig *rig = test_actor(&t, "a")->pose.rig;
    assert_true(rig->bones[sinew_rig_find_bone(rig, "frame")].lane < rig->still_count);
    test_call(&t, "actor.play", "{'actor':'a','clip':'line','time':0.5,'speed':0}");
    test_step(&t, 1);
    test_point before = test_position(&t, "a", "arm");
    test_call(&t, "bone.set", "{'actor':'a','bone':'frame','translation':[0,0,2]}");
    test_call(&t, "bone.set", "{'actor':'a','bone':'frame','scale':[-0.5,0,1]}"); /* its Z is up */
    test_step(&t, 1);
    CHECK_NEAR(test_distance(test_position(&t, "a", "arm"), (test_point){{-before.at[0], 2 * before.at[1], 2}}), 0,
               1e-5);
    test_call(&t, "bone.clear", "{'actor':'a','bone':'frame'}");
    test_step(&t, 1);
    CHECK_NEAR(test_distance(test_position(&t, "a", "arm"), before), 0, 0);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clip_shows_from_the_next_tick_and_loops_or_holds),
        cmocka_unit_test(a_cross_fade_blends_two_running_clips),
        cmocka_unit_test(a_change_with_no_fade_of_its_own_lets_the_cross_fade_go_on),
        cmocka_unit_test(layers_blend_upward_by_weight_and_fade_back_to_rest),
        cmocka_unit_test(more_fades_than_a_layer_holds_make_no_jump),
        cmocka_unit_test(a_held_bone_moves_even_a_still_subtree_until_it_is_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
