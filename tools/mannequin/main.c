/* Generates a built-in model as a GLB: the same bytes on every run. */
#include <stdio.h>
#include <string.h>

#include "tools/mannequin/models.h"

typedef void model_maker(glb *file, const body *shape, mesh *skin);

static model_maker *find_maker(const char *name) {
    if (strcmp(name, "mannequin") == 0)
        return make_mannequin;
    if (strcmp(name, "club") == 0)
        return make_club;
    return strcmp(name, "forearm") == 0 ? make_forearm : NULL;
}

static void generate(model_maker *make, sinew_buffer *out) {
    skeleton rig;
    skeleton_build(&rig);
    body shape;
    body_build(&shape, &rig);

    mesh skin = {0};
    mesh_polygonize(&skin, &shape);
    mesh_remesh(&skin, &shape);
    paint_mesh(&skin, &shape);

    glb file = glb_start();
    make(&file, &shape, &skin);
    glb_finish(&file, out);
    mesh_free(&skin);
}

static bool save(const char *path, const sinew_buffer *bytes) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    model_maker *make = argc == 3 ? find_maker(argv[1]) : NULL;
    if (!make) {
        fputs("usage: generate mannequin|forearm|club FILE.glb\n", stderr);
        return 2;
    }
    sinew_buffer bytes = {0};
    generate(make, &bytes);
    bool saved = save(argv[2], &bytes);
    if (!saved)
        perror(argv[2]);
    sinew_buffer_free(&bytes);
    return saved ? 0 : 1;
}
