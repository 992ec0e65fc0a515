/* Props: actors that ride on another's bone. A prop is stepped right after its carrier, so it never lags. */
#pragma once

#include "server/world/anchor.h"

enum {
    SINEW_MAX_PROP_DEPTH = 32
};

/* Where a prop goes if its carrier leaves, in the room. */
typedef struct sinew_home {
    double position[3];
    double rotation[4];
} sinew_home;

typedef struct sinew_seat {
    double position[3]; /* in the attachment's frame */
    double rotation[4];
    bool has_home;
    sinew_home home;
} sinew_seat;

/* Zeroed, it is none. */
typedef struct sinew_attachment {
    sinew_anchor frame;
    sinew_seat seat;
} sinew_attachment;

/* The same as an actor keeps it. Few actors are props, so a seat has memory of its own. */
typedef struct sinew_kept_attachment {
    sinew_anchor frame;
    sinew_seat *seat; /* owned; NULL unless it is a prop */
} sinew_kept_attachment;

/* The parameters of actor.attach. Saved state and descriptions give an attachment by the rows after the first. */
typedef struct sinew_attach_args {
    const char *actor;
    sinew_anchor_args frame;
    double position[3];
    double rotation[4];
    bool in_place;
    sinew_home home;
} sinew_attach_args;
extern const sinew_param sinew_attach_params[];

/* Works out the attachment that `args`, as read from `json`, asks of `prop`. Fails on a loop, and changes nothing. */
bool sinew_attachment_plan(const sinew_stage *stage, const sinew_actor *prop, const sinew_attach_args *args,
                           const cJSON *json, sinew_attachment *attachment, sinew_error *err);

/* Gives `prop` a planned attachment, or a zeroed one. It does not move until it is placed. */
void sinew_attachment_set(sinew_actor *prop, const sinew_attachment *attachment);

/* For a prop whose carrier leaves: it goes home, or else stays where it is. */
void sinew_attachment_let_go(sinew_actor *prop);

/* Where its carrier's latest pose puts an attached actor, at its own scale. */
sinew_placement sinew_attachment_place(const sinew_actor *prop);

/* The same, if its frame were at `frame`. */
sinew_placement sinew_attachment_place_on(const sinew_actor *prop, sinew_placement frame);

/* null if it has none. The caller frees it. */
cJSON *sinew_attachment_describe(const sinew_actor *prop);

/* Fails if the actor is attached, and so cannot be moved by itself. */
bool sinew_attachment_check_free(const sinew_actor *actor, sinew_error *err);
