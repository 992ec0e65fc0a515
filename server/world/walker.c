#include "server/world/walker.h"

/* Radians a second: the stiffness of the spring that the body rides on. Softer smooths stairs more. */
static const double ride_rate = 14;

/* Halvings of the angle between two probes, to find where a wall ends. */
static const int wall_halvings = 8;

static const double most_hops = 8;
static const int most_stair_probes = 48;
static const double endless = 1e9;

static sinew_vec at_height(sinew_vec point, double height) {
    return (sinew_vec){point.x, height, point.z};
}

/* The floor under `from`. With none, that is at the height `otherwise`. */
static sinew_floor look_down(const sinew_walker *walker, sinew_vec from, double otherwise) {
    sinew_ground_hit hit;
    if (!sinew_ground_trace(walker->ground, (const double[]){from.x, from.y, from.z}, endless, &hit))
        return (sinew_floor){at_height(from, otherwise), .height = otherwise};
    sinew_vec slope = sinew_vec_scale(at_height(sinew_vec_of(hit.normal), 0), -1 / fmax(hit.normal[1], 1e-6));
    return (sinew_floor){sinew_vec_of(hit.point), slope, hit.point[1], true};
}

static bool is_solid_between(const sinew_walker *walker, sinew_vec from, sinew_vec to) {
    return sinew_ground_blocks(walker->ground, (const double[]){from.x, from.y, from.z},
                               (const double[]){to.x, to.y, to.z});
}

/* Metres between the probes for stairs, and by how much one must be off the slope to be a step. */
static double stair_spacing(const sinew_walker *walker) {
    return walker->height / 10;
}

static double least_step(const sinew_walker *walker) {
    return walker->height / 25;
}

/* A look for stairs goes a little past its reach. */
void sinew_walker_survey(sinew_walker *walker, sinew_vec position, double reach) {
    walker->surveyed = position;
    walker->survey_reach = reach + 5 * stair_spacing(walker);
    walker->relief = sinew_ground_survey(walker->ground, (const double[]){position.x, position.y, position.z},
                                         walker->survey_reach, stair_spacing(walker));
}

static bool is_surveyed(const sinew_walker *walker, const sinew_floor *from, double reach) {
    double left = walker->survey_reach - reach;
    return from->found && fabs(from->at.x - walker->surveyed.x) < left && fabs(from->at.z - walker->surveyed.z) < left;
}

/* Whether every move of that length is open. */
static bool is_gentle(const sinew_walker *walker, const sinew_floor *from, double length) {
    return walker->relief.slope < walker->steepest && walker->relief.slope * length < walker->step_height &&
           is_surveyed(walker, from, length);
}

static bool is_smooth(const sinew_walker *walker, const sinew_floor *from, double reach) {
    double spacing = stair_spacing(walker);
    return walker->relief.slope < 1 && walker->relief.bend * spacing < least_step(walker) &&
           is_surveyed(walker, from, reach + 4 * spacing);
}

sinew_floor sinew_walker_find_floor(const sinew_walker *walker, sinew_vec position) {
    double knee[3] = {position.x, position.y + walker->step_height, position.z};
    for (int i = 0; i < 32 && sinew_ground_contains(walker->ground, knee); i++)
        knee[1] += ldexp(walker->height / 8, i);
    sinew_floor under = look_down(walker, sinew_vec_of(knee), position.y);
    under.at.y = fmax(under.height, position.y);
    return under;
}

static bool is_steep_uphill(const sinew_walker *walker, const sinew_floor *place, sinew_vec way) {
    return sinew_vec_length(place->slope) > walker->steepest && sinew_vec_dot(place->slope, way) > 0;
}

/* One stride, which may have a slope and a step in it. */
static bool can_hop(const sinew_walker *walker, const sinew_floor *from, sinew_vec move, sinew_floor *to) {
    double most_by_slope = sinew_vec_length(move) * walker->steepest;
    sinew_vec above = sinew_vec_step(sinew_vec_add(from->at, move), SINEW_Y, walker->step_height + most_by_slope);
    *to = look_down(walker, above, from->at.y);
    double by_slope = fmax(sinew_vec_dot(from->slope, move), sinew_vec_dot(to->slope, move));
    double rise = to->height - from->at.y;
    if (rise > walker->step_height + sinew_clamp(by_slope, 0, most_by_slope))
        return false;
    /* A bevel or a stone is steep too, but only for a moment. */
    if (rise > 0 && is_steep_uphill(walker, to, move)) {
        sinew_vec further = sinew_vec_step(above, sinew_vec_unit(move), walker->radius / 2);
        sinew_floor beyond = look_down(walker, at_height(further, to->height + walker->height), to->height);
        if (is_steep_uphill(walker, &beyond, move))
            return false;
    }
    to->at.y = fmax(to->height, from->at.y);
    sinew_vec knee = sinew_vec_step(to->at, SINEW_Y, walker->step_height);
    return !is_solid_between(walker, sinew_vec_step(from->at, SINEW_Y, walker->step_height), knee) &&
           !is_solid_between(walker, knee, sinew_vec_step(to->at, SINEW_Y, walker->height));
}

static bool can_go_in_hops(const sinew_walker *walker, sinew_floor from, sinew_vec move, int hops) {
    for (int i = 0; i < hops; i++) {
        sinew_floor to;
        if (!can_hop(walker, &from, sinew_vec_scale(move, 1.0 / hops), &to))
            return false;
        from = to;
    }
    return true;
}

