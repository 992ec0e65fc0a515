/* One tick of a spring. In `translate` mode the one mass is the bone itself. In `rotate` mode there is one at the end
 * of each link, held at the link's length, and each bone turns to point at its own. */
#include <string.h>

#include "server/solvers/body.h"
#include "server/solvers/chain.h"
#include "server/solvers/spring.h"
#include "server/solvers/tether_bounds.h"

typedef struct stepper {
    const sinew_spring_params *params;
    sinew_spring_state *now;
    const sinew_solve *with;
    sinew_obstacles obstacles;
    const sinew_ground *ground; /* `obstacles` has it only for a link that may touch it */
    sinew_ground_cap cap;
} stepper;

/* A mass starts where these tries to reach its goal leave it. */
static const int settling_tries = 16;

/* From -1 to 1, by `phase` in periods. The waves never fall in step, so it does not repeat. */
static double gust_at(double phase) {
    double angle = 2 * M_PI * phase;
    return 0.55 * sin(angle) + 0.3 * sin(M_E * angle) + 0.15 * sin(M_LN10 * M_LN10 * angle);
}

/* Per unit of mass. The wind pulls through the damping, and a gust runs down the chain. */
static sinew_vec force_on(const stepper *step, int link) {
    const sinew_spring_params *params = step->params;
    double drag = params->damping;
    if (params->gusts > 0) {
        double time = step->now->age + step->with->dt / 2;
        drag *= 1 + params->gusts * gust_at(time / params->gust_period - 0.2 * link / params->mass_count);
    }
    return sinew_vec_step((sinew_vec){0, -params->gravity, 0}, sinew_vec_of(params->wind), drag);
}

/* Takes `position` back to where it was before the actor moved: a move just after the spring starts swings it too.
 * `shift` is the part of it that does not turn with the actor. */
static void start_at_origin(const stepper *step, sinew_vec shift, double position[3]) {
    sinew_vec_store(sinew_vec_sub(sinew_vec_of(position), shift), position);
    sinew_placement_point_in(step->with->placement, position, position);
    sinew_placement_point_out(&step->now->origin, position, position);
    sinew_vec_store(sinew_vec_add(sinew_vec_of(position), shift), position);
}

static void note_lag(sinew_spring_state *now, const sinew_mass *mass, const double goal[3], bool held) {
    double lag = sinew_distance(mass->position, goal);
    now->lag = sinew_max(now->lag, lag);
    now->free_lag = sinew_max(now->free_lag, held ? 0 : lag);
}

static void translate(const stepper *step) {
    const sinew_spring_params *params = step->params;
    const sinew_solve *with = step->with;
    int bone = params->root.index;
    vec3 model;
    sinew_mass before = {0};
    sinew_editor_position(with->editor, bone, model);
    sinew_placement_to_room(with->placement, model, before.position);
    sinew_vec posed = sinew_vec_of(before.position);
    sinew_vec shift = sinew_vec_of(params->offset);
    sinew_vec force = force_on(step, 0);
    if (sinew_vec_length(force) > 0)
        shift = sinew_vec_step(shift, force, 1 / params->stiffness);
    double goal[3];
    sinew_vec_store(sinew_vec_add(posed, shift), goal);

    sinew_mass *mass = &step->now->masses[0];
    if (step->now->running) {
        before = *mass;
    } else {
        memcpy(mass->position, goal, sizeof goal);
        if (sinew_obstacles_stop(&step->obstacles, &before, 0, mass))
            shift = sinew_vec_sub(sinew_vec_of(mass->position), posed);
        before = *mass;
        start_at_origin(step, shift, mass->position);
    }
    if (with->dt > 0)
        sinew_oscillator_step(&params->tick, goal, mass->position, mass->velocity);
    note_lag(step->now, mass, goal, sinew_obstacles_stop(&step->obstacles, &before, with->dt, mass));

    sinew_transform local = sinew_pose_get(with->editor->pose, bone);
    if (sinew_chain_locate(with, mass->position, bone, local.translation))
        sinew_editor_write(with->editor, bone, &local);
}

