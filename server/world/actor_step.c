/* What an actor does in a step. Nothing here allocates. */
#include "protocol/memory.h"
#include "server/base/prefetch.h"
#include "server/world/drive.h"
#include "server/world/layer.h"
#include "server/world/solver.h"
#include "server/world/steering.h"

sinew_placement sinew_actor_model_placement(const sinew_actor *actor) {
    sinew_placement placement = actor->placement;
    if (actor->drive || actor->pose.rig->avatar.faces_back) {
        sinew_quat upright = sinew_quat_mul(sinew_quat_of(placement.rotation), sinew_rig_upright(actor->pose.rig));
        sinew_quat_store(upright, placement.rotation);
    }
    return placement;
}

void sinew_actor_teleport(sinew_actor *actor, sinew_placement to) {
    sinew_placement from = actor->placement;
    sinew_placement model_from = sinew_actor_model_placement(actor);
    actor->placement = to;
    actor->jumps++;
    sinew_placement model_to = sinew_actor_model_placement(actor);
    for (size_t i = 0; i < actor->solvers.count; i++) {
        sinew_solver *solver = actor->solvers.items[i];
        if (solver->type->carry)
            solver->type->carry(solver->plan->params, solver->state, &model_from, &model_to);
    }
    for (size_t i = 0; i < actor->props.count; i++) {
        sinew_actor *prop = actor->props.items[i];
        sinew_placement moved = prop->placement;
        sinew_placement_point_in(&from, moved.position, moved.position);
        sinew_placement_point_out(&to, moved.position, moved.position);
        sinew_placement_rotation_in(&from, moved.rotation, moved.rotation);
        sinew_placement_rotation_out(&to, moved.rotation, moved.rotation);
        sinew_rotation_normalise(moved.rotation);
        sinew_actor_teleport(prop, moved);
    }
}

static void apply_holds(const sinew_actor *actor, sinew_pose *pose) {
    for (size_t i = 0; i < actor->holds.count; i++) {
        const sinew_hold *hold = actor->holds.items[i];
        sinew_transform held =
            sinew_transform_from_doubles(hold->values.translation, hold->values.rotation, hold->values.scale);
        sinew_transform local = sinew_pose_get(pose, hold->bone);
        if (hold->has_translation)
            glm_vec3_copy(held.translation, local.translation);
        if (hold->has_rotation)
            glm_quat_copy(held.rotation, local.rotation);
        if (hold->has_scale)
            glm_vec3_copy(held.scale, local.scale);
        sinew_pose_set(pose, hold->bone, &local);
    }
}

static void animate(sinew_actor *actor, double time, sinew_pose *pose, sinew_group *spares) {
    if (actor->steering)
        sinew_steering_play(actor, time, pose, spares);
    else
        sinew_layers_play(&actor->layers, time, pose, spares);
    apply_holds(actor, pose);
    if (actor->morphs.weights)
        sinew_morphs_apply(&actor->morphs, pose);
}

void sinew_actor_animate(sinew_room *room, sinew_actor *actor, double time, sinew_pose *pose) {
    animate(actor, time, pose, room->scratch.pose);
}

static void travel(sinew_room *room, sinew_actor *actor, double time) {
    for (int i = 0; i < 3; i++) {
        if (actor->velocity[i] != 0)
            actor->placement.position[i] += actor->velocity[i] / room->rate;
    }
    sinew_actor_follow_clips(room, actor, time);
    if (actor->steering)
        sinew_steering_step(room, actor, time);
}

static void show_placement(sinew_actor *actor) {
    if (actor->attachment.frame.actor)
        actor->placement = sinew_attachment_place(actor);
    actor->shown = sinew_actor_model_placement(actor);
}

static void place(sinew_room *room, sinew_actor *actor, double time) {
    if (room->advanced > 0 && !room->seeking)
        travel(room, actor, time);
    else if (room->seeking && actor->steering)
        sinew_steering_halt(room, actor, time);
    show_placement(actor);
}

