#include "server/solvers/hair.h"

#include <string.h>

#include "server/solvers/hair_step.h"
#include "server/solvers/pace.h"

/* After it comes a sinew_hair_local for each node: the incoming pose at the last step. */
typedef struct memory {
    double is_seated;
    double ahead;            /* steps from the last step to the last tick; below 1 */
    sinew_placement stepped; /* at the last step */
    sinew_placement shown;   /* in the last tick */
    sinew_hair_tail tails[]; /* by joint */
} memory;

/* Of a step. Sums of ticks miss a whole number by rounding. */
static const double slack = 1e-6;

static sinew_hair_local *locals_of(const sinew_hair *hair, memory *now) {
    return (sinew_hair_local *)&now->tails[hair->avatar->joint_count];
}

/* Marks a bone and those above it. */
static void mark(const sinew_rig *rig, bool *marks, int bone) {
    for (; bone >= 0 && !marks[bone]; bone = rig->bones[bone].parent)
        marks[bone] = true;
}

static void find_nodes(sinew_hair *hair, const sinew_rig *rig, sinew_arena *arena) {
    const sinew_avatar *avatar = &rig->avatar;
    sinew_arena scratch = {0};
    bool *early = sinew_arena_alloc(&scratch, (size_t)rig->bone_count, sizeof *early);
    bool *needed = sinew_arena_alloc(&scratch, (size_t)rig->bone_count, sizeof *needed);
    for (int i = 0; i < avatar->collider_count; i++)
        mark(rig, early, avatar->colliders[i].bone);
    for (int i = 0; i < avatar->chain_count; i++)
        mark(rig, early, avatar->chains[i].center);
    memcpy(needed, early, (size_t)rig->bone_count * sizeof *needed);
    for (int i = 0; i < avatar->joint_count; i++)
        mark(rig, needed, avatar->joints[i].bone);

    hair->node_of = sinew_arena_alloc(arena, (size_t)rig->bone_count, sizeof *hair->node_of);
    for (int bone = 0; bone < rig->bone_count; bone++)
        hair->node_of[bone] = needed[bone] ? hair->node_count++ : -1;
    hair->nodes = sinew_arena_alloc(arena, (size_t)hair->node_count, sizeof *hair->nodes);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        if (needed[bone])
            hair->nodes[hair->node_of[bone]] =
                (sinew_hair_node){bone, parent < 0 ? -1 : hair->node_of[parent], -1, early[bone]};
    }
    sinew_arena_free(&scratch);
}

int sinew_hair_bind(sinew_hair *hair, const sinew_rig *rig, sinew_arena *arena) {
    const sinew_avatar *avatar = &rig->avatar;
    size_t joints = (size_t)avatar->joint_count;
    *hair = (sinew_hair){avatar};
    find_nodes(hair, rig, arena);
    hair->tunings = sinew_arena_alloc(arena, joints, sizeof *hair->tunings);
    for (int i = 0; i < avatar->joint_count; i++) {
        hair->nodes[hair->node_of[avatar->joints[i].bone]].joint = i;
        hair->tunings[i] = (sinew_hair_tuning){avatar->joints[i].settings, true, true};
    }
    for (sinew_hair_node *node = hair->nodes; node < hair->nodes + hair->node_count; node++)
        node->swings = node->joint >= 0 || (node->parent >= 0 && hair->nodes[node->parent].swings);

    size_t nodes = (size_t)hair->node_count;
    return (int)((sizeof(memory) + joints * sizeof(sinew_hair_tail) + nodes * sizeof(sinew_hair_local)) /
                 sizeof(double));
}

void sinew_hair_start(double *state, const sinew_placement *placement) {
    memory *now = (memory *)state;
    now->stepped = now->shown = *placement;
}

static void carry_placement(const sinew_placement *from, const sinew_placement *to, sinew_placement *placement) {
    sinew_vec_store(sinew_carry_point(from, to, sinew_vec_of(placement->position)), placement->position);
    sinew_placement_rotation_in(from, placement->rotation, placement->rotation);
    sinew_placement_rotation_out(to, placement->rotation, placement->rotation);
    sinew_rotation_normalise(placement->rotation);
    placement->scale *= to->scale / from->scale;
}

void sinew_hair_carry(const sinew_hair *hair, double *state, const sinew_placement *from, const sinew_placement *to) {
    memory *now = (memory *)state;
    carry_placement(from, to, &now->stepped);
    carry_placement(from, to, &now->shown);
    for (int i = 0; now->is_seated != 0 && i < hair->avatar->joint_count; i++) {
        if (hair->avatar->chains[hair->avatar->joints[i].chain].center >= 0)
            continue;
        now->tails[i].now = sinew_carry_point(from, to, now->tails[i].now);
        now->tails[i].before = sinew_carry_point(from, to, now->tails[i].before);
    }
}

