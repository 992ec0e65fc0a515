#include "server/world/scene_format.h"

#include "server/world/target.h"

#define FIELD(name) SINEW_FIELD(sinew_scene_outline, name)
const sinew_param sinew_scene_params[] = {
    {"$schema", offsetof(sinew_scene_outline, schema), SINEW_TEXT, SINEW_OPTIONAL, "For editors. It is not read."},
    {FIELD(version), SINEW_INT, SINEW_REQUIRED, "Of the format.", .min = 1, .max = SINEW_SCENE_VERSION},
    {FIELD(description), SINEW_TEXT, SINEW_OPTIONAL, "What it shows, for viewers."},
    SINEW_RATE_ROW(sinew_scene_outline),
    SINEW_CLOCK_ROW(sinew_scene_outline),
    SINEW_RESTS_ROW(sinew_scene_outline),
    SINEW_LOOP_ROW(sinew_scene_outline),
    {FIELD(paused), SINEW_BOOL, SINEW_DEFAULTED, "Start with the timeline stopped."},
    {FIELD(time), SINEW_NUMBER, SINEW_DEFAULTED, "Where on the timeline it starts.", "s", .max = 1e9},
    {FIELD(rigs), SINEW_LIST, SINEW_OPTIONAL, "Each as for rig.load or rig.define.", .max = 1024,
     .inner = &sinew_any_item},
    SINEW_GROUND_ROW(sinew_scene_outline),
    SINEW_COLLIDERS_ROW(sinew_scene_outline),
    {FIELD(actors), SINEW_LIST, SINEW_OPTIONAL, "Each as for actor.add.", .max = SINEW_MAX_ACTORS,
     .inner = &sinew_any_item},
    {FIELD(targets), SINEW_LIST, SINEW_OPTIONAL, "Each as for target.add.", .max = SINEW_MAX_TARGETS,
     .inner = &sinew_any_item},
    {FIELD(spawn), SINEW_LIST, SINEW_OPTIONAL, "Each as for actor.spawn.", .max = 1024, .inner = &sinew_any_item},
    {FIELD(calls), SINEW_LIST, SINEW_OPTIONAL, "Each as for room.schedule.", .max = SINEW_MAX_CUES,
     .inner = &sinew_any_item},
    {0},
};
#undef FIELD

static double number_or_zero(const cJSON *object, const char *key) {
    return sinew_params_has(object, key) ? sinew_json_get(object, key)->valuedouble : 0;
}

static bool check_layer(const cJSON *list, const cJSON *item, sinew_error *err) {
    double layer = number_or_zero(item, "layer");
    for (const cJSON *earlier = list->child; earlier != item; earlier = earlier->next) {
        if (number_or_zero(earlier, "layer") == layer)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "layer %g is taken; give this one another \"layer\"", layer);
    }
    return true;
}

static bool check_tween(const cJSON *list, const cJSON *item, sinew_error *err) {
    if (item == cJSON_GetArrayItem(list, SINEW_MAX_TWEENS))
        return sinew_fail(err, SINEW_ERROR_LIMIT, "a target takes %d tweens; use \"keys\", or timed calls",
                          SINEW_MAX_TWEENS);
    if (item == list->child)
        return true;
    double before = number_or_zero(item->prev, "start");
    return number_or_zero(item, "start") > before + SINEW_TIME_SLACK ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                      "parameter \"start\": must be after %g, when the tween before starts", before);
}

static const sinew_scene_part actor_parts[] = {
    {"attach", "actor.attach", SINEW_PART_CALL, true, "As for actor.attach."},
    {"velocity", "actor.set", SINEW_PART_VALUE, true},
    {"steer", "actor.steer", SINEW_PART_CALL, false, "As for actor.steer."},
    {"layers", "actor.play", SINEW_PART_CALLS, false, "Each as for actor.play, on a layer of its own.", check_layer},
    {"bones", "bone.set", SINEW_PART_CALLS, false, "Each as for bone.set."},
    {"joints", "joint.set", SINEW_PART_VALUE},
    {"morphs", "morph.set", SINEW_PART_VALUE},
    {"solvers", "solver.add", SINEW_PART_CALLS, true, "Each as for solver.add, in running order."},
    {0},
};

static const sinew_scene_part target_parts[] = {
    {"tween", "target.tween", SINEW_PART_CALL_OR_CALLS, false, "As for target.tween, or several by rising start.",
     check_tween},
    {0},
};

const sinew_scene_kind sinew_scene_actor = {"actor", "actor.add", actor_parts};
const sinew_scene_kind sinew_scene_target = {"target", "target.add", target_parts};
