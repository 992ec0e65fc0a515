/* The parameters of actor.spawn. */
#include "server/world/crowd.h"

#define FIELD(name) SINEW_FIELD(sinew_spawn_place, name)
static const sinew_param place_params[] = {
    {FIELD(position), SINEW_VEC3, SINEW_REQUIRED, "In the layout. It may stand alone, in place of the object.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "In the layout."},
    {FIELD(data), SINEW_JSON, SINEW_OPTIONAL, "This actor's own.", .max = SINEW_DATA_DEPTH},
    {0},
};
#undef FIELD
static const sinew_param place_row = {.type = SINEW_OBJECT, .inner = place_params, .shorthand = true};
static const sinew_param data_row = {.type = SINEW_JSON, .max = SINEW_DATA_DEPTH};

#define FIELD(name) SINEW_FIELD(sinew_variety, name)
static const sinew_param variety_params[] = {
    {FIELD(phase), SINEW_NUMBER, SINEW_DEFAULTED, "Over how much their looping clips are spread. 0 keeps them in step.",
     "cycles", 1, .max = 1},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED,
     "The share by which one's clips, velocity and steering may be faster or slower.", .max = 0.9},
    {FIELD(heading), SINEW_NUMBER, SINEW_DEFAULTED, "How far one may be turned either way, about +Y.", "rad",
     .max = 3.2},
    {FIELD(scale), SINEW_NUMBER, SINEW_DEFAULTED, "The share by which one may be larger or smaller.", .max = 0.9},
    {FIELD(data), SINEW_LIST, SINEW_OPTIONAL, "Values of `data`, which they take in turn.", .min = 1,
     .max = SINEW_MAX_ACTORS, .inner = &data_row},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_wander, name)
static const sinew_param wander_params[] = {
    {FIELD(radius), SINEW_NUMBER, SINEW_DEFAULTED, "How far from its place it may go.", "m", 4, .min = 1e-3,
     .max = 1e6},
    {FIELD(points), SINEW_INT, SINEW_DEFAULTED, "Of its route.", .fallback = 5, .min = 2, .max = 64},
    {FIELD(pause), SINEW_NUMBER, SINEW_DEFAULTED, "It stops once in each round, for up to this long.", "s", .max = 1e6},
    {0},
};
#undef FIELD

static const char *const layouts[] = {"grid", "scatter", NULL};

#define FIELD(name) SINEW_FIELD(sinew_spawn_args, name)
const sinew_param sinew_spawn_params[] = {
    {FIELD(group), SINEW_NAME, SINEW_REQUIRED,
     "The actors are called `GROUP.0`, `GROUP.1` and so on, by the lowest numbers that are free."},
    {FIELD(count), SINEW_INT, SINEW_OPTIONAL, "How many, unless `places` says.", .min = 1, .max = SINEW_MAX_ACTORS},
    {FIELD(like), SINEW_NAME, SINEW_OPTIONAL, "An actor to copy, in place of `rig` and all after it."},
    {FIELD(owned), SINEW_BOOL, SINEW_DEFAULTED, "Only this connection may change the actors, which leave with it."},
    {FIELD(position), SINEW_VEC3, SINEW_DEFAULTED, "The middle of the layout, in the room.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "Turns the layout, and the actors with it."},
    {FIELD(layout), SINEW_CHOICE, SINEW_DEFAULTED, "Rows and columns, or a disc.", .choices = layouts},
    {FIELD(spacing), SINEW_NUMBER, SINEW_DEFAULTED,
     "Each has a square of this side to itself, on average if they are scattered.", "m", 1.5, .max = 1e6},
    {FIELD(columns), SINEW_INT, SINEW_OPTIONAL, "Of a grid. By default it is square.", .min = 1,
     .max = SINEW_MAX_ACTORS},
    {FIELD(places), SINEW_LIST, SINEW_OPTIONAL, "One for each actor, instead of a grid or a disc.", .min = 1,
     .max = SINEW_MAX_ACTORS, .inner = &place_row},
    {FIELD(on_ground), SINEW_BOOL, SINEW_OPTIONAL,
     "Stands each on top of the room's ground. By default true, except with `places`."},
    {FIELD(seed), SINEW_INT, SINEW_DEFAULTED, "Each gives another crowd.", .fallback = 1, .max = 1e9},
    {FIELD(vary), SINEW_OBJECT, SINEW_DEFAULTED, "How they differ.", .inner = variety_params},
    {FIELD(wander), SINEW_OBJECT, SINEW_OPTIONAL, "Steers each along a looping route of its own, round its place.",
     .inner = wander_params},
    {FIELD(rig), SINEW_NAME, SINEW_OPTIONAL, "Their rig, by name or hash. It may not be a robot.", .names = "rig"},
    {FIELD(targets), SINEW_LIST, SINEW_OPTIONAL,
     "Each as in a scene. Every actor gets its own of one that is attached to the actor `{actor}`, or whose name "
     "starts with `{actor}/`.",
     .max = 1024, .inner = &sinew_any_item},
    {FIELD(scale), SINEW_NUMBER, SINEW_OPTIONAL, "By default the rig's `units`.", .min = 1e-6, .max = 1e6},
    {FIELD(skinning), SINEW_CHOICE, SINEW_DEFAULTED, "How their vertices follow their bones.",
     .choices = sinew_skinning_names},
    {FIELD(data), SINEW_JSON, SINEW_OPTIONAL, "As for actor.add.", .max = SINEW_DATA_DEPTH},
    {FIELD(rig_solvers), SINEW_BOOL, SINEW_DEFAULTED, "Likewise.", .fallback = 1},
    {FIELD(velocity), SINEW_VEC3, SINEW_OPTIONAL, "As for actor.set, but turned as each actor is.", "m/s"},
    {FIELD(steer), SINEW_JSON, SINEW_OPTIONAL, "As for actor.steer."},
    {FIELD(layers), SINEW_LIST, SINEW_OPTIONAL, "Each as for actor.play, but `notify` is false by default.",
     .max = SINEW_MAX_LAYERS, .inner = &sinew_any_item},
    {FIELD(bones), SINEW_LIST, SINEW_OPTIONAL, "Each as for bone.set.", .max = SINEW_MAX_BONES,
     .inner = &sinew_any_item},
    {FIELD(morphs), SINEW_MAP, SINEW_OPTIONAL, "As for morph.set.", .inner = &sinew_morph_weight_param},
    {FIELD(solvers), SINEW_LIST, SINEW_OPTIONAL, "Each as for solver.add, in running order.", .max = SINEW_MAX_SOLVERS,
     .inner = &sinew_any_item},
    {0},
};
#undef FIELD
