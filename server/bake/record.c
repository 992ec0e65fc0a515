#include "server/bake/record.h"

#include <string.h>

#include "protocol/json.h"
#include "server/anim/layer_edit.h"
#include "server/bake/actor.h"
#include "server/bake/length.h"
#include "server/bake/preroll.h"
#include "server/base/log.h"

typedef struct recorder {
    sinew_room *room;
    const sinew_record_plan *plan;
    double start; /* the room's time before the first tick */
    uint64_t ticks;
    double last;     /* the time of the last frame, or until that is known, of the end */
    sinew_reel ends; /* the actor at the tick before the latest, and at the latest */
    sinew_buffer actor;
    bool clip_has_ended; /* with the last frame, and so before the latest tick, which shows it */
    sinew_error *err;
} recorder;

/* A clip's length is a float, and a BVH file rounds its frame time, so an end this near to a frame is on it. */
static double slack_of(const sinew_record_plan *plan) {
    return fmin(0.02 / plan->fps, 0.002);
}

static double time_played(const recorder *r) {
    return r->start + (double)r->ticks / r->room->rate;
}

static void watch_for_failures(sinew_room *room) {
    sinew_error cannot_fail;
    const sinew_room_method *watch = sinew_room_method_find("room.watch");
    sinew_command *command = sinew_command_new(watch, cJSON_CreateObject(), SINEW_SCENE_CALLER, NULL, &cannot_fail);
    command->unused_id = 1;
    sinew_room_apply(room, command);
}

static void log_failures(sinew_outbox *outbox) {
    for (size_t i = 0; i < outbox->count; i++) {
        const sinew_blob *notice = outbox->posts[i].blob;
        if (!notice || !strstr(notice->bytes.data, "\"call.failed\""))
            continue;
        sinew_error unused;
        cJSON *json = sinew_json_parse(notice->bytes.data, notice->bytes.size, &unused);
        const cJSON *params = sinew_json_get(json, "params");
        const char *message = cJSON_GetStringValue(sinew_json_get(params, "message"));
        if (message)
            sinew_log(SINEW_LOG_WARNING, "the call of %s at %g s failed: %s",
                      cJSON_GetStringValue(sinew_json_get(params, "method")),
                      cJSON_GetNumberValue(sinew_json_get(params, "time")), message);
        cJSON_Delete(json);
    }
    sinew_outbox_clear(outbox);
}

static bool ends_between(sinew_showing showing, double from, double to) {
    const sinew_motion *motion = showing.play->motion;
    return motion && !motion->style.root_motion &&
           sinew_course_ends_reached(showing.course, motion, from) !=
               sinew_course_ends_reached(showing.course, motion, to);
}

static void hold_at_end(sinew_layer *layer, sinew_play *play, double now) {
    sinew_course *course = sinew_play_branch(play, now);
    sinew_course_set_speed(course, play->motion, course->clock.speed, false);
    sinew_layer_refresh(layer);
}

/* What ends with the reel must not start again in its last frame, which would then jump back. */
static void keep_from_wrapping(recorder *r) {
    sinew_stage *stage = &r->room->stage;
    double now = sinew_room_time(r->room);
    double next = now + 1 / r->room->rate;
    double slack = 2 * slack_of(r->plan);
    double last = now + r->last - time_played(r);
    double ending = fmax(last - slack, now);
    if (ending > next)
        return;
    if (stage->loop >= ending && stage->loop <= next + SINEW_TIME_SLACK) {
        stage->loop = 0;
        sinew_script_free(&stage->script);
    }
    sinew_actor *actor = r->actor.data ? sinew_map_get(&stage->actor_names, r->actor.data) : NULL;
    for (int i = 0; actor && i < actor->layers.count; i++) {
        sinew_showing showing = sinew_layer_current(&actor->layers.items[i], now);
        if (!ends_between(showing, ending, next))
            continue;
        r->clip_has_ended |= ends_between(showing, ending, last + slack);
        hold_at_end(&actor->layers.items[i], showing.play, now);
    }
}