/* What is too high for one hop may be stairs. */
bool sinew_walker_can_move(const sinew_walker *walker, const sinew_floor *from, sinew_vec move) {
    double length = sinew_vec_length(move);
    if (!walker->ground || is_gentle(walker, from, length))
        return true;
    int hops = (int)fmin(round(2 * length / walker->radius), most_hops);
    return can_go_in_hops(walker, *from, move, 1) || (hops > 1 && can_go_in_hops(walker, *from, move, hops));
}

double sinew_walker_find_stairs(const sinew_walker *walker, const sinew_floor *from, sinew_vec way, double reach) {
    if (!walker->ground || is_smooth(walker, from, reach))
        return INFINITY;
    /* The look starts behind the body, which is on a flight until it has left its last step. */
    double spacing = stair_spacing(walker);
    double last_step = -INFINITY;
    sinew_vec start = sinew_vec_step(from->at, way, -4 * spacing);
    sinew_floor before = look_down(walker, sinew_vec_step(start, SINEW_Y, walker->height / 2), from->height);
    for (int i = -3; i < most_stair_probes && i * spacing < reach + 4 * spacing; i++) {
        sinew_vec above = at_height(sinew_vec_step(from->at, way, i * spacing), before.height + walker->height / 4);
        sinew_floor next = look_down(walker, above, before.height);
        double first = spacing * sinew_vec_dot(before.slope, way);
        double second = spacing * sinew_vec_dot(next.slope, way);
        double rise = next.height - before.height;
        before = next;
        if (fabs(rise - sinew_clamp(rise, fmin(first, second), fmax(first, second))) < least_step(walker))
            continue;
        if (i - last_step <= 4)
            return fmax(last_step - 1, 0) * spacing;
        last_step = i;
    }
    return INFINITY;
}

/* `probe` counts round the body, in the spacing of the probes. */
static sinew_vec direction_of(double probe) {
    double angle = probe * 2 * M_PI / SINEW_WALL_PROBES;
    return (sinew_vec){sin(angle), 0, cos(angle)};
}

static bool is_open(const sinew_walker *walker, const sinew_floor *from, double probe) {
    return sinew_walker_can_move(walker, from, sinew_vec_scale(direction_of(probe), walker->radius));
}

static double find_edge(const sinew_walker *walker, const sinew_floor *from, double open, double shut) {
    for (int i = 0; i < wall_halvings; i++) {
        double middle = (open + shut) / 2;
        if (is_open(walker, from, middle))
            open = middle;
        else
            shut = middle;
    }
    return (open + shut) / 2;
}

/* A ground tells only of what is above and below, so a wall is found as an arc of the body's rim that is shut. It
 * lies toward the arc's middle. */
sinew_walls sinew_walls_feel(const sinew_walker *walker, const sinew_floor *from) {
    sinew_walls walls = {0};
    if (!walker->ground || is_gentle(walker, from, walker->radius))
        return walls;
    bool open[SINEW_WALL_PROBES];
    for (int i = 0; i < SINEW_WALL_PROBES; i++)
        open[i] = is_open(walker, from, i);
    for (int before = 0; before < SINEW_WALL_PROBES; before++) {
        if (!open[before] || open[(before + 1) % SINEW_WALL_PROBES])
            continue;
        int after = before + 1;
        while (!open[after % SINEW_WALL_PROBES])
            after++;
        double first = find_edge(walker, from, before, before + 1);
        double last = find_edge(walker, from, after, after - 1);
        walls.toward[walls.count++] = direction_of((first + last) / 2);
    }
    return walls;
}

sinew_vec sinew_walls_slide(const sinew_walls *walls, sinew_vec move) {
    sinew_vec left = move;
    for (int i = 0; i < walls->count; i++) {
        if (sinew_vec_dot(left, walls->toward[i]) > 0)
            left = sinew_vec_across(left, walls->toward[i]);
    }
    /* In a corner, the way along one wall leads into the other. */
    for (int i = 0; i < walls->count; i++) {
        if (sinew_vec_dot(left, walls->toward[i]) > 0.05 * sinew_vec_length(left))
            return (sinew_vec){0};
    }
    return left;
}

/* A spring trails its goal by a fixed time, so the goal is the floor that far ahead, unless the body cannot get there
 * or would drop there. */
static double floor_ahead(const sinew_walker *walker, const sinew_floor *under, sinew_vec velocity) {
    sinew_vec move = sinew_vec_scale(velocity, 2 / ride_rate);
    double reach = walker->step_height + sinew_vec_length(move);
    sinew_vec above = sinew_vec_step(sinew_vec_add(under->at, move), SINEW_Y, reach);
    double floor = look_down(walker, above, under->height).height;
    bool usable = floor <= under->height ? floor > under->height - reach : sinew_walker_can_move(walker, under, move);
    return usable ? floor : under->height;
}

void sinew_walker_ride(const sinew_walker *walker, const sinew_floor *under, sinew_vec velocity, double dt,
                       double *height, double *rise) {
    if (!under->found) {
        *rise = 0;
        return;
    }
    double goal = floor_ahead(walker, under, velocity);
    double gap = *height - goal;
    double drift = *rise + ride_rate * gap;
    double decay = exp(-ride_rate * dt);
    double sprung = (*rise - ride_rate * drift * dt) * decay;
    double fallen = *rise - walker->gravity * dt;
    if (*height > under->height + walker->step_height && sprung < fallen) {
        *height += (*rise + fallen) / 2 * dt;
        *rise = fallen;
        return;
    }
    gap = (gap + drift * dt) * decay;
    bool settled = fabs(gap) + fabs(sprung) < 1e-6 * walker->height;
    *height = settled ? goal : goal + gap;
    *rise = settled ? 0 : sprung;
}
