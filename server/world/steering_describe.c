/* Steering as clients and scene files have it. */
#include "server/world/describe.h"
#include "server/world/steering.h"

static const char *status_of(const sinew_actor *actor, double time) {
    const sinew_steering *steering = actor->steering;
    const sinew_steer_state *state = &steering->state;
    if (state->order.active)
        return state->order.kind == SINEW_ORDER_POINT ? "to" : "velocity";
    bool routed = state->next < steering->route_length || (steering->plan->settings.loop && steering->route_length > 1);
    if (!routed)
        return "idle";
    return sinew_steering_cover(actor, time).play ? "held" : "route";
}

static void add_order(const sinew_order *order, cJSON *json) {
    if (!order->active)
        return;
    cJSON_AddItemToObject(json, order->kind == SINEW_ORDER_POINT ? "to" : "velocity",
                          cJSON_CreateDoubleArray(order->vector, 3));
    if (order->speed > 0)
        cJSON_AddNumberToObject(json, "speed", order->speed);
}

static cJSON *describe_gaits(const sinew_actor *actor) {
    const sinew_gaits *gaits = &actor->steering->plan->gaits;
    cJSON *list = cJSON_CreateArray();
    for (int i = gaits->idle >= 0 ? -1 : 0; i < gaits->count; i++) {
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(list, json);
        cJSON_AddStringToObject(json, "clip", actor->pose.rig->clips[i < 0 ? gaits->idle : gaits->gaits[i].clip].name);
        cJSON_AddNumberToObject(json, "speed", i < 0 ? 0 : gaits->gaits[i].speed * actor->placement.scale);
    }
    return list;
}

cJSON *sinew_steering_describe(const sinew_actor *actor, double time) {
    const sinew_steering *steering = actor->steering;
    if (!steering)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "status", status_of(actor, time));
    add_order(&steering->state.order, json);
    cJSON_AddItemToObject(json, "gaits", describe_gaits(actor));
    cJSON_AddItemToObject(json, "settings", sinew_steering_settings(steering));
    return json;
}

/* A wished velocity is about to end, and a point that interrupts a route is no part of the room's make-up. */
cJSON *sinew_steering_export(const sinew_actor *actor) {
    const sinew_steering *steering = actor->steering;
    if (!steering)
        return NULL;
    cJSON *json = sinew_steering_settings(steering);
    if (steering->route_length == 0 && steering->state.order.kind == SINEW_ORDER_POINT)
        add_order(&steering->state.order, json);
    return json;
}

void sinew_steering_announce(sinew_room *room, const sinew_actor *actor) {
    sinew_steer_event *event = actor->steering ? &actor->steering->event : NULL;
    if (!event || !event->name)
        return;
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "actor", actor->name);
    cJSON_AddItemToObject(params, "to", cJSON_CreateDoubleArray(event->to, 3));
    cJSON_AddItemToObject(params, "waypoint", sinew_index_or_null(event->waypoint));
    cJSON_AddItemToObject(params, "position", cJSON_CreateDoubleArray(actor->placement.position, 3));
    cJSON_AddNumberToObject(params, "time", sinew_room_time(room));
    sinew_watch_notify(room, event->name, params);
    event->name = NULL;
}
