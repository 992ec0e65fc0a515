#include "tests/unit/support/layers.h"

#include <stdio.h>

#include "protocol/memory.h"
#include "tests/unit/support/check.h"

enum {
    FRAME,
    ROOT,
    BODY,
    ARM,
    FACE,
    BONES
};

enum {
    KEYS = 61,
    ROVER_CLIPS = 6
};

static const struct rover_clip {
    const char *name;
    float duration;
    float ahead; /* the rest are for the whole clip */
    float round;
    float spin;
} rover_clips[ROVER_CLIPS] = {
    {"stand", 2}, {"line", 1, .ahead = 2},          {"dash", 0.5F, .ahead = 3}, {"arc", 1, .round = GLM_PI_2f},
    {"still", 0}, {"spin", 1, .spin = 2 * GLM_PIf},
};

/* The frame halves, and stands Z up: model space's (x, y, z) is (2x, -2z, 2y) inside it. */
static sinew_transform rover_bone(const struct rover_clip *clip, int bone, float phase) {
    sinew_transform local = SINEW_TRANSFORM_IDENTITY;
    float turned = clip->round * phase;
    if (bone == ROOT) {
        float x = 2 - 2 * cosf(turned);
        float y = 0.1F * sinf(GLM_PIf * phase) * clip->ahead;
        float z = 0.5F + 2 * sinf(turned) + clip->ahead * phase;
        glm_vec3_copy((vec3){2 * x, -2 * z, 2 * y}, local.translation);
        glm_quatv(local.rotation, turned, GLM_ZUP);
    } else if (bone == BODY) {
        glm_quatv(local.rotation, 0.3F * clip->ahead + clip->spin * phase, GLM_XUP);
    } else {
        local.translation[0] = phase;
    }
    return local;
}

static sinew_channel rover_channel(sinew_arena *arena, const struct rover_clip *clip, int bone, sinew_path path) {
    int count = clip->duration > 0 ? KEYS : 1;
    size_t width = (size_t)sinew_path_width(path);
    float *times = sinew_arena_alloc(arena, KEYS, sizeof *times);
    float *values = sinew_arena_alloc(arena, KEYS * width, sizeof *values);
    for (int key = 0; key < count; key++) {
        float phase = (float)key / (KEYS - 1);
        sinew_transform local = rover_bone(clip, bone, phase);
        times[key] = phase * clip->duration;
        memcpy(values + key * width, path == SINEW_ROTATION ? local.rotation : local.translation,
               width * sizeof *values);
    }
    return (sinew_channel){bone, path, SINEW_LINEAR, count, times, values};
}

void test_add_rover(test_room *t, const char *name) {
    static const float ends[] = {0, 1};
    static const float smiles[] = {0.25F, 1};
    sinew_morph_channel smile = {0, 1, SINEW_LINEAR, 2, ends, smiles};
    sinew_bone_source bones[BONES] = {
        {"frame", -1, -1, {{-GLM_SQRT1_2f, 0, 0, GLM_SQRT1_2f}, {0, 0, 0}, {0.5F, 0.5F, 0.5F}}},
        {"root", FRAME, -1, SINEW_TRANSFORM_IDENTITY},
        {"body", ROOT, -1, SINEW_TRANSFORM_IDENTITY},
        {"arm", BODY, -1, SINEW_TRANSFORM_IDENTITY},
        {"face", -1, -1, SINEW_TRANSFORM_IDENTITY},
    };
    sinew_clip_source clips[ROVER_CLIPS];
    sinew_rig_source source = {
        BONES, bones, ROVER_CLIPS, clips, .morph_count = 1, .morphs = &(sinew_morph_source){"smile", FACE}};
    sinew_channel channels[ROVER_CLIPS][4];
    for (int i = 0; i < ROVER_CLIPS; i++) {
        const struct rover_clip *clip = &rover_clips[i];
        channels[i][0] = rover_channel(&source.arena, clip, ROOT, SINEW_TRANSLATION);
        channels[i][1] = rover_channel(&source.arena, clip, ROOT, SINEW_ROTATION);
        channels[i][2] = rover_channel(&source.arena, clip, BODY, SINEW_ROTATION);
        channels[i][3] = rover_channel(&source.arena, clip, ARM, SINEW_TRANSLATION);
        clips[i] = (sinew_clip_source){clip->name, clip->duration, 4, channels[i], clip->spin > 0, &smile};
    }
    test_add_source(t, name, &source);
    sinew_rig_source_free(&source);
}

static int below(uint64_t *seed, int count) {
    return (int)test_random(seed, 0, count);
}

static const char *random_style(uint64_t *seed) {
    static const char *const styles[] = {
        "'notify':true",
        "'notify':false",
        "'mask':'arm'",
        "'mask':'body'",
        "'root_motion':true",
        "'additive':true",
        "'additive':true,'reference_rest':true",
        "'mask':'root','feather':2",
    };
    return styles[below(seed, (int)SINEW_COUNT(styles))];
}

