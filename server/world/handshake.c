#include "server/world/handshake.h"

#include "server/world/solver.h"

enum {
    LONGEST_LOOP = 16
};

/* A solver that brings a bone to a target. */
typedef struct pull {
    const sinew_target *target; /* NULL if there is none */
    sinew_anchor tip;
    double weight;
} pull;

/* The last pull that takes `frame` along whole, as it is on that bone or one above it. */
static pull pull_on(sinew_anchor frame, double time) {
    const sinew_actor *actor = frame.actor;
    for (size_t i = actor && frame.bone >= 0 ? actor->solvers.count : 0; i-- > 0;) {
        const sinew_solver *solver = actor->solvers.items[i];
        const sinew_param *row = solver->type->reaches ? sinew_params_find(solver->type->params, "target") : NULL;
        if (!row)
            continue;
        const sinew_ref *target = (const sinew_ref *)((const char *)solver->params + row->offset);
        int tip = solver->type->target_bone(solver->params, target);
        double weight = sinew_ramp_at(&solver->weight, time);
        if (weight > 0 && (tip == frame.bone || sinew_rig_is_ancestor(actor->pose.rig, tip, frame.bone)))
            return (pull){solver->targets.items[target->index], {frame.actor, tip}, weight};
    }
    return (pull){0};
}

/* The target's own pull, if following frames and pulls from the target leads back to it. */
static pull close_loop(const sinew_target *target, double time) {
    pull next = {.target = target};
    for (int length = 0; length < LONGEST_LOOP && next.target; length++) {
        next = pull_on(next.target->frame, time);
        if (next.target == target)
            return next;
    }
    return (pull){0};
}

bool sinew_handshake_holds(const sinew_target *target, double time) {
    return close_loop(target, time).target != NULL;
}

static sinew_placement before_solvers(sinew_room *room, sinew_anchor anchor, double time) {
    sinew_pose pose = {.rig = anchor.actor->pose.rig, .groups = room->scratch.unsolved};
    sinew_pose_reset(&pose);
    sinew_actor_animate(room, anchor.actor, time, &pose);
    return sinew_anchor_in_pose(anchor, &pose);
}

bool sinew_handshake_step(sinew_room *room, sinew_target *target, double time) {
    pull own = close_loop(target, time);
    if (!own.target)
        return false;
    pull other = pull_on(target->frame, time);
    /* What the other leaves of the way. A target on its own bone has no other. */
    double share = other.target == target ? 1 : 1 - other.weight / 2;
    sinew_placement tip = before_solvers(room, own.tip, time);
    sinew_placement frame = before_solvers(room, target->frame, time);

    sinew_goal *goal = &target->goal;
    *goal = target->place;
    if (goal->has_rotation) {
        sinew_placement_rotation_out(&frame, goal->rotation, goal->rotation);
        sinew_rotation_blend(tip.rotation, goal->rotation, share, goal->rotation);
        /* The offset turns with the frame as that will stand once both have turned. */
        const double *turn = target->place.rotation;
        sinew_placement turned = {
            .rotation = {goal->rotation[0], goal->rotation[1], goal->rotation[2], goal->rotation[3]}};
        sinew_placement_rotation_out(&turned, (const double[]){-turn[0], -turn[1], -turn[2], turn[3]}, frame.rotation);
    }
    sinew_placement_point_out(&frame, goal->position, goal->position);
    for (int i = 0; i < 3; i++)
        goal->position[i] = tip.position[i] + share * (goal->position[i] - tip.position[i]);
    return true;
}
