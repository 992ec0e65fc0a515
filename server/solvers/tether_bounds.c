#include "server/solvers/tether_bounds.h"

#include "protocol/memory.h"
#include "server/geometry/ground.h"
#include "server/solvers/cone.h"

static const int most_passes = 12;
static const int most_sweep_steps = 64;

/* One link in one tick. */
typedef struct swing {
    const sinew_tether_bounds *bounds;
    sinew_vec joint, joint_moved;
    sinew_vec before; /* the mass */
    double length, radius, dt;

    sinew_vec heading; /* unit length */
    sinew_vec velocity;
    sinew_cone left; /* the last that it was pushed out of */
    double pushed;   /* the furthest that the joint, or anything that touched the link, has moved */
} swing;

static sinew_vec end_at(const swing *link, sinew_vec heading) {
    return sinew_vec_step(link->joint, heading, link->length);
}

static sinew_vec heading_to(const swing *link, sinew_vec point) {
    return sinew_vec_unit_or(sinew_vec_sub(point, link->joint), link->heading);
}

/* By something that has itself moved by `shift`. */
static void push(swing *link, sinew_vec heading, sinew_vec outward, sinew_vec shift) {
    double pusher = sinew_max(sinew_vec_dot(shift, outward), sinew_vec_dot(link->joint_moved, outward));
    sinew_vec moved = sinew_vec_sub(end_at(link, heading), link->before);
    link->heading = heading;
    link->velocity = sinew_contact_velocity(link->velocity, outward, moved, pusher, link->dt);
    link->pushed = sinew_max(link->pushed, sinew_vec_length(shift));
}

static bool leave(swing *link, sinew_cone blocked, sinew_vec shift) {
    if (!sinew_cone_holds(blocked, link->heading))
        return false;
    sinew_vec rim = sinew_cone_rim(blocked, link->heading);
    /* In a narrow wedge, pushes from side to side would take very many passes. */
    if (sinew_cone_holds(link->left, rim) && sinew_cone_corner(link->left, blocked, &rim))
        push(link, rim, sinew_cone_outward(link->left, rim), shift);
    push(link, rim, sinew_cone_outward(blocked, rim), shift);
    link->left = blocked;
    return true;
}

/* That of the ball round the point of the obstacle's axis at which `gap` was measured from `point`. */
static sinew_cone cone_of_ball(const swing *link, const sinew_obstacle *obstacle, sinew_vec point, sinew_gap gap) {
    sinew_vec center = sinew_vec_step(point, sinew_vec_of(gap.normal), -(gap.distance + obstacle->shape.radius));
    double radius = obstacle->shape.radius + link->radius;
    double distance = sinew_vec_distance(center, link->joint);
    double tangent_squared = distance * distance - radius * radius;
    sinew_cone blocked = {heading_to(link, center), 1};
    if (distance < 1e-9 * radius)
        return blocked;
    blocked.cosine = (tangent_squared + link->length * link->length) / (2 * distance * link->length);
    if (tangent_squared < link->length * link->length)
        blocked.cosine = sinew_min(blocked.cosine, sqrt(sinew_max(tangent_squared, 0)) / distance);
    return blocked;
}

/* A link whose joint is inside keeps its mass out if it can, and goes no deeper. */
static sinew_cone cone_of(const swing *link, const sinew_obstacle *obstacle, sinew_vec heading) {
    sinew_vec end = end_at(link, heading);
    sinew_gap gap = sinew_obstacle_gap(obstacle, link->joint, link->joint);
    if (obstacle->shape.type == SINEW_PLANE)
        return (sinew_cone){sinew_vec_scale(sinew_vec_of(gap.normal), -1),
                            (gap.distance - link->radius) / link->length};
    if (gap.distance >= link->radius) {
        gap = sinew_obstacle_gap(obstacle, link->joint, end);
        return cone_of_ball(link, obstacle, sinew_vec_lerp(link->joint, end, gap.share), gap);
    }
    sinew_cone at_joint = cone_of_ball(link, obstacle, link->joint, gap);
    return sinew_cone_holds(at_joint, heading)
               ? at_joint
               : cone_of_ball(link, obstacle, end, sinew_obstacle_gap(obstacle, end, end));
}

