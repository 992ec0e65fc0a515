#include "server/solvers/hair_plan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct node {
    int bone;
    int joint;  /* an index into the avatar's, or -1 */
    int depth;  /* 0 if it does not swing, 1 for a topmost joint, and so on */
    int center; /* a bone, or -1 */
    int slot;
    bool is_needed;
    bool is_early; /* a collider or a center is on it or below it, so it is placed before any joint moves */
    bool carries;  /* a bone that is needed is below it */
} node;

typedef struct planner {
    const sinew_rig *rig;
    const sinew_hair_tuning *tunings;
    sinew_vec wind;
    sinew_arena *arena;
    node *nodes;   /* by bone */
    node **needed; /* in the order of their slots */
    int needed_count;
} planner;

/* Marks a bone and those above it. The early ones are marked first. */
static void need(const planner *p, int bone, bool early) {
    for (; bone >= 0 && !p->nodes[bone].is_needed; bone = p->rig->bones[bone].parent) {
        p->nodes[bone].is_needed = true;
        p->nodes[bone].is_early = early;
    }
}

static void find_nodes(planner *p) {
    const sinew_avatar *avatar = &p->rig->avatar;
    for (int bone = 0; bone < p->rig->bone_count; bone++)
        p->nodes[bone] = (node){bone, .joint = -1, .center = -1};
    for (int i = 0; i < avatar->collider_count; i++)
        need(p, avatar->colliders[i].bone, true);
    for (int i = 0; i < avatar->chain_count; i++)
        need(p, avatar->chains[i].center, true);
    for (int i = 0; i < avatar->joint_count; i++) {
        node *joint = &p->nodes[avatar->joints[i].bone];
        need(p, joint->bone, false);
        joint->joint = i;
        joint->center = avatar->chains[avatar->joints[i].chain].center;
    }
    for (node *at = p->nodes; at < p->nodes + p->rig->bone_count; at++) {
        if (!at->is_needed)
            continue;
        int parent = p->rig->bones[at->bone].parent;
        int above = parent < 0 ? 0 : p->nodes[parent].depth;
        at->depth = above + (above > 0 || at->joint >= 0);
        if (parent >= 0)
            p->nodes[parent].carries = true;
        p->needed[p->needed_count++] = at;
    }
}

static int by_tuft(const void *first, const void *second) {
    const node *a = *(node *const *)first;
    const node *b = *(node *const *)second;
    if (a->depth != b->depth)
        return a->depth - b->depth;
    return a->center != b->center ? a->center - b->center : a->bone - b->bone;
}

static int whole_groups(int slots) {
    return (slots + SINEW_LANES - 1) / SINEW_LANES;
}

/* The joints of a tuft are equally deep, and have one center. */
static void give_slots(const planner *p, sinew_hair *hair) {
    qsort(p->needed, (size_t)p->needed_count, sizeof(node *), by_tuft);
    int slot = 0;
    for (int i = 0; i < p->needed_count; i++) {
        node *at = p->needed[i];
        if (i > 0 && (at->depth != p->needed[i - 1]->depth || at->center != p->needed[i - 1]->center))
            slot = whole_groups(slot) * SINEW_LANES;
        at->slot = slot++;
        hair->body_count += at->depth == 0;
    }
    hair->group_count = whole_groups(slot);
    hair->tuft_count = hair->group_count - whole_groups(hair->body_count);
}

static void fill_groups(const planner *p, sinew_hair *hair) {
    int slots = hair->group_count * SINEW_LANES;
    sinew_hair_group *groups = sinew_arena_alloc(p->arena, (size_t)hair->group_count, sizeof *groups);
    sinew_lane *lanes = sinew_arena_alloc(p->arena, (size_t)slots, sizeof *lanes);
    for (int slot = 0; slot < slots; slot++)
        lanes[slot] = sinew_lane_of(slot, slots);
    for (int i = 0; i < p->needed_count; i++) {
        const node *at = p->needed[i];
        const sinew_bone *bone = &p->rig->bones[at->bone];
        sinew_hair_group *group = &groups[at->slot / SINEW_LANES];
        int lane = group->count++;
        group->bones[lane] = at->bone;
        group->offsets[lane] =
            bone->lane / SINEW_LANES * (int)(sizeof(sinew_group) / sizeof(float)) + bone->lane % SINEW_LANES;
        group->joints |= (unsigned)(at->joint >= 0) << lane;
        if (bone->parent >= 0)
            lanes[at->slot] = sinew_lane_of(at->slot, p->nodes[bone->parent].slot);
        if (at->is_early && at->depth > 0)
            hair->early_count = at->slot / SINEW_LANES - sinew_hair_first_tuft(hair) + 1;
        hair->moves_still_bones |= at->joint >= 0 && bone->lane < p->rig->still_count;
    }
    hair->groups = groups;
    hair->lanes = lanes;
}

static void store_lane(sinew_vec vector, float axes[3][SINEW_LANES], int lane) {
    axes[0][lane] = (float)vector.x;
    axes[1][lane] = (float)vector.y;
    axes[2][lane] = (float)vector.z;
}

