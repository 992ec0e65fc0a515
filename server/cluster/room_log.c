#include "server/cluster/room_log.h"

#include "server/base/packer.h"
#include "server/base/wall_clock.h"
#include "server/cluster/lease_keys.h"

enum {
    FORMAT = 1,
    /* A record is the text of some changes, in as many messages as that takes. */
    STARTS_RECORD = 1,
    ENDS_RECORD = 2,
    /* It is read a message at a time, so it is written anew after this many, and one more for each 16 KiB of the room.
     */
    MOST_MESSAGES = 256,
};

static const size_t slack = (size_t)1 << 20; /* bytes, beyond twice the room's */

static unsigned pack_head(sinew_packer *p, sinew_log_stamp *stamp, unsigned marks) {
    sinew_pack_check(p, sinew_pack_whole(p, FORMAT, FORMAT) == FORMAT);
    stamp->fence = sinew_pack_whole(p, stamp->fence, UINT64_MAX);
    stamp->tick = sinew_pack_whole(p, stamp->tick, (uint64_t)1 << 52);
    stamp->epoch = sinew_pack_whole(p, stamp->epoch, UINT32_MAX);
    stamp->wall_ms = sinew_pack_whole(p, stamp->wall_ms, (uint64_t)1 << 52);
    return (unsigned)sinew_pack_whole(p, marks, STARTS_RECORD | ENDS_RECORD);
}

static sinew_packer reader_of(const natsMsg *message) {
    return sinew_packer_reading(natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
}

/* `first` gets the number of its first message. */
static sinew_outcome write_record(sinew_room_log *log, const sinew_buffer *text, uint64_t *first, sinew_error *err) {
    sinew_buffer message = {0};
    sinew_outcome outcome = SINEW_DONE;
    size_t piece = log->shelf->broker->piece_size;
    for (size_t at = 0; outcome == SINEW_DONE && (at == 0 || at < text->size); at += piece) {
        bool is_last = text->size - at <= piece;
        sinew_buffer_clear(&message);
        pack_head(&(sinew_packer){&message}, &log->stamp, (at == 0 ? STARTS_RECORD : 0) | (is_last ? ENDS_RECORD : 0));
        if (text->size > 0)
            sinew_buffer_add(&message, text->data + at, is_last ? text->size - at : piece);
        const sinew_writing writing = {log->subject.text, message.data, message.size, log->last};
        outcome = sinew_shelf_write(log->shelf, &writing, &log->last, err);
        *first = at == 0 ? log->last : *first;
        log->bytes += message.size;
        log->messages++;
    }
    sinew_buffer_free(&message);
    /* The parts of one that did not fit would keep the broker full. The last stays, as NATS 2.9.10 would otherwise lose
     * track of which is the last. */
    if (outcome == SINEW_FAILED && err->code == SINEW_ERROR_LIMIT && log->last > log->last_whole)
        sinew_shelf_clear(log->shelf, log->subject.text, log->last_whole, log->last - 1);
    log->last_whole = outcome == SINEW_DONE ? log->last : log->last_whole;
    return outcome;
}

/* `record` gathers its parts. One that its writer never finished is passed over. */
static bool take_message(sinew_room_log *log, const natsMsg *message, sinew_buffer *record, bool *is_in_record,
                         sinew_error *err) {
    sinew_packer p = reader_of(message);
    unsigned marks = pack_head(&p, &log->stamp, 0);
    if (p.broken)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "its log is damaged, or of a later version");
    log->last = natsMsg_GetSequence((natsMsg *)message);
    log->bytes += p.left;
    log->messages++;
    if (marks & STARTS_RECORD)
        sinew_buffer_clear(record);
    *is_in_record = *is_in_record || (marks & STARTS_RECORD);
    sinew_buffer_add(record, p.at, p.left);
    if (!*is_in_record || !(marks & ENDS_RECORD))
        return true;
    *is_in_record = false;
    return sinew_ledger_apply(&log->ledger, record->data, record->size, err);
}

static bool read_all(sinew_room_log *log, sinew_error *err) {
    sinew_buffer record = {0};
    bool is_in_record = false;
    sinew_outcome outcome = SINEW_DONE;
    while (outcome == SINEW_DONE) {
        natsMsg *message = NULL;
        outcome = sinew_shelf_next(log->shelf, log->subject.text, log->last, &message, err);
        if (outcome == SINEW_DONE && !take_message(log, message, &record, &is_in_record, err))
            outcome = SINEW_FAILED;
        natsMsg_Destroy(message);
    }
    sinew_buffer_free(&record);
    return outcome == SINEW_NONE;
}

