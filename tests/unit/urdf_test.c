#include "tests/unit/support/urdf.h"

#include <locale.h>

#include "protocol/memory.h"
#include "server/formats/file.h"
#include "tests/unit/support/check.h"

static const sinew_joint *joint_of(const sinew_rig *rig, const char *name) {
    int joint = sinew_robot_find_joint(rig->robot, name);
    CHECK(joint >= 0, "no joint is called %s", name);
    return &rig->robot->joints[joint];
}

static void check_vec(sinew_vec actual, sinew_vec expected) {
    CHECK_NEAR(sinew_vec_distance(actual, expected), 0, 1e-15);
}

static void check_warnings(const sinew_rig *rig, size_t count, const char *first) {
    CHECK(rig->warnings.count == count, "%zu warnings, not %zu", rig->warnings.count, count);
    if (first)
        CHECK_CONTAINS((const char *)rig->warnings.items[0], first);
}

TEST(what_is_missing_has_its_default_and_axes_are_normalised) {
    const sinew_rig *rig = test_urdf(TEST_ROBOT(TEST_LIMB("bare", "revolute", "root", TEST_LIMIT(-1, 1)) TEST_LIMB(
        "long", "prismatic", "bare", "<axis xyz=' 0 -3e200\t4e200 '/><origin xyz='+1 .5 2.'/>" TEST_LIMIT(0, 1))));
    check_vec(joint_of(rig, "bare")->axis, SINEW_X);
    check_vec(joint_of(rig, "long")->axis, (sinew_vec){0, -0.6, 0.8});
    check_vec(sinew_robot_link_pose(rig->robot, (const double[]){M_PI_2, 1}, 2).position, (sinew_vec){1, -2.8, -0.1});
    check_warnings(rig, 0, NULL);
    sinew_rig_release(rig);
}

TEST(only_a_joint_of_the_robot_that_moves_is_a_joint) {
    const sinew_rig *rig = test_urdf(TEST_ROBOT(
        TEST_LIMB("plane", "planar", "root", "") TEST_LIMB("free", "floating", "root", "")
            TEST_LIMB("weld", "fixed", "root", "<axis xyz='0 0 0'/><mimic joint='ghost'/>" TEST_LIMIT(1, -1)) TEST_LIMB(
                "wheel", "continuous", "root",
                TEST_LIMIT(
                    1,
                    -1)) "<!-- <!ENTITY x 'y'> ${x} <xacro:x/> " TEST_LIMB("old", "revolute", "root",
                                                                           "") " -->"
                                                                               "<transmission><joint "
                                                                               "name='wheel'/></transmission><gazebo "
                                                                               "a='$(find x)'><joint "
                                                                               "name='extra'/></gazebo>"));
    assert_int_equal(rig->bone_count, 5);
    assert_int_equal(rig->robot->joint_count, 1);
    CHECK(joint_of(rig, "wheel")->lower == -INFINITY && joint_of(rig, "wheel")->upper == INFINITY, "it has ends");
    check_warnings(rig, 2, "line 2: joint \"plane\": a planar joint is held fixed");
    sinew_rig_release(rig);
}

TEST(a_velocity_of_zero_gets_the_default_and_a_warning) {
    const sinew_rig *rig = test_urdf(TEST_ROBOT(TEST_LIMB("turn", "revolute", "root", "<limit upper='1' velocity='0'/>")
                                                    TEST_LIMB("slide", "prismatic", "root", "<limit upper='1'/>")));
    CHECK_NEAR(joint_of(rig, "turn")->velocity, 1, 0);
    CHECK_NEAR(joint_of(rig, "slide")->velocity, 0.1, 0);
    check_warnings(rig, 2, "so it gets 1 rad/s");
    sinew_rig_release(rig);
}

