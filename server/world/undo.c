#include "server/world/undo.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/json_revert.h"
#include "server/world/lenders.h"
#include "server/world/state_records.h"

static void *find(const sinew_stage *stage, int kind, const char *name) {
    return sinew_map_get(kind == SINEW_NOTE_ACTOR ? &stage->actor_names : &stage->target_names, name);
}

static cJSON *record_of(int kind, const void *thing) {
    return kind == SINEW_NOTE_ACTOR ? sinew_actor_save(thing, SINEW_SAVE_SETTINGS) : sinew_target_save(thing);
}

static void free_note(sinew_undo_note *note) {
    cJSON_Delete(note->before);
    cJSON_Delete(note->after);
    sinew_rig_use_release(&note->rig);
    free(note->name);
    free(note);
}

sinew_undo_note *sinew_undo_add(sinew_undo *undo, int kind, const char *name) {
    sinew_undo_note *note = sinew_alloc(1, sizeof *note);
    *note = (sinew_undo_note){kind, sinew_copy_text(name), .place = SINEW_PLACEMENT_IDENTITY};
    sinew_undo_note *old = sinew_map_get(&undo->by_name[kind], name);
    if (old) {
        sinew_map_remove(&undo->by_name[kind], name);
        sinew_list_remove(&undo->notes, old);
        free_note(old);
    }
    sinew_list_add(&undo->notes, note);
    sinew_map_put(&undo->by_name[kind], note->name, note);
    return note;
}

void sinew_undo_free(sinew_undo *undo) {
    for (size_t i = 0; i < undo->notes.count; i++)
        free_note(undo->notes.items[i]);
    undo->stored = false;
    sinew_list_free(&undo->notes);
    sinew_map_free(&undo->by_name[SINEW_NOTE_ACTOR]);
    sinew_map_free(&undo->by_name[SINEW_NOTE_TARGET]);
}

bool sinew_undo_is_outdated(const sinew_room *room, const sinew_undo_note *note) {
    return (find(&room->stage, note->kind, note->name) != NULL) == note->gone;
}

/* Leaves the record's scale as it is. */
static void write_place(cJSON *record, const sinew_placement *place) {
    cJSON *placement = sinew_json_get(record, "placement");
    if (!sinew_json_get(placement, "position") || !sinew_json_get(placement, "rotation"))
        return;
    cJSON_ReplaceItemInObjectCaseSensitive(placement, "position", cJSON_CreateDoubleArray(place->position, 3));
    cJSON_ReplaceItemInObjectCaseSensitive(placement, "rotation", cJSON_CreateDoubleArray(place->rotation, 4));
}

/* A target, and an actor that was removed, go back whole. */
static bool goes_back_in_parts(const sinew_undo_note *note) {
    return note->kind == SINEW_NOTE_ACTOR && note->before && !note->removed;
}

static void close_note(sinew_undo_note *note, const sinew_actor *actor) {
    if (note->after || !goes_back_in_parts(note))
        return;
    note->after = sinew_actor_save(actor, SINEW_SAVE_SETTINGS);
    write_place(note->before, &actor->placement);
    sinew_json_keep_differences(note->before, note->after);
}

cJSON *sinew_undo_earlier_record(const sinew_room *room, sinew_undo_note *note) {
    const sinew_actor *actor = goes_back_in_parts(note) ? find(&room->stage, note->kind, note->name) : NULL;
    cJSON *record = actor ? sinew_actor_save(actor, SINEW_SAVE_SETTINGS) : cJSON_Duplicate(note->before, true);
    if (actor) {
        close_note(note, actor);
        sinew_json_revert(record, note->before, note->after);
        write_place(record, &actor->placement);
        note->moved = note->moved && !actor->placed_by_hand;
    }
    if (note->moved)
        write_place(record, &note->place);
    return record;
}

/* The thing's note, with its whole record from before the calls. */
static sinew_undo_note *open_note(sinew_room *room, int kind, const char *name) {
    sinew_undo *undo = &room->stage.script.undo;
    sinew_undo_note *note = sinew_map_get(&undo->by_name[kind], name);
    if (!note || sinew_undo_is_outdated(room, note)) {
        const void *thing = find(&room->stage, kind, name);
        note = sinew_undo_add(undo, kind, name);
        note->before = thing ? record_of(kind, thing) : NULL;
        note->gone = !thing;
    } else if (note->after) {
        cJSON *record = sinew_undo_earlier_record(room, note);
        cJSON_Delete(note->before);
        cJSON_Delete(note->after);
        note->before = record;
        note->after = NULL;
    }
    return note;
}

/* An actor that goes lets go of its props and targets. */
static void note_what_it_carries(sinew_room *room, const sinew_actor *actor) {
    for (size_t i = 0; i < actor->props.count; i++)
        open_note(room, SINEW_NOTE_ACTOR, ((const sinew_actor *)actor->props.items[i])->name);
    for (size_t i = 0; i < actor->followers.count; i++)
        open_note(room, SINEW_NOTE_TARGET, ((const sinew_target *)actor->followers.items[i])->name);
}

