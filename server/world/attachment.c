#include "server/world/attachment.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/actor.h"

static const sinew_param home_params[] = {
    {SINEW_FIELD(sinew_home, position), SINEW_VEC3, SINEW_REQUIRED, "In the room.", "m"},
    {SINEW_FIELD(sinew_home, rotation), SINEW_QUAT, SINEW_DEFAULTED, "In the room."},
    {0},
};

#define FIELD(name) SINEW_FIELD(sinew_attach_args, name)
const sinew_param sinew_attach_params[] = {
    {FIELD(actor), SINEW_NAME, SINEW_REQUIRED, "The actor that is carried."},
    {FIELD(frame), SINEW_OBJECT, SINEW_REQUIRED, "What carries it.", .inner = sinew_anchor_params},
    {FIELD(position), SINEW_VEC3, SINEW_DEFAULTED, "In `frame`.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "In `frame`."},
    {FIELD(in_place), SINEW_BOOL, SINEW_DEFAULTED, "Take it up where it is now, instead of by those two."},
    {FIELD(home), SINEW_OBJECT, SINEW_OPTIONAL, "Where it goes if its carrier leaves. By default it stays where it is.",
     .inner = home_params},
    {0},
};
#undef FIELD

/* The longest line of props on props that starts with `actor`. */
static int height_of(const sinew_actor *actor) {
    int height = 0;
    for (size_t i = 0; i < actor->props.count; i++) {
        int above = height_of(actor->props.items[i]);
        height = above > height ? above : height;
    }
    return height + 1;
}

static bool check_carrier(const sinew_actor *prop, const sinew_actor *carrier, sinew_error *err) {
    if (carrier == prop)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "attaching actor \"%s\" to itself would make a loop",
                          prop->name);
    int depth = height_of(prop);
    for (const sinew_actor *below = carrier->attachment.frame.actor; below; below = below->attachment.frame.actor) {
        if (below == prop)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                              "attaching actor \"%s\" to \"%s\" would make a loop, as it carries that actor",
                              prop->name, carrier->name);
        depth++;
    }
    return depth <= SINEW_MAX_PROP_DEPTH ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "the limit of props on props is %d deep", SINEW_MAX_PROP_DEPTH);
}

bool sinew_attachment_plan(const sinew_stage *stage, const sinew_actor *prop, const sinew_attach_args *args,
                           const cJSON *json, sinew_attachment *attachment, sinew_error *err) {
    if (!sinew_anchor_resolve(stage, args->frame, &attachment->frame, err) ||
        !check_carrier(prop, attachment->frame.actor, err))
        return false;
    sinew_seat *seat = &attachment->seat;
    memcpy(seat->position, args->position, sizeof args->position);
    memcpy(seat->rotation, args->rotation, sizeof args->rotation);
    seat->has_home = sinew_params_has(json, "home");
    seat->home = args->home;
    if (args->in_place) {
        sinew_placement frame = sinew_anchor_in_room(attachment->frame);
        sinew_placement_point_in(&frame, prop->placement.position, seat->position);
        sinew_placement_rotation_in(&frame, prop->placement.rotation, seat->rotation);
        sinew_rotation_normalise(seat->rotation);
    }
    return true;
}

void sinew_attachment_set(sinew_actor *prop, const sinew_attachment *attachment) {
    if (prop->attachment.frame.actor)
        sinew_list_remove(&prop->attachment.frame.actor->props, prop);
    free(prop->attachment.seat);
    prop->attachment = (sinew_kept_attachment){attachment->frame};
    if (!attachment->frame.actor)
        return;
    prop->attachment.seat = sinew_alloc(1, sizeof(sinew_seat));
    *prop->attachment.seat = attachment->seat;
    sinew_list_add(&attachment->frame.actor->props, prop);
}

void sinew_attachment_let_go(sinew_actor *prop) {
    if (prop->attachment.seat->has_home) {
        sinew_placement home = prop->placement;
        memcpy(home.position, prop->attachment.seat->home.position, sizeof home.position);
        memcpy(home.rotation, prop->attachment.seat->home.rotation, sizeof home.rotation);
        sinew_actor_teleport(prop, home);
    }
    sinew_attachment_set(prop, &(sinew_attachment){0});
}

sinew_placement sinew_attachment_place(const sinew_actor *prop) {
    return sinew_attachment_place_on(prop, sinew_anchor_in_room(prop->attachment.frame));
}

sinew_placement sinew_attachment_place_on(const sinew_actor *prop, sinew_placement frame) {
    sinew_placement placement = {.scale = prop->placement.scale};
    sinew_placement_point_out(&frame, prop->attachment.seat->position, placement.position);
    sinew_placement_rotation_out(&frame, prop->attachment.seat->rotation, placement.rotation);
    sinew_rotation_normalise(placement.rotation);
    return placement;
}

cJSON *sinew_attachment_describe(const sinew_actor *prop) {
    if (!prop->attachment.frame.actor)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "frame", sinew_anchor_describe(prop->attachment.frame));
    cJSON_AddItemToObject(json, "position", cJSON_CreateDoubleArray(prop->attachment.seat->position, 3));
    cJSON_AddItemToObject(json, "rotation", cJSON_CreateDoubleArray(prop->attachment.seat->rotation, 4));
    if (prop->attachment.seat->has_home)
        sinew_params_write(home_params, &prop->attachment.seat->home, cJSON_AddObjectToObject(json, "home"));
    return json;
}

bool sinew_attachment_check_free(const sinew_actor *actor, sinew_error *err) {
    if (!actor->attachment.frame.actor)
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "actor \"%s\" is attached to \"%s\": detach it, or attach it anew",
                      actor->name, actor->attachment.frame.actor->name);
}
