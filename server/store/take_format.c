#include "server/store/take_format.h"

const sinew_log_format sinew_take_format = {"SINEWTAK", 1, "a take"};

_Static_assert(sizeof(sinew_tick_mark) == 16 && sizeof(sinew_take_summary) == 32, "both are written as they lie");

void sinew_event_write(sinew_buffer *out, sinew_event_kind kind, const void *payload, size_t size) {
    sinew_packer p = {out};
    sinew_pack_whole(&p, kind, UINT8_MAX);
    sinew_pack_count(&p, size);
    sinew_buffer_add(out, payload, size);
}

static double rate_of(const sinew_event *event) {
    sinew_packer payload = event->payload;
    double rate = 0;
    sinew_pack_doubles(&payload, &rate, 1);
    return rate;
}

bool sinew_event_read(sinew_packer *events, sinew_event *event) {
    if (events->left == 0)
        return false;
    event->kind = (sinew_event_kind)sinew_pack_whole(events, 0, SINEW_EVENT_RATE);
    size_t size = sinew_pack_count(events, 0);
    event->payload = sinew_packer_reading(sinew_pack_skip(events, size), size);
    if (event->kind == SINEW_EVENT_RATE)
        return sinew_pack_check(events, rate_of(event) >= 1 && rate_of(event) <= 1000);
    return sinew_pack_check(events, event->kind == SINEW_EVENT_COMMAND ||
                                        (sinew_event_is_tick(event) && size == sizeof(sinew_tick_mark)));
}

void sinew_take_tally_add(sinew_take_tally *tally, const sinew_event *event) {
    tally->commands += event->kind == SINEW_EVENT_COMMAND;
    tally->ticks += sinew_event_is_tick(event);
    if (event->kind != SINEW_EVENT_RATE)
        return;
    tally->earlier_time = sinew_take_tally_time(tally);
    tally->earlier_ticks = tally->ticks;
    tally->rate = rate_of(event);
}

sinew_take_summary sinew_take_tally_sum_up(const sinew_take_tally *tally, sinew_take_ending ending) {
    return (sinew_take_summary){ending, tally->ticks, tally->commands, sinew_take_tally_time(tally)};
}
