#include "tests/soak/crowd.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "protocol/frame.h"
#include "protocol/memory.h"
#include "tests/bench/report/report.h"

enum {
    EVENTS_AT_ONCE = 1024,
    REST_US = 2000, /* between turns, in which events gather */
    FEWEST_OF_A_MANNER = 2,
    COMPLAINTS_SHOWN = 10,
};

static const double secure_share = 1.0 / 3;

double chance(double least, double most) {
    return least + (most - least) * drand48();
}

static void add_guests(crowd *all, const manner *manners, int size, double ramp) {
    for (const manner *each = manners; each->name; each++) {
        size_t count = (size_t)fmax(FEWEST_OF_A_MANNER, round(size * each->share));
        printf("%6zu %s\n", count, each->name);
        all->guests = sinew_resize(all->guests, all->count + count, sizeof *all->guests);
        for (size_t i = 0; i < count; i++)
            all->guests[all->count++] = (guest){each, &all->tally, .acts_at = bench_now() + chance(0, ramp)};
    }
}

void crowd_open(crowd *all, int size, double ramp) {
    add_guests(all, good_manners, size, ramp);
    add_guests(all, bad_manners, size, ramp);
}

static void complain(guest *g, const char *what, const line_unit *said) {
    if (g->tally->wronged++ < COMPLAINTS_SHOWN)
        printf("a good client (%s, wire %d%s) %s after %.1f s %.*s\n", g->manner->name, g->line.wire,
               g->line.ssl ? ", TLS" : "", what, g->now - g->arrived_at, (int)said->size, said->bytes);
}

static void depart(guest *g) {
    line_close(&g->line, g->resets);
    sinew_buffer_free(&g->script);
    g->acts_at = g->now + chance(0, g->manner->is_good && g->was_served ? 0.2 : 1);
}

static bool says(const line_unit *unit, const char *words) {
    return unit->size > 0 && (uint8_t)unit->bytes[0] != SINEW_FRAME_MAGIC &&
           memmem(unit->bytes, unit->size, words, strlen(words));
}

/* Returns false if it was turned away. */
static bool hear_all(guest *g) {
    for (line_unit unit; line_next(&g->line, &unit);) {
        if (g->was_crowded && says(&unit, "file descriptors")) {
            g->tally->refused++;
            return false;
        }
        if (g->manner->is_good && says(&unit, "\"code\":-32"))
            complain(g, "got an error", &unit);
        g->manner->hear(g, &unit);
    }
    return true;
}

static void pump(guest *g) {
    bool is_open = line_flush(&g->line);
    if (g->manner->hear && !g->is_away) {
        is_open &= line_read(&g->line);
        if (!hear_all(g)) {
            depart(g);
            return;
        }
        is_open = is_open && line_flush(&g->line);
    }
    if (is_open)
        return;
    if (g->manner->is_good && (g->was_served || !g->was_crowded))
        complain(g, "was cut off", &(line_unit){""});
    depart(g);
}

static void arrive(crowd *all, guest *g) {
    const manner *its = g->manner;
    double leaves_at = g->now + its->stay * all->longest_stay * chance(0.2, 1);
    *g = (guest){its, g->tally, .now = g->now, .arrived_at = g->now, INFINITY, leaves_at, all->tally.crowded};
    line_wire wire = LINE_TCP;
    do
        wire = (line_wire)chance(LINE_TCP, LINE_HTTP + 1);
    while (!(its->uses & 1U << wire));
    line_open(&g->line, &all->site, wire, chance(0, 1) < secure_share, its->narrow, g);
    all->tally.visits++;
    its->arrive(g);
    pump(g);
}

static void leave(guest *g) {
    if (g->manner->is_good && !g->was_served && !g->was_crowded && g->now - g->arrived_at > g->tally->slack)
        complain(g, "had got nothing", &(line_unit){""});
    if (g->manner->leave)
        g->manner->leave(g);
    depart(g);
}

static void attend(crowd *all, guest *g) {
    g->was_crowded |= all->tally.crowded && !g->was_served;
    if (!g->line.site) {
        if (g->now >= g->acts_at)
            arrive(all, g);
    } else if (g->now >= g->leaves_at) {
        leave(g);
    } else if (g->now >= g->acts_at && g->manner->act) {
        g->manner->act(g);
        pump(g);
    }
}

static void take_events(const crowd *all) {
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(all->site.events, events, EVENTS_AT_ONCE, 0);
    double now = bench_now();
    for (int i = 0; i < count; i++) {
        guest *g = events[i].data.ptr;
        g->now = now;
        if (g->line.site)
            pump(g);
    }
    if (count < EVENTS_AT_ONCE)
        usleep(REST_US);
}

void crowd_run(crowd *all, double seconds) {
    const double interval = 0.01;
    double end = bench_now() + seconds;
    while (bench_now() < end) {
        double now = bench_now();
        for (size_t i = 0; i < all->count; i++) {
            all->guests[i].now = now;
            attend(all, &all->guests[i]);
        }
        do
            take_events(all);
        while (bench_now() < now + interval);
    }
}

void crowd_close(crowd *all) {
    for (size_t i = 0; i < all->count; i++) {
        if (all->guests[i].line.site)
            leave(&all->guests[i]);
    }
    free(all->guests);
}
