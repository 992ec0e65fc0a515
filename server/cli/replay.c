#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "protocol/json_write.h"
#include "server/api/access_rigs.h"
#include "server/base/log.h"
#include "server/cli/daemon.h"
#include "server/cli/output.h"
#include "server/cli/replay_print.h"
#include "server/cli/take_file.h"
#include "server/store/replay_screening.h"

/* Viewers' numbers start here, so that none is taken for a client or a stream of the take. */
static const uint64_t last_recorded_client = (uint64_t)1 << 48;
static const uint32_t last_recorded_topic = (uint32_t)1 << 30;

static const sinew_option options[] = {
    {"check", NULL, "Do not serve: play it through, and print as JSON whether every frame is as it was."},
    {"calls", NULL, "Do not serve: print its commands, with their ticks, as JSON Lines."},
    {"frames", "FILE", "Do not serve: write its layouts and frames as TCP carries them. - is standard output."},
    {"stream", "ID or JSON", "With --frames: one recorded stream, or a new one with these parameters of stream.open."},
    SINEW_DAEMON_OPTIONS,
    {0},
};

static void report_to_log(const sinew_replay *replay) {
    if (replay->difference.code == SINEW_OK)
        sinew_log(SINEW_LOG_INFO, "all %" PRIu64 " ticks replay as they were recorded", replay->tally.ticks);
    sinew_replay_report(replay);
}

static bool open_take(sinew_server *server, const sinew_arguments *arguments, void *user, sinew_error *err) {
    (void)arguments;
    const sinew_take *take = user;
    server->last_client = last_recorded_client;
    server->last_topic = last_recorded_topic;
    sinew_room_handle *room = sinew_rooms_find(server, SINEW_MAIN_ROOM, err);
    for (size_t i = 0; i < take->models.uses.count; i++) {
        sinew_rig_use use = sinew_rig_use_retain(take->models.uses.items[i]);
        sinew_rigs_share(&server->rigs, &use);
        sinew_room_note_rig(server, room, use.rig);
        sinew_rig_use_release(&use);
    }
    room->rate = sinew_json_get(take->header, "rate")->valuedouble;
    return true;
}

static int serve(const sinew_arguments *arguments, sinew_take *take) {
    sinew_error err;
    static const sinew_assets no_assets;
    sinew_server_settings settings = {.assets = &no_assets};
    settings.screening = sinew_screening_new(take, report_to_log, &err);
    int status = settings.screening ? sinew_daemon_run(arguments, &settings, open_take, take) : sinew_bad_input(&err);
    sinew_screening_free(settings.screening);
    return status;
}

static void print_verdict(const sinew_replay *replay, const char *path) {
    const sinew_take *take = replay->take;
    bool is_exact = replay->difference.code == SINEW_OK;
    cJSON *json = sinew_take_describe(take->header, path, take->size, &take->summary);
    cJSON_AddBoolToObject(json, "same_build", sinew_take_header_is_ours(take->header));
    cJSON_AddBoolToObject(json, "exact", is_exact);
    cJSON_AddItemToObject(json, "differs_at",
                          is_exact ? cJSON_CreateNull() : cJSON_CreateNumber((double)replay->differs_at));
    sinew_buffer text = {0};
    sinew_json_write(&text, json);
    puts(text.data);
    sinew_buffer_free(&text);
    cJSON_Delete(json);
}

static bool read_stream(const char *text, sinew_frames_request *request, sinew_error *err) {
    cJSON *json = sinew_json_parse(text, strlen(text), err);
    if (cJSON_IsObject(json)) {
        request->params = json;
        return true;
    }
    double id = cJSON_GetNumberValue(json);
    cJSON_Delete(json);
    request->stream = id >= 1 && id <= UINT32_MAX && id == floor(id) ? (uint32_t)id : 0;
    return request->stream != 0 ||
           sinew_fail(err, SINEW_ERROR_BAD_REQUEST,
                      "--stream must be a stream's number or a JSON object, not \"%.80s\"", text);
}

static bool check_spares_terminal(const sinew_frames_request *request, sinew_error *err) {
    const char *format = cJSON_GetStringValue(sinew_json_get(request->params, "format"));
    if ((format && strcmp(format, "json") == 0) || !isatty(fileno(request->file)))
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_REQUEST,
                      "frames need not be text; send them to a file or a pipe, or give --stream "
                      "'{\"format\": \"json\"}'");
}

static bool write_frames(sinew_replay *replay, const sinew_arguments *arguments, sinew_error *err) {
    const char *name = sinew_option_value(arguments, "frames");
    const char *stream = sinew_option_value(arguments, "stream");
    if (sinew_path_is_take(name))
        return sinew_fail(err, SINEW_ERROR_EXISTS, "%s is a take; write the frames to another file", name);
    sinew_frames_request request = {0};
    sinew_output_file output;
    bool opened = (!stream || read_stream(stream, &request, err)) && sinew_output_file_open(&output, name, err);
    request.file = opened ? output.stream : NULL;
    bool written = opened && check_spares_terminal(&request, err) && sinew_replay_write_frames(replay, &request, err);
    cJSON_Delete(request.params);
    if (opened && !written)
        sinew_output_file_drop(&output);
    return written && sinew_output_file_keep(&output, err);
}

static int play(const sinew_arguments *arguments, sinew_take *take) {
    sinew_error err;
    sinew_replay replay = {0};
    bool played = sinew_replay_start(&replay, take, NULL, &err);
    if (played && sinew_option_value(arguments, "frames"))
        played = write_frames(&replay, arguments, &err);
    else if (played)
        sinew_replay_write_calls(&replay, sinew_option_value(arguments, "calls") ? stdout : NULL);
    if (played && sinew_option_value(arguments, "check"))
        print_verdict(&replay, arguments->operands.items[0]);
    sinew_replay_free(&replay);
    if (!played)
        return err.code == SINEW_ERROR_BAD_REQUEST ? sinew_bad_usage(arguments, "%s", err.message)
                                                   : sinew_bad_input(&err);
    return sinew_replay_report(&replay) ? SINEW_EXIT_OK : SINEW_EXIT_BAD_INPUT;
}

static int run(const sinew_arguments *arguments) {
    if (sinew_log_from_options(arguments) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    bool frames = sinew_option_value(arguments, "frames") != NULL;
    int jobs =
        frames + (sinew_option_value(arguments, "check") != NULL) + (sinew_option_value(arguments, "calls") != NULL);
    if (jobs > 1)
        return sinew_bad_usage(arguments, "give only one of --check, --calls and --frames");
    if (sinew_option_value(arguments, "stream") && !frames)
        return sinew_bad_usage(arguments, "--stream needs --frames");
    sinew_take take = {0};
    sinew_error err;
    int status = SINEW_EXIT_OK;
    if (!sinew_take_load(&take, arguments->operands.items[0], &err))
        status = sinew_bad_input(&err);
    else
        status = jobs == 0 ? serve(arguments, &take) : play(arguments, &take);
    sinew_take_free(&take);
    return status;
}

const sinew_cli_command sinew_replay_command = {
    "replay",
    "TAKE",
    "Plays a recorded take again, bit for bit, and serves it to viewers.",
    1,
    1,
    options,
    run,
    .is_daemon = true,
};
