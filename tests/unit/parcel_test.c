#include "server/store/parcel.h"

#include <stdio.h>
#include <unistd.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/api/rig_spec.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"
#include "tests/unit/support/room.h"

static const sinew_assets no_assets;

/* All that a client can learn of a rig, and its room's hash after each clip has played. */
static sinew_buffer account_of(const sinew_rig_use *use) {
    sinew_buffer account = {0};
    cJSON *description = sinew_rig_describe("r", use);
    sinew_json_write(&account, description);
    cJSON_Delete(description);
    test_room t = test_room_open(60);
    sinew_error err;
    assert_non_null(sinew_rigs_add(&t.rigs, "r", use, &err));
    test_call(&t, "actor.add", "{'actor': 'a', 'rig': 'r'}");
    for (int clip = -1; clip < use->rig->clip_count && clip < 20; clip++) {
        if (clip >= 0)
            test_call(&t, "actor.play", "{'actor': 'a', 'clip': %d}", clip);
        test_step(&t, 7);
        sinew_json_write(&account, test_call(&t, "room.hash", "{}"));
    }
    test_room_close(&t);
    return account;
}

/* Releases `use`. */
static void check_comes_back(sinew_rig_use use) {
    sinew_buffer parcel = {0};
    sinew_parcel_pack(&use, &parcel);
    sinew_rig_use back = {0};
    sinew_error err;
    CHECK(sinew_parcel_unpack(parcel.data, parcel.size, &back, &err), "%s", err.message);
    sinew_buffer before = account_of(&use);
    sinew_buffer after = account_of(&back);
    assert_string_equal(before.data, after.data);
    assert_string_equal(use.origin->bytes.data, back.origin->bytes.data);

    sinew_buffer again = {0};
    sinew_parcel_pack(&back, &again);
    assert_int_equal(again.size, parcel.size);
    assert_memory_equal(again.data, parcel.data, parcel.size);
    sinew_buffer_free(&again);
    sinew_buffer_free(&before);
    sinew_buffer_free(&after);
    sinew_buffer_free(&parcel);
    sinew_rig_use_release(&use);
    sinew_rig_use_release(&back);
}

static sinew_rig_use load(const char *path, const char *clip_path) {
    sinew_list clips = {0};
    if (clip_path)
        sinew_list_add(&clips, (char *)clip_path);
    sinew_rig_use use = {0};
    sinew_error err;
    CHECK(sinew_rig_load_named(path, &clips, &no_assets, &use, &err), "%s", err.message);
    sinew_list_free(&clips);
    return use;
}

static sinew_rig_use define(void) {
    cJSON *params = test_json("{'rig': 'r', 'units': 0.01, 'bones': [{'name': 'tip', 'parent': 'root', 'translation': "
                              "[0.1, -0.0, 3]}, {'name': 'root', 'rotation': [1, 2, 3, 4]}], 'limits': [{'bone': "
                              "'tip', 'type': 'hinge', 'axis': [1, 0, 0], 'min': -1, 'max': 0.5}]}");
    sinew_rig_spec spec = {0};
    sinew_rig_use use = {0};
    sinew_error err;
    CHECK(sinew_params_read(sinew_rig_define_params, NULL, params, &spec, &err) &&
              sinew_rig_spec_define(&spec, &use, &err),
          "%s", err.message);
    cJSON_Delete(params);
    return use;
}

TEST(built_in_defined_and_borrowing_rigs_come_back_the_same) {
    check_comes_back(load("builtin:face", NULL));
    check_comes_back(load("builtin:arm", NULL));
    check_comes_back(load("builtin:mannequin", "builtin:mannequin"));
    check_comes_back(define());
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(a_robot_comes_back_with_its_meshes_once_their_files_are_gone) {
    char folder[] = "/tmp/sinew-parcel-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char urdf[64];
    char mesh[64];
    snprintf(urdf, sizeof urdf, "%s/r.urdf", folder);
    snprintf(mesh, sizeof mesh, "%s/m.stl", folder);
    write_file(mesh, "solid m\nendsolid m\n");
    write_file(urdf, "<robot name='r'><link name='a'>"
                     "<visual><geometry><mesh filename='m.stl'/></geometry></visual>"
                     "<visual><geometry><mesh filename='gone.stl'/></geometry></visual>"
                     "<visual><geometry><mesh filename='./m.stl'/></geometry></visual></link></robot>");
    sinew_rig_use use = load(urdf, NULL);
    assert_int_equal(use.rig->robot->files.count, 2);
    assert_int_equal(unlink(urdf) | unlink(mesh) | rmdir(folder), 0);
    check_comes_back(use);
}

TEST(every_format_of_the_corpus_comes_back_the_same) {
    static const char *const names[] = {
        "characters/Godette.vrm",
        "characters/Mannequin-meshopt.glb",
        "characters/SimpleMorph.gltf",
        "characters/SimpleSkin.gltf",
        "characters/mixed_orders.bvh",
        "characters/InterpolationTest.gltf",
        "characters/SimpleSparseAccessor.gltf",
        "robots/panda.urdf",
    };
    for (size_t i = 0; i < SINEW_COUNT(names); i++)
        check_comes_back(load(test_corpus_path(names[i]), NULL));
    check_comes_back(load("builtin:mannequin", test_corpus_path("characters/cmu_12_01_walk.bvh")));
}

TEST(a_parcel_that_is_cut_or_changed_anywhere_is_refused) {
    sinew_rig_use use = load("builtin:arm", NULL);
    sinew_buffer parcel = {0};
    sinew_parcel_pack(&use, &parcel);
    sinew_rig_use_release(&use);
    sinew_error err;
    for (size_t at = 0; at < parcel.size; at += 1 + at / 40) {
        assert_false(sinew_parcel_unpack(parcel.data, at, &use, &err));
        parcel.data[at] ^= 0x10;
        assert_false(sinew_parcel_unpack(parcel.data, parcel.size, &use, &err));
        assert_int_equal(err.code, SINEW_ERROR_BAD_FILE);
        parcel.data[at] ^= 0x10;
    }
    sinew_buffer_free(&parcel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_defined_and_borrowing_rigs_come_back_the_same),
        cmocka_unit_test(a_robot_comes_back_with_its_meshes_once_their_files_are_gone),
        cmocka_unit_test(every_format_of_the_corpus_comes_back_the_same),
        cmocka_unit_test(a_parcel_that_is_cut_or_changed_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
