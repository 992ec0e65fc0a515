/* Clips: each node's chain of links, sampled at every key of any of them, becomes one translation, rotation and scale.
 */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/sort.h"
#include "server/formats/assimp_keys.h"

#define SMD_RATE 30     /* frames a second. The file has none, and this is what its compiler assumes. */
#define CURVE_RATE 120  /* keys a second, where a straight line between the file's own would cut a corner */
#define SAME_TIME 1e-5f /* seconds */

typedef struct clip {
    sinew_assimp_scene *s;
    const char *name;
    double rate;                /* ticks a second */
    double duration;            /* ticks */
    double morphs_start;        /* the tick in the keys of morphs at which it starts */
    sinew_assimp_track *tracks; /* by node */
    bool is_empty;

    sinew_glb_animation json;
    sinew_buffer last_times; /* seconds; most channels share theirs */
    int last_accessor;
} clip;

/* Makes the ticks rise from the clip's start to its end, also as floats in seconds, and returns their count. */
static size_t tidy_ticks(const clip *c, sinew_buffer *buffer) {
    sinew_buffer_add(buffer, (double[]){0, c->duration}, 2 * sizeof(double));
    double *ticks = (double *)buffer->data;
    size_t count = buffer->size / sizeof *ticks;
    for (size_t i = 0; i < count; i++)
        ticks[i] = fmin(fmax(ticks[i], 0), c->duration);
    sinew_sort_doubles(ticks, count);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if ((float)(ticks[i] / c->rate) - (float)(ticks[kept - 1] / c->rate) > SAME_TIME)
            ticks[kept++] = ticks[i];
    return kept;
}

static int add_times(clip *c, const double *ticks, size_t count) {
    sinew_buffer times = {0};
    for (size_t i = 0; i < count; i++)
        sinew_buffer_add(&times, &(float){(float)(ticks[i] / c->rate)}, sizeof(float));
    bool are_known = times.data && c->last_times.data && times.size == c->last_times.size &&
                     memcmp(times.data, c->last_times.data, times.size) == 0;
    if (!are_known) {
        sinew_buffer_clear(&c->last_times);
        sinew_buffer_add(&c->last_times, times.data, times.size);
        sinew_glb_layout layout = {SINEW_GLB_FLOAT, 1, .bounded = true};
        c->last_accessor = sinew_glb_add_accessor(&c->s->glb, &times, layout);
    }
    sinew_buffer_free(&times);
    return c->last_accessor;
}

static void add_channel(clip *c, int node, const char *path, int times, sinew_buffer *values, int width) {
    int accessor = sinew_glb_add_accessor(&c->s->glb, values, (sinew_glb_layout){SINEW_GLB_FLOAT, width});
    sinew_glb_add_channel(&c->json, node, path, times, accessor);
}

/* `tracks` is by node; NULL gives the rest pose. */
static sinew_transform local_at(clip *c, const sinew_assimp_node *node, const sinew_assimp_track *tracks, double tick) {
    static const sinew_assimp_track still;
    const sinew_assimp_node *parent = node->unscaled_by;
    mat4 product;
    vec3 parent_scale;
    if (parent) {
        sinew_assimp_sample(parent, tracks ? &tracks[parent->index] : &still, tick, product);
        glm_decompose_scalev(product, parent_scale);
    }
    sinew_assimp_sample(node, tracks ? &tracks[node->index] : &still, tick, product);
    return sinew_assimp_local(c->s, node, product, parent ? parent_scale : NULL);
}

