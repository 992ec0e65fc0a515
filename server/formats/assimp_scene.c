#include "server/formats/assimp_scene.h"

bool sinew_assimp_write(const sinew_assimp_library *library, sinew_span file, sinew_convert_format format,
                        sinew_buffer *glb, sinew_error *err) {
    const struct aiScene *scene = sinew_assimp_import(library, file, format, err);
    if (!scene)
        return false;
    sinew_assimp_scene s = {.library = library, .scene = scene, .format = format, .file = file};
    s.glb = sinew_glb_start("sinew, through assimp");
    sinew_assimp_write_nodes(&s);
    if (s.nodes.count == 0) {
        sinew_glb_builder_free(&s.glb);
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it holds no bone and no mesh");
    }
    sinew_assimp_write_materials(&s);
    sinew_assimp_write_meshes(&s);
    if (s.unbounded) {
        sinew_glb_builder_free(&s.glb);
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the mesh \"%s\" has a vertex that is not finite",
                          s.unbounded->mName.data);
    }
    sinew_assimp_write_clips(&s);
    sinew_assimp_write_tops(&s);
    sinew_glb_finish(&s.glb, glb);
    return true;
}
