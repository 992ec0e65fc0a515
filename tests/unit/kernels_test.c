/* Every set of kernels that this CPU runs, against the plain reference. */
#include <glob.h>
#include <stdio.h>

#include "protocol/memory.h"
#include "server/anim/pose.h"
#include "server/formats/model.h"
#include "tests/bench/reference.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/random_rig.h"

static const double max_turn = 1e-4;  /* radians, for one sampling or blend */
static const double max_shift = 1e-5; /* of a translation's or scale's size, or of 1 if that is more */

/* One rig, on one set of kernels, and the reference beside it. */
typedef struct trial {
    char name[256];
    reference_rig reference;
    sinew_rig rig;  /* a borrowed copy, with the kernels under test */
    int *source_of; /* from the rig's bones to the source's */
    sinew_pose pose;
    sinew_pose other;
    sinew_transform *wanted;
    sinew_transform *wanted_other;
    uint64_t seed;
} trial;

/* The angle between two rotations, from their chord, which stays accurate when it is small. */
static double turn_between(versor a, versor b) {
    versor near;
    glm_vec4_scale(b, glm_quat_dot(a, b) < 0 ? -1 : 1, near);
    return 2 * glm_vec4_distance(a, near);
}

static double shift_between(vec3 got, vec3 wanted) {
    return glm_vec3_distance(got, wanted) / fmaxf(1, glm_vec3_norm(wanted));
}

/* Checks the pose against `wanted`, but for the rotation of bones marked in `either_way`. */
static void check_local(trial *t, const char *what, float time, const bool *either_way) {
    for (int bone = 0; bone < t->rig.bone_count; bone++) {
        int index = t->source_of[bone];
        sinew_transform got = sinew_pose_get(&t->pose, bone);
        double turn = either_way && either_way[index] ? 0 : turn_between(got.rotation, t->wanted[index].rotation);
        double shift = shift_between(got.translation, t->wanted[index].translation);
        double stretch = shift_between(got.scale, t->wanted[index].scale);
        CHECK(turn < max_turn && shift < max_shift && stretch < max_shift,
              "%s: %s at %.9g: bone %d is off by %g rad, %g in translation, %g in scale", t->name, what, time, index,
              turn, shift, stretch);
        CHECK_NEAR(glm_quat_norm(got.rotation), 1, 1e-5);
    }
}

/* Gives the reference the kernels' own pose, so that each stage is judged on its own error. */
static void copy_local(const trial *t, const sinew_pose *pose, sinew_transform *out) {
    for (int bone = 0; bone < t->rig.bone_count; bone++)
        out[t->source_of[bone]] = sinew_pose_get(pose, bone);
}

/* Rounding errors in a matrix are in proportion to those above it, even where its own numbers cancel. */
static float size_of_chain(const trial *t, mat4 *model, int index) {
    float size = 1;
    for (; index >= 0; index = t->reference.source->bones[index].parent)
        for (int column = 0; column < 4; column++)
            size = fmaxf(size, glm_vec3_norm(model[index][column]));
    return size;
}

static void check_matrices(trial *t, const sinew_affine *root) {
    int count = t->rig.bone_count;
    mat4 *model = sinew_alloc_aligned(count, sizeof *model);
    sinew_affine *got = sinew_alloc(count, sizeof *got);
    copy_local(t, &t->pose, t->wanted);
    reference_model(&t->reference, t->wanted, model);
    sinew_pose_matrices(&t->pose, root, got);

    mat4 above;
    sinew_affine_to_matrix(root ? root : &SINEW_AFFINE_IDENTITY, above);
    for (int bone = 0; bone < count; bone++) {
        mat4 wanted;
        glm_mat4_mul(above, model[t->source_of[bone]], wanted);
        double tolerance = 2e-5 * size_of_chain(t, model, t->source_of[bone]);
        for (int i = 0; i < 12; i++) {
            double error = fabsf(got[bone].rows[i / 4][i % 4] - wanted[i % 4][i / 4]);
            CHECK(error < tolerance, "%s: the matrix of bone %d is off by %g", t->name, t->source_of[bone], error);
        }
    }
    free(got);
    free(model);
}

/* Anywhere in or around the clip, but as often on a key or the float to either side of one. */
static float random_time(trial *t, int index) {
    const sinew_clip_source *clip = &t->reference.source->clips[index];
    if (clip->channel_count == 0 || test_random(&t->seed, 0, 1) < 0.5)
        return (float)test_random(&t->seed, -0.3, clip->duration + 0.1);
    const sinew_channel *channel = &clip->channels[(int)test_random(&t->seed, 0, clip->channel_count)];
    float time = channel->times[(int)test_random(&t->seed, 0, channel->key_count)];
    return nextafterf(time, time + (float)(int)test_random(&t->seed, -1.5, 1.5));
}

