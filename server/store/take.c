#include "server/store/take.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A take can be far larger than what is kept of it, so it is read a record at a time. */
typedef struct reader {
    FILE *file;
    sinew_take *take;
    sinew_buffer bytes; /* of the latest record */
    sinew_take_tally tally;
    bool has_checkpoint;
} reader;

static void read_more(reader *r, size_t size) {
    size_t got = fread(sinew_buffer_extend(&r->bytes, size), 1, size, r->file);
    r->bytes.size -= size - got;
}

static sinew_record_status read_record(reader *r, uint64_t at, sinew_record *record) {
    sinew_buffer_clear(&r->bytes);
    read_more(r, SINEW_RECORD_HEAD_SIZE);
    uint32_t size = 0;
    if (r->bytes.size == SINEW_RECORD_HEAD_SIZE)
        memcpy(&size, r->bytes.data, sizeof size);
    if (at + r->bytes.size + size <= r->take->size)
        read_more(r, size);
    return sinew_record_next(&(sinew_log_reader){r->bytes.data, r->bytes.size}, record);
}

static bool read_header(reader *r, sinew_error *err) {
    sinew_take *take = r->take;
    sinew_log_reader head;
    read_more(r, SINEW_LOG_HEAD_SIZE);
    if (!sinew_log_file_open(&head, r->bytes.data, r->bytes.size, &sinew_take_format, err))
        return false;
    sinew_record record;
    if (read_record(r, SINEW_LOG_HEAD_SIZE, &record) != SINEW_RECORD_WHOLE || record.kind != SINEW_TAKE_HEADER)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is cut off or damaged in its header");
    take->sound_size = SINEW_LOG_HEAD_SIZE + r->bytes.size;
    take->header = sinew_json_parse(record.payload, record.size, err);
    if (!take->header || !sinew_take_header_check(take->header, err))
        return sinew_fail_in(err, "its header");
    r->tally.rate = sinew_json_get(take->header, "rate")->valuedouble;
    return true;
}

static bool read_end(const sinew_record *record, sinew_take_summary *summary) {
    if (record->kind != SINEW_TAKE_END || record->size != sizeof *summary)
        return false;
    memcpy(summary, record->payload, sizeof *summary);
    return summary->ending > SINEW_ENDING_CUT && summary->ending < SINEW_ENDING_DAMAGED;
}

static bool read_last_record(reader *r) {
    const uint64_t size = SINEW_RECORD_HEAD_SIZE + sizeof(sinew_take_summary);
    sinew_take *take = r->take;
    sinew_record record;
    bool found = take->size >= take->sound_size + size && fseeko(r->file, (off_t)(take->size - size), SEEK_SET) == 0 &&
                 read_record(r, take->size - size, &record) == SINEW_RECORD_WHOLE && read_end(&record, &take->summary);
    fseeko(r->file, (off_t)take->sound_size, SEEK_SET);
    return found;
}

/* All or nothing. */
static bool count_events(reader *r, const sinew_record *record) {
    sinew_packer events = sinew_packer_reading(record->payload, record->size);
    sinew_take_tally tally = r->tally;
    for (sinew_event event; sinew_event_read(&events, &event);)
        sinew_take_tally_add(&tally, &event);
    if (!events.broken)
        r->tally = tally;
    return !events.broken;
}

static bool keep(sinew_take *take, const sinew_record *record, sinew_error *err) {
    if (record->kind == SINEW_TAKE_RIG)
        return sinew_take_read_use(&take->models, record->payload, record->size, err);
    if (record->kind == SINEW_TAKE_GROUND)
        return sinew_take_read_ground(&take->models, record->payload, record->size, err);
    if (record->kind == SINEW_TAKE_CHECKPOINT)
        sinew_buffer_add(&take->checkpoint, record->payload, record->size);
    if (record->kind == SINEW_TAKE_EVENTS)
        sinew_buffer_add(&take->events, record->payload, record->size);
    return true;
}

