#include "tests/bench/reference.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

reference_rig reference_rig_make(const sinew_rig_source *source) {
    int count = source->bone_count;
    reference_rig rig = {.source = source, .order = sinew_alloc(count, sizeof *rig.order)};
    bool *placed = sinew_alloc(count, sizeof *placed);
    for (int done = 0; done < count;) {
        for (int bone = 0; bone < count; bone++) {
            int parent = source->bones[bone].parent;
            if (!placed[bone] && (parent < 0 || placed[parent])) {
                placed[bone] = true;
                rig.order[done++] = bone;
            }
        }
    }
    free(placed);
    return rig;
}

void reference_rig_free(reference_rig *rig) {
    free(rig->order);
}

/* cglm 0.8 returns `from` when the dot product rounds to 1, and can collapse a slerp from q to -q. So it is only given
 * the near side, and turns too small for it are lerped. */
static void slerp(versor from, versor to, float weight, versor out) {
    versor near;
    float cosine = glm_quat_dot(from, to);
    glm_vec4_scale(to, cosine < 0 ? -1 : 1, near);
    if (fabsf(cosine) > 0.9999F) {
        glm_vec4_lerp(from, near, weight, out);
        glm_quat_normalize(out);
    } else {
        glm_quat_slerp(from, near, weight, out);
    }
}

/* The last key at or before `time`, or the first key if there is none. */
static int find_key(const sinew_channel *channel, float time) {
    int low = 0;
    int high = channel->key_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (channel->times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* `from` and `to` point at values; a value's in-tangent comes before it and its out-tangent after. */
static void hermite(const float *from, const float *to, int width, float span, float t, float *out) {
    const float *out_tangent = from + width;
    const float *in_tangent = to - width;
    for (int i = 0; i < width; i++)
        out[i] = glm_hermite(t, from[i], span * out_tangent[i], span * in_tangent[i], to[i]);
}

static void sample_rotation(const sinew_channel *channel, const float *from, const float *to, float span, float t,
                            versor out) {
    if (channel->interpolation == SINEW_CUBIC) {
        hermite(from, to, 4, span, t, out);
        glm_quat_normalize(out);
        return;
    }
    /* Copied, as cglm wants them aligned. */
    versor a = {from[0], from[1], from[2], from[3]};
    versor b = {to[0], to[1], to[2], to[3]};
    slerp(a, b, t, out);
}

static void sample_channel(const sinew_channel *channel, float time, sinew_transform *bone) {
    float *out = bone->rotation;
    if (channel->path != SINEW_ROTATION)
        out = channel->path == SINEW_TRANSLATION ? bone->translation : bone->scale;
    int width = sinew_path_width(channel->path);
    bool cubic = channel->interpolation == SINEW_CUBIC;
    ptrdiff_t stride = cubic ? 3 * width : width;

    int key = find_key(channel, time);
    const float *from = channel->values + key * stride + (cubic ? width : 0);
    if (channel->interpolation == SINEW_STEP || key == channel->key_count - 1 || time <= channel->times[key]) {
        if (channel->path == SINEW_ROTATION)
            memcpy(out, from, sizeof(versor));
        else
            memcpy(out, from, sizeof(vec3));
        return;
    }

    const float *to = from + stride;
    float span = channel->times[key + 1] - channel->times[key];
    float t = (time - channel->times[key]) / span;
    if (channel->path == SINEW_ROTATION)
        sample_rotation(channel, from, to, span, t, out);
    else if (cubic)
        hermite(from, to, 3, span, t, out);
    else
        glm_vec3_lerp((float *)from, (float *)to, t, out);
}

void reference_sample(const reference_rig *rig, int clip, float time, sinew_transform *pose) {
    const sinew_rig_source *source = rig->source;
    for (int bone = 0; bone < source->bone_count; bone++)
        pose[bone] = source->bones[bone].rest;
    for (int i = 0; i < source->clips[clip].channel_count; i++) {
        const sinew_channel *channel = &source->clips[clip].channels[i];
        sample_channel(channel, time, &pose[channel->bone]);
    }
}

void reference_blend(const reference_rig *rig, sinew_transform *from, sinew_transform *to, float weight,
                     sinew_transform *out) {
    for (int bone = 0; bone < rig->source->bone_count; bone++) {
        glm_vec3_lerp(from[bone].translation, to[bone].translation, weight, out[bone].translation);
        slerp(from[bone].rotation, to[bone].rotation, weight, out[bone].rotation);
        glm_vec3_lerp(from[bone].scale, to[bone].scale, weight, out[bone].scale);
    }
}

void reference_model(const reference_rig *rig, sinew_transform *pose, mat4 *model) {
    for (int i = 0; i < rig->source->bone_count; i++) {
        int bone = rig->order[i];
        int parent = rig->source->bones[bone].parent;
        mat4 local;
        glm_quat_mat4(pose[bone].rotation, local);
        glm_scale(local, pose[bone].scale);
        glm_vec3_copy(pose[bone].translation, local[3]);
        if (parent < 0)
            glm_mat4_copy(local, model[bone]);
        else
            glm_mul(model[parent], local, model[bone]);
    }
}
