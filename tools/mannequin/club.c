/* A juggling club, for a hand to carry. It is turned on a lathe about +Y, with its grip at the origin. */
#include "tools/mannequin/models.h"

enum {
    BODY,
    HANDLE,
    BAND,
    COLOURS
};

enum {
    AROUND = 32,
    RINGS = 105
};

static const float BOTTOM = -0.08f;
static const float TOP = 0.44f;

/* The radius at each height. */
static const curve_key PROFILE[] = {
    {-0.08f, 0},     {-0.075f, 0.016f}, {-0.06f, 0.019f}, {-0.045f, 0.012f}, {0.12f, 0.015f},
    {0.16f, 0.02f},  {0.24f, 0.038f},   {0.27f, 0.042f},  {0.3f, 0.042f},    {0.34f, 0.038f},
    {0.42f, 0.023f}, {0.435f, 0.019f},  {0.44f, 0},
};

/* In straight lines, as a spline would overshoot at the knob. */
static float radius_at(float height) {
    const curve_key *above = PROFILE + 1;
    while (above->at < height && above->at < TOP)
        above++;
    return glm_lerpc(above[-1].value, above->value, glm_percent(above[-1].at, above->at, height));
}

static float height_of(int ring) {
    return glm_lerp(BOTTOM, TOP, (float)ring / (RINGS - 1));
}

static int colour_at(float height) {
    if (height < -0.05f || height > 0.42f || (height > 0.14f && height < 0.16f))
        return HANDLE;
    return height > 0.24f && height < 0.34f ? BAND : BODY;
}

static void add_ring(mesh *made, int ring) {
    float below = height_of(ring - 2);
    float above = height_of(ring + 2);
    float flare = (radius_at(above) - radius_at(below)) / (above - below);
    for (int i = 0; i < AROUND; i++) {
        vec3s outward = glms_quat_rotatev(rotation_about(AXIS_Y, 360.0f * (float)i / AROUND), AXIS_Z);
        vec3s position = moved(point(0, height_of(ring), 0), outward, radius_at(height_of(ring)));
        vec3s normal = glms_vec3_normalize(moved(outward, AXIS_Y, -flare));
        mesh_add_vertex(made, (mesh_vertex){position, normal, {{0}, {1}}});
    }
}

/* The first and last rings are points, so each has only one of the two triangles. */
static void join_to_next(mesh *made, int ring) {
    int colour = colour_at((height_of(ring) + height_of(ring + 1)) / 2);
    for (int i = 0; i < AROUND; i++) {
        int corner = ring * AROUND + i;
        int beside = ring * AROUND + (i + 1) % AROUND;
        if (ring > 0)
            mesh_add_triangle(made, corner, beside, beside + AROUND, colour);
        if (ring < RINGS - 2)
            mesh_add_triangle(made, corner, beside + AROUND, corner + AROUND, colour);
    }
}

void make_club(sinew_glb_builder *file) {
    mesh made = {0};
    for (int ring = 0; ring < RINGS; ring++)
        add_ring(&made, ring);
    for (int ring = 0; ring < RINGS - 1; ring++)
        join_to_next(&made, ring);

    const skeleton_bone grip = {{glms_quat_identity()}, "grip", -1};
    const paint_material colours[COLOURS] = {
        [BODY] = {"body", {0.85f, 0.6f, 0.08f, 1}, 0.35f},
        [HANDLE] = MATERIALS[MATERIAL_SUIT],
        [BAND] = {"band", {0.72f, 0.07f, 0.05f, 1}, 0.35f},
    };
    export_model(file, &(model){"club", &grip, 1, &made, colours, COLOURS});
    mesh_free(&made);
}