/* The end of a link, in its bone's own space. */
static sinew_vec link_end(const sinew_spring_params *params, const sinew_editor *editor, int link) {
    if (params->has_tail && link == params->mass_count - 1)
        return sinew_vec_of_floats(params->tail);
    return sinew_vec_of_floats(sinew_pose_get(editor->pose, params->bones[link + 1]).translation);
}

/* A link in model space, before it swings. */
typedef struct span {
    sinew_vec joint, end;
} span;

static span span_of(const stepper *step, int link) {
    sinew_editor *editor = step->with->editor;
    int bone = step->params->bones[link];
    return (span){sinew_body_position(editor, bone),
                  sinew_body_point(editor, bone, link_end(step->params, editor, link))};
}

/* `incoming` is the link before any has swung. `posed` gets the direction that it would have if it did not swing
 * itself. */
static sinew_tether tether_of(const stepper *step, int link, span now, span incoming, sinew_vec *posed) {
    const sinew_spring_params *params = step->params;
    const sinew_placement *placement = step->with->placement;
    sinew_vec joint = sinew_point_out(placement, now.joint);
    sinew_vec along = sinew_vector_out(placement, sinew_vec_sub(now.end, now.joint));
    sinew_vec goal = sinew_vec_step(incoming.end, sinew_vec_sub(now.joint, incoming.joint), SINEW_FOLLOW_THROUGH);
    sinew_vec toward =
        sinew_vec_add(sinew_vector_out(placement, sinew_vec_sub(goal, now.joint)), sinew_vec_of(params->offset));

    sinew_tether tether = {.length = sinew_vec_length(along)};
    tether.stiffness = sinew_spring_stiffness(params, link);
    sinew_vec_store(joint, tether.joint);
    /* A goal that the link can reach leaves nothing straining at rest, at any stiffness. */
    sinew_tether_aim(&tether, sinew_link_toward(toward, tether.length, along), force_on(step, link));
    *posed = sinew_vec_unit(along);
    return tether;
}

/* At rest, as near to its goal as it gets from where it is posed. */
static sinew_mass settle(const sinew_tether *tether, const sinew_tether_bounds *bounds) {
    sinew_mass mass = {0};
    memcpy(mass.joint, tether->joint, sizeof mass.joint);
    sinew_vec_store(sinew_vec_step(sinew_vec_of(tether->joint), bounds->posed, tether->length), mass.position);
    bool held = true;
    for (int tries = 0; tries < settling_tries && held; tries++) {
        sinew_mass before = mass;
        memcpy(mass.position, tether->goal, sizeof mass.position);
        held = sinew_tether_confine(tether, bounds, &before, 0, &mass);
    }
    return mass;
}

static sinew_oscillator oscillator_of(const sinew_spring_params *params, double stiffness, double dt) {
    if (stiffness == params->stiffness)
        return params->tick;
    /* Gravity stiffens a short link, which may take it past what was checked. */
    if (params->integrator == SINEW_SPRING_EULER && sinew_oscillator_euler_is_stable(stiffness, params->damping, dt))
        return sinew_oscillator_euler(stiffness, params->damping, dt);
    return sinew_oscillator_exact(stiffness, params->damping, dt);
}

