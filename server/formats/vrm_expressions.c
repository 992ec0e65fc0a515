/* Expressions, and the morph targets that each drives. What they do to materials is the viewer's business. */
#include <string.h>

#include "protocol/memory.h"
#include "server/base/map.h"
#include "server/formats/vrm_document.h"

static const struct preset {
    const char *name, *old_name;
    int part;
} presets[] = {
    {"happy", "joy", -1},
    {"angry", "angry", -1},
    {"sad", "sorrow", -1},
    {"relaxed", "fun", -1},
    {"neutral", "neutral", -1},
    {"aa", "a", SINEW_FACE_MOUTH},
    {"ih", "i", SINEW_FACE_MOUTH},
    {"ou", "u", SINEW_FACE_MOUTH},
    {"ee", "e", SINEW_FACE_MOUTH},
    {"oh", "o", SINEW_FACE_MOUTH},
    {"blink", "blink", SINEW_FACE_BLINK},
    {"blinkLeft", "blink_l", SINEW_FACE_BLINK},
    {"blinkRight", "blink_r", SINEW_FACE_BLINK},
    {"lookUp", "lookup", SINEW_FACE_LOOK},
    {"lookDown", "lookdown", SINEW_FACE_LOOK},
    {"lookLeft", "lookleft", SINEW_FACE_LOOK},
    {"lookRight", "lookright", SINEW_FACE_LOOK},
};

static const char *const override_keys[SINEW_FACE_PART_COUNT] = {"overrideBlink", "overrideLookAt", "overrideMouth"};

typedef struct face {
    bool old;
    sinew_avatar *avatar;
    const char **names;
    sinew_map taken;
    int *first_with_mesh; /* these two are bones, or -1. VRM 0.x binds a mesh, and so every bone that has it. */
    int *next_with_mesh;
} face;

static bool add_bind(sinew_gltf *gltf, const cJSON *json, int bone, double weight, sinew_avatar *avatar) {
    const sinew_gltf_instance *instance = &gltf->instances[bone];
    int target = 0;
    if (!sinew_gltf_index(gltf, json, "index", instance->morph_count, &target) ||
        !sinew_vrm_within(gltf, (size_t)avatar->bind_count + 1, SINEW_MAX_EXPRESSION_BINDS, "binds in its expressions"))
        return false;
    avatar->binds[avatar->bind_count++] =
        (sinew_expression_bind){avatar->expression_count - 1, instance->first_morph + target, (float)weight};
    return true;
}

static bool read_bind(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    int bone = 0;
    double weight = 1;
    return sinew_vrm_bone(gltf, json, "node", &bone) && sinew_vrm_number(gltf, json, "weight", -1e3, 1e3, &weight) &&
           add_bind(gltf, json, bone, weight, ((face *)context)->avatar);
}

static bool read_old_bind(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    face *f = context;
    int mesh = 0;
    double percent = 100;
    if (!sinew_gltf_index(gltf, json, "mesh", gltf->mesh_count, &mesh) ||
        !sinew_vrm_number(gltf, json, "weight", -1e5, 1e5, &percent))
        return false;
    for (int bone = f->first_with_mesh[mesh]; bone >= 0; bone = f->next_with_mesh[bone]) {
        if (!add_bind(gltf, json, bone, percent / 100, f->avatar))
            return false;
    }
    return true;
}

static const char *name_of(const cJSON *json, bool old) {
    if (!old)
        return json->string ? json->string : "";
    const char *preset = sinew_gltf_text(json, "presetName");
    for (size_t i = 0; i < SINEW_COUNT(presets); i++) {
        if (strcmp(preset, presets[i].old_name) == 0)
            return presets[i].name;
    }
    return sinew_gltf_text(json, "name");
}

