#include "server/runtime/vitals.h"

#include "server/world/winding_down.h"

const uint64_t sinew_tick_bucket_bounds[SINEW_TICK_BUCKETS] = {
    25000,   50000,    100000,   250000,   500000,    1000000,    2500000,
    5000000, 10000000, 25000000, 50000000, 100000000, 1000000000,
};

sinew_tick_totals sinew_all_ticks;

#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
#define ADD(place, amount) atomic_fetch_add_explicit(&(place), amount, memory_order_relaxed)

void sinew_vitals_begin_turn(sinew_vitals *vitals, uint64_t now) {
    STORE(vitals->busy_since, now);
}

void sinew_vitals_count_tick(sinew_vitals *vitals, uint64_t took) {
    int bucket = 0;
    while (bucket < SINEW_TICK_BUCKETS && took > sinew_tick_bucket_bounds[bucket])
        bucket++;
    ADD(sinew_all_ticks.ticks[bucket], 1);
    ADD(sinew_all_ticks.tick_time, took);
    ADD(vitals->ticks, 1);
    ADD(vitals->tick_time, took);
}

void sinew_vitals_end_turn(sinew_vitals *vitals, const sinew_room *room) {
    uint64_t lost = (uint64_t)(room->lost_time * 1e9);
    uint64_t known = atomic_load(&vitals->lost_time);
    if (lost > known) {
        ADD(sinew_all_ticks.lost_time, lost - known);
        STORE(vitals->lost_time, lost);
    }
    STORE(vitals->actors, room->stage.actors.count);
    STORE(vitals->overloaded, room->overloaded);
    STORE(vitals->owes_rest, sinew_room_owes_rest(room));
    STORE(vitals->busy_since, 0);
}

uint64_t sinew_vitals_busy_for(const sinew_vitals *vitals, uint64_t now) {
    uint64_t since = atomic_load(&vitals->busy_since);
    return since != 0 && since < now ? now - since : 0;
}
