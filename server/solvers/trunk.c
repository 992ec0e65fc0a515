#include "server/solvers/trunk.h"

#include "server/solvers/body.h"
#include "server/solvers/chain.h"

/* A branch is a leg if it comes this near to the floor at rest, as a share of the height of the bone that bears it. */
static const double foot_height = 0.2;

/* The first bone of the branch that is near the floor, or -1. A humanoid stands on its feet alone. */
static int foot_of(const sinew_rig *rig, int branch) {
    double top = sinew_rest_position(rig, rig->bones[branch].parent).y;
    for (int bone = branch + 1; bone < rig->bone_count; bone++) {
        bool is_foot = bone == rig->roles[SINEW_LEFT_FOOT] || bone == rig->roles[SINEW_RIGHT_FOOT];
        bool is_low = top > 0 && sinew_rest_position(rig, bone).y < foot_height * top;
        if ((rig->humanoid ? is_foot : is_low) && sinew_rig_is_ancestor(rig, branch, bone))
            return bone;
    }
    return -1;
}

static void find_legs(sinew_trunk *trunk, const sinew_rig *rig) {
    int tip = trunk->bones[trunk->count - 1];
    for (int branch = 0; branch < rig->bone_count && trunk->leg_count < SINEW_TRUNK_LEGS; branch++) {
        int parent = rig->bones[branch].parent;
        bool on_chain = sinew_rig_is_at_or_below(rig, branch, tip);
        bool from_chain = parent >= trunk->bones[0] && sinew_rig_is_at_or_below(rig, parent, tip);
        int foot = from_chain && !on_chain ? foot_of(rig, branch) : -1;
        if (foot >= 0 && sinew_leg_find(rig, parent, foot, &trunk->legs[trunk->leg_count]))
            trunk->leg_count++;
    }
}

bool sinew_trunk_bind(sinew_trunk *trunk, const sinew_binding *binding, const sinew_ref *root, const sinew_ref *tip,
                      sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    if (root->index != tip->index && !sinew_chain_check(rig, "root", root, "tip", tip, err))
        return false;
    trunk->count = sinew_rig_links_between(rig, root->index, tip->index) + 1;
    trunk->bones = sinew_chain_bones(binding, root->index, tip->index);
    find_legs(trunk, rig);
    return true;
}

void sinew_trunk_keep_limits(sinew_trunk *trunk, const sinew_binding *binding) {
    trunk->keeps_limits = binding->rig->limits != NULL;
}

static void keep_to_limits(const sinew_trunk *trunk, const sinew_range *ranges, sinew_editor *editor) {
    int tip = trunk->bones[trunk->count - 1];
    sinew_quat wanted = sinew_body_rotation(editor, tip);
    bool held = false;
    for (int i = 0; i < trunk->count; i++)
        held |= sinew_body_hold(editor, trunk->bones[i], &ranges[i]);
    for (int i = trunk->count - 1; i >= 0 && held; i--) {
        sinew_body_turn(editor, trunk->bones[i],
                        sinew_quat_mul(wanted, sinew_quat_undo(sinew_body_rotation(editor, tip))));
        held = sinew_body_hold(editor, trunk->bones[i], &ranges[i]);
    }
}

/* A leg as it came in. */
typedef struct stance {
    sinew_vec hip, foot;
    sinew_quat hip_rotation, foot_rotation;
} stance;

/* A trunk that pivots on its hips leaves none higher than it was, so no leg has to grow. */
static void stand_again(const sinew_trunk *trunk, sinew_editor *editor, const stance *before) {
    sinew_vec shift = {0, INFINITY, 0};
    for (int i = 0; i < trunk->leg_count; i++) {
        sinew_vec back = sinew_vec_sub(before[i].hip, sinew_body_position(editor, trunk->legs[i].hip));
        shift = sinew_vec_step(shift, sinew_vec_level(back), 1.0 / trunk->leg_count);
        shift.y = fmin(shift.y, back.y);
    }
    if (trunk->pivots_on_hips)
        sinew_body_shift(editor, trunk->bones[0], shift);
    for (int i = 0; i < trunk->leg_count; i++) {
        sinew_body_orient(editor, trunk->legs[i].hip, before[i].hip_rotation);
        sinew_leg_place(&trunk->legs[i], editor, before[i].foot, before[i].foot_rotation);
    }
}

void sinew_trunk_bend(const sinew_trunk *trunk, sinew_editor *editor, sinew_trunk_turn *turn, const void *context) {
    stance before[SINEW_TRUNK_LEGS];
    for (int i = 0; i < trunk->leg_count; i++) {
        const sinew_leg *leg = &trunk->legs[i];
        before[i] = (stance){sinew_body_position(editor, leg->hip), sinew_body_position(editor, leg->foot),
                             sinew_body_rotation(editor, leg->hip), sinew_body_rotation(editor, leg->foot)};
    }
    sinew_workspace space = editor->workspace;
    sinew_range *ranges = sinew_workspace_take(&space, trunk->count, sizeof *ranges);
    for (int i = 0; i < trunk->count && trunk->keeps_limits; i++) {
        const sinew_limit *limit = sinew_rig_limit(editor->pose->rig, trunk->bones[i]);
        ranges[i] = sinew_range_open(limit, sinew_body_local_rotation(editor, trunk->bones[i]));
    }
    sinew_quat inherited = SINEW_NO_TURN;
    for (int i = 0; i < trunk->count; i++) {
        sinew_quat whole = turn(context, i, trunk->count);
        sinew_body_turn(editor, trunk->bones[i], sinew_quat_mul(whole, sinew_quat_undo(inherited)));
        inherited = whole;
    }
    if (trunk->keeps_limits)
        keep_to_limits(trunk, ranges, editor);
    if (trunk->leg_count > 0)
        stand_again(trunk, editor, before);
}
