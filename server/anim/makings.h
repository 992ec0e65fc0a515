/* What a rig was made from, so that it can be made again where its files are not. It never changes once its rig is
 * shared, and it may outlive the rig. */
#pragma once

#include "server/anim/rig_source.h"

typedef struct sinew_makings sinew_makings;

/* Another file, whose clips became the rig's own. */
typedef struct sinew_lent_makings {
    const sinew_makings *makings; /* held */
    char *name;                   /* these two are as in a sinew_borrowing */
    int match;
} sinew_lent_makings;

struct sinew_makings {
    atomic_int holders;
    sinew_blob *content;      /* held: a GLB, or the text of a BVH or a URDF. NULL for a rig of bones alone */
    const sinew_robot *robot; /* held, for its files; or NULL */
    char *clip_name;          /* for a clip that the content leaves nameless, or NULL */
    cJSON *overrides;         /* as in a rig source, or NULL */
    int lent_count;
    sinew_lent_makings *lent;
};

/* It has one holder. */
sinew_makings *sinew_makings_of(const sinew_rig_source *source);

/* Holds `from`, and copies `name`, which may be NULL. */
void sinew_makings_add_lent(sinew_makings *makings, sinew_makings *from, const char *name, int match);

/* Takes NULL too. */
void sinew_makings_release(const sinew_makings *makings);

/* About the bytes of all its files. */
size_t sinew_makings_size(const sinew_makings *makings);
