#include <string.h>

#include "server/api/scene.h"
#include "server/bake/loop.h"
#include "server/bake/record.h"
#include "server/bake/replayed.h"
#include "server/bake/travel.h"
#include "server/bake/write.h"
#include "server/base/log.h"
#include "server/cli/bake_options.h"
#include "server/cli/model_options.h"
#include "server/cli/output.h"
#include "server/cli/progress.h"
#include "server/cli/take_file.h"
#include "server/world/actor.h"

typedef struct baking {
    sinew_bake_request request;
    sinew_progress_bar bar;
    sinew_reel reel;
    sinew_error err;
} baking;

static bool read_scene(baking *b, const sinew_list *paths, sinew_scene *scene) {
    for (size_t i = 0; i < paths->count; i++) {
        if (!sinew_path_is_scene(paths->items[i]))
            continue;
        if (paths->count > 1)
            return sinew_fail(&b->err, SINEW_ERROR_BAD_REQUEST, "%s is a scene, so it must be the only file",
                              (const char *)paths->items[i]);
        return sinew_scene_read_file(scene, paths->items[i], &b->err);
    }
    /* Models have no rate of their own, and frames that are closer than ticks would hold nothing new. */
    if (b->request.fps > scene->rate)
        scene->rate = b->request.fps;
    return sinew_scene_of_models(scene, paths, &b->err);
}

static bool spares_inputs(baking *b, const sinew_scene *scene) {
    const char *output = b->request.output;
    if (b->request.overwrite_input || strcmp(output, "-") == 0 || !sinew_stamps_have(&scene->stamps, output))
        return true;
    return sinew_fail(&b->err, SINEW_ERROR_EXISTS,
                      "%s is also an input; write to another file, or give --overwrite-input", output);
}

static sinew_room *open_room(baking *b, sinew_scene *scene) {
    /* A scene may start part of the way along its timeline, and the range before that. */
    sinew_bake_request *request = &b->request;
    if (isnan(request->from))
        request->from = request->to <= scene->time ? 0 : scene->time;
    scene->time = fmin(scene->time, request->from);

    sinew_command *command = sinew_scene_command(scene, SINEW_MAIN_ROOM, false, &b->err);
    if (!command)
        return NULL;
    sinew_room *room = sinew_room_new(SINEW_MAIN_ROOM, scene->rate, true);
    bool filled = command->method->apply(room, command, &b->err);
    sinew_command_free(command);
    if (filled)
        return room;
    sinew_room_free(room);
    return NULL;
}

static bool accept_actor(void *user, const sinew_actor *actor, sinew_error *err) {
    const baking *b = user;
    if (b->request.format == SINEW_BAKE_CSV && !actor->drive)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                          "CSV holds a robot's joints, and actor \"%s\" is no robot; write a GLB or BVH", actor->name);
    sinew_log_warnings(actor->pose.rig);
    return true;
}

static void show_progress(void *user, double done) {
    sinew_progress_bar_show(&((baking *)user)->bar, "baking", done);
}

static sinew_record_plan plan_of(baking *b, const sinew_room *room) {
    const sinew_bake_request *request = &b->request;
    return (sinew_record_plan){
        .actor = request->actor,
        .from = request->from,
        .to = request->to,
        .fps = isnan(request->fps) ? room->rate : request->fps,
        .preroll = request->preroll,
        .ends_on_frame = request->loop,
        .accept = accept_actor,
        .progress = show_progress,
        .user = b,
    };
}

static bool record(baking *b, sinew_scene *scene) {
    sinew_room *room = open_room(b, scene);
    if (!room)
        return false;
    sinew_record_plan plan = plan_of(b, room);
    bool recorded = sinew_record_actor(room, &plan, &b->reel, &b->err);
    sinew_room_free(room);
    return recorded;
}

static bool edit(baking *b) {
    if (b->request.in_place)
        sinew_reel_keep_in_place(&b->reel);
    sinew_reel_scale(&b->reel, b->request.scale);
    return !b->request.loop || sinew_reel_close_loop(&b->reel, &b->err);
}

static bool write_reel(baking *b, FILE *file) {
    sinew_progress_bar_clear(&b->bar);
    if (file != stdout)
        sinew_progress_bar_show(&b->bar, "writing", 1);
    if (b->request.format == SINEW_BAKE_GLB)
        return sinew_reel_write_glb(&b->reel, b->request.name, file, &b->err);
    if (b->request.format == SINEW_BAKE_BVH)
        sinew_reel_write_bvh(&b->reel, file);
    else
        sinew_reel_write_csv(&b->reel, file);
    return true;
}

