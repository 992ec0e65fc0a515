/* No tick parts the calls of one message, so what they may say and how long they may take is bounded. */
#pragma once

#include "server/world/command.h"

typedef struct sinew_batch_budget {
    size_t output;      /* bytes so far */
    uint64_t start;     /* nanoseconds of uv_hrtime */
    uint64_t cpu_start; /* of the thread's own time, once the batch has proved long; else 0 */
} sinew_batch_budget;

/* Whether the command may still be applied. The first of a message always may. */
bool sinew_batch_budget_admit(sinew_batch_budget *budget, const sinew_command *command, sinew_error *err);

/* For a batch in which a room.step has let the room tick: its time starts anew. */
void sinew_batch_budget_pause(sinew_batch_budget *budget);
