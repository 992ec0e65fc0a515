#include "tests/unit/support/gltf_mutate.h"

#include "protocol/memory.h"
#include "server/anim/skinning.h"
#include "tests/unit/support/check.h"

bool test_read_exactly(const void *bytes, size_t size, sinew_rig_source *source, sinew_error *err) {
    void *copy = memcpy(sinew_alloc(size, 1), bytes, size);
    bool ok = sinew_model_read_bytes(copy, size, source, err);
    free(copy);
    return ok;
}

static void skin_every_part(const sinew_pose *pose) {
    for (int method = 0; sinew_skinning_names[method]; method++) {
        sinew_skinner skinner;
        sinew_skinner_init(&skinner, pose, (sinew_skinning)method);
        for (int part = 0; part < pose->rig->part_count; part++)
            sinew_skinner_run(&skinner, &pose->rig->parts[part]);
        sinew_skinner_free(&skinner);
    }
}

/* Builds and plays what was read, as the server would, and reads its packed model again. */
static void use(const sinew_rig_source *source) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_build(source, &err);
    CHECK(rig, "%s", err.message);
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    for (int clip = 0; clip < rig->clip_count; clip++)
        sinew_pose_sample(&pose, clip, 0.7F, 1);
    skin_every_part(&pose);
    sinew_pose_free(&pose);
    sinew_rig_release(rig);

    sinew_rig_source again;
    CHECK(test_read_exactly(source->model->bytes.data, source->model->bytes.size, &again, &err), "%s", err.message);
    assert_int_equal(again.bone_count, source->bone_count);
    sinew_rig_source_free(&again);
}

/* Mostly digit for digit, so that the JSON still parses and the checks behind it are reached. */
static void mutate(sinew_buffer *file, uint64_t *seed) {
    char *at = file->data + (size_t)test_random(seed, 0, (double)file->size);
    char *digit = strpbrk(at, "0123456789");
    if (digit && test_random(seed, 0, 1) < 0.8)
        *digit = (char)('0' + (int)test_random(seed, 0, 10));
    else
        *at = (char)(int)test_random(seed, 0, 256);
}

int test_gltf_mutate(test_gltf *gltf, int rounds) {
    sinew_buffer original = test_gltf_binary(gltf);
    sinew_buffer file = {0};
    int usable = 0;
    for (uint64_t round = 0; round < (uint64_t)rounds; round++) {
        uint64_t seed = round;
        sinew_buffer_clear(&file);
        sinew_buffer_add(&file, original.data, original.size);
        for (uint64_t i = 0; i <= round % 3; i++)
            mutate(&file, &seed);
        sinew_rig_source source;
        sinew_error err = {0};
        if (test_read_exactly(file.data, file.size, &source, &err)) {
            use(&source);
            usable++;
        } else {
            CHECK(err.code != SINEW_OK && err.message[0], "round %d failed with no cause", (int)round);
        }
        sinew_rig_source_free(&source);
    }
    sinew_buffer_free(&file);
    sinew_buffer_free(&original);
    cJSON_Delete(gltf->json);
    return usable;
}
