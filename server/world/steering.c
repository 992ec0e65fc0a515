/* An actor's steering: what follows from its size, and its place among the layers and on the timeline. */
#include "server/world/steering.h"

/* Metres from a human's soles to the highest bone, and what goes with that size. */
static const double human_size = 1.65;
static const sinew_steer_build human = {1, .walk = 1.2, .acceleration = 5, .step_height = 0.35, .radius = 0.25};
static const double braking_share = 1.5;

static double or_else(double given, double usual) {
    return given > 0 ? given : usual;
}

/* Only what has a gait is known to be a body; the size of any other rig says nothing of how it should move. */
sinew_steer_build sinew_steering_build(const sinew_actor *actor) {
    const sinew_steer_settings *settings = &actor->steering->plan->settings;
    const sinew_gaits *gaits = &actor->steering->plan->gaits;
    double scale = actor->placement.scale;
    double stature = gaits->count > 0 ? fmin(or_else(gaits->size * scale / human_size, 1), 1e6) : 1;
    double acceleration = or_else(settings->acceleration, human.acceleration * stature);
    double walk = gaits->count > 0 ? fmin(gaits->gaits[0].speed * scale, 1e6) : human.walk;
    return (sinew_steer_build){
        .stature = stature,
        .walk = walk,
        .stair_speed = or_else(settings->stair_speed, 1.1 * walk),
        .acceleration = acceleration,
        .braking = or_else(settings->braking, braking_share * acceleration),
        .step_height = or_else(settings->step_height, human.step_height * stature),
        .radius = or_else(settings->radius, human.radius * stature),
    };
}

static bool animates(const sinew_steering *steering) {
    return steering->plan->settings.animate && (steering->plan->gaits.count > 0 || steering->plan->gaits.idle >= 0);
}

sinew_showing sinew_steering_cover(const sinew_actor *actor, double time) {
    const sinew_layer *layer = sinew_layers_find(&actor->layers, actor->steering->plan->settings.layer);
    if (!layer || !animates(actor->steering) || actor->steering->plan->gaits.count == 0)
        return (sinew_showing){0};
    sinew_showing current = sinew_layer_current(layer, time);
    const sinew_motion *motion = current.play->motion;
    bool covers = motion && !motion->lane_weights && !motion->style.additive && current.course->weight.to >= 1;
    return covers ? current : (sinew_showing){0};
}

void sinew_steering_play(const sinew_actor *actor, double time, sinew_pose *pose, sinew_group *spares) {
    const sinew_steering *steering = actor->steering;
    const sinew_layers *layers = &actor->layers;
    const sinew_rig *rig = pose->rig;
    int below = 0;
    while (below < layers->count && layers->items[below].index < steering->plan->settings.layer)
        below++;
    sinew_layers_play(&(sinew_layers){layers->items, below}, time, pose, spares);
    if (animates(steering) && steering->state.weight > 0) {
        sinew_gaits_sample(&steering->plan->gaits, &steering->state.footing, &(sinew_pose){rig, spares, pose->edited});
        rig->kernels->blend(rig->blocks, sinew_pose_block_count(pose), spares, (float)steering->state.weight,
                            pose->groups);
    }
    sinew_layers_play_over(layers, below, time, pose, spares);
}

void sinew_steering_end_order(sinew_steering *steering) {
    if (!steering->state.order.active)
        return;
    steering->state.order.active = false;
    steering->state.wait = steering->plan->settings.resume;
    steering->state.stuck = 0;
}

void sinew_steering_halt(sinew_room *room, sinew_actor *actor, double time) {
    sinew_steering *steering = actor->steering;
    sinew_steer_state *state = &steering->state;
    if (state->order.active && state->order.kind == SINEW_ORDER_VELOCITY && sinew_is_after(state->order.since, time)) {
        sinew_steering_end_order(steering);
        sinew_watch_after_step(room, &actor->news);
    }
    *state = (sinew_steer_state){state->order, state->next, state->wait, .weight = 1};
    sinew_steering_set_phase(steering, actor->pose.rig, steering->phase);
    sinew_gaits_advance(&steering->plan->gaits, actor->pose.rig, 0, time, &state->footing);
}

void sinew_steering_rewind(sinew_room *room) {
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        if (actor->steering && actor->steering->state.order.timed) {
            actor->steering->state.order = (sinew_order){0};
            sinew_watch_after_step(room, &actor->news);
        }
    }
}

void sinew_steering_carry_over(sinew_room *room, double seconds) {
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_steering *steering = ((sinew_actor *)room->stage.actors.items[i])->steering;
        if (steering && steering->state.order.kind != SINEW_ORDER_NONE)
            steering->state.order.since -= seconds;
    }
}
