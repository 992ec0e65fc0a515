#include "server/store/take_writer.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/base/limits.h"

/* Nanoseconds between writes. The room never wakes the thread, which would cost it more than an event does. */
static const uint64_t write_period = 200000000;

/* Bytes of events in a record, and so about the most that a cut takes with it. */
static const size_t usual_record = 512;

struct sinew_take_writer {
    sinew_take_folder *folder;
    sinew_take_bell bell;
    cJSON *header;
    char *path;
    uv_thread_t thread;
    bool is_joined;

    /* These are the thread's. */
    int file;
    sinew_buffer checkpoint;
    sinew_take_models models;
    size_t uses_written, grounds_written;
    sinew_take_tally tally;

    uv_mutex_t lock;
    uv_cond_t woken;
    sinew_buffer events;
    sinew_take_models named; /* by those events, or earlier ones */
    sinew_take_ending ending;
    sinew_take_progress progress;
};

/* With the lock held. The first reason stands, but a take that has ended can still be discarded. */
static void end(sinew_take_writer *writer, sinew_take_ending ending, const sinew_error *failure) {
    if (writer->ending == SINEW_ENDING_NONE_YET || ending == SINEW_ENDING_DISCARDED)
        writer->ending = ending;
    if (failure && writer->progress.failure.code == SINEW_OK)
        writer->progress.failure = *failure;
    uv_cond_signal(&writer->woken);
    writer->bell.ring(writer->bell.user);
}

static void write_models(sinew_take_writer *writer, sinew_buffer *out) {
    while (writer->uses_written < writer->models.uses.count) {
        size_t start = sinew_record_begin(out, SINEW_TAKE_RIG);
        sinew_take_write_use(&writer->models, writer->uses_written++, out);
        sinew_record_end(out, start);
    }
    while (writer->grounds_written < writer->models.grounds.count) {
        size_t start = sinew_record_begin(out, SINEW_TAKE_GROUND);
        sinew_take_write_ground(&writer->models, writer->grounds_written++, out);
        sinew_record_end(out, start);
    }
}

static void write_events(const sinew_buffer *events, sinew_take_tally *tally, sinew_buffer *out) {
    sinew_packer reader = sinew_packer_reading(events->data, events->size);
    const char *start = events->data;
    for (sinew_event event; sinew_event_read(&reader, &event);) {
        sinew_take_tally_add(tally, &event);
        if (reader.left > 0 && (size_t)(reader.at - start) < usual_record)
            continue;
        sinew_record_add(out, SINEW_TAKE_EVENTS, start, (size_t)(reader.at - start));
        start = reader.at;
    }
}

/* Takes `bytes`. */
static bool append(sinew_take_writer *writer, sinew_buffer *bytes, sinew_error *err) {
    size_t size = bytes->size;
    bool written = sinew_take_folder_append(writer->folder, writer->file, bytes, err);
    sinew_buffer_free(bytes);
    uv_mutex_lock(&writer->lock);
    writer->progress.bytes += written ? size : 0;
    uv_mutex_unlock(&writer->lock);
    return written;
}

static bool begin(sinew_take_writer *writer, sinew_error *err) {
    writer->file = sinew_take_folder_create(writer->folder, writer->path, err);
    if (writer->file < 0)
        return false;
    sinew_buffer out = {0};
    sinew_log_file_start(&out, &sinew_take_format);
    size_t start = sinew_record_begin(&out, SINEW_TAKE_HEADER);
    sinew_json_write(&out, writer->header);
    sinew_record_end(&out, start);
    write_models(writer, &out);
    sinew_record_add(&out, SINEW_TAKE_CHECKPOINT, writer->checkpoint.data, writer->checkpoint.size);
    sinew_buffer_free(&writer->checkpoint);
    if (sinew_take_folder_has_room(writer->folder, out.size, err))
        return append(writer, &out, err);
    sinew_buffer_free(&out);
    return false;
}

/* Writes what has gathered, and returns the take's ending, which is none yet while it goes on. */
static sinew_take_ending write_next(sinew_take_writer *writer, sinew_error *err) {
    uv_mutex_lock(&writer->lock);
    writer->progress.summary = sinew_take_tally_sum_up(&writer->tally, SINEW_ENDING_NONE_YET);
    if (writer->ending == SINEW_ENDING_NONE_YET)
        uv_cond_timedwait(&writer->woken, &writer->lock, write_period);
    sinew_buffer events = writer->events;
    writer->events = (sinew_buffer){0};
    sinew_take_models_catch_up(&writer->models, &writer->named);
    sinew_take_ending ending = writer->ending;
    uv_mutex_unlock(&writer->lock);

    sinew_buffer out = {0};
    sinew_take_tally tally = writer->tally;
    write_models(writer, &out);
    write_events(&events, &tally, &out);
    sinew_buffer_free(&events);
    if (out.size == 0 || ending == SINEW_ENDING_DISCARDED ||
        !sinew_take_folder_has_room(writer->folder, out.size, err)) {
        sinew_buffer_free(&out);
        return err->code == SINEW_OK ? ending : SINEW_ENDING_LIMIT;
    }
    if (!append(writer, &out, err))
        return SINEW_ENDING_CUT;
    writer->tally = tally;
    return ending;
}

static sinew_take_ending write_end(sinew_take_writer *writer, sinew_take_ending ending, sinew_error *err) {
    sinew_take_summary summary = sinew_take_tally_sum_up(&writer->tally, ending);
    sinew_buffer out = {0};
    sinew_record_add(&out, SINEW_TAKE_END, &summary, sizeof summary);
    bool written = append(writer, &out, err) && sinew_take_folder_sync(writer->folder, writer->file, err);
    return written ? ending : SINEW_ENDING_CUT;
}

