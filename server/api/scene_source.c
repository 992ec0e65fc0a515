/* Files are polled, as that works alike on every file system, in containers, and with editors that save by renaming. */
#include "server/api/scene_source.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/rooms.h"
#include "server/base/log.h"

static const uint64_t look_interval_ms = 100;

sinew_scene_source *sinew_scene_source_new(sinew_server *server, const char *room, bool is_scene) {
    sinew_scene_source *source = sinew_alloc(1, sizeof *source);
    *source = (sinew_scene_source){server, sinew_copy_text(room), is_scene, .work.data = source};
    uv_timer_init(server->loop, &source->timer);
    source->timer.data = source;
    return source;
}

static void read_files(sinew_scene_source *source) {
    source->was_read = source->is_scene ? sinew_scene_read_file(source->reading, source->paths.items[0], &source->error)
                                        : sinew_scene_of_models(source->reading, &source->paths, &source->error);
}

static void log_warnings(const sinew_scene *scene) {
    for (size_t i = 0; i < scene->rigs.count; i++) {
        const sinew_named_rig *named = scene->rigs.items[i];
        const sinew_list *warnings = &named->use.rig->warnings;
        for (size_t at = 0; at < warnings->count; at++)
            sinew_log(SINEW_LOG_WARNING, "rig \"%s\": %s", named->name, (const char *)warnings->items[at]);
    }
}

static void take_stamps(sinew_scene_source *source) {
    sinew_stamps_free(&source->stamps);
    source->stamps = source->reading->stamps;
    source->reading->stamps = (sinew_stamps){0};
}

/* An author who saves a change wants to see it at the same moment, unless the change is to the moment. */
static bool use_reading(sinew_scene_source *source, bool again) {
    sinew_scene *scene = source->reading;
    take_stamps(source);
    bool keep_time = again && scene->time == source->time && scene->paused == source->paused;
    sinew_command *command =
        source->was_read ? sinew_scene_install(scene, source->server, source->room, keep_time, &source->error) : NULL;
    if (command) {
        log_warnings(scene);
        source->time = scene->time;
        source->paused = scene->paused;
        sinew_rooms_tell(source->server, command);
    }
    sinew_scene_free(scene);
    source->reading = NULL;
    return command != NULL;
}

bool sinew_scene_source_apply(sinew_scene_source *source, sinew_error *err) {
    source->reading = sinew_scene_new(source->server, true);
    read_files(source);
    bool applied = use_reading(source, false);
    *err = source->error;
    return applied;
}

bool sinew_scene_source_check(sinew_scene_source *source, sinew_error *err) {
    source->reading = sinew_scene_new(source->server, true);
    read_files(source);
    take_stamps(source);
    source->time = source->reading->time;
    source->paused = source->reading->paused;
    sinew_scene_free(source->reading);
    source->reading = NULL;
    *err = source->error;
    return source->was_read;
}

static void report_failure(const sinew_scene_source *source) {
    sinew_log(SINEW_LOG_ERROR, "%s; room \"%s\" stays as it was", source->error.message, source->room);
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", source->room);
    cJSON_AddStringToObject(params, "message", source->error.message);
    sinew_error cannot_fail;
    sinew_rooms_tell(source->server, sinew_command_new(sinew_room_method_find("scene.failed"), params,
                                                       SINEW_SCENE_CALLER, NULL, &cannot_fail));
}

static void free_source(uv_handle_t *timer) {
    sinew_scene_source *source = timer->data;
    if (source->reading)
        sinew_scene_free(source->reading);
    sinew_stamps_free(&source->stamps);
    sinew_list_free(&source->paths);
    free(source->room);
    free(source);
}

/* On the pool. Files are read once they have stood still for one look, so that a save is seldom caught half done. */
static void look(uv_work_t *work) {
    sinew_scene_source *source = work->data;
    source->unsettled = sinew_stamps_refresh(&source->stamps);
    if (source->reading && !source->unsettled)
        read_files(source);
}

static void after_look(uv_work_t *work, int status) {
    (void)status; /* work is never cancelled */
    sinew_scene_source *source = work->data;
    source->working = false;
    if (source->closed)
        sinew_scene_source_close(source);
    else if (!source->reading || source->unsettled)
        return;
    else if (use_reading(source, true))
        sinew_log(SINEW_LOG_INFO, "room \"%s\" was loaded again", source->room);
    else
        report_failure(source);
}

static void start_look(uv_timer_t *timer) {
    sinew_scene_source *source = timer->data;
    if (source->working)
        return;
    if (source->unsettled && !source->reading)
        source->reading = sinew_scene_new(source->server, true);
    source->working = true;
    uv_queue_work(timer->loop, &source->work, look, after_look);
}

void sinew_scene_source_watch(sinew_scene_source *source) {
    sinew_list_add(&source->server->watched, source);
    uv_timer_start(&source->timer, start_look, look_interval_ms, look_interval_ms);
}

void sinew_scene_source_close(sinew_scene_source *source) {
    source->closed = true;
    if (!source->working)
        uv_close((uv_handle_t *)&source->timer, free_source);
}
