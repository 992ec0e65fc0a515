#include "server/anim/layer_edit.h"

#include <string.h>

#include "protocol/memory.h"

/* Each play that shows costs a sampling. Past this many, one that is interrupted leaves within `hurry` seconds. */
static const int most_fading = 4;
static const double hurry = 0.2;

static void remove_play(sinew_layer *layer, int index) {
    sinew_play *play = &layer->plays[index];
    sinew_play_free(play);
    layer->play_count--;
    memmove(play, play + 1, (size_t)(layer->play_count - index) * sizeof *play);
}

static void remove_first_courses(sinew_play *play, int count) {
    play->course_count -= count;
    memmove(play->courses, play->courses + count, (size_t)play->course_count * sizeof *play->courses);
}

static int courses_before(sinew_play *play, double time) {
    return (int)(sinew_play_at(play, time).course - play->courses);
}

sinew_course *sinew_play_branch(sinew_play *play, double now) {
    const sinew_course *latest = &play->courses[play->course_count - 1];
    sinew_course course = sinew_course_from(latest, now);
    if (sinew_is_after(now, latest->clock.start)) {
        if (play->course_count == SINEW_MAX_COURSES)
            remove_first_courses(play, 1);
        play->courses = sinew_resize(play->courses, (size_t)++play->course_count, sizeof course);
    }
    play->courses[play->course_count - 1] = course;
    return &play->courses[play->course_count - 1];
}

/* The oldest course stands for all earlier times, but what it was to set off later is called off. */
static void start_earlier(sinew_play *play, double now) {
    sinew_course *course = sinew_play_branch(play, now);
    sinew_ramp *ramps[] = {&course->weight, &course->at[0], &course->at[1]};
    for (size_t i = 0; i < SINEW_COUNT(ramps); i++) {
        if (sinew_is_after(ramps[i]->start, now))
            *ramps[i] = sinew_ramp_level(ramps[i]->from);
    }
    sinew_course_find_paces(course, play->motion);
}

void sinew_layer_rewind(sinew_layer *layer, double now) {
    while (layer->play_count > 1 && sinew_is_after(layer->plays[layer->play_count - 1].start, now))
        remove_play(layer, layer->play_count - 1);
    for (int i = 0; i < layer->play_count; i++) {
        sinew_play *play = &layer->plays[i];
        play->course_count = courses_before(play, now) + 1;
        play->start = fmin(play->start, now);
        if (sinew_is_after(play->courses[0].clock.start, now))
            start_earlier(play, now);
    }
}

void sinew_layer_forget_before(sinew_layer *layer, double time) {
    sinew_showing showing[SINEW_MAX_PLAYS];
    bool covers = sinew_layer_showing(layer, time, showing) > 0 && showing[0].share >= 1;
    for (ptrdiff_t hidden = covers ? showing[0].play - layer->plays : 0; hidden > 0; hidden--)
        remove_play(layer, 0);
    for (int i = 0; i < layer->play_count; i++)
        remove_first_courses(&layer->plays[i], courses_before(&layer->plays[i], time));
}

/* Which play, other than the last, has least part in the whole mix. Of equals it is the oldest. */
static int find_faintest(const sinew_showing *showing, int count) {
    int faintest = 0;
    double least = INFINITY;
    double left = 1 - showing[count - 1].share; /* what the later plays leave */
    for (int i = count - 2; i >= 0; i--) {
        double part = left * showing[i].share;
        if (part <= least) {
            least = part;
            faintest = i;
        }
        left -= part;
    }
    return faintest;
}

/* Forgets the oldest play that no longer shows, or else the faintest. */
static void forget_one(sinew_layer *layer, double now) {
    sinew_showing all[SINEW_MAX_PLAYS];
    bool covered = false;
    for (int i = 0; i < SINEW_MAX_PLAYS; i++) {
        all[i] = sinew_play_at(&layer->plays[i], now);
        covered = covered || all[i].share >= 1;
    }
    int faintest = find_faintest(all, SINEW_MAX_PLAYS);
    /* The next has nothing to fade in from any more. */
    for (int i = 0; faintest == 0 && covered && i < layer->plays[1].course_count; i++)
        layer->plays[1].courses[i].share = sinew_ramp_level(1);
    remove_play(layer, faintest);
}

static void steer_share(sinew_play *play, double now, double to, double duration) {
    sinew_ramp_steer(&sinew_play_branch(play, now)->share, now, to, duration);
}

