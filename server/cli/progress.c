#include "server/cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const char full_bar[] = "########################################";

enum {
    BAR_WIDTH = sizeof full_bar - 1,
    LABEL_WIDTH = 8,
    LINE_WIDTH = LABEL_WIDTH + BAR_WIDTH + sizeof "[] 100%" - 1,
};

sinew_progress_bar sinew_progress_bar_start(void) {
    return (sinew_progress_bar){isatty(STDERR_FILENO), -1};
}

/* The cursor is left at the line's start, so that a warning is written over the bar. */
void sinew_progress_bar_show(sinew_progress_bar *bar, const char *label, double done) {
    int percent = (int)(100 * fmin(fmax(done, 0), 1));
    if (!bar->on_terminal || percent == bar->percent)
        return;
    bar->percent = percent;
    fprintf(stderr, "%-*s[%-*.*s] %3d%%\r", LABEL_WIDTH, label, BAR_WIDTH, BAR_WIDTH * percent / 100, full_bar,
            percent);
}

void sinew_progress_bar_clear(sinew_progress_bar *bar) {
    if (bar->percent >= 0)
        fprintf(stderr, "%*s\r", (int)LINE_WIDTH, "");
    bar->percent = -1;
}
