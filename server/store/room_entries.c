#include "server/store/room_entries.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/world/lenders.h"
#include "server/world/solver.h"
#include "server/world/state.h"
#include "server/world/state_records.h"

typedef struct writer {
    sinew_room_entries *entries;
    sinew_room *room;
    sinew_changes *changes;
    sinew_list rigs; /* that the next entry needs */
} writer;

typedef struct known_thing {
    char *name;
    sinew_digest digest;
} known_thing;

static void need(writer *w, const sinew_rig_use *use) {
    if (use->rig)
        sinew_list_add(&w->rigs, (void *)use);
}

/* Takes `value`. With a `digest`, it is left out if that shows it to be as before. */
static void put(writer *w, const char *kind, const char *name, cJSON *value, sinew_digest *digest) {
    sinew_buffer *text = &w->entries->scratch;
    sinew_buffer_clear(text);
    sinew_json_write(text, value);
    cJSON_Delete(value);
    sinew_digest now = digest ? sinew_digest_of(text->data, text->size) : (sinew_digest){0};
    if (!digest || !sinew_digest_equals(digest, &now))
        sinew_changes_put(w->changes, w->room->name, kind, name, &w->rigs, text);
    if (digest)
        *digest = now;
    sinew_list_free(&w->rigs);
}

/* Takes `record`. */
static cJSON *in_order(uint64_t order, uint64_t owner, cJSON *record) {
    cJSON *value = cJSON_CreateObject();
    cJSON_AddNumberToObject(value, "order", (double)order);
    if (owner != 0)
        cJSON_AddNumberToObject(value, "owner", (double)owner);
    cJSON_AddItemToObject(value, "record", record);
    return value;
}

static sinew_digest *digest_for(sinew_map *things, const char *name) {
    known_thing *known = sinew_map_get(things, name);
    if (!known) {
        known = sinew_alloc(1, sizeof *known);
        known->name = sinew_copy_text(name);
        sinew_map_put(things, known->name, known);
    }
    return &known->digest;
}

static void put_actor(writer *w, sinew_actor *actor) {
    cJSON *value = in_order(actor->news.ticket, actor->owner, sinew_actor_save_unposed(actor));
    cJSON *temporary = NULL;
    for (size_t i = 0; i < actor->solvers.count; i++) {
        const sinew_solver *solver = actor->solvers.items[i];
        if (solver->leaves_with == 0)
            continue;
        temporary = temporary ? temporary : cJSON_AddObjectToObject(value, "temporary");
        cJSON_AddNumberToObject(temporary, sinew_solver_name(solver), (double)solver->leaves_with);
    }
    need(w, &actor->source);
    put(w, "actor", actor->name, value, digest_for(&w->entries->actors, actor->name));
    actor->news.stored = true;
}

static void put_target(writer *w, sinew_target *target) {
    put(w, "target", target->name, in_order(target->news.ticket, target->owner, sinew_target_save(target)),
        digest_for(&w->entries->targets, target->name));
    target->news.stored = true;
}

/* `known` has all that are `present`. */
static void remove_missing(writer *w, const char *kind, sinew_map *known, const sinew_map *present) {
    sinew_list gone = {0};
    for (size_t i = 0; known->count > present->count + gone.count && i < known->capacity; i++) {
        if (known->slots[i].key && !sinew_map_get(present, known->slots[i].key))
            sinew_list_add(&gone, known->slots[i].value);
    }
    for (size_t i = 0; i < gone.count; i++) {
        known_thing *thing = gone.items[i];
        sinew_changes_remove(w->changes, w->room->name, kind, thing->name);
        sinew_map_remove(known, thing->name);
        free(thing->name);
        free(thing);
    }
    sinew_list_free(&gone);
}

static void update_things(writer *w) {
    const sinew_stage *stage = &w->room->stage;
    for (size_t i = 0; i < stage->actors.count; i++) {
        sinew_actor *actor = stage->actors.items[i];
        if (!actor->news.stored)
            put_actor(w, actor);
    }
    for (size_t i = 0; i < stage->targets.count; i++) {
        sinew_target *target = stage->targets.items[i];
        if (!target->news.stored)
            put_target(w, target);
    }
    remove_missing(w, "actor", &w->entries->actors, &stage->actor_names);
    remove_missing(w, "target", &w->entries->targets, &stage->target_names);
}

