/* A layer as the parameters of actor.play: where it is now, and where it would have started. */
#include "server/world/layer.h"

#include "server/world/layer_params.h"

/* The most that a parameter may be. */
static const double longest = 1e9;

static cJSON *write_settings(const sinew_layer *layer, const sinew_motion *motion, const sinew_course *course) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "layer", layer->index);
    sinew_motion_write(motion, json);
    if (motion->space)
        cJSON_AddItemToObject(json, "at", sinew_motion_write_place(motion, course->at[0].to, course->at[1].to));
    cJSON_AddNumberToObject(json, "speed", course->clock.speed);
    cJSON_AddBoolToObject(json, "loop", course->clock.loop);
    cJSON_AddNumberToObject(json, "weight", course->weight.to);
    return json;
}

/* NULL if it is stopped. */
static cJSON *describe_layer(const sinew_layer *layer, double time) {
    sinew_showing current = sinew_layer_current(layer, time);
    const sinew_motion *motion = current.play->motion;
    if (!motion)
        return NULL;
    cJSON *json = write_settings(layer, motion, current.course);
    sinew_progress progress = sinew_course_at(current.course, time);
    if (motion->space)
        cJSON_AddNumberToObject(json, "phase", sinew_time_in_clip(progress.phase, 1, progress.loop));
    else
        progress.time = sinew_time_in_clip(progress.time, sinew_motion_duration(motion, 0), progress.loop);
    cJSON_AddNumberToObject(json, "time", progress.time);
    return json;
}

cJSON *sinew_layers_describe(const sinew_actor *actor, double time) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < actor->layers.count; i++)
        cJSON_AddItemToArray(list, describe_layer(&actor->layers.items[i], time));
    return list;
}

/* Where a motion must be at time 0 to be at `played` at `time`. */
static double run_back(double played, double time, double pace, double length, bool loop) {
    double first = played - time * pace;
    if (loop && length > 0 && time != 0)
        return sinew_time_in_clip(first, length, true);
    return fmin(fmax(first, -longest), longest);
}

static void export_clip_start(const sinew_motion *motion, const sinew_clock *clock, cJSON *json) {
    double duration = sinew_motion_duration(motion, 0);
    double time = run_back(clock->offset, clock->start, clock->speed, duration, clock->loop);
    if (time != (clock->speed < 0 ? duration : 0))
        cJSON_AddNumberToObject(json, "time", time);
}

static void export_blend_start(const sinew_course *course, cJSON *json) {
    const sinew_clock *clock = &course->clock;
    double pace = course->paces[SINEW_PACE_SPANS];
    double settled = fmax(clock->start, sinew_ramp_end(&course->at[0]));
    double time = run_back(clock->offset, clock->start, clock->speed, 0, false);
    double phase = run_back(sinew_course_at(course, settled).phase, settled, clock->speed * pace, 1, clock->loop);
    if (time != 0)
        cJSON_AddNumberToObject(json, "time", time);
    if (phase != (time != 0 ? time * pace : clock->speed < 0))
        cJSON_AddNumberToObject(json, "phase", phase);
}

cJSON *sinew_layer_export(const sinew_layer *layer, double time) {
    sinew_showing current = sinew_layer_current(layer, time);
    const sinew_play *play = current.play;
    const sinew_course *course = current.course;
    if (!play->motion)
        return NULL;
    cJSON *all = write_settings(layer, play->motion, course);
    if (play->motion->space)
        export_blend_start(course, all);
    else
        export_clip_start(play->motion, &course->clock, all);
    cJSON *json = sinew_params_tidy(sinew_play_params, all);
    cJSON_Delete(all);
    return json;
}
