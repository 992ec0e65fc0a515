/* What a layer is given to play: a clip or a blend space, and how that goes on to the pose below. It never changes once
 * made, and knows nothing of the room's time. */
#pragma once

#include "server/anim/blend_space.h"
#include "server/anim/root_motion.h"
#include "server/base/share.h"

enum {
    SINEW_MOTION_SPARES = 2 /* poses of working memory that sinew_motion_apply takes */
};

/* The members are parameters of actor.play. Bones and clips that are given are resolved. */
typedef struct sinew_motion_style {
    sinew_ref mask;
    int feather;
    bool additive;
    sinew_ref reference;
    double reference_time;
    bool reference_rest;
    bool root_motion;
    sinew_ref root;
    bool root_turn;
    bool notify;
} sinew_motion_style;

typedef struct sinew_motion_clip {
    int clip;
    bool in_phase; /* it is stretched to the blend space's cycle, and does not run at its own pace */
} sinew_motion_clip;

/* A rig whose clips are played on another. */
typedef struct sinew_lender {
    const sinew_rig *rig;
    char *name;
    int motions; /* that borrow from it */
} sinew_lender;

/* Whose clips a motion plays. Zeroed, they are its rig's own. */
typedef struct sinew_loan {
    sinew_lender *lender; /* borrowed */
    sinew_match match;
} sinew_loan;

typedef struct sinew_motion {
    sinew_share share;
    const sinew_rig *rig;      /* borrowed */
    const sinew_clip *library; /* the clips of the rig, or of the lender */
    sinew_loan loan;
    sinew_retarget *retarget; /* owned; NULL without a lender */
    sinew_blend_space *space; /* owned, with a point for each clip; NULL for a single clip */
    float *lane_weights;      /* owned; the mask, or NULL */
    sinew_root_track *roots;  /* owned; one for each clip, then the reference's; NULL without root motion */
    sinew_motion_style style;
    int clip_count;
    sinew_motion_clip clips[];
} sinew_motion;

/* A place in a motion. Time and phase run on past its ends. */
typedef struct sinew_progress {
    double time;  /* seconds, for a clip that runs at its own pace */
    double phase; /* cycles, for those that are in phase */
    double at[2]; /* in the blend space */
    bool loop;
} sinew_progress;

/* Where one of the clips is at some progress. */
typedef struct sinew_clip_place {
    int clip;
    double played; /* seconds, running on past its ends */
    double duration;
    bool loop;
} sinew_clip_place;

/* `space` is built, and copied; with NULL there is one clip. Fails for a lender that does not match, and for root
 * motion that has no fit root. */
sinew_motion *sinew_motion_new(const sinew_rig *rig, sinew_loan loan, const sinew_motion_clip *clips,
                               const sinew_blend_space *space, const sinew_motion_style *style, sinew_error *err);

/* The same for another actor: itself, held, unless it has a retarget, whose working memory serves only one. `lender`
 * then stands for its own. */
sinew_motion *sinew_motion_copy(sinew_motion *motion, sinew_lender *lender);

/* Lets go of it. Takes NULL too. */
void sinew_motion_free(sinew_motion *motion);

/* Whether it is one clip of the rig's own, blended over the whole pose as it is. */
bool sinew_motion_is_plain(const sinew_motion *motion);

/* Of one of its clips. */
double sinew_motion_duration(const sinew_motion *motion, int which);

/* Cycles a second at a place in a blend space: a cycle lasts the weighted mean of the clips that are in phase. */
double sinew_motion_pace(const sinew_motion *motion, const double at[2]);

/* Which of its clips weighs most. */
int sinew_motion_leader(const sinew_motion *motion, const double at[2]);

/* How much the mask lets through to a bone. */
double sinew_motion_reach(const sinew_motion *motion, int bone);

/* Blends the motion over `pose`, or adds it. Writes only the pose's blocks, so for a lender's clip it must count as
 * edited. */
void sinew_motion_apply(const sinew_motion *motion, const sinew_progress *progress, float weight, sinew_pose *pose,
                        sinew_group *spares);

/* Its root motion between two points of progress. */
sinew_travel sinew_motion_travel(const sinew_motion *motion, const sinew_progress *from, const sinew_progress *to);
