/* What comes of time passing through an actor's layers, besides its pose: it travels, and watchers hear of it. */
#include <string.h>

#include "server/anim/layer_edit.h"
#include "server/world/layer.h"

/* Model units in one tick. A file's numbers can multiply up to more than a placement holds. */
static const double furthest = 1e12;

/* Where the step that has just been taken started. That is 0 if the timeline has looped in it. */
static double step_start(const sinew_room *room) {
    sinew_playhead before = room->stage.playhead;
    if (before.steps == 0)
        return 0;
    before.steps--;
    return sinew_playhead_time(before, room->rate);
}

static double next_change(const sinew_layers *layers, double from, double to) {
    for (int i = 0; i < layers->count; i++)
        to = sinew_layer_next_change(&layers->items[i], from, to);
    return to;
}

static void move(sinew_actor *actor, sinew_travel by) {
    sinew_placement *placement = &actor->placement;
    sinew_placement model = sinew_actor_model_placement(actor);
    bool usable = hypot(by.x, by.z) < furthest && isfinite(by.turn);
    if (!usable)
        return;
    double position[3] = {by.x, 0, by.z};
    sinew_placement_point_out(&model, position, position);
    memcpy(placement->position, position, sizeof position);
    if (by.turn == 0)
        return;
    const double turn[4] = {0, sin(by.turn / 2), 0, cos(by.turn / 2)};
    sinew_placement_rotation_out(placement, turn, placement->rotation);
    sinew_rotation_normalise(placement->rotation);
}

static bool travels(const sinew_actor *actor) {
    for (int i = 0; i < actor->layers.count; i++) {
        if (actor->layers.items[i].travels)
            return !actor->attachment.frame.actor;
    }
    return false;
}

static void travel(sinew_actor *actor, double from, double to) {
    while (from < to) {
        double until = next_change(&actor->layers, from, to);
        move(actor, sinew_layers_travel(&actor->layers, from, until));
        from = until;
    }
}

static bool has_news(const sinew_layer *layer, double from, double to) {
    if (sinew_layer_next_change(layer, from, INFINITY) < to + 2 * SINEW_TIME_SLACK)
        return true;
    const sinew_motion *motion = sinew_layer_current(layer, from).play->motion;
    return motion && motion->style.notify && sinew_layer_count_ends(layer, from, to) > 0;
}

void sinew_actor_follow_clips(sinew_room *room, sinew_actor *actor, double time) {
    if (travels(actor))
        travel(actor, step_start(room), time);
    for (int i = 0; room->watchers.count > 0 && i < actor->layers.count; i++) {
        if (has_news(&actor->layers.items[i], step_start(room), time))
            sinew_watch_events(room, actor);
    }
}

static void announce_ends(sinew_room *room, const sinew_actor *actor, const sinew_layer *layer, double from,
                          double to) {
    sinew_showing current = sinew_layer_current(layer, from);
    const sinew_motion *motion = current.play->motion;
    double ends = sinew_layer_count_ends(layer, from, to);
    if (!motion || !motion->style.notify || ends <= 0)
        return;
    sinew_progress progress = sinew_course_at(current.course, to);
    int clip = motion->clips[sinew_motion_leader(motion, progress.at)].clip;
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "actor", actor->name);
    cJSON_AddNumberToObject(params, "layer", layer->index);
    cJSON_AddStringToObject(params, "clip", motion->library[clip].name);
    cJSON_AddNumberToObject(params, "time", to);
    if (progress.loop)
        cJSON_AddNumberToObject(params, "loops", ends);
    sinew_watch_notify(room, progress.loop ? "clip.looped" : "clip.ended", params);
}

static void announce_clips(sinew_room *room, const sinew_actor *actor, double start, double to) {
    for (int i = 0; i < actor->layers.count; i++) {
        const sinew_layer *layer = &actor->layers.items[i];
        double from = start;
        while (from < to) {
            double until = sinew_layer_next_change(layer, from, to);
            announce_ends(room, actor, layer, from, until);
            from = until;
        }
    }
}

/* The playhead can cross a command that was given earlier, and what a layer plays then changes with no new command. */
static void announce_crossings(sinew_room *room, sinew_actor *actor, double from, double to) {
    double past = fmax(from, to) + 2 * SINEW_TIME_SLACK;
    if (actor->news.tick != room->tick && next_change(&actor->layers, fmin(from, to), INFINITY) < past)
        sinew_watch_after_step(room, &actor->news);
}

void sinew_clips_announce(sinew_room *room, sinew_actor *actor) {
    if (room->watchers.count == 0)
        return;
    announce_clips(room, actor, step_start(room), sinew_room_time(room));
    announce_crossings(room, actor, step_start(room), sinew_room_time(room));
}

void sinew_clips_after_seek(sinew_room *room, double from) {
    for (size_t i = 0; room->watchers.count > 0 && i < room->stage.actors.count; i++)
        announce_crossings(room, room->stage.actors.items[i], from, sinew_room_time(room));
}

void sinew_clips_end_round(sinew_room *room) {
    double from = step_start(room);
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        if (travels(actor))
            travel(actor, from, room->stage.loop);
        if (room->watchers.count > 0)
            announce_clips(room, actor, from, room->stage.loop);
    }
}

void sinew_clips_carry_over(sinew_room *room) {
    /* The loop may have been set when the playhead was already past it. */
    double end = fmax(room->stage.loop, step_start(room));
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        for (int layer = 0; layer < actor->layers.count; layer++)
            sinew_layer_carry_over(&actor->layers.items[layer], end);
    }
}
