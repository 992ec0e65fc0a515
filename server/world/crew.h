/* How a room shares the work of a tick with other threads. Whoever runs the room lends it a crew, or none. */
#pragma once

#include "server/world/scratch.h"

typedef struct sinew_room sinew_room;

/* Does the items from `first` to before `end`. It writes nothing but those items and `scratch`, and what it makes of an
 * item does not depend on the range. So the result has the same bits however the items are shared out. */
typedef void sinew_job(void *context, size_t first, size_t end, sinew_scratch *scratch);

typedef struct sinew_crew {
    /* Returns when all `count` items are done. The caller takes part, with `scratch`. */
    void (*share_out)(struct sinew_crew *crew, size_t count, sinew_job *job, void *context, sinew_scratch *scratch);
} sinew_crew;

/* With no crew, the room's own thread does it all. Jobs do not nest. */
void sinew_room_share_out(sinew_room *room, size_t count, sinew_job *job, void *context);