/* Blends a second clip over the pose: straight from its keys, or from a pose of its own. */
static void check_blend(trial *t, bool from_keys) {
    int clip = (int)test_random(&t->seed, 0, t->rig.clip_count);
    float time = random_time(t, clip);
    float weight = glm_clamp_zo((float)test_random(&t->seed, -0.1, 1.1));
    sinew_pose_sample(&t->other, clip, time, 1);
    copy_local(t, &t->pose, t->wanted);
    copy_local(t, &t->other, t->wanted_other);

    /* Half a circle apart, both ways round are the short one. */
    bool *either_way = sinew_alloc(t->rig.bone_count, sizeof *either_way);
    for (int i = 0; i < t->rig.bone_count; i++)
        either_way[i] = fabsf(glm_quat_dot(t->wanted[i].rotation, t->wanted_other[i].rotation)) < 1e-6F;
    reference_blend(&t->reference, t->wanted, t->wanted_other, weight, t->wanted);
    if (from_keys)
        sinew_pose_sample(&t->pose, clip, time, weight);
    else
        t->rig.kernels->blend(t->rig.blocks, t->rig.block_count, t->other.groups, weight, t->pose.groups);
    check_local(t, from_keys ? "sampling with a weight" : "blending", time, either_way);
    free(either_way);
}

static void run_trial(trial *t, int rounds) {
    static const sinew_affine placement = {{{0, -2, 0, 1}, {0.6F, 0, 0.8F, -2}, {-0.8F, 0, 0.6F, 3}}};
    for (int i = 0; i < t->rig.bone_count; i++)
        t->wanted[i] = t->reference.source->bones[i].rest;
    check_local(t, "rest", 0, NULL);
    check_matrices(t, NULL);

    for (int round = 0; round < rounds * t->rig.clip_count; round++) {
        int clip = round % t->rig.clip_count;
        float time = random_time(t, clip);
        sinew_pose_sample(&t->pose, clip, time, 1);
        reference_sample(&t->reference, clip, time, t->wanted);
        check_local(t, "sampling", time, NULL);
        check_blend(t, round % 2 == 0);
        check_matrices(t, round % 4 < 2 ? NULL : &placement);
    }

    /* The first lane is a still bone if there is one, whose stored matrix must not be used once it is moved. */
    sinew_transform moved = {{0.6F, 0, 0, 0.8F}, {1, 2, 3}, {1, -1, 2}};
    sinew_pose_set(&t->pose, t->rig.lanes[0].bone, &moved);
    check_matrices(t, NULL);
}

static int *match_bones(const sinew_rig *rig, const sinew_rig_source *source) {
    int *source_of = sinew_alloc(rig->bone_count, sizeof *source_of);
    for (int bone = 0; bone < rig->bone_count; bone++)
        while (source->bones[source_of[bone]].node != rig->bones[bone].node)
            source_of[bone]++;
    return source_of;
}

static void check_rig(const sinew_rig_source *source, const char *name, uint64_t seed, int rounds) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(source, &err);
    CHECK(rig, "%s: %s", name, err.message);
    trial t = {.reference = reference_rig_make(source), .rig = *rig, .source_of = match_bones(rig, source)};
    t.wanted = sinew_alloc_aligned(rig->bone_count, sizeof *t.wanted);
    t.wanted_other = sinew_alloc_aligned(rig->bone_count, sizeof *t.wanted_other);

    const sinew_kernels *sets[] = {&sinew_kernels_baseline, sinew_kernels_best()};
    for (int i = 0; i < (sets[0] == sets[1] ? 1 : 2); i++) {
        snprintf(t.name, sizeof t.name, "%s on %s", name, sets[i]->name);
        t.rig.kernels = sets[i];
        t.seed = seed;
        sinew_pose_init(&t.pose, &t.rig);
        sinew_pose_init(&t.other, &t.rig);
        run_trial(&t, rounds);
        sinew_pose_free(&t.other);
        sinew_pose_free(&t.pose);
    }
    free(t.wanted_other);
    free(t.wanted);
    free(t.source_of);
    reference_rig_free(&t.reference);
    sinew_rig_release(rig);
}

TEST(kernels_match_the_reference_on_random_rigs) {
    for (int round = 0; round < 400; round++) {
        uint64_t seed = round;
        int bone_count = 1 + (round < 200 ? round : round % 20);
        char name[32];
        snprintf(name, sizeof name, "seed %d", round);
        sinew_rig_source source = test_random_rig(&seed, bone_count);
        check_rig(&source, name, seed, bone_count <= 20 ? 12 : 3);
        sinew_rig_source_free(&source);
    }
}

TEST(kernels_match_the_reference_on_the_corpus) {
    char pattern[4200];
    snprintf(pattern, sizeof pattern, "%s/{,*/}*.{glb,gltf,vrm}", test_corpus_path("characters"));
    glob_t files;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        sinew_rig_source source;
        sinew_error err;
        CHECK(sinew_model_read_file(path, NULL, &source, &err), "%s: %s", path, err.message);
        check_rig(&source, strrchr(path, '/') + 1, i, 16);
        sinew_rig_source_free(&source);
    }
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_match_the_reference_on_random_rigs),
        cmocka_unit_test(kernels_match_the_reference_on_the_corpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
