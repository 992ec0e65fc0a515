/* The numbers of /metrics that are counted as things happen. Any thread may add to one, for the price of an atomic
 * addition. A new one is a name here, a row in metrics.c and a line in docs/operations.md. */
#pragma once

#include <stdint.h>

#include "protocol/buffer.h"

typedef enum sinew_metric {
    SINEW_METRIC_CONNECTIONS, /* a gauge */
    SINEW_METRIC_CONNECTIONS_ACCEPTED,
    SINEW_METRIC_RECEIVED_BYTES,
    SINEW_METRIC_SENT_BYTES,
    SINEW_METRIC_FRAMES_SENT,
    SINEW_METRIC_FRAMES_SKIPPED,
    SINEW_METRIC_CALLS,       /* by method */
    SINEW_METRIC_CALL_ERRORS, /* by kind of error */
    SINEW_METRIC_LOG_LINES_DROPPED,
    SINEW_METRIC_COUNT,
} sinew_metric;

/* Only a gauge takes a negative amount. */
void sinew_metric_add(sinew_metric metric, int64_t amount);

/* For a metric that has a label. `label` is one of our own words and lives as long as the process: never a client's. */
void sinew_metric_add_for(sinew_metric metric, const char *label, int64_t amount);

/* All of them, in Prometheus's text format. */
void sinew_metrics_write(sinew_buffer *out);

/* The lines that come before a metric's samples. `type` is counter, gauge or histogram. */
void sinew_metric_write_head(sinew_buffer *out, const char *name, const char *type, const char *help);

/* `key` is NULL for a sample with no label. `label` may be any UTF-8. */
void sinew_metric_write_sample(sinew_buffer *out, const char *name, const char *key, const char *label, double value);

/* Both, for a metric of one sample. */
void sinew_metric_write(sinew_buffer *out, const char *name, const char *type, const char *help, double value);
