/* A state is read into a new stage, which replaces the room's only once all of it has been read. */
#include <assert.h>
#include <string.h>

#include "server/world/drive_state.h"
#include "server/world/lenders.h"
#include "server/world/state.h"
#include "server/world/state_format.h"
#include "server/world/state_records.h"
#include "server/world/work.h"

typedef struct restorer {
    const sinew_room *room;
    const sinew_command *command;
    size_t rigs_taken;
    sinew_stage stage;
} restorer;

/* sinew_state_find_rigs found them in the order in which they are read. */
static const sinew_rig_use *next_rig(restorer *r) {
    assert(r->rigs_taken < r->command->rigs.count);
    return r->command->rigs.items[r->rigs_taken++];
}

static void read_lenders(restorer *r, const cJSON *list) {
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next) {
        sinew_saved_lender saved;
        sinew_param_read_item(&sinew_saved_lender_row, json, &saved);
        sinew_lenders_add(&r->stage, saved.rig, next_rig(r))->noted = saved.noted;
    }
}

/* What was saved as owned stays with the client that has it now, and is otherwise the restorer's. */
static uint64_t heir(const restorer *r, uint64_t present_owner) {
    return present_owner != 0 ? present_owner : r->command->caller;
}

static bool read_target(void *user, const cJSON *json, sinew_error *err) {
    restorer *r = user;
    sinew_target draft = {0};
    const char *name = NULL;
    if (!sinew_target_read(json, &draft, &name, err))
        return false;
    sinew_target *target = sinew_target_add(&r->stage, name, &draft.place, err);
    if (!target) {
        sinew_tweens_clear(&draft.tweens);
        return false;
    }
    const sinew_target *present = sinew_map_get(&r->room->stage.target_names, name);
    if (cJSON_IsTrue(sinew_json_get(json, "owned")))
        draft.owner = heir(r, present ? present->owner : 0);
    draft.name = target->name;
    draft.news = target->news;
    *target = draft;
    return true;
}

static bool read_actor(void *user, const cJSON *json, sinew_error *err) {
    restorer *r = user;
    const char *name = cJSON_GetStringValue(sinew_json_get(json, "actor"));
    const sinew_actor *present = name ? sinew_map_get(&r->room->stage.actor_names, name) : NULL;
    uint64_t owner = heir(r, present ? present->owner : 0);
    sinew_actor *actor = sinew_actor_read(r->room, &r->stage, json, next_rig(r), owner, err);
    return actor && sinew_actor_enter(&r->stage, actor, err);
}

/* An actor may have gone back to its owner, and a target that it follows have fallen to the restorer. */
static void reunite_targets(const sinew_stage *stage) {
    for (size_t i = 0; i < stage->actors.count; i++) {
        const sinew_actor *actor = stage->actors.items[i];
        for (size_t at = 0; at < actor->solvers.count; at++) {
            const sinew_solver *solver = actor->solvers.items[at];
            for (int slot = 0; slot < solver->target_count; slot++) {
                sinew_target *target = sinew_solver_targets(solver)[slot];
                target->owner = target->owner != 0 ? actor->owner : 0;
            }
        }
    }
}

/* Solvers need their targets, and targets and props their actors, so these two are read last. */

static bool read_target_frame(void *user, const cJSON *json, sinew_error *err) {
    restorer *r = user;
    sinew_target *target = sinew_target_find(&r->stage, sinew_json_get(json, "target")->valuestring, err);
    sinew_anchor frame;
    if (!sinew_target_read_frame(&r->stage, json, &frame, err))
        return false;
    sinew_target_attach(target, frame);
    return true;
}

static bool read_attachment(void *user, const cJSON *json, sinew_error *err) {
    restorer *r = user;
    sinew_actor *actor = sinew_actor_find(&r->stage, sinew_json_get(json, "actor")->valuestring, err);
    sinew_attachment attachment;
    if (!sinew_actor_read_attachment(&r->stage, actor, json, &attachment, err))
        return false;
    sinew_attachment_set(actor, &attachment);
    return true;
}

