#include "server/solvers/chain.h"

bool sinew_chain_check(const sinew_rig *rig, const char *upper_role, const sinew_ref *upper, const char *lower_role,
                       const sinew_ref *lower, sinew_error *err) {
    if (sinew_rig_is_ancestor(rig, upper->index, lower->index))
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "%s \"%s\" must descend from %s \"%s\"", lower_role, lower->name,
                      upper_role, upper->name);
}

int *sinew_chain_bones(const sinew_binding *binding, int root, int tip) {
    int links = sinew_rig_links_between(binding->rig, root, tip);
    int *bones = sinew_arena_alloc(binding->arena, (size_t)links + 1, sizeof *bones);
    for (int i = links, bone = tip; i >= 0; i--, bone = binding->rig->bones[bone].parent)
        bones[i] = bone;
    return bones;
}

bool sinew_chain_locate(const sinew_solve *with, const double room[3], int bone, vec3 out) {
    vec3 model;
    sinew_placement_to_model(with->placement, room, model);
    return sinew_editor_to_parent(with->editor, bone, model, out);
}

void sinew_chain_orient_tip(const sinew_solve *with, const sinew_goal *goal, int tip) {
    if (!goal->has_rotation)
        return;
    double model[4];
    sinew_placement_rotation_in(with->placement, goal->rotation, model);
    sinew_editor_orient(with->editor, tip,
                        (versor){(float)model[0], (float)model[1], (float)model[2], (float)model[3]});
}

sinew_solver_report sinew_chain_report(const sinew_solve *with, const sinew_goal *goal, int root, int tip,
                                       double tolerance) {
    sinew_editor *editor = with->editor;
    int count = sinew_editor_chain(editor, root, tip);
    double length = 0;
    for (int i = 0; i < count; i++) {
        sinew_editor_position(editor, editor->chain[i], editor->points[i]);
        length += i > 0 ? glm_vec3_distance(editor->points[i - 1], editor->points[i]) : 0;
    }
    double position[3];
    sinew_placement_to_room(with->placement, editor->points[count - 1], position);
    double error = sinew_distance(position, goal->position);
    bool reached = error <= fmax(tolerance, 1e-3 * length * with->placement->scale);
    return (sinew_solver_report){error, reached ? "reached" : "missed"};
}
