#include "server/world/crowd_layout.h"

#include "server/geometry/ground.h"

static const double golden_angle = 2.399963229728653; /* radians */
static const double jitter_share = 0.25;              /* of the spacing, by which a scattered actor is off the spiral */
static const double trace_height = 1000;              /* m above the layout, from which the ground is looked for */
static const double furthest = 1e9;                   /* m; the most that a parameter may be */

/* What a random number is for. Each point of a route takes two, from the last on. */
enum {
    LUCK_X,
    LUCK_Z,
    LUCK_HEADING,
    LUCK_SCALE,
    LUCK_PHASE,
    LUCK_PACE,
    LUCK_BEARING,
    LUCK_WAY,
    LUCK_STOP,
    LUCK_PAUSE,
    LUCK_POINTS,
};

/* From 0 to below 1, by the finaliser of SplitMix64. */
static double luck(const sinew_spawn_args *args, sinew_recruit recruit, int purpose) {
    uint64_t bits = (uint64_t)args->seed << 32 | (uint64_t)recruit.number << 10 | (uint64_t)purpose;
    bits = (bits + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return ldexp((double)((bits ^ bits >> 31) >> 11), -53);
}

/* From -1 to 1. */
static double sway(const sinew_spawn_args *args, sinew_recruit recruit, int purpose) {
    return 2 * luck(args, recruit, purpose) - 1;
}

/* Rows run along X, and follow one another toward -Z. */
static sinew_vec on_grid(const sinew_spawn_args *args, int count, int index) {
    int columns = args->columns > 0 ? args->columns : (int)ceil(sqrt(count));
    columns = columns < count ? columns : count;
    int rows = (count - 1) / columns + 1;
    int row = index / columns;
    return sinew_vec_scale((sinew_vec){index % columns - (columns - 1) / 2.0, 0, (rows - 1) / 2.0 - row},
                           args->spacing);
}

/* A sunflower's spiral fills a disc evenly at any count, and keeps all apart. */
static sinew_vec scattered(const sinew_spawn_args *args, sinew_recruit recruit) {
    double radius = sqrt((recruit.number + 0.5) / M_PI);
    double angle = recruit.number * golden_angle;
    sinew_vec jitter = {sway(args, recruit, LUCK_X), 0, sway(args, recruit, LUCK_Z)};
    sinew_vec spot = {radius * sin(angle), 0, radius * cos(angle)};
    return sinew_vec_scale(sinew_vec_step(spot, sinew_vec_at_most(jitter, 1), jitter_share), args->spacing);
}

static sinew_spawn_place find_place(const sinew_spawn_args *args, int count, sinew_recruit recruit) {
    sinew_spawn_place place = {.rotation = {0, 0, 0, 1}};
    if (recruit.place)
        sinew_param_read_item(sinew_params_find(sinew_spawn_params, "places")->inner, recruit.place, &place);
    else
        sinew_vec_store(args->layout == SINEW_LAYOUT_GRID ? on_grid(args, count, recruit.index)
                                                          : scattered(args, recruit),
                        place.position);
    return place;
}

static void drop_to_ground(const sinew_room *room, double position[3]) {
    sinew_ground_hit hit;
    const double from[3] = {position[0], position[1] + trace_height, position[2]};
    if (sinew_ground_trace(sinew_scenery_surroundings(&room->stage.scenery).ground, from, 2 * trace_height, &hit))
        position[1] = hit.point[1];
}

static void keep_in_range(double position[3]) {
    for (int axis = 0; axis < 3; axis++)
        position[axis] = sinew_clamp(position[axis], -furthest, furthest);
}

sinew_traits sinew_crowd_traits(const sinew_room *room, const sinew_command *command, const sinew_actor *model,
                                int count, sinew_recruit recruit) {
    const sinew_spawn_args *args = command->args;
    const sinew_variety *vary = &args->vary;
    sinew_spawn_place place = find_place(args, count, recruit);
    sinew_traits traits = {
        .phase = vary->phase * luck(args, recruit, LUCK_PHASE),
        .pace = 1 + vary->speed * sway(args, recruit, LUCK_PACE),
        .data = place.data ? place.data : recruit.data,
    };
    sinew_placement *placement = &traits.placement;
    sinew_quat turn = sinew_quat_of(args->rotation);
    sinew_vec offset = sinew_quat_rotate(turn, sinew_vec_of(place.position));
    sinew_vec_store(sinew_vec_add(sinew_vec_of(args->position), offset), placement->position);
    keep_in_range(placement->position);
    if (sinew_command_has(command, "on_ground") ? args->on_ground : !args->places)
        drop_to_ground(room, placement->position);

    sinew_quat heading = sinew_quat_about(SINEW_Y, vary->heading * sway(args, recruit, LUCK_HEADING));
    sinew_quat_store(sinew_quat_mul(heading, sinew_quat_mul(turn, sinew_quat_of(place.rotation))), placement->rotation);
    sinew_rotation_normalise(placement->rotation);
    placement->scale =
        sinew_clamp(model->placement.scale * (1 + vary->scale * sway(args, recruit, LUCK_SCALE)), 1e-6, 1e6);
    return traits;
}

/* The points go round in order, either way, so that the path does not cross itself. */
void sinew_crowd_wander(const sinew_spawn_args *args, sinew_recruit recruit, const double centre[3],
                        sinew_waypoint *route) {
    const sinew_wander *wander = &args->wander;
    double first = 2 * M_PI * luck(args, recruit, LUCK_BEARING);
    double step = copysign(2 * M_PI / wander->points, sway(args, recruit, LUCK_WAY));
    for (int i = 0; i < wander->points; i++) {
        double angle = first + step * (i + 0.25 * sway(args, recruit, LUCK_POINTS + 2 * i));
        double reach = wander->radius * (1 - 0.4 * luck(args, recruit, LUCK_POINTS + 2 * i + 1));
        route[i] = (sinew_waypoint){{centre[0] + reach * sin(angle), 0, centre[2] + reach * cos(angle)}, .bare = true};
        keep_in_range(route[i].to);
    }
    sinew_waypoint *stop = &route[(int)(wander->points * luck(args, recruit, LUCK_STOP))];
    stop->pause = wander->pause * luck(args, recruit, LUCK_PAUSE);
    stop->bare = stop->pause == 0;
}
