/* The pose that layers make. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/anim/layers.h"

/* A turn within a quarter of a circle guides a fade no better than no turn does. */
static const float guide_cosine = (float)M_SQRT1_2;

/* To either side of a fade's middle. It would be 0, but a later command can put the guides out. */
static const double crossing_seconds = 0.1;

/* Those that can be off rest in `pose`. */
static void copy_blocks(const sinew_pose *pose, const sinew_group *from, sinew_group *to) {
    pose->rig->kernels->blend(pose->rig->blocks, sinew_pose_block_count(pose), from, 1, to);
}

/* Another rig's clip may move any bone, even those that the rig's own all leave at rest. */
static void make_way(const sinew_motion *motion, sinew_pose *pose) {
    if (motion && motion->retarget)
        pose->edited = pose->still_moved = true;
}

static void apply(const sinew_showing *showing, double time, sinew_pose *pose, sinew_group *spares) {
    float weight = (float)sinew_ramp_at(&showing->course->weight, time);
    if (!showing->play->motion || weight <= 0)
        return;
    sinew_progress progress = sinew_course_at(showing->course, time);
    sinew_motion_apply(showing->play->motion, &progress, weight, pose, spares);
}

/* The play's guides as the rotations of a pose, or NULL if it has none. */
static const sinew_group *spread_guides(const sinew_rig *rig, const sinew_play *play, sinew_group *spare) {
    if (play->guide_count == 0)
        return NULL;
    for (int lane = 0; lane < rig->group_count * SINEW_LANES; lane++)
        sinew_lane_set(spare, lane, &SINEW_TRANSFORM_IDENTITY);
    for (int i = 0; i < play->guide_count; i++) {
        sinew_transform guide = SINEW_TRANSFORM_IDENTITY;
        for (int part = 0; part < 4; part++)
            guide.rotation[part] = play->guides[i].turn[part];
        sinew_lane_set(spare, rig->bones[play->guides[i].bone].lane, &guide);
    }
    return spare;
}

/* How far a fade is past its middle, as the kernel takes it. One that was halted or sent back draws off to its side. */
static float lead_of(const sinew_showing *showing, double time) {
    const sinew_ramp *ramp = &showing->course->share;
    double seconds = (showing->share - 0.5) * showing->play->fade;
    if (ramp->to < 1)
        seconds += (showing->share > 0.5 ? 1 : -1) * fmax(time - ramp->start, 0);
    return (float)fmin(fmax(seconds / crossing_seconds, -1), 1);
}

/* Out of line, to keep the steady path small. */
static __attribute__((noinline)) void play_layer(const sinew_layer *layer, double time, sinew_pose *pose,
                                                 sinew_group *spares) {
    const sinew_rig *rig = pose->rig;
    sinew_group *below = spares + (ptrdiff_t)SINEW_MOTION_SPARES * rig->group_count;
    sinew_group *own = below + rig->group_count;
    sinew_showing showing[SINEW_MAX_PLAYS];
    int count = sinew_layer_showing(layer, time, showing);
    for (int i = 0; i < count; i++)
        make_way(showing[i].play->motion, pose);
    if (count > 0 && showing[count - 1].share < 1)
        copy_blocks(pose, pose->groups, below);

    for (int i = 0; i < count; i++) {
        if (showing[i].share >= 1) {
            apply(&showing[i], time, pose, spares);
            continue;
        }
        copy_blocks(pose, below, own);
        apply(&showing[i], time, &(sinew_pose){rig, own, pose->edited}, spares);
        rig->kernels->fade(rig->blocks, sinew_pose_block_count(pose), own, spread_guides(rig, showing[i].play, spares),
                           (float)showing[i].share, lead_of(&showing[i], time), pose->groups);
    }
}

/* Samples the run of steady layers that starts at `first`, or a part of it. Returns the index of the next layer. */
static int play_steady(const sinew_layers *layers, int first, double time, sinew_pose *pose) {
    sinew_sampling clips[SINEW_MOST_SAMPLINGS];
    int count = 0;
    int next = first;
    for (; next < layers->count && count < SINEW_MOST_SAMPLINGS && time >= layers->items[next].steady.since; next++) {
        const sinew_steady *steady = &layers->items[next].steady;
        if (steady->weight <= 0)
            continue;
        const sinew_clip *clip = &pose->rig->clips[steady->clip];
        double in_clip = sinew_time_in_clip(sinew_clock_at(&steady->clock, time), clip->duration, steady->clock.loop);
        clips[count++] = (sinew_sampling){clip->tracks, (float)in_clip, steady->weight};
    }
    sinew_pose_sample_all(pose, clips, count);
    return next;
}

void sinew_layers_play_over(const sinew_layers *layers, int first, double time, sinew_pose *pose, sinew_group *spares) {
    for (int i = first; i < layers->count;) {
        if (time >= layers->items[i].steady.since)
            i = play_steady(layers, i, time, pose);
        else
            play_layer(&layers->items[i++], time, pose, spares);
    }
}

void sinew_layers_play(const sinew_layers *layers, double time, sinew_pose *pose, sinew_group *spares) {
    const sinew_rig *rig = pose->rig;
    /* The usual first layer overwrites every block that clips move, so last tick's values need no clearing. */
    bool covered = layers->count > 0 && time >= layers->items[0].steady.since && layers->items[0].steady.weight >= 1;
    if (pose->edited)
        sinew_pose_reset(pose);
    else if (!covered)
        copy_blocks(pose, rig->rest, pose->groups);
    sinew_layers_play_over(layers, 0, time, pose, spares);
}

static void note_guides(sinew_play *play, const sinew_pose *from, const sinew_pose *to) {
    for (int bone = 0; bone < from->rig->bone_count; bone++) {
        sinew_transform a = sinew_pose_get(from, bone);
        sinew_transform b = sinew_pose_get(to, bone);
        bool far = fabsf(glm_quat_dot(a.rotation, b.rotation)) < guide_cosine;
        if (!far)
            continue;
        versor undo;
        versor turn;
        glm_quat_conjugate(a.rotation, undo);
        glm_quat_mul(undo, b.rotation, turn);
        if (turn[3] < 0)
            glm_vec4_negate(turn);
        play->guides = sinew_resize(play->guides, (size_t)play->guide_count + 1, sizeof *play->guides);
        play->guides[play->guide_count++] = (sinew_guide){bone, {turn[0], turn[1], turn[2], turn[3]}};
    }
}

void sinew_layers_guide_fade(const sinew_layers *layers, sinew_layer *layer, const sinew_rig *rig) {
    sinew_play *play = &layer->plays[layer->play_count - 1];
    const sinew_course *course = &play->courses[0];
    if (play->fade <= 0)
        return;
    double middle = play->start + play->fade / 2;
    sinew_layers lower = {layers->items, (int)(layer - layers->items)};
    sinew_layer earlier = {.plays = layer->plays, .play_count = layer->play_count - 1};

    sinew_group *spares = sinew_alloc_aligned((size_t)SINEW_LAYER_SPARES * (size_t)rig->group_count, sizeof *spares);
    sinew_pose from;
    sinew_pose to;
    sinew_pose_init(&from, rig);
    sinew_pose_init(&to, rig);
    sinew_layers_play(&lower, middle, &from, spares);
    copy_blocks(&from, from.groups, to.groups);
    to.edited = from.edited;
    make_way(play->motion, &to);
    play_layer(&earlier, middle, &from, spares);
    apply(&(sinew_showing){play, course, 1}, middle, &to, spares);
    note_guides(play, &from, &to);
    sinew_pose_free(&to);
    sinew_pose_free(&from);
    free(spares);
}
