#include "server/anim/editor.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

void sinew_editor_reserve(sinew_editor *editor, int bone_count) {
    if (bone_count <= editor->capacity)
        return;
    sinew_editor_free(editor);
    sinew_arena *arena = &editor->arena;
    size_t count = (size_t)bone_count;
    editor->capacity = bone_count;
    editor->models = sinew_arena_alloc(arena, count, sizeof *editor->models);
    editor->current = sinew_arena_alloc(arena, count, sizeof *editor->current);
    editor->stale = sinew_arena_alloc(arena, count, sizeof *editor->stale);
    editor->noted = sinew_arena_alloc(arena, count, sizeof *editor->noted);
    editor->edits = sinew_arena_alloc(arena, count, sizeof *editor->edits);
    editor->chain = sinew_arena_alloc(arena, count, sizeof *editor->chain);
    editor->locals = sinew_arena_alloc(arena, count, sizeof *editor->locals);
    editor->points =
        sinew_arena_alloc(arena, count + 1, sizeof *editor->points); /* a chain may end past its last bone */
    size_t bytes = SINEW_WORKSPACE_BYTES + count * SINEW_WORKSPACE_BONE_BYTES;
    editor->workspace.next = sinew_resize(NULL, bytes, 1);
    editor->workspace.end = editor->workspace.next + bytes;
}

void sinew_editor_free(sinew_editor *editor) {
    sinew_arena_free(&editor->arena);
    free(editor->workspace.next);
    *editor = (sinew_editor){0};
}

void sinew_editor_open(sinew_editor *editor, sinew_pose *pose) {
    editor->pose = pose;
    memset(editor->current, 0, (size_t)pose->rig->bone_count * sizeof *editor->current);
}

static void update_model(sinew_editor *editor, int bone) {
    const sinew_bone *bones = editor->pose->rig->bones;
    int count = 0;
    for (; bone >= 0 && !editor->current[bones[bone].visit]; bone = bones[bone].parent)
        editor->stale[count++] = bone;

    while (count > 0) {
        bone = editor->stale[--count];
        sinew_transform local = sinew_pose_get(editor->pose, bone);
        mat4 matrix;
        sinew_transform_to_matrix(&local, matrix);
        if (bones[bone].parent < 0)
            glm_mat4_copy(matrix, editor->models[bone]);
        else
            glm_mul(editor->models[bones[bone].parent], matrix, editor->models[bone]);
        editor->current[bones[bone].visit] = true;
    }
}

void sinew_editor_model(sinew_editor *editor, int bone, mat4 out) {
    update_model(editor, bone);
    glm_mat4_copy(bone < 0 ? GLM_MAT4_IDENTITY : editor->models[bone], out);
}

void sinew_editor_position(sinew_editor *editor, int bone, vec3 out) {
    update_model(editor, bone);
    glm_vec3(editor->models[bone][3], out);
}

bool sinew_editor_to_parent(sinew_editor *editor, int bone, vec3 model, vec3 out) {
    mat4 parent;
    mat3 inverse;
    sinew_editor_model(editor, editor->pose->rig->bones[bone].parent, parent);
    if (!sinew_invert_axes(parent, inverse))
        return false;
    vec3 offset;
    glm_vec3_sub(model, parent[3], offset);
    glm_mat3_mulv(inverse, offset, out);
    return true;
}

int sinew_editor_chain(sinew_editor *editor, int root, int tip) {
    const sinew_rig *rig = editor->pose->rig;
    int count = sinew_rig_links_between(rig, root, tip) + 1;
    for (int i = count - 1, bone = tip; i >= 0; i--, bone = rig->bones[bone].parent)
        editor->chain[i] = bone;
    return count;
}

static void set_local(sinew_editor *editor, int bone, const sinew_transform *local) {
    const sinew_bone *family = &editor->pose->rig->bones[bone];
    sinew_pose_set(editor->pose, bone, local);
    /* Nothing below a stale bone is current. */
    if (editor->current[family->visit])
        memset(&editor->current[family->visit], 0, (size_t)family->family_size * sizeof *editor->current);
}

void sinew_editor_write(sinew_editor *editor, int bone, const sinew_transform *local) {
    if (!editor->noted[bone])
        editor->edits[editor->edit_count++] = (sinew_edit){sinew_pose_get(editor->pose, bone), bone};
    editor->noted[bone] = true;
    set_local(editor, bone, local);
}

void sinew_editor_turn(sinew_editor *editor, int bone, versor turn) {
    sinew_transform local = sinew_pose_get(editor->pose, bone);
    sinew_transform_turn(&local, turn);
    sinew_editor_write(editor, bone, &local);
}

static sinew_transform model_transform(sinew_editor *editor, int bone) {
    mat4 matrix;
    sinew_transform transform;
    sinew_editor_model(editor, bone, matrix);
    sinew_transform_from_matrix(matrix, &transform);
    return transform;
}

void sinew_editor_orient(sinew_editor *editor, int bone, versor rotation) {
    sinew_transform own = model_transform(editor, bone);
    sinew_transform parent = model_transform(editor, editor->pose->rig->bones[bone].parent);
    versor undo;
    versor turn;
    glm_quat_conjugate(own.rotation, undo);
    glm_quat_mul(rotation, undo, turn);

    /* The turn's axis, seen from the parent. A mirror in X reverses turns about the other two. */
    vec3 axis;
    glm_quat_conjugate(parent.rotation, undo);
    glm_quat_rotatev(undo, turn, axis);
    float sense = parent.scale[0] < 0 ? -1 : 1;
    sinew_editor_turn(editor, bone, (versor){axis[0], sense * axis[1], sense * axis[2], turn[3]});
}

bool sinew_editor_commit(sinew_editor *editor, float weight) {
    bool finite = true;
    for (int i = 0; i < editor->edit_count; i++) {
        sinew_transform after = sinew_pose_get(editor->pose, editor->edits[i].bone);
        finite = finite && sinew_transform_is_finite(&after);
    }
    for (int i = 0; i < editor->edit_count; i++) {
        const sinew_edit *edit = &editor->edits[i];
        editor->noted[edit->bone] = false;
        if (!finite) {
            set_local(editor, edit->bone, &edit->before);
        } else if (weight < 1) {
            sinew_transform after = sinew_pose_get(editor->pose, edit->bone);
            sinew_transform_blend(&edit->before, &after, weight, &after);
            set_local(editor, edit->bone, &after);
        }
    }
    editor->edit_count = 0;
    return finite;
}
