/* The parameters of actor.steer, and the record of its motion in saved state. */
#include "server/world/state_format.h"
#include "server/world/steering.h"

enum {
    MAX_WAYPOINTS = 10000
};

#define SPEED_RANGE .min = 1e-6, .max = 1e6

#define FIELD(name) SINEW_FIELD(sinew_waypoint, name)
static const sinew_param waypoint_params[] = {
    {FIELD(to), SINEW_VEC3, SINEW_REQUIRED, "The point. It may stand alone, in place of the object.", "m"},
    {FIELD(pause), SINEW_NUMBER, SINEW_DEFAULTED, "How long to stand there. With none, it walks on through.", "s",
     .max = 1e6},
    {FIELD(speed), SINEW_NUMBER, SINEW_OPTIONAL, "On the way there. By default the route's.", "m/s", SPEED_RANGE},
    {0},
};
#undef FIELD
static const sinew_param waypoint_row = {.type = SINEW_OBJECT, .inner = waypoint_params, .shorthand = true};

#define FIELD(name) SINEW_FIELD(sinew_steer_args, name)
#define SETTING(name) #name, offsetof(sinew_steer_args, settings.name)
const sinew_param sinew_steer_params[] = {
    SINEW_ACTOR_ROW(sinew_steer_args),
    {FIELD(velocity), SINEW_VEC3, SINEW_OPTIONAL, "The wished velocity in the room, until `timeout`. Y is ignored.",
     "m/s", .min = -1e6, .max = 1e6},
    {FIELD(to), SINEW_VEC3, SINEW_OPTIONAL, "Or a point to go to, and stop at. Y is ignored.", "m"},
    {FIELD(release), SINEW_BOOL, SINEW_DEFAULTED, "Ends all steering of the actor, and forgets the settings."},
    {SETTING(speed), SINEW_NUMBER, SINEW_OPTIONAL,
     "For this call's velocity, point or route, or else the present one. By default a walk.", "m/s", .max = 1e6},
    {SETTING(route), SINEW_LIST, SINEW_OPTIONAL, "Points to go through whenever there is no velocity or point.",
     .max = MAX_WAYPOINTS, .inner = &waypoint_row},
    {SETTING(phase), SINEW_NUMBER, SINEW_DEFAULTED, "Where its clips start, at first and after a seek.", "cycles",
     .max = 1},
    {SETTING(loop), SINEW_BOOL, SINEW_DEFAULTED, "The route goes on from its last point to its first."},
    {SETTING(resume), SINEW_NUMBER, SINEW_DEFAULTED, "How long the route waits after a velocity or a point has ended.",
     "s", 3, .max = 1e6},
    {SETTING(timeout), SINEW_NUMBER, SINEW_DEFAULTED, "How long a velocity lasts after its call.", "s", 0.5,
     .min = 0.001, .max = 1e6},
    {SETTING(acceleration), SINEW_NUMBER, SINEW_OPTIONAL, "By default 5 at a human's size.", "m/s2", SPEED_RANGE},
    {SETTING(braking), SINEW_NUMBER, SINEW_OPTIONAL, "By default 1.5 times `acceleration`.", "m/s2", SPEED_RANGE},
    {SETTING(turn_rate), SINEW_NUMBER, SINEW_DEFAULTED, "The fastest that it turns.", "rad/s", 5, .min = 0.01,
     .max = 100},
    {SETTING(stair_speed), SINEW_NUMBER, SINEW_OPTIONAL,
     "The fastest that it takes stairs. By default 1.1 times its walk.", "m/s", .min = 0.001, .max = 1e6},
    {SETTING(step_height), SINEW_NUMBER, SINEW_OPTIONAL, "The highest step up. By default 0.35 at a human's size.", "m",
     .min = 0.001, .max = 1e6},
    {SETTING(max_slope), SINEW_NUMBER, SINEW_DEFAULTED, "The steepest way up.", "rad", 0.8, .max = 1.5},
    {SETTING(radius), SINEW_NUMBER, SINEW_OPTIONAL, "How far it keeps from walls. By default 0.25 at a human's size.",
     "m", .min = 0.001, .max = 1e6},
    {SETTING(animate), SINEW_BOOL, SINEW_DEFAULTED, "Otherwise it only moves, and the clips are the client's to play.",
     .fallback = true},
    {SETTING(layer), SINEW_INT, SINEW_DEFAULTED, "The layer of its clips.", .max = SINEW_MAX_LAYERS - 1},
    {SETTING(idle), SINEW_CLIP, SINEW_OPTIONAL, "The clip for standing. By default it is found by its name."},
    {SETTING(walk), SINEW_CLIP, SINEW_OPTIONAL, "Likewise for walking."},
    {SETTING(run), SINEW_CLIP, SINEW_OPTIONAL, "Likewise for running."},
    {SETTING(walk_speed), SINEW_NUMBER, SINEW_OPTIONAL,
     "How fast that clip goes, in the rig's units a second. By default it is measured.", SPEED_RANGE},
    {SETTING(run_speed), SINEW_NUMBER, SINEW_OPTIONAL, "Likewise.", SPEED_RANGE},
    {0},
};
#undef SETTING
#undef FIELD

const sinew_param *sinew_steer_settings_params(void) {
    return sinew_params_find(sinew_steer_params, "speed");
}

static const char *const order_kinds[] = {"none", "velocity", "point", NULL};

#define FIELD(name) SINEW_FIELD(sinew_order, name)
static const sinew_param order_params[] = {
    {FIELD(kind), SINEW_CHOICE, .choices = order_kinds},
    {FIELD(active), SINEW_BOOL},
    {FIELD(timed), SINEW_BOOL},
    {FIELD(vector), SINEW_VEC3},
    {FIELD(speed), SINEW_NUMBER, .max = 1e6},
    {FIELD(since), SINEW_NUMBER, SINEW_ANY_SIZE},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_gait_place, name)
static const sinew_param footing_params[] = {
    {FIELD(blend), SINEW_NUMBER, .max = SINEW_MAX_GAITS},
    {FIELD(phase), SINEW_NUMBER},
    {FIELD(idle_time), SINEW_NUMBER, SINEW_ANY_SIZE},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_steer_state, name)
const sinew_param sinew_steer_state_params[] = {
    {FIELD(order), SINEW_OBJECT, .inner = order_params},
    {FIELD(next), SINEW_INT, .max = MAX_WAYPOINTS},
    {FIELD(wait), SINEW_NUMBER},
    {FIELD(speed), SINEW_NUMBER, .max = 1e9},
    {FIELD(spin), SINEW_NUMBER},
    {FIELD(rise), SINEW_NUMBER, SINEW_ANY_SIZE},
    {FIELD(stuck), SINEW_NUMBER},
    {FIELD(nearest), SINEW_NUMBER, SINEW_ANY_SIZE},
    {FIELD(weight), SINEW_NUMBER, .max = 1},
    {FIELD(footing), SINEW_OBJECT, .inner = footing_params},
    {0},
};
#undef FIELD