static void update_calls(writer *w) {
    const sinew_script *script = &w->room->stage.script;
    char name[24];
    for (size_t i = 0; i < script->cues.count; i++) {
        sinew_cue *cue = script->cues.items[i];
        bool is_made = i < script->made;
        if (cue->stored == 1 + is_made)
            continue;
        cue->stored = 1 + is_made;
        cJSON *value = in_order(cue->ordinal, 0, sinew_cue_save(cue));
        cJSON_AddBoolToObject(value, "made", is_made);
        snprintf(name, sizeof name, "%zu", cue->ordinal);
        need(w, &cue->rig);
        put(w, "call", name, value, NULL);
    }
    for (size_t i = script->cues.count; i < w->entries->call_count; i++) {
        snprintf(name, sizeof name, "%zu", i);
        sinew_changes_remove(w->changes, w->room->name, "call", name);
    }
    w->entries->call_count = script->cues.count;
}

static void update_undo(writer *w) {
    sinew_undo *undo = &w->room->stage.script.undo;
    if (undo->stored)
        return;
    undo->stored = true;
    for (size_t i = 0; i < undo->notes.count; i++)
        need(w, &((const sinew_undo_note *)undo->notes.items[i])->rig);
    put(w, "room", "undo", sinew_undo_save(undo), NULL);
}

/* Its text is at hand, and can be long. */
static void update_ground(writer *w, const cJSON *outline) {
    const sinew_terrain *terrain = w->room->stage.scenery.terrain;
    sinew_digest digest = {0};
    if (terrain) {
        const sinew_digest both[] = {terrain->digest, sinew_digest_of_json(sinew_json_get(outline, "ground_models"))};
        digest = sinew_digest_of(both, sizeof both);
    }
    if (sinew_digest_equals(&digest, &w->entries->ground))
        return;
    w->entries->ground = digest;
    for (int i = 0; terrain && i < terrain->shape_count; i++)
        need(w, &terrain->models[i]);
    sinew_changes_put(w->changes, w->room->name, "room", "ground", &w->rigs, terrain ? &terrain->description : NULL);
    sinew_list_free(&w->rigs);
}

/* The clock stands apart, as it alone changes all the time. */
static void update_outline(writer *w, bool is_touched) {
    const sinew_room *room = w->room;
    cJSON *state = sinew_state_save_outline(room);
    update_ground(w, state);
    cJSON_DeleteItemFromObjectCaseSensitive(state, "ground");
    cJSON_DeleteItemFromObjectCaseSensitive(state, "calls_made");
    cJSON_DeleteItemFromObjectCaseSensitive(state, "paused");

    cJSON *clock = cJSON_CreateObject();
    cJSON_AddItemToObject(clock, "playhead", cJSON_DetachItemFromObjectCaseSensitive(state, "playhead"));
    cJSON_AddBoolToObject(clock, "paused", room->stage.paused && room->stage.paused_for == 0);
    put(w, "room", "clock", clock, &w->entries->clock);

    cJSON *outline = cJSON_CreateObject();
    cJSON_AddItemToObject(outline, "state", state);
    cJSON_AddBoolToObject(outline, "touched", is_touched);
    cJSON_AddBoolToObject(outline, "manual", room->manual);
    cJSON_AddBoolToObject(outline, "rests", room->rests);
    if (room->description)
        cJSON_AddStringToObject(outline, "description", room->description);
    for (size_t i = 0; i < room->stage.lenders.count; i++) {
        const sinew_held_lender *held = room->stage.lenders.items[i];
        if (sinew_lender_is_wanted(held))
            need(w, &held->use);
    }
    put(w, "room", "outline", outline, &w->entries->outline);
}

void sinew_room_entries_update(sinew_room_entries *entries, sinew_room *room, bool is_touched, sinew_changes *changes) {
    writer w = {entries, room, changes};
    if (!entries->is_begun)
        sinew_changes_clear_group(changes, room->name);
    entries->is_begun = true;
    update_outline(&w, is_touched);
    update_things(&w);
    update_calls(&w);
    update_undo(&w);
}

bool sinew_room_entries_refresh(sinew_room_entries *entries, sinew_room *room, size_t index, sinew_changes *changes) {
    writer w = {entries, room, changes};
    const sinew_stage *stage = &room->stage;
    if (index >= stage->actors.count + stage->targets.count)
        return false;
    if (index >= stage->actors.count)
        put_target(&w, stage->targets.items[index - stage->actors.count]);
    else
        put_actor(&w, stage->actors.items[index]);
    return true;
}

static void free_things(sinew_map *things) {
    for (size_t i = 0; i < things->capacity; i++) {
        known_thing *thing = things->slots[i].value;
        if (thing)
            free(thing->name);
        free(thing);
    }
    sinew_map_free(things);
}

void sinew_room_entries_free(sinew_room_entries *entries) {
    free_things(&entries->actors);
    free_things(&entries->targets);
    sinew_buffer_free(&entries->scratch);
}