static sinew_expression expression_of(const cJSON *json, const char *name) {
    sinew_expression expression = {cJSON_IsTrue(sinew_gltf_get(json, "isBinary")), -1};
    for (size_t i = 0; i < SINEW_COUNT(presets); i++) {
        if (strcmp(name, presets[i].name) == 0)
            expression.part = presets[i].part;
    }
    for (int part = 0; part < SINEW_FACE_PART_COUNT; part++) {
        const char *mode = sinew_gltf_text(json, override_keys[part]);
        /* A blink cannot override blinks, and so on. */
        if (part != expression.part && strcmp(mode, "block") == 0)
            expression.overrides[part] = SINEW_OVERRIDE_BLOCK;
        else if (part != expression.part && strcmp(mode, "blend") == 0)
            expression.overrides[part] = SINEW_OVERRIDE_BLEND;
    }
    return expression;
}

static bool read_expression(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    face *f = context;
    sinew_avatar *avatar = f->avatar;
    const char *name = name_of(json, f->old);
    if (!cJSON_IsObject(json) || !*name)
        return sinew_gltf_fail(gltf, "an expression must be an object with a name");
    if (sinew_map_get(&f->taken, name) || strcmp(name, SINEW_LOOK_YAW) == 0 || strcmp(name, SINEW_LOOK_PITCH) == 0)
        return sinew_gltf_fail(gltf, "the name \"%.100s\" is taken", name);
    if (!sinew_vrm_within(gltf, (size_t)avatar->expression_count + 1, SINEW_MAX_EXPRESSIONS, "expressions"))
        return false;
    sinew_map_put(&f->taken, name, json);
    f->names[avatar->expression_count] = name;
    avatar->expressions[avatar->expression_count++] = expression_of(json, name);
    const char *place = sinew_arena_printf(&gltf->scratch, "expression \"%.100s\"", name);
    return f->old ? sinew_vrm_each(gltf, json, place, "binds", read_old_bind, f)
                  : sinew_vrm_each(gltf, json, place, "morphTargetBinds", read_bind, f);
}

static bool read_old_expressions(sinew_gltf *gltf, const cJSON *vrm, face *f) {
    f->first_with_mesh = sinew_arena_alloc(&gltf->scratch, gltf->mesh_count, sizeof *f->first_with_mesh);
    f->next_with_mesh = sinew_arena_alloc(&gltf->scratch, gltf->source->bone_count, sizeof *f->next_with_mesh);
    for (int mesh = 0; mesh < gltf->mesh_count; mesh++)
        f->first_with_mesh[mesh] = -1;
    for (int bone = 0; bone < gltf->source->bone_count; bone++) {
        int mesh = gltf->instances[bone].mesh;
        if (mesh < 0)
            continue;
        f->next_with_mesh[bone] = f->first_with_mesh[mesh];
        f->first_with_mesh[mesh] = bone;
    }
    return sinew_vrm_each(gltf, sinew_gltf_get(vrm, "blendShapeMaster"), "VRM", "blendShapeGroups", read_expression, f);
}

static bool read_expressions(sinew_gltf *gltf, const cJSON *vrm, face *f) {
    const cJSON *all = sinew_gltf_get(vrm, "expressions");
    return sinew_vrm_each(gltf, all, "expressions", "preset", read_expression, f) &&
           sinew_vrm_each(gltf, all, "expressions", "custom", read_expression, f);
}

bool sinew_vrm_read_expressions(sinew_gltf *gltf, const cJSON *vrm, bool old) {
    sinew_rig_source *source = gltf->source;
    sinew_avatar *avatar = &source->avatar;
    face f = {old, avatar, sinew_arena_alloc(&gltf->scratch, SINEW_MAX_EXPRESSIONS, sizeof *f.names)};
    avatar->expressions = sinew_arena_alloc(&source->arena, SINEW_MAX_EXPRESSIONS, sizeof *avatar->expressions);
    avatar->binds = sinew_arena_alloc(&source->arena, SINEW_MAX_EXPRESSION_BINDS, sizeof *avatar->binds);
    bool read = old ? read_old_expressions(gltf, vrm, &f) : read_expressions(gltf, vrm, &f);
    sinew_map_free(&f.taken);
    return read && sinew_vrm_add_morphs(gltf, f.names, avatar->expression_count, avatar->eyes.type != SINEW_EYES_NONE);
}