/* Follows the link from where it was, as the obstacle saw it, and keeps it on the side on which it first touches. */
static bool sweep(swing *link, const sinew_obstacle *obstacle, sinew_vec shift) {
    sinew_vec old_joint = sinew_vec_add(sinew_vec_sub(link->joint, link->joint_moved), shift);
    sinew_vec old_end = sinew_vec_add(link->before, shift);
    double nearest = sinew_max(sinew_obstacle_gap(obstacle, old_joint, old_end).share, 0.25);
    sinew_vec from = heading_to(link, sinew_vec_lerp(old_joint, old_end, nearest));
    double way = sinew_vec_distance(from, link->heading) * link->length;
    double least_step = sinew_max((obstacle->shape.radius + link->radius) / 4, way / most_sweep_steps);
    for (double gone = 0; gone < way;) {
        sinew_vec heading = sinew_vec_unit_or(sinew_vec_lerp(from, link->heading, gone / way), from);
        double room = sinew_obstacle_gap(obstacle, link->joint, end_at(link, heading)).distance - link->radius;
        sinew_cone blocked = cone_of(link, obstacle, heading);
        if (room < 0 && blocked.cosine > 0) {
            sinew_vec rim = sinew_cone_rim(blocked, heading);
            sinew_vec outward = sinew_cone_outward(blocked, rim);
            if (sinew_vec_dot(link->heading, outward) < 0) {
                push(link, sinew_vec_unit_or(sinew_vec_across(link->heading, outward), rim), outward, shift);
                return true;
            }
        }
        gone += sinew_max(room / 2, least_step);
    }
    return false;
}

static bool avoid(swing *link, const sinew_obstacle *obstacle, bool swept) {
    if (sinew_obstacle_gap(obstacle, link->joint, link->joint).distance > link->length + link->radius)
        return false;
    sinew_vec shift = sinew_obstacle_shift(obstacle, link->before);
    if (swept && obstacle->shape.type != SINEW_PLANE && sweep(link, obstacle, shift))
        return true;
    return leave(link, cone_of(link, obstacle, link->heading), shift);
}

/* The link is tried a little above where it would rest, and from just past its joint to just past its mass, so that
 * the next link starts in the open. */
static bool meets_ground(const swing *link, sinew_vec heading) {
    sinew_vec joint = sinew_vec_step(link->joint, SINEW_Y, 1e-3 * link->length - 0.9 * link->radius);
    double from[3];
    double middle[3];
    double to[3];
    sinew_vec_store(sinew_vec_step(joint, heading, 5e-4 * link->length), from);
    sinew_vec_store(sinew_vec_step(joint, heading, 1.0005 * link->length), to);
    sinew_vec_store(sinew_vec_step(joint, heading, 0.5 * link->length), middle);
    const sinew_ground *ground = link->bounds->obstacles->room.ground;
    return sinew_ground_blocks(ground, from, to) || sinew_ground_contains(ground, middle);
}

static sinew_vec last_open_heading(const swing *link, sinew_vec open) {
    sinew_vec shut = link->heading;
    for (int halvings = 0; halvings < 16; halvings++) {
        sinew_vec middle = sinew_vec_unit_or(sinew_vec_add(open, shut), sinew_vec_perpendicular(open));
        if (meets_ground(link, middle))
            shut = middle;
        else
            open = middle;
    }
    return open;
}

/* The ground tells nothing of its walls and edges but that they are in the way. So the link goes back the way that it
 * came, or up, or down, whichever is the least. */
static bool avoid_walls(swing *link) {
    if (!meets_ground(link, link->heading))
        return false;
    const sinew_vec ways[] = {heading_to(link, link->before), SINEW_Y, {0, -1, 0}};
    sinew_vec best = link->heading;
    double least = INFINITY;
    for (size_t i = 0; i < SINEW_COUNT(ways); i++) {
        if (meets_ground(link, ways[i]))
            continue;
        sinew_vec open = last_open_heading(link, ways[i]);
        if (sinew_vec_distance(open, link->heading) < least) {
            least = sinew_vec_distance(open, link->heading);
            best = open;
        }
    }
    if (least == INFINITY)
        return false;
    push(link, best, sinew_vec_unit(sinew_vec_scale(sinew_vec_across(link->heading, best), -1)), (sinew_vec){0});
    return true;
}

static bool avoid_ground(swing *link) {
    sinew_obstacle floor;
    sinew_vec end = end_at(link, link->heading);
    bool landed = sinew_obstacles_floor(link->bounds->obstacles, link->before, end, link->length, &floor) &&
                  avoid(link, &floor, false);
    return avoid_walls(link) || landed;
}