/* A `share` of the way from the last step to this tick. A scale is not foreseen, as it could pass 0. */
static sinew_hair_moment moment_at(const sinew_hair *hair, memory *now, const sinew_placement *to, double share) {
    sinew_hair_moment moment = {*to, locals_of(hair, now), share};
    if (share == 1)
        return moment;
    const sinew_placement *from = &now->stepped;
    sinew_quat rotation = sinew_quat_slerp(sinew_quat_of(from->rotation), sinew_quat_of(to->rotation), share);
    sinew_vec_store(sinew_vec_lerp(sinew_vec_of(from->position), sinew_vec_of(to->position), share),
                    moment.placement.position);
    sinew_quat_store(sinew_quat_unit(rotation), moment.placement.rotation);
    moment.placement.scale = from->scale + (to->scale - from->scale) * fmin(share, 1);
    return moment;
}

static void remember(const sinew_hair *hair, memory *now, const sinew_hair_moment *moment) {
    now->stepped = moment->placement;
    for (int node = 0; node < hair->node_count; node++)
        locals_of(hair, now)[node] = sinew_hair_local_at(hair, moment, node);
}

static void advance(const sinew_hair *hair, memory *now, const sinew_solve *with) {
    double ahead = sinew_clamp(now->ahead, 0, 1) + with->dt * SINEW_HAIR_RATE;
    int steps = (int)(ahead + slack);
    for (int step = 0; step < steps; step++) {
        double left = ahead - step;
        sinew_hair_moment moment = moment_at(hair, now, with->placement, left < 1 + slack ? 1 : 1 / left);
        sinew_hair_step(hair, &moment, now->tails, true);
        remember(hair, now, &moment);
    }
    now->ahead = ahead - steps < slack ? 0 : ahead - steps;
    if (now->ahead > 0) {
        sinew_hair_moment next = moment_at(hair, now, with->placement, 1 / now->ahead);
        sinew_hair_step(hair, &next, now->tails, false);
    }
    for (int i = 0; i < hair->avatar->joint_count; i++) {
        sinew_hair_tail *tail = &now->tails[i];
        tail->shown = now->ahead > 0 ? sinew_quat_slerp(tail->turn, hair->tried[i], now->ahead) : tail->turn;
    }
}

static bool is_same_place(const sinew_placement *a, const sinew_placement *b) {
    bool same = a->scale == b->scale && sinew_distance(a->position, b->position) == 0;
    for (int i = 0; i < 4; i++)
        same = same && a->rotation[i] == b->rotation[i];
    return same;
}

void sinew_hair_solve(const sinew_hair *shared, double *state, const sinew_solve *with) {
    sinew_hair own = *shared;
    sinew_workspace space = with->editor->workspace;
    own.models = sinew_workspace_take(&space, own.node_count, sizeof *own.models);
    own.incoming = sinew_workspace_take(&space, own.node_count, sizeof *own.incoming);
    own.colliders = sinew_workspace_take(&space, own.avatar->collider_count, sizeof *own.colliders);
    own.tried = sinew_workspace_take(&space, own.avatar->joint_count, sizeof *own.tried);
    const sinew_hair *hair = &own;
    memory *now = (memory *)state;
    for (int node = 0; node < hair->node_count; node++)
        hair->incoming[node] = sinew_pose_get(with->editor->pose, hair->nodes[node].bone);
    if (now->is_seated == 0) {
        sinew_hair_moment first = {now->stepped, .share = 1};
        sinew_hair_seat(hair, &first, now->tails);
        remember(hair, now, &first);
        now->is_seated = 1;
    }
    /* A move that takes no time adds no swing. */
    sinew_placement last = now->shown;
    if (with->dt > 0)
        advance(hair, now, with);
    else if (!is_same_place(&last, with->placement))
        sinew_hair_carry(hair, state, &last, with->placement);
    now->shown = *with->placement;

    for (int i = 0; i < hair->avatar->joint_count; i++) {
        int bone = hair->avatar->joints[i].bone;
        sinew_transform local = hair->incoming[hair->node_of[bone]];
        sinew_quat turned = sinew_quat_mul(sinew_quat_of_floats(local.rotation), now->tails[i].shown);
        sinew_quat_store_floats(sinew_quat_unit(turned), local.rotation);
        sinew_editor_write(with->editor, bone, &local);
    }
}
