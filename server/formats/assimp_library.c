#include "server/formats/assimp_library.h"

#include <assimp/cfileio.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/map.h"

/* assimp picks its reader by the extension. */
static const char *const file_names[] = {
    [SINEW_CONVERT_FBX] = "model.fbx",
    [SINEW_CONVERT_COLLADA] = "model.dae",
    [SINEW_CONVERT_SMD] = "model.smd",
};

bool sinew_assimp_load(sinew_assimp_library *library, sinew_error *err) {
    void *handle = dlopen("libassimp.so.6", RTLD_NOW);
    if (!handle)
        handle = dlopen("libassimp.so.5", RTLD_NOW);
    if (!handle)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE,
                          "it takes the assimp library; install that (on Debian, libassimp5): %s", dlerror());
    *library = (sinew_assimp_library){
        .create_properties = dlsym(handle, "aiCreatePropertyStore"),
        .set_property = dlsym(handle, "aiSetImportPropertyInteger"),
        .import = dlsym(handle, "aiImportFileExWithProperties"),
        .last_error = dlsym(handle, "aiGetErrorString"),
        .material_floats = dlsym(handle, "aiGetMaterialFloatArray"),
        .material_text = dlsym(handle, "aiGetMaterialString"),
    };
    const char *missing = dlerror();
    return !missing || sinew_fail(err, SINEW_ERROR_BAD_FILE, "the assimp library is incomplete: %s", missing);
}

/* The one file that assimp sees. */
typedef struct memory_folder {
    struct aiFileIO calls;
    const char *name;
    sinew_span bytes;
} memory_folder;

typedef struct memory_file {
    struct aiFile calls;
    sinew_span bytes;
    size_t at;
} memory_file;

static size_t read_items(struct aiFile *calls, char *out, size_t size, size_t count) {
    memory_file *file = (memory_file *)calls;
    size_t left = size > 0 ? (file->bytes.size - file->at) / size : 0;
    if (count > left)
        count = left;
    memcpy(out, file->bytes.data + file->at, size * count);
    file->at += size * count;
    return count;
}

static size_t tell(struct aiFile *calls) {
    return ((memory_file *)calls)->at;
}

static size_t size_of(struct aiFile *calls) {
    return ((memory_file *)calls)->bytes.size;
}

static aiReturn seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    memory_file *file = (memory_file *)calls;
    size_t to = offset;
    if (origin == aiOrigin_CUR)
        to += file->at;
    else if (origin == aiOrigin_END)
        to += file->bytes.size;
    if (to > file->bytes.size)
        return aiReturn_FAILURE;
    file->at = to;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *calls, const char *name, const char *mode) {
    const memory_folder *folder = (const memory_folder *)calls;
    if (strcmp(name, folder->name) != 0 || mode[0] != 'r')
        return NULL;
    memory_file *file = sinew_alloc(1, sizeof *file);
    file->calls = (struct aiFile){.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek};
    file->bytes = folder->bytes;
    return &file->calls;
}

static void close_file(struct aiFileIO *calls, struct aiFile *file) {
    (void)calls;
    free(file);
}

static bool repeats_a_name(const struct aiNode *node, sinew_map *seen) {
    if (sinew_map_get(seen, node->mName.data))
        return true;
    sinew_map_put(seen, node->mName.data, (void *)node);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (repeats_a_name(node->mChildren[i], seen))
            return true;
    return false;
}

static bool has_unique_names(const struct aiScene *scene) {
    sinew_map seen = {0};
    bool unique = !repeats_a_name(scene->mRootNode, &seen);
    sinew_map_free(&seen);
    return unique;
}

const struct aiScene *sinew_assimp_import(const sinew_assimp_library *library, sinew_span file,
                                          sinew_convert_format format, sinew_error *err) {
    struct aiPropertyStore *properties = library->create_properties();
    library->set_property(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    library->set_property(properties, AI_CONFIG_IMPORT_SMD_LOAD_ANIMATION_LIST, false);
    library->set_property(properties, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    library->set_property(properties, AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, false);
    /* assimp's own folding of pivots loses their animation. */
    library->set_property(properties, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);

    const unsigned steps = aiProcess_Triangulate | aiProcess_GenSmoothNormals;
    memory_folder folder = {{.OpenProc = open_file, .CloseProc = close_file}, file_names[format], file};
    const struct aiScene *scene = library->import(folder.name, steps, &folder.calls, properties);
    if (scene && format == SINEW_CONVERT_COLLADA && !has_unique_names(scene)) {
        /* Skins and clips find their nodes by name, so the nodes go by their ids instead. */
        library->set_property(properties, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, false);
        scene = library->import(folder.name, steps, &folder.calls, properties);
    }
    if (!scene)
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "%s", library->last_error());
    return scene;
}
