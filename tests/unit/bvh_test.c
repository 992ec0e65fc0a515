/* BVH as it is read, as people save it, and as it is refused. */
#include "protocol/memory.h"
#include "server/anim/pose.h"
#include "server/formats/bvh.h"
#include "server/formats/model.h"
#include "tests/unit/support/check.h"

static const char clean[] = "HIERARCHY\n"
                            "ROOT Hips\n"
                            "{\n"
                            " OFFSET 1 2 3\n"
                            " CHANNELS 3 Zrotation Yposition Xrotation\n"
                            " JOINT Left Arm\n"
                            " {\n"
                            "  OFFSET 0 10 0\n"
                            "  CHANNELS 0\n"
                            "  End Site\n"
                            "  {\n"
                            "   OFFSET 0 0.5 0\n"
                            "  }\n"
                            " }\n"
                            "}\n"
                            "ROOT Hüfte\n"
                            "{\n"
                            " OFFSET 0 0 0\n"
                            " CHANNELS 3 Xrotation Zrotation Yscale\n"
                            " JOINT Tip\n"
                            " {\n"
                            "  OFFSET 0 10 0\n"
                            " }\n"
                            "}\n"
                            "MOTION\n"
                            "Frames: 2\n"
                            "Frame Time: 0.25\n"
                            "0 2 0 0 0 1\n"
                            "90 7 90 90 90 2\n";

/* `clean` with every `from` replaced. */
static sinew_buffer changed(const char *from, const char *to) {
    CHECK(strstr(clean, from), "the sample has no \"%s\"", from);
    sinew_buffer text = {0};
    const char *at = clean;
    for (const char *found = NULL; (found = strstr(at, from)); at = found + strlen(from))
        sinew_buffer_printf(&text, "%.*s%s", (int)(found - at), at, to);
    sinew_buffer_add_text(&text, at);
    return text;
}

/* Both free `text`. */
static const sinew_rig *load(sinew_buffer text) {
    sinew_rig_source source;
    sinew_error err;
    CHECK(sinew_model_read_bytes(text.data, text.size, &source, &err), "%s", err.message);
    const sinew_rig *rig = sinew_rig_build(&source, &err);
    CHECK(rig, "%s", err.message);
    sinew_rig_source_free(&source);
    sinew_buffer_free(&text);
    return rig;
}

static sinew_error refuse(sinew_buffer text) {
    sinew_rig_source source;
    sinew_error err;
    CHECK(!sinew_model_read_bytes(text.data, text.size, &source, &err), "it was read:\n%s", text.data);
    sinew_buffer_free(&text);
    return err;
}

static void check_position(const sinew_pose *pose, int bone, sinew_vec wanted) {
    mat4 matrix;
    sinew_pose_bone_model(pose, bone, matrix);
    CHECK_NEAR(sinew_vec_distance(sinew_vec_of_floats(matrix[3]), wanted), 0, 1e-4);
}

TEST(joints_become_bones_and_end_sites_their_ends) {
    const sinew_rig *rig = load(changed("Tip", "Tip"));
    const char *const names[] = {"Hips", "Left Arm", "Hüfte", "Tip"};
    const int parents[] = {-1, 0, -1, 2};
    assert_int_equal(rig->bone_count, 4);
    for (int i = 0; i < 4; i++) {
        assert_string_equal(rig->bones[i].name, names[i]);
        assert_int_equal(rig->bones[i].parent, parents[i]);
        assert_int_equal(rig->bones[i].node, i);
        CHECK_NEAR(rig->bones[i].end[1], i == 1 ? 0.5 : 0, 0);
    }
    sinew_rig_release(rig);
}

TEST(rotations_go_in_each_joints_order_and_positions_replace_the_offset) {
    const sinew_rig *rig = load(changed("Tip", "Tip"));
    CHECK_NEAR(rig->clips[0].duration, 0.25, 0);
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    sinew_pose_sample(&pose, 0, 0.25F, 1);
    check_position(&pose, 0, (sinew_vec){1, 7, 3});
    check_position(&pose, 1, (sinew_vec){1, 7, 13});
    check_position(&pose, 3, (sinew_vec){-20, 0, 0});
    sinew_pose_free(&pose);
    sinew_rig_release(rig);
}

