/* The tree of nodes, in metres and with +Y up. No node is added for that: lengths are scaled throughout, and the nodes
 * at the top are turned. So a clip and its model agree on every local frame, whatever units and axes each was saved in.
 */
#include <string.h>

#include "protocol/json.h"
#include "protocol/memory.h"
#include "server/formats/assimp_scene.h"
#include "server/formats/file.h"

#define LINK_MARK "_$AssimpFbx$_"
#define INHERIT_NO_SCALE 2 /* FBX's code for what Maya calls segment scale compensation */
#define INCH 0.0254f
#define CENTIMETRE 0.01f

void sinew_assimp_matrix(const struct aiMatrix4x4 *from, mat4 to) {
    _Static_assert(sizeof *from == sizeof(mat4), "assimp is built for floats");
    memcpy(to, from, sizeof *from);
    glm_mat4_transpose(to);
}

const char *sinew_assimp_link_kind(const struct aiNode *link) {
    const char *mark = strstr(link->mName.data, LINK_MARK);
    return mark ? mark + strlen(LINK_MARK) : NULL;
}

static double setting(const struct aiMetadata *settings, const char *key, double otherwise) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return otherwise;
}

/* FBX says which of its axes point right, up and to the front. */
static void find_fbx_axes(const struct aiScene *scene, mat4 to_world) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    glm_mat4_zero(to_world);
    to_world[3][3] = 1;
    for (int ours = 0; ours < 3; ours++) {
        int theirs = (int)sinew_clamp(setting(scene->mMetaData, keys[ours][0], ours), 0, 2);
        to_world[theirs][ours] = setting(scene->mMetaData, keys[ours][1], 1) < 0 ? -1 : 1;
    }
    if (glm_mat4_det(to_world) == 0)
        glm_mat4_identity(to_world);
    glm_scale_uni(to_world, CENTIMETRE * (float)setting(scene->mMetaData, "UnitScaleFactor", 1));
}

static void find_axes(sinew_assimp_scene *s) {
    /* SMD states neither. Its games have Z up, and about an inch to the unit. */
    mat4 smd = {{INCH, 0, 0, 0}, {0, 0, -INCH, 0}, {0, INCH, 0, 0}, {0, 0, 0, 1}};
    if (s->format == SINEW_CONVERT_FBX)
        find_fbx_axes(s->scene, s->to_world);
    else if (s->format == SINEW_CONVERT_SMD)
        glm_mat4_copy(smd, s->to_world);
    else /* assimp has put COLLADA's on the root */
        sinew_assimp_matrix(&s->scene->mRootNode->mTransformation, s->to_world);
}

sinew_transform sinew_assimp_local(sinew_assimp_scene *s, const sinew_assimp_node *node, mat4 product,
                                   const float *parent_scale) {
    mat4 local;
    if (node->top == node) {
        glm_mat4_mul(s->to_world, product, local);
        glm_scale_uni(local, 1 / node->unit);
    } else {
        glm_mat4_copy(product, local);
        glm_vec3_scale(local[3], node->unit, local[3]);
    }
    for (int row = 0; parent_scale && row < 3; row++)
        for (int column = 0; column < 3 && parent_scale[row] > 0; column++)
            local[column][row] /= parent_scale[row];
    sinew_transform transform;
    sinew_transform_from_matrix(local, &transform);
    /* Rounding must not make a plain bone a scaled one. */
    for (int axis = 0; axis < 3; axis++)
        if (fabsf(transform.scale[axis] - 1) < 1e-5f)
            transform.scale[axis] = 1;
    return transform;
}

/* Blender writes metres, calls them centimetres, and scales the top nodes by 100. There the two cancel. */
static float unit_under(sinew_assimp_scene *s, mat4 top) {
    float metres = glm_vec3_norm(s->to_world[0]);
    return fabsf(metres * glm_vec3_norm(top[0]) - 1) < 1e-4f ? 1 : metres;
}

static sinew_assimp_node *add_node(sinew_assimp_scene *s, const sinew_assimp_node *parent, const char *name) {
    sinew_assimp_node *node = sinew_alloc_aligned(1, sizeof *node);
    node->index = (int)s->nodes.count;
    node->json = sinew_glb_append(s->glb.json, "nodes");
    node->top = parent ? parent->top : node;
    node->unit = parent ? parent->unit : 1;
    glm_mat4_identity(node->geometric);
    cJSON_AddStringToObject(node->json, "name", name);
    if (parent)
        sinew_glb_add_index(parent->json, "children", node->index);
    sinew_list_add(&s->nodes, node);
    return node;
}

sinew_assimp_node *sinew_assimp_add_holder(sinew_assimp_scene *s, sinew_assimp_node *parent, const char *name) {
    sinew_assimp_node *node = add_node(s, parent, name);
    glm_mat4_copy(parent->geometric, node->geometric);
    return node;
}

