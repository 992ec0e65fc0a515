/* The kernels of a VRM's spring bones, against a plain reference. tests/e2e/vrm_springs.test.js has their behaviour. */
#include "server/solvers/hair.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/hair_reference.h"

enum {
    MOST_BONES = 80,
    COLLIDERS = 6,
    STEPS = 8,
    COMPARED_STEPS = 3, /* enough for inertia. Colliders that swing against each other soon multiply any rounding. */
};

static sinew_vec random_vec(uint64_t *seed, double size) {
    sinew_vec vector = {test_random(seed, -size, size)};
    vector.y = test_random(seed, -size, size);
    vector.z = test_random(seed, -size, size);
    return vector;
}

static bool one_in(uint64_t *seed, double count) {
    return test_random(seed, 0, count) < 1;
}

static void *take(sinew_rig_source *source, int count, size_t size) {
    return sinew_arena_alloc(&source->arena, (size_t)count, size);
}

/* Some are mirrored, and all are scaled unevenly. */
static void add_bones(uint64_t *seed, sinew_rig_source *source) {
    source->bone_count = (int)test_random(seed, 2, MOST_BONES);
    source->bones = take(source, source->bone_count, sizeof *source->bones);
    for (int i = 0; i < source->bone_count; i++) {
        sinew_bone_source *bone = &source->bones[i];
        *bone = (sinew_bone_source){"bone", (int)floor(test_random(seed, -1, i)), i};
        sinew_vec_store_floats(sinew_vec_scale(sinew_vec_unit(random_vec(seed, 1)), 0.15), bone->rest.translation);
        sinew_quat_store_floats(sinew_quat_exp(random_vec(seed, 2)), bone->rest.rotation);
        sinew_vec_store_floats(sinew_vec_add((sinew_vec){1, 1, 1}, random_vec(seed, 0.2)), bone->rest.scale);
        bone->rest.scale[1] *= one_in(seed, 8) ? -1 : 1;
    }
}

/* On any bone, whether it swings or not. */
static void add_colliders(uint64_t *seed, sinew_rig_source *source) {
    source->avatar.collider_count = COLLIDERS;
    source->avatar.colliders = take(source, COLLIDERS, sizeof *source->avatar.colliders);
    for (int i = 0; i < COLLIDERS; i++) {
        sinew_hair_collider *collider = &source->avatar.colliders[i];
        *collider = (sinew_hair_collider){(int)test_random(seed, 0, source->bone_count), i == 0, i == 1 || i == 2};
        collider->start = random_vec(seed, 0.1);
        collider->end = i % 2 == 1 ? collider->start : random_vec(seed, 0.2);
        collider->radius = collider->keeps_inside ? 0.6 : 0.1;
        if (collider->is_plane)
            collider->start = sinew_vec_scale(sinew_vec_unit(collider->end), -0.4);
    }
}

/* Each joint is a chain, with its own colliders in its own order. A center is the joint or a bone above it. */
static void add_joint(uint64_t *seed, sinew_rig_source *source, int bone) {
    sinew_avatar *avatar = &source->avatar;
    sinew_hair_chain *chain = &avatar->chains[avatar->chain_count];
    int *colliders = take(source, COLLIDERS, sizeof *colliders);
    *chain = (sinew_hair_chain){NULL, bone, one_in(seed, 4) ? bone : -1, (int)test_random(seed, 0, 4), colliders};
    while (chain->center >= 0 && one_in(seed, 1.5))
        chain->center = source->bones[chain->center].parent;
    for (int i = 0; i < chain->collider_count; i++)
        colliders[i] = (int)test_random(seed, 0, COLLIDERS);

    sinew_hair_joint *joint = &avatar->joints[avatar->joint_count++];
    *joint = (sinew_hair_joint){bone, avatar->chain_count++, -1};
    joint->settings.stiffness = test_random(seed, 0.5, 3);
    joint->settings.drag = test_random(seed, 0.2, 1);
    joint->settings.gravity = test_random(seed, 0, 0.4);
    joint->settings.hit_radius = test_random(seed, 0, 0.03);
    sinew_vec_store(random_vec(seed, 1), joint->settings.gravity_direction);
}

