/* How a solver sees a pose: it reads model space, worked out lazily for the ancestors asked for, and writes local
 * transforms. Its writes are noted, so that they can be weighted or taken back as one. One editor serves one pose after
 * another, and allocates only in sinew_editor_reserve. A zeroed editor is ready for that. */
#pragma once

#include "server/anim/pose.h"
#include "server/anim/similar.h"
#include "server/anim/workspace.h"

typedef struct sinew_edit {
    sinew_transform before;
    int bone;
} sinew_edit;

typedef struct sinew_editor {
    sinew_pose *pose;
    int capacity;          /* bones; the size of each array */
    sinew_similar *frames; /* by bone; in model space. A scale of 0 stands for one that needs a matrix */
    mat4 *models;          /* by bone; only for those */
    bool *current;         /* by visit: those two hold the bone */
    int *stale;            /* the ancestors on the way up to a current one */
    bool *noted;           /* by bone: it is in `edits` */
    sinew_edit *edits;
    int edit_count;
    bool spoilt; /* something that was not finite has been written since the last commit */

    /* A solver's scratch space, while it runs. */
    int *chain;
    sinew_transform *locals;
    vec3 *points;
    sinew_workspace workspace;

    sinew_arena arena;
} sinew_editor;

void sinew_editor_reserve(sinew_editor *editor, int bone_count);
void sinew_editor_free(sinew_editor *editor);
void sinew_editor_open(sinew_editor *editor, sinew_pose *pose);

/* Bone -1 gives the identity. */
void sinew_editor_model(sinew_editor *editor, int bone, mat4 out);
void sinew_editor_position(sinew_editor *editor, int bone, vec3 out);

/* In model space, as sinew_transform_from_matrix would read it. Its sign is arbitrary. */
void sinew_editor_rotation(sinew_editor *editor, int bone, versor out);

/* In model space, if it is positive and the same on each axis from the root down to the bone. Otherwise 0. */
float sinew_editor_scale(sinew_editor *editor, int bone);

/* A point of the bone's own space, in model space. */
void sinew_editor_point(sinew_editor *editor, int bone, vec3 own, vec3 out);

/* A point of model space, in the space that `bone`'s local transform is in. False if a zero scale has flattened that.
 */
bool sinew_editor_to_parent(sinew_editor *editor, int bone, vec3 model, vec3 out);

/* Fills `chain` with the bones from `root` down to `tip`, which is it or below it, and returns their count. */
int sinew_editor_chain(sinew_editor *editor, int root, int tip);

void sinew_editor_write(sinew_editor *editor, int bone, const sinew_transform *local);

/* Turns a bone about its own origin, by a rotation in its parent's space. */
void sinew_editor_turn(sinew_editor *editor, int bone, versor turn);

/* The same, by a rotation in model space. */
void sinew_editor_turn_in_model(sinew_editor *editor, int bone, versor turn);

/* Gives a bone the rotation that sinew_editor_rotation is to read. */
void sinew_editor_orient(sinew_editor *editor, int bone, versor rotation);

/* Keeps the share `weight` of what was written since the last commit. If any of it is not finite, keeps none and
 * returns false. */
bool sinew_editor_commit(sinew_editor *editor, float weight);
