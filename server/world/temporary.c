#include "server/world/temporary.h"

#include "server/world/solver.h"
#include "server/world/target.h"

static void remove_with_targets(sinew_room *room, sinew_actor *actor, size_t index) {
    sinew_solver *solver = actor->solvers.items[index];
    sinew_list targets = {0};
    for (int i = 0; i < solver->target_count; i++) {
        if (!sinew_list_has(&targets, sinew_solver_targets(solver)[i]))
            sinew_list_add(&targets, sinew_solver_targets(solver)[i]);
    }
    sinew_list_remove_at(&actor->solvers, index);
    sinew_solver_free(solver);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    for (size_t i = 0; i < targets.count; i++) {
        sinew_target *target = targets.items[i];
        if (target->users == 0 && target->holder == 0)
            sinew_target_remove(room, target);
    }
    sinew_list_free(&targets);
}

void sinew_temporaries_end(sinew_room *room, uint64_t client) {
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        for (size_t at = actor->solvers.count; at-- > 0;) {
            if (((const sinew_solver *)actor->solvers.items[at])->leaves_with == client)
                remove_with_targets(room, actor, at);
        }
    }
    if (room->stage.paused_for == client && room->stage.robots.count == 0) {
        room->stage.paused_for = 0;
        room->stage.paused = false;
        sinew_watch_room(room);
    }
}
