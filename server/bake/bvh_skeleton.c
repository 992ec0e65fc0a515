#include "server/bake/bvh_skeleton.h"

#include <string.h>

#include "protocol/utf8.h"
#include "server/kinematics/robot.h"

enum {
    LONGEST_NAME = 255 /* bytes, before a suffix */
};

/* Readers split a line at blanks, and those in JavaScript and Python at Unicode's too. */
static bool breaks_word(const char *character, size_t length) {
    static const char wide_blanks[] = "\xC2\x85\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
                                      "\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";
    if (length > 1)
        return memmem(wide_blanks, sizeof wide_blanks - 1, character, length) != NULL;
    return length == 0 || *character <= ' ' || strchr("{}\x7F", *character);
}

static const char *as_word(const char *name, sinew_arena *arena) {
    char *word = sinew_arena_printf(arena, "%s", name);
    size_t size = strlen(name);
    size_t written = 0;
    for (size_t at = 0; at < size && written < LONGEST_NAME;) {
        size_t length = sinew_utf8_length(name + at, size - at);
        bool breaks = breaks_word(name + at, length);
        memcpy(word + written, breaks ? "_" : name + at, breaks ? 1 : length);
        written += breaks ? 1 : length;
        at += length > 0 ? length : 1;
    }
    word[written] = '\0';
    return word;
}

/* A name that is fit already stays, as the rig's are unique. Any other that is taken gets its joint's index. */
static void name_nodes(sinew_bvh_skeleton *s) {
    const sinew_rig *rig = s->reel->rig;
    sinew_map made = {0};
    for (int i = 0; i < s->count; i++) {
        sinew_bvh_node *node = &s->nodes[i];
        node->name = node->bone < 0 ? "root" : as_word(rig->bones[node->bone].name, &s->arena);
        if (node->bone >= 0 && strcmp(node->name, rig->bones[node->bone].name) == 0)
            continue;
        while (sinew_rig_find_bone(rig, node->name) >= 0 || sinew_map_get(&made, node->name))
            node->name = sinew_arena_printf(&s->arena, "%s_%d", node->name, i);
        sinew_map_put(&made, node->name, node);
    }
    sinew_map_free(&made);
}

static void list_nodes(sinew_bvh_skeleton *s) {
    const sinew_rig *rig = s->reel->rig;
    size_t count = (size_t)rig->bone_count;
    bool *left_out = sinew_arena_alloc(&s->arena, count, sizeof *left_out);
    int *bone_of_visit = sinew_arena_alloc(&s->arena, count, sizeof *bone_of_visit);
    int *node_of_bone = sinew_arena_alloc(&s->arena, count, sizeof *node_of_bone);
    sinew_reel_mark_skin_holders(s->reel, left_out);
    int roots = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        bone_of_visit[rig->bones[bone].visit] = bone;
        roots += rig->bones[bone].parent < 0 && !left_out[bone];
    }

    s->nodes = sinew_arena_alloc(&s->arena, count + 1, sizeof *s->nodes);
    if (roots != 1)
        s->nodes[s->count++] = (sinew_bvh_node){.bone = -1, .parent = -1, .is_leaf = true};
    int top = s->count - 1;
    for (int visit = 0; visit < rig->bone_count; visit++) {
        int bone = bone_of_visit[visit];
        if (left_out[bone])
            continue;
        int parent = rig->bones[bone].parent < 0 ? top : node_of_bone[rig->bones[bone].parent];
        node_of_bone[bone] = s->count;
        s->nodes[s->count++] = (sinew_bvh_node){
            .bone = bone, .parent = parent, .depth = parent < 0 ? 0 : s->nodes[parent].depth + 1, .is_leaf = true};
        if (parent >= 0)
            s->nodes[parent].is_leaf = false;
    }
}

static sinew_rigid rigid_of(const sinew_affine *affine, const sinew_placement *placement) {
    mat4 matrix;
    sinew_affine_to_matrix(affine, matrix);
    return sinew_placement_rigid_out(placement,
                                     (sinew_rigid){sinew_vec_of_floats(matrix[3]), sinew_matrix_rotation(matrix)});
}

/* Importers want a leaf to have a length, so one whose file gives none goes on the way that it came. */
static sinew_vec end_of(const sinew_rig *rig, const sinew_bvh_node *node, const sinew_placement *upright) {
    vec3 end;
    memcpy(end, rig->bones[node->bone].end, sizeof end);
    if (glm_vec3_eq(end, 0))
        return sinew_vec_scale(node->offset, 0.5);
    mat4 matrix;
    sinew_affine_to_matrix(&rig->rest_model[node->bone], matrix);
    glm_mat4_mulv3(matrix, end, 0, end);
    return sinew_placement_rigid_out(upright, (sinew_rigid){sinew_vec_of_floats(end), SINEW_NO_TURN}).position;
}

static void measure_rest(sinew_bvh_skeleton *s) {
    const sinew_rig *rig = s->reel->rig;
    sinew_placement upright = {.scale = s->reel->placements[0].scale};
    sinew_quat_store(sinew_rig_upright(rig), upright.rotation);
    for (int i = 0; i < s->count; i++) {
        sinew_bvh_node *node = &s->nodes[i];
        node->in_room = rigid_of(node->bone < 0 ? &SINEW_AFFINE_IDENTITY : &rig->rest_model[node->bone], &upright);
        node->rest_undone = sinew_quat_undo(node->in_room.rotation);
        node->offset = node->in_room.position;
        if (node->parent >= 0)
            node->offset = sinew_vec_sub(node->offset, s->nodes[node->parent].in_room.position);
        if (node->bone >= 0)
            node->end = end_of(rig, node, &upright);
    }
}

sinew_bvh_skeleton sinew_bvh_skeleton_of(const sinew_reel *reel) {
    sinew_bvh_skeleton s = {reel};
    s.matrices = sinew_arena_alloc(&s.arena, (size_t)reel->rig->bone_count, sizeof *s.matrices);
    list_nodes(&s);
    name_nodes(&s);
    measure_rest(&s);
    return s;
}

void sinew_bvh_skeleton_pose(const sinew_bvh_skeleton *skeleton, int frame) {
    sinew_pose pose = sinew_reel_pose(skeleton->reel, frame);
    sinew_pose_matrices(&pose, NULL, skeleton->matrices);
    for (int i = 0; i < skeleton->count; i++) {
        sinew_bvh_node *node = &skeleton->nodes[i];
        const sinew_affine *model = node->bone < 0 ? &SINEW_AFFINE_IDENTITY : &skeleton->matrices[node->bone];
        node->in_room = rigid_of(model, &skeleton->reel->placements[frame]);
        node->in_room.rotation = sinew_quat_mul(node->in_room.rotation, node->rest_undone);
        node->local = node->in_room;
        if (node->parent >= 0)
            node->local = sinew_rigid_mul(sinew_rigid_undo(skeleton->nodes[node->parent].in_room), node->in_room);
    }
}
