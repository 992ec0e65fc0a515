#include "server/world/vicinity.h"

#include <stdlib.h>
#include <string.h>

#include "server/world/target.h"

static const double review_period = 0.25; /* seconds */
static const double leaving_ratio = 1.1;

/* Turns are counted in 65,536ths of a frame. They go round a little faster than the frames, by an irrational ratio, or
 * a viewer that takes every second or fourth frame would always miss the same actors. */
static const uint64_t one_frame = 65536;
static const uint64_t turn_per_frame = 81007; /* √5 - 1 */
static const uint64_t scatter = 40503;        /* the golden ratio, which spreads actors most evenly within a frame */

void sinew_vicinity_free(sinew_vicinity *vicinity) {
    free(vicinity->actor);
    free(vicinity->target);
    *vicinity = (sinew_vicinity){0};
}

static void find_centre(sinew_vicinity *vicinity, const sinew_stage *stage) {
    const sinew_actor *actor = vicinity->actor ? sinew_map_get(&stage->actor_names, vicinity->actor) : NULL;
    const sinew_target *target = vicinity->target ? sinew_map_get(&stage->target_names, vicinity->target) : NULL;
    if (actor)
        memcpy(vicinity->centre, actor->placement.position, sizeof vicinity->centre);
    if (target)
        memcpy(vicinity->centre, target->goal.position, sizeof vicinity->centre);
}

void sinew_vicinity_advance(sinew_vicinity *vicinity, const sinew_room *room, double rate) {
    if (vicinity->far == 0)
        return;
    find_centre(vicinity, &room->stage);
    vicinity->frames++;
    vicinity->longest_wait = 1;
    while (2 * (double)vicinity->longest_wait * vicinity->far_rate <= rate)
        vicinity->longest_wait *= 2;
}

bool sinew_vicinity_wants_review(const sinew_vicinity *vicinity, const sinew_room *room) {
    return vicinity->within > 0 && (!vicinity->reviewed || vicinity->epoch != room->epoch ||
                                    room->tick - vicinity->review_tick >= sinew_room_ticks(room, review_period));
}

bool sinew_vicinity_start_choice(sinew_vicinity *vicinity, const sinew_room *room) {
    find_centre(vicinity, &room->stage);
    if (!sinew_vicinity_wants_review(vicinity, room))
        return false;
    vicinity->reviewed = true;
    vicinity->review_tick = room->tick;
    vicinity->epoch = room->epoch;
    return true;
}

static double squared_distance(const sinew_vicinity *vicinity, const sinew_actor *actor) {
    sinew_vec offset = sinew_vec_sub(sinew_vec_of(actor->placement.position), sinew_vec_of(vicinity->centre));
    return sinew_vec_dot(offset, offset);
}

bool sinew_vicinity_admits(const sinew_vicinity *vicinity, const sinew_actor *bearer, bool is_in) {
    double edge = is_in ? leaving_ratio * vicinity->within : vicinity->within;
    return squared_distance(vicinity, bearer) <= edge * edge;
}

/* The wait doubles with the distance. A turn of a longer wait is also one of a shorter, so a change leaves no gap. */
bool sinew_vicinity_is_due(const sinew_vicinity *vicinity, const sinew_actor *actor) {
    if (vicinity->far == 0)
        return true;
    const sinew_actor *bearer = sinew_vicinity_bearer(actor);
    double squared = squared_distance(vicinity, bearer);
    double edge = vicinity->far;
    uint64_t wait = 1;
    for (; wait < vicinity->longest_wait && squared > edge * edge; wait *= 2)
        edge *= 2;
    uint64_t turn =
        vicinity->frames * turn_per_frame + bearer->serial * one_frame + bearer->serial * scatter % one_frame;
    return (turn & (wait * one_frame - 1)) < turn_per_frame;
}
