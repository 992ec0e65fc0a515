/* Makes other rigs' clips a rig's own, when it is loaded. They then play as fast as any, and serve wherever a clip
 * does. */
#pragma once

#include "server/anim/retarget.h"

/* The clips of one file. */
typedef struct sinew_borrowing {
    const sinew_rig *rig; /* borrowed */
    const char *shown;    /* the file, for messages */
    const char *name;     /* for its clip if it has only one; NULL keeps the clip's own */
    sinew_match match;
} sinew_borrowing;

/* sinew_rig_build, with the clips of the borrowings after the source's own. It adds them to the source, and a warning
 * for what did not match. */
const sinew_rig *sinew_rig_build_borrowing(sinew_rig_source *source, const sinew_borrowing *borrowings, int count,
                                           sinew_error *err);

/* Whether it has clips and nothing to draw. */
bool sinew_rig_is_only_motion(const sinew_rig *rig);
