/* A room as its thread runs it: its waiting commands, and its clock. Times are nanoseconds of uv_hrtime. */
#pragma once

#include "server/runtime/batch_budget.h"
#include "server/runtime/doorbell.h"
#include "server/runtime/mailbox.h"
#include "server/runtime/pacer.h"
#include "server/runtime/vitals.h"
#include "server/store/journal.h"
#include "server/world/room.h"

typedef struct sinew_hosted_room {
    sinew_room *room;
    sinew_journal *journal; /* owned, or NULL */
    sinew_command_queue waiting;
    sinew_batch_budget batch; /* of the message that is being applied */
    sinew_pacer pacer;        /* it starts anew when its rate is not the room's */
    uint64_t usual_tick;      /* how long one takes */
    uint64_t losing_since;    /* time; 0 unless it has lost some lately */
    uint64_t last_loss;
    uint64_t next_warning;
    sinew_vitals vitals;
} sinew_hosted_room;

bool sinew_hosted_room_has_work(const sinew_hosted_room *hosted);

/* Gives it one turn, and mails what it says. Returns when it wants the next. */
uint64_t sinew_hosted_room_serve(sinew_hosted_room *hosted, sinew_mailbox *mailbox);

/* Refuses the commands that still wait, mails its last posts, and frees the room. */
void sinew_hosted_room_retire(sinew_hosted_room *hosted, sinew_mailbox *mailbox);
