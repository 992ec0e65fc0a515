#include "server/bake/preroll.h"

#include <stdlib.h>

#include "protocol/memory.h"

/* The step into the present is a jump if it is this many times as long as both the step before and the step after. */
static const double jump_ratio = 3;

/* The furthest that any bone moves in the tick that starts at `time`. */
static double step_length(sinew_room *room, sinew_actor *actor, double time) {
    const sinew_rig *rig = actor->pose.rig;
    size_t count = (size_t)rig->bone_count;
    sinew_affine *matrices = sinew_alloc_aligned(2 * count, sizeof *matrices);
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    for (size_t end = 0; end < 2; end++) {
        sinew_actor_animate(room, actor, time + (double)end / room->rate, &pose);
        sinew_pose_matrices(&pose, NULL, matrices + end * count);
    }
    double longest = 0;
    for (size_t bone = 0; bone < count; bone++) {
        for (int axis = 0; axis < 3; axis++)
            longest = fmax(longest, fabsf(matrices[count + bone].rows[axis][3] - matrices[bone].rows[axis][3]));
    }
    sinew_pose_free(&pose);
    free(matrices);
    return longest;
}

static bool leads_up_smoothly(sinew_room *room, sinew_actor *actor) {
    double now = sinew_room_time(room);
    double tick = 1 / room->rate;
    double around = fmax(step_length(room, actor, now - 2 * tick), step_length(room, actor, now));
    return step_length(room, actor, now - tick) <= jump_ratio * around;
}

static bool has_steering(const sinew_stage *stage) {
    for (size_t i = 0; i < stage->actors.count; i++) {
        if (((const sinew_actor *)stage->actors.items[i])->steering)
            return true;
    }
    return false;
}

/* The room's `tick` stands still, and so do its robots. */
static void run_up(sinew_room *room, bool plays, uint64_t ticks) {
    sinew_playhead present = room->stage.playhead;
    /* Nothing travels in a seek. A route that was walked here could not be taken back. */
    room->seeking = !plays || has_steering(&room->stage);
    room->advanced = 1 / room->rate;
    for (uint64_t left = ticks; left-- > 0;) {
        room->stage.playhead.offset = present.offset - (plays ? (double)left / room->rate : 0);
        sinew_room_step(room);
    }
    room->seeking = false;
    room->advanced = 0;
}

void sinew_preroll(sinew_room *room, const sinew_actor *actor, double seconds) {
    if (seconds == 0)
        return;
    const sinew_list *actors = &room->stage.actors;
    sinew_placement *places = sinew_alloc(actors->count + 1, sizeof *places);
    bool plays = false;
    for (size_t i = 0; i < actors->count; i++) {
        sinew_actor *one = actors->items[i];
        places[i] = one->placement;
        if (one == actor && !one->drive)
            plays = leads_up_smoothly(room, one);
    }
    run_up(room, plays, sinew_room_ticks(room, seconds));
    for (size_t i = 0; i < actors->count; i++) {
        sinew_actor *one = actors->items[i];
        if (!one->attachment.frame.actor)
            sinew_actor_teleport(one, places[i]);
    }
    sinew_room_step(room);
    free(places);
}
