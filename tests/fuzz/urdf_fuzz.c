/* URDF, with the paths and URIs of its meshes, and the search of a mesh for the files that it names. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/formats/mesh_references.h"
#include "server/formats/urdf.h"
#include "tests/fuzz/support/fuzz.h"

/* Nothing outside it can be read. */
static const char *robot_folder(void) {
    static char *folder;
    if (!folder)
        folder = realpath("tests/fuzz/files", NULL);
    REQUIRE(folder, "run this from the project's root");
    return folder;
}

static void search_as_mesh(const sinew_buffer *bytes) {
    static const char *const names[] = {".obj", ".mtl", ".dae"};
    const sinew_mesh_kind *found = sinew_mesh_kind_in(bytes);
    REQUIRE(!found || found->is_mesh, "bytes are taken for a %s", found->extension);
    sinew_arena arena = {0};
    sinew_list paths = {0};
    for (size_t i = 0; i < SINEW_COUNT(names); i++)
        sinew_mesh_references(sinew_mesh_kind_of(names[i]), bytes, 100, &arena, &paths);
    for (size_t i = 0; i < paths.count; i++)
        REQUIRE(*(const char *)paths.items[i] != '/', "a mesh names an absolute path");
    sinew_list_free(&paths);
    sinew_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_buffer text = {0};
    sinew_buffer_add(&text, data, size);
    search_as_mesh(&text);

    sinew_origin origin = {robot_folder(), .size = size};
    sinew_rig_source source = {0};
    sinew_error err = {0};
    bool read = sinew_urdf_read(&text, &origin, &source, &err);
    sinew_origin_free(&origin);
    sinew_buffer_free(&text);
    fuzz_use_source(read, &source, &err);
    return 0;
}
