/* The converter's process, on files that really make assimp crash, stall and run out of memory. */
#include <dirent.h>
#include <errno.h>
#include <sys/wait.h>
#include <uv.h>

#include "protocol/memory.h"
#include "server/formats/convert_process.h"
#include "tests/unit/support/check.h"

static const sinew_convert_caps roomy = {60, 2048};
static const char one_bone[] = "version 1\nnodes\n0 \"root\" -1\nend\nskeleton\ntime 0\n0 0 0 1 0 0 0\nend\n";

static int count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder, "no /proc");
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static sinew_span span_of(const char *text) {
    return (sinew_span){text, strlen(text)};
}

/* It must also leave no process and no descriptor behind. */
static sinew_error refusal(const char *text, sinew_convert_format format, sinew_convert_caps caps) {
    int descriptors = count_descriptors();
    sinew_converted converted = {0};
    sinew_error err;
    assert_false(sinew_convert_run(span_of(text), format, caps, &converted, &err));
    sinew_converted_free(&converted);
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD, "a process is left");
    assert_int_equal(count_descriptors(), descriptors);
    return err;
}

TEST(a_crash_is_an_error) {
    sinew_error err = refusal("<COLLADA version='1.4.1'>"
                              "<library_nodes><node id='loop'><instance_node url='#loop'/></node></library_nodes>"
                              "<library_visual_scenes><visual_scene id='s'><node id='a'><instance_node url='#loop'/>"
                              "</node></visual_scene></library_visual_scenes>"
                              "<scene><instance_visual_scene url='#s'/></scene></COLLADA>",
                              SINEW_CONVERT_COLLADA, roomy);
    assert_int_equal(err.code, SINEW_ERROR_BAD_FILE);
    CHECK_CONTAINS(err.message, "cannot convert the COLLADA: assimp crashed on it (Segmentation fault)");
}

/* assimp looks through all the bones for the children of each. */
static sinew_buffer slow_smd(void) {
    sinew_buffer text = {0};
    sinew_buffer_add_text(&text, "version 1\nnodes\n");
    for (int bone = 0; bone < 400000; bone++)
        sinew_buffer_printf(&text, "%d \"%d\" -1\n", bone, bone);
    sinew_buffer_add_text(&text, "end\n");
    return text;
}

TEST(a_stall_is_an_error) {
    sinew_buffer text = slow_smd();
    sinew_error err = refusal(text.data, SINEW_CONVERT_SMD, (sinew_convert_caps){1, 2048});
    sinew_buffer_free(&text);
    assert_int_equal(err.code, SINEW_ERROR_LIMIT);
    CHECK_CONTAINS(err.message, "more than the limit of 1 s");
}

/* Room for two million bones, which a machine has and the cap has not. */
TEST(greed_is_an_error) {
    sinew_error err =
        refusal("version 1\nnodes\n2000000 \"last\" -1\nend\n", SINEW_CONVERT_SMD, (sinew_convert_caps){60, 64});
    assert_int_equal(err.code, SINEW_ERROR_LIMIT);
    CHECK_CONTAINS(err.message, "more than the limit of 64 MiB");
}

TEST(assimp_gives_its_own_cause) {
    sinew_error err = refusal("version 1\n", SINEW_CONVERT_SMD, roomy);
    CHECK_CONTAINS(err.message, "No triangles and no bones");
}

static void convert_one_bone(void *converted) {
    sinew_error err;
    if (!sinew_convert_run(span_of(one_bone), SINEW_CONVERT_SMD, roomy, converted, &err))
        print_error("%s\n", err.message);
}

TEST(threads_at_once_get_the_same_bytes) {
    uv_thread_t threads[4];
    sinew_converted results[SINEW_COUNT(threads)] = {0};
    for (size_t i = 0; i < SINEW_COUNT(threads); i++)
        assert_int_equal(uv_thread_create(&threads[i], convert_one_bone, &results[i]), 0);
    for (size_t i = 0; i < SINEW_COUNT(threads); i++)
        uv_thread_join(&threads[i]);
    assert_true(results[0].glb.size > 0);
    for (size_t i = SINEW_COUNT(threads); i-- > 0;) {
        assert_int_equal(results[i].glb.size, results[0].glb.size);
        assert_memory_equal(results[i].glb.data, results[0].glb.data, results[0].glb.size);
        sinew_converted_free(&results[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_is_an_error),
        cmocka_unit_test(a_stall_is_an_error),
        cmocka_unit_test(greed_is_an_error),
        cmocka_unit_test(assimp_gives_its_own_cause),
        cmocka_unit_test(threads_at_once_get_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