static sinew_take_ending write_all(sinew_take_writer *writer, sinew_error *err) {
    if (!begin(writer, err))
        return SINEW_ENDING_DISCARDED;
    uv_mutex_lock(&writer->lock);
    writer->progress.has_begun = true;
    uv_mutex_unlock(&writer->lock);
    writer->bell.ring(writer->bell.user);

    sinew_take_ending ending = SINEW_ENDING_NONE_YET;
    while (ending == SINEW_ENDING_NONE_YET)
        ending = write_next(writer, err);
    return ending == SINEW_ENDING_CUT || ending == SINEW_ENDING_DISCARDED ? ending : write_end(writer, ending, err);
}

static void run(void *argument) {
    sinew_take_writer *writer = argument;
    /* Past the process's limit on a file's size, a write then merely fails. */
    sigset_t too_large;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, NULL);

    sinew_error err = {0};
    sinew_take_ending ending = write_all(writer, &err);
    if (writer->file >= 0)
        close(writer->file);
    if (writer->file >= 0 && ending == SINEW_ENDING_DISCARDED)
        sinew_take_folder_delete(writer->folder, writer->path, &(sinew_error){0});
    sinew_take_models_free(&writer->models);

    uv_mutex_lock(&writer->lock);
    writer->progress.summary = sinew_take_tally_sum_up(&writer->tally, ending);
    writer->progress.is_done = true;
    end(writer, ending, err.code == SINEW_OK ? NULL : &err);
    uv_mutex_unlock(&writer->lock);
}

sinew_take_writer *sinew_take_writer_start(sinew_take_folder *folder, sinew_take_bell bell, cJSON *header,
                                           sinew_buffer checkpoint, const sinew_take_models *models, sinew_error *err) {
    sinew_take_writer *writer = sinew_alloc(1, sizeof *writer);
    *writer = (sinew_take_writer){folder, bell, header, .checkpoint = checkpoint, .ending = SINEW_ENDING_NONE_YET};
    writer->path = sinew_take_folder_path_of(folder, sinew_json_get(header, "take")->valuestring);
    writer->tally.rate = sinew_json_get(header, "rate")->valuedouble;
    writer->progress.summary.ending = SINEW_ENDING_NONE_YET;
    sinew_take_models_catch_up(&writer->models, models);
    if (uv_mutex_init(&writer->lock) != 0 || uv_cond_init(&writer->woken) != 0)
        abort();
    if (uv_thread_create(&writer->thread, run, writer) == 0)
        return writer;
    writer->is_joined = true;
    sinew_take_writer_free(writer);
    sinew_error_set(err, SINEW_ERROR_LIMIT, "the system will start no thread to write the take");
    return NULL;
}

void sinew_take_writer_add(sinew_take_writer *writer, sinew_event_kind kind, const void *payload, size_t size,
                           const sinew_take_models *models) {
    uv_mutex_lock(&writer->lock);
    if (writer->ending == SINEW_ENDING_NONE_YET &&
        writer->events.size > (uint64_t)sinew_limit_value(SINEW_LIMIT_TAKE_BACKLOG)) {
        sinew_error err;
        sinew_limit_refuse(&err, SINEW_LIMIT_TAKE_BACKLOG, "the disk is too slow, and over", "were waiting for it");
        end(writer, SINEW_ENDING_SLOW_DISK, &err);
    }
    if (writer->ending == SINEW_ENDING_NONE_YET) {
        sinew_take_models_catch_up(&writer->named, models);
        sinew_event_write(&writer->events, kind, payload, size);
    }
    uv_mutex_unlock(&writer->lock);
}

void sinew_take_writer_close(sinew_take_writer *writer, sinew_take_ending ending) {
    uv_mutex_lock(&writer->lock);
    writer->progress.is_closed = true;
    end(writer, ending, NULL);
    uv_mutex_unlock(&writer->lock);
}

void sinew_take_writer_discard(sinew_take_writer *writer) {
    uv_mutex_lock(&writer->lock);
    end(writer, SINEW_ENDING_DISCARDED, &(sinew_error){SINEW_ERROR_BAD_STATE, "it was discarded"});
    uv_mutex_unlock(&writer->lock);
}

sinew_take_progress sinew_take_writer_progress(sinew_take_writer *writer) {
    uv_mutex_lock(&writer->lock);
    sinew_take_progress progress = writer->progress;
    uv_mutex_unlock(&writer->lock);
    return progress;
}

const cJSON *sinew_take_writer_header(const sinew_take_writer *writer) {
    return writer->header;
}

const char *sinew_take_writer_path(const sinew_take_writer *writer) {
    return writer->path;
}

void sinew_take_writer_wait(sinew_take_writer *writer) {
    if (!writer->is_joined)
        uv_thread_join(&writer->thread);
    writer->is_joined = true;
}

void sinew_take_writer_free(sinew_take_writer *writer) {
    sinew_take_writer_wait(writer);
    uv_cond_destroy(&writer->woken);
    uv_mutex_destroy(&writer->lock);
    sinew_take_models_free(&writer->models);
    sinew_take_models_free(&writer->named);
    sinew_buffer_free(&writer->checkpoint);
    sinew_buffer_free(&writer->events);
    cJSON_Delete(writer->header);
    free(writer->path);
    free(writer);
}
