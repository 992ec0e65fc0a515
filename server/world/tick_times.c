#include "server/world/tick_times.h"

#include <math.h>

static const char *const stage_names[SINEW_STAGE_COUNT] = {"timeline", "targets",  "travel", "layers",
                                                           "solvers",  "watchers", "frames"};

void sinew_tick_times_begin(sinew_tick_times *times) {
    sinew_stopwatch *watch = &times->stopwatch;
    if (watch->now)
        *watch = (sinew_stopwatch){watch->now, watch->now()};
}

void sinew_tick_times_end(sinew_tick_times *times) {
    if (!times->stopwatch.now)
        return;
    float *seconds = times->seconds[times->count++ % SINEW_TICK_TIMES_KEPT];
    for (int stage = 0; stage < SINEW_STAGE_COUNT; stage++)
        seconds[stage] = (float)((double)times->stopwatch.spent[stage] / 1e9);
}

static const float *stages_of(const sinew_tick_times *times, int ago) {
    return times->seconds[(times->count - 1 - (uint64_t)ago) % SINEW_TICK_TIMES_KEPT];
}

/* The seconds of a whole tick. 0 is the latest; `ago` is less than both `count` and SINEW_TICK_TIMES_KEPT. */
static double seconds_of(const sinew_tick_times *times, int ago) {
    double sum = 0;
    for (int stage = 0; stage < SINEW_STAGE_COUNT; stage++)
        sum += stages_of(times, ago)[stage];
    return sum;
}

static cJSON *describe_stages(const sinew_tick_times *times, int count) {
    cJSON *json = cJSON_CreateObject();
    for (int stage = 0; stage < SINEW_STAGE_COUNT; stage++) {
        double sum = 0;
        for (int ago = 0; ago < count; ago++)
            sum += stages_of(times, ago)[stage];
        cJSON_AddNumberToObject(json, stage_names[stage], sum / count);
    }
    return json;
}

cJSON *sinew_tick_times_describe(const sinew_tick_times *times, int ticks) {
    int count = times->count < (uint64_t)ticks ? (int)times->count : ticks;
    if (count == 0)
        return cJSON_CreateNull();
    double sum = 0;
    double longest = 0;
    for (int ago = 0; ago < count; ago++) {
        double seconds = seconds_of(times, ago);
        sum += seconds;
        longest = fmax(longest, seconds);
    }
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "ticks", count);
    cJSON_AddNumberToObject(json, "mean", sum / count);
    cJSON_AddNumberToObject(json, "max", longest);
    cJSON_AddItemToObject(json, "stages", describe_stages(times, count));
    return json;
}