/* The output is opened first, so that no one waits for a bake that cannot be written. */
static bool bake_scene(baking *b, sinew_scene *scene) {
    sinew_output_file output;
    if (!spares_inputs(b, scene) || !sinew_output_file_open(&output, b->request.output, &b->err))
        return false;
    if (record(b, scene) && edit(b) && write_reel(b, output.stream))
        return sinew_output_file_keep(&output, &b->err);
    sinew_output_file_drop(&output);
    return false;
}

static bool write_replay(baking *b, sinew_replay *replay, FILE *file) {
    sinew_record_plan plan = plan_of(b, replay->room);
    bool written = b->request.format == SINEW_BAKE_CSV
                       ? sinew_replay_write_joints(replay, &plan, file, &b->err)
                       : sinew_replay_record(replay, &plan, &b->reel, &b->err) && edit(b) && write_reel(b, file);
    sinew_progress_bar_clear(&b->bar);
    return written && (sinew_replay_report(replay) ||
                       sinew_fail(&b->err, SINEW_ERROR_BAD_FILE, "nothing is written, as it is not what was recorded"));
}

static bool suits_take(baking *b, const sinew_list *paths) {
    const sinew_bake_request *request = &b->request;
    if (paths->count > 1)
        return sinew_fail(&b->err, SINEW_ERROR_BAD_REQUEST, "a take must be the only file");
    if (request->preroll > 0)
        return sinew_fail(&b->err, SINEW_ERROR_BAD_REQUEST, "--preroll is not for a take, whose springs are in motion");
    if (request->format == SINEW_BAKE_CSV && (request->loop || request->in_place))
        return sinew_fail(&b->err, SINEW_ERROR_BAD_REQUEST,
                          "--loop and --in-place are not for a take's CSV, which holds what happened");
    return request->overwrite_input || !sinew_path_is_take(request->output) ||
           sinew_fail(&b->err, SINEW_ERROR_EXISTS, "%s is a take; write to another file, or give --overwrite-input",
                      request->output);
}

static bool bake_take(baking *b, const sinew_list *paths) {
    sinew_take take = {0};
    sinew_replay replay = {.skips_frames = true};
    sinew_output_file output;
    bool opened = suits_take(b, paths) && sinew_take_load(&take, paths->items[0], &b->err) &&
                  sinew_replay_start(&replay, &take, NULL, &b->err) &&
                  sinew_output_file_open(&output, b->request.output, &b->err);
    bool written = opened && write_replay(b, &replay, output.stream);
    if (opened && !written)
        sinew_output_file_drop(&output);
    sinew_replay_free(&replay);
    sinew_take_free(&take);
    return written && sinew_output_file_keep(&output, &b->err);
}

static bool has_take(const sinew_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (sinew_path_is_take(paths->items[i]))
            return true;
    }
    return false;
}

static int report(baking *b, const sinew_arguments *arguments, bool baked) {
    sinew_progress_bar_clear(&b->bar);
    if (!baked && b->err.code == SINEW_ERROR_BAD_REQUEST)
        return sinew_bad_usage(arguments, "%s", b->err.message);
    if (!baked)
        return sinew_bad_input(&b->err);
    if (b->bar.on_terminal && b->reel.frame_count > 0)
        sinew_log(SINEW_LOG_INFO, "baked %d frames, %.4g s at %.5g a second", b->reel.frame_count,
                  (b->reel.frame_count - 1) * b->reel.frame_time, 1 / b->reel.frame_time);
    return SINEW_EXIT_OK;
}

static int run(const sinew_arguments *arguments) {
    baking b = {.bar = sinew_progress_bar_start()};
    if (sinew_bake_request_read(arguments, &b.request) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    sinew_assets assets = {0};
    bool baked = sinew_assets_from_options(arguments, &assets, &b.err) &&
                 (assets.folders.count > 0 || sinew_assets_add(&assets, ".", &b.err));
    if (baked && has_take(&arguments->operands)) {
        baked = bake_take(&b, &arguments->operands);
    } else if (baked) {
        sinew_scene *scene = sinew_scene_new(&(sinew_server){.assets = &assets}, true);
        baked = read_scene(&b, &arguments->operands, scene) && bake_scene(&b, scene);
        sinew_scene_free(scene);
    }
    int status = report(&b, arguments, baked);
    sinew_reel_free(&b.reel);
    sinew_assets_free(&assets);
    return status;
}

const sinew_cli_command sinew_bake_command = {
    "bake",
    "(SCENE.json | TAKE | MODEL...) -o FILE",
    "Runs a scene or a take with no network, and writes an actor's motion as GLB, BVH or CSV.",
    1,
    SIZE_MAX,
    sinew_bake_options,
    run,
};