TEST(the_clip_is_named_after_the_file) {
    const char *const cases[][2] = {{"a.b/my walk.v2.BVH", "my walk.v2"}, {"caf\xE9", "café"}, {NULL, "motion"}};
    sinew_buffer text = changed("Tip", "Tip");
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_rig_source source = {0};
        sinew_error err;
        CHECK(sinew_bvh_read(&text, cases[i][0], &source, &err), "%s", err.message);
        assert_string_equal(source.clips[0].name, cases[i][1]);
        sinew_rig_source_free(&source);
    }
    sinew_buffer_free(&text);
}

/* Whether the change leaves all that the rig was made from as it is. */
static bool makes_no_difference(const char *from, const char *to) {
    const sinew_rig *plain = load(changed("Tip", "Tip"));
    const sinew_rig *other = load(changed(from, to));
    bool same = sinew_digest_equals(&plain->hash, &other->hash);
    sinew_rig_release(plain);
    sinew_rig_release(other);
    return same;
}

TEST(how_it_was_saved_makes_no_difference) {
    const char *const ways[][2] = {
        {"HIERARCHY", "\xEF\xBB\xBF\n hierarchy"},
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n", " \t\n\n"},
        {"Left Arm", "Left\tArm"},
        {"90 2\n", "90 2"},
        {"90 2\n", "90 2\r\n\x1A"},
        {"\n{", " {"},
        {"\n {\n  ", "{"},
        {"OFFSET", "Offset"},
        {"rotation", "ROTATION"},
        {"End Site", "end site"},
        {"Hüfte", "H\xFC"
                  "fte"},
        {"ROOT Hüfte", "HIERARCHY\nROOT Hüfte"},
        {"Frames: 2", "FRAMES:2"},
        {"Time: 0.25", "time :\t.25"},
        {" 7 ", " +70000000.e-007 "},
        {" 7 ", " 7.00000000000000000000000000000 "},
    };
    for (size_t i = 0; i < SINEW_COUNT(ways); i++)
        CHECK(makes_no_difference(ways[i][0], ways[i][1]), "way %zu reads differently", i);
    const char *const edits[][2] = {{" 7 ", " 8 "}, {"0.25", "0.5"}, {"0 0.5 0", "0 1 0"}, {"Tip", "T{i}p"}};
    for (size_t i = 0; i < SINEW_COUNT(edits); i++)
        CHECK(!makes_no_difference(edits[i][0], edits[i][1]), "edit %zu keeps the hash", i);
}

TEST(a_file_with_no_frames_has_no_clip) {
    const char *const endings[] = {"", "MOTION", "MOTION\nFrames:0", "MOTION\nFrames: 0\nFrame Time: 0\n"};
    for (size_t i = 0; i < SINEW_COUNT(endings); i++) {
        const sinew_rig *rig = load(changed(strstr(clean, "MOTION"), endings[i]));
        assert_int_equal(rig->bone_count, 4);
        assert_int_equal(rig->clip_count, 0);
        sinew_rig_release(rig);
    }
}