static void place(sinew_assimp_scene *s, sinew_assimp_node *node, mat4 product) {
    if (node->top == node)
        node->unit = unit_under(s, product);
    glm_decompose_scalev(product, node->scale);
    sinew_transform rest = sinew_assimp_local(s, node, product, node->unscaled_by ? node->unscaled_by->scale : NULL);
    sinew_glb_add_floats(node->json, "translation", rest.translation, 3);
    sinew_glb_add_floats(node->json, "rotation", rest.rotation, 4);
    sinew_glb_add_floats(node->json, "scale", rest.scale, 3);
}

static void add_link(sinew_assimp_scene *s, sinew_assimp_node *node, const struct aiNode *link, mat4 product) {
    const char *kind = sinew_assimp_link_kind(link);
    mat4 matrix;
    sinew_assimp_matrix(&link->mTransformation, matrix);
    if (kind && sinew_starts_with(kind, strlen(kind), "Geometric")) {
        /* The inverses undo the parent's, which is in its vertices instead. */
        if (!strstr(kind, "Inverse"))
            glm_mat4_mul(node->geometric, matrix, node->geometric);
        return;
    }
    glm_mat4_mul(product, matrix, product);
    if (node->link_count < SINEW_ASSIMP_MAX_LINKS)
        node->links[node->link_count++] = link;
    const sinew_assimp_node *namesake = sinew_map_get(&s->by_name, link->mName.data);
    if (!namesake || namesake->source->mNumMeshes > 0)
        sinew_map_put(&s->by_name, link->mName.data, node);
}

static bool is_or_is_aimed_at_by(const char *name, const struct aiString *device) {
    size_t length = strlen(device->data);
    return strncmp(name, device->data, length) == 0 && (!name[length] || strcmp(name + length, ".Target") == 0);
}

/* Cameras and lights are no part of a character. */
static bool is_studio_gear(const struct aiScene *scene, const struct aiNode *node) {
    if (node->mNumChildren > 0 || node->mNumMeshes > 0)
        return false;
    for (unsigned i = 0; i < scene->mNumCameras; i++)
        if (is_or_is_aimed_at_by(node->mName.data, &scene->mCameras[i]->mName))
            return true;
    for (unsigned i = 0; i < scene->mNumLights; i++)
        if (is_or_is_aimed_at_by(node->mName.data, &scene->mLights[i]->mName))
            return true;
    return false;
}

/* `first` starts the chain that `source` is in. */
static void add_tree(sinew_assimp_scene *s, const sinew_assimp_node *parent, const struct aiNode *first,
                     const struct aiNode *source) {
    const char *kind = sinew_assimp_link_kind(source);
    if (kind) {
        bool ends_parent = strstr(kind, "Geometric") && strstr(kind, "Inverse");
        for (unsigned i = 0; i < source->mNumChildren; i++)
            add_tree(s, parent, ends_parent ? source->mChildren[i] : first, source->mChildren[i]);
        return;
    }
    if (is_studio_gear(s->scene, source))
        return;
    sinew_assimp_node *node = add_node(s, parent, source->mName.data);
    node->source = source;
    if (setting(source->mMetaData, "InheritType", 0) == INHERIT_NO_SCALE)
        node->unscaled_by = parent;
    mat4 product = GLM_MAT4_IDENTITY_INIT;
    for (const struct aiNode *link = first; link != source; link = link->mChildren[0])
        add_link(s, node, link, product);
    add_link(s, node, source, product);
    place(s, node, product);
    for (unsigned i = 0; i < source->mNumChildren; i++)
        add_tree(s, node, source->mChildren[i], source->mChildren[i]);
}

void sinew_assimp_write_nodes(sinew_assimp_scene *s) {
    find_axes(s);
    const struct aiNode *root = s->scene->mRootNode;
    /* The root is assimp's own, but for an SMD with one tree and no mesh. */
    if (s->format == SINEW_CONVERT_SMD && strcmp(root->mName.data, "<SMD_root>") != 0) {
        add_tree(s, NULL, root, root);
        return;
    }
    for (unsigned i = 0; i < root->mNumChildren; i++)
        add_tree(s, NULL, root->mChildren[i], root->mChildren[i]);
    if (root->mNumMeshes > 0) {
        sinew_assimp_node *node = add_node(s, NULL, "mesh");
        node->source = root;
        place(s, node, GLM_MAT4_IDENTITY);
    }
}

void sinew_assimp_write_tops(sinew_assimp_scene *s) {
    cJSON *scene = sinew_glb_append(s->glb.json, "scenes");
    cJSON_AddNumberToObject(s->glb.json, "scene", 0);
    size_t count = s->nodes.count;
    /* glTF wants the joints of a skin in one tree. */
    const sinew_assimp_node *root = s->skin_spans_tops ? add_node(s, NULL, "scene") : NULL;
    if (root)
        sinew_glb_add_index(scene, "nodes", root->index);
    for (size_t i = 0; i < count; i++) {
        const sinew_assimp_node *node = s->nodes.items[i];
        if (node->top == node)
            sinew_glb_add_index(root ? root->json : scene, root ? "children" : "nodes", node->index);
    }
}
