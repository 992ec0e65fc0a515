/* Threads for work that waits for the broker, so that the loop never does. */
#pragma once

#include <uv.h>

#include "protocol/error.h"

typedef struct sinew_errands sinew_errands;
typedef struct sinew_errand sinew_errand;

/* The first member of a struct that holds what it needs. From its adding until `done`, the loop leaves that alone. */
struct sinew_errand {
    void (*work)(sinew_errand *errand); /* on one of the threads */
    void (*done)(sinew_errand *errand); /* then on the loop; if NULL, `work` may free the errand */
    sinew_errand *next;
};

/* With one thread, errands are done in order. NULL if no thread can be started. */
sinew_errands *sinew_errands_start(uv_loop_t *loop, int threads, const char *name, sinew_error *err);

void sinew_errands_add(sinew_errands *errands, sinew_errand *errand);

/* From any thread, for one that has no `work`. */
void sinew_errands_report(sinew_errands *errands, sinew_errand *errand);

/* Both block until every errand is done, and those that these add. The second takes NULL, and frees them. */
void sinew_errands_finish(sinew_errands *errands);
void sinew_errands_stop(sinew_errands *errands);
