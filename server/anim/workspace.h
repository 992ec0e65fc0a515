/* Memory that a solver may use while it runs. Its parameters are shared between actors and threads, so they hold none.
 * A solver copies its editor's workspace, and takes what it needs from the copy. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Enough for any solver on a rig: a part for what the bones do not bound, as colliders, and a part for each bone. Only
 * what is used is ever touched. */
enum {
    SINEW_WORKSPACE_BYTES = 256 * 1024,
    SINEW_WORKSPACE_BONE_BYTES = 3 * 1024,
};

typedef struct sinew_workspace {
    char *next;
    char *end;
} sinew_workspace;

/* `count` items of `size` bytes, on a cache line. They are not zeroed. */
static inline void *sinew_workspace_take(sinew_workspace *space, int count, size_t size) {
    char *start = space->next + (-(uintptr_t)space->next & 63);
    space->next = start + (size_t)count * size;
    assert(space->next <= space->end);
    return start;
}