static const sinew_rig *random_avatar(uint64_t *seed) {
    sinew_rig_source source = {0};
    add_bones(seed, &source);
    add_colliders(seed, &source);
    source.avatar.joints = take(&source, source.bone_count, sizeof *source.avatar.joints);
    source.avatar.chains = take(&source, source.bone_count, sizeof *source.avatar.chains);
    for (int bone = 0; bone < source.bone_count; bone++) {
        if (bone == 1 || one_in(seed, 1.7))
            add_joint(seed, &source, bone);
    }
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    return rig;
}

typedef struct subject {
    sinew_arena arena;
    sinew_hair hair;
    sinew_editor editor;
    sinew_pose pose;
    sinew_placement placement;
    double *state;
} subject;

static void open_subject(subject *s, uint64_t *seed) {
    const sinew_rig *rig = random_avatar(seed);
    sinew_hair_tuning tunings[MOST_BONES];
    for (int i = 0; i < rig->avatar.joint_count; i++)
        tunings[i] = (sinew_hair_tuning){rig->avatar.joints[i].settings, true, true};
    *s = (subject){.placement = {{1e5, 2, -3}, {0, 0.6, 0, 0.8}, 2}};
    s->hair = sinew_hair_plan(rig, tunings, (sinew_vec){0}, &s->arena);
    s->state = sinew_arena_alloc(&s->arena, (size_t)sinew_hair_state_size(&s->hair), sizeof *s->state);
    sinew_hair_start(s->state, &s->placement);
    sinew_editor_reserve(&s->editor, rig->bone_count);
    sinew_pose_init(&s->pose, rig);
}

static void close_subject(subject *s) {
    sinew_rig_release(s->pose.rig);
    sinew_pose_free(&s->pose);
    sinew_editor_free(&s->editor);
    sinew_arena_free(&s->arena);
}

static void move(subject *s, uint64_t *seed) {
    sinew_placement *at = &s->placement;
    sinew_vec_store(sinew_vec_add(sinew_vec_of(at->position), random_vec(seed, 0.01)), at->position);
    sinew_quat_store(sinew_quat_mul(sinew_quat_exp(random_vec(seed, 0.02)), sinew_quat_of(at->rotation)), at->rotation);
    at->scale *= test_random(seed, 0.99, 1.01);
    for (int bone = 0; bone < s->pose.rig->bone_count; bone++) {
        sinew_transform local = sinew_rig_rest(s->pose.rig, bone);
        versor turn;
        sinew_quat_store_floats(sinew_quat_exp(random_vec(seed, 0.02)), turn);
        sinew_transform_turn(&local, turn);
        sinew_pose_set(&s->pose, bone, &local);
    }
}

static bool solve_in_batch(subject *s, double dt) {
    sinew_batch batch = {.count = 1, .dt = dt, .workspace = s->editor.workspace};
    batch.members[0] = (sinew_member){&s->pose, &s->placement, .state = s->state};
    return sinew_hair_solve_many(&s->hair, &batch) == 1;
}

static void solve_alone(subject *s, double dt) {
    sinew_editor_open(&s->editor, &s->pose);
    sinew_hair_solve(&s->hair, s->state, &(sinew_solve){&s->editor, &s->placement, .dt = dt});
    assert_true(sinew_editor_commit(&s->editor, 1));
}

static sinew_quat rotation_of(const subject *s, int joint) {
    return sinew_quat_of_floats(sinew_pose_get(&s->pose, s->pose.rig->avatar.joints[joint].bone).rotation);
}

