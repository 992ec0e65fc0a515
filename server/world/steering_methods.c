#include <string.h>

#include "server/anim/doubles.h"
#include "server/world/layer.h"
#include "server/world/steering.h"

/* Seconds in which a clip gives way to the gaits. */
static const double takeover_fade = 0.3;

/* Whether the parameter was given, if only as null. */
static bool mentions(const sinew_command *command, const char *key) {
    return sinew_json_get(command->params, key) != NULL;
}

static bool has_order(const sinew_command *command) {
    return sinew_command_has(command, "velocity") || sinew_command_has(command, "to");
}

/* Otherwise it is an order's, and is not kept. */
static bool speed_is_for_route(const sinew_actor *actor, const sinew_command *command) {
    bool ordered = actor->steering && actor->steering->state.order.active;
    return mentions(command, "route") || (!has_order(command) && !ordered);
}

static bool check(const sinew_actor *actor, const sinew_command *command, sinew_error *err) {
    const sinew_steer_args *args = command->args;
    bool by_velocity = sinew_command_has(command, "velocity");
    bool routed = mentions(command, "route") ? cJSON_GetArraySize(args->settings.route) > 0
                                             : actor->steering && actor->steering->route_length > 0;
    bool has_speed = sinew_command_has(command, "speed");
    if (by_velocity && sinew_command_has(command, "to"))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give either \"velocity\" or \"to\"");
    if (has_speed && args->settings.speed == 0 && !by_velocity)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "parameter \"speed\": must be above 0, except with \"velocity\"");
    if (has_speed && !has_order(command) && speed_is_for_route(actor, command) && !routed)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"speed\" needs \"velocity\", \"to\" or \"route\"");
    return !(has_order(command) || args->settings.route) || sinew_attachment_check_free(actor, err);
}

/* The actor's settings with the command's changes. NULL if it has some and the command names none. */
static cJSON *merge_settings(const sinew_actor *actor, const sinew_command *command) {
    cJSON *merged = actor->steering ? NULL : cJSON_CreateObject();
    for (const cJSON *member = command->params->child; member; member = member->next) {
        if (!sinew_params_find(sinew_steer_settings_params(), member->string) ||
            (strcmp(member->string, "speed") == 0 && !speed_is_for_route(actor, command)))
            continue;
        if (!merged)
            merged = sinew_steering_settings(actor->steering);
        cJSON_DeleteItemFromObjectCaseSensitive(merged, member->string);
        cJSON_AddItemToObject(merged, member->string, cJSON_Duplicate(member, true));
    }
    bool new_route = mentions(command, "route") && !mentions(command, "speed");
    if (new_route || cJSON_GetArraySize(sinew_json_get(merged, "route")) == 0)
        cJSON_DeleteItemFromObjectCaseSensitive(merged, "speed");
    return merged;
}

static bool has_same_settings(const sinew_steering *a, const sinew_steering *b) {
    cJSON *first = sinew_steering_settings(a);
    cJSON *second = sinew_steering_settings(b);
    bool same = sinew_json_equal(first, second);
    cJSON_Delete(first);
    cJSON_Delete(second);
    return same;
}

static bool change_settings(sinew_room *room, sinew_actor *actor, const sinew_command *command, bool *changed,
                            sinew_error *err) {
    cJSON *merged = merge_settings(actor, command);
    if (!merged)
        return true;
    sinew_steering *steering = sinew_steering_new(room, actor, merged, err);
    cJSON_Delete(merged);
    if (!steering)
        return false;
    sinew_steering *old = actor->steering;
    *changed = !old || !has_same_settings(steering, old);
    if (old)
        sinew_steering_inherit(steering, old);
    sinew_steering_free(old);
    actor->steering = steering;
    return true;
}

static bool is_standstill(const sinew_order *order) {
    return order->kind == SINEW_ORDER_VELOCITY && order->vector[0] == 0 && order->vector[2] == 0;
}

static void set_speed(sinew_order *order, double speed) {
    if (order->kind == SINEW_ORDER_POINT) {
        order->speed = speed;
        return;
    }
    sinew_vec way = sinew_vec_unit((sinew_vec){order->vector[0], 0, order->vector[2]});
    sinew_vec_store(sinew_vec_scale(way, speed), order->vector);
}

