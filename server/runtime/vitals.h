/* What the loop may know of a room without asking it. The room's thread writes, and the loop reads at any time, so
 * neither waits for the other. Times are nanoseconds of uv_hrtime. */
#pragma once

#include <stdatomic.h>

#include "server/world/room.h"

enum {
    SINEW_TICK_BUCKETS = 13
};

typedef struct sinew_vitals {
    _Atomic uint64_t busy_since; /* the start of the turn that is under way, or 0 */
    _Atomic uint64_t actors;
    _Atomic uint64_t ticks;
    _Atomic uint64_t tick_time; /* of all those */
    _Atomic uint64_t lost_time;
    atomic_bool overloaded;
    atomic_bool owes_rest; /* a controller follows it, and has not been sent the end of its winding down */
} sinew_vitals;

/* Of every room that there has been. */
typedef struct sinew_tick_totals {
    _Atomic uint64_t ticks[SINEW_TICK_BUCKETS + 1]; /* by the first bound that they keep to; the last kept to none */
    _Atomic uint64_t tick_time;
    _Atomic uint64_t lost_time;
} sinew_tick_totals;

extern const uint64_t sinew_tick_bucket_bounds[SINEW_TICK_BUCKETS];
extern sinew_tick_totals sinew_all_ticks;

/* These three are for the room's thread. */
void sinew_vitals_begin_turn(sinew_vitals *vitals, uint64_t now);
void sinew_vitals_count_tick(sinew_vitals *vitals, uint64_t took);
void sinew_vitals_end_turn(sinew_vitals *vitals, const sinew_room *room);

/* How long the turn that is under way has taken, or 0. */
uint64_t sinew_vitals_busy_for(const sinew_vitals *vitals, uint64_t now);
