/* A small glTF model for tests to edit, and a temporary folder to save it in. */
#pragma once

#include <stdint.h>

#include "protocol/json.h"
#include "server/formats/model.h"

/* The sample's one buffer. View and accessor N are member N, for the first five. */
typedef struct test_gltf_data {
    float times[3];
    float translations[3][3];
    float rotations[3][4];
    float binds[2][16];
    uint8_t spare[144]; /* zeros, for a test's own data */
} test_gltf_data;

/* The nodes are "hand" under "arm" under "root", listed as hand, root, arm. The skin has arm and hand. The clip "wave"
 * moves the hand (channel 0) and turns the arm (channel 1). */
typedef struct test_gltf {
    cJSON *json;
    test_gltf_data data;
} test_gltf;

test_gltf test_gltf_make(void);

/* Sets what is at `path`, such as "nodes/0/name", to JSON written with ' for ". NULL removes it, and an index one past
 * the end appends. */
void test_gltf_set(test_gltf *gltf, const char *path, const char *value);

/* The model as the bytes of a GLB, or as JSON text alone. */
sinew_buffer test_gltf_binary(const test_gltf *gltf);
sinew_buffer test_gltf_text(const test_gltf *gltf);

/* Reads the model as a GLB and frees it. The first fails the test on an error; the second unless there is one. */
sinew_rig_source test_gltf_read(test_gltf *gltf);
sinew_error test_gltf_refuse(test_gltf *gltf);

/* A cmocka set-up and tear-down that run a test inside a new, empty working folder. */
int test_folder_enter(void **state);
int test_folder_leave(void **state);
#define TEST_IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, test_folder_enter, test_folder_leave)

/* Makes the folders on the way. */
void test_write_file(const char *path, const void *bytes, size_t size);
