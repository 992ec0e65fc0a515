/* Meshes and their morph targets. assimp gives every corner a vertex of its own, and its step that joins them again
 * overlooks their weights, so they are joined here. */
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/assimp_scene.h"

/* With no padding, as vertices are compared by their bytes. */
typedef struct vertex {
    float position[3];
    float normal[3];
    float uv[2];
    float colour[4];
    sinew_assimp_influences bound;
    uint64_t morphs; /* a hash of where the targets take it */
} vertex;

/* One of assimp's meshes, on its way to being a primitive. */
typedef struct primitive {
    sinew_assimp_scene *s;
    const struct aiMesh *mesh;
    mat4 to_node;
    mat3 normals_to_node;
    vertex *vertices; /* as the mesh has them */
    unsigned *kept;   /* for each vertex of the primitive, which of those it is */
    size_t kept_count;
    cJSON *json;
} primitive;

static const sinew_glb_layout positions = {SINEW_GLB_FLOAT, 3, SINEW_GLB_VERTICES, .bounded = true};
static const sinew_glb_layout normals = {SINEW_GLB_FLOAT, 3, SINEW_GLB_VERTICES};

static float finite_or_zero(float value) {
    return isfinite(value) ? value : 0;
}

static void place_point(primitive *p, struct aiVector3D point, float out[3]) {
    glm_mat4_mulv3(p->to_node, (vec3){point.x, point.y, point.z}, 1, out);
    if (!glm_vec3_isvalid(out))
        p->s->unbounded = p->mesh;
}

static void place_normal(primitive *p, struct aiVector3D normal, float out[3]) {
    glm_mat3_mulv(p->normals_to_node, (vec3){normal.x, normal.y, normal.z}, out);
    float length = sinew_normalise(out);
    if (!isfinite(length) || length == 0)
        glm_vec3_copy(GLM_YUP, out);
}

/* An FBX channel may have in-between shapes, which share its name. The last is the full one. */
static bool is_target(const sinew_assimp_scene *s, const struct aiMesh *mesh, unsigned shape) {
    return s->format != SINEW_CONVERT_FBX || shape + 1 == mesh->mNumAnimMeshes ||
           strcmp(mesh->mAnimMeshes[shape]->mName.data, mesh->mAnimMeshes[shape + 1]->mName.data) != 0;
}

static bool covers(const struct aiAnimMesh *shape, const struct aiMesh *mesh) {
    return shape->mVertices && shape->mNumVertices == mesh->mNumVertices;
}

static uint64_t hash_morphs(const struct aiMesh *mesh, unsigned v) {
    uint64_t hash = 0;
    for (unsigned shape = 0; shape < mesh->mNumAnimMeshes; shape++) {
        uint32_t words[3] = {0};
        if (covers(mesh->mAnimMeshes[shape], mesh))
            memcpy(words, &mesh->mAnimMeshes[shape]->mVertices[v], sizeof words);
        for (int i = 0; i < 3; i++)
            hash = ((hash ^ hash >> 32) + words[i]) * 0x9E3779B97F4A7C15u;
    }
    return hash;
}

static void gather_vertices(primitive *p, const sinew_assimp_influences *bound) {
    const struct aiMesh *mesh = p->mesh;
    p->vertices = sinew_alloc(mesh->mNumVertices, sizeof *p->vertices);
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        vertex *out = &p->vertices[v];
        place_point(p, mesh->mVertices[v], out->position);
        if (mesh->mNormals)
            place_normal(p, mesh->mNormals[v], out->normal);
        if (mesh->mTextureCoords[0]) {
            out->uv[0] = finite_or_zero(mesh->mTextureCoords[0][v].x);
            out->uv[1] = 1 - finite_or_zero(mesh->mTextureCoords[0][v].y); /* glTF's run down the image */
        }
        if (mesh->mColors[0])
            memcpy(out->colour, &mesh->mColors[0][v], sizeof out->colour);
        for (int i = 0; i < 4; i++)
            out->colour[i] = glm_clamp_zo(finite_or_zero(out->colour[i]));
        if (bound)
            out->bound = bound[v];
        out->morphs = hash_morphs(mesh, v);
    }
}

/* Points and lines are left out. */
static bool is_triangle(const struct aiMesh *mesh, const struct aiFace *face) {
    return face->mNumIndices == 3 && face->mIndices[0] < mesh->mNumVertices && face->mIndices[1] < mesh->mNumVertices &&
           face->mIndices[2] < mesh->mNumVertices;
}

static bool has_triangles(const struct aiMesh *mesh) {
    for (unsigned f = 0; f < mesh->mNumFaces; f++)
        if (is_triangle(mesh, &mesh->mFaces[f]))
            return true;
    return false;
}

