#include "server/world/roster.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

static size_t slot_of(const sinew_actor_index *index, const void *actor) {
    size_t slot = (size_t)((uint64_t)(uintptr_t)actor * 0x9E3779B97F4A7C15U >> 40) & (index->slot_count - 1);
    while (index->slots[slot] != 0 && index->actors.items[index->slots[slot] - 1] != actor)
        slot = (slot + 1) & (index->slot_count - 1);
    return slot;
}

static void fill_slots(sinew_actor_index *index) {
    size_t count = 16;
    while (count < 3 * index->actors.count)
        count *= 2;
    if (count != index->slot_count)
        index->slots = sinew_resize(index->slots, count, sizeof *index->slots);
    index->slot_count = count;
    memset(index->slots, 0, count * sizeof *index->slots);
    for (size_t i = 0; i < index->actors.count; i++)
        index->slots[slot_of(index, index->actors.items[i])] = (uint32_t)i + 1;
}

/* -1 if it is not there. */
static int place_of(const sinew_actor_index *index, const sinew_actor *actor) {
    return (int)index->slots[slot_of(index, actor)] - 1;
}

static void free_index(sinew_actor_index *index) {
    sinew_list_free(&index->actors);
    free(index->slots);
}

static void find_named(const sinew_stage *stage, const cJSON *names, sinew_actor_index *named) {
    named->actors.count = 0;
    for (const cJSON *name = names->child; name; name = name->next) {
        void *actor = sinew_map_get(&stage->actor_names, name->valuestring);
        if (actor)
            sinew_list_add(&named->actors, actor);
    }
    fill_slots(named);
}

/* A newcomer can have the address of one that has gone. */
static bool is_newcomer(const sinew_roster *roster, const sinew_actor *actor) {
    return actor->serial > roster->entered;
}

/* How many at the start of the list are sure to be no newcomers. */
static size_t count_elders(const sinew_roster *roster, const sinew_room *room, const sinew_list *candidates) {
    size_t count = roster->reorders == room->stage.reorders ? candidates->count : 0;
    while (count > 0 && is_newcomer(roster, candidates->items[count - 1]))
        count--;
    return count;
}

/* Between reviews only newcomers are judged, so that actors that come and go elsewhere bring no layout. */
static bool is_near(const sinew_roster *roster, const sinew_vicinity *vicinity, const sinew_actor *actor, bool review,
                    bool only_named) {
    const sinew_actor *bearer = sinew_vicinity_bearer(actor);
    /* A stream of named actors may have a prop without its bearer. */
    const sinew_actor *witness = only_named ? actor : bearer;
    if (is_newcomer(roster, witness))
        return sinew_vicinity_admits(vicinity, bearer, false);
    if (review)
        return sinew_vicinity_admits(vicinity, bearer, true) &&
               (place_of(&roster->former, witness) >= 0 || sinew_vicinity_admits(vicinity, bearer, false));
    return place_of(&roster->former, witness) >= 0;
}

static void start_choice(sinew_roster *roster, const sinew_room *room, size_t most) {
    sinew_actor_index spare = roster->former;
    roster->former = roster->now;
    roster->now = spare;
    roster->now.actors.count = 0;
    fill_slots(&roster->former);
    if (most > roster->capacity) {
        roster->capacity = most + most / 2;
        roster->former_places = sinew_resize(roster->former_places, roster->capacity, sizeof *roster->former_places);
    }
    if (roster->epoch != room->epoch)
        roster->entered = 0;
}

void sinew_roster_choose(sinew_roster *roster, const sinew_room *room, const sinew_list *candidates, const cJSON *names,
                         sinew_vicinity *vicinity) {
    start_choice(roster, room, candidates->count);
    if (names)
        find_named(&room->stage, names, &roster->named);
    bool review = sinew_vicinity_start_choice(vicinity, room);
    size_t elders = count_elders(roster, room, candidates);
    for (size_t i = 0; i < candidates->count; i++) {
        sinew_actor *actor = candidates->items[i];
        if (review && i + 16 < candidates->count)
            sinew_vicinity_prefetch(candidates->items[i + 16]);
        if (names && place_of(&roster->named, actor) < 0)
            continue;
        int place = i < elders || !is_newcomer(roster, actor) ? place_of(&roster->former, actor) : -1;
        bool settled = i < elders && !review;
        if (vicinity->within > 0 && (settled ? place < 0 : !is_near(roster, vicinity, actor, review, names != NULL)))
            continue;
        roster->former_places[roster->now.actors.count] = place;
        sinew_list_add(&roster->now.actors, actor);
    }
    roster->entered = room->stage.entered;
    roster->reorders = room->stage.reorders;
    roster->epoch = room->epoch;
}

void sinew_roster_list_present(sinew_roster *roster, const sinew_list *actors, sinew_list *present) {
    fill_slots(&roster->now);
    for (size_t i = 0; i < actors->count; i++) {
        if (!is_newcomer(roster, actors->items[i]) && place_of(&roster->now, actors->items[i]) >= 0)
            sinew_list_add(present, actors->items[i]);
    }
}

void sinew_roster_free(sinew_roster *roster) {
    free_index(&roster->now);
    free_index(&roster->former);
    free_index(&roster->named);
    free(roster->former_places);
    *roster = (sinew_roster){0};
}
