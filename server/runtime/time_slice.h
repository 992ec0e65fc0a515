/* How long the calling thread asks to run at a time. From Linux 6.12 on, a thread that wakes takes the core at once
 * from one with a longer slice, and its share of the core stays the same. Elsewhere, and under any other scheduling
 * policy than the usual, this does nothing. A new thread inherits the slice. */
#pragma once

/* In microseconds. */
typedef enum sinew_time_slice {
    SINEW_SLICE_LIGHT = 100, /* a room whose turns are short */
    SINEW_SLICE_LOOP = 200,
    SINEW_SLICE_HEAVY = 250,
} sinew_time_slice;

void sinew_time_slice_set(sinew_time_slice slice);

/* For a thread that computes for long: lets another have the core if the slice is used up. Left alone, the kernel looks
 * only at its own tick, which may be every 4 ms. Unlike sched_yield, this gives none of the thread's share away. It is
 * cheap enough to call every few microseconds. */
void sinew_time_slice_check(void);
