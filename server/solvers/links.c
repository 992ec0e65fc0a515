#include "server/solvers/links.h"

#include "server/solvers/chain.h"
#include "server/solvers/glide.h"

#define FIELD(name) SINEW_FIELD(sinew_links_params, name)
const sinew_param sinew_links_table[] = {
    {FIELD(root), SINEW_BONE, SINEW_REQUIRED, "The topmost bone that turns."},
    {FIELD(tip), SINEW_BONE, SINEW_REQUIRED, "The bone that meets the target."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "Where the tip goes. If it has a rotation, the tip takes it."},
    {FIELD(iterations), SINEW_INT, SINEW_DEFAULTED, "The most passes in one tick.", .fallback = 8, .min = 1,
     .max = 1000},
    {FIELD(tolerance), SINEW_NUMBER, SINEW_DEFAULTED, "Stop once the tip is this near.", "m", 1e-4, .max = 1e9},
    {FIELD(warm_start), SINEW_BOOL, SINEW_DEFAULTED, "Start from the last tick's answer, not the incoming pose."},
    {FIELD(limits), SINEW_BOOL, SINEW_DEFAULTED, "Keep to the rig's joint limits.", .fallback = 1},
    {0},
};
#undef FIELD

/* The state of a chain with limits. A warm start's rotations, one for each link, follow it. */
typedef struct paced {
    sinew_glide_goal goal;
    double echo;
    sinew_angles shown[]; /* what was added to each bone */
} paced;

static int paced_size(const sinew_links_params *params, int links) {
    size_t size = sizeof(paced) + (size_t)(links + 1) * sizeof(sinew_angles);
    return params->is_limited ? (int)(size / sizeof(double)) : 0;
}

int sinew_links_bind(void *values, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    sinew_links_params *params = values;
    if (!sinew_chain_check(rig, "root", &params->root, "tip", &params->tip, err))
        return -1;
    int links = sinew_rig_links_between(rig, params->root.index, params->tip.index);
    bool limited = false;
    for (int i = 0, bone = params->tip.index; i <= links; i++, bone = rig->bones[bone].parent)
        limited = limited || sinew_rig_limit(rig, bone);
    params->is_limited = limited && params->limits;
    params->dt = binding->dt;
    return paced_size(params, links) + (params->warm_start ? 4 * links : 0);
}

int64_t sinew_links_work(const void *values, const sinew_rig *rig) {
    const sinew_links_params *params = values;
    return sinew_rig_links_between(rig, params->root.index, params->tip.index);
}

int sinew_links_target_bone(const void *values, const sinew_ref *target) {
    (void)target;
    return ((const sinew_links_params *)values)->tip.index;
}

static bool is_met(const sinew_links_params *params, const sinew_solve *with, sinew_links *links) {
    mat4 to_model;
    vec3 miss;
    sinew_editor_model(with->editor, with->editor->pose->rig->bones[params->root.index].parent, to_model);
    glm_vec3_sub(links->goal, links->tip, miss);
    glm_mat4_mulv3(to_model, miss, 0, miss);
    return glm_vec3_norm(miss) * with->placement->scale <= params->tolerance;
}

/* Returns whether it turned anything. */
static bool iterate(const sinew_links_params *params, const sinew_solve *with, sinew_links *links,
                    sinew_links_pass *pass) {
    sinew_links_find_tip(links);
    if (is_met(params, with, links))
        return false;
    if (links->ranges)
        sinew_links_fold_hinges(links);
    bool stalled = false;
    for (int done = 0; done < params->iterations && !is_met(params, with, links); done++) {
        /* Against limits a chain stalls because it can do no better, and a kink would only shake it. */
        if (stalled && (done == 1 || !links->ranges))
            sinew_links_kink(links);
        stalled = pass(links) < 1e-5F;
    }
    return true;
}

static void start_warm(sinew_links *links, double (*last)[4]) {
    for (int i = 0; i < links->count; i++) {
        sinew_quat rotation = sinew_quat_of(last[i]);
        if (rotation.w == 0 && sinew_vec_length(rotation.v) == 0)
            continue;
        rotation = sinew_quat_unit(rotation);
        sinew_quat_store_floats(links->ranges ? sinew_range_hold(&links->ranges[i], rotation) : rotation,
                                links->locals[i].rotation);
    }
}

/* Limits can send the passes round in circles, so an answer that is no nearer than the last is dropped. */
static void iterate_warm(const sinew_links_params *params, const sinew_solve *with, sinew_links *links,
                         sinew_links_pass *pass, double (*last)[4]) {
    start_warm(links, last);
    sinew_links_find_tip(links);
    float before = glm_vec3_distance(links->tip, links->goal);
    iterate(params, with, links, pass);
    if (links->ranges && glm_vec3_distance(links->tip, links->goal) > 0.9999F * before)
        start_warm(links, last);
}

