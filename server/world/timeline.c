#include "server/world/timeline.h"

#include "server/world/interlock.h"
#include "server/world/layer.h"
#include "server/world/solver.h"
#include "server/world/steering.h"
#include "server/world/target.h"

/* An attached target sees the pose of the pass before, so each pass settles one more link of such a chain. */
static const int passes_for_attached_targets = 3;

static void announce_failure(sinew_room *room, const sinew_cue *cue, const sinew_error *err) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddNumberToObject(params, "time", cue->time);
    cJSON_AddStringToObject(params, "method", cue->method->spec.name);
    cJSON_AddNumberToObject(params, "code", err->code);
    cJSON_AddStringToObject(params, "message", err->message);
    sinew_watch_notify(room, "call.failed", params);
}

static void make_next_call(sinew_room *room, const sinew_cue *cue) {
    sinew_error err;
    if (!sinew_script_make_next(room, &err) && !room->seeking)
        announce_failure(room, cue, &err);
}

static void for_each_solver(sinew_room *room, void (*visit)(sinew_solver *solver, const sinew_actor *actor)) {
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        const sinew_actor *actor = room->stage.actors.items[i];
        for (size_t at = 0; at < actor->solvers.count; at++)
            visit(actor->solvers.items[at], actor);
    }
}

/* A weight that a client set at once holds at all times. */
static void forget_jump(sinew_solver *solver, const sinew_actor *actor) {
    (void)actor;
    if (solver->weight.duration == 0)
        solver->weight.from = solver->weight.to;
}

/* So does one that it faded during a loop, or it would fade in again on every round. */
static void forget_late_fade(sinew_solver *solver, const sinew_actor *actor) {
    (void)actor;
    if (solver->weight.start > 0)
        solver->weight = (sinew_ramp){solver->weight.to, solver->weight.to};
}

void sinew_timeline_advance(sinew_room *room) {
    sinew_stage *stage = &room->stage;
    bool moves = room->seeking || !stage->paused;
    room->advanced = moves ? 1 / room->rate : 0;
    stage->playhead.steps += moves;

    double time = sinew_room_time(room);
    if (moves && !room->seeking && stage->loop > 0 && time >= stage->loop - SINEW_TIME_SLACK) {
        sinew_clips_end_round(room);
        sinew_script_rewind(room);
        sinew_clips_carry_over(room);
        sinew_arms_start_round(room);
        for_each_solver(room, forget_late_fade);
        double wrapped = fmax(fmod(time + SINEW_TIME_SLACK, stage->loop) - SINEW_TIME_SLACK, 0);
        sinew_steering_carry_over(room, time - wrapped);
        time = wrapped;
        stage->playhead = sinew_playhead_at(time, room->rate);
    }
    for (const sinew_cue *cue = NULL; (cue = sinew_script_due(&stage->script, time));)
        make_next_call(room, cue);
}

static bool has_attached_targets(const sinew_stage *stage) {
    for (size_t i = 0; i < stage->targets.count; i++) {
        if (((const sinew_target *)stage->targets.items[i])->frame.actor)
            return true;
    }
    return false;
}

/* Poses the room at its playhead from nothing: first by its clips alone, and then with solvers that remember nothing.
 */
static void settle(sinew_room *room) {
    room->advanced = 0;
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        if (!actor->attachment.frame.actor)
            sinew_actor_start_over(room, actor, sinew_room_time(room));
    }
    int passes = has_attached_targets(&room->stage) ? passes_for_attached_targets : 1;
    for (int pass = 0; pass < passes; pass++) {
        for_each_solver(room, sinew_solver_restart);
        sinew_room_step(room);
    }
}

/* In play, the calls of one tick all see the poses of the tick before. */
static void replay_calls(sinew_room *room, double until) {
    sinew_script *script = &room->stage.script;
    for (const sinew_cue *first = NULL; (first = sinew_script_due(script, until));) {
        double steps = fmax(ceil((first->time - SINEW_TIME_SLACK) * room->rate), 0);
        double end = fmin(steps / room->rate, until);
        bool needs_poses = false;
        for (size_t i = script->made; i < script->cues.count && !needs_poses; i++) {
            const sinew_cue *cue = script->cues.items[i];
            if (cue->time > end + SINEW_TIME_SLACK)
                break;
            needs_poses = !cue->method->ignores_poses;
        }
        if (needs_poses) {
            room->stage.playhead = (sinew_playhead){(uint64_t)fmax(steps - 1, 0)};
            settle(room);
        }
        make_next_call(room, first);
        for (const sinew_cue *cue = NULL; (cue = sinew_script_due(script, end));)
            make_next_call(room, cue);
    }
}

void sinew_timeline_seek(sinew_room *room, double time, double preroll) {
    sinew_stage *stage = &room->stage;
    if (stage->loop > 0 && time > stage->loop)
        time = fmod(time, stage->loop);
    sinew_playhead start = sinew_playhead_at(time, room->rate);
    uint64_t steps = sinew_playhead_at(preroll, room->rate).steps;
    steps = steps < start.steps ? steps : start.steps;
    start.steps -= steps;

    room->seeking = true;
    sinew_script_rewind(room);
    for_each_solver(room, forget_jump);
    replay_calls(room, sinew_playhead_time(start, room->rate));
    stage->playhead = start;
    settle(room);
    for (uint64_t i = 0; i < steps; i++) {
        sinew_timeline_advance(room);
        sinew_room_step(room);
    }
    room->seeking = false;
    room->advanced = 0;
}

void sinew_timeline_settle(sinew_room *room) {
    room->seeking = true;
    settle(room);
    room->seeking = false;
}
