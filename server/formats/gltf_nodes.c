/* Nodes: their transforms, their tree, and which of them become bones. */
#include "server/formats/gltf_document.h"

typedef struct node {
    const cJSON *json;
    sinew_transform rest;
    int mesh; /* these five are -1 for none */
    int skin;
    int parent;
    int first_child;
    int next_sibling;
    bool reached; /* from a root */
    bool is_bone;
} node;

/* Whether `matrix` is what `parts` make, column by column and to within rounding. */
static bool is_made_of(mat4 matrix, const sinew_transform *parts) {
    mat4 made;
    sinew_transform_to_matrix(parts, made);
    for (int column = 0; column < 4; column++) {
        float tolerance = 1e-3F * (column < 3 ? fabsf(parts->scale[column]) : 1);
        if (!(glm_vec4_distance(made[column], matrix[column]) <= tolerance))
            return false;
    }
    return true;
}

static bool read_matrix(sinew_gltf *gltf, const cJSON *json, int index, sinew_transform *rest) {
    mat4 matrix;
    if (!sinew_gltf_optional_floats(gltf, json, "matrix", 16, (float *)matrix))
        return false;
    sinew_transform_from_matrix(matrix, rest);
    if (!glm_vec3_isvalid(rest->scale))
        return sinew_gltf_fail(gltf, "the scale of \"matrix\" does not fit a 32-bit float");
    if (!is_made_of(matrix, rest))
        sinew_gltf_warn(gltf, "nodes[%d]: its matrix has shear or perspective, which is dropped", index);
    return true;
}

static bool read_transform(sinew_gltf *gltf, const cJSON *json, int index, sinew_transform *rest) {
    *rest = SINEW_TRANSFORM_IDENTITY;
    if (sinew_gltf_get(json, "matrix"))
        return read_matrix(gltf, json, index, rest);
    if (!sinew_gltf_optional_floats(gltf, json, "translation", 3, rest->translation) ||
        !sinew_gltf_optional_floats(gltf, json, "rotation", 4, rest->rotation) ||
        !sinew_gltf_optional_floats(gltf, json, "scale", 3, rest->scale))
        return false;
    return sinew_gltf_normalise(rest->rotation) || sinew_gltf_fail(gltf, "\"rotation\" is a zero quaternion");
}

static bool adopt_children(sinew_gltf *gltf, const cJSON *json, int index, node *nodes) {
    cJSON *children = NULL;
    if (!sinew_gltf_optional_array(gltf, json, "children", &children))
        return false;
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, children) {
        int child = 0;
        if (!sinew_gltf_as_index(gltf, item, "children", gltf->node_count, &child))
            return false;
        if (nodes[child].parent == index)
            return sinew_gltf_fail(gltf, "\"children\" has nodes[%d] twice", child);
        if (nodes[child].parent >= 0)
            return sinew_gltf_fail(gltf, "its child nodes[%d] has two parents, or is in a cycle: nodes[%d] has it too",
                                   child, nodes[child].parent);
        nodes[child].parent = index;
        nodes[child].next_sibling = nodes[index].first_child;
        nodes[index].first_child = child;
    }
    return true;
}

/* What the nodes are read into, and how many of the things that they refer to there are. */
typedef struct tree {
    node *nodes;
    int skin_count;
    int scene; /* the default one */
} tree;

static bool read_node(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    tree *t = context;
    t->nodes[index].json = json;
    return read_transform(gltf, json, index, &t->nodes[index].rest) && adopt_children(gltf, json, index, t->nodes) &&
           sinew_gltf_optional_index(gltf, json, "mesh", gltf->mesh_count, &t->nodes[index].mesh) &&
           sinew_gltf_optional_index(gltf, json, "skin", t->skin_count, &t->nodes[index].skin);
}

/* The node after `at` in a depth-first walk of the tree under `root`, or -1. */
static int next_in_walk(const node *nodes, int root, int at) {
    if (nodes[at].first_child >= 0)
        return nodes[at].first_child;
    while (at != root && nodes[at].next_sibling < 0)
        at = nodes[at].parent;
    return at == root ? -1 : nodes[at].next_sibling;
}

/* Walks down from every root, handing `is_bone` on to children. A node never reached hangs from a cycle. */
static bool walk_from_roots(sinew_gltf *gltf, node *nodes) {
    for (int root = 0; root < gltf->node_count; root++) {
        if (nodes[root].parent >= 0)
            continue;
        for (int at = root; at >= 0; at = next_in_walk(nodes, root, at)) {
            nodes[at].reached = true;
            nodes[at].is_bone |= at != root && nodes[nodes[at].parent].is_bone;
        }
    }
    for (int at = 0; at < gltf->node_count; at++) {
        if (nodes[at].reached)
            continue;
        for (int step = 0; step < gltf->node_count; step++)
            at = nodes[at].parent;
        return sinew_gltf_fail(gltf, "the nodes form a cycle: nodes[%d] \"%s\" is its own ancestor", at,
                               sinew_gltf_name(gltf, nodes[at].json, "node", at));
    }
    return true;
}

