#include "server/world/undo.h"

#include <string.h>

#include "server/base/json_revert.h"
#include "server/world/put_back.h"
#include "server/world/state_records.h"

enum {
    ACTOR,
    TARGET
};
static const char *const kinds[] = {"actor", "target", NULL};

typedef struct change {
    int kind;
    const char *name;
    int index;           /* its place among its kind, for one that is gone */
    const cJSON *before; /* NULL if the call added it */
    const cJSON *after;  /* NULL if the call removed it */
} change;

#define FIELD(name) SINEW_FIELD(change, name)
static const sinew_param change_params[] = {
    {FIELD(kind), SINEW_CHOICE, .choices = kinds}, {FIELD(name), SINEW_NAME},
    {FIELD(index), SINEW_INT, .max = 1e9},         {FIELD(before), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(after), SINEW_JSON, SINEW_OPTIONAL},    {0},
};
#undef FIELD

static void *find(const sinew_stage *stage, int kind, const char *name) {
    return sinew_map_get(kind == ACTOR ? &stage->actor_names : &stage->target_names, name);
}

/* NULL if there is no such thing. */
static cJSON *record_of(const sinew_stage *stage, int kind, const char *name) {
    const void *thing = find(stage, kind, name);
    if (!thing)
        return NULL;
    return kind == ACTOR ? sinew_actor_save(thing, false) : sinew_target_save(thing);
}

static void add_change(cJSON *changes, const sinew_stage *stage, int kind, const char *name, cJSON *before) {
    const sinew_list *all = kind == ACTOR ? &stage->actors : &stage->targets;
    const void *thing = find(stage, kind, name);
    int index = 0;
    while (before && all->items[index] != thing)
        index++;
    cJSON *json = cJSON_CreateObject();
    sinew_params_write(change_params, &(change){kind, name, index}, json);
    if (before)
        cJSON_AddItemToObject(json, "before", before);
    cJSON_AddItemToArray(changes, json);
}

static void note_thing(cJSON *changes, const sinew_stage *stage, int kind, const char *name) {
    add_change(changes, stage, kind, name, record_of(stage, kind, name));
}

/* An actor that goes lets go of its props and targets. */
static void note_what_it_carries(cJSON *changes, const sinew_stage *stage, const sinew_actor *actor) {
    for (size_t i = 0; i < stage->actors.count; i++) {
        const sinew_actor *prop = stage->actors.items[i];
        if (prop->attachment.frame.actor == actor)
            note_thing(changes, stage, ACTOR, prop->name);
    }
    for (size_t i = 0; i < stage->targets.count; i++) {
        const sinew_target *target = stage->targets.items[i];
        if (target->frame.actor == actor)
            note_thing(changes, stage, TARGET, target->name);
    }
}

sinew_undo_note sinew_undo_begin(const sinew_room *room, const sinew_command *command) {
    const sinew_stage *stage = &room->stage;
    sinew_undo_note note = {cJSON_CreateArray(), stage->targets.count};
    int kind = sinew_params_find(command->method->spec.params, "actor") ? ACTOR : TARGET;
    const char *name = cJSON_GetStringValue(sinew_json_get(command->params, kinds[kind]));
    if (kind == ACTOR || find(stage, kind, name))
        note_thing(note.changes, stage, kind, name);

    const sinew_actor *actor = kind == ACTOR ? find(stage, kind, name) : NULL;
    if (actor && strcmp(command->method->spec.name, "actor.remove") == 0) {
        note.rig = sinew_rig_use_retain(&actor->source);
        note_what_it_carries(note.changes, stage, actor);
    }
    return note;
}

/* Adds what the thing has become. Returns whether that is anything new. */
static bool finish_change(const sinew_stage *stage, cJSON *json) {
    change noted;
    sinew_error cannot_fail;
    sinew_params_read(change_params, NULL, json, &noted, &cannot_fail);
    cJSON *before = sinew_json_get(json, "before");
    cJSON *after = record_of(stage, noted.kind, noted.name);
    if (!after)
        return before != NULL;
    cJSON_AddItemToObject(json, "after", after);
    /* A target goes back whole, as a tween that the call gave it will go on to move it. */
    return !before || noted.kind == TARGET || sinew_json_keep_differences(before, after);
}

cJSON *sinew_undo_finish(const sinew_room *room, sinew_undo_note *note, sinew_rig_use *rig) {
    const sinew_stage *stage = &room->stage;
    for (size_t i = note->target_count; i < stage->targets.count; i++)
        add_change(note->changes, stage, TARGET, ((const sinew_target *)stage->targets.items[i])->name, NULL);
    for (cJSON *json = note->changes->child, *next = NULL; json; json = next) {
        next = json->next;
        if (!finish_change(stage, json))
            cJSON_Delete(cJSON_DetachItemViaPointer(note->changes, json));
    }
    if (note->rig.rig) {
        sinew_rig_use_release(rig);
        *rig = note->rig;
    }
    if (note->changes->child)
        return note->changes;
    cJSON_Delete(note->changes);
    return NULL;
}

/* The record that the thing is to have, or NULL if a client has since removed it, or made another of its name. */
static cJSON *earlier_record(const sinew_stage *stage, const change *made) {
    cJSON *record = record_of(stage, made->kind, made->name);
    if (record && made->after && made->kind == ACTOR) {
        sinew_json_revert(record, made->before, made->after);
        return record;
    }
    bool as_it_was_left = (record != NULL) == (made->after != NULL);
    cJSON_Delete(record);
    return as_it_was_left ? cJSON_Duplicate(made->before, true) : NULL;
}

static void undo_actor(sinew_room *room, const change *made, const sinew_rig_use *rig) {
    sinew_actor *actor = find(&room->stage, ACTOR, made->name);
    if (actor && actor->owner != 0)
        return;
    if (actor && !made->before) {
        sinew_actor_remove(room, actor);
        return;
    }
    cJSON *record = actor || rig->rig ? earlier_record(&room->stage, made) : NULL;
    if (record)
        sinew_actor_put_back(room, made->name, record, rig, (size_t)made->index);
    cJSON_Delete(record);
}

static void undo_target(sinew_room *room, const change *made) {
    sinew_target *target = find(&room->stage, TARGET, made->name);
    if (target && (target->holder != 0 || target->by_hand))
        return;
    if (target && !made->before) {
        if (target->users == 0)
            sinew_target_remove(room, target);
        return;
    }
    cJSON *record = earlier_record(&room->stage, made);
    if (record)
        sinew_target_put_back(room, made->name, record, (size_t)made->index);
    cJSON_Delete(record);
}

void sinew_undo_apply(sinew_room *room, const cJSON *undo, const sinew_rig_use *rig) {
    for (const cJSON *json = undo ? undo->child : NULL; json; json = json->next) {
        change made;
        sinew_error passed_over;
        if (!sinew_params_read(change_params, NULL, json, &made, &passed_over))
            continue;
        if (made.kind == ACTOR)
            undo_actor(room, &made, rig);
        else
            undo_target(room, &made);
    }
}