/* Only the latest is ever sent back, as the guides of any play depend on all before it. One that is more than half in
 * may stay: it has halved all of those, so that the oldest are soon too faint to be missed. */
static void make_room(sinew_layer *layer, double now) {
    sinew_showing showing[SINEW_MAX_PLAYS];
    int count = sinew_layer_showing(layer, now, showing);
    if (count < most_fading)
        return;
    sinew_play *latest = &layer->plays[layer->play_count - 1];
    if (sinew_play_at(latest, now).share < 0.5)
        steer_share(latest, now, 0, fmin(now - latest->start, hurry));
}

/* A play that is replaced in the instant that it starts never shows, unless the new one fades in over it. */
static void drop_unseen(sinew_layer *layer, double now, double fade) {
    while (layer->play_count > 0) {
        sinew_showing latest = sinew_play_at(&layer->plays[layer->play_count - 1], now);
        if (sinew_is_after(now, latest.play->start) || (fade > 0 && latest.share > 0))
            return;
        remove_play(layer, layer->play_count - 1);
    }
}

static sinew_play *append_play(sinew_layer *layer, sinew_motion *motion, sinew_course course, double fade) {
    double now = course.clock.start;
    uint64_t take = layer->play_count > 0 ? layer->plays[layer->play_count - 1].take + 1 : 0;
    if (layer->play_count == SINEW_MAX_PLAYS)
        forget_one(layer, now);
    layer->plays = sinew_resize(layer->plays, (size_t)layer->play_count + 1, sizeof *layer->plays);
    sinew_play *play = &layer->plays[layer->play_count++];
    *play = (sinew_play){motion,      sinew_alloc(1, sizeof course), .course_count = 1, .start = now, .fade = fade,
                         .take = take};
    play->courses[0] = course;
    return play;
}

sinew_play *sinew_layer_add_play(sinew_layer *layer, sinew_motion *motion, sinew_course course, double fade) {
    double now = course.clock.start;
    drop_unseen(layer, now, fade);
    make_room(layer, now);
    course.share = fade > 0 ? (sinew_ramp){0, 1, now, fade} : sinew_ramp_level(1);
    return append_play(layer, motion, course, fade);
}

sinew_play *sinew_layer_replace_play(sinew_layer *layer, sinew_motion *motion, sinew_course course) {
    double now = course.clock.start;
    sinew_showing latest = sinew_layer_current(layer, now);
    if (latest.share >= 1)
        return sinew_layer_add_play(layer, motion, course, 0);

    course.share = latest.course->share;
    double fade = latest.play->fade;
    size_t guide_count = (size_t)latest.play->guide_count;
    sinew_guide *guides = sinew_alloc(guide_count, sizeof *guides);
    for (size_t i = 0; i < guide_count; i++)
        guides[i] = latest.play->guides[i];
    if (sinew_is_after(now, latest.play->start))
        steer_share(latest.play, now, 0, 0);
    else
        remove_play(layer, layer->play_count - 1);

    sinew_play *play = append_play(layer, motion, course, fade);
    play->guides = guides;
    play->guide_count = (int)guide_count;
    return play;
}

/* So that nothing grows stronger after it was told to stop. */
static void halt_fades(sinew_layer *layer, double now) {
    sinew_showing showing[SINEW_MAX_PLAYS];
    int count = sinew_layer_showing(layer, now, showing);
    for (int i = 0; i < count; i++) {
        if (showing[i].share < showing[i].course->share.to)
            steer_share(showing[i].play, now, showing[i].share, 0);
    }
}

void sinew_layer_add_stop(sinew_layer *layer, double now, double fade) {
    if (fade > 0)
        halt_fades(layer, now);
    sinew_layer_add_play(layer, NULL, (sinew_course){.clock.start = now}, fade);
}

void sinew_layer_carry_over(sinew_layer *layer, double end) {
    if (sinew_layer_next_change(layer, 0, INFINITY) == INFINITY)
        return;
    sinew_layer_rewind(layer, end);
    while (layer->play_count > 1)
        remove_play(layer, 0);
    sinew_play *play = layer->plays;
    sinew_course course = sinew_course_from(&play->courses[play->course_count - 1], end);
    sinew_course_settle(&course, play->motion);
    course.clock.start = 0;
    play->courses[0] = course;
    play->course_count = 1;
    play->guide_count = 0;
    play->start = -end; /* it does not start anew */
    sinew_layer_refresh(layer);
}