TEST(every_instruction_set_matches_the_reference) {
    int pushes = 0;
    double worst = 0;
    for (uint64_t round = 0; round < 400; round++) {
        uint64_t seed = round / 2;
        subject s;
        open_subject(&s, &seed);
        if (round % 2 == 1)
            s.hair.kernels = &sinew_hair_kernels_baseline;
        test_tail tails[MOST_BONES];
        test_hair_seat(&s.pose, &s.placement, tails);
        solve_alone(&s, 0);
        for (int step = 0; step < COMPARED_STEPS; step++) {
            move(&s, &seed);
            pushes += test_hair_step(&s.pose, &s.placement, tails);
            sinew_quat wanted[MOST_BONES];
            int joints = s.pose.rig->avatar.joint_count;
            for (int i = 0; i < joints; i++)
                wanted[i] = sinew_quat_mul(rotation_of(&s, i), tails[i].turn);
            assert_true(solve_in_batch(&s, 1.0 / 60));
            for (int i = 0; i < joints; i++) {
                double miss = sinew_vec_length(sinew_quat_offset(rotation_of(&s, i), wanted[i]));
                CHECK(miss < 1e-3, "round %d, step %d: joint %d is %g rad off", (int)round, step, i, miss);
                worst = fmax(worst, miss);
            }
        }
        close_subject(&s);
    }
    print_message("%d pushes; at most %.1e rad off\n", pushes, worst);
    assert_true(pushes > 1000);
}

TEST(a_batch_gives_the_bits_of_a_lone_solve_at_any_rate) {
    for (uint64_t round = 0; round < 20; round++) {
        subject both[2];
        for (int i = 0; i < 2; i++) {
            uint64_t seed = round;
            open_subject(&both[i], &seed);
            for (int step = 0; step < STEPS; step++) {
                move(&both[i], &seed);
                double dt = test_random(&seed, 0, 0.05);
                if (i == 0)
                    solve_alone(&both[i], dt);
                else
                    assert_true(solve_in_batch(&both[i], dt));
            }
        }
        assert_memory_equal(both[0].pose.groups, both[1].pose.groups,
                            both[0].pose.rig->group_count * sizeof(sinew_group));
        assert_memory_equal(both[0].state, both[1].state, sinew_hair_state_size(&both[0].hair) * sizeof(double));
        close_subject(&both[0]);
        close_subject(&both[1]);
    }
}

TEST(a_batch_leaves_an_actor_whose_pose_overflows_as_it_was) {
    uint64_t seed = 1;
    subject s;
    open_subject(&s, &seed);
    assert_true(solve_in_batch(&s, 1.0 / 60));
    size_t size = sinew_hair_state_size(&s.hair) * sizeof(double);
    void *before = memcpy(sinew_arena_alloc(&s.arena, 1, size), s.state, size);
    for (int bone = 0; bone < s.pose.rig->bone_count; bone++)
        sinew_pose_set(&s.pose, bone, &(sinew_transform){{0, 0, 0, 1}, {1e30F, 0, 0}, {1e30F, 1e30F, 1e30F}});
    assert_false(solve_in_batch(&s, 1.0 / 60));
    assert_memory_equal(s.state, before, size);
    CHECK_NEAR(rotation_of(&s, 0).w, 1, 0);
    close_subject(&s);
}

TEST(a_joint_that_is_scaled_to_nothing_does_not_turn) {
    uint64_t seed = 2;
    subject s;
    open_subject(&s, &seed);
    for (int step = 0; step < STEPS; step++) {
        move(&s, &seed);
        for (int bone = 0; bone < s.pose.rig->bone_count; bone++)
            sinew_pose_set(&s.pose, bone, &(sinew_transform){{0, 0, 0, 1}, {0, 0.1F, 0}, {(float)(step % 2), 0, 0}});
        assert_true(solve_in_batch(&s, 1.0 / 60));
        for (int i = 0; i < s.pose.rig->avatar.joint_count; i++)
            CHECK_NEAR(rotation_of(&s, i).w, 1, 0);
    }
    close_subject(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_matches_the_reference),
        cmocka_unit_test(a_batch_gives_the_bits_of_a_lone_solve_at_any_rate),
        cmocka_unit_test(a_batch_leaves_an_actor_whose_pose_overflows_as_it_was),
        cmocka_unit_test(a_joint_that_is_scaled_to_nothing_does_not_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
