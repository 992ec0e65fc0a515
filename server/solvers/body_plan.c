#include "server/solvers/body_plan.h"

#include <string.h>

#include "server/anim/rest_space.h"

typedef struct bone_params {
    sinew_ref bone;
    double stiffness;
} bone_params;

#define FIELD(name) SINEW_FIELD(sinew_effector_params, name)
static const sinew_param effector_table[] = {
    {FIELD(bone), SINEW_BONE, SINEW_REQUIRED, "The bone that meets the target."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "Where it goes. If that has a rotation, the bone takes it."},
    {FIELD(weight), SINEW_NUMBER, SINEW_DEFAULTED, "Its say when not all can be met. 0 leaves it out.", .fallback = 1,
     .max = 1e6},
    {FIELD(share), SINEW_NUMBER, SINEW_DEFAULTED, "How much of the way from the incoming pose to the target it goes.",
     .fallback = 1, .max = 1},
    {0},
};
#undef FIELD
static const sinew_param effector_item = {
    .type = SINEW_OBJECT, .inner = effector_table, .size = sizeof(sinew_effector_params)};

static const sinew_param bone_table[] = {
    {SINEW_FIELD(bone_params, bone), SINEW_BONE, SINEW_REQUIRED, "The bone."},
    {SINEW_FIELD(bone_params, stiffness), SINEW_NUMBER, SINEW_REQUIRED, "0 turns as a limb does, and 1 not at all.",
     .max = 1},
    {0},
};
static const sinew_param bone_item = {.type = SINEW_OBJECT, .inner = bone_table, .size = sizeof(bone_params)};

#define FIELD(name) SINEW_FIELD(sinew_full_body_params, name)
const sinew_param sinew_full_body_table[] = {
    {FIELD(effectors), SINEW_LIST, SINEW_REQUIRED, "The bones that follow targets.", .min = 1, .max = SINEW_MAX_BONES,
     .inner = &effector_item},
    {FIELD(pelvis), SINEW_BONE, SINEW_OPTIONAL, "The topmost bone that moves. By default the hips, or the first fork."},
    {FIELD(bones), SINEW_LIST, SINEW_OPTIONAL, "Bones that have a stiffness other than their usual one.",
     .max = SINEW_MAX_BONES, .inner = &bone_item},
    {FIELD(shift_stiffness), SINEW_NUMBER, SINEW_DEFAULTED, "How the pelvis resists shifting. At 1 it only turns.",
     .fallback = 0.8, .max = 1},
    {FIELD(plant_feet), SINEW_BOOL, SINEW_DEFAULTED, "A leg with no effector keeps its foot on the floor.",
     .fallback = 1},
    {FIELD(limits), SINEW_BOOL, SINEW_DEFAULTED, "Keep to the rig's joint limits.", .fallback = 1},
    {FIELD(iterations), SINEW_INT, SINEW_DEFAULTED, "The most steps in one search.", .fallback = 30, .min = 1,
     .max = 1000},
    {FIELD(warm_start), SINEW_BOOL, SINEW_DEFAULTED, "Start from the last tick's answer, not the incoming pose."},
    {0},
};
#undef FIELD

static const sinew_limit locked = {SINEW_LIMIT_FIXED, {.w = 1}};

typedef struct planner {
    const sinew_rig *rig;
    sinew_full_body_params *params;
    sinew_body_plan *plan;
    int *joint_of; /* by bone: its joint, or -1 */
    bool *is_foot; /* by bone */
    int planted[SINEW_MAX_FEET];
    int planted_count;
} planner;

/* The lowest bone that has every effector at or below it, or -1. */
static int common_top(const sinew_rig *rig, const sinew_items *effectors) {
    const sinew_effector_params *items = effectors->items;
    int top = items[0].bone.index;
    for (int i = 1; i < effectors->count; i++) {
        while (top >= 0 && !sinew_rig_is_at_or_below(rig, top, items[i].bone.index))
            top = rig->bones[top].parent;
    }
    return top;
}