static void start_at_random(test_room *t, uint64_t *seed, const char *common, bool rough) {
    const char *style = random_style(seed);
    double speed = test_random(seed, -1.5, 2);
    const char *loop = rough && below(seed, 4) > 0 ? "true" : "false";
    if (below(seed, 4) == 0)
        test_call(t, "actor.play",
                  "{%s,%s,'speed':%g,'loop':%s,'at':%g,'blend':[{'clip':'stand','at':0,'in_phase':%s},"
                  "{'clip':'line','at':1},{'clip':'dash','at':2}]}",
                  common, style, speed, loop, test_random(seed, -0.5, 2.5), rough ? "false" : "true");
    else
        test_call(t, "actor.play", "{%s,%s,'speed':%g,'loop':%s,'clip':%d}", common, style, speed, loop,
                  below(seed, ROVER_CLIPS - !rough));
}

void test_play_at_random(test_room *t, uint64_t *seed, double least_fade, bool rough) {
    int index = below(seed, 3);
    double fade = least_fade + (below(seed, 3) > 0 ? test_random(seed, 0, 1) : 0);
    char common[80];
    snprintf(common, sizeof common, "'actor':'a','layer':%d,'fade':%g", index, fade);
    const sinew_layer *layer = sinew_layers_find(&test_actor(t, "a")->layers, index);
    const sinew_motion *playing = layer ? sinew_layer_current(layer, sinew_room_time(t->room)).play->motion : NULL;

    int kind = playing ? below(seed, 9) : -1;
    if (kind == 0)
        test_call(t, "actor.stop", "{%s}", common);
    else if (kind == 1)
        test_call(t, "actor.play", "{%s,'speed':%g}", common, test_random(seed, -1.5, 2));
    else if (kind == 2)
        test_call(t, "actor.play", "{%s,'time':%g}", common, test_random(seed, 0, 1));
    else if (kind == 3)
        test_call(t, "actor.play", "{%s,%s}", common, random_style(seed));
    else if (kind == 4)
        test_call(t, "actor.play", "{%s,'weight':%g}", common, test_random(seed, 0, 1));
    else if (kind == 8 && least_fade == 0)
        test_call(t, "actor.play", "{%s,'loop':%s}", common, below(seed, 2) ? "true" : "false");
    else if (kind > 4 && kind < 8 && playing->space)
        test_call(t, "actor.play", "{%s,'at':%g}", common, test_random(seed, -0.5, 2.5));
    else
        start_at_random(t, seed, common, rough);
}

static test_pose copy_pose(const sinew_pose *pose) {
    test_pose copy = {.count = pose->rig->bone_count};
    assert_true(copy.count <= TEST_POSE_BONES);
    for (int bone = 0; bone < copy.count; bone++)
        copy.bones[bone] = sinew_pose_get(pose, bone);
    return copy;
}

test_pose test_pose_of(const test_room *t, const char *actor) {
    return copy_pose(&test_actor(t, actor)->pose);
}

test_pose test_clip_pose(const sinew_rig *rig, int clip, double time) {
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    sinew_pose_sample(&pose, clip, (float)time, 1);
    test_pose copy = copy_pose(&pose);
    sinew_pose_free(&pose);
    return copy;
}

double test_transform_gap(sinew_transform a, sinew_transform b) {
    CHECK(sinew_transform_is_finite(&a) && sinew_transform_is_finite(&b), "a transform is not finite");
    if (glm_quat_dot(a.rotation, b.rotation) < 0)
        glm_vec4_negate(b.rotation);
    double turn = 4 * asin(glm_vec4_distance(a.rotation, b.rotation) / 2.0);
    return fmax(turn, fmaxf(glm_vec3_distance(a.translation, b.translation), glm_vec3_distance(a.scale, b.scale)));
}

double test_pose_gap(const test_pose *a, const test_pose *b) {
    double gap = 0;
    for (int bone = 0; bone < a->count; bone++)
        gap = fmax(gap, test_transform_gap(a->bones[bone], b->bones[bone]));
    return gap;
}

cJSON *test_listen(test_room *t, int ticks, const char *prefix) {
    cJSON *heard = cJSON_CreateArray();
    sinew_outbox *outbox = &t->room->outbox;
    for (int tick = 0; tick < ticks; tick++)
        sinew_room_tick(t->room, false);
    for (size_t i = 0; i < outbox->count; i++) {
        const sinew_buffer *text = &outbox->posts[i].blob->bytes;
        cJSON *message = cJSON_ParseWithLength(text->data, text->size);
        if (strncmp(cJSON_GetStringValue(sinew_json_get(message, "method")), prefix, strlen(prefix)) == 0)
            cJSON_AddItemToArray(heard, message);
        else
            cJSON_Delete(message);
    }
    sinew_outbox_clear(outbox);
    return heard;
}
