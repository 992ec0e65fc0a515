#include "tests/unit/support/motion.h"

#include "tests/unit/support/check.h"

test_snapshot test_snap(const test_room *t, const char *actor) {
    const sinew_pose *pose = &test_actor(t, actor)->pose;
    test_snapshot snapshot = {pose->rig->bone_count};
    sinew_affine matrices[TEST_MOST_BONES];
    CHECK(snapshot.count <= TEST_MOST_BONES, "too many bones");
    sinew_pose_matrices(pose, NULL, matrices);
    for (int bone = 0; bone < snapshot.count; bone++) {
        snapshot.locals[bone] = sinew_pose_get(pose, bone);
        CHECK(sinew_transform_is_finite(&snapshot.locals[bone]), "bone %d is not finite", bone);
        for (int i = 0; i < 3; i++)
            snapshot.places[bone][i] = matrices[bone].rows[i][3];
    }
    return snapshot;
}

test_change test_change_between(const test_snapshot *a, const test_snapshot *b) {
    test_change change = {0};
    for (int bone = 0; bone < a->count; bone++) {
        sinew_vec turn = sinew_quat_offset(sinew_quat_of_floats(a->locals[bone].rotation),
                                           sinew_quat_of_floats(b->locals[bone].rotation));
        change.turn = fmax(change.turn, sinew_vec_length(turn));
        change.move = fmax(change.move, glm_vec3_distance((float *)a->places[bone], (float *)b->places[bone]));
    }
    return change;
}

test_change test_step_from(test_room *t, const char *actor, test_snapshot *last) {
    test_step(t, 1);
    test_snapshot now = test_snap(t, actor);
    test_change change = test_change_between(last, &now);
    *last = now;
    return change;
}

test_change test_largest_change(test_room *t, const char *actor, int ticks) {
    test_snapshot last = test_snap(t, actor);
    test_change largest = {0};
    for (int tick = 0; tick < ticks; tick++) {
        test_change change = test_step_from(t, actor, &last);
        largest = (test_change){fmax(largest.move, change.move), fmax(largest.turn, change.turn)};
    }
    return largest;
}
