/* From assimp's weights, which are listed by bone, to glTF's, which are listed by vertex. */
#include <stdio.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/assimp_scene.h"

static uint16_t joint_for(sinew_assimp_skin *skin, const sinew_assimp_node *node, mat4 inverse_bind) {
    size_t joint = sinew_list_index(&skin->joints, node);
    if (joint == skin->joints.count) {
        sinew_list_add(&skin->joints, (void *)node);
        sinew_buffer_add(&skin->inverse_binds, inverse_bind, sizeof(mat4));
    }
    return (uint16_t)joint;
}

/* assimp's offset starts from the space of the mesh's node, and is in the file's units at both ends. */
static uint16_t joint_of_bone(sinew_assimp_skin *skin, const sinew_assimp_node *node, const struct aiBone *bone) {
    mat4 offset;
    mat4 inverse_bind;
    sinew_assimp_matrix(&bone->mOffsetMatrix, offset);
    glm_scale_make(inverse_bind, (vec3){node->unit, node->unit, node->unit});
    glm_mat4_mul(inverse_bind, offset, inverse_bind);
    glm_scale_uni(inverse_bind, 1 / skin->holder->unit);
    for (int column = 0; column < 4; column++)
        inverse_bind[column][3] = column == 3 ? 1 : 0;
    return joint_for(skin, node, inverse_bind);
}

/* The lightest falls off the end. */
static void add_influence(sinew_assimp_influences *to, uint16_t joint, float weight) {
    int at = 0;
    while (at < SINEW_ASSIMP_INFLUENCES - 1 && to->weights[at] > 0 && to->joints[at] != joint)
        at++;
    if (to->joints[at] == joint)
        weight += to->weights[at];
    else if (weight <= to->weights[at])
        return;
    for (; at > 0 && to->weights[at - 1] < weight; at--) {
        to->weights[at] = to->weights[at - 1];
        to->joints[at] = to->joints[at - 1];
    }
    to->weights[at] = weight;
    to->joints[at] = joint;
}

/* A vertex that no bone moves stays with the mesh's node. */
static void normalise(sinew_assimp_skin *skin, sinew_assimp_influences *vertex) {
    if (vertex->weights[0] == 0)
        add_influence(vertex, joint_for(skin, skin->holder, GLM_MAT4_IDENTITY), 1);
    double sum = 0;
    for (int i = 0; i < SINEW_ASSIMP_INFLUENCES; i++)
        sum += vertex->weights[i];
    for (int i = 0; i < SINEW_ASSIMP_INFLUENCES; i++)
        vertex->weights[i] = (float)(vertex->weights[i] / sum);
}

sinew_assimp_influences *sinew_assimp_bind(sinew_assimp_scene *s, sinew_assimp_skin *skin, const struct aiMesh *mesh) {
    sinew_assimp_influences *vertices = sinew_alloc(mesh->mNumVertices, sizeof *vertices);
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        const sinew_assimp_node *node = sinew_map_get(&s->by_name, bone->mName.data);
        if (!node) {
            fprintf(stderr, "a skin names the bone \"%s\", which is not in the file\n", bone->mName.data);
            continue;
        }
        uint16_t joint = joint_of_bone(skin, node, bone);
        for (unsigned i = 0; i < bone->mNumWeights; i++) {
            struct aiVertexWeight weight = bone->mWeights[i];
            if (weight.mVertexId < mesh->mNumVertices && weight.mWeight > 0 && isfinite(weight.mWeight))
                add_influence(&vertices[weight.mVertexId], joint, weight.mWeight);
        }
    }
    for (unsigned v = 0; v < mesh->mNumVertices; v++)
        normalise(skin, &vertices[v]);
    return vertices;
}

void sinew_assimp_write_skin(sinew_assimp_scene *s, sinew_assimp_skin *skin, int index) {
    cJSON *json = sinew_glb_append(s->glb.json, "skins");
    cJSON *joints = cJSON_AddArrayToObject(json, "joints");
    const sinew_assimp_node *first = skin->joints.items[0];
    for (size_t i = 0; i < skin->joints.count; i++) {
        const sinew_assimp_node *joint = skin->joints.items[i];
        cJSON_AddItemToArray(joints, cJSON_CreateNumber(joint->index));
        s->skin_spans_tops |= joint->top != first->top;
    }
    int matrices = sinew_glb_add_accessor(&s->glb, &skin->inverse_binds, (sinew_glb_layout){SINEW_GLB_FLOAT, 16});
    cJSON_AddNumberToObject(json, "inverseBindMatrices", matrices);
    cJSON_AddNumberToObject(skin->holder->json, "skin", index);
    sinew_list_free(&skin->joints);
}