TEST(a_chain_of_mimics_follows_its_head_and_narrows_its_limits) {
    const sinew_rig *rig = test_urdf(TEST_ROBOT(
        TEST_LIMB("c", "revolute", "root", "<mimic joint='b' multiplier='-2' offset='1'/>" TEST_LIMIT(-3, 3))
            TEST_LIMB("b", "revolute", "root", "<mimic joint='a' multiplier='2' offset='0.25'/>" TEST_LIMIT(-9, 9))
                TEST_LIMB("a", "revolute", "root", TEST_LIMIT(0, 2)) TEST_LIMB(
                    "wrong_sign", "revolute", "root", "<mimic joint='a' multiplier='-1'/>" TEST_LIMIT(0, 2))));
    double values[] = {9, 9, 0.5, 9};
    sinew_robot_follow(rig->robot, values);
    CHECK_NEAR(values[0], -1.5, 0);
    CHECK_NEAR(values[1], 1.25, 0);
    CHECK_NEAR(joint_of(rig, "a")->upper, 0.875, 0);
    CHECK_NEAR(joint_of(rig, "a")->velocity, 0.5, 0);
    CHECK_NEAR(joint_of(rig, "wrong_sign")->lower, -0.875, 0);
    check_warnings(rig, 2, "narrow those of \"a\"");
    sinew_rig_release(rig);
}

TEST(a_refusal_gives_the_line_and_the_cure) {
    static const struct {
        const char *text, *line, *cure;
    } cases[] = {
        {TEST_ROBOT("\n<xacro:include filename='a'/>"), "line 3:", "`xacro robot"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "root", "\n<origin xyz='${w} 0 0'/>")), "line 3:", "`xacro robot"},
        {TEST_ROBOT("<link name='$(arg p)a'/>"), "line 2:", "`xacro robot"},
        {TEST_ROBOT(TEST_LIMB("a", "continuous", "root", "\n<axis xyz='0 0 0'/>")), "line 3:", "give it a direction"},
        {TEST_ROBOT(TEST_LIMB("a", "revolute", "root", "\n" TEST_LIMIT(1, -1))), "line 3:", "swap"},
        {TEST_ROBOT(TEST_LIMB("a", "revolute", "root", "")), "line 2:", "add <limit"},
        {TEST_ROBOT("<link name='root'/>"), "line 2:", "repeated from line 1; rename"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "root", "") "<link name='b'/>\n" TEST_JOINT("a", "fixed", "a", "b", "")),
         "line 3:", "rename"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "root", "") "\n" TEST_JOINT("b", "fixed", "root", "a", "")),
         "line 3:", "loop"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "b", "") TEST_LIMB("b", "fixed", "a", "")), "line 2:", "remove a joint"},
        {TEST_ROBOT(TEST_JOINT("a", "fixed", "root", "root", "")), "line 2:", "remove a joint"},
        {TEST_ROBOT("<link name='stray'/>"), "line 2:", "join it"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "ghost", "")), "line 2:", "add that <link>"},
        {TEST_ROBOT(TEST_LIMB("a", "ball", "root", "")), "line 2:", "use revolute"},
        {TEST_ROBOT(TEST_LIMB("a", "continuous", "root", "<mimic joint='a'/>")), "line 2:", "remove the <mimic>"},
        {TEST_ROBOT(TEST_LIMB("a", "continuous", "root", "<mimic joint='b'/>")), "line 2:", "name a moving joint"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "root", "<origin xyz='0,5 0 0'/>")), "line 2:", "decimal point"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "root", "<origin xyz='1 2'/>")), "line 2:", "3 finite numbers"},
        {TEST_ROBOT(TEST_LIMB("a", "fixed", "root", "<origin rpy='0 0 1e999'/>")), "line 2:", "3 finite numbers"},
        {TEST_ROBOT(TEST_LIMB("a", "revolute", "root", TEST_LIMIT(nan, 1))), "line 2:", "finite number"},
        {"\n<!DOCTYPE robot [\n<!ENTITY a 'b'>]>" TEST_ROBOT(""), "line 3:", "entity declarations are not read; write"},
        {"<!DOCTYPE robot [<!ENTITY % a SYSTEM 'b'>]>" TEST_ROBOT(""), "line 1:", "remove the DOCTYPE"},
        {"<robot>\n<link name='a'>", "line 2:", "cut off"},
        {"<!-- licence -->\n<?xml version='1.0'?>" TEST_ROBOT(""), "line 2:", "move it to the top"},
        {"\n<!-- run with --fast -->" TEST_ROBOT(""), "line 2:", "remove the dashes"},
        {"<robot>\n<!------ arm ------></robot>", "line 2:", "remove the dashes"},
        {"<robot><!-- old:\n<!-- arm --> --></robot>", "line 2:", "or another comment"},
        {"<!-- fine --><robot name='--<'/>", "line 1:", "invalid token"},
        {"<robot/>", "line 1:", "at least one"},
        {"<sdf/>", "line 1:", "<robot>"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_error err;
        CHECK(!test_urdf_try(cases[i].text, strlen(cases[i].text), &err), "case %zu was read", i);
        CHECK_CONTAINS(err.message, cases[i].line);
        CHECK_CONTAINS(err.message, cases[i].cure);
    }
}