static bool read_call(void *user, const cJSON *json, sinew_error *err) {
    restorer *r = user;
    sinew_saved_call saved;
    if (!sinew_params_read(sinew_saved_call_params, NULL, json, &saved, err))
        return false;
    sinew_rig_use rig = saved.rig_hash ? *next_rig(r) : (sinew_rig_use){0};
    sinew_rig_finder finder = sinew_rig_finder_of(&rig);
    sinew_command *checked = sinew_cue_command(&saved.call, &finder, err);
    if (!checked)
        return false;
    sinew_command_free(checked);
    sinew_script_add(&r->stage.script, &saved.call, rig.rig ? &rig : NULL);
    return true;
}

static bool read_note(void *user, const cJSON *json, sinew_error *err) {
    restorer *r = user;
    sinew_saved_note saved = {0};
    if (!sinew_params_read(sinew_saved_note_params, NULL, json, &saved, err))
        return false;
    sinew_undo_note *note = sinew_undo_add(&r->stage.script.undo, saved.note.kind, saved.note.name);
    saved.note.name = note->name;
    *note = saved.note;
    note->before = cJSON_Duplicate(note->before, true);
    note->after = cJSON_Duplicate(note->after, true);
    if (saved.rig_hash)
        note->rig = sinew_rig_use_retain(next_rig(r));
    return true;
}

static bool read_outline(const cJSON *state, sinew_saved_room *saved, sinew_error *err) {
    const cJSON *version = sinew_json_get(state, "version");
    if (cJSON_IsNumber(version) && version->valuedouble != SINEW_STATE_VERSION)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has format version %g, and this server reads version %d",
                          version->valuedouble, SINEW_STATE_VERSION);
    return sinew_params_read(sinew_saved_room_params, NULL, state, saved, err);
}

static bool refuse_state(sinew_error *err) {
    err->code = SINEW_ERROR_BAD_FILE;
    return sinew_fail_in(err, "saved state");
}

/* Two names for one content can differ in their units and origin, so the name is tried first. It may be NULL. */
static bool find_rig(sinew_command *command, const sinew_rig_finder *finder, const char *name, const char *hash,
                     sinew_error *err) {
    const sinew_rig_use *named = name ? finder->find(finder->user, name, err) : NULL;
    bool same = named && strcmp(named->rig->hash.text, hash) == 0;
    return sinew_command_add_rig(command, finder, same ? name : hash, err) ||
           sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                      "the saved state needs the rig \"%s\" with the hash %s; load it first", name ? name : hash, hash);
}

static const char *text_of(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(sinew_json_get(object, key));
}

bool sinew_state_find_rigs(const cJSON *state, sinew_command *command, const sinew_rig_finder *finder,
                           sinew_error *err) {
    sinew_saved_room saved;
    if (!read_outline(state, &saved, err))
        return refuse_state(err);
    for (const cJSON *lender = saved.lenders ? saved.lenders->child : NULL; lender; lender = lender->next) {
        if (!find_rig(command, finder, text_of(lender, "rig"), text_of(lender, "rig_hash"), err))
            return false;
    }
    for (const cJSON *actor = saved.actors->child; actor; actor = actor->next) {
        if (!text_of(actor, "rig") || !text_of(actor, "rig_hash"))
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "saved state: an actor has no \"rig\" or \"rig_hash\"");
        if (!find_rig(command, finder, text_of(actor, "rig"), text_of(actor, "rig_hash"), err))
            return false;
    }
    for (const cJSON *call = saved.calls->child; call; call = call->next) {
        const char *name =
            cJSON_GetStringValue(sinew_cue_rig_name(sinew_json_get(sinew_json_get(call, "call"), "params")));
        const char *hash = text_of(call, "rig_hash");
        if (hash && !find_rig(command, finder, name, hash, err))
            return false;
    }
    for (const cJSON *note = saved.undo->child; note; note = note->next) {
        const char *hash = text_of(note, "rig_hash");
        if (hash && !find_rig(command, finder, text_of(sinew_json_get(note, "before"), "rig"), hash, err))
            return false;
    }
    return true;
}

