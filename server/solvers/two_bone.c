/* Bends a root-mid-tip limb so that its tip meets a target, in closed form.
 *
 * The mid joint, the knee, faces the pole. With no pole, or one on the root-target line, it keeps the side that the
 * incoming pose gave it. A target out of reach straightens the limb toward it. A limb with a zero-length segment is
 * left alone. Spaces are those of limb.h. */
#include "server/solvers/chain.h"
#include "server/solvers/limb_kernels.h"

typedef struct two_bone {
    sinew_ref tip, mid, root, target, pole;
    bool stretch;
    double soften;

    sinew_limb_shape shape;
} two_bone;

#define FIELD(name) SINEW_FIELD(two_bone, name)
static const sinew_param two_bone_params[] = {
    {FIELD(tip), SINEW_BONE, SINEW_REQUIRED, "The bone that meets the target, such as a hand."},
    {FIELD(mid), SINEW_BONE, SINEW_OPTIONAL, "The bone that bends. By default the tip's parent."},
    {FIELD(root), SINEW_BONE, SINEW_OPTIONAL, "The bone that swings. By default the mid's parent."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "Where the tip goes. If it has a rotation, the tip takes it."},
    {FIELD(pole), SINEW_TARGET, SINEW_OPTIONAL, "What the mid joint faces."},
    {FIELD(stretch), SINEW_BOOL, SINEW_DEFAULTED, "Lengthen the limb to meet a target out of reach."},
    {FIELD(soften), SINEW_NUMBER, SINEW_DEFAULTED, "The share of the reach over which straightening eases.", .max = 1},
    {0},
};
#undef FIELD

static bool default_to_parent(const sinew_rig *rig, const sinew_ref *child, sinew_ref *bone, sinew_error *err) {
    if (bone->name)
        return true;
    bone->index = rig->bones[child->index].parent;
    if (bone->index < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the tip needs two bones above it, but \"%s\" has no parent",
                          child->name);
    return sinew_rig_resolve_bone(rig, bone, err);
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    two_bone *params = values;
    if (!default_to_parent(rig, &params->tip, &params->mid, err) ||
        !default_to_parent(rig, &params->mid, &params->root, err) ||
        !sinew_chain_check(rig, "mid", &params->mid, "tip", &params->tip, err) ||
        !sinew_chain_check(rig, "root", &params->root, "mid", &params->mid, err))
        return -1;
    sinew_limb_learn(rig, params->root.index, params->mid.index, params->tip.index, &params->shape);
    return sizeof(sinew_limb_memory) / sizeof(double);
}

static int target_bone(const void *values, const sinew_ref *target) {
    const two_bone *params = values;
    return target == &params->pole ? params->mid.index : params->tip.index;
}

static void lengthen(sinew_editor *editor, int root, int tip, float factor) {
    for (int bone = tip; bone != root; bone = editor->pose->rig->bones[bone].parent) {
        sinew_transform local = sinew_pose_get(editor->pose, bone);
        glm_vec3_scale(local.translation, factor, local.translation);
        sinew_editor_write(editor, bone, &local);
    }
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const two_bone *params = values;
    const sinew_goal *goal = with->goals[params->target.index];
    int root = params->root.index;
    vec3 target;
    vec3 pole;
    sinew_limb_aim aim;
    bool has_pole =
        params->pole.name && sinew_chain_locate(with, with->goals[params->pole.index]->position, root, pole);
    if (!sinew_chain_locate(with, goal->position, root, target) ||
        !sinew_limb_aim_at(&params->shape, with->editor->pose, target, has_pole ? pole : NULL, &aim))
        return;
    sinew_limb_limit_swivel((sinew_limb_memory *)state, &aim, with->dt);

    float eased = sinew_limb_soften(aim.distance, aim.reach, (float)params->soften);
    sinew_limb_pose(&params->shape, with->editor, &aim, eased);
    if (params->stretch && aim.distance > eased && eased > 1e-3F * aim.reach)
        lengthen(with->editor, root, params->tip.index, aim.distance / eased);
    sinew_chain_orient_tip(with, goal, params->tip.index);
}

static unsigned solve_many(const void *values, const sinew_batch *batch) {
    const two_bone *params = values;
    sinew_limb_task task = {params->shape, params->target.index, params->pole.name ? params->pole.index : -1,
                            params->stretch, (float)params->soften};
    return SINEW_KERNEL_FOR(batch->members[0].pose->rig, sinew_limbs_solve)(&task, batch);
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    (void)state;
    const two_bone *params = values;
    return sinew_chain_report(with, with->goals[params->target.index], params->root.index, params->tip.index, 0);
}

const sinew_solver_type sinew_two_bone = {
    .name = "two_bone",
    .summary = "Bends an arm or a leg so that its tip meets a target.",
    .params = two_bone_params,
    .params_size = sizeof(two_bone),
    .reaches = true,
    .bind = bind,
    .target_bone = target_bone,
    .solve = solve,
    .solve_many = solve_many,
    .report = report,
};
