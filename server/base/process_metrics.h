/* The process's own use of the machine, under the names that Prometheus's libraries give it. */
#pragma once

#include "protocol/buffer.h"

/* Call it once at the start, for the time that the second reports. */
void sinew_process_metrics_start(void);

/* What the system does not tell is left out. */
void sinew_process_metrics_write(sinew_buffer *out);