/* The hips if they carry `top`, or else the highest bone over it from which limbs part, or else its root. A bone
 * further down could not shift without stretching the body. */
static int usual_pelvis(const sinew_rig *rig, int top, sinew_arena *scratch) {
    int hips = rig->roles[SINEW_HIPS];
    if (hips >= 0 && sinew_rig_is_at_or_below(rig, hips, top))
        return hips;
    int *limbs = sinew_arena_alloc(scratch, (size_t)rig->bone_count, sizeof *limbs);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (rig->bones[bone].parent >= 0 && rig->bones[bone].family_size > 1)
            limbs[rig->bones[bone].parent]++;
    }
    int fork = -1;
    for (; rig->bones[top].parent >= 0; top = rig->bones[top].parent)
        fork = limbs[top] > 1 ? top : fork;
    return fork >= 0 && limbs[top] < 2 ? fork : top;
}

static bool choose_pelvis(planner *p, sinew_arena *scratch, sinew_error *err) {
    const sinew_rig *rig = p->rig;
    sinew_full_body_params *params = p->params;
    const sinew_effector_params *effectors = params->effectors.items;
    int top = common_top(rig, &params->effectors);
    if (top < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the effectors' bones must hang from one root");
    int usual = usual_pelvis(rig, top, scratch);
    if (!sinew_ref_given(&params->pelvis))
        params->pelvis = (sinew_ref){rig->bones[usual].name, usual};
    for (int i = 0; i < params->effectors.count; i++) {
        if (!sinew_rig_is_at_or_below(rig, params->pelvis.index, effectors[i].bone.index))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "effector \"%s\" must descend from pelvis \"%s\"",
                              effectors[i].bone.name, params->pelvis.name);
    }
    bool shifts = sinew_rig_is_at_or_below(rig, params->pelvis.index, usual);
    p->plan->tree.shift_stiffness =
        shifts && params->shift_stiffness < 1 ? 1 / (1 - params->shift_stiffness) : INFINITY;
    return true;
}

static void mark_way_to(const planner *p, int bone) {
    for (; p->joint_of[bone] < 0; bone = p->rig->bones[bone].parent)
        p->joint_of[bone] = 0;
}

/* Marks the bones that are joints, and then numbers them. */
static int choose_joints(planner *p, const int *feet, int foot_count) {
    const sinew_rig *rig = p->rig;
    const sinew_effector_params *effectors = p->params->effectors.items;
    int pelvis = p->params->pelvis.index;
    for (int bone = 0; bone < rig->bone_count; bone++)
        p->joint_of[bone] = bone == pelvis ? 0 : -1;
    for (int i = 0; i < p->params->effectors.count; i++) {
        if (effectors[i].weight > 0)
            mark_way_to(p, effectors[i].bone.index);
    }
    for (int i = 0; i < foot_count; i++) {
        p->is_foot[feet[i]] = true;
        bool taken = !sinew_rig_is_ancestor(rig, pelvis, feet[i]) || p->joint_of[rig->bones[feet[i]].parent] >= 0;
        if (!taken && p->params->plant_feet)
            p->planted[p->planted_count++] = feet[i];
    }
    for (int i = 0; i < p->planted_count; i++)
        mark_way_to(p, p->planted[i]);

    int count = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        p->is_foot[bone] = p->is_foot[bone] || (parent >= 0 && p->is_foot[parent]);
        if (p->joint_of[bone] >= 0)
            p->joint_of[bone] = count++;
    }
    return count;
}

/* From 0 to 1. Limbs go first, and the trunk follows when they run out. */
static double usual_stiffness(const planner *p, int bone) {
    const sinew_rig *rig = p->rig;
    if (bone == p->params->pelvis.index)
        return 0.8;
    if (!rig->humanoid)
        return 0;
    if (bone == rig->roles[SINEW_LEFT_SHOULDER] || bone == rig->roles[SINEW_RIGHT_SHOULDER])
        return 0.8;
    return sinew_rig_is_ancestor(rig, bone, rig->roles[SINEW_HEAD]) ? 0.85 : 0;
}

