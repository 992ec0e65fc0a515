#include "server/world/state_format.h"

static const sinew_param number = {.type = SINEW_NUMBER, SINEW_ANY_SIZE};

#define FIELD(name) SINEW_FIELD(sinew_placement, name)
static const sinew_param placement[] = {
    {FIELD(position), SINEW_VEC3, SINEW_ANY_SIZE},
    {FIELD(rotation), SINEW_QUAT},
    {FIELD(scale), SINEW_NUMBER, .min = 1e-6, .max = 1e6},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_goal, name)
static const sinew_param goal[] = {
    {FIELD(position), SINEW_VEC3, SINEW_ANY_SIZE},
    {FIELD(rotation), SINEW_QUAT},
    {FIELD(has_rotation), SINEW_BOOL},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_ramp, name)
#define RAMP_ROWS(...)                                                                \
    {FIELD(from), SINEW_NUMBER, __VA_ARGS__}, {FIELD(to), SINEW_NUMBER, __VA_ARGS__}, \
        {FIELD(start), SINEW_NUMBER, SINEW_ANY_SIZE}, {                               \
        FIELD(duration), SINEW_NUMBER, .max = FLT_MAX                                 \
    }
const sinew_param sinew_saved_weight_params[] = {RAMP_ROWS(.max = 1), {0}};
const sinew_param sinew_saved_place_params[] = {RAMP_ROWS(SINEW_ANY_SIZE), {0}};
#undef RAMP_ROWS
#undef FIELD

static const sinew_param playhead[] = {
    {SINEW_FIELD(sinew_playhead, steps), SINEW_SERIAL},
    {SINEW_FIELD(sinew_playhead, offset), SINEW_NUMBER, .max = 1},
    {0},
};

#define FIELD(name) SINEW_FIELD(sinew_saved_lender, name)
static const sinew_param lender_params[] = {
    {FIELD(rig), SINEW_NAME},
    {FIELD(rig_hash), SINEW_NAME},
    {FIELD(noted), SINEW_BOOL},
    {0},
};
const sinew_param sinew_saved_lender_row = {.type = SINEW_OBJECT, .inner = lender_params};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_saved_room, name)
const sinew_param sinew_saved_room_params[] = {
    {FIELD(version), SINEW_INT},
    {FIELD(rate), SINEW_NUMBER},
    {FIELD(playhead), SINEW_OBJECT, .inner = playhead},
    {FIELD(paused), SINEW_BOOL},
    {FIELD(loop), SINEW_NUMBER, .max = 1e9},
    {FIELD(calls_made), SINEW_INT, .max = SINEW_MAX_CUES},
    {FIELD(actors), SINEW_LIST, .max = SINEW_MAX_ACTORS, .inner = &sinew_any_item},
    {FIELD(targets), SINEW_LIST, .max = SINEW_MAX_TARGETS, .inner = &sinew_any_item},
    {FIELD(calls), SINEW_LIST, .max = SINEW_MAX_CUES, .inner = &sinew_any_item},
    {FIELD(undo), SINEW_LIST, .inner = &sinew_any_item},
    SINEW_COLLIDERS_ROW(sinew_saved_room),
    SINEW_GROUND_ROW(sinew_saved_room),
    {FIELD(ground_models), SINEW_LIST, SINEW_OPTIONAL, .inner = &sinew_any_item},
    {FIELD(lenders), SINEW_LIST, SINEW_OPTIONAL, .max = SINEW_MAX_LENDERS, .inner = &sinew_saved_lender_row},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_saved_actor, name)
