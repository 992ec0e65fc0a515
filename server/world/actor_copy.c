#include "server/world/actor_copy.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/anim/layer_edit.h"
#include "server/world/lenders.h"
#include "server/world/solver.h"
#include "server/world/steering.h"

/* The limits of the parameters, within which a copy must stay to be exported. */
static const double fastest_clip = 1000;
static const double slowest_walk = 1e-6;
static const double fastest_walk = 1e6;

static void *duplicate(const void *items, int count, size_t size) {
    return count > 0 ? memcpy(sinew_alloc((size_t)count, size), items, (size_t)count * size) : NULL;
}

static void copy_play(sinew_stage *stage, sinew_play *play) {
    play->courses = duplicate(play->courses, play->course_count, sizeof *play->courses);
    play->guides = duplicate(play->guides, play->guide_count, sizeof *play->guides);
    if (!play->motion)
        return;
    sinew_lender *lender = play->motion->loan.lender;
    if (lender)
        lender = &sinew_lenders_add(stage, lender->name, sinew_lender_use(lender))->lender;
    play->motion = sinew_motion_copy(play->motion, lender);
}

static void vary_play(sinew_play *play, double now, const sinew_traits *traits) {
    if (!play->motion)
        return;
    sinew_course *course = sinew_play_branch(play, now);
    sinew_clock *clock = &course->clock;
    clock->speed = sinew_clamp(clock->speed * traits->pace, -fastest_clip, fastest_clip);
    if (!clock->loop)
        return;
    clock->offset += traits->phase * sinew_motion_duration(play->motion, 0);
    if (play->motion->space)
        course->phase += traits->phase;
}

/* A copy has no past, so it keeps only what shows now. */
static void copy_layer(sinew_room *room, const sinew_layer *model, const sinew_traits *traits, sinew_layer *layer) {
    double now = sinew_room_time(room);
    layer->play_count = model->play_count;
    layer->plays = duplicate(model->plays, model->play_count, sizeof *model->plays);
    for (int i = 0; i < layer->play_count; i++)
        copy_play(&room->stage, &layer->plays[i]);
    sinew_layer_rewind(layer, now);
    for (int i = 0; i < layer->play_count; i++)
        vary_play(&layer->plays[i], now, traits);
    sinew_layer_forget_before(layer, now);
    sinew_layer_refresh(layer);
}

/* Turns a direction as the copy is turned from its model. */
static sinew_vec turned(const sinew_actor *model, const sinew_actor *actor, const double direction[3]) {
    sinew_quat turn = sinew_quat_mul(sinew_quat_of(actor->placement.rotation),
                                     sinew_quat_undo(sinew_quat_of(model->placement.rotation)));
    return sinew_quat_rotate(turn, sinew_vec_of(direction));
}

sinew_actor *sinew_actor_copy(sinew_room *room, const sinew_actor *model, const char *name,
                              const sinew_traits *traits) {
    sinew_actor *actor = sinew_actor_new(name, model->rig_name, &model->source);
    actor->placement = traits->placement;
    actor->shown = sinew_actor_model_placement(actor);
    sinew_vec velocity = sinew_vec_scale(turned(model, actor, model->velocity), traits->pace);
    sinew_vec_store(sinew_vec_at_most(velocity, 1e9), actor->velocity);
    actor->skinning = model->skinning;
    actor->data = cJSON_Duplicate(traits->data ? traits->data : model->data, true);
    for (int i = 0; i < model->layers.count; i++)
        copy_layer(room, &model->layers.items[i], traits,
                   sinew_layers_add(&actor->layers, model->layers.items[i].index));
    for (size_t i = 0; i < model->holds.count; i++)
        sinew_list_add(&actor->holds, duplicate(model->holds.items[i], 1, sizeof(sinew_hold)));
    if (model->morphs.weights)
        actor->morphs.weights = duplicate(model->morphs.weights, model->pose.rig->morph_count, sizeof(double));
    return actor;
}

static size_t pose_size(const sinew_rig *rig) {
    return (size_t)rig->group_count * sizeof(sinew_group);
}

