#include "server/formats/assimp_keys.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

/* Keys of any kind: each starts with its time. */
typedef struct keys {
    const void *first;
    size_t stride;
    size_t count;
} keys;

#define KEYS(array, count) ((keys){(array), sizeof *(array), (count)})

/* Two neighbouring keys, and how far a time is from one to the other. */
typedef struct between {
    size_t from, to;
    double share;
} between;

static double time_of(keys k, size_t index) {
    return *(const double *)((const char *)k.first + index * k.stride);
}

/* There must be a key. Outside them, the nearest holds. */
static between locate(keys k, double tick) {
    between at = {0, k.count - 1, 0};
    while (at.to - at.from > 1) {
        size_t middle = (at.from + at.to) / 2;
        if (time_of(k, middle) <= tick)
            at.from = middle;
        else
            at.to = middle;
    }
    double span = time_of(k, at.to) - time_of(k, at.from);
    at.share = span > 0 ? sinew_clamp((tick - time_of(k, at.from)) / span, 0, 1) : 0;
    return at;
}

static void add_times(keys k, sinew_buffer *ticks) {
    for (size_t i = 0; i < k.count; i++)
        sinew_buffer_add(ticks, &(double){time_of(k, i)}, sizeof(double));
}

void sinew_assimp_add_key_times(const sinew_assimp_node *node, const sinew_assimp_track *track, sinew_buffer *ticks) {
    for (int i = 0; i < node->link_count; i++) {
        const struct aiNodeAnim *channel = track->links[i];
        if (!channel)
            continue;
        add_times(KEYS(channel->mPositionKeys, channel->mNumPositionKeys), ticks);
        add_times(KEYS(channel->mRotationKeys, channel->mNumRotationKeys), ticks);
        add_times(KEYS(channel->mScalingKeys, channel->mNumScalingKeys), ticks);
    }
}

bool sinew_assimp_swings(const sinew_assimp_node *node, const sinew_assimp_track *track) {
    for (int i = 0; i < node->link_count - 1; i++)
        if (track->links[i] && track->links[i]->mNumRotationKeys > 1)
            return true;
    return false;
}

static void sample_vector(const struct aiVectorKey *values, size_t count, double tick, vec3 out) {
    if (count == 0)
        return;
    between at = locate(KEYS(values, count), tick);
    struct aiVector3D from = values[at.from].mValue;
    struct aiVector3D to = values[at.to].mValue;
    sinew_vec mixed = sinew_vec_lerp((sinew_vec){from.x, from.y, from.z}, (sinew_vec){to.x, to.y, to.z}, at.share);
    sinew_vec_store_floats(mixed, out);
}

static sinew_quat quat_of(struct aiQuaternion q) {
    return sinew_quat_unit((sinew_quat){{q.x, q.y, q.z}, q.w});
}

static sinew_transform sample_channel(const struct aiNodeAnim *channel, double tick) {
    sinew_transform out = SINEW_TRANSFORM_IDENTITY;
    sample_vector(channel->mPositionKeys, channel->mNumPositionKeys, tick, out.translation);
    sample_vector(channel->mScalingKeys, channel->mNumScalingKeys, tick, out.scale);
    if (channel->mNumRotationKeys > 0) {
        const struct aiQuatKey *turns = channel->mRotationKeys;
        between at = locate(KEYS(turns, channel->mNumRotationKeys), tick);
        sinew_quat turn = sinew_quat_slerp(quat_of(turns[at.from].mValue), quat_of(turns[at.to].mValue), at.share);
        sinew_quat_store_floats(turn, out.rotation);
    }
    return out;
}

static bool is_post_rotation(const struct aiNode *link) {
    const char *kind = sinew_assimp_link_kind(link);
    return kind && strcmp(kind, "PostRotation") == 0;
}

/* With no pivot, assimp puts the whole transform in the keys of the last link, though it leaves the others standing.
 * Those keys end in the post-rotation, where FBX has its inverse. The link has that, so twice it sets them right. */
static void sample_whole(const sinew_assimp_node *node, const struct aiNodeAnim *channel, double tick, mat4 product) {
    sinew_transform whole = sample_channel(channel, tick);
    for (int i = 0; i < node->link_count; i++) {
        if (!is_post_rotation(node->links[i]))
            continue;
        mat4 matrix;
        sinew_assimp_matrix(&node->links[i]->mTransformation, matrix);
        sinew_quat undo = sinew_matrix_rotation(matrix);
        sinew_quat turn = sinew_quat_mul(sinew_quat_of_floats(whole.rotation), sinew_quat_mul(undo, undo));
        sinew_quat_store_floats(turn, whole.rotation);
    }
    sinew_transform_to_matrix(&whole, product);
}

void sinew_assimp_sample(const sinew_assimp_node *node, const sinew_assimp_track *track, double tick, mat4 product) {
    const struct aiNodeAnim *whole = track->links[node->link_count - 1];
    if (whole) {
        sample_whole(node, whole, tick, product);
        return;
    }
    glm_mat4_identity(product);
    for (int i = 0; i < node->link_count; i++) {
        mat4 matrix;
        if (track->links[i]) {
            sinew_transform sampled = sample_channel(track->links[i], tick);
            sinew_transform_to_matrix(&sampled, matrix);
        } else {
            sinew_assimp_matrix(&node->links[i]->mTransformation, matrix);
        }
        glm_mat4_mul(product, matrix, product);
    }
}

typedef struct weight_key {
    double time;
    double weight;
} weight_key;

/* A key of assimp's lists only the morphs whose own curves have a key then. */
void sinew_assimp_sample_morphs(const struct aiMeshMorphAnim *channel, const double *ticks, size_t count,
                                size_t morph_count, float *weights) {
    sinew_buffer *curves = sinew_alloc(morph_count, sizeof *curves);
    for (unsigned k = 0; k < channel->mNumKeys; k++) {
        const struct aiMeshMorphKey *key = &channel->mKeys[k];
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] < morph_count)
                sinew_buffer_add(&curves[key->mValues[i]], &(weight_key){key->mTime, key->mWeights[i]},
                                 sizeof(weight_key));
    }
    for (size_t morph = 0; morph < morph_count; morph++) {
        const weight_key *curve = (const weight_key *)curves[morph].data;
        for (size_t i = 0; curve && i < count; i++) {
            between at = locate(KEYS(curve, curves[morph].size / sizeof *curve), ticks[i]);
            double from = curve[at.from].weight;
            weights[i * morph_count + morph] = (float)(from + (curve[at.to].weight - from) * at.share);
        }
        sinew_buffer_free(&curves[morph]);
    }
    free(curves);
}
