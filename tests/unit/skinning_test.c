/* The three skinning methods, against a plain reference and against what each promises. */
#include "protocol/memory.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/random_rig.h"
#include "tests/unit/support/skin_reference.h"

enum {
    TARGET_COUNT = 4,
    RING = 12, /* vertices */
};

static const sinew_skinning methods[] = {SINEW_SKINNING_LINEAR, SINEW_SKINNING_RIGID, SINEW_SKINNING_DUAL_QUATERNION};

static void *take(sinew_rig_source *source, int count, size_t size) {
    return sinew_arena_alloc(&source->arena, (size_t)count, size);
}

static float *random_floats(uint64_t *seed, sinew_rig_source *source, int count) {
    float *floats = take(source, count, sizeof *floats);
    for (int i = 0; i < count; i++)
        floats[i] = (float)test_random(seed, -1, 1);
    return floats;
}

/* Some of the bones, children before parents as often as not, each bound anywhere. */
static void add_random_skin(uint64_t *seed, sinew_rig_source *source) {
    sinew_skin_source *skin = source->skins = take(source, source->skin_count = 1, sizeof *skin);
    skin->bones = take(source, source->bone_count, sizeof *skin->bones);
    skin->inverse_binds = take(source, source->bone_count, sizeof *skin->inverse_binds);
    for (int bone = 0; bone < source->bone_count; bone++) {
        if (bone > 0 && test_random(seed, 0, 1) < 0.3)
            continue;
        float *numbers = random_floats(seed, source, 8);
        mat4 bind;
        glm_translate_make(bind, numbers);
        glm_rotate(bind, 3 * numbers[3], numbers + 4);
        glm_scale_uni(bind, 1 + numbers[7] / 2);
        memcpy(skin->inverse_binds[skin->bone_count], bind, sizeof bind);
        skin->bones[skin->bone_count++] = bone;
    }
}

/* Weights have any sum, and some are 0, beside a joint that the skin may not have. One shape in ten has many
 * vertices on two joints, so that its patches are long. */
static sinew_shape_source random_shape(uint64_t *seed, sinew_rig_source *source, int influence_count) {
    bool is_large = test_random(seed, 0, 1) < 0.1;
    int count = (int)test_random(seed, 1, is_large ? 400 : 40);
    double choices = fmin(source->skins[0].bone_count, is_large ? 2 : INFINITY);
    uint16_t *joints = take(source, count * influence_count, sizeof *joints);
    float *weights = take(source, count * influence_count, sizeof *weights);
    for (int i = 0; i < count * influence_count; i++) {
        weights[i] = fmaxf(0, (float)test_random(seed, -1, 3));
        bool unused = weights[i] == 0 && i % influence_count > 0;
        joints[i] = unused ? UINT16_MAX : (uint16_t)test_random(seed, 0, choices);
    }
    sinew_offsets *targets = take(source, TARGET_COUNT, sizeof *targets);
    for (int target = 0; target < TARGET_COUNT; target++) {
        int *vertices = take(source, count, sizeof *vertices);
        targets[target] = (sinew_offsets){0, vertices, (float(*)[3])random_floats(seed, source, 3 * count)};
        for (int vertex = target; vertex < count; vertex += 1 + target * target)
            vertices[targets[target].count++] = vertex;
    }
    const float(*positions)[3] = (float(*)[3])random_floats(seed, source, 3 * count);
    return (sinew_shape_source){count, positions, influence_count, joints, weights, TARGET_COUNT, targets};
}

/* A random rig with one shape as two parts: the first is skinned, and the second follows its bone. */
static sinew_rig_source random_model(uint64_t *seed, int influence_count) {
    sinew_rig_source source = test_random_rig(seed, (int)test_random(seed, 1, 14));
    add_random_skin(seed, &source);
    source.shapes = take(&source, source.shape_count = 1, sizeof *source.shapes);
    source.shapes[0] = random_shape(seed, &source, influence_count);
    source.morphs = take(&source, source.morph_count = TARGET_COUNT, sizeof *source.morphs);
    for (int i = 0; i < TARGET_COUNT; i++)
        source.morphs[i] = (sinew_morph_source){"morph", 0, (float)test_random(seed, -0.5, 1)};
    source.parts = take(&source, source.part_count = 2, sizeof *source.parts);
    source.parts[1].skin = -1;
    return source;
}

typedef struct figure {
    sinew_rig_source source;
    sinew_pose pose;
} figure;

static figure figure_of(sinew_rig_source source) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    figure made = {source};
    sinew_pose_init(&made.pose, rig);
    if (rig->clip_count > 0)
        sinew_pose_sample(&made.pose, 0, 0.4F, 1);
    return made;
}