#define ACCENTED(letter) TEST_ROBOT(TEST_LIMB("b" letter, "fixed", "root", "<origin xyz='0.5 0 0'/>"))

static void check_accented(const char *text, size_t size) {
    sinew_error err;
    const sinew_rig *rig = test_urdf_try(text, size, &err);
    CHECK(rig, "%s", err.message);
    assert_string_equal(rig->bones[1].name, "b\xC3\xA9");
    CHECK_NEAR(rig->robot->links[1].origin.position.x, 0.5, 0);
    sinew_rig_release(rig);
}

TEST(a_file_reads_the_same_however_it_was_saved) {
    static const char *const texts[] = {
        "\xEF\xBB\xBF\r\n <?xml version='1.0'?>\r\n<!DOCTYPE robot>" ACCENTED("\xC3\xA9") "\r\n",
        "<?xml version='1.0' encoding='ISO-8859-1'?>" ACCENTED("\xE9"),
        ACCENTED("&#233;"),
    };
    for (size_t i = 0; i < SINEW_COUNT(texts); i++)
        check_accented(texts[i], strlen(texts[i]));
    static const char narrow[] = "<?xml version='1.0' encoding='UTF-16'?>" ACCENTED("\xE9");
    char wide[2 * sizeof narrow] = "\xFF\xFE";
    for (size_t i = 0; narrow[i]; i++)
        wide[2 * i + 2] = narrow[i];
    check_accented(wide, sizeof wide);
}

TEST(a_locale_with_a_decimal_comma_changes_nothing) {
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        print_message("the locale de_DE.UTF-8 is not installed\n");
        skip();
    }
    check_accented(ACCENTED("\xC3\xA9"), strlen(ACCENTED("\xC3\xA9")));
    setlocale(LC_ALL, "C");
}

TEST(a_material_is_found_by_name_and_a_bad_visual_is_left_out) {
    const sinew_rig *rig =
        test_urdf("<robot><link name='a'>"
                  "<visual><geometry><box size='1 2 3'/></geometry><material name='late'/></visual>"
                  "<visual><geometry><sphere/></geometry></visual>"
                  "<visual><geometry><sphere radius='2'/></geometry><material name='late'><color rgba='0 1 0 "
                  "1'/></material></visual>"
                  "<visual><origin xyz='0 0 1'/><geometry><cylinder radius='1' length='4'/></geometry></visual>"
                  "</link><material name='late'><color rgba='1 0 0 0.5'/></material></robot>");
    const sinew_visual *visuals = rig->robot->visuals;
    assert_int_equal(rig->robot->visual_count, 3);
    CHECK(visuals[0].size[2] == 3 && visuals[0].color[0] == 1 && visuals[0].color[3] == 0.5, "the box is wrong");
    CHECK(visuals[1].radius == 2 && visuals[1].color[1] == 1, "its own colour should win");
    CHECK(visuals[2].length == 4 && visuals[2].origin.position.z == 1 && !visuals[2].has_color,
          "the cylinder is wrong");
    check_warnings(rig, 1, "the visual is left out");
    sinew_rig_release(rig);
}