static void add_motion(clip *c, const sinew_assimp_node *node) {
    sinew_assimp_track *track = &c->tracks[node->index];
    const sinew_assimp_node *parent = node->unscaled_by;
    sinew_buffer buffer = {0};
    sinew_assimp_add_key_times(node, track, &buffer);
    if (parent && c->tracks[parent->index].is_scaled)
        sinew_assimp_add_key_times(parent, &c->tracks[parent->index], &buffer);
    if (buffer.size == 0)
        return;
    if (sinew_assimp_swings(node, track))
        for (size_t step = 1; (double)step / CURVE_RATE < c->duration / c->rate; step++)
            sinew_buffer_add(&buffer, &(double){(double)step / CURVE_RATE * c->rate}, sizeof(double));
    size_t count = tidy_ticks(c, &buffer);
    const double *ticks = (const double *)buffer.data;

    sinew_buffer translations = {0};
    sinew_buffer rotations = {0};
    sinew_buffer scales = {0};
    sinew_transform rest = local_at(c, node, NULL, 0);
    sinew_transform last = rest;
    for (size_t i = 0; i < count; i++) {
        sinew_transform key = local_at(c, node, c->tracks, ticks[i]);
        if (glm_quat_dot(key.rotation, last.rotation) < 0)
            glm_vec4_negate(key.rotation);
        track->is_scaled |= !glm_vec3_eqv(key.scale, rest.scale);
        sinew_buffer_add(&translations, key.translation, sizeof key.translation);
        sinew_buffer_add(&rotations, key.rotation, sizeof key.rotation);
        sinew_buffer_add(&scales, key.scale, sizeof key.scale);
        last = key;
    }
    int times = add_times(c, ticks, count);
    add_channel(c, node->index, "translation", times, &translations, 3);
    add_channel(c, node->index, "rotation", times, &rotations, 4);
    if (track->is_scaled)
        add_channel(c, node->index, "scale", times, &scales, 3);
    sinew_buffer_free(&scales);
    sinew_buffer_free(&buffer);
}

static void add_morphs(clip *c, const sinew_assimp_node *node) {
    const struct aiMeshMorphAnim *channel = c->tracks[node->index].morphs;
    if (!channel)
        return;
    sinew_buffer buffer = {0};
    for (unsigned k = 0; k < channel->mNumKeys; k++)
        sinew_buffer_add(&buffer, &(double){channel->mKeys[k].mTime - c->morphs_start}, sizeof(double));
    size_t count = tidy_ticks(c, &buffer);
    double *ticks = (double *)buffer.data;
    int times = add_times(c, ticks, count);
    for (size_t i = 0; i < count; i++)
        ticks[i] += c->morphs_start;

    sinew_buffer weights = {0};
    size_t size = count * node->morph_count * sizeof(float);
    sinew_assimp_sample_morphs(channel, ticks, count, node->morph_count,
                               memset(sinew_buffer_extend(&weights, size), 0, size));
    add_channel(c, node->index, "weights", times, &weights, 1);
    sinew_buffer_free(&buffer);
}

/* Which of the node's links the channel moves; -1 for none. Takes NULL. */
static int link_of(const sinew_assimp_node *node, const struct aiNodeAnim *channel) {
    for (int i = 0; node && i < node->link_count; i++)
        if (strcmp(node->links[i]->mName.data, channel->mNodeName.data) == 0)
            return i;
    return -1;
}

/* From FBX, the name is the node's with "*" and the mesh's number. */
static const sinew_assimp_node *morphed_by(const clip *c, const struct aiMeshMorphAnim *channel) {
    struct aiString name = channel->mName;
    char *star = strrchr(name.data, '*');
    if (star && c->s->format == SINEW_CONVERT_FBX)
        *star = '\0';
    return sinew_map_get(&c->s->morphing, name.data);
}

/* Where an FBX states no span, assimp takes that of the nodes' keys, and so has none for a clip of morphs alone. */
static void span_morphs(clip *c, const struct aiAnimation *animation) {
    double first = INFINITY;
    double last = -INFINITY;
    for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++) {
        const struct aiMeshMorphAnim *channel = animation->mMorphMeshChannels[i];
        for (unsigned k = 0; k < channel->mNumKeys; k++) {
            first = fmin(first, channel->mKeys[k].mTime);
            last = fmax(last, channel->mKeys[k].mTime);
        }
    }
    if (first <= last) {
        c->morphs_start = first;
        c->duration = last - first;
    }
}

