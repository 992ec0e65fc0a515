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
    editor->frames = sinew_arena_alloc(arena, count, sizeof *editor->frames);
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

static const sinew_similar model_space = {{0, 0, 0, 1}, {0, 0, 0}, 1};

/* Of a current bone. */
static void read_model(const sinew_editor *editor, int bone, mat4 out) {
    const sinew_similar *frame = bone < 0 ? &model_space : &editor->frames[bone];
    if (frame->scale == 0) {
        glm_mat4_copy(editor->models[bone], out);
        return;
    }
    sinew_transform transform = {.scale = {frame->scale, frame->scale, frame->scale}};
    memcpy(transform.rotation, frame->rotation, sizeof frame->rotation);
    memcpy(transform.translation, frame->position, sizeof frame->position);
    sinew_transform_to_matrix(&transform, out);
}

static void compose_matrix(sinew_editor *editor, int parent, const sinew_transform *local, int bone) {
    mat4 above;
    mat4 own;
    read_model(editor, parent, above);
    sinew_transform_to_matrix(local, own);
    glm_mul(above, own, editor->models[bone]);
    glm_vec3(editor->models[bone][3], editor->frames[bone].position);
    editor->frames[bone].scale = 0;
}

static void update_frames(sinew_editor *editor, int bone) {
    const sinew_bone *bones = editor->pose->rig->bones;
    int count = 0;
    for (; bone >= 0 && !editor->current[bones[bone].visit]; bone = bones[bone].parent)
        editor->stale[count++] = bone;

    while (count > 0) {
        int parent = bone;
        bone = editor->stale[--count];
        sinew_transform local = sinew_pose_get(editor->pose, bone);
        if (!sinew_similar_compose(parent < 0 ? &model_space : &editor->frames[parent], &local, &editor->frames[bone]))
            compose_matrix(editor, parent, &local, bone);
        editor->current[bones[bone].visit] = true;
    }
}

static inline const sinew_similar *frame_of(sinew_editor *editor, int bone) {
    if (bone < 0)
        return &model_space;
    if (!editor->current[editor->pose->rig->bones[bone].visit])
        update_frames(editor, bone);
    return &editor->frames[bone];
}

void sinew_editor_model(sinew_editor *editor, int bone, mat4 out) {
    frame_of(editor, bone);
    read_model(editor, bone, out);
}

void sinew_editor_position(sinew_editor *editor, int bone, vec3 out) {
    memcpy(out, frame_of(editor, bone)->position, sizeof(vec3));
}

/* Returns -1 if the bone's space is mirrored, and otherwise 1. */
static float read_rotation(sinew_editor *editor, int bone, versor out) {
    const sinew_similar *frame = frame_of(editor, bone);
    if (frame->scale != 0) {
        glm_quat_normalize_to((float *)frame->rotation, out);
        return 1;
    }
    sinew_transform transform;
    sinew_transform_from_matrix(editor->models[bone], &transform);
    glm_quat_copy(transform.rotation, out);
    return transform.scale[0] < 0 ? -1 : 1;
}

void sinew_editor_rotation(sinew_editor *editor, int bone, versor out) {
    read_rotation(editor, bone, out);
}

float sinew_editor_scale(sinew_editor *editor, int bone) {
    return frame_of(editor, bone)->scale;
}

void sinew_editor_point(sinew_editor *editor, int bone, vec3 own, vec3 out) {
    const sinew_similar *frame = frame_of(editor, bone);
    if (frame->scale != 0)
        sinew_similar_point(frame, own, out);
    else
        glm_mat4_mulv3(editor->models[bone], own, 1, out);
}

bool sinew_editor_to_parent(sinew_editor *editor, int bone, vec3 model, vec3 out) {
    int parent = editor->pose->rig->bones[bone].parent;
    const sinew_similar *frame = frame_of(editor, parent);
    vec3 offset;
    glm_vec3_sub(model, (float *)frame->position, offset);
    if (frame->scale != 0) {
        sinew_turn_vector(frame->rotation, -1, offset, out);
        glm_vec3_scale(out, 1 / frame->scale, out);
        return true;
    }
    mat3 inverse;
    if (!sinew_invert_axes(editor->models[parent], inverse))
        return false;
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

void sinew_editor_turn_in_model(sinew_editor *editor, int bone, versor turn) {
    /* The turn's axis, seen from the parent. A mirror in X reverses turns about the other two. */
    versor parent;
    vec3 axis;
    float sense = read_rotation(editor, editor->pose->rig->bones[bone].parent, parent);
    sinew_turn_vector(parent, -1, turn, axis);
    sinew_editor_turn(editor, bone, (versor){axis[0], sense * axis[1], sense * axis[2], turn[3]});
}

void sinew_editor_orient(sinew_editor *editor, int bone, versor rotation) {
    versor own;
    versor undo;
    versor turn;
    read_rotation(editor, bone, own);
    glm_quat_conjugate(own, undo);
    glm_quat_mul(rotation, undo, turn);
    /* The short way, so that the local rotation keeps its sign. */
    glm_vec4_scale(turn, copysignf(1, turn[3]), turn);
    sinew_editor_turn_in_model(editor, bone, turn);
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