static sinew_outcome check_still_owner(const sinew_room_log *log, const sinew_shelf *leases, sinew_error *err) {
    sinew_bucket_entry *owner = sinew_bucket_get(leases, sinew_owner_key(log->subject.text).text, err);
    if (!owner)
        return SINEW_FAILED;
    bool is_own = owner->revision == log->fence;
    sinew_bucket_entry_free(owner);
    return is_own ? SINEW_DONE : SINEW_NONE;
}

sinew_outcome sinew_room_log_claim(sinew_room_log *log, const sinew_shelf *leases, sinew_log_stamp *before,
                                   sinew_error *err) {
    sinew_room_log_free(log);
    *log = (sinew_room_log){log->shelf, log->subject, log->fence};
    if (!read_all(log, err))
        return SINEW_FAILED;
    log->last_whole = log->last;
    *before = log->stamp;
    /* Fences fall back when the bucket of leases is lost, or is from an older backup than the log. */
    sinew_outcome outcome = before->fence > log->fence ? check_still_owner(log, leases, err) : SINEW_DONE;
    if (outcome != SINEW_DONE)
        return outcome;
    log->stamp.fence = log->fence;
    log->stamp.epoch += before->fence > 0;
    log->stamp.wall_ms = before->fence > 0 ? before->wall_ms : sinew_wall_ms();
    uint64_t first = 0;
    /* A refusal means that the replica lagged, or that the last owner was still writing. */
    return write_record(log, &(sinew_buffer){0}, &first, err) == SINEW_DONE ? SINEW_DONE : SINEW_FAILED;
}

/* A write that seemed to fail may have been made. */
static sinew_outcome find_own_last(sinew_room_log *log, sinew_error *err) {
    natsMsg *message = NULL;
    sinew_outcome outcome = sinew_shelf_last(log->shelf, log->subject.text, &message, err);
    if (outcome != SINEW_DONE)
        return outcome;
    sinew_log_stamp stamp = {0};
    sinew_packer p = reader_of(message);
    pack_head(&p, &stamp, 0);
    bool is_own = !p.broken && stamp.fence == log->fence;
    log->last = is_own ? natsMsg_GetSequence(message) : log->last;
    natsMsg_Destroy(message);
    return is_own ? SINEW_DONE : SINEW_NONE;
}

/* The record starts by clearing the room, so all before it can go. */
static sinew_outcome write_anew(sinew_room_log *log, sinew_error *err) {
    sinew_buffer text = {0};
    for (size_t i = 0; i < log->ledger.groups.capacity; i++) {
        const sinew_ledger_group *group = log->ledger.groups.slots[i].value;
        if (!log->ledger.groups.slots[i].key)
            continue;
        sinew_buffer_printf(&text, "%s\t\t\t\n", group->name);
        sinew_ledger_write_group(group, &text);
    }
    log->bytes = log->messages = 0;
    uint64_t first = 0;
    sinew_outcome outcome = write_record(log, &text, &first, err);
    sinew_buffer_free(&text);
    log->outdated = outcome == SINEW_DONE ? first - 1 : log->outdated;
    return outcome;
}

static void take_changes(sinew_room_log *log, const sinew_list *list, sinew_buffer *text) {
    sinew_error cannot_fail;
    for (size_t i = 0; i < list->count; i++) {
        const sinew_changes *changes = list->items[i];
        sinew_ledger_apply(&log->ledger, changes->text.data, changes->text.size, &cannot_fail);
        sinew_buffer_add(text, changes->text.data, changes->text.size);
        log->stamp = (sinew_log_stamp){log->fence, changes->tick, changes->epoch, sinew_wall_ms()};
    }
    for (size_t i = log->ledger.rigs.count; i-- > 0;) {
        if (((const sinew_ledger_rig *)log->ledger.rigs.items[i])->needs == 0)
            sinew_ledger_forget_rig(&log->ledger, i);
    }
}

sinew_outcome sinew_room_log_append(sinew_room_log *log, const sinew_list *changes, sinew_error *err) {
    sinew_buffer text = {0};
    take_changes(log, changes, &text);
    size_t size = log->ledger.size;
    bool is_long = log->bytes + text.size > 2 * size + slack || log->messages > MOST_MESSAGES + (size >> 14);
    sinew_outcome outcome = log->is_behind ? find_own_last(log, err) : SINEW_DONE;
    bool is_claimed = outcome == SINEW_NONE;
    uint64_t first = 0;
    if (outcome == SINEW_DONE)
        outcome = log->is_behind || is_long ? write_anew(log, err) : write_record(log, &text, &first, err);
    sinew_buffer_free(&text);
    log->is_behind = outcome != SINEW_DONE;
    if (outcome == SINEW_NONE && !is_claimed)
        return find_own_last(log, err) == SINEW_NONE ? SINEW_NONE : SINEW_FAILED;
    return outcome;
}

void sinew_room_log_free(sinew_room_log *log) {
    sinew_ledger_free(&log->ledger);
}
