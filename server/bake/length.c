#include "server/bake/length.h"

#include <string.h>

#include "server/world/actor.h"
#include "server/world/state.h"
#include "server/world/target.h"
#include "server/world/timeline.h"

static const double after_last_call = 1; /* seconds, for fades and springs to finish */
static const double open_ended = 10;     /* seconds, for motion that has no length of its own */

static double end_of_layer(const sinew_layer *layer, double time) {
    sinew_showing showing = sinew_layer_current(layer, time);
    const sinew_motion *motion = showing.play->motion;
    if (!motion)
        return 0;
    sinew_progress progress = sinew_course_at(showing.course, time);
    double round = sinew_motion_duration(motion, sinew_motion_leader(motion, progress.at));
    double pace = motion->space ? sinew_motion_pace(motion, progress.at) : 0;
    double speed = fabs(showing.course->clock.speed);
    return speed > 0 ? showing.play->start + (pace > 0 ? 1 / pace : round) / speed : 0;
}

static double end_of_actor(const sinew_actor *actor, double time) {
    double end = actor->steering ? open_ended : 0;
    for (int i = 0; i < actor->layers.count; i++)
        end = fmax(end, end_of_layer(&actor->layers.items[i], time));
    return end;
}

static double end_of_tweens(const sinew_list *tweens) {
    if (tweens->count == 0)
        return 0;
    const sinew_tween *last = tweens->items[tweens->count - 1];
    return last->start + last->keys[last->key_count - 1].time * (last->yoyo ? 2 : 1);
}

static double end_of_stage(const sinew_stage *stage, const char *name, double time) {
    double end = 0;
    for (size_t i = 0; i < stage->actors.count; i++) {
        const sinew_actor *actor = stage->actors.items[i];
        if (!name || strcmp(actor->name, name) == 0)
            end = fmax(end, end_of_actor(actor, time));
    }
    for (size_t i = 0; i < stage->targets.count; i++)
        end = fmax(end, end_of_tweens(&((const sinew_target *)stage->targets.items[i])->tweens));
    return end;
}

/* What the calls set going is only known once they are made, so they are made in a copy. */
static double end_of_calls(const sinew_room *room, const char *actor) {
    const sinew_list *cues = &room->stage.script.cues;
    double last = ((const sinew_cue *)cues->items[cues->count - 1])->time;
    double end = last > 0 ? last + after_last_call : 0;
    sinew_error unused;
    sinew_room *copy = sinew_state_copy_room(room, &unused);
    if (!copy)
        return end;
    sinew_timeline_seek(copy, last, 0);
    end = fmax(end, end_of_stage(&copy->stage, actor, last));
    sinew_room_free(copy);
    return end;
}

double sinew_bake_length(const sinew_room *room, const char *actor) {
    const sinew_stage *stage = &room->stage;
    if (stage->loop > 0)
        return stage->loop;
    double end =
        stage->script.cues.count > 0 ? end_of_calls(room, actor) : end_of_stage(stage, actor, sinew_room_time(room));
    return end > 0 ? end : open_ended;
}
