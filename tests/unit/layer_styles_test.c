/* Masks and additive clips, against scalar code, on every set of kernels. */
#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/layers.h"
#include "tests/unit/support/random_rig.h"

/* A random rig that holds clip 0 on layer 0. */
typedef struct trial {
    test_room t;
    const sinew_rig *rig;
    test_pose below;
    int mask;
    int feather;
    double weight;
} trial;

static trial open_trial(uint64_t *seed) {
    bool baseline = *seed % 2 == 0;
    trial r = {test_room_open(60)};
    sinew_rig_source source = test_random_rig(seed, (int)test_random(seed, 1, 40));
    test_add_source(&r.t, "a", &source);
    sinew_rig_source_free(&source);
    r.rig = test_actor(&r.t, "a")->pose.rig;
    if (baseline)
        ((sinew_rig *)r.rig)->kernels = &sinew_kernels_baseline;
    test_call(&r.t, "actor.play", "{'actor':'a','clip':0,'time':0.25,'speed':0,'loop':false}");
    test_step(&r.t, 1);
    r.below = test_pose_of(&r.t, "a");
    r.mask = (int)test_random(seed, 0, r.rig->bone_count / 3.0);
    r.feather = (int)test_random(seed, 0, 4);
    r.weight = fmin(test_random(seed, 0, 1.5), 1);
    return r;
}

static test_pose play_over(trial *r, const char *more) {
    test_call(
        &r->t, "actor.play",
        "{'actor':'a','layer':1,'clip':1,'time':0.5,'speed':0,'loop':false,'mask':%d,'feather':%d,'weight':%.17g%s}",
        r->mask, r->feather, r->weight, more);
    test_step(&r->t, 1);
    return test_pose_of(&r->t, "a");
}

static float weight_on(const trial *r, int bone) {
    for (int depth = 1; bone >= 0; bone = r->rig->bones[bone].parent, depth++) {
        if (bone == r->mask)
            return (float)(r->weight * fmin(depth / (r->feather + 1.0), 1));
    }
    return 0;
}

static test_pose held_pose(const trial *r, int clip, double time) {
    return test_clip_pose(r->rig, clip, fmin(time, r->rig->clips[clip].duration));
}

TEST(a_mask_spares_all_other_bones_and_its_feather_rises_evenly) {
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        trial r = open_trial(&seed);
        test_pose got = play_over(&r, "");
        test_pose clip = held_pose(&r, 1, 0.5);
        for (int bone = 0; bone < got.count; bone++) {
            float weight = weight_on(&r, bone);
            sinew_transform wanted = weight > 0 ? clip.bones[bone] : r.below.bones[bone];
            bool mixed = weight > 0 && weight < 1;
            if (mixed)
                sinew_transform_blend(&r.below.bones[bone], &clip.bones[bone], weight, &wanted);
            double gap = test_transform_gap(got.bones[bone], wanted);
            CHECK(gap <= (mixed ? 2e-4 : 0), "seed %d: bone %d at weight %g is off by %g", (int)round, bone, weight,
                  gap);
        }
        test_room_close(&r.t);
    }
}

static sinew_transform add_change(sinew_transform base, sinew_transform from, sinew_transform to, float weight) {
    sinew_transform change = SINEW_TRANSFORM_IDENTITY;
    versor undo;
    glm_quat_conjugate(from.rotation, undo);
    glm_quat_mul(undo, to.rotation, change.rotation);
    glm_vec3_sub(to.translation, from.translation, change.translation);
    for (int i = 0; i < 3; i++)
        change.scale[i] = from.scale[i] != 0 ? to.scale[i] / from.scale[i] : 1;
    sinew_transform_blend(&SINEW_TRANSFORM_IDENTITY, &change, weight, &change);

    sinew_transform sum;
    glm_quat_mul(base.rotation, change.rotation, sum.rotation);
    glm_vec3_add(base.translation, change.translation, sum.translation);
    glm_vec3_mul(base.scale, change.scale, sum.scale);
    return sum;
}

TEST(an_additive_clip_adds_its_change_from_the_reference) {
    static const char *const references[] = {",'additive':true",
                                             ",'additive':true,'reference':2,'reference_time':0.125",
                                             ",'additive':true,'reference_rest':true"};
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        trial r = open_trial(&seed);
        test_pose got = play_over(&r, references[round % 3]);
        test_pose clip = held_pose(&r, 1, 0.5);
        test_pose reference = round % 3 == 0 ? held_pose(&r, 1, 0) : test_clip_pose(r.rig, 2, 0.125);
        for (int bone = 0; bone < got.count; bone++) {
            float weight = weight_on(&r, bone);
            sinew_transform from = round % 3 == 2 ? sinew_rig_rest(r.rig, bone) : reference.bones[bone];
            sinew_transform wanted = r.below.bones[bone];
            if (weight > 0)
                wanted = add_change(wanted, from, clip.bones[bone], weight);
            double gap = test_transform_gap(got.bones[bone], wanted);
            double tolerance = weight > 0 ? 2e-4 * fmaxf(1, glm_vec3_norm(wanted.scale)) : 0;
            CHECK(gap <= tolerance, "seed %d: bone %d at weight %g is off by %g", (int)round, bone, weight, gap);
        }
        test_room_close(&r.t);
    }
}