TEST(each_fault_is_named_with_its_line) {
    const char *const faults[][3] = {
        {"0.5", "0,5", "line 12: expected the three numbers of an OFFSET, but found \"0,5\"; write decimals with a"},
        {"0 2 0 0 0 1", "0,2,0,0,0,1", "line 28: the frame has 1 numbers, but the joints have 6 channels; write"},
        {"Frames: 2", "Frames: 3", "line 26: it declares 3 frames, but has 2"},
        {"Frames: 2", "Frames: 1", "line 26: it declares 1 frames, but has 2; to use them all, write \"Frames: 2\""},
        {"Frames: 2", "Frames: -2", "line 26: the count of frames is -2"},
        {"Frames: 2", "Frames: 4000001", "line 26: it declares 4000001 frames, and a BVH file may have"},
        {"0 0 1\n", "0 1\n", "line 28: the frame has 5 numbers"},
        {"90 2\n", "9", "line 29: the frame has 5 numbers, but the joints have 6 channels; the file may be cut off"},
        {" 7 ", " -NaN ", "line 29: expected a channel's value, but found \"-NaN\", which is not finite"},
        {" 7 ", " 1.#QNAN0 ", "not finite"},
        {" 7 ", " 1e999 ", "too large"},
        {"CHANNELS 0", "CHANNELS\u00A00", "no-break space"},
        {" 7 ", " 7e ", "not a number"},
        {"0.25", "0", "line 27: the Frame Time is 0"},
        {"Yposition", "Wposition", "line 5: expected a channel such as Xposition or Zrotation, but found \"Wposition"},
        {"Yposition", "Zrotation", "line 5: joint \"Hips\" lists the channel Zrotation twice"},
        {"CHANNELS 0", "CHANNELS 3", "line 9: joint \"Left Arm\" declares 3 channels, but lists 0"},
        {"CHANNELS 0", "OFFSET 1 1 1", "line 9: joint \"Left Arm\" has a second OFFSET"},
        {"}\nMOTION", "MOTION", "line 24: expected the } of joint \"Hüfte\" from line 16, but found \"MOTION\""},
        {"MOTION", "}\nMOTION", "line 25: expected MOTION or another ROOT"},
    };
    for (size_t i = 0; i < SINEW_COUNT(faults); i++) {
        sinew_error err = refuse(changed(faults[i][0], faults[i][1]));
        CHECK_CONTAINS(err.message, faults[i][2]);
    }
}

TEST(a_file_cut_off_anywhere_is_refused_or_has_no_clip) {
    for (size_t size = 0; size < sizeof clean - 2; size++) {
        sinew_rig_source source;
        sinew_error err;
        bool read = sinew_model_read_bytes(clean, size, &source, &err);
        CHECK(!read || source.clip_count == 0, "%zu bytes give a clip", size);
        sinew_rig_source_free(&source);
    }
}

static sinew_buffer chain(int joints, const char *motion) {
    sinew_buffer text = {0};
    sinew_buffer_add_text(&text, "HIERARCHY\n");
    for (int i = 0; i < joints; i++)
        sinew_buffer_printf(&text, "%s j%d {\nOFFSET 0 1 0 CHANNELS 1 Xrotation\n", i == 0 ? "ROOT" : "JOINT", i);
    memset(sinew_buffer_extend(&text, (size_t)joints), '}', (size_t)joints);
    sinew_buffer_add_text(&text, motion);
    return text;
}

TEST(the_deepest_chain_is_read_and_more_is_refused) {
    const sinew_rig *rig = load(chain(SINEW_MAX_BONES, ""));
    CHECK_NEAR(rig->rest_model[SINEW_MAX_BONES - 1].rows[1][3], SINEW_MAX_BONES, 0);
    sinew_rig_release(rig);
    assert_int_equal(refuse(chain(SINEW_MAX_BONES + 1, "")).code, SINEW_ERROR_LIMIT);
    assert_int_equal(refuse(chain(1000, "MOTION Frames: 50001 Frame Time: 1")).code, SINEW_ERROR_LIMIT);
    assert_int_equal(refuse(chain(1000, "MOTION Frames: 50000 Frame Time: 1")).code, SINEW_ERROR_BAD_FILE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joints_become_bones_and_end_sites_their_ends),
        cmocka_unit_test(rotations_go_in_each_joints_order_and_positions_replace_the_offset),
        cmocka_unit_test(the_clip_is_named_after_the_file),
        cmocka_unit_test(how_it_was_saved_makes_no_difference),
        cmocka_unit_test(a_file_with_no_frames_has_no_clip),
        cmocka_unit_test(each_fault_is_named_with_its_line),
        cmocka_unit_test(a_file_cut_off_anywhere_is_refused_or_has_no_clip),
        cmocka_unit_test(the_deepest_chain_is_read_and_more_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
