/* A model for showing morphs: a head on a stand, with no skin. Each piece of the face is a primitive of one mesh. */
#include "protocol/memory.h"
#include "tools/mannequin/face_clips.h"
#include "tools/mannequin/face_shape.h"
#include "tools/mannequin/models.h"

enum {
    NODE_STAND,
    NODE_HEAD
};

enum {
    SKIN,
    DARK,
    TEAL,
    ROSE,
    WHITE,
    COLOURS
};

static const paint_material PAINTS[COLOURS] = {
    [SKIN] = {"skin", {0.80f, 0.62f, 0.42f, 1}, 0.55f},
    [DARK] = {"dark", {0.012f, 0.016f, 0.022f, 1}, 0.7f},
    [TEAL] = {"teal", {0.045f, 0.135f, 0.165f, 1}, 0.6f},
    [ROSE] = {"rose", {0.80f, 0.30f, 0.24f, 1}, 0.6f},
    [WHITE] = {"white", {1, 1, 1, 1}, 0.4f},
};

static const int PAINT_OF[FACE_FEATURES] = {
    [FACE_HEAD] = SKIN, [FACE_NOSE] = SKIN,   [FACE_MOUTH] = DARK, [FACE_TONGUE] = ROSE,
    [FACE_EYE] = DARK,  [FACE_GLINT] = WHITE, [FACE_BROW] = TEAL,  [FACE_CHEEK] = ROSE,
};

static const char *const MORPH_NAMES[FACE_MORPHS] = {
    [FACE_SMILE] = "smile", [FACE_SAD] = "sad",   [FACE_ANGRY] = "angry",          [FACE_SURPRISED] = "surprised",
    [FACE_OPEN] = "open",   [FACE_PUFF] = "puff", [FACE_LEFT_BLINK] = "leftBlink", [FACE_RIGHT_BLINK] = "rightBlink",
};

static const float HEAD_HEIGHT = 0.175f;

/* Rings of vertices round +Z, from that pole to `reach` radians away. */
typedef struct grid {
    int rings, around;
    float reach;
    int indices; /* its accessors, once they are made; `zeros` is for the morphs that leave a piece alone */
    int zeros;
} grid;

typedef struct surface {
    sinew_buffer positions, normals;
} surface;

static vec3s direction_of(const grid *shape, int vertex) {
    int ring = vertex / shape->around;
    float from_pole = shape->reach * (float)ring / (float)(shape->rings - 1);
    float turn = 2 * GLM_PIf * (float)(vertex % shape->around) / (float)shape->around;
    return point(sinf(from_pole) * cosf(turn), sinf(from_pole) * sinf(turn), cosf(from_pole));
}

static int add_vectors(sinew_glb_builder *file, sinew_buffer *vectors) {
    return sinew_glb_add_accessor(file, vectors,
                                  (sinew_glb_layout){SINEW_GLB_FLOAT, 3, SINEW_GLB_VERTICES, .bounded = true});
}

static grid add_grid(sinew_glb_builder *file, int rings, int around, float reach) {
    sinew_buffer indices = {0};
    sinew_buffer zeros = {0};
    for (int here = 0; here < rings * around; here++) {
        int next = here - here % around + (here + 1) % around;
        uint16_t corners[] = {here, here + around, next + around, here, next + around, next};
        if (here < (rings - 1) * around)
            sinew_buffer_add(&indices, corners, sizeof corners);
        sinew_buffer_add(&zeros, &(vec3s){0}, sizeof(vec3s));
    }
    grid added = {rings, around, reach};
    added.indices = sinew_glb_add_accessor(file, &indices, (sinew_glb_layout){SINEW_GLB_SHORT, 1, SINEW_GLB_INDICES});
    added.zeros = add_vectors(file, &zeros);
    return added;
}

static vec3s slope_along(face_piece piece, face_morph morph, vec3s direction, vec3s tangent) {
    static const float step = 0.02f;
    return glms_vec3_sub(face_point(piece, morph, glms_vec3_normalize(moved(direction, tangent, step))),
                         face_point(piece, morph, glms_vec3_normalize(moved(direction, tangent, -step))));
}

static vec3s normal_at(face_piece piece, face_morph morph, vec3s direction) {
    vec3s across = glms_vec3_normalize(glms_vec3_cross(direction, fabsf(direction.x) < 0.5f ? AXIS_X : AXIS_Y));
    vec3s along = glms_vec3_cross(direction, across);
    return glms_vec3_normalize(glms_vec3_cross(glms_vec3_normalize(slope_along(piece, morph, direction, across)),
                                               glms_vec3_normalize(slope_along(piece, morph, direction, along))));
}

static cJSON *add_attributes(sinew_glb_builder *file, surface *made) {
    cJSON *attributes = cJSON_CreateObject();
    cJSON_AddNumberToObject(attributes, "POSITION", add_vectors(file, &made->positions));
    cJSON_AddNumberToObject(attributes, "NORMAL", add_vectors(file, &made->normals));
    return attributes;
}

static void add_vertex(surface *to, vec3s position, vec3s normal) {
    sinew_buffer_add(&to->positions, &position, sizeof position);
    sinew_buffer_add(&to->normals, &normal, sizeof normal);
}

