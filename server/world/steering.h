/* What actor.steer gives an actor: settings that last, a route that stands, one order at a time that interrupts the
 * route, and the motion that comes of them. Unlike a layer, it is no function of the room's time: it is travel. */
#pragma once

#include "server/anim/doubles.h"
#include "server/anim/gaits.h"
#include "server/world/actor.h"

typedef struct sinew_steer_settings {
    const cJSON *route;
    bool loop;
    double resume;
    double timeout;
    double acceleration;
    double braking;
    double turn_rate;
    double step_height;
    double max_slope;
    double stair_speed;
    double radius;
    bool animate;
    int layer;
    sinew_ref idle;
    sinew_ref walk;
    sinew_ref run;
    double walk_speed;
    double run_speed;
    double speed; /* along the route; 0 for a walk */
    double phase;
} sinew_steer_settings;

typedef struct sinew_steer_args {
    const char *actor;
    double velocity[3];
    double to[3];
    bool release;
    sinew_steer_settings settings;
} sinew_steer_args;
extern const sinew_param sinew_steer_params[];

/* The last rows of that table, which fill `settings`. */
const sinew_param *sinew_steer_settings_params(void);

typedef struct sinew_waypoint {
    double to[3];
    double pause;
    double speed; /* 0 for the route's */
    bool bare;    /* it was given as the point alone */
} sinew_waypoint;

typedef enum sinew_order_kind {
    SINEW_ORDER_NONE,
    SINEW_ORDER_VELOCITY,
    SINEW_ORDER_POINT,
} sinew_order_kind;

/* It is kept after its end, to tell a new one from the same again. */
typedef struct sinew_order {
    int kind;
    bool active;
    bool timed;       /* a timed call gave it */
    double vector[3]; /* the velocity or the point */
    double speed;     /* to a point; 0 for a walk */
    double since;     /* the room's time at its latest call */
} sinew_order;

/* All that changes by itself. */
typedef struct sinew_steer_state {
    sinew_order order;
    int next;    /* the point of the route that it is bound for; past the last once that is over */
    double wait; /* seconds until the route goes on */

    double speed; /* m/s, the way that it faces */
    double spin;  /* rad/s about +Y */
    double rise;  /* m/s */
    double stuck; /* seconds against a wall since it was last `nearest` to its point */
    double nearest;

    double weight; /* of the gaits, against the layers below */
    sinew_gait_place footing;
} sinew_steer_state;

/* The end of a walk, until the watchers are told. */
typedef struct sinew_steer_event {
    const char *name; /* of the notification, or NULL */
    double to[3];
    int waypoint; /* or -1 for an order's point */
} sinew_steer_event;

/* All settings but `route`, `speed` and `phase`, which tell the actors of a crowd apart. A room has one of each. */
typedef struct sinew_steer_plan {
    sinew_share share;
    sinew_steer_settings settings; /* borrows from `given` */
    sinew_gaits gaits;
    sinew_vec forward; /* the way that the gaits go, in model space */
    double steepest;   /* `max_slope`, as the rise in a metre */
    cJSON *given;      /* owned; tidied */
} sinew_steer_plan;

/* One block, with its route. */
struct sinew_steering {
    sinew_steer_event event;
    double phase;
    sinew_steer_state state;
    sinew_steer_plan *plan; /* held */
    double speed;           /* along the route; 0 for a walk */
    bool has_route;         /* even an empty one */
    int route_length;
    sinew_waypoint route[];
};

/* Settings that depend on the actor's size, in metres and seconds. */
typedef struct sinew_steer_build {
    double stature; /* against a human's */
    double walk;    /* the speed of a point or a route that gives none */
    double stair_speed;
    double acceleration;
    double braking;
    double step_height;
    double radius;
} sinew_steer_build;

/* At rest, with the settings that `json` has. */
sinew_steering *sinew_steering_new(const sinew_room *room, const sinew_actor *actor, const cJSON *json,
                                   sinew_error *err);
/* At rest, with the settings of `model` and room for a route of that length, which the caller fills. */
sinew_steering *sinew_steering_like(const sinew_steering *model, int route_length);
/* Takes NULL too. */
void sinew_steering_free(sinew_steering *steering);

/* As parameters of actor.steer, tidied. The caller frees them. */
cJSON *sinew_steering_settings(const sinew_steering *steering);

/* Sets `phase`, and puts the clips there. */
void sinew_steering_set_phase(sinew_steering *steering, const sinew_rig *rig, double phase);

/* Takes on the motion of the steering that it replaces, and its place on the route if that is the same. */
void sinew_steering_inherit(sinew_steering *steering, const sinew_steering *old);

/* The rest are for an actor that has steering, unless they say otherwise. */
sinew_steer_build sinew_steering_build(const sinew_actor *actor);

/* The play that hides the gaits at `time`: one over the whole body, on their layer. Its `play` is NULL if none does. */
sinew_showing sinew_steering_cover(const sinew_actor *actor, double time);

/* Ends the order, if there is one, and has the route wait. */
void sinew_steering_end_order(sinew_steering *steering);

/* Moves the actor, for the step that ends at `time`. Allocates nothing. */
void sinew_steering_step(sinew_room *room, sinew_actor *actor, double time);

/* As sinew_layers_play, with the gaits just under their layer. */
void sinew_steering_play(const sinew_actor *actor, double time, sinew_pose *pose, sinew_group *spares);

/* For a seek: it stands where it is, as if it had never moved. */
void sinew_steering_halt(sinew_room *room, sinew_actor *actor, double time);

/* For all of a room's actors. The first ends the orders of timed calls, as those are taken back. The second is for a
 * timeline that has looped back by `seconds`. */
void sinew_steering_rewind(sinew_room *room);
void sinew_steering_carry_over(sinew_room *room, double seconds);

/* For any actor: tells the watchers if the last step ended a walk. */
void sinew_steering_announce(sinew_room *room, const sinew_actor *actor);

/* These take any actor, and the caller frees their results. With no steering the first gives null, the second NULL. */
cJSON *sinew_steering_describe(const sinew_actor *actor, double time);
cJSON *sinew_steering_export(const sinew_actor *actor);

/* Of a sinew_steer_state, in saved state. */
extern const sinew_param sinew_steer_state_params[];
