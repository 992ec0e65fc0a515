#include "tools/mannequin/paint.h"

#include <stdlib.h>

#include "protocol/buffer.h"
#include "protocol/memory.h"

const paint_material MATERIALS[MATERIAL_COUNT] = {
    [MATERIAL_SHELL] = {"shell", {0.76f, 0.72f, 0.65f, 1}, 0.48f},
    [MATERIAL_SUIT] = {"suit", {0.045f, 0.135f, 0.165f, 1}, 0.62f},
    [MATERIAL_VISOR] = {"visor", {0.008f, 0.022f, 0.030f, 1}, 0.18f},
};

/* A region of the skin is a function of a point on the left side that is negative inside. */
typedef float region(const body *shape, vec3s at);

static float between(float low, float high, float at) {
    return glm_max(low - at, at - high);
}

static vec3s in_bone(const body *shape, int bone, vec3s at) {
    return frame_point(frame_inverse(shape->rig->bones[bone].rest), at);
}

/* From a collar that dips in front to a line under the jaw that rises to the nape. */
static float neck(vec3s at) {
    float collar = 1.458f - 0.34f * (at.z + 0.02f) + 5 * at.x * at.x;
    float jaw = 1.555f - 0.64f * at.z;
    return between(collar, jaw, at.y);
}

/* From the crest of the hips, dipping in front and to below the tail, to the arch of the ribs. */
static float waist(vec3s at) {
    float middle = ease(0.135f, -0.01f, at.x);
    float front = ease(-0.05f, 0.07f, at.z);
    float hips = 1.045f - middle * glm_lerp(0.135f, 0.05f, front);
    float ribs = 1.135f + middle * glm_lerp(0.025f, 0.085f, front);
    return glm_max(between(hips, ribs, at.y), at.x - 0.25f);
}

static float suit(const body *shape, vec3s at) {
    float glove = -GLOVE_CUFF - in_bone(shape, BONE_HAND, at).y;
    float hand = glm_max(glove, 0.3f - at.x);
    float shoe = at.y - 0.105f + 0.18f * at.z;
    float tail = glm_max(at.z + 0.135f, in_bone(shape, BONE_TAIL + 4, at).y - 0.02f);
    return glm_min(glm_min(neck(at), waist(at)), glm_min(glm_min(hand, shoe), tail));
}

/* A band across the eyes that narrows toward the temples. */
static float visor(const body *shape, vec3s at) {
    vec3s head = in_bone(shape, BONE_HEAD, at);
    float around = atan2f(head.x, head.z) / glm_rad(74);
    float middle = 0.056f + 0.014f * around * around;
    float up = (head.y - middle) / (0.031f - 0.011f * around * around);
    return 0.02f * (powf(powf(around, 3) + powf(fabsf(up), 2.6f), 0.3f) - 1);
}

typedef struct crossing {
    int inside, outside, vertex;
} crossing;

typedef struct cutter {
    const body *shape;
    region *area;
    mesh *skin;
    int *signs;             /* of each vertex that was there before the cut: -1 inside, 0 on the border, 1 outside */
    sinew_buffer crossings; /* few enough to search */
} cutter;

static float area_at(const cutter *cut, vec3s at) {
    return cut->area(cut->shape, point(fabsf(at.x), at.y, at.z));
}

/* Where the border crosses the edge between two vertices, and its `share` of the way from the first. */
static mesh_vertex find_border(const cutter *cut, int from, int to, float *share) {
    mesh_vertex a = cut->skin->vertices[from];
    mesh_vertex b = cut->skin->vertices[to];
    mesh_vertex found = a;
    *share = 0.5f;
    for (int halving = 2; halving < 14; halving++) {
        found.normal = glms_vec3_normalize(glms_vec3_lerp(a.normal, b.normal, *share));
        found.position = body_project(cut->shape, glms_vec3_lerp(a.position, b.position, *share), found.normal);
        bool further = (area_at(cut, found.position) < 0) == (cut->signs[from] < 0);
        *share += ldexpf(further ? 1 : -1, -halving);
    }
    found.normal = body_normal(cut->shape, found.position);
    return found;
}

/* Moves vertices that are close to the border onto it, as cutting beside them would leave slivers. */
static void snap_to_border(cutter *cut) {
    for (int t = 0; t < cut->skin->triangle_count; t++) {
        for (int i = 0; i < 3; i++) {
            int from = cut->skin->triangles[t].corners[i];
            int to = cut->skin->triangles[t].corners[(i + 1) % 3];
            if (cut->signs[from] * cut->signs[to] >= 0)
                continue;
            float share;
            mesh_vertex border = find_border(cut, from, to, &share);
            if (share < 0.2f) {
                cut->skin->vertices[from] = border;
                cut->signs[from] = 0;
            }
        }
    }
}

static int vertex_on_border(cutter *cut, int a, int b) {
    crossing wanted = cut->signs[a] < 0 ? (crossing){a, b, 0} : (crossing){b, a, 0};
    const crossing *known = (const crossing *)cut->crossings.data;
    for (size_t i = 0; i < cut->crossings.size / sizeof *known; i++)
        if (known[i].inside == wanted.inside && known[i].outside == wanted.outside)
            return known[i].vertex;
    float share;
    wanted.vertex = mesh_add_vertex(cut->skin, find_border(cut, a, b, &share));
    sinew_buffer_add(&cut->crossings, &wanted, sizeof wanted);
    return wanted.vertex;
}

/* Adds the part of a triangle that is on one side of the border. */
static void add_side(cutter *cut, const int corners[3], int sign, int material) {
    int outline[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int from = corners[i];
        int to = corners[(i + 1) % 3];
        if (cut->signs[from] != -sign)
            outline[count++] = from;
        if (cut->signs[from] * cut->signs[to] < 0)
            outline[count++] = vertex_on_border(cut, from, to);
    }
    for (int i = 2; i < count; i++)
        mesh_add_triangle(cut->skin, outline[0], outline[i - 1], outline[i], material);
}

static void paint_region(mesh *skin, const body *shape, region *area, int material) {
    cutter cut = {.shape = shape, .area = area, .skin = skin, .signs = sinew_alloc(skin->vertex_count, sizeof(int))};
    for (int v = 0; v < skin->vertex_count; v++)
        cut.signs[v] = area_at(&cut, skin->vertices[v].position) < 0 ? -1 : 1;
    snap_to_border(&cut);

    mesh uncut = {.triangles = skin->triangles, .triangle_count = skin->triangle_count};
    skin->triangles = NULL;
    skin->triangle_count = skin->triangle_capacity = 0;
    for (int t = 0; t < uncut.triangle_count; t++) {
        const int *corners = uncut.triangles[t].corners;
        add_side(&cut, corners, -1, material);
        /* A triangle with every corner on the border must be added only once. */
        if (cut.signs[corners[0]] || cut.signs[corners[1]] || cut.signs[corners[2]])
            add_side(&cut, corners, 1, uncut.triangles[t].material);
    }
    mesh_free(&uncut);
    sinew_buffer_free(&cut.crossings);
    free(cut.signs);
}

void paint_mesh(mesh *skin, const body *shape) {
    paint_region(skin, shape, suit, MATERIAL_SUIT);
    paint_region(skin, shape, visor, MATERIAL_VISOR);
}
