#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/store/durable_file.h"
#include "server/store/parcel.h"
#include "server/store/state_folder.h"

enum {
    CHANGES_RECORD = 1
};

/* Bytes that the disk holds ready, so that changes are refused before one that has been made finds no room. */
static const off_t reserve = (off_t)256 << 10;

/* The journal is written anew once it is this much more than twice what it comes to. */
static const off_t slack = (off_t)4 << 20;

static bool note_fault(sinew_state_folder *state) {
    return sinew_fail(&state->fault, SINEW_ERROR_BAD_STATE, "%s", strerror(errno));
}

typedef struct parcel_name {
    char text[40];
} parcel_name;

static parcel_name name_of(const sinew_ledger_rig *rig) {
    parcel_name name;
    snprintf(name.text, sizeof name.text, "%s" SINEW_PARCEL_SUFFIX, rig->hash.text);
    return name;
}

static bool write_rig(sinew_state_folder *state, sinew_ledger_rig *rig) {
    if (rig->is_on_disk || rig->needs == 0 || !rig->use.rig)
        return true;
    sinew_buffer parcel = {0};
    sinew_parcel_pack(&rig->use, &parcel);
    rig->is_on_disk = sinew_replace_file(state->rigs, name_of(rig).text, &parcel) || note_fault(state);
    sinew_buffer_free(&parcel);
    if (rig->is_on_disk)
        sinew_rig_use_release(&rig->use);
    return rig->is_on_disk;
}

static bool append(sinew_state_folder *state, const sinew_buffer *text) {
    sinew_buffer record = {0};
    sinew_record_add(&record, CHANGES_RECORD, text->data, text->size);
    bool written = sinew_write_at(state->journal, record.data, record.size, state->size) || note_fault(state);
    if (written)
        state->size += (off_t)record.size;
    else
        (void)!ftruncate(state->journal, state->size); /* if this fails too, the next start finds a torn write */
    sinew_buffer_free(&record);
    return written;
}

/* Before any rig is written, since one of these may be needed again. */
static void delete_strays(sinew_state_folder *state) {
    while (state->strays.count > 0) {
        char *name = state->strays.items[--state->strays.count];
        unlinkat(state->rigs, name, 0);
        free(name);
    }
}

void sinew_state_folder_add(sinew_state_folder *state, const sinew_changes *changes) {
    sinew_error cannot_fail;
    sinew_ledger_apply(&state->ledger, changes->text.data, changes->text.size, &cannot_fail);
    delete_strays(state);
    state->is_synced = false;
    for (size_t i = 0; i < changes->rigs.count; i++) {
        const sinew_rig_use *use = changes->rigs.items[i];
        sinew_ledger_rig *rig = sinew_map_get(&state->ledger.rig_names, use->rig->hash.text);
        if (!rig->is_on_disk && !rig->use.rig)
            rig->use = sinew_rig_use_retain(use);
        state->is_behind = state->is_behind || !write_rig(state, rig);
    }
    state->is_behind = state->is_behind || !append(state, &changes->text);
}

static bool rewrite(sinew_state_folder *state) {
    const sinew_ledger *ledger = &state->ledger;
    for (size_t i = 0; i < ledger->rigs.count; i++) {
        if (!write_rig(state, ledger->rigs.items[i]))
            return false;
    }
    sinew_buffer bytes = {0};
    sinew_log_file_start(&bytes, &sinew_journal_format);
    size_t start = sinew_record_begin(&bytes, CHANGES_RECORD);
    for (size_t i = 0; i < ledger->groups.capacity; i++) {
        if (!ledger->groups.slots[i].key)
            continue;
        sinew_ledger_write_group(ledger->groups.slots[i].value, &bytes);
        sinew_record_end(&bytes, start);
        start = sinew_record_begin(&bytes, CHANGES_RECORD);
    }
    /* An empty record comes last, so that damage to any other is never taken for a torn write. */
    sinew_record_end(&bytes, start);

    /* Closed first, so that there is a descriptor to be had even when clients have taken all the others. */
    if (state->journal >= 0)
        close(state->journal);
    bool replaced = sinew_replace_file(state->folder, SINEW_JOURNAL_FILE, &bytes);
    state->journal = replaced ? openat(state->folder, SINEW_JOURNAL_FILE, O_WRONLY | O_CLOEXEC) : -1;
    bool is_open = state->journal >= 0 || note_fault(state);
    state->size = state->reserved = (off_t)bytes.size;
    sinew_buffer_free(&bytes);
    return is_open;
}

/* Only once the change that let go of them is safe. */
static void delete_unneeded_rigs(sinew_state_folder *state) {
    for (size_t i = state->ledger.rigs.count; i-- > 0;) {
        const sinew_ledger_rig *rig = state->ledger.rigs.items[i];
        if (rig->needs > 0)
            continue;
        unlinkat(state->rigs, name_of(rig).text, 0);
        sinew_ledger_forget_rig(&state->ledger, i);
    }
}

/* Not every file system can do it. */
static bool keep_reserve(sinew_state_folder *state) {
    if (state->size + reserve / 2 <= state->reserved)
        return true;
    if (fallocate(state->journal, FALLOC_FL_KEEP_SIZE, state->size, reserve) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return note_fault(state);
    state->reserved = state->size + reserve;
    return true;
}

bool sinew_state_folder_sync(sinew_state_folder *state) {
    /* After a failed sync the kernel may have dropped the data, and a second would not say so. */
    if (!state->is_behind && !state->is_synced)
        state->is_behind = fdatasync(state->journal) != 0 && !note_fault(state);
    bool is_safe = !state->is_behind;
    bool is_short_of_room = state->fault.code != SINEW_OK;
    off_t worth_shedding = is_short_of_room ? reserve : slack;
    if (state->is_behind || state->size > 2 * (off_t)state->ledger.size + worth_shedding)
        state->is_behind = !rewrite(state);
    state->is_synced = !state->is_behind;
    if (state->is_behind)
        return is_safe;
    delete_unneeded_rigs(state);
    if (keep_reserve(state))
        state->fault.code = SINEW_OK;
    return true;
}
