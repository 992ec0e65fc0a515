/* The bones of one rig that a client is sent, in one space, and the ways to write them out. */
#pragma once

#include "protocol/frame.h"
#include "server/anim/placement.h"
#include "server/anim/pose.h"

typedef struct sinew_entry {
    int bone;
    int parent;                       /* an entry, or -1 if the parent is not selected */
    int skin;                         /* -1 outside skin space */
    const sinew_affine *inverse_bind; /* likewise NULL */
} sinew_entry;

typedef struct sinew_selection {
    const sinew_rig *rig; /* borrowed */
    sinew_space space;
    int count;
    int lanes;            /* the rig's first so many hold its bones, and all above them */
    sinew_entry *entries; /* in the rig's order; in skin space, in each skin's; in joint space, none */
} sinew_selection;

/* `bones` is an array of names and indices, of which those that the rig lacks are passed over; or NULL for all. */
void sinew_selection_init(sinew_selection *selection, const sinew_rig *rig, sinew_space space, const cJSON *bones);
void sinew_selection_free(sinew_selection *selection);

/* One actor's pose, with working memory for as many matrices as its rig has bones. */
typedef struct sinew_posed {
    const sinew_pose *pose;
    const sinew_placement *placement;
    sinew_affine *scratch;
    const double *joints; /* of a robot, or NULL. Its pose in JSON then comes from these, exact to a double */
} sinew_posed;

/* Each writes an item for each entry, and allocates nothing. */
void sinew_selection_matrices(const sinew_selection *selection, const sinew_posed *posed, sinew_affine *out);
void sinew_selection_trs(const sinew_selection *selection, const sinew_posed *posed, sinew_frame_trs *out);

/* The JSON array of the entries, with their matrices unless `posed` is NULL. */
void sinew_selection_write_bones(const sinew_selection *selection, const sinew_posed *posed, sinew_buffer *out);

/* The members of a JSON pose, without the braces. */
void sinew_selection_write_pose(const sinew_selection *selection, const sinew_posed *posed, sinew_buffer *out);