static void figure_free(figure *made) {
    sinew_rig_release(made->pose.rig);
    sinew_pose_free(&made->pose);
    sinew_rig_source_free(&made->source);
}

/* `judge` is the method whose reference the result must match. Returns the count of vertices that it could judge. */
static int check_part(const figure *made, sinew_skinner *skinner, sinew_skinning judge, int part, int round) {
    const sinew_points *points = sinew_skinner_run(skinner, &made->pose.rig->parts[part]);
    int judged = 0;
    for (int vertex = 0; vertex < made->source.shapes[0].vertex_count; vertex++) {
        vec3 found;
        double wanted[3];
        sinew_shape_point(made->pose.rig->shapes, points, vertex, found);
        CHECK(glm_vec3_isvalid(found), "round %d: vertex %d is not finite", round, vertex);
        if (!test_reference_vertex(&made->source, &made->pose, judge, part, vertex, wanted))
            continue;
        double miss = hypot(hypot(found[0] - wanted[0], found[1] - wanted[1]), found[2] - wanted[2]);
        CHECK(miss < 5e-5 * (1 + glm_vec3_norm(found)), "round %d, %s on %s: vertex %d of part %d is %g off", round,
              sinew_skinning_names[skinner->method], skinner->kernels->name, vertex, part, miss);
        judged++;
    }
    return judged;
}

static int check_figure(const figure *made, sinew_skinning method, sinew_skinning judge, int round) {
    const sinew_skin_kernels *sets[] = {&sinew_skin_kernels_baseline, sinew_skin_kernels_best()};
    sinew_skinner skinner;
    sinew_skinner_init(&skinner, &made->pose, method);
    int judged = 0;
    for (size_t set = 0; set < SINEW_COUNT(sets); set++) {
        skinner.kernels = sets[set];
        judged = check_part(made, &skinner, judge, 0, round);
        check_part(made, &skinner, judge, 1, round);
    }
    sinew_skinner_free(&skinner);
    return judged;
}

TEST(every_method_matches_the_reference_on_every_instruction_set) {
    for (size_t i = 0; i < SINEW_COUNT(methods); i++) {
        int judged = 0;
        for (int round = 0; round < 120; round++) {
            uint64_t seed = (uint64_t)round;
            figure made = figure_of(random_model(&seed, 1 + round % SINEW_MAX_INFLUENCES));
            judged += check_figure(&made, methods[i], methods[i], round);
            figure_free(&made);
        }
        CHECK(judged > 1500, "only %d vertices were judged", judged);
    }
}

TEST(a_vertex_with_one_joint_follows_it_exactly_even_if_sheared_mirrored_or_flat) {
    for (int round = 0; round < 400; round++) {
        uint64_t seed = (uint64_t)round;
        figure made = figure_of(random_model(&seed, 1));
        check_figure(&made, methods[round % 4 == 0 ? 0 : 2], SINEW_SKINNING_RIGID, round);
        figure_free(&made);
    }
}

/* An arm along X under a holder, with its elbow at `elbow` in the mesh's own space. A ring of radius 1 about the elbow
 * is shared evenly by the two joints. */
static figure arm_at(vec3 elbow) {
    sinew_rig_source source = {0};
    source.bones = take(&source, source.bone_count = 3, sizeof *source.bones);
    for (int bone = 0; bone < 3; bone++)
        source.bones[bone] = (sinew_bone_source){"bone", bone - 1, bone, SINEW_TRANSFORM_IDENTITY};
    source.bones[1].rest.translation[0] = -3;
    source.bones[2].rest.translation[0] = 3;

    sinew_skin_source *skin = source.skins = take(&source, source.skin_count = 1, sizeof *skin);
    *skin = (sinew_skin_source){2, take(&source, 2, sizeof(int)), take(&source, 2, sizeof(mat4))};
    for (int joint = 0; joint < 2; joint++) {
        skin->bones[joint] = joint + 1;
        glm_translate_make((vec4 *)skin->inverse_binds[joint],
                           (vec3){(joint ? 0.0F : 3.0F) - elbow[0], -elbow[1], -elbow[2]});
    }
    float(*positions)[3] = take(&source, RING, sizeof *positions);
    uint16_t *joints = take(&source, 2 * RING, sizeof *joints);
    float *weights = take(&source, 2 * RING, sizeof *weights);
    for (int i = 0; i < 2 * RING; i++) {
        int vertex = i / 2;
        glm_vec3_add(elbow, (vec3){0, cosf((float)vertex), sinf((float)vertex)}, positions[vertex]);
        joints[i] = i % 2;
        weights[i] = 0.5F;
    }
    source.shapes = take(&source, source.shape_count = 1, sizeof *source.shapes);
    source.shapes[0] = (sinew_shape_source){RING, positions, 2, joints, weights};
    source.parts = take(&source, source.part_count = 1, sizeof *source.parts);
    return figure_of(source);
}

