/* Runs an actor's solvers, alone or in a batch, and measures them. A step allocates nothing. */
#include "server/solvers/marks.h"
#include "server/world/solver.h"

static sinew_solve context_of(const sinew_room *room, sinew_editor *editor, const sinew_actor *actor,
                              const sinew_solver *solver) {
    return (sinew_solve){editor, &actor->shown, sinew_solver_goals(solver), room->advanced,
                         .surroundings = sinew_scenery_surroundings(&room->stage.scenery)};
}

/* `editor` is open on the actor's pose. */
static void step_alone(sinew_room *room, sinew_editor *editor, const sinew_actor *actor, sinew_solver *solver,
                       double time) {
    double weight = sinew_ramp_at(&solver->weight, time);
    solver->was_reset = false;
    if (weight > 0) {
        sinew_solve with = context_of(room, editor, actor, solver);
        with.weight = weight;
        solver->type->solve(solver->plan->params, solver->state, &with);
        float kept = solver->type->applies_weight ? 1 : (float)weight;
        solver->was_reset = !sinew_editor_commit(editor, kept) || !sinew_solver_is_sound(solver);
    }
    if (solver->was_reset)
        room->resets++;
    /* One that is off remembers nothing, so that it comes back from rest and not from long ago. */
    if (weight <= 0 || solver->was_reset)
        sinew_solver_restart(solver, actor);
}

static sinew_solver *solver_at(const sinew_actor *actor, size_t index) {
    return actor->solvers.items[index];
}

static void step_run(sinew_room *room, sinew_editor *editor, sinew_actor *actor, size_t first, size_t end,
                     double time) {
    sinew_editor_open(editor, &actor->pose);
    for (size_t i = first; i < end; i++)
        step_alone(room, editor, actor, solver_at(actor, i), time);
}

/* Those that the batch leaves, as when they are fading or their case is an awkward one, are solved alone. */
static void step_together(sinew_room *room, sinew_editor *editor, sinew_actor *const *actors, int count, size_t index,
                          double time) {
    sinew_batch batch = {.dt = room->advanced, .surroundings = sinew_scenery_surroundings(&room->stage.scenery)};
    batch.workspace = editor->workspace;
    sinew_actor *members[SINEW_BATCH];
    for (int i = 0; i < count; i++) {
        sinew_solver *solver = solver_at(actors[i], index);
        if (sinew_ramp_at(&solver->weight, time) < 1) {
            step_run(room, editor, actors[i], index, index + 1, time);
            continue;
        }
        members[batch.count] = actors[i];
        batch.members[batch.count++] =
            (sinew_member){&actors[i]->pose, &actors[i]->shown, sinew_solver_goals(solver), solver->state};
    }
    const sinew_solver *leader = solver_at(actors[0], index);
    int offered = batch.count;
    unsigned solved = offered > 0 ? leader->type->solve_many(leader->plan->params, &batch) : 0;
    for (int i = 0; i < offered; i++) {
        if (solved & 1U << i)
            solver_at(members[i], index)->was_reset = false;
        else
            step_run(room, editor, members[i], index, index + 1, time);
    }
}

bool sinew_solvers_are_alike(const sinew_actor *a, const sinew_actor *b) {
    bool alike = a->pose.rig == b->pose.rig && a->solvers.count == b->solvers.count;
    for (size_t i = 0; alike && i < a->solvers.count; i++) {
        const sinew_solver *ours = solver_at(a, i);
        const sinew_solver *theirs = solver_at(b, i);
        alike = ours->type == theirs->type && (!ours->type->solve_many || ours->plan->params == theirs->plan->params);
    }
    return alike;
}

void sinew_solvers_step(sinew_room *room, sinew_editor *editor, sinew_actor *const *actors, int count, double time) {
    size_t solvers = actors[0]->solvers.count;
    for (size_t first = 0, end = 0; first < solvers; first = end) {
        while (end < solvers && !solver_at(actors[0], end)->type->solve_many)
            end++;
        if (end == first) {
            step_together(room, editor, actors, count, end++, time);
            continue;
        }
        /* Actor by actor, so that each solver finds the model space that those before it worked out. */
        for (int i = 0; i < count; i++)
            step_run(room, editor, actors[i], first, end, time);
    }
}

sinew_solver_report sinew_solver_measure(sinew_room *room, const sinew_actor *actor, const sinew_solver *solver) {
    sinew_solve with = context_of(room, &room->scratch.editor, actor, solver);
    sinew_solver_report report = {0, "on"};
    if (solver->type->report)
        report = solver->type->report(solver->plan->params, solver->state, &with);
    if (solver->was_reset)
        report.status = "reset";
    else if (sinew_ramp_at(&solver->weight, sinew_room_time(room)) <= 0)
        report.status = "off";
    return report;
}

void sinew_solver_mark(sinew_room *room, const sinew_actor *actor, const sinew_solver *solver, sinew_marks *marks) {
    sinew_solve with = context_of(room, &room->scratch.editor, actor, solver);
    marks->solver = sinew_solver_name(solver);
    if (solver->type->mark)
        solver->type->mark(solver->plan->params, solver->state, &with, marks);
}