/* Makes bones of the nodes that the array `key` lists. */
static bool choose_listed(sinew_gltf *gltf, const cJSON *json, const char *key, node *nodes) {
    cJSON *list = NULL;
    if (!sinew_gltf_optional_array(gltf, json, key, &list))
        return false;
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        int index = 0;
        if (!sinew_gltf_as_index(gltf, item, key, gltf->node_count, &index))
            return false;
        nodes[index].is_bone = true;
    }
    return true;
}

static bool choose_scene_roots(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    tree *t = context;
    return index != t->scene || choose_listed(gltf, json, "nodes", t->nodes);
}

static bool choose_joints(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    return choose_listed(gltf, json, "joints", context);
}

static bool choose_bones(sinew_gltf *gltf, tree *t) {
    node *nodes = t->nodes;
    int scene_count = sinew_gltf_count(gltf->json, "scenes");
    if (scene_count > 0 && !sinew_gltf_optional_index(gltf, gltf->json, "scene", scene_count, &t->scene))
        return false;
    if (!sinew_gltf_each(gltf, gltf->json, "scenes", choose_scene_roots, t))
        return false;
    bool has_scene = false;
    for (int i = 0; i < gltf->node_count; i++)
        has_scene |= nodes[i].is_bone;
    /* A VRM animation's nodes for expressions and the look are often in no scene. */
    has_scene &= !sinew_gltf_extension(gltf->json, "VRMC_vrm_animation");
    for (int i = 0; i < gltf->node_count && !has_scene; i++)
        nodes[i].is_bone = true;
    if (!walk_from_roots(gltf, nodes) || !sinew_gltf_each(gltf, gltf->json, "skins", choose_joints, nodes))
        return false;

    /* A joint outside the scene needs its ancestors, to stand where it does. */
    for (int i = 0; i < gltf->node_count; i++)
        for (int up = nodes[i].parent; nodes[i].is_bone && up >= 0 && !nodes[up].is_bone; up = nodes[up].parent)
            nodes[up].is_bone = true;
    return true;
}

static bool make_bones(sinew_gltf *gltf, const node *nodes) {
    sinew_rig_source *source = gltf->source;
    gltf->bone_of_node = sinew_arena_alloc(&gltf->scratch, gltf->node_count, sizeof *gltf->bone_of_node);
    for (int i = 0; i < gltf->node_count; i++)
        gltf->bone_of_node[i] = nodes[i].is_bone ? source->bone_count++ : -1;
    if (source->bone_count > SINEW_MAX_BONES)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has %d bones; the limit is %d", source->bone_count,
                          SINEW_MAX_BONES);

    source->bones = sinew_arena_alloc(&source->arena, source->bone_count, sizeof *source->bones);
    gltf->instances = sinew_arena_alloc(&gltf->scratch, source->bone_count, sizeof *gltf->instances);
    for (int i = 0; i < gltf->node_count; i++) {
        if (!nodes[i].is_bone)
            continue;
        source->bones[gltf->bone_of_node[i]] = (sinew_bone_source){
            .name = sinew_gltf_name(gltf, nodes[i].json, "node", i),
            .parent = nodes[i].parent < 0 ? -1 : gltf->bone_of_node[nodes[i].parent],
            .node = i,
            .rest = nodes[i].rest,
        };
        gltf->instances[gltf->bone_of_node[i]] = (sinew_gltf_instance){nodes[i].json, nodes[i].mesh, nodes[i].skin};
    }
    return true;
}

bool sinew_gltf_read_nodes(sinew_gltf *gltf) {
    gltf->node_count = sinew_gltf_count(gltf->json, "nodes");
    gltf->mesh_count = sinew_gltf_count(gltf->json, "meshes");
    tree t = {
        .nodes = sinew_arena_alloc(&gltf->scratch, gltf->node_count, sizeof(node)),
        .skin_count = sinew_gltf_count(gltf->json, "skins"),
    };
    for (int i = 0; i < gltf->node_count; i++)
        t.nodes[i] = (node){.mesh = -1, .skin = -1, .parent = -1, .first_child = -1, .next_sibling = -1};
    if (!sinew_gltf_each(gltf, gltf->json, "nodes", read_node, &t))
        return false;
    if (gltf->node_count == 0)
        return sinew_gltf_fail(gltf, "it has no nodes, so there is nothing to animate");
    return choose_bones(gltf, &t) && make_bones(gltf, t.nodes);
}