static int index_of(const sinew_stage *stage, int kind, const void *thing) {
    if (kind == SINEW_NOTE_ACTOR)
        return (int)sinew_news_place(&stage->actors, thing, &((const sinew_actor *)thing)->news);
    return (int)sinew_news_place(&stage->targets, thing, &((const sinew_target *)thing)->news);
}

static bool apply_removal(sinew_room *room, sinew_command *command, sinew_undo_note *note, sinew_error *err) {
    sinew_stage *stage = &room->stage;
    const void *thing = find(stage, note->kind, note->name);
    const sinew_actor *actor = note->kind == SINEW_NOTE_ACTOR ? thing : NULL;
    int index = index_of(stage, note->kind, thing);
    sinew_rig_use rig = actor ? sinew_rig_use_retain(&actor->source) : (sinew_rig_use){0};
    if (actor)
        note_what_it_carries(room, actor);
    bool applied = command->method->apply(room, command, err);
    if (!applied || note->removed || !note->before) {
        sinew_rig_use_release(&rig);
        return applied;
    }
    note->removed = true;
    note->index = index;
    note->rig = rig;
    sinew_list *notes = &stage->script.undo.notes;
    if (notes->items[notes->count - 1] != note) {
        sinew_list_remove(notes, note);
        sinew_list_add(notes, note);
    }
    return true;
}

static bool same_place(const sinew_placement *a, const sinew_placement *b) {
    bool same = sinew_distance(a->position, b->position) == 0;
    for (int i = 0; i < 4; i++)
        same = same && a->rotation[i] == b->rotation[i];
    return same;
}

static bool apply_change(sinew_room *room, sinew_command *command, sinew_undo_note *note, sinew_error *err) {
    const sinew_actor *actor = goes_back_in_parts(note) ? find(&room->stage, note->kind, note->name) : NULL;
    sinew_actor was = actor ? *actor : (sinew_actor){0};
    bool applied = command->method->apply(room, command, err);
    bool moved = actor && (!same_place(&was.placement, &actor->placement) ||
                           was.attachment.frame.actor != actor->attachment.frame.actor);
    if (moved && !note->moved) {
        note->moved = true;
        note->place = was.placement;
    }
    return applied;
}

static void note_new(sinew_undo *undo, int kind, const char *name) {
    sinew_undo_note *note = sinew_map_get(&undo->by_name[kind], name);
    if (note && note->gone)
        note->gone = false;
    else
        sinew_undo_add(undo, kind, name);
}

static void note_new_targets(sinew_stage *stage, size_t first) {
    for (size_t i = first; i < stage->targets.count; i++)
        note_new(&stage->script.undo, SINEW_NOTE_TARGET, ((const sinew_target *)stage->targets.items[i])->name);
}

/* What it adds comes last on the stage. What it removes, it removes by timed calls of its own. */
static bool apply_to_crowd(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_stage *stage = &room->stage;
    size_t actor_count = stage->actors.count;
    size_t target_count = stage->targets.count;
    bool applied = command->method->apply(room, command, err);
    for (size_t i = actor_count; i < stage->actors.count; i++)
        note_new(&stage->script.undo, SINEW_NOTE_ACTOR, ((const sinew_actor *)stage->actors.items[i])->name);
    note_new_targets(stage, target_count);
    return applied;
}

bool sinew_undo_apply(sinew_room *room, sinew_command *command, sinew_error *err) {
    room->stage.script.undo.stored = false;
    if (command->method->for_crowd)
        return apply_to_crowd(room, command, err);
    sinew_stage *stage = &room->stage;
    const sinew_method *method = &command->method->spec;
    int kind = sinew_params_find(method->params, "actor") ? SINEW_NOTE_ACTOR : SINEW_NOTE_TARGET;
    const char *name = sinew_json_get(command->params, kind == SINEW_NOTE_ACTOR ? "actor" : "target")->valuestring;
    sinew_undo_note *note = open_note(room, kind, name);
    sinew_lenders_note(stage);
    size_t target_count = stage->targets.count;

    bool removes = command->method->removes && !note->gone;
    bool applied = (removes ? apply_removal : apply_change)(room, command, note, err);
    note_new_targets(stage, target_count);
    note->gone = !find(stage, kind, name);
    return applied;
}

void sinew_undo_close(sinew_room *room, const sinew_command *command) {
    const char *name = cJSON_GetStringValue(sinew_json_get(command->params, "actor"));
    if (!name || command->method->spec.effect == SINEW_EFFECT_READ)
        return;
    sinew_undo_note *note = sinew_map_get(&room->stage.script.undo.by_name[SINEW_NOTE_ACTOR], name);
    const sinew_actor *actor = note ? find(&room->stage, SINEW_NOTE_ACTOR, name) : NULL;
    if (!actor || note->after || !goes_back_in_parts(note))
        return;
    close_note(note, actor);
    room->stage.script.undo.stored = false;
}