/* What the target asks of the incoming chain, whose tip is current. */
static sinew_glide_goal asked_of(const sinew_links *links, const sinew_goal *goal, const sinew_solve *with) {
    double length = 0;
    double scale = 1;
    for (int i = 1; i <= links->count; i++) {
        scale *= glm_vec3_norm(links->locals[i - 1].scale) / sqrt(3);
        length += scale * glm_vec3_norm(links->locals[i].translation);
    }
    sinew_vec miss = sinew_vec_sub(sinew_vec_of_floats(links->goal), sinew_vec_of_floats(links->tip));
    sinew_glide_goal asked = {sinew_vec_scale(miss, length > 0 ? 1 / length : 0), SINEW_NO_TURN};
    if (goal->has_rotation) {
        mat4 model;
        double wanted[4];
        sinew_editor_model(with->editor, with->editor->chain[links->count], model);
        sinew_placement_rotation_in(with->placement, goal->rotation, wanted);
        asked.turn = sinew_quat_mul(sinew_quat_of(wanted), sinew_quat_undo(sinew_matrix_rotation(model)));
    }
    return asked;
}

/* Takes the answer that is in the editor, and leaves as much of it as the limits and the pace allow. */
static void hold_back(const sinew_links_params *params, paced *last, const sinew_links *links, double motion,
                      sinew_editor *editor, sinew_workspace space) {
    int count = links->count;
    sinew_angles *added = sinew_workspace_take(&space, count + 1, sizeof *added);
    for (int i = 0; i <= count; i++) {
        const sinew_range *range = &links->ranges[i];
        sinew_quat answer = sinew_quat_of_floats(sinew_pose_get(editor->pose, editor->chain[i]).rotation);
        sinew_angles angles = sinew_range_clamp(range, sinew_range_measure(range, answer));
        added[i] = sinew_angles_step(angles, range->incoming, -1);
    }
    if (params->warm_start)
        motion = sinew_glide_echo(&last->echo, motion, params->dt);
    sinew_glide_follow(last->shown, added, links->ranges, count + 1, sinew_glide_allowance(motion, params->dt));
    for (int i = 0; i <= count; i++) {
        const sinew_range *range = &links->ranges[i];
        sinew_transform local = sinew_pose_get(editor->pose, editor->chain[i]);
        sinew_quat shown = sinew_range_rotation(range, sinew_range_add(range, last->shown[i]));
        if (sinew_vec_length(sinew_quat_offset(sinew_quat_of_floats(local.rotation), shown)) < 1e-9)
            continue;
        sinew_quat_store_floats(shown, local.rotation);
        sinew_editor_write(editor, editor->chain[i], &local);
    }
}

void sinew_links_solve(const sinew_links_params *params, double *state, const sinew_solve *with,
                       sinew_links_pass *pass) {
    const sinew_goal *goal = with->goals[params->target.index];
    sinew_editor *editor = with->editor;
    int count = sinew_editor_chain(editor, params->root.index, params->tip.index) - 1;
    sinew_workspace space = editor->workspace;
    sinew_range *ranges = params->is_limited ? sinew_workspace_take(&space, count + 1, sizeof *ranges) : NULL;
    sinew_links links = {count, editor->locals, ranges, editor->points};
    if (!sinew_chain_locate(with, goal->position, params->root.index, links.goal))
        return;
    for (int i = 0; i <= count; i++) {
        links.locals[i] = sinew_pose_get(editor->pose, editor->chain[i]);
        if (ranges)
            ranges[i] = sinew_range_open(sinew_rig_limit(editor->pose->rig, editor->chain[i]),
                                         sinew_quat_of_floats(links.locals[i].rotation));
    }
    double motion = 0;
    if (ranges) {
        sinew_links_find_tip(&links);
        motion = sinew_glide_note(&((paced *)state)->goal, asked_of(&links, goal, with));
    }

    double(*last)[4] = (double(*)[4])(state + paced_size(params, count));
    bool turned = true;
    if (params->warm_start)
        iterate_warm(params, with, &links, pass, last);
    else
        turned = iterate(params, with, &links, pass);
    for (int i = 0; i < count && turned; i++) {
        sinew_editor_write(editor, editor->chain[i], &links.locals[i]);
        for (int part = 0; part < 4 && params->warm_start; part++)
            last[i][part] = links.locals[i].rotation[part];
    }
    sinew_chain_orient_tip(with, goal, params->tip.index);
    if (ranges)
        hold_back(params, (paced *)state, &links, motion, editor, space);
}

sinew_solver_report sinew_links_report(const void *values, const double *state, const sinew_solve *with) {
    (void)state;
    const sinew_links_params *params = values;
    return sinew_chain_report(with, with->goals[params->target.index], params->root.index, params->tip.index,
                              params->tolerance);
}
