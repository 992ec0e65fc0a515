#include "server/world/handshake.h"

#include "server/anim/ball.h"
#include "server/world/solver.h"

enum {
    LONGEST_LOOP = 16
};

/* Of a limb's length. A limb that is quite straight looks stiff, and its joint snaps. */
static const double easy_reach = 0.97;

/* A solver that brings a bone to a target. */
typedef struct pull {
    const sinew_target *target; /* NULL if there is none */
    sinew_anchor tip;
    int root;
    double weight;
} pull;

static const sinew_ref *ref_called(const sinew_solver *solver, const char *key) {
    return (const sinew_ref *)((const char *)solver->plan->params +
                               sinew_params_find(solver->type->params, key)->offset);
}

/* The last pull that takes `frame` along whole, as it is on that bone, one above it, or one that carries it. */
static pull pull_on(sinew_anchor frame, double time) {
    const sinew_actor *actor = frame.actor;
    for (size_t i = actor && frame.bone >= 0 ? actor->solvers.count : 0; i-- > 0;) {
        const sinew_solver *solver = actor->solvers.items[i];
        if (!solver->type->reaches)
            continue;
        const sinew_ref *target = ref_called(solver, "target");
        int tip = solver->type->target_bone(solver->plan->params, target);
        double weight = sinew_ramp_at(&solver->weight, time);
        if (weight > 0 && sinew_rig_is_at_or_below(actor->pose.rig, tip, frame.bone))
            return (pull){sinew_solver_targets(solver)[target->index],
                          {frame.actor, tip},
                          ref_called(solver, "root")->index,
                          weight};
    }
    return actor ? pull_on(actor->attachment.frame, time) : (pull){0};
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

/* An actor as it is before any solver, its carriers' too. It lasts until the next one. */
typedef struct unsolved {
    sinew_placement placement;
    sinew_pose pose;
} unsolved;

static sinew_placement bone_of(const unsolved *actor, int bone) {
    return sinew_bone_in_room(&actor->placement, &actor->pose, bone);
}

static unsolved before_solvers(sinew_room *room, sinew_actor *actor, double time) {
    unsolved result = {actor->shown, {.rig = actor->pose.rig, .groups = room->scratch.unsolved}};
    sinew_anchor frame = actor->attachment.frame;
    if (frame.actor) {
        unsolved carrier = before_solvers(room, frame.actor, time);
        sinew_actor placed = *actor;
        placed.placement = sinew_attachment_place_on(actor, bone_of(&carrier, frame.bone));
        result.placement = sinew_actor_model_placement(&placed);
    }
    sinew_pose_reset(&result.pose);
    sinew_actor_animate(room, actor, time, &result.pose);
    return result;
}

/* One hand's part in a loop. */
typedef struct approach {
    sinew_goal goal;
    sinew_ball reach; /* with `goal` as its origin */
} approach;

static sinew_ball reach_of(pull own, const unsolved *actor) {
    sinew_placement joint = bone_of(actor, own.tip.bone);
    double length = 0;
    for (int bone = own.tip.bone; bone != own.root;) {
        bone = actor->pose.rig->bones[bone].parent;
        sinew_placement next = bone_of(actor, bone);
        length += sinew_distance(joint.position, next.position);
        joint = next;
    }
    return (sinew_ball){{joint.position[0], joint.position[1], joint.position[2]}, easy_reach * length};
}

/* Takes the tip of `own` a `share` of the way to its target. */
static approach go_part_way(sinew_room *room, pull own, double share, double time) {
    const sinew_target *target = own.target;
    unsolved actor = before_solvers(room, target->frame.actor, time);
    sinew_placement frame = bone_of(&actor, target->frame.bone);
    actor = before_solvers(room, own.tip.actor, time);
    sinew_placement tip = bone_of(&actor, own.tip.bone);

    approach result = {target->place, reach_of(own, &actor)};
    sinew_goal *goal = &result.goal;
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
    for (int i = 0; i < 3; i++) {
        goal->position[i] = tip.position[i] + share * (goal->position[i] - tip.position[i]);
        result.reach.centre[i] -= goal->position[i];
    }
    return result;
}

bool sinew_handshake_step(sinew_room *room, sinew_target *target, double time) {
    pull own = close_loop(target, time);
    if (!own.target)
        return false;
    /* Each goes what the other leaves of the way. A target on its own bone has no other. */
    pull other = pull_on(target->frame, time);
    bool alone = other.target == target;
    approach ours = go_part_way(room, own, alone ? 1 : 1 - other.weight / 2, time);
    target->goal = ours.goal;
    if (alone || !other.target || pull_on(other.target->frame, time).target != target)
        return true;

    approach theirs = go_part_way(room, other, 1 - own.weight / 2, time);
    double shift[3] = {0};
    sinew_balls_nearest_shared(&ours.reach, &theirs.reach, shift);
    for (int i = 0; i < 3; i++)
        target->goal.position[i] += other.weight * shift[i];
    return true;
}