static void set_stiffness(sinew_body_joint *joint, double stiffness) {
    if (stiffness >= 1)
        joint->limit = &locked;
    else
        joint->stiffness = 1 / (1 - stiffness);
    joint->spring = 0.1 * (joint->stiffness - 0.8);
}

static void make_joints(const planner *p, sinew_arena *arena) {
    sinew_body_tree *tree = &p->plan->tree;
    size_t count = (size_t)tree->joint_count;
    tree->joints = sinew_arena_alloc(arena, count, sizeof *tree->joints);
    tree->parts = sinew_arena_alloc(arena, count, sizeof *tree->parts);
    for (int bone = 0; bone < p->rig->bone_count; bone++) {
        int index = p->joint_of[bone];
        if (index < 0)
            continue;
        sinew_body_joint *joint = &tree->joints[index];
        int parent = index == 0 ? -1 : p->joint_of[p->rig->bones[bone].parent];
        *joint = (sinew_body_joint){bone, p->params->limits ? sinew_rig_limit(p->rig, bone) : NULL};
        joint->hangs = bone == p->rig->roles[SINEW_LEFT_LOWER_ARM] || bone == p->rig->roles[SINEW_RIGHT_LOWER_ARM];
        set_stiffness(joint, usual_stiffness(p, bone));
        tree->parts[index] = (sinew_fit_part){parent};
        if (parent >= 0)
            tree->joints[parent].carries = true;
    }
    const bone_params *bones = p->params->bones.items;
    for (int i = 0; i < p->params->bones.count; i++) {
        if (p->joint_of[bones[i].bone.index] >= 0)
            set_stiffness(&tree->joints[p->joint_of[bones[i].bone.index]], bones[i].stiffness);
    }
    tree->joints[0].spring *= 2; /* so that the spine bends before the whole body tips */
}

static void add_effector(const planner *p, int bone, const sinew_effector_params *source, double weight) {
    sinew_body_plan *plan = p->plan;
    int index = plan->tree.effector_count++;
    plan->tree.effectors[index] = (sinew_body_effector){p->joint_of[bone], weight};
    plan->sources[index] = source;
    if (!source)
        plan->stance[index].role = SINEW_STANCE_PLANTED;
    else if (p->is_foot[bone])
        plan->stance[index].role = SINEW_STANCE_FOOT;
    else if (bone == p->rig->roles[SINEW_HEAD] || bone == p->params->pelvis.index)
        plan->stance[index].role = SINEW_STANCE_LEADER;
}

static void make_effectors(const planner *p, sinew_arena *arena) {
    const sinew_effector_params *given = p->params->effectors.items;
    size_t count = (size_t)p->params->effectors.count + (size_t)p->planted_count;
    p->plan->tree.effectors = sinew_arena_alloc(arena, count, sizeof *p->plan->tree.effectors);
    p->plan->stance = sinew_arena_alloc(arena, count, sizeof *p->plan->stance);
    p->plan->sources = sinew_arena_alloc(arena, count, sizeof(const sinew_effector_params *));
    double heaviest = 0;
    for (int i = 0; i < p->params->effectors.count; i++)
        heaviest = fmax(heaviest, given[i].weight);
    for (int i = 0; i < p->params->effectors.count; i++) {
        if (given[i].weight > 0)
            add_effector(p, given[i].bone.index, &given[i], given[i].weight / heaviest);
    }
    for (int i = 0; i < p->planted_count; i++)
        add_effector(p, p->planted[i], NULL, 1);
}

static bool has_stiffness(const sinew_full_body_params *params, int bone) {
    const bone_params *bones = params->bones.items;
    for (int i = 0; i < params->bones.count; i++) {
        if (bones[i].bone.index == bone)
            return true;
    }
    return false;
}

