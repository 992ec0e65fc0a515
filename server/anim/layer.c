#include "server/anim/layer.h"

#include <stdlib.h>
#include <string.h>

void sinew_play_free(sinew_play *play) {
    sinew_motion_free(play->motion);
    free(play->courses);
    free(play->guides);
}

void sinew_layer_free(sinew_layer *layer) {
    for (int i = 0; i < layer->play_count; i++)
        sinew_play_free(&layer->plays[i]);
    free(layer->plays);
}

static int latest_play(const sinew_layer *layer, double time) {
    int index = layer->play_count - 1;
    while (index > 0 && sinew_is_after(layer->plays[index].start, time))
        index--;
    return index;
}

sinew_showing sinew_play_at(sinew_play *play, double time) {
    const sinew_course *course = &play->courses[play->course_count - 1];
    while (course > play->courses && sinew_is_after(course->clock.start, time))
        course--;
    return (sinew_showing){play, course, sinew_ramp_at(&course->share, time)};
}

sinew_showing sinew_layer_current(const sinew_layer *layer, double time) {
    return sinew_play_at(&layer->plays[latest_play(layer, time)], time);
}

int sinew_layer_showing(const sinew_layer *layer, double time, sinew_showing showing[SINEW_MAX_PLAYS]) {
    int count = 0;
    for (int i = latest_play(layer, time); i >= 0; i--) {
        sinew_showing each = sinew_play_at(&layer->plays[i], time);
        if (each.share <= 0)
            continue;
        memmove(showing + 1, showing, (size_t)count++ * sizeof *showing);
        showing[0] = each;
        if (each.share >= 1)
            break;
    }
    return count;
}

double sinew_layer_next_change(const sinew_layer *layer, double from, double to) {
    for (const sinew_play *play = layer->plays; play < layer->plays + layer->play_count; play++) {
        for (int i = play->course_count - 1; i >= 0 && sinew_is_after(play->courses[i].clock.start, from); i--) {
            if (sinew_is_after(to, play->courses[i].clock.start))
                to = play->courses[i].clock.start;
        }
    }
    return to;
}

double sinew_layer_count_ends(const sinew_layer *layer, double from, double to) {
    sinew_showing current = sinew_layer_current(layer, from);
    const sinew_play *play = current.play;
    if (!play->motion || current.course->clock.speed == 0)
        return 0;
    double reached = sinew_course_ends_reached(current.course, play->motion, to);
    /* A clip that is started at its end has ended too, or whoever waits for that would wait for ever. */
    bool starts = !sinew_is_after(from, play->start) && (play == layer->plays || play[-1].take != play->take);
    if (starts && !current.course->clock.loop)
        return reached;
    return reached - sinew_course_ends_reached(current.course, play->motion, from);
}

void sinew_layer_refresh(sinew_layer *layer) {
    layer->travels = false;
    for (int i = 0; i < layer->play_count; i++)
        layer->travels = layer->travels || (layer->plays[i].motion && layer->plays[i].motion->roots);

    const sinew_play *play = &layer->plays[layer->play_count - 1];
    const sinew_course *course = &play->courses[play->course_count - 1];
    layer->steady = (sinew_steady){.since = INFINITY, .clock = course->clock};
    if (course->share.to < 1 || (play->motion && !sinew_motion_is_plain(play->motion)))
        return;
    double faded = fmax(sinew_ramp_end(&course->share), sinew_ramp_end(&course->weight));
    layer->steady.since = fmax(faded, fmax(play->start, course->clock.start));
    if (play->motion) {
        layer->steady.weight = (float)course->weight.to;
        layer->steady.clip = play->motion->clips[0].clip;
    }
}