static void take_channels(clip *c, const struct aiAnimation *animation) {
    if (animation->mDuration < 0)
        span_morphs(c, animation);
    c->duration = fmax(c->duration, animation->mDuration);
    for (unsigned i = 0; i < animation->mNumChannels; i++) {
        const struct aiNodeAnim *channel = animation->mChannels[i];
        const sinew_assimp_node *node = sinew_map_get(&c->s->by_name, channel->mNodeName.data);
        int link = link_of(node, channel);
        if (link >= 0 && channel->mNumPositionKeys + channel->mNumRotationKeys + channel->mNumScalingKeys > 0) {
            c->tracks[node->index].links[link] = channel;
            c->is_empty = false;
        }
    }
    for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++) {
        const sinew_assimp_node *node = morphed_by(c, animation->mMorphMeshChannels[i]);
        if (node) {
            c->tracks[node->index].morphs = animation->mMorphMeshChannels[i];
            c->is_empty = false;
        }
    }
}

static bool clashes(const clip *c, const struct aiAnimation *animation) {
    for (unsigned i = 0; i < animation->mNumChannels; i++) {
        const sinew_assimp_node *node = sinew_map_get(&c->s->by_name, animation->mChannels[i]->mNodeName.data);
        int link = link_of(node, animation->mChannels[i]);
        if (link >= 0 && c->tracks[node->index].links[link])
            return true;
    }
    return false;
}

/* What exporters call a clip that nobody named. */
static bool is_stock_name(const char *name) {
    static const char *const names[] = {"", "Take 001", "Take001", "Default Take", "Unreal Take", "Scene", "default"};
    for (size_t i = 0; i < SINEW_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return strstr(name, "mixamo.com") != NULL;
}

static const char *after_bar(const char *name) {
    const char *bar = strrchr(name, '|');
    return bar ? bar + 1 : name;
}

/* Blender writes "Object|Action". The action will do, unless another clip has it too. */
static const char *clip_name(const struct aiScene *scene, const struct aiAnimation *animation) {
    const char *name = animation->mName.data;
    if (is_stock_name(name) || is_stock_name(after_bar(name)))
        return SINEW_NAMELESS_CLIP;
    for (unsigned i = 0; i < scene->mNumAnimations; i++)
        if (scene->mAnimations[i] != animation &&
            strcmp(after_bar(scene->mAnimations[i]->mName.data), after_bar(name)) == 0)
            return name;
    return after_bar(name);
}

static void add_clip(clip *c) {
    /* The one frame of an SMD with a mesh is its rest pose. */
    bool is_rest = c->s->format == SINEW_CONVERT_SMD && c->duration == 0 && c->s->scene->mNumMeshes > 0;
    if (c->is_empty || is_rest)
        return;
    c->json = sinew_glb_add_animation(&c->s->glb, c->name);
    for (size_t i = 0; i < c->s->nodes.count; i++) {
        add_motion(c, c->s->nodes.items[i]);
        add_morphs(c, c->s->nodes.items[i]);
    }
}

void sinew_assimp_write_clips(sinew_assimp_scene *s) {
    static const char clip_tag[] = "<animation_clip";
    const struct aiScene *scene = s->scene;
    /* Unless COLLADA has clips, its animations are the parts of one, which assimp hands over apart. */
    bool are_parts =
        s->format == SINEW_CONVERT_COLLADA && !memmem(s->file.data, s->file.size, clip_tag, strlen(clip_tag));
    for (unsigned next = 0; next < scene->mNumAnimations;) {
        const struct aiAnimation *first = scene->mAnimations[next];
        bool has_rate = s->format != SINEW_CONVERT_SMD && first->mTicksPerSecond > 0;
        clip c = {
            .s = s,
            .name = are_parts ? SINEW_NAMELESS_CLIP : clip_name(scene, first),
            .rate = has_rate ? first->mTicksPerSecond : SMD_RATE,
            .tracks = sinew_alloc(s->nodes.count, sizeof *c.tracks),
            .is_empty = true,
        };
        do
            take_channels(&c, scene->mAnimations[next++]);
        while (are_parts && next < scene->mNumAnimations && !clashes(&c, scene->mAnimations[next]));
        add_clip(&c);
        sinew_buffer_free(&c.last_times);
        free(c.tracks);
    }
}