/* Returns the take's ending, which is none yet if the record is sound and not the last. */
static sinew_take_ending judge(reader *r, sinew_record *record) {
    sinew_record_status status = read_record(r, r->take->sound_size, record);
    if (status != SINEW_RECORD_WHOLE)
        return status == SINEW_RECORD_DAMAGED ? SINEW_ENDING_DAMAGED : SINEW_ENDING_CUT;
    sinew_take_summary said;
    if (record->kind == SINEW_TAKE_END)
        return read_end(record, &said) ? (sinew_take_ending)said.ending : SINEW_ENDING_DAMAGED;
    if (record->kind == SINEW_TAKE_EVENTS && !(r->has_checkpoint && count_events(r, record)))
        return SINEW_ENDING_DAMAGED;
    if (record->kind == SINEW_TAKE_CHECKPOINT && r->has_checkpoint)
        return SINEW_ENDING_DAMAGED;
    r->has_checkpoint |= record->kind == SINEW_TAKE_CHECKPOINT;
    r->take->sound_size += r->bytes.size;
    return SINEW_ENDING_NONE_YET;
}

static bool read_body(reader *r, bool keeps, sinew_error *err) {
    sinew_record record;
    sinew_take_ending ending = SINEW_ENDING_NONE_YET;
    while ((ending = judge(r, &record)) == SINEW_ENDING_NONE_YET) {
        if (keeps && !keep(r->take, &record, err))
            return false;
    }
    if (ferror(r->file))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%s", strerror(errno));
    r->take->summary = sinew_take_tally_sum_up(&r->tally, ending);
    return !keeps || r->has_checkpoint ||
           sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is %s before the room's first state, so there is nothing to play",
                      ending == SINEW_ENDING_CUT ? "cut off" : "damaged");
}

bool sinew_take_read(sinew_take *take, FILE *file, sinew_take_extent extent, sinew_error *err) {
    off_t size = fseeko(file, 0, SEEK_END) == 0 ? ftello(file) : -1;
    if (size < 0 || fseeko(file, 0, SEEK_SET) != 0)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%s", strerror(errno));
    take->size = (uint64_t)size;
    reader r = {file, take};
    bool read = read_header(&r, err) &&
                (extent == SINEW_READ_HEADER || (extent == SINEW_READ_SUMMARY && read_last_record(&r)) ||
                 read_body(&r, extent == SINEW_READ_WHOLE, err));
    sinew_buffer_free(&r.bytes);
    if (!read)
        err->code = SINEW_ERROR_BAD_FILE;
    return read;
}

/* A pipe would never open, or never end. */
FILE *sinew_take_open_file(const char *path, sinew_error *err) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        sinew_error_set(err, errno == ENOENT ? SINEW_ERROR_NOT_FOUND : SINEW_ERROR_BAD_FILE, "%s", strerror(errno));
        return NULL;
    }
    struct stat status;
    FILE *file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(descriptor, "rb") : NULL;
    if (!file) {
        close(descriptor);
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "it is no regular file");
    }
    return file;
}

bool sinew_take_read_path(sinew_take *take, const char *path, sinew_take_extent extent, sinew_error *err) {
    FILE *file = sinew_take_open_file(path, err);
    bool read = file && sinew_take_read(take, file, extent, err);
    if (file)
        fclose(file);
    return read || sinew_fail_in(err, "%s", path);
}

void sinew_take_free(sinew_take *take) {
    cJSON_Delete(take->header);
    sinew_take_models_free(&take->models);
    sinew_buffer_free(&take->checkpoint);
    sinew_buffer_free(&take->events);
    *take = (sinew_take){0};
}

bool sinew_path_is_take(const char *path) {
    struct stat status;
    sinew_error unused;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? sinew_take_open_file(path, &unused) : NULL;
    if (!file)
        return false;
    char head[SINEW_LOG_HEAD_SIZE];
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return sinew_log_file_is(head, size, &sinew_take_format);
}