static bool avoid_all(swing *link, bool swept) {
    const sinew_obstacles *all = link->bounds->obstacles;
    bool held = false;
    for (int i = 0; i < sinew_obstacles_count(all); i++) {
        sinew_obstacle obstacle = sinew_obstacles_at(all, i);
        held = avoid(link, &obstacle, swept) || held;
    }
    return (all->room.ground && avoid_ground(link)) || held;
}

static bool keep_angle(swing *link) {
    const sinew_tether_bounds *bounds = link->bounds;
    return bounds->least_cosine > -1 &&
           leave(link, (sinew_cone){sinew_vec_scale(bounds->posed, -1), -bounds->least_cosine}, (sinew_vec){0});
}

static bool confine_once(swing *link, bool swept) {
    bool limited = keep_angle(link);
    return avoid_all(link, swept) || limited;
}

/* How far `heading` is from being allowed, with obstacles counting for more than the angle. */
static double strain_at(const swing *link, sinew_vec heading) {
    swing tries[] = {*link, *link};
    for (int i = 0; i < 2; i++) {
        tries[i].heading = heading;
        tries[i].left = (sinew_cone){0};
    }
    avoid_all(&tries[0], false);
    keep_angle(&tries[1]);
    return 10 * sinew_vec_distance(tries[0].heading, heading) + sinew_vec_distance(tries[1].heading, heading);
}

/* Puts the link back where it was, at rest, unless it is worse off there. So even one that cannot be free ends still.
 */
static void stay(swing *link) {
    sinew_vec heading = heading_to(link, link->before);
    if (strain_at(link, heading) <= strain_at(link, link->heading) + SINEW_LEAST_SWING) {
        link->heading = heading;
        link->velocity = (sinew_vec){0};
    }
}

/* Being put back in each tick could feed a swing. It must lose at least half of what damping would take. */
static void bound_energy(swing *link, const sinew_tether *tether, const sinew_mass *before) {
    sinew_vec was = sinew_vec_of(before->velocity);
    double kept =
        sinew_tether_energy(tether, before) + expm1(-link->bounds->damping * link->dt) * sinew_vec_dot(was, was);
    double allowed = sqrt(sinew_max(kept, 0)) + 2 * link->pushed / link->dt;
    sinew_vec end = end_at(link, link->heading);
    double left = allowed * allowed - sinew_tether_energy(tether, &(sinew_mass){{end.x, end.y, end.z}});
    double speed = sinew_vec_length(link->velocity);
    if (speed * speed > left && speed > 0)
        link->velocity = sinew_vec_scale(link->velocity, sqrt(sinew_max(left, 0)) / speed);
    double creep = SINEW_LEAST_SWING * link->length * sinew_min(sqrt(tether->stiffness) * link->dt, 1);
    if (left < 0 || sinew_vec_distance(link->heading, heading_to(link, link->before)) * link->length < creep)
        stay(link);
}

/* Whether there is nothing to meet, and the link is within its angle. */
static bool is_free(const sinew_tether_bounds *bounds, sinew_vec link) {
    const sinew_obstacles *all = bounds->obstacles;
    return all->own_count == 0 && all->room.collider_count == 0 && !all->room.ground &&
           sinew_vec_dot(link, bounds->posed) >= bounds->least_cosine * sinew_vec_length(link);
}

bool sinew_tether_confine(const sinew_tether *tether, const sinew_tether_bounds *bounds, const sinew_mass *before,
                          double dt, sinew_mass *mass) {
    sinew_vec joint = sinew_vec_of(tether->joint);
    if (is_free(bounds, sinew_vec_sub(sinew_vec_of(mass->position), joint)))
        return false;
    swing link = {bounds,
                  joint,
                  sinew_vec_sub(joint, sinew_vec_of(before->joint)),
                  sinew_vec_of(before->position),
                  tether->length,
                  bounds->obstacles->radius,
                  dt,
                  bounds->posed,
                  sinew_vec_of(mass->velocity)};
    link.heading = heading_to(&link, sinew_vec_of(mass->position));
    link.pushed = sinew_vec_length(link.joint_moved);
    int passes = 0;
    while (link.length > 0 && passes < most_passes && confine_once(&link, passes == 0))
        passes++;
    if (passes == 0)
        return false;
    if (passes == most_passes)
        stay(&link);
    if (dt > 0) {
        link.velocity = sinew_vec_across(link.velocity, link.heading);
        bound_energy(&link, tether, before);
        double pull = sinew_vec_dot(link.joint_moved, link.heading) / dt;
        sinew_vec_store(sinew_vec_step(link.velocity, link.heading, pull), mass->velocity);
    }
    sinew_vec_store(end_at(&link, link.heading), mass->position);
    return true;
}
