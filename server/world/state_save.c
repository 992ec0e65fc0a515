#include "server/base/limits.h"
#include "server/world/describe.h"
#include "server/world/drive_state.h"
#include "server/world/layer.h"
#include "server/world/lenders.h"
#include "server/world/state.h"
#include "server/world/state_format.h"
#include "server/world/state_records.h"
#include "server/world/steering.h"

static void add_floats(cJSON *list, const float *values, int count) {
    for (int i = 0; i < count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(values[i]));
}

static void save_pose(const sinew_pose *pose, cJSON *numbers) {
    for (int bone = 0; bone < pose->rig->bone_count; bone++) {
        sinew_transform local = sinew_pose_get(pose, bone);
        add_floats(numbers, local.translation, 3);
        add_floats(numbers, local.rotation, 4);
        add_floats(numbers, local.scale, 3);
    }
    for (int i = 0; i < pose->rig->morph_count; i++)
        cJSON_AddItemToArray(numbers, cJSON_CreateNumber(sinew_morph_get(pose->groups, &pose->rig->morphs[i])));
}

static void save_solver(const sinew_solver *solver, bool with_motion, cJSON *list) {
    sinew_saved_solver saved = {sinew_solver_name(solver), solver->type->name, solver->weight};
    cJSON *json = sinew_saved_record(sinew_saved_solver_params, &saved);
    cJSON_AddItemToArray(list, json);
    /* Tidied, so that how they were written does not change the hash. */
    cJSON_AddItemToObject(json, "settings", sinew_solver_settings(solver));
    if (with_motion)
        cJSON_AddItemToObject(json, "state", cJSON_CreateDoubleArray(solver->state, solver->plan->state_size));
}

cJSON *sinew_actor_save(const sinew_actor *actor, sinew_extent_saved extent) {
    bool with_motion = extent == SINEW_SAVE_MOTION;
    sinew_saved_actor saved = {
        .actor = actor->name,
        .rig = actor->rig_name,
        .rig_hash = actor->pose.rig->hash.text,
        .placement = actor->placement,
        .shown = actor->shown,
        .velocity = {actor->velocity[0], actor->velocity[1], actor->velocity[2]},
        .skinning = (int)actor->skinning,
        .placed_by_hand = actor->placed_by_hand,
        .owned = actor->owner != 0,
        .data = actor->data,
    };
    cJSON *json = sinew_saved_record(sinew_saved_actor_params, &saved);
    if (actor->steering)
        cJSON_AddItemToObject(json, "steer", sinew_steering_settings(actor->steering));
    cJSON_AddItemToObject(json, "attach", sinew_attachment_describe(actor));
    if (with_motion)
        save_pose(&actor->pose, cJSON_AddArrayToObject(json, "pose"));
    if (extent >= SINEW_SAVE_TRAVEL && actor->steering)
        cJSON_AddItemToObject(json, "steer_state",
                              sinew_saved_record(sinew_steer_state_params, &actor->steering->state));
    cJSON *layers = cJSON_AddArrayToObject(json, "layers");
    for (int i = 0; i < actor->layers.count; i++)
        cJSON_AddItemToArray(layers, sinew_layer_save(&actor->layers.items[i]));
    cJSON_AddItemToObject(json, "held_bones", sinew_holds_describe(actor));
    cJSON_AddItemToObject(json, "morphs", sinew_morphs_describe(&actor->morphs, actor->pose.rig));
    cJSON *solvers = cJSON_AddArrayToObject(json, "solvers");
    for (size_t i = 0; i < actor->solvers.count; i++)
        save_solver(actor->solvers.items[i], with_motion, solvers);
    if (with_motion && actor->drive)
        cJSON_AddItemToObject(json, "robot", sinew_drive_save(actor->drive));
    return json;
}

cJSON *sinew_target_save(const sinew_target *target) {
    sinew_saved_target saved = {target->name, target->place, target->goal, target->by_hand,
                                .owned = target->owner != 0};
    cJSON *json = sinew_saved_record(sinew_saved_target_params, &saved);
    cJSON_AddItemToObject(json, "frame", sinew_anchor_describe(target->frame));
    cJSON_AddItemToObject(json, "tweens", sinew_tweens_describe(&target->tweens));
    return json;
}

static const char *hash_or_null(const sinew_rig_use *use) {
    return use->rig ? use->rig->hash.text : NULL;
}

cJSON *sinew_cue_save(const sinew_cue *cue) {
    sinew_saved_call saved = {{cue->time, cue->method->spec.name, cue->params}, hash_or_null(&cue->rig)};
    return sinew_saved_record(sinew_saved_call_params, &saved);
}

cJSON *sinew_undo_save(const sinew_undo *undo) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < undo->notes.count; i++) {
        const sinew_undo_note *note = undo->notes.items[i];
        sinew_saved_note saved = {*note, hash_or_null(&note->rig)};
        cJSON_AddItemToArray(list, sinew_saved_record(sinew_saved_note_params, &saved));
    }
    return list;
}

