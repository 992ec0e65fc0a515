/* What each bone of one rig takes from another. For the retarget*.c files alone. */
#pragma once

#include "server/anim/physique.h"
#include "server/anim/retarget.h"
#include "server/base/share.h"

typedef enum sinew_link_kind {
    SINEW_LINK_NONE,
    SINEW_LINK_LOCAL,  /* its local transform, as both have the same parent */
    SINEW_LINK_TURNED, /* its rotation in model space */
    SINEW_LINK_PLACED, /* that, and its position */
    SINEW_LINK_TRAILS, /* only its position over the ground */
} sinew_link_kind;

/* A bone of `from`, and the turn from its axes to those of the bone that follows it. */
typedef struct sinew_lead {
    int bone;
    sinew_quat offset;
} sinew_lead;

typedef struct sinew_bone_link {
    sinew_link_kind kind;
    sinew_lead lead;

    sinew_lead next; /* a bone of a spine lies between two, by `share` of the way to this one */
    double share;

    int aim;        /* a limb points at this bone of `from`, even if that slides; else -1 */
    sinew_vec axis; /* along the limb, in its bone's axes; for a bone that trails, up in model space */

    double stretch; /* a translation, local or in model space, is that of `from` times this, plus `shift` */
    sinew_vec shift;
    sinew_vec scale; /* multiplies a local scale */
} sinew_bone_link;

struct sinew_retarget {
    sinew_share share;
    sinew_retarget *original; /* held; the one that owns all but this one's poses and frames, or NULL */
    sinew_pose from, to;
    sinew_bone_link *links;            /* by bone of `to` */
    int *morph_leads;                  /* by morph of `to`: one of `from`, or -1 */
    sinew_quat turn;                   /* from one model space to the other */
    double size;                       /* lengths of `to` for one of `from` */
    int root;                          /* by role, the bone of `to` that carries the way over the ground */
    sinew_physique from_body, to_body; /* by role only */

    /* The bones whose frames are needed, parents first. */
    int *from_order, *to_order;
    int from_count, to_count;
    sinew_bone_frame *from_frames, *to_frames; /* at rest, until the first sample */

    sinew_retarget_report report;
    sinew_arena arena;
};

/* For each bone of `to`, that of the same name in `from`, or -1. */
int *sinew_retarget_pair_names(sinew_retarget *retarget);

/* Whether the humanoids are one skeleton, so that local transforms carry over. */
bool sinew_retarget_is_one_skeleton(const sinew_retarget *retarget, const int *pairs);

/* Each fills the links, `turn` and `size`. */
bool sinew_retarget_link_roles(sinew_retarget *retarget, sinew_error *err);
bool sinew_retarget_link_names(sinew_retarget *retarget, const int *pairs, sinew_error *err);
