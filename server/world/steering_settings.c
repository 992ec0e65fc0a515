/* An actor's steering from its settings, and back. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/steering.h"

static bool choose_gaits(const sinew_actor *actor, sinew_steer_settings *settings, sinew_gait_choice *choice,
                         sinew_error *err) {
    static const char *const keys[] = {"idle", "walk", "run"};
    sinew_ref *clips[] = {&settings->idle, &settings->walk, &settings->run};
    *choice = (sinew_gait_choice){.speeds = {0, settings->walk_speed, settings->run_speed}};
    for (int kind = 0; kind < SINEW_GAIT_KINDS; kind++) {
        if (sinew_ref_given(clips[kind]) && !sinew_actor_resolve_clip(actor, clips[kind], err))
            return sinew_fail_in(err, "parameter \"%s\"", keys[kind]);
        choice->clips[kind] = clips[kind]->index;
    }
    return true;
}

static void release_plan(sinew_steer_plan *plan) {
    if (!sinew_share_release(&plan->share))
        return;
    cJSON_Delete(plan->given);
    free(plan);
}

static sinew_steer_plan *make_plan(const sinew_room *room, const sinew_actor *actor, const cJSON *given,
                                   sinew_error *err) {
    sinew_steer_plan *plan = sinew_alloc(1, sizeof *plan);
    plan->given = cJSON_Duplicate(given, true);
    sinew_steer_args args;
    sinew_gait_choice choice;
    if (sinew_params_read(sinew_steer_settings_params(), NULL, plan->given, &args, err) &&
        choose_gaits(actor, &args.settings, &choice, err) &&
        sinew_gaits_measure(&room->commons->gaits, actor->pose.rig, &choice, &plan->gaits, err)) {
        plan->settings = args.settings;
        plan->forward = (sinew_vec){sin(plan->gaits.facing), 0, cos(plan->gaits.facing)};
        plan->steepest = tan(args.settings.max_slope);
        return plan;
    }
    release_plan(plan);
    return NULL;
}

static sinew_steer_plan *get_plan(const sinew_room *room, const sinew_actor *actor, const cJSON *json,
                                  sinew_error *err) {
    cJSON *given = sinew_params_tidy(sinew_params_find(sinew_steer_params, "loop"), json);
    sinew_buffer key = sinew_commons_key("steering", actor->pose.rig, given);
    sinew_steer_plan *plan = sinew_share_find(&room->commons->things, key.data);
    if (!plan) {
        plan = make_plan(room, actor, given, err);
        if (plan)
            sinew_share_offer(&plan->share, &room->commons->things, key.data);
    }
    sinew_buffer_free(&key);
    cJSON_Delete(given);
    return plan;
}

static sinew_steering *with_route(int length) {
    sinew_steering *steering = sinew_alloc(1, sizeof *steering + (size_t)length * sizeof *steering->route);
    steering->route_length = length;
    return steering;
}

static const sinew_param *waypoint_row(void) {
    return sinew_params_find(sinew_steer_params, "route")->inner;
}

sinew_steering *sinew_steering_new(const sinew_room *room, const sinew_actor *actor, const cJSON *json,
                                   sinew_error *err) {
    sinew_steer_args args;
    bool read = sinew_params_read(sinew_steer_settings_params(), sinew_any_params, json, &args, err);
    sinew_steer_plan *plan = read ? get_plan(room, actor, json, err) : NULL;
    if (!plan)
        return NULL;
    const cJSON *route = args.settings.route;
    sinew_steering *steering = with_route(cJSON_GetArraySize(route));
    steering->plan = plan;
    steering->speed = args.settings.speed;
    steering->has_route = route != NULL;
    sinew_waypoint *point = steering->route;
    for (const cJSON *item = route ? route->child : NULL; item; item = item->next, point++) {
        sinew_param_read_item(waypoint_row(), item, point);
        point->bare = !cJSON_IsObject(item);
    }
    sinew_steering_set_phase(steering, actor->pose.rig, args.settings.phase);
    return steering;
}

sinew_steering *sinew_steering_like(const sinew_steering *model, int route_length) {
    sinew_steering *steering = with_route(route_length);
    sinew_share_hold(&model->plan->share);
    steering->plan = model->plan;
    steering->speed = model->speed;
    steering->has_route = model->has_route || route_length > 0;
    return steering;
}

void sinew_steering_free(sinew_steering *steering) {
    if (steering)
        release_plan(steering->plan);
    free(steering);
}

static cJSON *write_waypoint(const sinew_waypoint *point) {
    cJSON *to = cJSON_CreateDoubleArray(point->to, 3);
    if (point->bare)
        return to;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "to", to);
    if (point->pause > 0)
        cJSON_AddNumberToObject(json, "pause", point->pause);
    if (point->speed > 0)
        cJSON_AddNumberToObject(json, "speed", point->speed);
    return json;
}

cJSON *sinew_steering_settings(const sinew_steering *steering) {
    cJSON *json = cJSON_CreateObject();
    if (steering->speed > 0)
        cJSON_AddNumberToObject(json, "speed", steering->speed);
    cJSON *route = steering->has_route ? cJSON_AddArrayToObject(json, "route") : NULL;
    for (int i = 0; i < steering->route_length; i++)
        cJSON_AddItemToArray(route, write_waypoint(&steering->route[i]));
    if (steering->phase > 0)
        cJSON_AddNumberToObject(json, "phase", steering->phase);
    for (const cJSON *setting = steering->plan->given->child; setting; setting = setting->next)
        cJSON_AddItemToObject(json, setting->string, cJSON_Duplicate(setting, true));
    return json;
}

void sinew_steering_set_phase(sinew_steering *steering, const sinew_rig *rig, double phase) {
    int idle = steering->plan->gaits.idle;
    steering->phase = phase;
    steering->state.footing.phase = phase;
    steering->state.footing.idle_time = idle >= 0 ? phase * rig->clips[idle].duration : 0;
}

static bool has_same_route(const sinew_steering *a, const sinew_steering *b) {
    bool same = a->route_length == b->route_length;
    for (int i = 0; same && i < a->route_length; i++) {
        same = sinew_distance(a->route[i].to, b->route[i].to) == 0 && a->route[i].pause == b->route[i].pause &&
               a->route[i].speed == b->route[i].speed;
    }
    return same;
}

void sinew_steering_inherit(sinew_steering *steering, const sinew_steering *old) {
    steering->state = old->state;
    if (!has_same_route(steering, old))
        steering->state.next = 0;
}