static void save_lenders(const sinew_stage *stage, cJSON *state) {
    cJSON *list = NULL;
    for (size_t i = 0; i < stage->lenders.count; i++) {
        const sinew_held_lender *held = stage->lenders.items[i];
        if (!sinew_lender_is_wanted(held))
            continue;
        list = list ? list : cJSON_AddArrayToObject(state, "lenders");
        sinew_saved_lender saved = {held->lender.name, held->use.rig->hash.text, held->noted};
        cJSON_AddItemToArray(list, sinew_saved_record(sinew_saved_lender_row.inner, &saved));
    }
}

/* Watchers hear of a restored room before its seek, so what rides on a bone must already have its place. */
static bool needs_pose(const sinew_actor *actor) {
    bool needs = actor->drive || actor->props.count > 0;
    for (size_t i = 0; i < actor->followers.count; i++)
        needs = needs || ((const sinew_target *)actor->followers.items[i])->frame.bone >= 0;
    return needs;
}

static cJSON *whole(const sinew_actor *actor) {
    return sinew_actor_save(actor, SINEW_SAVE_MOTION);
}

cJSON *sinew_actor_save_unposed(const sinew_actor *actor) {
    return sinew_actor_save(actor, needs_pose(actor) ? SINEW_SAVE_MOTION : SINEW_SAVE_TRAVEL);
}

/* So that a crowd is never in memory as a tree. */
static cJSON *digested(const sinew_actor *actor) {
    cJSON *record = whole(actor);
    sinew_digest digest = sinew_digest_of_numbers(record);
    cJSON_Delete(record);
    return cJSON_CreateString(digest.text);
}

cJSON *sinew_state_save_outline(const sinew_room *room) {
    const sinew_stage *stage = &room->stage;
    sinew_saved_room saved = {SINEW_STATE_VERSION, room->rate,  stage->playhead,
                              stage->paused,       stage->loop, (int)stage->script.made};
    saved.colliders = stage->scenery.colliders_given;
    cJSON *state = sinew_saved_record(sinew_saved_room_params, &saved);
    save_lenders(stage, state);
    if (stage->scenery.terrain) {
        cJSON_AddItemToObject(state, "ground_models", sinew_terrain_hashes(stage->scenery.terrain));
        cJSON_AddStringToObject(state, "ground", stage->scenery.terrain->digest.text);
    }
    return state;
}

static cJSON *save_stage(const sinew_room *room, cJSON *(*save_actor)(const sinew_actor *actor)) {
    const sinew_stage *stage = &room->stage;
    cJSON *state = sinew_state_save_outline(room);
    cJSON *actors = cJSON_AddArrayToObject(state, "actors");
    for (size_t i = 0; i < stage->actors.count; i++)
        cJSON_AddItemToArray(actors, save_actor(stage->actors.items[i]));
    cJSON *targets = cJSON_AddArrayToObject(state, "targets");
    for (size_t i = 0; i < stage->targets.count; i++)
        cJSON_AddItemToArray(targets, sinew_target_save(stage->targets.items[i]));
    cJSON *calls = cJSON_AddArrayToObject(state, "calls");
    for (size_t i = 0; i < stage->script.cues.count; i++)
        cJSON_AddItemToArray(calls, sinew_cue_save(stage->script.cues.items[i]));
    cJSON_AddItemToObject(state, "undo", sinew_undo_save(&stage->script.undo));
    return state;
}

cJSON *sinew_state_save_brief(const sinew_room *room) {
    return save_stage(room, whole);
}

cJSON *sinew_state_save_unposed(const sinew_room *room) {
    return save_stage(room, sinew_actor_save_unposed);
}

cJSON *sinew_state_save(const sinew_room *room) {
    const sinew_terrain *terrain = room->stage.scenery.terrain;
    cJSON *state = sinew_state_save_brief(room);
    if (terrain)
        cJSON_ReplaceItemInObjectCaseSensitive(state, "ground", cJSON_Duplicate(terrain->json, true));
    return state;
}

bool sinew_state_check_size(const sinew_room *room, sinew_error *err) {
    /* Much more would close the connection that asked. */
    const size_t largest_state = (size_t)sinew_limit_value(SINEW_LIMIT_OUTPUT) / 2;
    size_t weight = 0;
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        cJSON *record = whole(room->stage.actors.items[i]);
        weight += sinew_json_weight(record);
        cJSON_Delete(record);
        if (weight > largest_state)
            return sinew_fail(err, SINEW_ERROR_LIMIT,
                              "its first %zu actors fill the %zu KiB that an answer may be, half of --max-output; "
                              "room.export is smaller",
                              i, largest_state >> 10);
    }
    return true;
}

sinew_digest sinew_state_hash(const sinew_room *room) {
    cJSON *state = save_stage(room, digested);
    sinew_digest hash = sinew_digest_of_json(state);
    cJSON_Delete(state);
    return hash;
}
