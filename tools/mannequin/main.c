/* Generates the built-in mannequin as a GLB: the same bytes on every run. */
#include <stdio.h>

#include "protocol/memory.h"
#include "tools/mannequin/export.h"
#include "tools/mannequin/paint.h"

static const clip *const CLIPS[] = {&CLIP_IDLE, &CLIP_WALK, &CLIP_RUN};

static void generate(sinew_buffer *out) {
    skeleton rig;
    skeleton_build(&rig);
    body shape;
    body_build(&shape, &rig);

    mesh skin = {0};
    mesh_polygonize(&skin, &shape);
    mesh_remesh(&skin, &shape);
    paint_mesh(&skin, &shape);

    glb file = glb_start();
    export_figure(&file, &shape, &skin);
    for (size_t i = 0; i < SINEW_COUNT(CLIPS); i++)
        export_clip(&file, &rig, CLIPS[i]);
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
    if (argc != 2) {
        fputs("usage: generate FILE.glb\n", stderr);
        return 2;
    }
    sinew_buffer bytes = {0};
    generate(&bytes);
    bool saved = save(argv[1], &bytes);
    if (!saved)
        perror(argv[1]);
    sinew_buffer_free(&bytes);
    return saved ? 0 : 1;
}