sinew_terrain_order sinew_state_terrain_order(const cJSON *state) {
    if (!sinew_params_has(state, "ground"))
        return (sinew_terrain_order){0};
    return (sinew_terrain_order){sinew_json_get(state, "ground"), sinew_json_get(state, "ground_models")};
}

static bool read_stage(restorer *r, const cJSON *state, sinew_error *err) {
    sinew_saved_room saved;
    if (!read_outline(state, &saved, err))
        return false;
    if (saved.rate != r->room->rate)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it was saved at %g Hz, and room \"%s\" runs at %g Hz", saved.rate,
                          r->room->name, r->room->rate);
    if (saved.calls_made > cJSON_GetArraySize(saved.calls))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has made more calls than it has");
    r->stage.playhead = saved.playhead;
    r->stage.paused = saved.paused;
    r->stage.loop = saved.loop;
    r->stage.script.made = (size_t)saved.calls_made;
    read_lenders(r, saved.lenders);
    sinew_scenery_set_terrain(&r->stage.scenery, r->command->terrain);
    return sinew_scenery_set_colliders(&r->stage.scenery, saved.colliders, err) &&
           sinew_saved_each(saved.targets, read_target, r, err) && sinew_saved_each(saved.actors, read_actor, r, err) &&
           sinew_saved_each(saved.calls, read_call, r, err) && sinew_saved_each(saved.undo, read_note, r, err) &&
           sinew_saved_each(saved.targets, read_target_frame, r, err) &&
           sinew_saved_each(saved.actors, read_attachment, r, err) && sinew_work_check_stage(&r->stage, err);
}

bool sinew_state_restore(sinew_room *room, const cJSON *state, const sinew_command *command, bool exact,
                         double old_rate, sinew_error *err) {
    restorer r = {room, command};
    if (!read_stage(&r, state, err)) {
        sinew_stage_free(&r.stage);
        return refuse_state(err);
    }
    if (!sinew_drives_hand_over(room, &r.stage, exact, old_rate, err)) {
        sinew_stage_free(&r.stage);
        return false;
    }
    reunite_targets(&r.stage);
    sinew_stage_free(&room->stage);
    room->stage = r.stage;
    for (size_t i = 0; i < room->stage.actors.count; i++)
        sinew_scratch_reserve(&room->scratch, ((const sinew_actor *)room->stage.actors.items[i])->pose.rig);
    room->epoch++;
    room->revision++;
    return true;
}

void sinew_state_list_rigs(const sinew_room *room, sinew_list *uses) {
    for (size_t i = 0; i < room->stage.lenders.count; i++) {
        sinew_held_lender *held = room->stage.lenders.items[i];
        if (sinew_lender_is_wanted(held))
            sinew_list_add(uses, &held->use);
    }
    for (size_t i = 0; i < room->stage.actors.count; i++)
        sinew_list_add(uses, &((sinew_actor *)room->stage.actors.items[i])->source);
    for (size_t i = 0; i < room->stage.script.cues.count; i++) {
        sinew_cue *cue = room->stage.script.cues.items[i];
        if (cue->rig.rig)
            sinew_list_add(uses, &cue->rig);
    }
    for (size_t i = 0; i < room->stage.script.undo.notes.count; i++) {
        sinew_undo_note *note = room->stage.script.undo.notes.items[i];
        if (note->rig.rig)
            sinew_list_add(uses, &note->rig);
    }
}

sinew_room *sinew_state_copy_room(const sinew_room *room, sinew_error *err) {
    sinew_command restore = {.terrain = room->stage.scenery.terrain};
    sinew_state_list_rigs(room, &restore.rigs);
    sinew_room *copy = sinew_room_new(room->name, room->rate, room->manual);
    cJSON *state = sinew_state_save_brief(room);
    bool copied = sinew_state_restore(copy, state, &restore, true, copy->rate, err);
    cJSON_Delete(state);
    sinew_list_free(&restore.rigs);
    if (copied)
        return copy;
    sinew_room_free(copy);
    return NULL;
}