static size_t play_size(const sinew_play *play) {
    size_t size = sizeof *play + (size_t)play->course_count * sizeof *play->courses +
                  (size_t)play->guide_count * sizeof *play->guides;
    const sinew_lender *lender = play->motion ? play->motion->loan.lender : NULL;
    /* A retarget has a pose of each rig, and its bones again in doubles. */
    return size + (lender ? 3 * (pose_size(lender->rig) + pose_size(play->motion->rig)) : 0);
}

size_t sinew_actor_copy_size(const sinew_actor *model) {
    size_t size = sizeof *model + pose_size(model->pose.rig) + model->holds.count * sizeof(sinew_hold);
    if (model->steering)
        size += sizeof *model->steering + (size_t)model->steering->route_length * sizeof(sinew_waypoint);
    for (int at = 0; at < model->layers.count; at++) {
        const sinew_layer *layer = &model->layers.items[at];
        for (int i = 0; i < layer->play_count; i++)
            size += play_size(&layer->plays[i]);
    }
    for (size_t i = 0; i < model->solvers.count; i++) {
        const sinew_solver *solver = model->solvers.items[i];
        size += sizeof *solver + (size_t)solver->plan->state_size * sizeof *solver->state;
    }
    return size;
}

/* 0 stands for `usual`, and stays 0 at the model's own pace. */
static double paced(double speed, double usual, double pace) {
    if (pace == 1 || (speed == 0 && usual == 0))
        return speed;
    return sinew_clamp((speed > 0 ? speed : usual) * pace, slowest_walk, fastest_walk);
}

void sinew_actor_copy_steering(sinew_actor *actor, const sinew_steering *model, int route_length,
                               const sinew_traits *traits) {
    sinew_steering *steering = sinew_steering_like(model, route_length > 0 ? route_length : model->route_length);
    actor->steering = steering;
    double walk = sinew_steering_build(actor).walk;
    for (int i = 0; route_length == 0 && i < model->route_length; i++) {
        steering->route[i] = model->route[i];
        steering->route[i].speed = paced(model->route[i].speed, 0, traits->pace);
    }
    if (steering->route_length > 0)
        steering->speed = paced(model->speed, walk, traits->pace);
    sinew_order *order = &steering->state.order;
    if (model->state.order.active && model->state.order.kind == SINEW_ORDER_POINT) {
        *order = model->state.order;
        order->speed = paced(order->speed, walk, traits->pace);
    } else if (model->state.order.active) {
        *order = model->state.order;
        sinew_vec_store(sinew_vec_at_most(sinew_vec_scale(sinew_vec_of(order->vector), traits->pace), fastest_walk),
                        order->vector);
    }
    steering->state.weight = 1;
    sinew_steering_set_phase(steering, actor->pose.rig, fmod(model->phase + traits->phase, 1));
}

sinew_target *sinew_target_copy(sinew_room *room, const sinew_target *target, const char *name,
                                const sinew_actor *model, sinew_actor *actor) {
    sinew_goal place = target->place;
    if (!target->frame.actor) {
        sinew_placement_point_in(&model->placement, place.position, place.position);
        sinew_placement_point_out(&actor->placement, place.position, place.position);
    }
    if (!target->frame.actor && place.has_rotation) {
        sinew_placement_rotation_in(&model->placement, place.rotation, place.rotation);
        sinew_placement_rotation_out(&actor->placement, place.rotation, place.rotation);
        sinew_rotation_normalise(place.rotation);
    }
    sinew_error checked_before;
    sinew_target *copy = sinew_target_add(&room->stage, name, &place, &checked_before);
    sinew_target_attach(copy, target->frame.actor == model ? (sinew_anchor){actor, target->frame.bone} : target->frame);
    for (size_t i = 0; i < target->tweens.count; i++) {
        sinew_tween *tween = target->tweens.items[i];
        sinew_share_hold(&tween->share);
        sinew_list_add(&copy->tweens, tween);
    }
    copy->goal = sinew_target_in_room(room, copy);
    return copy;
}
