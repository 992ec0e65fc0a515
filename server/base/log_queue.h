/* Text on its way to standard error. A thread of its own writes it, as whoever reads that may stop doing so. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Once. False if no thread can be started. */
bool sinew_log_queue_start(void);

/* Takes all of it, or none if the queue is full. Never waits for a write. */
bool sinew_log_queue_add(const char *text, size_t size);

/* Waits until all has been written, for at most that long. */
void sinew_log_queue_await(int seconds);
