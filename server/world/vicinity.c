#include "server/world/vicinity.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/target.h"

static const double review_period = 0.25; /* seconds */
/* An actor that is in stays in up to this multiple of `within`, so one on the edge does not come and go. */
static const double leaving_ratio = 1.1;

void sinew_vicinity_free(sinew_vicinity *vicinity) {
    free(vicinity->actor);
    free(vicinity->target);
    free(vicinity->serials);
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

static const sinew_actor *bearer_of(const sinew_actor *actor) {
    while (actor->attachment.frame.actor)
        actor = actor->attachment.frame.actor;
    return actor;
}

static double squared_distance(const sinew_vicinity *vicinity, const sinew_actor *actor) {
    sinew_vec offset = sinew_vec_sub(sinew_vec_of(actor->placement.position), sinew_vec_of(vicinity->centre));
    return sinew_vec_dot(offset, offset);
}

static int compare_serials(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool was_chosen(const sinew_vicinity *vicinity, const sinew_actor *actor) {
    return vicinity->serial_count > 0 && bsearch(&actor->serial, vicinity->serials, vicinity->serial_count,
                                                 sizeof *vicinity->serials, compare_serials);
}

static bool is_chosen(const sinew_vicinity *vicinity, const sinew_actor *bearer, bool review) {
    if (!review && bearer->serial <= vicinity->newest)
        return was_chosen(vicinity, bearer);
    double squared = squared_distance(vicinity, bearer);
    double leaving = leaving_ratio * vicinity->within;
    return squared <= vicinity->within * vicinity->within ||
           (squared <= leaving * leaving && was_chosen(vicinity, bearer));
}

static void remember(sinew_vicinity *vicinity, const sinew_list *actors) {
    vicinity->serials = sinew_resize(vicinity->serials, actors->count, sizeof *vicinity->serials);
    vicinity->serial_count = actors->count;
    bool rising = true;
    for (size_t i = 0; i < actors->count; i++) {
        vicinity->serials[i] = ((const sinew_actor *)actors->items[i])->serial;
        rising = rising && (i == 0 || vicinity->serials[i] > vicinity->serials[i - 1]);
    }
    if (!rising)
        qsort(vicinity->serials, vicinity->serial_count, sizeof *vicinity->serials, compare_serials);
}

void sinew_vicinity_choose(sinew_vicinity *vicinity, const sinew_room *room, sinew_list *actors) {
    if (vicinity->within == 0)
        return;
    find_centre(vicinity, &room->stage);
    bool review = sinew_vicinity_wants_review(vicinity, room);
    if (vicinity->epoch != room->epoch)
        vicinity->serial_count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < actors->count; i++) {
        if (is_chosen(vicinity, bearer_of(actors->items[i]), review))
            actors->items[kept++] = actors->items[i];
    }
    actors->count = kept;
    remember(vicinity, actors);
    vicinity->newest = room->stage.entered;
    vicinity->epoch = room->epoch;
    vicinity->reviewed = true;
    vicinity->review_tick = review ? room->tick : vicinity->review_tick;
}

/* The wait doubles with the distance. A turn of a longer wait is also one of a shorter, so a change leaves no gap. */
bool sinew_vicinity_is_due(const sinew_vicinity *vicinity, const sinew_actor *actor) {
    if (vicinity->far == 0)
        return true;
    const sinew_actor *bearer = bearer_of(actor);
    double squared = squared_distance(vicinity, bearer);
    double edge = vicinity->far;
    uint64_t wait = 1;
    for (; wait < vicinity->longest_wait && squared > edge * edge; wait *= 2)
        edge *= 2;
    return ((vicinity->frames + bearer->serial) & (wait - 1)) == 0;
}