static void add_indices(primitive *p) {
    const struct aiMesh *mesh = p->mesh;
    bool mirrored = glm_mat4_det(p->to_node) < 0;
    sinew_buffer data = {0};
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        const unsigned *corners = mesh->mFaces[f].mIndices;
        if (is_triangle(mesh, &mesh->mFaces[f]))
            sinew_buffer_add(&data, (unsigned[]){corners[0], corners[1 + mirrored], corners[2 - mirrored]},
                             3 * sizeof *corners);
    }
    unsigned *indices = (unsigned *)data.data;
    size_t count = data.size / sizeof *indices;
    unsigned *joined = sinew_alloc(mesh->mNumVertices, sizeof *joined);
    p->kept_count =
        meshopt_generateVertexRemap(joined, indices, count, p->vertices, mesh->mNumVertices, sizeof(vertex));
    p->kept = sinew_alloc(p->kept_count, sizeof *p->kept);
    for (size_t i = 0; i < count; i++) {
        p->kept[joined[indices[i]]] = indices[i];
        indices[i] = joined[indices[i]];
    }
    free(joined);
    sinew_glb_layout layout = {SINEW_GLB_INT, 1, SINEW_GLB_INDICES};
    cJSON_AddNumberToObject(p->json, "indices", sinew_glb_add_accessor(&p->s->glb, &data, layout));
}

static void add_attribute(primitive *p, cJSON *attributes, const char *name, size_t offset, sinew_glb_layout layout) {
    size_t size = layout.width * (layout.component == SINEW_GLB_SHORT ? sizeof(uint16_t) : sizeof(float));
    sinew_buffer data = {0};
    for (size_t v = 0; v < p->kept_count; v++)
        sinew_buffer_add(&data, (const char *)&p->vertices[p->kept[v]] + offset, size);
    cJSON_AddNumberToObject(attributes, name, sinew_glb_add_accessor(&p->s->glb, &data, layout));
}

static void add_attributes(primitive *p) {
    const sinew_glb_layout pairs = {SINEW_GLB_FLOAT, 2, SINEW_GLB_VERTICES};
    const sinew_glb_layout fours = {SINEW_GLB_FLOAT, 4, SINEW_GLB_VERTICES};
    const sinew_glb_layout joints = {SINEW_GLB_SHORT, 4, SINEW_GLB_VERTICES};
    bool is_textured = p->s->is_textured[p->mesh->mMaterialIndex];
    bool uses_set[2] = {false, false};
    for (size_t v = 0; v < p->kept_count; v++)
        for (size_t set = 0; set < 2; set++)
            uses_set[set] |= p->vertices[p->kept[v]].bound.weights[4 * set] > 0;

    cJSON *attributes = cJSON_AddObjectToObject(p->json, "attributes");
    add_attribute(p, attributes, "POSITION", offsetof(vertex, position), positions);
    if (p->mesh->mNormals)
        add_attribute(p, attributes, "NORMAL", offsetof(vertex, normal), normals);
    if (is_textured || p->mesh->mTextureCoords[0])
        add_attribute(p, attributes, "TEXCOORD_0", offsetof(vertex, uv), pairs);
    /* Under a texture they are as a rule masks for a game's shaders, and no colours. */
    if (!is_textured && p->mesh->mColors[0])
        add_attribute(p, attributes, "COLOR_0", offsetof(vertex, colour), fours);
    if (uses_set[0]) {
        add_attribute(p, attributes, "JOINTS_0", offsetof(vertex, bound.joints), joints);
        add_attribute(p, attributes, "WEIGHTS_0", offsetof(vertex, bound.weights), fours);
    }
    if (uses_set[1]) {
        add_attribute(p, attributes, "JOINTS_1", offsetof(vertex, bound.joints[4]), joints);
        add_attribute(p, attributes, "WEIGHTS_1", offsetof(vertex, bound.weights[4]), fours);
    }
}

/* assimp has the whole shape, and glTF its difference from the mesh. */
static void add_target(primitive *p, const struct aiAnimMesh *shape) {
    sinew_buffer moves = {0};
    sinew_buffer turns = {0};
    for (size_t v = 0; v < p->kept_count; v++) {
        vertex *base = &p->vertices[p->kept[v]];
        vertex morphed = *base;
        if (covers(shape, p->mesh))
            place_point(p, shape->mVertices[p->kept[v]], morphed.position);
        if (covers(shape, p->mesh) && shape->mNormals)
            place_normal(p, shape->mNormals[p->kept[v]], morphed.normal);
        glm_vec3_sub(morphed.position, base->position, sinew_buffer_extend(&moves, sizeof(vec3)));
        glm_vec3_sub(morphed.normal, base->normal, sinew_buffer_extend(&turns, sizeof(vec3)));
    }
    cJSON *target = sinew_glb_append(p->json, "targets");
    cJSON_AddNumberToObject(target, "POSITION", sinew_glb_add_accessor(&p->s->glb, &moves, positions));
    if (p->mesh->mNormals)
        cJSON_AddNumberToObject(target, "NORMAL", sinew_glb_add_accessor(&p->s->glb, &turns, normals));
    sinew_buffer_free(&turns);
}

