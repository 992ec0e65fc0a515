#include "server/world/put_back.h"

#include "server/world/solver.h"
#include "server/world/state_records.h"

static void move_last_to(sinew_list *list, size_t index) {
    void *last = list->items[--list->count];
    sinew_list_insert(list, index < list->count ? index : list->count, last);
}

static void keep_motion(sinew_actor *draft, const sinew_actor *actor) {
    for (size_t i = 0; i < draft->solvers.count; i++) {
        sinew_solver *solver = draft->solvers.items[i];
        int index = sinew_solver_index(actor, solver->name);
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
    mixed.props = actor->props;
    mixed.attachment = actor->attachment;
    mixed.placement = actor->placement;
    mixed.shown = actor->shown;
    mixed.owner = actor->owner;
    mixed.news = actor->news;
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

void sinew_actor_put_back(sinew_room *room, const char *name, const cJSON *record, const sinew_rig_use *rig,
                          size_t index) {
    sinew_stage *stage = &room->stage;
    sinew_error left_alone;
    sinew_actor *actor = sinew_actor_find(stage, name, &left_alone);
    sinew_actor *draft = sinew_actor_read(room, stage, record, actor ? &actor->source : rig, 0, &left_alone);
    if (!draft)
        return;
    if (actor) {
        take_over(actor, draft);
    } else if (sinew_actor_enter(stage, draft, &left_alone)) {
        actor = draft;
        move_last_to(&stage->actors, index);
        sinew_scratch_reserve(&room->scratch, rig->rig);
        room->revision++;
    } else {
        return;
    }
    sinew_attachment attachment;
    if (sinew_actor_read_attachment(stage, actor, record, &attachment, &left_alone))
        sinew_attachment_set(actor, &attachment);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
}

static sinew_target *bring_back(sinew_room *room, const char *name, size_t index) {
    sinew_error left_alone;
    sinew_target *target = sinew_target_add(&room->stage, name, &(sinew_goal){0}, &left_alone);
    if (target) {
        move_last_to(&room->stage.targets, index);
        room->revision++;
    }
    return target;
}

void sinew_target_put_back(sinew_room *room, const char *name, const cJSON *record, size_t index) {
    sinew_error left_alone;
    sinew_target draft = {0};
    const char *saved_name = NULL;
    if (!sinew_target_read_frame(&room->stage, record, &draft.frame, &left_alone) ||
        !sinew_target_read(record, &draft, &saved_name, &left_alone))
        return;
    sinew_target *target = sinew_target_find(&room->stage, name, &left_alone);
    if (!target)
        target = bring_back(room, name, index);
    sinew_tweens_clear(target ? &target->tweens : &draft.tweens);
    if (!target)
        return;
    target->tweens = draft.tweens;
    target->place = draft.place;
    target->goal = draft.goal;
    target->frame = draft.frame;
    sinew_watch_target(room, target, SINEW_CHANGED);
}
