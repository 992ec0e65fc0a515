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
    *(sinew_four *)transform.rotation = frame->rotation;
    sinew_four_store_vector(frame->position, transform.translation);
    sinew_transform_to_matrix(&transform, out);
}

static __attribute__((noinline)) void compose_matrix(sinew_editor *editor, int parent, int bone) {
    sinew_transform local = sinew_pose_get(editor->pose, bone);
    mat4 above;
    mat4 own;
    read_model(editor, parent, above);
    sinew_transform_to_matrix(&local, own);
    glm_mul(above, own, editor->models[bone]);
    editor->frames[bone] = (sinew_similar){.position = sinew_four_of_vector(editor->models[bone][3])};
}

static void update_frames(sinew_editor *editor, int bone) {
    const sinew_pose *pose = editor->pose;
    const sinew_bone *bones = pose->rig->bones;
    int count = 0;
    for (; bone >= 0 && !editor->current[bones[bone].visit]; bone = bones[bone].parent)
        editor->stale[count++] = bone;

    sinew_similar frame = bone < 0 ? model_space : editor->frames[bone];
    while (count > 0) {
        int parent = bone;
        bone = editor->stale[--count];
        sinew_transform local = sinew_pose_get(pose, bone);
        float unevenness = fabsf(local.scale[1] - local.scale[0]) + fabsf(local.scale[2] - local.scale[0]);
        frame = (sinew_similar){sinew_four_multiply(frame.rotation, sinew_four_of_quat(local.rotation)),
                                sinew_similar_point(&frame, sinew_four_of_vector(local.translation)),
                                frame.scale * local.scale[0]};
        if (unevenness <= SINEW_EVEN_SCALE * local.scale[0] && frame.scale > SINEW_LEAST_SCALE &&
            frame.scale < SINEW_MOST_SCALE) {
            editor->frames[bone] = frame;
        } else {
            compose_matrix(editor, parent, bone);
            frame.scale = 0;
        }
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
    sinew_four_store_vector(frame_of(editor, bone)->position, out);
}

static __attribute__((noinline)) sinew_four rotation_of_matrix(mat4 matrix, bool *mirrored) {
    sinew_transform transform;
    sinew_transform_from_matrix(matrix, &transform);
    *mirrored = transform.scale[0] < 0;
    return sinew_four_of_quat(transform.rotation);
}

static inline sinew_four rotation_of(sinew_editor *editor, int bone, bool *mirrored) {
    const sinew_similar *frame = frame_of(editor, bone);
    *mirrored = false;
    if (frame->scale == 0)
        return rotation_of_matrix(editor->models[bone], mirrored);
    return sinew_four_unit(frame->rotation);
}

void sinew_editor_rotation(sinew_editor *editor, int bone, versor out) {
    bool mirrored;
    *(sinew_four *)out = rotation_of(editor, bone, &mirrored);
}

float sinew_editor_scale(sinew_editor *editor, int bone) {
    return frame_of(editor, bone)->scale;
}

void sinew_editor_point(sinew_editor *editor, int bone, vec3 own, vec3 out) {
    const sinew_similar *frame = frame_of(editor, bone);
    if (frame->scale != 0)
        sinew_four_store_vector(sinew_similar_point(frame, sinew_four_of_vector(own)), out);
    else
        glm_mat4_mulv3(editor->models[bone], own, 1, out);
}

bool sinew_editor_to_parent(sinew_editor *editor, int bone, vec3 model, vec3 out) {
    int parent = editor->pose->rig->bones[bone].parent;
    const sinew_similar *frame = frame_of(editor, parent);
    sinew_four offset = sinew_four_of_vector(model) - frame->position;
    if (frame->scale != 0) {
        sinew_four_store_vector(sinew_four_rotate(sinew_four_undo(frame->rotation), offset) / frame->scale, out);
        return true;
    }
    mat3 inverse;
    if (!sinew_invert_axes(editor->models[parent], inverse))
        return false;
    glm_mat3_mulv(inverse, (vec3){offset[0], offset[1], offset[2]}, out);
    return true;
}

int sinew_editor_chain(sinew_editor *editor, int root, int tip) {
    const sinew_rig *rig = editor->pose->rig;
    int count = sinew_rig_links_between(rig, root, tip) + 1;
    for (int i = count - 1, bone = tip; i >= 0; i--, bone = rig->bones[bone].parent)
        editor->chain[i] = bone;
    return count;
}

/* Nothing below a stale bone is current. */
static inline void outdate(sinew_editor *editor, const sinew_bone *family) {
    if (editor->current[family->visit])
        memset(&editor->current[family->visit], 0, (size_t)family->family_size * sizeof *editor->current);
}

static void set_local(sinew_editor *editor, int bone, const sinew_transform *local) {
    sinew_pose_set(editor->pose, bone, local);
    outdate(editor, &editor->pose->rig->bones[bone]);
}

static inline void note(sinew_editor *editor, int bone) {
    if (editor->noted[bone])
        return;
    editor->noted[bone] = true;
    sinew_edit *edit = &editor->edits[editor->edit_count++];
    edit->before = sinew_pose_get(editor->pose, bone);
    edit->bone = bone;
}

void sinew_editor_write(sinew_editor *editor, int bone, const sinew_transform *local) {
    note(editor, bone);
    editor->spoilt |= !sinew_transform_is_finite(local);
    set_local(editor, bone, local);
}

static void turn_local(sinew_editor *editor, int index, sinew_four turn) {
    const sinew_bone *bone = &editor->pose->rig->bones[index];
    note(editor, index);
    float(*parts)[SINEW_LANES] = editor->pose->groups[(unsigned)bone->lane / SINEW_LANES].rotation;
    unsigned at = (unsigned)bone->lane % SINEW_LANES;
    sinew_four own = {parts[0][at], parts[1][at], parts[2][at], parts[3][at]};
    sinew_four turned = sinew_four_unit(sinew_four_multiply(turn, own));
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        parts[i][at] = turned[i];
    editor->spoilt |= !isfinite((turned[0] + turned[1]) + (turned[2] + turned[3]));
    sinew_pose_note_turn(editor->pose, index);
    outdate(editor, bone);
}

void sinew_editor_turn(sinew_editor *editor, int bone, versor turn) {
    turn_local(editor, bone, sinew_four_of_quat(turn));
}

/* The turn's axis, seen from the parent. A mirror in X reverses turns about the other two. */
static void turn_in_model(sinew_editor *editor, int bone, sinew_four turn) {
    bool mirrored;
    sinew_four parent = rotation_of(editor, editor->pose->rig->bones[bone].parent, &mirrored);
    turn = sinew_four_rotate(sinew_four_undo(parent), turn);
    if (mirrored)
        turn *= (sinew_four){1, -1, -1, 1};
    turn_local(editor, bone, turn);
}

void sinew_editor_turn_in_model(sinew_editor *editor, int bone, versor turn) {
    turn_in_model(editor, bone, sinew_four_of_quat(turn));
}

void sinew_editor_orient(sinew_editor *editor, int bone, versor rotation) {
    bool mirrored;
    sinew_four own = rotation_of(editor, bone, &mirrored);
    sinew_four turn = sinew_four_multiply(sinew_four_of_quat(rotation), sinew_four_undo(own));
    /* The short way, so that the local rotation keeps its sign. */
    turn_in_model(editor, bone, turn * copysignf(1, turn[3]));
}

bool sinew_editor_commit(sinew_editor *editor, float weight) {
    bool finite = !editor->spoilt;
    editor->spoilt = false;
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