static void set_bone(figure *arm, int bone, float degrees, vec3 axis, vec3 scale) {
    sinew_transform local = sinew_pose_get(&arm->pose, bone);
    glm_quatv(local.rotation, glm_rad(degrees), axis);
    glm_vec3_copy(scale, local.scale);
    sinew_pose_set(&arm->pose, bone, &local);
}

static void skin_ring(const figure *arm, sinew_skinning method, vec3 ring[RING]) {
    sinew_skinner skinner;
    sinew_skinner_init(&skinner, &arm->pose, method);
    const sinew_points *points = sinew_skinner_run(&skinner, arm->pose.rig->parts);
    for (int vertex = 0; vertex < RING; vertex++)
        sinew_shape_point(arm->pose.rig->shapes, points, vertex, ring[vertex]);
    sinew_skinner_free(&skinner);
}

TEST(a_twist_pinches_linear_skin_but_not_dual_quaternions_at_any_scale_or_mirrored) {
    vec3 scales[] = {{1, 1, 1},  {0.01F, 0.01F, 0.01F},   {100, 100, 100}, {-1, 1, 1},
                     {2, 2, -2}, {1e-12F, 1e-12F, 1e-12F}};
    figure arm = arm_at((vec3){5, 20, -3});
    for (int round = 0; round < 360; round++) {
        float *scale = scales[round % SINEW_COUNT(scales)];
        float twist = (float)round + 0.5F;
        /* The holder goes right round too, so that the joints' quaternions meet with either sign. */
        set_bone(&arm, 0, 7.0F * (float)round, (vec3){3, 1, 2}, scale);
        set_bone(&arm, 2, twist, GLM_XUP, GLM_VEC3_ONE);
        vec3 linear[RING];
        vec3 dual[RING];
        skin_ring(&arm, SINEW_SKINNING_LINEAR, linear);
        skin_ring(&arm, SINEW_SKINNING_DUAL_QUATERNION, dual);
        for (int vertex = 0; vertex < RING; vertex++) {
            CHECK_NEAR(glm_vec3_norm(linear[vertex]) / scale[1], fabsf(cosf(glm_rad(twist / 2))), 1e-4);
            CHECK_NEAR(glm_vec3_norm(dual[vertex]) / scale[1], 1, 1e-4);
            /* Both go the short way round. */
            CHECK(glm_vec3_dot(linear[vertex], dual[vertex]) > 0, "vertex %d went the long way at %g", vertex, twist);
        }
    }
    figure_free(&arm);
}

TEST(a_scaled_joint_swells_about_itself_wherever_the_origin_of_the_mesh_is) {
    figure arm = arm_at((vec3){5, 20, -3});
    set_bone(&arm, 2, 100, (vec3){1, 0, 1}, (vec3){2, 2, 2});
    vec3 ring[RING];
    skin_ring(&arm, SINEW_SKINNING_DUAL_QUATERNION, ring);
    for (int vertex = 0; vertex < RING; vertex++)
        CHECK_NEAR(glm_vec3_norm(ring[vertex]), 1.5, 1e-4);
    figure_free(&arm);
}

TEST(vertices_share_a_patch_whatever_the_order_of_their_joints_and_patches_are_limited) {
    static const float positions[4][3] = {{0}};
    static const uint16_t joints[] = {0, 1, 1, 0, 0, 2, 2, 9};
    static const float weights[] = {1, 2, 3, 4, 1, 1, 1, 0};
    sinew_shape_source source = {4, positions, 2, joints, weights};
    sinew_arena arena = {0};
    sinew_shape shape;
    assert_true(sinew_shape_bake(&source, 3, &arena, &shape));
    assert_int_equal(shape.patch_count, 3);
    assert_false(sinew_shape_bake(&source, 2, &arena, &shape));
    sinew_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_matches_the_reference_on_every_instruction_set),
        cmocka_unit_test(a_vertex_with_one_joint_follows_it_exactly_even_if_sheared_mirrored_or_flat),
        cmocka_unit_test(a_twist_pinches_linear_skin_but_not_dual_quaternions_at_any_scale_or_mirrored),
        cmocka_unit_test(a_scaled_joint_swells_about_itself_wherever_the_origin_of_the_mesh_is),
        cmocka_unit_test(vertices_share_a_patch_whatever_the_order_of_their_joints_and_patches_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
