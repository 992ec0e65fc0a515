/* Makes the things of a running room what their notes say, in stages, so that each finds what it refers to. A record
 * that cannot be read, or no longer fits the room, changes nothing. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/arm_changes.h"
#include "server/world/drive.h"
#include "server/world/lenders.h"
#include "server/world/solver.h"
#include "server/world/state_records.h"
#include "server/world/steering.h"

/* The tickets must then be dealt anew. */
static void move_to(sinew_list *list, void *item, size_t index) {
    bool is_last = list->items[list->count - 1] == item;
    sinew_list_remove_at(list, is_last ? list->count - 1 : sinew_list_index(list, item));
    sinew_list_insert(list, index < list->count ? index : list->count, item);
}

static void deal_ticket(sinew_stage *stage, sinew_news *news) {
    news->ticket = ++stage->news.tickets;
    news->stored = false;
}

static void deal_tickets(sinew_stage *stage) {
    for (size_t i = 0; i < stage->actors.count; i++)
        deal_ticket(stage, &((sinew_actor *)stage->actors.items[i])->news);
    for (size_t i = 0; i < stage->targets.count; i++)
        deal_ticket(stage, &((sinew_target *)stage->targets.items[i])->news);
}

static void keep_motion(sinew_actor *draft, const sinew_actor *actor) {
    if (draft->steering && actor->steering)
        sinew_steering_inherit(draft->steering, actor->steering);
    for (size_t i = 0; i < draft->solvers.count; i++) {
        sinew_solver *solver = draft->solvers.items[i];
        int index = sinew_solver_index(actor, sinew_solver_name(solver));
        const sinew_solver *running = index >= 0 ? actor->solvers.items[index] : NULL;
        sinew_ramp weight = solver->weight;
        sinew_solver_restart(solver, actor);
        if (running && running->type == solver->type)
            sinew_solver_inherit(solver, running);
        solver->weight = weight;
    }
}

/* The first has the settings of the second. Others point to the actor and its name, so both stay where they are. */
static sinew_actor with_settings(const sinew_actor *actor, const sinew_actor *settings) {
    sinew_actor mixed = *settings;
    mixed.name = actor->name;
    mixed.pose = actor->pose;
    mixed.drive = actor->drive;
    mixed.props = actor->props;
    mixed.followers = actor->followers;
    mixed.attachment = actor->attachment;
    mixed.placement = actor->placement;
    mixed.shown = actor->shown;
    mixed.placed_by_hand = actor->placed_by_hand;
    mixed.owner = actor->owner;
    mixed.news = actor->news;
    mixed.serial = actor->serial;
    mixed.jumps = actor->jumps;
    return mixed;
}

/* Frees the draft. */
static void take_over(sinew_actor *actor, sinew_actor *draft) {
    keep_motion(draft, actor);
    sinew_actor before = *actor;
    *actor = with_settings(actor, draft);
    *draft = with_settings(draft, &before);
    sinew_actor_teleport(actor, draft->placement);
    sinew_actor_free(draft);
}

/* One note that is to be acted on. */
typedef struct errand {
    const sinew_undo_note *note;
    cJSON *record; /* NULL if the thing is to go */
} errand;

static sinew_actor *actor_of(const sinew_room *room, const sinew_undo_note *note) {
    return note->kind == SINEW_NOTE_ACTOR ? sinew_map_get(&room->stage.actor_names, note->name) : NULL;
}

static sinew_target *target_of(const sinew_room *room, const sinew_undo_note *note) {
    return note->kind == SINEW_NOTE_TARGET ? sinew_map_get(&room->stage.target_names, note->name) : NULL;
}

/* Those that stay are let go, so that no carrier takes one along from where it has been put back. */
static void remove_or_detach(sinew_room *room, const errand *task) {
    sinew_actor *actor = actor_of(room, task->note);
    if (actor && (!task->record || task->note->removed))
        sinew_actor_remove(room, actor);
    else if (actor)
        sinew_attachment_set(actor, &(sinew_attachment){0});
}