static void tick(recorder *r) {
    keep_from_wrapping(r);
    sinew_room_tick(r->room, false);
    r->ticks++;
    log_failures(&r->room->outbox);
    if (r->plan->progress)
        r->plan->progress(r->plan->user,
                          (r->plan->preroll + time_played(r) - r->start) / (r->plan->preroll + r->last - r->start));
}

static bool capture(recorder *r) {
    const sinew_actor *actor = sinew_bake_find_actor(&r->room->stage, r->actor.data);
    if (!actor || actor->pose.rig != r->ends.rig)
        return sinew_fail(r->err, SINEW_ERROR_NOT_FOUND, "actor \"%s\" is removed at %g s; end before that with --to",
                          r->actor.data, time_played(r));
    sinew_bake_capture(&r->ends, actor);
    return true;
}

static bool record_frames(recorder *r, sinew_reel *reel) {
    if (!capture(r))
        return false;
    for (int frame = 0; frame < reel->frame_count; frame++) {
        double time = r->plan->from + frame * reel->frame_time;
        while (time_played(r) < time - SINEW_TIME_SLACK) {
            tick(r);
            if (!capture(r))
                return false;
        }
        double early = time_played(r) - time;
        sinew_reel_blend(reel, frame, &r->ends, early <= SINEW_TIME_SLACK ? 1 : 1 - early * r->room->rate);
    }
    if (r->clip_has_ended) {
        sinew_placement placement = reel->placements[reel->frame_count - 1];
        sinew_reel_blend(reel, reel->frame_count - 1, &r->ends, 1);
        reel->placements[reel->frame_count - 1] = placement;
    }
    return true;
}

static bool lay_out_frames(recorder *r, const sinew_rig *rig, sinew_reel *reel) {
    const sinew_record_plan *plan = r->plan;
    double length = r->last - plan->from;
    double steps = floor((length + slack_of(plan)) * plan->fps);
    double frame_time = 1 / plan->fps;
    if (plan->ends_on_frame && fabs(length - steps * frame_time) > slack_of(plan)) {
        steps = fmax(round(length * plan->fps), 1);
        frame_time = length / steps;
    }
    r->last = plan->from + steps * frame_time;
    return sinew_reel_init(reel, rig, steps + 1, frame_time, r->err) && sinew_reel_init(&r->ends, rig, 2, 0, r->err);
}

static void find_end(recorder *r) {
    const sinew_record_plan *plan = r->plan;
    r->last = plan->to;
    if (!isnan(r->last))
        return;
    double length = sinew_bake_length(r->room, plan->actor);
    r->last = length > plan->from + SINEW_TIME_SLACK ? length : plan->from + length;
}

static bool record(recorder *r, sinew_reel *reel) {
    const sinew_record_plan *plan = r->plan;
    sinew_room *room = r->room;
    room->stage.paused = false;
    find_end(r);
    sinew_preroll(room, sinew_bake_find_actor(&room->stage, plan->actor), plan->preroll);
    watch_for_failures(room);
    while (time_played(r) + 1 / room->rate <= plan->from + SINEW_TIME_SLACK)
        tick(r);

    const sinew_actor *actor = sinew_bake_find_actor(&room->stage, plan->actor);
    if (!actor)
        return sinew_bake_fail_to_choose(&room->stage, plan->actor, plan->from, r->err);
    sinew_buffer_add_text(&r->actor, actor->name);
    return (!plan->accept || plan->accept(plan->user, actor, r->err)) && lay_out_frames(r, actor->pose.rig, reel) &&
           record_frames(r, reel);
}

bool sinew_record_actor(sinew_room *room, const sinew_record_plan *plan, sinew_reel *reel, sinew_error *err) {
    recorder r = {room, plan, sinew_room_time(room), .err = err};
    bool recorded = record(&r, reel);
    sinew_reel_free(&r.ends);
    sinew_buffer_free(&r.actor);
    return recorded;
}