static sinew_order order_of(const sinew_room *room, const sinew_command *command) {
    const sinew_steer_args *args = command->args;
    bool to_point = sinew_command_has(command, "to");
    /* A scene's own parts are all made before the first of its timed calls. */
    bool timed = command->caller == SINEW_SCENE_CALLER && room->stage.script.made > 0;
    sinew_order order = {to_point ? SINEW_ORDER_POINT : SINEW_ORDER_VELOCITY, true, timed};
    order.since = sinew_room_time(room);
    memcpy(order.vector, to_point ? args->to : args->velocity, sizeof order.vector);
    if (sinew_command_has(command, "speed"))
        set_speed(&order, args->settings.speed);
    return order;
}

/* Returns whether it is a fresh start, and not the next of a stream of calls. */
static bool take_order(sinew_actor *actor, sinew_order order) {
    sinew_steer_state *state = &actor->steering->state;
    const sinew_order *last = &state->order;
    double age = order.since - last->since;
    bool follows =
        last->kind == order.kind && age >= 0 && !sinew_is_after(age, actor->steering->plan->settings.timeout);
    bool repeats = follows && sinew_distance(last->vector, order.vector) == 0;
    bool fresh = !is_standstill(&order) && (!follows || is_standstill(last));
    /* A client that keeps sending its point is told of arrival once. */
    const double *position = actor->placement.position;
    if (repeats && order.kind == SINEW_ORDER_POINT && !last->active)
        order.active = hypot(position[0] - order.vector[0], position[2] - order.vector[2]) > 1e-6;
    if (!repeats)
        state->stuck = 0;
    state->order = order;
    return fresh;
}

/* Returns whether the actor is set going anew. */
static bool change_orders(sinew_room *room, sinew_actor *actor, const sinew_command *command) {
    const sinew_steer_args *args = command->args;
    sinew_steering *steering = actor->steering;
    sinew_order *order = &steering->state.order;
    if (args->settings.route) {
        order->active = false;
        steering->state.next = 0;
        steering->state.wait = steering->state.stuck = 0;
    }
    if (has_order(command))
        return take_order(actor, order_of(room, command));
    if (mentions(command, order->kind == SINEW_ORDER_POINT ? "to" : "velocity")) {
        sinew_steering_end_order(steering);
        *order = (sinew_order){0};
    } else if (order->active && sinew_command_has(command, "speed")) {
        set_speed(order, args->settings.speed);
    }
    return args->settings.route != NULL;
}

/* A clip that a client played stays in sight until the actor is set going anew, or the clip is over. */
static bool take_layer(sinew_room *room, sinew_actor *actor, const sinew_command *command, bool fresh) {
    double now = sinew_room_time(room);
    sinew_showing cover = sinew_steering_cover(actor, now);
    if (!cover.play)
        return false;
    bool over = !cover.course->clock.loop && sinew_course_ends_reached(cover.course, cover.play->motion, now) > 0;
    if (!fresh && !over)
        return false;
    actor->steering->state.weight = 1;
    sinew_actor_stop_layer(room, command, actor, actor->steering->plan->settings.layer, takeover_fade);
    return true;
}

static bool release(sinew_room *room, sinew_actor *actor, const sinew_command *command, sinew_error *err) {
    for (const sinew_param *row = sinew_steer_params + 1; row->key; row++) {
        if (strcmp(row->key, "release") != 0 && sinew_command_has(command, row->key))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give \"release\" without \"%s\"", row->key);
    }
    sinew_steering_free(actor->steering);
    actor->steering = NULL;
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

static bool same_order(const sinew_order *a, const sinew_order *b) {
    if (!a->active || !b->active)
        return a->active == b->active;
    return a->kind == b->kind && a->speed == b->speed && sinew_distance(a->vector, b->vector) == 0;
}

static bool steer(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_steer_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (actor && args->release)
        return release(room, actor, command, err);
    bool first = actor && !actor->steering;
    bool changed = false;
    if (!actor || !check(actor, command, err) || !change_settings(room, actor, command, &changed, err))
        return false;

    /* At the start of a scene there is nothing to fade in from. */
    if (first && sinew_room_time(room) == 0)
        actor->steering->state.weight = 1;
    sinew_order before = actor->steering->state.order;
    bool fresh = change_orders(room, actor, command);
    bool announced = take_layer(room, actor, command, first || fresh);
    if (!announced && (changed || !same_order(&before, &actor->steering->state.order)))
        sinew_watch_actor(room, actor, first ? SINEW_CHANGED : SINEW_MOVED);
    return true;
}

const sinew_room_method sinew_steering_methods[] = {
    {{"actor.steer",
      "Has an actor walk or run by a velocity, to a point, or along a route. Settings stay until they are given again, "
      "and null puts one back to its default.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(sinew_steer)},
     steer,
     .ignores_poses = true,
     .amends = true},
    {{0}},
};
