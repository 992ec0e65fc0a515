/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>

typedef struct sinew_progress_bar {
    bool on_terminal;
    int percent; /* that is showing, or -1 */
} sinew_progress_bar;

sinew_progress_bar sinew_progress_bar_start(void);

/* `done` is from 0 to 1. */
void sinew_progress_bar_show(sinew_progress_bar *bar, const char *label, double done);

void sinew_progress_bar_clear(sinew_progress_bar *bar);