static void fill_lane(const planner *p, int joint, sinew_tuft *tuft, int lane) {
    const sinew_hair_settings *settings = &p->tunings[joint].settings;
    sinew_vec tail = p->rig->avatar.joints[joint].tail;
    sinew_vec pull = sinew_vec_step(p->wind, sinew_vec_of(settings->gravity_direction), settings->gravity);
    tuft->moves[lane] = p->tunings[joint].moves ? -1 : 0;
    store_lane(sinew_vec_unit(tail), tuft->aim, lane);
    store_lane(sinew_vec_perpendicular(sinew_vec_unit(tail)), tuft->across, lane);
    store_lane(sinew_vec_scale(pull, 1.0 / SINEW_HAIR_RATE), tuft->pull, lane);
    tuft->reach[lane] = (float)sinew_vec_length(tail);
    tuft->stiffness[lane] = (float)(settings->stiffness / SINEW_HAIR_RATE);
    tuft->momentum[lane] = (float)(1 - settings->drag);
    tuft->radius[lane] = (float)settings->hit_radius;
}

/* The colliders that a lane has yet to meet. */
typedef struct queue {
    const int *next;
    int count;
} queue;

/* Merges the lanes' colliders into one list that keeps the order of each. Returns its length; `contacts` may be NULL.
 */
static int merge_colliders(const queue *given, sinew_hair_contact *contacts) {
    queue queues[SINEW_LANES];
    memcpy(queues, given, sizeof queues);
    for (int count = 0;; count++) {
        int least = INT_MAX;
        for (int lane = 0; lane < SINEW_LANES; lane++)
            least = queues[lane].count > 0 && *queues[lane].next < least ? *queues[lane].next : least;
        if (least == INT_MAX)
            return count;
        sinew_hair_contact contact = {(uint16_t)least};
        for (int lane = 0; lane < SINEW_LANES; lane++) {
            if (queues[lane].count == 0 || *queues[lane].next != least)
                continue;
            contact.lanes |= 1U << lane;
            queues[lane] = (queue){queues[lane].next + 1, queues[lane].count - 1};
        }
        if (contacts)
            contacts[count] = contact;
    }
}

static void fill_tuft(const planner *p, const sinew_hair_group *group, const sinew_lane *lanes, sinew_tuft *tuft) {
    const sinew_avatar *avatar = &p->rig->avatar;
    int center = p->nodes[group->bones[0]].center;
    tuft->center = center < 0 ? -1 : p->nodes[center].slot;
    for (int lane = 0; lane < SINEW_LANES; lane++)
        tuft->parents[lane] = lanes[lane].parent;

    queue queues[SINEW_LANES] = {0};
    for (int lane = 0; lane < group->count; lane++) {
        const node *at = &p->nodes[group->bones[lane]];
        tuft->carries |= at->carries || at->is_early;
        if (at->joint < 0)
            continue;
        fill_lane(p, at->joint, tuft, lane);
        const sinew_hair_chain *chain = &avatar->chains[avatar->joints[at->joint].chain];
        if (p->tunings[at->joint].moves && p->tunings[at->joint].collides)
            queues[lane] = (queue){chain->colliders, chain->collider_count};
    }
    sinew_hair_contact *contacts = sinew_arena_alloc(p->arena, (size_t)merge_colliders(queues, NULL), sizeof *contacts);
    tuft->contact_count = merge_colliders(queues, contacts);
    tuft->contacts = contacts;
}

static const sinew_hair_mount *make_mounts(const planner *p) {
    const sinew_avatar *avatar = &p->rig->avatar;
    sinew_hair_mount *mounts = sinew_arena_alloc(p->arena, (size_t)avatar->collider_count, sizeof *mounts);
    for (int i = 0; i < avatar->collider_count; i++) {
        const sinew_hair_collider *given = &avatar->colliders[i];
        sinew_hair_shape *shape = &mounts[i].shape;
        mounts[i].slot = p->nodes[given->bone].slot;
        *shape = (sinew_hair_shape){.radius = (float)given->radius, given->is_plane, given->keeps_inside};
        sinew_vec_store_floats(given->start, shape->start);
        sinew_vec_store_floats(given->is_plane ? given->end : sinew_vec_sub(given->end, given->start), shape->axis);
        shape->per_axis = glm_vec3_norm2(shape->axis) > 0 ? 1 / glm_vec3_norm2(shape->axis) : 0;
    }
    return mounts;
}

static const sinew_hair_kernels *kernels_for(const sinew_rig *rig) {
#ifdef __x86_64__
    if (rig->kernels == &sinew_kernels_avx2)
        return &sinew_hair_kernels_avx2;
#endif
    (void)rig;
    return &sinew_hair_kernels_baseline;
}

sinew_hair sinew_hair_plan(const sinew_rig *rig, const sinew_hair_tuning *tunings, sinew_vec wind, sinew_arena *arena) {
    sinew_arena scratch = {0};
    planner p = {rig, tunings, wind, arena};
    p.nodes = sinew_arena_alloc(&scratch, (size_t)rig->bone_count, sizeof *p.nodes);
    p.needed = sinew_arena_alloc(&scratch, (size_t)rig->bone_count, sizeof(node *));
    sinew_hair hair = {rig, kernels_for(rig)};
    find_nodes(&p);
    give_slots(&p, &hair);
    fill_groups(&p, &hair);

    sinew_tuft *tufts = sinew_arena_alloc(arena, (size_t)hair.tuft_count, sizeof *tufts);
    for (ptrdiff_t i = 0, group = sinew_hair_first_tuft(&hair); i < hair.tuft_count; i++, group++)
        fill_tuft(&p, &hair.groups[group], &hair.lanes[group * SINEW_LANES], &tufts[i]);
    hair.tufts = tufts;
    hair.mounts = make_mounts(&p);
    sinew_arena_free(&scratch);
    return hair;
}
