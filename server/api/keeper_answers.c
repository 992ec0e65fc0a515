/* What the disk means for calls: which are refused, and when they are answered. */
#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>

#include "server/anim/makings.h"
#include "server/api/held_answers.h"
#include "server/api/keeper.h"
#include "server/base/faults.h"

/* Bytes that a rig must leave free. */
static const uint64_t spare = (uint64_t)1 << 20;

bool sinew_keeper_admit(const sinew_keeper *keeper, const sinew_method *method, sinew_error *err) {
    if (!keeper || keeper->progress.fault.code == SINEW_OK || !sinew_method_needs_storage(method))
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "no change is taken while the state cannot be stored: %s",
                      keeper->progress.fault.message);
}

bool sinew_keeper_admit_rig(const sinew_keeper *keeper, const sinew_rig *rig, sinew_error *err) {
    struct statvfs disk;
    if (!keeper || fstatvfs(keeper->folder.rigs, &disk) != 0 || disk.f_blocks == 0 ||
        (uint64_t)disk.f_bavail * disk.f_frsize >= sinew_makings_size(rig->makings) + spare)
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "the rig cannot be stored: %s", strerror(ENOSPC));
}

void sinew_keeper_await(sinew_keeper *keeper, sinew_exchange *exchange) {
    if (!keeper || !keeper->store || !exchange->is_durable)
        return;
    sinew_keeper_flush(keeper);
    if (keeper->newest <= keeper->progress.safe)
        return;
    exchange->awaits = keeper->newest;
    sinew_exchange_await_storing(exchange);
    sinew_list_add(&keeper->held, exchange);
    sinew_store_hurry(keeper->store);
}

void sinew_keeper_hear(void *user, const sinew_store_progress *progress) {
    sinew_keeper *keeper = user;
    keeper->progress = *progress;
    if (progress->fault.code == SINEW_OK)
        sinew_fault_clear(SINEW_FAULT_STORE);
    else
        sinew_fault_raise(SINEW_FAULT_STORE, "it cannot be written: %s", progress->fault.message);

    sinew_error unstored;
    sinew_error_set(&unstored, SINEW_ERROR_INTERNAL,
                    "the change was made, but could not be stored, so a restart may lose it: %s",
                    progress->fault.message);
    /* Ending one may add others, after it. */
    size_t done = 0;
    for (; done < keeper->held.count; done++) {
        sinew_exchange *exchange = keeper->held.items[done];
        if (exchange->awaits > progress->tried)
            break;
        sinew_exchange_note_stored(exchange, exchange->awaits > progress->safe ? &unstored : NULL);
    }
    keeper->held.count -= done;
    if (done > 0)
        memmove(keeper->held.items, keeper->held.items + done, keeper->held.count * sizeof *keeper->held.items);
}
