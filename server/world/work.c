#include "server/world/work.h"

#include "server/base/limits.h"
#include "server/world/solver.h"

/* Steps of one actor, which costs something even with no solvers and few bones. */
static const double most_preroll_steps = 1e6;

bool sinew_work_measure_plan(sinew_solver_plan *plan, const sinew_solver_type *type, const sinew_rig *rig,
                             sinew_error *err) {
    const sinew_param *row = sinew_params_find(type->params, "iterations");
    int iterations = row ? *(const int *)((const char *)plan->params + row->offset) : 1;
    if (iterations > sinew_limit_value(SINEW_LIMIT_ITERATIONS))
        return sinew_fail_limit(err, SINEW_LIMIT_ITERATIONS, "parameter \"iterations\": it may be at most", "");
    plan->work = rig->bone_count + iterations * (type->work ? type->work(plan->params, rig) : 0);
    return plan->work <= sinew_limit_value(SINEW_LIMIT_SOLVER_WORK) ||
           sinew_fail_limit(err, SINEW_LIMIT_SOLVER_WORK, "its bones and iterations come to more than",
                            "turns of a bone in a tick");
}

int64_t sinew_work_of_actor(const sinew_actor *actor) {
    int64_t work = 0;
    for (size_t i = 0; i < actor->solvers.count; i++)
        work += ((const sinew_solver *)actor->solvers.items[i])->plan->work;
    return work;
}

static bool check_total(int64_t work, sinew_error *err) {
    return work <= sinew_limit_value(SINEW_LIMIT_ROOM_WORK) ||
           sinew_fail_limit(err, SINEW_LIMIT_ROOM_WORK, "the room's solvers would come to more than",
                            "turns of a bone in a tick");
}

bool sinew_work_fits(const sinew_room *room, int64_t more, int64_t drafts, sinew_error *err) {
    const sinew_stage *stage = &room->stage;
    if (more <= 0)
        return true;
    int64_t own = more;
    for (size_t i = 0; stage->player != 0 && i < stage->actors.count; i++) {
        const sinew_actor *actor = stage->actors.items[i];
        own += actor->owner == stage->player ? sinew_work_of_actor(actor) : 0;
    }
    if (stage->player != 0 && own > sinew_limit_value(SINEW_LIMIT_PLAYER_WORK))
        return sinew_fail_limit(err, SINEW_LIMIT_PLAYER_WORK, "the solvers of the role play may come to",
                                "turns of a bone in a tick");
    return check_total(room->commons->work - drafts + more, err);
}

bool sinew_work_check_spawns(const sinew_script *script, size_t more, sinew_error *err) {
    return script->spawns + more <= (size_t)sinew_limit_value(SINEW_LIMIT_ACTORS) ||
           sinew_fail_limit(err, SINEW_LIMIT_ACTORS, "a room's timed calls may spawn", "actors in all");
}

bool sinew_work_check_stage(const sinew_stage *stage, sinew_error *err) {
    int64_t work = 0;
    for (size_t i = 0; i < stage->actors.count; i++)
        work += sinew_work_of_actor(stage->actors.items[i]);
    return check_total(work, err) && sinew_work_check_spawns(&stage->script, 0, err);
}

/* The room is posed for each tick that has a timed call which looks at a pose. */
static double count_posings(const sinew_room *room, double time) {
    const sinew_list *cues = &room->stage.script.cues;
    double count = 0;
    double last_tick = -1;
    for (size_t i = 0; i < cues->count; i++) {
        const sinew_cue *cue = cues->items[i];
        if (cue->time > time || cue->method->ignores_poses)
            continue;
        count += ceil(cue->time * room->rate) != last_tick;
        last_tick = ceil(cue->time * room->rate);
    }
    return count;
}

bool sinew_work_check_seek(const sinew_room *room, double time, double preroll, sinew_error *err) {
    const sinew_stage *stage = &room->stage;
    double steps = fmin(preroll, time) * room->rate;
    if (steps * (double)stage->actors.count > most_preroll_steps)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "parameter \"preroll\": with %zu actors at %g Hz it may be %.3g s",
                          stage->actors.count, room->rate,
                          most_preroll_steps / (double)stage->actors.count / room->rate);
    double each = (double)room->commons->work + (double)stage->bone_count;
    return (steps + count_posings(room, time)) * each <= (double)sinew_limit_value(SINEW_LIMIT_SEEK_WORK) ||
           sinew_fail_limit(err, SINEW_LIMIT_SEEK_WORK,
                            "the preroll and the timed calls before that time come to more than", "turns of a bone");
}