TEST(the_hash_covers_what_is_not_in_the_bones) {
    const sinew_rig *a = test_urdf(TEST_ROBOT(TEST_LIMB("a", "revolute", "root", TEST_LIMIT(0, 1))));
    const sinew_rig *b = test_urdf(TEST_ROBOT(TEST_LIMB("a", "revolute", "root", TEST_LIMIT(0, 2))));
    CHECK(!sinew_digest_equals(&a->hash, &b->hash), "a limit is not in the hash");
    sinew_rig_release(a);
    sinew_rig_release(b);
}

/* Each mimics the next, which is the worst order for working them out. */
static void write_snake(sinew_buffer *text, int links) {
    sinew_buffer_add_text(text, "<robot><link name='0'/>");
    for (int i = 1; i < links; i++) {
        sinew_buffer_printf(text,
                            "<link name='%d'/><joint name='%d' type='continuous'><parent link='%d'/><child link='%d'/>",
                            i, i, i - 1, i);
        if (i + 1 < links)
            sinew_buffer_printf(text, "<mimic joint='%d' offset='1'/>", i + 1);
        sinew_buffer_add_text(text, "</joint>");
    }
    sinew_buffer_add_text(text, "</robot>");
}

TEST(the_longest_robot_is_read_and_a_longer_or_deeper_file_is_refused) {
    sinew_buffer text = {0};
    write_snake(&text, SINEW_MAX_BONES);
    const sinew_rig *rig = test_urdf(text.data);
    CHECK_NEAR(joint_of(rig, "1")->offset, SINEW_MAX_BONES - 2, 0);
    sinew_rig_release(rig);

    sinew_error err;
    sinew_buffer_clear(&text);
    write_snake(&text, SINEW_MAX_BONES + 1);
    CHECK(!test_urdf_try(text.data, text.size, &err) && err.code == SINEW_ERROR_LIMIT, "too many links passed");
    sinew_buffer_clear(&text);
    for (int i = 0; i < 1000; i++)
        sinew_buffer_add_text(&text, "<robot>");
    CHECK(!test_urdf_try(text.data, text.size, &err) && err.code == SINEW_ERROR_LIMIT, "too deep a file passed");
    sinew_buffer_free(&text);
}

TEST(a_damaged_file_is_refused_or_gives_a_sound_robot) {
    sinew_error err;
    sinew_buffer file = {0};
    CHECK(sinew_file_read("server/robots/arm.urdf", SIZE_MAX, &file, &err), "%s", err.message);
    static const char damage[] = "0-9e. x\"<";
    uint64_t seed = 1;
    int read = 0;
    for (int round = 0; round < 1500; round++) {
        char *at = file.data + (size_t)test_random(&seed, 0, (double)file.size);
        char before = *at;
        *at = damage[(size_t)test_random(&seed, 0, sizeof damage)];
        const sinew_rig *rig = test_urdf_try(file.data, file.size, &err);
        for (int i = 0; rig && i < rig->robot->joint_count; i++) {
            const sinew_joint *joint = &rig->robot->joints[i];
            CHECK(joint->lower <= joint->upper && joint->velocity > 0, "round %d: bad limits", round);
            CHECK_NEAR(sinew_vec_length(joint->axis), 1, 1e-15);
        }
        read += rig != NULL;
        sinew_rig_release(rig);
        *at = before;
    }
    CHECK(read > 100 && read < 1400, "%d were read, so one outcome is hardly tried", read);
    sinew_buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_missing_has_its_default_and_axes_are_normalised),
        cmocka_unit_test(only_a_joint_of_the_robot_that_moves_is_a_joint),
        cmocka_unit_test(a_velocity_of_zero_gets_the_default_and_a_warning),
        cmocka_unit_test(a_chain_of_mimics_follows_its_head_and_narrows_its_limits),
        cmocka_unit_test(a_refusal_gives_the_line_and_the_cure),
        cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
        cmocka_unit_test(a_material_is_found_by_name_and_a_bad_visual_is_left_out),
        cmocka_unit_test(the_hash_covers_what_is_not_in_the_bones),
        cmocka_unit_test(the_longest_robot_is_read_and_a_longer_or_deeper_file_is_refused),
        cmocka_unit_test(a_damaged_file_is_refused_or_gives_a_sound_robot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
