#include "protocol/joint_frame.h"

#include "tests/unit/support/check.h"

/* Two robots: one of a joint and an arm, and one of nothing. */
typedef struct sample {
    sinew_joint_header header;
    sinew_frame_robot first;
    double numbers[3];
    sinew_frame_arm arm;
    sinew_frame_robot second;
} sample;

static sample make_sample(void) {
    sinew_frame_header header = {SINEW_FRAME_MAGIC,
                                 SINEW_FRAME_VERSION,
                                 SINEW_FORMAT_JOINTS,
                                 SINEW_SPACE_JOINT,
                                 sizeof(sample),
                                 .actor_count = 2,
                                 .body_offset = sizeof(sinew_joint_header)};
    return (sample){{header}, {1, 1}, {1, 2, 3}, {.error = 4}, {.jumps = 5}};
}

TEST(each_robot_is_found_and_none_beyond) {
    sample bytes = make_sample();
    sinew_error err;
    sinew_joint_view view;
    const sinew_joint_header *frame = sinew_joint_frame_check(&bytes, sizeof bytes, &err);
    CHECK(frame, "%s", err.message);
    assert_true(sinew_joint_frame_robot(frame, 0, &view));
    assert_true(*view.commanded == 1 && *view.velocity == 2 && *view.measured == 3 && view.arms->error == 4);
    assert_true(sinew_joint_frame_robot(frame, 1, &view) && view.robot->jumps == 5);
    assert_false(sinew_joint_frame_robot(frame, 2, &view));
    assert_string_equal(sinew_reason_name(SINEW_REASON_STOPPED), "stopped");
    assert_string_equal(sinew_reason_name(SINEW_REASON_STOPPED + 1), "unknown");
}

TEST(a_frame_that_is_cut_short_is_refused_even_if_its_length_agrees) {
    for (uint32_t size = 1; size < sizeof(sample); size++) {
        sample whole = make_sample();
        whole.header.common.length = size;
        void *bytes = malloc(size);
        assert_non_null(bytes);
        memcpy(bytes, &whole, size);
        sinew_error err;
        assert_null(sinew_joint_frame_check(bytes, size, &err));
        free(bytes);
    }
}

TEST(a_count_or_offset_that_leads_outside_is_refused) {
    sample bytes;
    uint32_t *fields[] = {&bytes.header.common.length,      &bytes.header.common.actor_count,
                          &bytes.header.common.body_offset, &bytes.first.joint_count,
                          &bytes.first.arm_count,           &bytes.second.joint_count};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        bytes = make_sample();
        *fields[i] = UINT32_MAX - 7;
        sinew_error err;
        assert_null(sinew_joint_frame_check(&bytes, sizeof bytes, &err));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_robot_is_found_and_none_beyond),
        cmocka_unit_test(a_frame_that_is_cut_short_is_refused_even_if_its_length_agrees),
        cmocka_unit_test(a_count_or_offset_that_leads_outside_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