static void move_mass(const stepper *step, const sinew_tether *tether, sinew_vec posed, sinew_mass *mass) {
    double dt = step->with->dt;
    sinew_tether_bounds bounds = {&step->obstacles, posed, step->params->least_cosine, step->params->damping};
    if (!step->now->running)
        *mass = settle(tether, &bounds);
    sinew_mass before = *mass;
    if (!step->now->running)
        start_at_origin(step, (sinew_vec){0}, mass->position);
    if (dt > 0) {
        sinew_oscillator tick = oscillator_of(step->params, tether->stiffness, dt);
        sinew_oscillator_step(&tick, tether->goal, mass->position, mass->velocity);
    }
    sinew_tether_hold(tether, dt, mass);
    bool held = sinew_tether_confine(tether, &bounds, &before, dt, mass);
    /* A swing that is over within a tick or two would rattle against what holds it, so it is left out. */
    if (held && tether->stiffness * dt * dt > 1) {
        memcpy(mass->position, tether->goal, sizeof mass->position);
        memset(mass->velocity, 0, sizeof mass->velocity);
        held = sinew_tether_confine(tether, &bounds, &before, dt, mass);
    }
    note_lag(step->now, mass, tether->goal, held);
}

/* Turns a link's bone, so that it points at `to` in model space. */
static void point_at(const stepper *step, int link, span now, sinew_vec to) {
    sinew_editor *editor = step->with->editor;
    int bone = step->params->bones[link];
    if (sinew_editor_scale(editor, editor->pose->rig->bones[bone].parent) != 0) {
        sinew_body_turn(editor, bone,
                        sinew_quat_between(sinew_vec_sub(now.end, now.joint), sinew_vec_sub(to, now.joint)));
        return;
    }
    /* An uneven scale bends angles, so the turn is found where it is made. */
    sinew_transform local = sinew_pose_get(editor->pose, bone);
    vec3 from;
    vec3 toward;
    versor turn;
    sinew_vec_store_floats(to, toward);
    if (!sinew_editor_to_parent(editor, bone, toward, toward))
        return;
    glm_vec3_sub(toward, local.translation, toward);
    sinew_vec_store_floats(link_end(step->params, editor, link), from);
    sinew_transform_vector(&local, from, from);
    sinew_rotation_between(from, toward, turn);
    sinew_editor_turn(editor, bone, turn);
}

static void swing_link(stepper *step, int link, span incoming) {
    span now = span_of(step, link);
    sinew_vec posed;
    sinew_tether tether = tether_of(step, link, now, incoming, &posed);
    sinew_mass *mass = &step->now->masses[link];
    step->obstacles.room.ground =
        step->ground && sinew_ground_may_touch(&step->cap, &tether, step->obstacles.radius) ? step->ground : NULL;
    move_mass(step, &tether, posed, mass);
    point_at(step, link, now, sinew_point_in(step->with->placement, sinew_vec_of(mass->position)));
}

static void rotate(stepper *step) {
    const sinew_spring_params *params = step->params;
    const sinew_placement *placement = step->with->placement;
    sinew_workspace space = step->with->editor->workspace;
    span *incoming = sinew_workspace_take(&space, params->mass_count, sizeof *incoming);
    double length = 0;
    for (int link = 0; link < params->mass_count; link++) {
        incoming[link] = span_of(step, link);
        length += sinew_vec_distance(incoming[link].joint, incoming[link].end);
    }
    step->ground = step->obstacles.room.ground;
    if (step->ground)
        step->cap = sinew_ground_cap_of(step->ground, sinew_point_out(placement, incoming[0].joint),
                                        length * placement->scale, step->obstacles.radius);
    for (int link = 0; link < params->mass_count; link++)
        swing_link(step, link, incoming[link]);
}

void sinew_spring_step(const sinew_spring_params *params, sinew_spring_state *state, const sinew_solve *with) {
    sinew_obstacle own[SINEW_MAX_SPRING_COLLIDERS];
    stepper step = {params, state, with, sinew_spring_place_colliders(params, state, with, own)};
    double free_lag = state->free_lag;
    state->lag = 0;
    state->free_lag = 0;
    if (params->mode == SINEW_SPRING_TRANSLATE)
        translate(&step);
    else
        rotate(&step);
    /* While time stands still nothing presses on a collider, so what is held back cannot be told. */
    if (with->dt == 0)
        state->free_lag = sinew_min(free_lag, state->free_lag);
    state->age += with->dt;
    state->running = 1;
}
