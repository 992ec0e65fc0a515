/* A model for showing the candy-wrapper pinch. Its sleeve is a fine grid of rings on the figure's own forearm, whose
 * weights pass evenly from the elbow through two twist bones to the hand. The glove is cut from the figure's skin. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "tools/mannequin/models.h"

enum {
    ELBOW,
    FIRST_TWIST,
    SECOND_TWIST,
    HAND,
    BONES
};

enum {
    PLAIN,
    GLOVE,
    STRIPE,
    COLOURS
};

enum {
    AROUND = 40,
    STRIPE_WIDTH = 4,
    SPAN_RINGS = 21, /* from one bone to the next; odd, so that no ring is shared equally */
    RINGS = HAND * SPAN_RINGS + 1,
    ROLL_FRAMES = 5 * CLIP_RATE,
};

static const float ROLL_DEGREES = 170;

typedef struct tailor {
    const body *shape;
    frame placed; /* the model's own space in the figure's: the elbow on the floor, and the palm facing +Z */
    float cuff;   /* the height at which the sleeve meets the glove */
    mesh made;
} tailor;

static mesh_vertex taken_from_figure(const tailor *work, vec3s position, vec3s normal, influences bound) {
    frame back = frame_inverse(work->placed);
    return (mesh_vertex){frame_point(back, position), glms_vec3_normalize(frame_direction(back, normal)), bound};
}

/* Whole 1024ths add up exactly. */
static influences weigh_ring(int ring) {
    int below = ring / SPAN_RINGS;
    float above = roundf(1024.0f * (float)(ring % SPAN_RINGS) / SPAN_RINGS) / 1024;
    if (above > 0.5f)
        return (influences){{below + 1, below}, {above, 1 - above}};
    return (influences){{below, above > 0 ? below + 1 : 0}, {1 - above, above}};
}

/* Where a ray from inside the arm meets its skin, in the figure's space. */
static vec3s find_skin(const tailor *work, vec3s inside, vec3s outward) {
    float distance = 0;
    for (int halving = 0; halving < 18; halving++) {
        float further = distance + ldexpf(0.03f, -halving);
        if (body_distance(work->shape, moved(inside, outward, further)) < 0)
            distance = further;
    }
    return moved(inside, outward, distance);
}

static void add_ring(tailor *work, int ring) {
    vec3s centre = frame_point(work->placed, point(0, work->cuff * (float)ring / (RINGS - 1), 0));
    for (int i = 0; i < AROUND; i++) {
        vec3s outward = glms_quat_rotatev(rotation_about(AXIS_Y, 360.0f * (float)i / AROUND), AXIS_Z);
        vec3s at = find_skin(work, centre, frame_direction(work->placed, outward));
        mesh_add_vertex(&work->made, taken_from_figure(work, at, body_normal(work->shape, at), weigh_ring(ring)));
    }
}

static int sleeve_vertex(int ring, int around) {
    return ring * AROUND + around % AROUND;
}

/* `facing` is 1 for the top, and -1 for the bottom. */
static void close_ring(mesh *made, int ring, int facing) {
    mesh_vertex middle = made->vertices[sleeve_vertex(ring, 0)];
    middle.position = point(0, middle.position.y, 0);
    middle.normal = point(0, (float)facing, 0);
    int hub = mesh_add_vertex(made, middle);
    for (int i = 1; i <= AROUND; i++)
        mesh_add_triangle(made, hub, sleeve_vertex(ring, i), sleeve_vertex(ring, i + facing), GLOVE);
}

static void add_sleeve(tailor *work) {
    for (int ring = 0; ring < RINGS; ring++)
        add_ring(work, ring);
    for (int ring = 0; ring < RINGS - 1; ring++) {
        for (int i = 0; i < AROUND; i++) {
            int colour = i / STRIPE_WIDTH % 2 ? STRIPE : PLAIN;
            int corner = sleeve_vertex(ring, i);
            int opposite = sleeve_vertex(ring + 1, i + 1);
            mesh_add_triangle(&work->made, corner, sleeve_vertex(ring, i + 1), opposite, colour);
            mesh_add_triangle(&work->made, corner, opposite, sleeve_vertex(ring + 1, i), colour);
        }
    }
    close_ring(&work->made, 0, -1);
    close_ring(&work->made, RINGS - 1, 1);
}

static void add_glove(tailor *work, const mesh *skin) {
    int *copies = sinew_alloc(skin->vertex_count, sizeof *copies); /* 0 until it is copied, as the sleeve has that */
    for (int t = 0; t < skin->triangle_count; t++) {
        const int *corners = skin->triangles[t].corners;
        bool far_left = skin->vertices[corners[0]].position.x > work->placed.origin.x;
        if (skin->triangles[t].material != MATERIAL_SUIT || !far_left)
            continue;
        for (int i = 0; i < 3; i++) {
            const mesh_vertex *vertex = &skin->vertices[corners[i]];
            if (copies[corners[i]] == 0) {
                mesh_vertex copy = taken_from_figure(work, vertex->position, vertex->normal, (influences){{HAND}, {1}});
                copies[corners[i]] = mesh_add_vertex(&work->made, copy);
            }
        }
        mesh_add_triangle(&work->made, copies[corners[0]], copies[corners[1]], copies[corners[2]], GLOVE);
    }
    free(copies);
}

/* Turns, holds, and turns back. It keys the hand alone, so the twist bones stay still unless a solver turns them. */
static void add_roll(sinew_glb_builder *file) {
    frame keys[ROLL_FRAMES + 1];
    for (int key = 0; key <= ROLL_FRAMES; key++) {
        float seconds = (float)key / CLIP_RATE;
        float share = glm_min(ease(0, 2, seconds), ease(5, 3, seconds));
        keys[key] = (frame){rotation_about(AXIS_Y, ROLL_DEGREES * share)};
    }
    animation roll = export_animation(file, "roll", ROLL_FRAMES + 1);
    export_rotations(&roll, HAND, keys);
}

static frame at_height(float height) {
    return (frame){glms_quat_identity(), point(0, height, 0)};
}

void make_forearm(sinew_glb_builder *file, const body *shape, mesh *skin) {
    const skeleton_bone *original = &shape->rig->bones[BONE_LOWER_ARM];
    tailor work = {
        .shape = shape,
        .placed = frame_compose(original->rest, (frame){rotation_about(AXIS_Y, 90)}),
        .cuff = original->length - GLOVE_CUFF,
    };
    add_sleeve(&work);
    add_glove(&work, skin);

    const skeleton_bone bones[BONES] = {
        [ELBOW] = {at_height(0), "lowerArm", -1},
        [FIRST_TWIST] = {at_height(work.cuff / 3), "twist1", ELBOW},
        [SECOND_TWIST] = {at_height(2 * work.cuff / 3), "twist2", ELBOW},
        [HAND] = {at_height(original->length), "hand", ELBOW},
    };
    const paint_material colours[COLOURS] = {
        [PLAIN] = MATERIALS[MATERIAL_SHELL],
        [GLOVE] = MATERIALS[MATERIAL_SUIT],
        [STRIPE] = {"stripe", {0.72f, 0.07f, 0.05f, 1}, 0.48f},
    };
    export_model(file, &(model){"forearm", bones, BONES, &work.made, colours, COLOURS});
    add_roll(file);
    mesh_free(&work.made);
}