static void find_loose_arms(const planner *p) {
    for (int side = 0; side < 2 && p->rig->humanoid; side++) {
        int bone = p->rig->roles[sinew_body_part_on(SINEW_LEFT_UPPER_ARM, side)];
        bool carried = sinew_rig_is_ancestor(p->rig, p->params->pelvis.index, bone);
        if (carried && p->joint_of[bone] < 0 && !has_stiffness(p->params, bone))
            p->plan->loose_arms[p->plan->loose_count++] = bone;
    }
}

/* A bone may have several effectors, as long as a workspace holds them. */
enum {
    SPARE_EFFECTORS = 1024,
    EFFECTOR_BYTES = sizeof(sinew_body_effector) + sizeof(sinew_stance_part),
    JOINT_BYTES = sizeof(sinew_body_joint) + sizeof(sinew_fit_part) + sizeof(sinew_angles) + sizeof(sinew_range),
};
_Static_assert(JOINT_BYTES + EFFECTOR_BYTES <= SINEW_WORKSPACE_BONE_BYTES, "a bone fits in a workspace");
_Static_assert(SPARE_EFFECTORS *EFFECTOR_BYTES <= SINEW_WORKSPACE_BYTES * 3 / 4, "and so does the rest");

bool sinew_body_plan_make(sinew_full_body_params *params, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    if (params->effectors.count > rig->bone_count + SPARE_EFFECTORS)
        return sinew_fail(err, SINEW_ERROR_LIMIT,
                          "parameter \"effectors\": the limit is %d more than the rig has bones", SPARE_EFFECTORS);
    sinew_arena scratch = {0};
    planner p = {rig, params, sinew_arena_alloc(binding->arena, 1, sizeof *p.plan)};
    bool chosen = choose_pelvis(&p, &scratch, err);
    if (chosen) {
        int feet[SINEW_MAX_FEET];
        p.joint_of = sinew_arena_alloc(&scratch, (size_t)rig->bone_count, sizeof *p.joint_of);
        p.is_foot = sinew_arena_alloc(&scratch, (size_t)rig->bone_count, sizeof *p.is_foot);
        p.plan->tree.joint_count = choose_joints(&p, feet, sinew_rest_feet(rig, feet));
        make_joints(&p, binding->arena);
        make_effectors(&p, binding->arena);
        find_loose_arms(&p);

        sinew_body_axes axes = sinew_rest_body_axes(rig);
        p.plan->tree.up = axes.up;
        p.plan->tree.ahead = axes.ahead;
        p.plan->dt = binding->dt;
        params->plan = p.plan;
    }
    sinew_arena_free(&scratch);
    return chosen;
}

static void *copy_into(sinew_workspace *space, const void *items, int count, size_t size) {
    return memcpy(sinew_workspace_take(space, count, size), items, (size_t)count * size);
}

sinew_body_plan sinew_body_plan_copy(const sinew_body_plan *plan, sinew_workspace space) {
    sinew_body_plan copy = *plan;
    sinew_body_tree *tree = &copy.tree;
    int count = tree->joint_count;
    tree->joints = copy_into(&space, tree->joints, count, sizeof *tree->joints);
    tree->parts = copy_into(&space, tree->parts, count, sizeof *tree->parts);
    for (int i = 0; i < count; i++)
        tree->parts[i].freedoms = tree->joints[i].freedoms;
    tree->effectors = copy_into(&space, tree->effectors, tree->effector_count, sizeof *tree->effectors);
    copy.stance = copy_into(&space, copy.stance, tree->effector_count, sizeof *copy.stance);
    copy.added = sinew_workspace_take(&space, count + 1, sizeof *copy.added);
    tree->ranges = sinew_workspace_take(&space, count + 1, sizeof *tree->ranges);
    tree->ranges[count] = (sinew_range){.type = SINEW_LIMIT_FIXED};
    return copy;
}
