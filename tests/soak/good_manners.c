/* Clients that the server owes its service: viewers, callers, and viewers that look away for a while. */
#include <math.h>
#include <string.h>

#include "protocol/frame.h"
#include "tests/soak/guest.h"

enum {
    STREAMS = 1 << LINE_TCP | 1 << LINE_WEBSOCKET,
    WIDE_WINDOW = 1024,
    NARROW_WINDOW = 4,
    FRAMES_PER_ACK = 8,
};

static bool read_frame(guest *g, const line_unit *unit, sinew_frame_header *frame) {
    if (unit->size < sizeof *frame || (uint8_t)unit->bytes[0] != SINEW_FRAME_MAGIC)
        return false;
    memcpy(frame, unit->bytes, sizeof *frame);
    g->was_served = true;
    if (frame->tick > g->tally->newest)
        g->tally->newest = frame->tick;
    return true;
}

static void acknowledge(guest *g, const sinew_frame_header *frame) {
    line_say(&g->line, "{\"jsonrpc\":\"2.0\",\"method\":\"stream.ack\",\"params\":{\"stream\":%u,\"tick\":%llu}}",
             frame->stream, (unsigned long long)frame->tick);
}

/* One in twelve takes every tick, and the rest every sixth. */
static void viewer_arrives(guest *g) {
    g->step = chance(0, 12) < 1 ? 1 : 6;
    g->window = chance(0, 2) < 1 ? WIDE_WINDOW : 0;
    g->since_tick = g->tally->newest;
    line_greet(&g->line);
    line_say(&g->line, OPEN_STREAM("\"actors\":[\"a0\"],\"rate\":%d,\"window\":%d"), ROOM_RATE / g->step, g->window);
}

static void viewer_hears(guest *g, const line_unit *unit) {
    sinew_frame_header frame;
    if (!read_frame(g, unit, &frame))
        return;
    if (g->frames++ == 0)
        g->tally->stale_starts += frame.tick + (uint64_t)g->step < g->since_tick;
    else if (frame.tick > g->last_tick)
        g->missed += (long)(frame.tick - g->last_tick - 1) / g->step;
    g->last_tick = frame.tick;
    if (g->window > 0 && g->frames % FRAMES_PER_ACK == 0)
        acknowledge(g, &frame);
}

/* Frames that stopped coming leave no gap, so they are counted from what the others have had. */
static void viewer_leaves(guest *g) {
    if (g->frames == 0)
        return;
    double behind = (double)(g->tally->newest - g->last_tick);
    if (behind > g->tally->slack * ROOM_RATE)
        g->missed += (long)behind / g->step;
    g->tally->frames += g->frames;
    g->tally->missed += g->missed;
    g->tally->worst_share = fmin(g->tally->worst_share, (double)g->frames / (double)(g->frames + g->missed));
}

/* Some calls change a room for good, so that the state folder is written all the while. */
static void caller_acts(guest *g) {
    if (chance(0, 20) < 1)
        line_say(&g->line,
                 "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"actor.set\","
                 "\"params\":{\"room\":\"workshop\",\"actor\":\"a0\",\"position\":[%f,0,0]}}",
                 chance(-5, 5));
    else
        line_say(&g->line,
                 "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"room.describe\",\"params\":{\"room\":\"stage\"}}");
    g->acts_at = INFINITY;
}

static void caller_arrives(guest *g) {
    line_greet(&g->line);
    caller_acts(g);
}

static void caller_hears(guest *g, const line_unit *unit) {
    if (!memmem(unit->bytes, unit->size, "\"result\"", strlen("\"result\"")))
        return;
    g->was_served = true;
    g->tally->answers++;
    g->acts_at = g->now + chance(0.2, 2);
}

static void dreamer_arrives(guest *g) {
    g->window = chance(0, 2) < 1 ? NARROW_WINDOW : 0;
    line_greet(&g->line);
    line_say(&g->line, OPEN_STREAM("\"rate\":30,\"window\":%d"), g->window);
}

/* `since_tick` is that of its return, and until it has caught up with that it counts the old frames and their bytes. */
static void dreamer_hears(guest *g, const line_unit *unit) {
    sinew_frame_header frame;
    if (!read_frame(g, unit, &frame))
        return;
    if (g->window > 0)
        acknowledge(g, &frame);
    tally *all = g->tally;
    if (frame.tick < g->since_tick) {
        long *most = g->window > 0 ? &all->most_old_frames : &all->most_old_bytes;
        g->frames += g->window > 0 ? 1 : (long)unit->size;
        *most = g->frames > *most ? g->frames : *most;
    } else if (g->acts_at == INFINITY) {
        all->returns += g->since_tick > 0;
        g->frames = 0;
        g->acts_at = g->now + 0.3;
    }
}

static void dreamer_acts(guest *g) {
    g->is_away = !g->is_away;
    g->since_tick = g->is_away ? 0 : g->tally->newest;
    g->acts_at = g->is_away ? g->now + chance(3, 5) : INFINITY;
}

const manner good_manners[] = {
    {"view", 0.72, 1, STREAMS, .is_good = true, .arrive = viewer_arrives, viewer_hears, .leave = viewer_leaves},
    {"call", 0.10, 0.5, STREAMS | 1 << LINE_HTTP, .is_good = true, .arrive = caller_arrives, caller_hears, caller_acts},
    {"look away", 0.02, 1.5, STREAMS, .is_good = true, .narrow = true, dreamer_arrives, dreamer_hears, dreamer_acts},
    {0},
};
