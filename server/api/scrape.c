#include "server/api/scrape.h"

#include <stddef.h>

#include "protocol/memory.h"
#include "server/base/metrics.h"
#include "server/base/process_metrics.h"
#include "server/base/version.h"

enum {
    MOST_NAMED_ROOMS = 64 /* the oldest; clients choose the names, and each is a series to store */
};

static const struct room_series {
    const char *name;
    const char *type;
    const char *help;
    size_t offset; /* of a count in sinew_vitals */
    double scale;
} room_series[] = {
    {"sinew_room_actors", "gauge", "Actors in a room.", offsetof(sinew_vitals, actors), 1},
    {"sinew_room_ticks_total", "counter", "A room's ticks.", offsetof(sinew_vitals, ticks), 1},
    {"sinew_room_tick_seconds_total", "counter", "Time in a room's ticks.", offsetof(sinew_vitals, tick_time), 1e-9},
    {"sinew_room_lost_seconds_total", "counter", "Time that a room gave up.", offsetof(sinew_vitals, lost_time), 1e-9},
};

static double seconds_in(const _Atomic uint64_t *nanoseconds) {
    return (double)atomic_load(nanoseconds) / 1e9;
}

static void write_room_series(const sinew_server *server, const struct room_series *series, sinew_buffer *out) {
    sinew_metric_write_head(out, series->name, series->type, series->help);
    sinew_local_room_view room;
    for (size_t i = 0; i < MOST_NAMED_ROOMS && sinew_runtime_view_room(server->runtime, i, &room); i++) {
        const _Atomic uint64_t *count = (const void *)((const char *)room.vitals + series->offset);
        if (!room.is_closing)
            sinew_metric_write_sample(out, series->name, "room", room.name, (double)atomic_load(count) * series->scale);
    }
}

static void write_rooms(const sinew_server *server, sinew_buffer *out) {
    double actors = 0;
    double overloaded = 0;
    sinew_local_room_view room;
    for (size_t i = 0; sinew_runtime_view_room(server->runtime, i, &room); i++) {
        if (room.is_closing)
            continue;
        actors += (double)atomic_load(&room.vitals->actors);
        overloaded += atomic_load(&room.vitals->overloaded);
    }
    sinew_metric_write(out, "sinew_rooms", "gauge", "Rooms.", (double)server->rooms.count);
    sinew_metric_write(out, "sinew_rooms_overloaded", "gauge", "Rooms that keep losing time.", overloaded);
    sinew_metric_write(out, "sinew_actors", "gauge", "Actors in all rooms.", actors);
    for (size_t i = 0; i < SINEW_COUNT(room_series); i++)
        write_room_series(server, &room_series[i], out);
}

static void write_ticks(sinew_buffer *out) {
    sinew_metric_write_head(out, "sinew_tick_seconds", "histogram", "How long a tick takes, in any room.");
    double count = 0;
    for (int bucket = 0; bucket <= SINEW_TICK_BUCKETS; bucket++) {
        char bound[24] = "+Inf";
        if (bucket < SINEW_TICK_BUCKETS)
            snprintf(bound, sizeof bound, "%g", (double)sinew_tick_bucket_bounds[bucket] / 1e9);
        count += (double)atomic_load(&sinew_all_ticks.ticks[bucket]);
        sinew_metric_write_sample(out, "sinew_tick_seconds_bucket", "le", bound, count);
    }
    sinew_metric_write_sample(out, "sinew_tick_seconds_sum", NULL, NULL, seconds_in(&sinew_all_ticks.tick_time));
    sinew_metric_write_sample(out, "sinew_tick_seconds_count", NULL, NULL, count);
    sinew_metric_write(out, "sinew_lost_seconds_total", "counter", "Time that rooms gave up instead of catching up.",
                       seconds_in(&sinew_all_ticks.lost_time));
}

static void write_refusals(sinew_buffer *out) {
    static const char name[] = "sinew_refusals_total";
    sinew_metric_write_head(out, name, "counter", "Refusals at a stated limit.");
    for (int id = 0; id < SINEW_LIMIT_COUNT; id++)
        sinew_metric_write_sample(out, name, "limit", sinew_limit_rows[id].name, (double)sinew_limit_refusals(id));
}

void sinew_scrape_write(const sinew_server *server, sinew_buffer *out) {
    sinew_metric_write_head(out, "sinew_build_info", "gauge", "Always 1.");
    sinew_metric_write_sample(out, "sinew_build_info", "version", SINEW_VERSION, 1);
    sinew_buffer causes = {0};
    sinew_metric_write(out, "sinew_healthy", "gauge", "1 while /healthz gives 200.",
                       sinew_health_check(server, uv_hrtime(), &causes));
    sinew_buffer_free(&causes);
    sinew_metrics_write(out);
    write_refusals(out);
    write_rooms(server, out);
    write_ticks(out);
    if (server->cluster)
        server->cluster->write_metrics(server->cluster, out);
    sinew_process_metrics_write(out);
}
