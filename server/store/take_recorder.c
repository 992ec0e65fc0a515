#include "server/store/take_recorder.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/store/take_checkpoint.h"
#include "server/store/take_command.h"

struct sinew_recorder {
    sinew_take_writer *writer;
    sinew_take_models models;
    sinew_buffer command; /* the one that is being applied */
};

static cJSON *describe(const cJSON *header) {
    static const char *const keys[] = {"take", "label", "tick"};
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < SINEW_COUNT(keys); i++)
        cJSON_AddItemToObject(json, keys[i], cJSON_Duplicate(sinew_json_get(header, keys[i]), true));
    return json;
}

static void free_recorder(sinew_recorder *recorder) {
    sinew_take_models_free(&recorder->models);
    sinew_buffer_free(&recorder->command);
    free(recorder);
}

sinew_take_writer *sinew_recorder_start(sinew_room *room, const char *label, sinew_take_folder *folder,
                                        sinew_take_bell bell, sinew_error *err) {
    sinew_recorder *recorder = sinew_alloc(1, sizeof *recorder);
    sinew_buffer checkpoint = {0};
    sinew_checkpoint_write(room, true, &recorder->models, &checkpoint);
    recorder->writer =
        sinew_take_writer_start(folder, bell, sinew_take_header_new(room, label), checkpoint, &recorder->models, err);
    if (!recorder->writer) {
        free_recorder(recorder);
        return NULL;
    }
    room->recording.recorder = recorder;
    room->recording.description = describe(sinew_take_writer_header(recorder->writer));
    return recorder->writer;
}

void sinew_recorder_stop(sinew_room *room, sinew_take_ending ending) {
    sinew_recording *recording = &room->recording;
    if (!recording->recorder)
        return;
    sinew_take_writer_close(recording->recorder->writer, ending);
    free_recorder(recording->recorder);
    cJSON_Delete(recording->description);
    recording->recorder = NULL;
    recording->description = NULL;
}

static void add(sinew_recorder *recorder, sinew_event_kind kind, const void *payload, size_t size) {
    sinew_take_writer_add(recorder->writer, kind, payload, size, &recorder->models);
}

static void add_tick(sinew_room *room, sinew_event_kind kind, size_t first_post) {
    sinew_tick_mark mark = sinew_tick_mark_of(room, first_post);
    add(room->recording.recorder, kind, &mark, sizeof mark);
}

void sinew_recorder_apply(sinew_room *room, sinew_command *command) {
    sinew_recorder *recorder = room->recording.recorder;
    if (!recorder || !sinew_take_keeps(command)) {
        sinew_room_apply(room, command);
        return;
    }
    double rate = room->rate;
    size_t first_post = room->outbox.count;
    sinew_buffer_clear(&recorder->command);
    sinew_take_write_command(room, command, &recorder->models, &recorder->command);
    sinew_room_apply(room, command);
    sinew_take_write_outcome(command, &recorder->command);

    add(recorder, SINEW_EVENT_COMMAND, recorder->command.data, recorder->command.size);
    if (room->rate != rate)
        add(recorder, SINEW_EVENT_RATE, &room->rate, sizeof room->rate);
    if (room->tick != command->tick)
        add_tick(room, SINEW_EVENT_LEAP, first_post);
}

void sinew_recorder_tick(sinew_room *room, bool frames) {
    size_t first_post = room->outbox.count;
    sinew_room_tick(room, frames);
    if (room->recording.recorder)
        add_tick(room, frames ? SINEW_EVENT_TICK : SINEW_EVENT_BARE_TICK, first_post);
}
