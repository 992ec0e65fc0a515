/* Plays one rig's clips on another. docs/retargeting.md says what is matched to what.
 *
 * A retarget has working memory, so it serves one thread at a time. What it gives depends on nothing before. */
#pragma once

#include "server/anim/pose.h"

typedef enum sinew_match {
    SINEW_MATCH_AUTO, /* by role between humanoids whose skeletons differ, else by name */
    SINEW_MATCH_ROLE,
    SINEW_MATCH_NAME,
} sinew_match;

/* Ends in NULL. */
extern const char *const sinew_match_names[];

#define SINEW_MATCH_DOC \
    "How that rig's bones are matched. `auto` goes by role between humanoids whose skeletons differ."

typedef struct sinew_retarget sinew_retarget;

/* Borrows both rigs. Fails if nothing of them matches. */
sinew_retarget *sinew_retarget_new(const sinew_rig *from, const sinew_rig *to, sinew_match match, sinew_error *err);
/* The same with working memory of its own. It shares the rest, and may outlive the first. */
sinew_retarget *sinew_retarget_copy(sinew_retarget *retarget);
/* Takes NULL too. */
void sinew_retarget_free(sinew_retarget *retarget);

const sinew_rig *sinew_retarget_from(const sinew_retarget *retarget);

/* The pose of `to` for a clip of `from`, until the next call. Allocates nothing. */
const sinew_pose *sinew_retarget_sample(sinew_retarget *retarget, int clip, float time);

/* The bone of `to` that carries the clips' way over the ground, or -1. */
int sinew_retarget_root(const sinew_retarget *retarget);

typedef struct sinew_retarget_report {
    sinew_match match;    /* by role or by name */
    int matched;          /* bones of `to` that follow one of `from` */
    sinew_list unmatched; /* names of the bones and morphs of `from` that move nothing */
    sinew_list unmoved;   /* names of the bones of `to` that keep their rest pose */
} sinew_retarget_report;

/* It lives as long as the retarget. Bones that only hold a mesh or the skeleton are in neither list, and nor, by role,
 * is what lies beside it. */
const sinew_retarget_report *sinew_retarget_describe(const sinew_retarget *retarget);

/* Adds a clip of `from` to the source that `to` was built from, under `name`, which must outlive that. The source must
 * have room for it. `numbers` counts what has been added to it so far, against a limit. */
bool sinew_retarget_bake(sinew_retarget *retarget, int clip, const char *name, sinew_rig_source *source,
                         size_t *numbers, sinew_error *err);