static bool moves(const grid *shape, face_piece piece, face_morph morph) {
    for (int vertex = 0; vertex < shape->rings * shape->around; vertex++) {
        vec3s at = direction_of(shape, vertex);
        if (!glms_vec3_eqv(face_point(piece, morph, at), face_point(piece, FACE_AT_REST, at)))
            return true;
    }
    return false;
}

static cJSON *add_target(sinew_glb_builder *file, const grid *shape, face_piece piece, face_morph morph) {
    if (!moves(shape, piece, morph)) {
        cJSON *still = cJSON_CreateObject();
        cJSON_AddNumberToObject(still, "POSITION", shape->zeros);
        cJSON_AddNumberToObject(still, "NORMAL", shape->zeros);
        return still;
    }
    surface change = {0};
    for (int vertex = 0; vertex < shape->rings * shape->around; vertex++) {
        vec3s at = direction_of(shape, vertex);
        add_vertex(&change, glms_vec3_sub(face_point(piece, morph, at), face_point(piece, FACE_AT_REST, at)),
                   glms_vec3_sub(normal_at(piece, morph, at), normal_at(piece, FACE_AT_REST, at)));
    }
    return add_attributes(file, &change);
}

static cJSON *add_primitive(sinew_glb_builder *file, cJSON *mesh_json, const grid *shape, surface *made, int paint) {
    cJSON *primitive = sinew_glb_append(mesh_json, "primitives");
    cJSON_AddItemToObject(primitive, "attributes", add_attributes(file, made));
    cJSON_AddNumberToObject(primitive, "indices", shape->indices);
    cJSON_AddNumberToObject(primitive, "material", paint);
    return primitive;
}

static void add_piece(sinew_glb_builder *file, cJSON *mesh_json, const grid *shape, face_piece piece) {
    surface rest = {0};
    for (int vertex = 0; vertex < shape->rings * shape->around; vertex++) {
        vec3s at = direction_of(shape, vertex);
        add_vertex(&rest, face_point(piece, FACE_AT_REST, at), normal_at(piece, FACE_AT_REST, at));
    }
    cJSON *primitive = add_primitive(file, mesh_json, shape, &rest, PAINT_OF[piece.feature]);
    cJSON *targets = cJSON_AddArrayToObject(primitive, "targets");
    for (int morph = 0; morph < FACE_MORPHS; morph++)
        cJSON_AddItemToArray(targets, add_target(file, shape, piece, morph));
}

/* A dome on the floor, which stands in for the shoulders. */
static void add_stand(sinew_glb_builder *file, const grid *dome) {
    const vec3s radii = point(0.1f, 0.078f, 0.07f);
    surface made = {0};
    for (int vertex = 0; vertex < dome->rings * dome->around; vertex++) {
        vec3s at = direction_of(dome, vertex);
        vec3s upright = point(at.x, at.z, -at.y);
        add_vertex(&made, glms_vec3_mul(upright, radii), glms_vec3_normalize(glms_vec3_div(upright, radii)));
    }
    add_primitive(file, sinew_glb_append(file->json, "meshes"), dome, &made, TEAL);

    cJSON *node = sinew_glb_append(file->json, "nodes");
    cJSON_AddStringToObject(node, "name", "stand");
    cJSON_AddNumberToObject(node, "mesh", NODE_STAND);
    cJSON_AddItemToObject(node, "children", cJSON_CreateIntArray((int[]){NODE_HEAD}, 1));
}

static void add_head(sinew_glb_builder *file, const grid *ball, const grid *dome) {
    cJSON *mesh_json = sinew_glb_append(file->json, "meshes");
    for (int feature = 0; feature < FACE_FEATURES; feature++) {
        add_piece(file, mesh_json, feature == FACE_HEAD ? ball : dome, (face_piece){feature, 1});
        if (feature >= FACE_EYE)
            add_piece(file, mesh_json, dome, (face_piece){feature, -1});
    }
    cJSON_AddItemToObject(cJSON_AddObjectToObject(mesh_json, "extras"), "targetNames",
                          cJSON_CreateStringArray(MORPH_NAMES, FACE_MORPHS));

    cJSON *node = sinew_glb_append(file->json, "nodes");
    cJSON_AddStringToObject(node, "name", "head");
    cJSON_AddNumberToObject(node, "mesh", NODE_HEAD);
    sinew_glb_add_floats(node, "translation", point(0, HEAD_HEIGHT, 0).raw, 3);
}

void make_face(sinew_glb_builder *file) {
    for (int paint = 0; paint < COLOURS; paint++)
        export_material(file, &PAINTS[paint]);
    grid ball = add_grid(file, 33, 48, GLM_PIf);
    grid dome = add_grid(file, 7, 28, GLM_PI_2f);
    add_stand(file, &dome);
    add_head(file, &ball, &dome);
    cJSON_AddItemToObject(sinew_glb_append(file->json, "scenes"), "nodes",
                          cJSON_CreateIntArray((int[]){NODE_STAND}, 1));
    cJSON_AddNumberToObject(file->json, "scene", 0);
    face_add_clips(file, NODE_HEAD);
}