TEST(a_clip_added_to_its_reference_is_the_clip) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", SINEW_BUILTIN_MANNEQUIN);
    const sinew_rig *rig = test_actor(&t, "a")->pose.rig;
    test_call(&t, "actor.play", "{'actor':'a','clip':'idle','speed':0}");
    test_call(&t, "actor.play", "{'actor':'a','layer':1,'clip':'run','additive':true,'reference':'idle'}");
    test_step(&t, 15);
    test_pose got = test_pose_of(&t, "a");
    test_pose run = test_clip_pose(rig, sinew_rig_find_clip(rig, "run"), 0.25);
    CHECK_NEAR(test_pose_gap(&got, &run), 0, 1e-4);
    test_room_close(&t);
}

static double smile_after(test_room *t, const char *params) {
    test_call(t, "actor.play", "{'actor':'a','clip':'spin','speed':0,%s}", params);
    test_step(t, 6);
    const sinew_pose *pose = &test_actor(t, "a")->pose;
    return sinew_morph_get(pose->groups, &pose->rig->morphs[0]);
}

TEST(morphs_are_masked_with_their_mesh_and_add_as_numbers) {
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    CHECK_NEAR(smile_after(&t, "'time':0"), 0.25, 0);
    CHECK_NEAR(smile_after(&t, "'layer':1,'time':0.5,'mask':'body'"), 0.25, 0);
    CHECK_NEAR(smile_after(&t, "'layer':1,'time':0.5,'mask':'face'"), 0.625, 1e-6);
    CHECK_NEAR(smile_after(&t, "'layer':1,'time':0.5,'mask':'face','feather':1"), 0.4375, 1e-6);
    CHECK_NEAR(smile_after(&t, "'layer':1,'time':0.5,'additive':true,'reference_rest':true"), 0.875, 1e-6);
    CHECK_NEAR(smile_after(&t, "'layer':1,'time':0,'fade':0.2"), (0.875 + 0.25) / 2, 1e-6);
    test_room_close(&t);
}

TEST(what_cannot_be_played_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"'clip':'fly'", "no clip is called \"fly\""},
        {"'clip':'line','mask':'wing'", "\"mask\": actor \"a\": no bone is called \"wing\""},
        {"'mask':'wing'", "no bone is called \"wing\""},
        {"'clip':'line','layer':3,'mask':99", "no bone has the index 99"},
        {"'clip':'line','feather':2", "\"feather\" needs \"mask\""},
        {"'clip':'line','reference':'stand'", "\"reference\" needs \"additive\""},
        {"'clip':'line','additive':true,'reference':'fly'", "\"reference\": actor \"a\": no clip"},
        {"'clip':'line','additive':true,'reference':0,'reference_rest':true", "without \"reference_rest\""},
        {"'clip':'line','root':'body'", "\"root\" needs \"root_motion\""},
        {"'clip':'line','root_motion':true,'root':'wing'", "\"root\": actor \"a\": no bone"},
        {"'at':1", "\"at\" needs \"blend\""},
        {"'phase':0.5", "\"phase\" needs \"blend\""},
        {"'layer':2,'speed':2", "plays no clip on layer 2"},
        {"'clip':0,'blend':[]", "either \"clip\" or \"blend\""},
        {"'blend':[]", "at least 2 clips"},
        {"'blend':[{'clip':0,'at':0},{'clip':'fly','at':1}]", "item 1: actor \"a\": no clip is called \"fly\""},
        {"'blend':[{'clip':0,'at':0},{'clip':1,'at':0}]", "items 0 and 1 are at the same place"},
        {"'blend':[{'clip':0,'at':0},{'clip':1,'at':[1,1]}]", "item 1: \"at\" must be a number"},
        {"'blend':[{'clip':0,'at':0},{'clip':1,'at':[1,1,1]}]", "must be a number or [x, y], not 3"},
        {"'blend':[{'clip':0,'at':0},{'clip':1,'at':1}],'at':[0,0]", "as the blend space is a line"},
        {"'blend':[{'clip':0,'at':[0,0]},{'clip':1,'at':[1,1]},{'clip':2,'at':[2,2]}]", "lie on one line"},
    };
    test_room t = test_room_open(60);
    test_add_rover(&t, "a");
    test_call(&t, "actor.play", "{'actor':'a','clip':'arc'}");
    test_step(&t, 30);
    test_call(&t, "actor.play", "{'actor':'a','clip':'stand'}");
    test_call(&t, "room.seek", "{'time':0.25}"); /* so a command that got as far as its rewind would show */
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err = test_refuse(&t, "actor.play", test_json("{'actor':'a',%s}", cases[i][0]));
        CHECK_CONTAINS(err.message, cases[i][1]);
    }
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mask_spares_all_other_bones_and_its_feather_rises_evenly),
        cmocka_unit_test(an_additive_clip_adds_its_change_from_the_reference),
        cmocka_unit_test(a_clip_added_to_its_reference_is_the_clip),
        cmocka_unit_test(morphs_are_masked_with_their_mesh_and_add_as_numbers),
        cmocka_unit_test(what_cannot_be_played_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
