/* Generates a built-in model as a GLB: the same bytes on every run. */
#include <stdio.h>
#include <string.h>

#include "tools/mannequin/models.h"

typedef void model_maker(sinew_glb_builder *file, const body *shape, mesh *skin);

static void make_from_body(model_maker *make, sinew_glb_builder *file) {
    skeleton rig;
    skeleton_build(&rig);
    body shape;
    body_build(&shape, &rig);

    mesh skin = {0};
    mesh_polygonize(&skin, &shape);
    mesh_remesh(&skin, &shape);
    paint_mesh(&skin, &shape);

    make(file, &shape, &skin);
    mesh_free(&skin);
}

/* False if there is no such model. */
static bool make_named(const char *name, sinew_glb_builder *file) {
    if (strcmp(name, "mannequin") == 0)
        make_from_body(make_mannequin, file);
    else if (strcmp(name, "forearm") == 0)
        make_from_body(make_forearm, file);
    else if (strcmp(name, "club") == 0)
        make_club(file);
    else if (strcmp(name, "face") == 0)
        make_face(file);
    else
        return false;
    return true;
}

static bool save(const char *path, const sinew_buffer *bytes) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    sinew_glb_builder file = sinew_glb_start("sinew mannequin");
    bool made = argc == 3 && make_named(argv[1], &file);
    sinew_buffer bytes = {0};
    sinew_glb_finish(&file, &bytes);
    if (!made) {
        fputs("usage: generate mannequin|forearm|club|face FILE.glb\n", stderr);
        sinew_buffer_free(&bytes);
        return 2;
    }
    bool saved = save(argv[2], &bytes);
    if (!saved)
        perror(argv[2]);
    sinew_buffer_free(&bytes);
    return saved ? 0 : 1;
}
