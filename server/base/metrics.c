#include "server/base/metrics.h"

#include <stdatomic.h>
#include <string.h>

enum {
    MOST_LABELS = 256 /* of one metric; further ones are not counted */
};

typedef struct sample {
    _Atomic(const char *) label; /* NULL while the place is free */
    atomic_int_fast64_t value;
} sample;

static const struct row {
    const char *name;
    const char *type;
    const char *help;
    const char *label; /* or NULL */
} rows[SINEW_METRIC_COUNT] = {
    [SINEW_METRIC_CONNECTIONS] = {"sinew_connections", "gauge", "Open connections."},
    [SINEW_METRIC_CONNECTIONS_ACCEPTED] = {"sinew_connections_accepted_total", "counter", "Connections accepted."},
    [SINEW_METRIC_RECEIVED_BYTES] = {"sinew_received_bytes_total", "counter", "Bytes read from clients' sockets."},
    [SINEW_METRIC_SENT_BYTES] = {"sinew_sent_bytes_total", "counter", "Bytes written to clients' sockets."},
    [SINEW_METRIC_FRAMES_SENT] = {"sinew_frames_sent_total", "counter", "Frames queued, once for each client."},
    [SINEW_METRIC_FRAMES_SKIPPED] = {"sinew_frames_skipped_total", "counter", "Frames that a slow client did not get."},
    [SINEW_METRIC_CALLS] = {"sinew_calls_total", "counter", "Calls of known methods.", "method"},
    [SINEW_METRIC_CALL_ERRORS] = {"sinew_call_errors_total", "counter", "Calls that failed.", "error"},
    [SINEW_METRIC_LOG_LINES_DROPPED] = {"sinew_log_lines_dropped_total", "counter", "Lines left out of the log."},
};

/* A metric with no label has only its first place. */
static sample samples[SINEW_METRIC_COUNT][MOST_LABELS];

void sinew_metric_add(sinew_metric metric, int64_t amount) {
    atomic_fetch_add_explicit(&samples[metric][0].value, amount, memory_order_relaxed);
}

static unsigned first_place(const char *label) {
    unsigned place = 0;
    for (; *label; label++)
        place = place * 31 + (unsigned char)*label;
    return place;
}

void sinew_metric_add_for(sinew_metric metric, const char *label, int64_t amount) {
    unsigned first = first_place(label);
    for (unsigned i = 0; i < MOST_LABELS; i++) {
        sample *place = &samples[metric][(first + i) % MOST_LABELS];
        const char *holder = atomic_load(&place->label);
        if (!holder && atomic_compare_exchange_strong(&place->label, &holder, label))
            holder = label;
        if (holder == label || strcmp(holder, label) == 0) {
            atomic_fetch_add_explicit(&place->value, amount, memory_order_relaxed);
            return;
        }
    }
}

void sinew_metric_write_head(sinew_buffer *out, const char *name, const char *type, const char *help) {
    sinew_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_label(sinew_buffer *out, const char *key, const char *label) {
    sinew_buffer_printf(out, "{%s=\"", key);
    for (; *label; label++) {
        if (strchr("\\\"\n", *label))
            sinew_buffer_add_text(out, "\\");
        sinew_buffer_add(out, *label == '\n' ? "n" : label, 1);
    }
    sinew_buffer_add_text(out, "\"}");
}

void sinew_metric_write_sample(sinew_buffer *out, const char *name, const char *key, const char *label, double value) {
    sinew_buffer_add_text(out, name);
    if (key)
        write_label(out, key, label);
    sinew_buffer_printf(out, " %.15g\n", value);
}

void sinew_metric_write(sinew_buffer *out, const char *name, const char *type, const char *help, double value) {
    sinew_metric_write_head(out, name, type, help);
    sinew_metric_write_sample(out, name, NULL, NULL, value);
}

void sinew_metrics_write(sinew_buffer *out) {
    for (int metric = 0; metric < SINEW_METRIC_COUNT; metric++) {
        const struct row *row = &rows[metric];
        sinew_metric_write_head(out, row->name, row->type, row->help);
        for (int i = 0; i < (row->label ? MOST_LABELS : 1); i++) {
            const char *label = atomic_load(&samples[metric][i].label);
            if (label || !row->label)
                sinew_metric_write_sample(out, row->name, row->label, label,
                                          (double)atomic_load(&samples[metric][i].value));
        }
    }
}