static void add_primitive(sinew_assimp_scene *s, sinew_assimp_node *node, cJSON *json, const struct aiMesh *mesh,
                          sinew_assimp_skin *skin) {
    primitive p = {.s = s, .mesh = mesh, .json = sinew_glb_append(json, "primitives")};
    glm_scale_make(p.to_node, (vec3){node->unit, node->unit, node->unit});
    glm_mat4_mul(p.to_node, node->geometric, p.to_node);
    if (!sinew_invert_axes(node->geometric, p.normals_to_node))
        glm_mat3_identity(p.normals_to_node);
    glm_mat3_transpose(p.normals_to_node);

    sinew_assimp_influences *bound = skin ? sinew_assimp_bind(s, skin, mesh) : NULL;
    gather_vertices(&p, bound);
    add_indices(&p);
    add_attributes(&p);
    for (unsigned shape = 0; shape < mesh->mNumAnimMeshes; shape++)
        if (is_target(s, mesh, shape))
            add_target(&p, mesh->mAnimMeshes[shape]);
    cJSON_AddNumberToObject(p.json, "material", mesh->mMaterialIndex);
    free(bound);
    free(p.vertices);
    free(p.kept);
}

static void name_targets(sinew_assimp_scene *s, sinew_assimp_node *node, cJSON *json, const struct aiMesh *mesh) {
    cJSON *names = cJSON_AddArrayToObject(cJSON_AddObjectToObject(json, "extras"), "targetNames");
    for (unsigned shape = 0; shape < mesh->mNumAnimMeshes; shape++) {
        if (!is_target(s, mesh, shape))
            continue;
        cJSON_AddItemToArray(names, cJSON_CreateString(mesh->mAnimMeshes[shape]->mName.data));
        node->morph_count++;
    }
}

typedef struct counts {
    int meshes;
    int skins;
} counts;

/* `parts` are assimp's meshes, one for each material. */
static void add_mesh(sinew_assimp_scene *s, sinew_assimp_node *node, const sinew_list *parts, counts *written) {
    const struct aiMesh *first = parts->items[0];
    cJSON *json = sinew_glb_append(s->glb.json, "meshes");
    cJSON_AddStringToObject(json, "name", first->mName.data);
    cJSON_AddNumberToObject(node->json, "mesh", written->meshes++);
    if (first->mNumAnimMeshes > 0)
        name_targets(s, node, json, first);

    bool is_skinned = false;
    for (size_t i = 0; i < parts->count; i++)
        is_skinned |= ((const struct aiMesh *)parts->items[i])->mNumBones > 0;
    sinew_assimp_skin skin = {.holder = node};
    for (size_t i = 0; i < parts->count; i++)
        add_primitive(s, node, json, parts->items[i], is_skinned ? &skin : NULL);
    if (is_skinned)
        sinew_assimp_write_skin(s, &skin, written->skins++);
}

static bool belong_together(const struct aiMesh *a, const struct aiMesh *b) {
    return strcmp(a->mName.data, b->mName.data) == 0 && a->mNumAnimMeshes == b->mNumAnimMeshes;
}

/* A node of glTF's has one mesh and one skin, so any further mesh gets a node of its own. */
static void add_meshes_of(sinew_assimp_scene *s, sinew_assimp_node *node, counts *written) {
    const struct aiNode *source = node->source;
    bool is_taken = false;
    for (unsigned next = 0; next < source->mNumMeshes;) {
        const struct aiMesh *first = s->scene->mMeshes[source->mMeshes[next]];
        sinew_list parts = {0};
        for (; next < source->mNumMeshes && belong_together(first, s->scene->mMeshes[source->mMeshes[next]]); next++)
            if (has_triangles(s->scene->mMeshes[source->mMeshes[next]]))
                sinew_list_add(&parts, s->scene->mMeshes[source->mMeshes[next]]);
        if (parts.count == 0)
            continue;
        sinew_assimp_node *holder = is_taken ? sinew_assimp_add_holder(s, node, first->mName.data) : node;
        is_taken = true;
        add_mesh(s, holder, &parts, written);
        if (holder->morph_count > 0 && !sinew_map_get(&s->morphing, source->mName.data))
            sinew_map_put(&s->morphing, source->mName.data, holder);
        sinew_list_free(&parts);
    }
}

void sinew_assimp_write_meshes(sinew_assimp_scene *s) {
    counts written = {0};
    size_t count = s->nodes.count;
    for (size_t i = 0; i < count; i++)
        add_meshes_of(s, s->nodes.items[i], &written);
}
