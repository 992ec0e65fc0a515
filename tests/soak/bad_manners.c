/* Clients that the server owes nothing, and that must cost the others nothing. */
#include "tests/soak/guest.h"

enum {
    STREAMS = 1 << LINE_TCP | 1 << LINE_WEBSOCKET,
    ALL_WIRES = STREAMS | 1 << LINE_HTTP,
    FLOOD_BYTES = 128 << 10, /* at a time */
};

static void ignore(guest *g, const line_unit *unit) {
    (void)g;
    (void)unit;
}

static void deaf_arrives(guest *g) {
    line_greet(&g->line);
    line_say(&g->line, OPEN_STREAM("\"rate\":%d"), ROOM_RATE);
    line_say(&g->line, "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"room.watch\",\"params\":{\"room\":\"workshop\"}}");
    line_say(&g->line, "{\"jsonrpc\":\"2.0\",\"id\":3,\"method\":\"rpc.discover\"}");
}

/* Moves what is queued from `from` on into the script, to be sent later or never. */
static void hold_back(guest *g, size_t from) {
    sinew_buffer_add(&g->script, g->line.output.data + from, g->line.output.size - from);
    g->line.output.size = from;
    g->acts_at = g->now;
}

/* It drips its greeting, or a later message, or the start of a TLS record. */
static void dripper_arrives(guest *g) {
    bool greets_first = chance(0, 2) < 1;
    if (!greets_first && !g->line.ssl && chance(0, 2) < 1)
        sinew_buffer_add_text(&g->line.output, "\x16\x03\x01\x02\x01");
    line_greet(&g->line);
    size_t greeting = g->line.output.size;
    line_say(&g->line, "%1000s", "[]");
    hold_back(g, greets_first ? greeting : 0);
}

static void dripper_acts(guest *g) {
    if ((size_t)g->step < g->script.size)
        sinew_buffer_add(&g->line.output, g->script.data + g->step++, 1);
    g->acts_at = g->now + chance(0.1, 0.5);
}

static void babbler_acts(guest *g) {
    for (int left = (int)chance(1, 2000); left > 0; left--)
        sinew_buffer_add(&g->line.output, &(uint8_t){(uint8_t)chance(0, 256)}, 1);
    g->acts_at = g->now + chance(0.2, 1);
}

static void babbler_arrives(guest *g) {
    if (chance(0, 2) < 1)
        line_greet(&g->line);
    g->acts_at = g->now + chance(0, 2);
}

static void flooder_arrives(guest *g) {
    line_greet(&g->line);
    g->acts_at = g->now + chance(0, 8);
}

/* It floods for half a second at a time. */
static void flooder_acts(guest *g) {
    while (g->line.output.size < FLOOD_BYTES)
        line_say(&g->line,
                 "{\"jsonrpc\":\"2.0\",\"method\":\"target.set\","
                 "\"params\":{\"room\":\"workshop\",\"target\":\"ball\",\"position\":[%d,0,0]}}",
                 g->step);
    g->acts_at = g->now + (++g->step % 50 == 0 ? 20 : 0);
}

static void quitter_arrives(guest *g) {
    line_greet(&g->line);
    if (g->line.wire != LINE_HTTP)
        line_say(&g->line, OPEN_STREAM("\"rate\":%d"), 5);
    size_t whole = g->line.output.size;
    line_say(&g->line, "%1000s", "[]");
    hold_back(g, (size_t)chance((double)whole + 1, (double)g->line.output.size));
    g->resets = true;
    /* Some are gone before the handshake is done. */
    if (chance(0, 4) < 1)
        g->leaves_at = g->now;
}

const manner bad_manners[] = {
    {"never read", 0.04, 2, STREAMS, .narrow = true, .arrive = deaf_arrives},
    {"drip", 0.05, 1, ALL_WIRES, .arrive = dripper_arrives, ignore, dripper_acts},
    {"send garbage", 0.035, 0.2, ALL_WIRES, .arrive = babbler_arrives, ignore, babbler_acts},
    {"flood", 0.001, 1, STREAMS, .arrive = flooder_arrives, ignore, flooder_acts},
    {"reset in mid-frame", 0.034, 0.1, ALL_WIRES, .narrow = true, .arrive = quitter_arrives, ignore},
    {0},
};