const sinew_param sinew_saved_actor_params[] = {
    {FIELD(actor), SINEW_NAME},
    {FIELD(rig), SINEW_NAME},
    {FIELD(rig_hash), SINEW_NAME},
    {FIELD(placement), SINEW_OBJECT, .inner = placement},
    {FIELD(shown), SINEW_OBJECT, .inner = placement},
    {FIELD(velocity), SINEW_VEC3},
    {FIELD(skinning), SINEW_CHOICE, .choices = sinew_skinning_names},
    {FIELD(placed_by_hand), SINEW_BOOL},
    {FIELD(owned), SINEW_BOOL},
    {FIELD(data), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(attach), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(pose), SINEW_LIST, SINEW_OPTIONAL, .inner = &number},
    {FIELD(layers), SINEW_LIST, .max = SINEW_MAX_LAYERS, .inner = &sinew_any_item},
    {FIELD(steer), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(steer_state), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(held_bones), SINEW_LIST, .max = SINEW_MAX_BONES, .inner = &sinew_any_item},
    {FIELD(morphs), SINEW_MAP, .inner = &sinew_morph_weight_param},
    {FIELD(solvers), SINEW_LIST, .max = SINEW_MAX_SOLVERS, .inner = &sinew_any_item},
    {FIELD(robot), SINEW_JSON, SINEW_OPTIONAL},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_saved_solver, name)
const sinew_param sinew_saved_solver_params[] = {
    {FIELD(solver), SINEW_NAME},
    {FIELD(type), SINEW_NAME},
    {FIELD(weight), SINEW_OBJECT, .inner = sinew_saved_weight_params},
    {FIELD(settings), SINEW_JSON},
    {FIELD(state), SINEW_LIST, SINEW_OPTIONAL, .inner = &number},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_saved_target, name)
const sinew_param sinew_saved_target_params[] = {
    {FIELD(target), SINEW_NAME},
    {FIELD(place), SINEW_OBJECT, .inner = goal},
    {FIELD(goal), SINEW_OBJECT, .inner = goal},
    {FIELD(by_hand), SINEW_BOOL},
    {FIELD(owned), SINEW_BOOL, SINEW_DEFAULTED},
    {FIELD(frame), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(tweens), SINEW_LIST, .max = SINEW_MAX_TWEENS, .inner = &sinew_any_item},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_saved_call, name)
const sinew_param sinew_saved_call_params[] = {
    {FIELD(call), SINEW_OBJECT, .inner = sinew_cue_params},
    {FIELD(rig_hash), SINEW_NAME, SINEW_OPTIONAL},
    {0},
};
#undef FIELD

static const char *const note_kinds[] = {"actor", "target", NULL};

#define FIELD(name) #name, offsetof(sinew_saved_note, note.name)
const sinew_param sinew_saved_note_params[] = {
    {FIELD(kind), SINEW_CHOICE, .choices = note_kinds},
    {FIELD(name), SINEW_NAME},
    {FIELD(before), SINEW_MAP, SINEW_OPTIONAL, .inner = &sinew_any_item},
    {FIELD(after), SINEW_MAP, SINEW_OPTIONAL, .inner = &sinew_any_item},
    {FIELD(gone), SINEW_BOOL},
    {FIELD(removed), SINEW_BOOL},
    {FIELD(index), SINEW_INT, .max = 1e9},
    {FIELD(moved), SINEW_BOOL},
    {FIELD(place), SINEW_OBJECT, .inner = placement},
    {SINEW_FIELD(sinew_saved_note, rig_hash), SINEW_NAME, SINEW_OPTIONAL},
    {0},
};
#undef FIELD

cJSON *sinew_saved_record(const sinew_param *table, const void *values) {
    cJSON *json = cJSON_CreateObject();
    sinew_params_write(table, values, json);
    return json;
}

bool sinew_saved_check_length(const cJSON *numbers, int count, sinew_error *err) {
    int given = cJSON_GetArraySize(numbers);
    return given == count ||
           sinew_fail(err, SINEW_ERROR_BAD_FILE, "\"%s\" has %d numbers, not %d", numbers->string, given, count);
}

bool sinew_saved_doubles(const cJSON *numbers, double *out, int count, sinew_error *err) {
    if (!sinew_saved_check_length(numbers, count, err))
        return false;
    for (const cJSON *item = numbers->child; item; item = item->next)
        *out++ = item->valuedouble;
    return true;
}

bool sinew_saved_each(const cJSON *list, sinew_record_reader read, void *user, sinew_error *err) {
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        if (!read(user, item, err))
            return sinew_fail_in(err, "%s[%d]", list->string, index);
    }
    return true;
}
