/* The root motion that layers make. */
#include "server/anim/layers.h"

/* What some layers have come to. */
typedef struct journey {
    sinew_travel travel;
    int root; /* the bone that it comes from, or -1 */
} journey;

static sinew_travel blend(sinew_travel from, sinew_travel to, double weight) {
    return sinew_travel_add_scaled(sinew_travel_add_scaled((sinew_travel){0}, from, 1 - weight), to, weight);
}

/* A play without root motion stands still, so as far as it covers the root bone it holds back the layers below. */
static journey apply(const sinew_showing *showing, double from, double to, journey below) {
    const sinew_motion *motion = showing->play->motion;
    int root = motion && motion->roots ? motion->roots[0].bone : below.root;
    if (!motion || root < 0)
        return below;
    sinew_travel own = {0};
    if (motion->roots) {
        sinew_progress first = sinew_course_at(showing->course, from);
        sinew_progress last = sinew_course_at(showing->course, to);
        own = sinew_motion_travel(motion, &first, &last);
    }
    double weight = sinew_ramp_at(&showing->course->weight, (from + to) / 2) * sinew_motion_reach(motion, root);
    if (motion->style.additive)
        return (journey){sinew_travel_add_scaled(below.travel, own, weight), root};
    return (journey){blend(below.travel, own, weight), root};
}

sinew_travel sinew_layers_travel(const sinew_layers *layers, double from, double to) {
    journey mix = {.root = -1};
    for (int layer = 0; layer < layers->count; layer++) {
        journey below = mix;
        sinew_showing showing[SINEW_MAX_PLAYS];
        int count = sinew_layer_showing(&layers->items[layer], (from + to) / 2, showing);
        for (int i = 0; i < count; i++) {
            journey own = apply(&showing[i], from, to, below);
            mix.travel = blend(mix.travel, own.travel, showing[i].share);
            mix.root = own.root >= 0 ? own.root : mix.root;
        }
    }
    return mix.travel;
}
