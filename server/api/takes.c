#include "server/api/takes.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/rooms.h"
#include "server/base/log.h"
#include "server/store/take_recorder.h"

typedef struct running_take {
    sinew_take_writer *writer;
    const char *name, *room;
    atomic_int answers_due; /* that the room has sent, and that have not arrived */

    /* These are the loop's. */
    sinew_command *starting, *stopping; /* owned */
    void (*answer)(sinew_command *command);
    bool is_reported;
} running_take;

/* Only the loop frees one, and not before its room has let go of it. */
static running_take *find(sinew_takes *takes, const char *name) {
    running_take *found = NULL;
    uv_mutex_lock(&takes->lock);
    for (size_t i = 0; i < takes->running.count && !found; i++) {
        running_take *take = takes->running.items[i];
        found = strcmp(take->name, name) == 0 ? take : NULL;
    }
    uv_mutex_unlock(&takes->lock);
    return found;
}

static running_take *take_at(sinew_takes *takes, size_t index) {
    uv_mutex_lock(&takes->lock);
    running_take *take = index < takes->running.count ? takes->running.items[index] : NULL;
    uv_mutex_unlock(&takes->lock);
    return take;
}

static const char *text_of(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(sinew_json_get(object, key));
}

/* These three run on other threads than the loop. */

static void ring(void *bell) {
    uv_async_send(bell);
}

static bool start_take(sinew_studio *studio, sinew_room *room, const char *label, sinew_error *err) {
    sinew_takes *takes = (sinew_takes *)studio;
    sinew_take_writer *writer =
        sinew_recorder_start(room, label, &takes->folder, (sinew_take_bell){ring, &takes->bell}, err);
    if (!writer)
        return false;
    const cJSON *header = sinew_take_writer_header(writer);
    running_take *take = sinew_alloc(1, sizeof *take);
    *take = (running_take){writer, text_of(header, "take"), text_of(header, "room"), 1};
    uv_mutex_lock(&takes->lock);
    sinew_list_add(&takes->running, take);
    uv_mutex_unlock(&takes->lock);
    return true;
}

static void stop_take(sinew_room *room, bool discard, bool is_asked) {
    if (is_asked)
        find((sinew_takes *)room->recording.studio, text_of(room->recording.description, "take"))->answers_due++;
    sinew_recorder_stop(room, discard ? SINEW_ENDING_DISCARDED : SINEW_ENDING_STOPPED);
}

static void report_failure(sinew_server *server, running_take *take, const sinew_error *failure) {
    take->is_reported = true;
    sinew_log(failure->code == SINEW_ERROR_BAD_STATE ? SINEW_LOG_INFO : SINEW_LOG_ERROR,
              "room \"%s\": the take %s has ended: %s", take->room, take->name, failure->message);
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", take->room);
    cJSON_AddStringToObject(params, "take", take->name);
    cJSON_AddStringToObject(params, "message", failure->message);
    sinew_error cannot_fail;
    const sinew_room_method *lost = sinew_room_method_find("record.lost");
    sinew_rooms_tell(server, sinew_command_new(lost, params, SINEW_SCENE_CALLER, NULL, &cannot_fail));
}

/* With `failure`, unless its code is SINEW_OK. The client may make further calls before this returns. */
static void answer(const running_take *take, sinew_command **waiting, const sinew_take_progress *progress,
                   sinew_error failure) {
    sinew_command *command = *waiting;
    *waiting = NULL;
    if (failure.code != SINEW_OK && progress->has_begun)
        sinew_error_prefix(&failure, "the take %s ended early", take->name);
    bool is_gone = progress->summary.ending == SINEW_ENDING_DISCARDED;
    cJSON_Delete(command->result);
    command->result = sinew_take_describe(sinew_take_writer_header(take->writer),
                                          is_gone ? NULL : sinew_take_writer_path(take->writer),
                                          is_gone ? 0 : progress->bytes, &progress->summary);
    command->error = failure;
    take->answer(command);
    sinew_command_free(command);
}

static void forget(sinew_takes *takes, running_take *take) {
    uv_mutex_lock(&takes->lock);
    sinew_list_remove(&takes->running, take);
    uv_mutex_unlock(&takes->lock);
    sinew_take_writer_free(take->writer);
    free(take);
}

/* Does one thing that is due, after which the list may be another. Returns whether there was any. */
static bool attend_to(sinew_server *server, running_take *take) {
    sinew_take_progress progress = sinew_take_writer_progress(take->writer);
    if (progress.failure.code != SINEW_OK && !take->is_reported)
        report_failure(server, take, &progress.failure);
    else if (take->starting && (progress.has_begun || progress.is_done))
        answer(take, &take->starting, &progress, progress.has_begun ? (sinew_error){0} : progress.failure);
    else if (take->stopping && progress.is_done)
        answer(take, &take->stopping, &progress, progress.failure);
    else if (progress.is_done && progress.is_closed && take->answers_due == 0)
        forget(&server->takes, take);
    else
        return false;
    return true;
}

static void attend(uv_async_t *bell) {
    sinew_server *server = bell->data;
    running_take *take = NULL;
    for (size_t i = 0; (take = take_at(&server->takes, i));)
        i = attend_to(server, take) ? 0 : i + 1;
}

void sinew_takes_start(sinew_server *server, const char *folder) {
    sinew_takes *takes = &server->takes;
    *takes = (sinew_takes){{start_take, stop_take}, {folder}, .bell.data = server};
    if (uv_mutex_init(&takes->lock) != 0 || uv_async_init(server->loop, &takes->bell, attend) != 0)
        abort();
}

void sinew_takes_stop(sinew_server *server) {
    sinew_takes *takes = &server->takes;
    for (size_t i = 0; i < takes->running.count; i++)
        sinew_take_writer_wait(((running_take *)takes->running.items[i])->writer);
    attend(&takes->bell);
    sinew_list_free(&takes->running);
    uv_mutex_destroy(&takes->lock);
    uv_close((uv_handle_t *)&takes->bell, NULL);
}

bool sinew_takes_hold_answer(sinew_server *server, sinew_post *post, void (*answer_later)(sinew_command *command)) {
    sinew_command *command = post->command;
    if (!command->result || !sinew_command_is_for_recorder(command))
        return false;
    running_take *take = find(&server->takes, text_of(command->result, "take"));
    if (sinew_command_is(command, "record.start"))
        take->starting = command;
    else
        take->stopping = command;
    post->command = NULL;
    take->answer = answer_later;
    take->answers_due--;
    uv_async_send(&server->takes.bell);
    return true;
}

const char *sinew_takes_room_of(sinew_server *server, const char *take) {
    const running_take *found = find(&server->takes, take);
    return found && !sinew_take_writer_progress(found->writer).is_done ? found->room : NULL;
}

void sinew_takes_abandon(sinew_server *server, const char *take) {
    running_take *found = find(&server->takes, take);
    sinew_take_writer_discard(found->writer);
    sinew_error failure = sinew_take_writer_progress(found->writer).failure;
    if (!found->is_reported)
        report_failure(server, found, &failure);
}