static void bring_target_back(sinew_room *room, const errand *task) {
    if (task->note->kind != SINEW_NOTE_TARGET || !task->record || !task->note->removed)
        return;
    sinew_error left_alone;
    sinew_target *target = target_of(room, task->note);
    if (!target)
        target = sinew_target_add(&room->stage, task->note->name, &(sinew_goal){.rotation = {0, 0, 0, 1}}, &left_alone);
    if (target)
        move_to(&room->stage.targets, target, (size_t)task->note->index);
    room->revision++;
}

static void put_actor_back(sinew_room *room, const errand *task) {
    const sinew_undo_note *note = task->note;
    sinew_actor *actor = actor_of(room, note);
    const sinew_rig_use *rig = actor ? &actor->source : &note->rig;
    sinew_error left_alone;
    bool readable = note->kind == SINEW_NOTE_ACTOR && task->record && rig->rig;
    sinew_actor *draft = readable ? sinew_actor_read(room, &room->stage, task->record, rig, 0, &left_alone) : NULL;
    if (draft && actor) {
        take_over(actor, draft);
        sinew_arms_changed(room, actor, false);
    } else if (draft && sinew_actor_enter(&room->stage, draft, &left_alone)) {
        move_to(&room->stage.actors, draft, (size_t)note->index);
        room->stage.reorders++;
        sinew_scratch_reserve(&room->scratch, rig->rig);
        room->revision++;
    }
}

static void attach_again(sinew_room *room, const errand *task) {
    sinew_actor *actor = actor_of(room, task->note);
    sinew_attachment attachment;
    sinew_error left_alone;
    if (!actor)
        return;
    if (sinew_actor_read_attachment(&room->stage, actor, task->record, &attachment, &left_alone))
        sinew_attachment_set(actor, &attachment);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
}

static void put_target_back(sinew_room *room, const errand *task) {
    sinew_target *target = target_of(room, task->note);
    if (target && !task->record && target->users == 0) {
        sinew_target_remove(room, target);
        return;
    }
    sinew_error left_alone;
    sinew_target draft = {0};
    const char *saved_name = NULL;
    if (!target || !task->record || !sinew_target_read_frame(&room->stage, task->record, &draft.frame, &left_alone) ||
        !sinew_target_read(task->record, &draft, &saved_name, &left_alone))
        return;
    sinew_tweens_clear(&target->tweens);
    target->tweens = draft.tweens;
    target->place = draft.place;
    target->goal = draft.goal;
    sinew_target_attach(target, draft.frame);
    sinew_watch_target(room, target, SINEW_CHANGED);
}

static bool is_spared(const sinew_room *room, const sinew_undo_note *note) {
    const sinew_actor *actor = actor_of(room, note);
    const sinew_target *target = target_of(room, note);
    bool would_vanish =
        actor && actor->drive && !sinew_drive_is_at_rest(actor->drive) && (!note->before || note->removed);
    return sinew_undo_is_outdated(room, note) || would_vanish || (actor && actor->owner != 0) ||
           (target && (target->holder != 0 || target->by_hand));
}

void sinew_undo_take_back(sinew_room *room) {
    static void (*const stages[])(sinew_room *, const errand *) = {
        remove_or_detach, bring_target_back, put_actor_back, attach_again, put_target_back,
    };
    sinew_undo *undo = &room->stage.script.undo;
    if (undo->notes.count == 0)
        return;
    /* Latest first, so that things that were removed come back to their own places. */
    errand *tasks = sinew_alloc(undo->notes.count, sizeof *tasks);
    size_t count = 0;
    bool any_removed = false;
    for (size_t i = undo->notes.count; i-- > 0;) {
        sinew_undo_note *note = undo->notes.items[i];
        any_removed = any_removed || note->removed;
        if (!is_spared(room, note))
            tasks[count++] = (errand){note, sinew_undo_earlier_record(room, note)};
    }
    for (size_t stage = 0; stage < SINEW_COUNT(stages); stage++) {
        for (size_t i = 0; i < count; i++)
            stages[stage](room, &tasks[i]);
        if (any_removed && stages[stage] == put_actor_back)
            deal_tickets(&room->stage);
    }
    for (size_t i = 0; i < count; i++)
        cJSON_Delete(tasks[i].record);
    free(tasks);
    sinew_undo_free(undo);
    sinew_lenders_forget_notes(&room->stage);
}
