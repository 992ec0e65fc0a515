/* One tick of a spring. In `translate` mode the one mass is the bone itself. In `rotate` mode there is one at the end
 * of each link, held at the link's length, and each bone turns to point at its own. */
#include <string.h>

#include "server/solvers/chain.h"
#include "server/solvers/spring.h"
#include "server/solvers/tether_bounds.h"

typedef struct stepper {
    const sinew_spring_params *params;
    sinew_spring_state *now;
    const sinew_solve *with;
    sinew_obstacles obstacles;
} stepper;

/* The share of a joint's own swing that its link's goal follows. With none a chain would kink at the root and stay
 * straight; with all, each link would amplify the one before, and a long chain would thrash. */
static const double follow_through = 0.5;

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
    now->lag = fmax(now->lag, lag);
    now->free_lag = fmax(now->free_lag, held ? 0 : lag);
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
static void link_end(const sinew_spring_params *params, const sinew_editor *editor, int link, vec3 out) {
    if (params->has_tail && link == params->mass_count - 1) {
        memcpy(out, params->tail, sizeof(vec3));
        return;
    }
    sinew_transform next = sinew_pose_get(editor->pose, editor->chain[link + 1]);
    glm_vec3_copy(next.translation, out);
}

/* The editor's `points` hold the ends of the links in the incoming pose, in model space. `posed` gets the direction
 * that the link would have if it did not swing itself. */
static sinew_tether tether_of(const stepper *step, int link, vec3 own_end, const vec3 incoming_joint,
                              sinew_vec *posed) {
    const sinew_spring_params *params = step->params;
    const sinew_solve *with = step->with;
    mat4 model;
    vec3 model_end;
    vec3 model_goal;
    sinew_editor_model(with->editor, with->editor->chain[link], model);
    glm_mat4_mulv3(model, own_end, 1, model_end);
    for (int i = 0; i < 3; i++)
        model_goal[i] = with->editor->points[link][i] + (float)follow_through * (model[3][i] - incoming_joint[i]);

    sinew_tether tether;
    double end[3];
    sinew_placement_to_room(with->placement, model[3], tether.joint);
    sinew_placement_to_room(with->placement, model_end, end);
    sinew_placement_to_room(with->placement, model_goal, tether.goal);
    tether.length = sinew_distance(tether.joint, end);
    tether.stiffness = params->stiffness * (1 - params->falloff * link / fmax(params->mass_count - 1, 1));
    for (int i = 0; i < 3; i++)
        tether.goal[i] += params->offset[i];
    /* A goal that the link can reach leaves nothing straining at rest, at any stiffness. */
    sinew_hold_at_length(tether.joint, tether.length, end, tether.goal);
    sinew_tether_add_force(&tether, force_on(step, link));
    *posed = sinew_vec_unit(sinew_vec_sub(sinew_vec_of(end), sinew_vec_of(tether.joint)));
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
    sinew_tether_bounds bounds = {&step->obstacles, posed, step->params->max_angle, step->params->damping};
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

static void swing_link(const stepper *step, int link, const vec3 incoming_joint) {
    sinew_editor *editor = step->with->editor;
    int bone = editor->chain[link];
    vec3 own_end;
    sinew_vec posed;
    link_end(step->params, editor, link, own_end);
    sinew_tether tether = tether_of(step, link, own_end, incoming_joint, &posed);
    sinew_mass *mass = &step->now->masses[link];
    move_mass(step, &tether, posed, mass);

    sinew_transform local = sinew_pose_get(editor->pose, bone);
    vec3 from;
    vec3 to;
    versor turn;
    if (!sinew_chain_locate(step->with, mass->position, bone, to))
        return;
    glm_vec3_sub(to, local.translation, to);
    sinew_transform_vector(&local, own_end, from);
    sinew_rotation_between(from, to, turn);
    sinew_editor_turn(editor, bone, turn);
}

static void rotate(const stepper *step) {
    const sinew_spring_params *params = step->params;
    sinew_editor *editor = step->with->editor;
    vec3 root;
    sinew_editor_chain(editor, params->root.index, params->last);
    sinew_editor_position(editor, params->root.index, root);
    for (int link = 0; link < params->mass_count; link++) {
        mat4 model;
        vec3 end;
        sinew_editor_model(editor, editor->chain[link], model);
        link_end(params, editor, link, end);
        glm_mat4_mulv3(model, end, 1, editor->points[link]);
    }
    for (int link = 0; link < params->mass_count; link++)
        swing_link(step, link, link > 0 ? editor->points[link - 1] : root);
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
        state->free_lag = fmin(free_lag, state->free_lag);
    state->age += with->dt;
    state->running = 1;
}