static void play(sinew_actor *actor, double time, sinew_group *spares) {
    bool idle = actor->layers.count == 0 && actor->holds.count == 0 && actor->solvers.count == 0 &&
                !actor->morphs.weights && !actor->steering;
    if (actor->drive || (idle && actor->at_rest))
        return;
    actor->at_rest = idle;
    animate(actor, time, &actor->pose, spares);
}

/* Actors that go through the stages together. None carries another, and a robot goes alone. */
typedef struct party {
    sinew_actor *actors[SINEW_BATCH];
    int count;
} party;

static void step_party(sinew_room *room, const party *p, double time, sinew_scratch *scratch) {
    for (int i = 0; i < p->count; i++)
        place(room, p->actors[i], time);
    sinew_stopwatch_lap(scratch->stopwatch, SINEW_STAGE_TRAVEL);

    for (int i = 0; i < p->count; i++)
        play(p->actors[i], time, scratch->pose);
    sinew_stopwatch_lap(scratch->stopwatch, SINEW_STAGE_LAYERS);

    if (p->actors[0]->drive)
        sinew_drive_step(room, p->actors[0]);
    else
        sinew_solvers_step(room, &scratch->editor, p->actors, p->count, time);
    sinew_stopwatch_lap(scratch->stopwatch, SINEW_STAGE_SOLVERS);

    for (int i = 0; i < p->count; i++) {
        const sinew_list *props = &p->actors[i]->props;
        for (size_t prop = 0; prop < props->count; prop++)
            step_party(room, &(party){{props->items[prop]}, 1}, time, scratch);
    }
}

/* Each pointer on the way from an actor to its solvers is asked for one party before it is followed. */
static void look_ahead(const sinew_list *actors, size_t index) {
    if (index + 3 * SINEW_BATCH >= actors->count)
        return;
    const sinew_actor *soon = actors->items[index + SINEW_BATCH];
    const sinew_actor *later = actors->items[index + 2 * SINEW_BATCH];
    sinew_prefetch(actors->items[index + 3 * SINEW_BATCH], offsetof(sinew_actor, followers));
    sinew_prefetch(later->solvers.items, later->solvers.count * sizeof(void *));
    for (int i = 0; i < later->layers.count; i++)
        sinew_prefetch(&later->layers.items[i].steady, sizeof(sinew_steady));
    if (later->steering)
        sinew_prefetch(later->steering, sizeof *later->steering);
    for (size_t i = 0; i < soon->solvers.count; i++)
        sinew_prefetch(&((const sinew_solver *)soon->solvers.items[i])->type, 4 * SINEW_CACHE_LINE);
}

void sinew_actors_step(sinew_room *room, size_t first, size_t end, sinew_scratch *scratch) {
    /* A few parties form at once, so that a crowd of several kinds still fills its batches. */
    party forming[4];
    size_t open = 0;
    double time = sinew_room_time(room);
    for (size_t i = first; i < end; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        look_ahead(&room->stage.actors, i);
        if (actor->attachment.frame.actor)
            continue;
        size_t at = 0;
        while (at < open && !sinew_solvers_are_alike(forming[at].actors[0], actor))
            at++;
        if (at == SINEW_COUNT(forming)) {
            step_party(room, &forming[--at], time, scratch);
            open--;
        }
        if (at == open)
            forming[open++].count = 0;
        forming[at].actors[forming[at].count++] = actor;
        if (forming[at].count == SINEW_BATCH || actor->drive) {
            step_party(room, &forming[at], time, scratch);
            forming[at] = forming[--open];
        }
    }
    for (size_t at = 0; at < open; at++)
        step_party(room, &forming[at], time, scratch);
}

void sinew_actor_start_over(sinew_room *room, sinew_actor *actor, double time) {
    if (actor->steering)
        sinew_steering_halt(room, actor, time);
    show_placement(actor);
    actor->at_rest = false;
    if (!actor->drive)
        sinew_actor_animate(room, actor, time, &actor->pose);
    for (size_t i = 0; i < actor->props.count; i++)
        sinew_actor_start_over(room, actor->props.items[i], time);
}
