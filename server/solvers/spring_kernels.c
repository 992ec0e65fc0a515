/* A spring's chain for a batch, with an actor in each SIMD lane. spring_step.c, tether.c and tether_bounds.c are the
 * plain version, and have the reasons. They take the cases that this leaves: uneven scales, ground within reach, a
 * start, a very stiff link, and one that has all but come to rest.
 *
 * All is in the room's axes and metres, from the chain's root, so that floats serve at any distance from the origin. */
#include "server/solvers/batch_lanes.h"
#include "server/solvers/spring.h"

/* Of a link's length. Floats are too coarse for a smaller swing. */
static const float least_swing = 1e-3F;

/* As sinew_mass. */
typedef struct wide_mass {
    wide_vec position, velocity, joint;
} wide_mass;

typedef struct wide_tether {
    wide_vec joint;
    wide_vec goal;  /* from the joint */
    wide_vec posed; /* unit length */
    wide length, stiffness;
} wide_tether;

typedef struct wide_link {
    wide_frame local;
    wide_vec end;                    /* in its own space */
    wide_vec posed_joint, posed_end; /* before any link has swung */
    wide_mass mass;
} wide_link;

typedef struct task {
    const sinew_spring_params *params;
    wide_link *links;
    const sinew_ground *ground;
    float decay;  /* of a swing's size, in this tick */
    float losing; /* the share of its energy of motion that a link must lose, below 0 */
} task;

/* Each lane's chain. */
typedef struct chains {
    sinew_vec origins[SIMD_WIDTH]; /* their roots, in the room */
    wide_frame parent;             /* of the link that is swinging */
    wide reach, top, slope;        /* as in a sinew_ground_cap */
    wide radius;
    wide lag, free_lag;
} chains;

static sinew_spring_state *state_of(const lanes *in, int lane) {
    return (sinew_spring_state *)in->members[lane]->state;
}

SIMD_INLINE wide square_of(wide_vec a) {
    return vec_dot(a, a);
}

/* Reads the incoming pose, and returns each chain's length. */
static wide measure(const task *t, lanes *in, chains *all) {
    const sinew_spring_params *params = t->params;
    wide_frame actor = {quat_undo(lanes_from_room(in))};
    for (int i = 0; i < SIMD_WIDTH; i++)
        actor.scale[i] = (float)in->members[i]->placement->scale;
    all->radius = (float)params->radius * actor.scale;
    wide_frame above = lanes_below(in, -1, in->rig->bones[params->root.index].parent);
    all->parent = frame_compose(&actor, &above);

    t->links[0].local = lanes_local(in, params->root.index);
    wide_vec root = frame_point(&all->parent, t->links[0].local.position);
    for (int i = 0; i < SIMD_WIDTH; i++)
        all->origins[i] = sinew_vec_add(sinew_vec_of(in->members[i]->placement->position),
                                        (sinew_vec){root.x[i], root.y[i], root.z[i]});
    all->parent.position = t->links[0].local.position = (wide_vec){0};

    wide length = {0};
    wide_frame frame = all->parent;
    for (int i = 0; i < params->mass_count; i++) {
        wide_link *link = &t->links[i];
        if (params->has_tail && i == params->mass_count - 1) {
            link->end = vec_of(sinew_vec_of_floats(params->tail));
        } else {
            link[1].local = lanes_local(in, params->bones[i + 1]);
            link->end = link[1].local.position;
        }
        frame = frame_compose(&frame, &link->local);
        link->posed_joint = frame.position;
        link->posed_end = frame_point(&frame, link->end);
        length += frame.scale * vec_length(link->end);
    }
    return length;
}

static void survey(const task *t, const lanes *in, chains *all, wide length) {
    for (int i = 0; i < in->count; i++) {
        sinew_ground_cap cap = sinew_ground_cap_of(t->ground, all->origins[i], length[i], all->radius[i]);
        all->reach[i] = (float)cap.reach;
        all->top[i] = (float)cap.top;
        all->slope[i] = (float)cap.slope;
    }
}

SIMD_INLINE wide_bits clears_ground(const chains *all, const wide_tether *tether) {
    wide around = 1.01F * tether->length + 4.0F * all->radius;
    wide aside = wide_hypot(tether->joint.x, tether->joint.z) + around;
    return (aside < all->reach) & (tether->joint.y - around > all->top + all->slope * aside);
}

SIMD_INLINE wide_mass recall(const lanes *in, const chains *all, int link) {
    float numbers[SIMD_WIDTH][9];
    const float *from[SIMD_WIDTH];
    for (int i = 0; i < SIMD_WIDTH; i++) {
        const sinew_mass *mass = &state_of(in, i)->masses[link];
        sinew_vec_store_floats(sinew_vec_sub(sinew_vec_of(mass->position), all->origins[i]), &numbers[i][0]);
        sinew_vec_store_floats(sinew_vec_of(mass->velocity), &numbers[i][3]);
        sinew_vec_store_floats(sinew_vec_sub(sinew_vec_of(mass->joint), all->origins[i]), &numbers[i][6]);
        from[i] = numbers[i];
    }
    return (wide_mass){{lanes_floats(from, 0), lanes_floats(from, 1), lanes_floats(from, 2)},
                       {lanes_floats(from, 3), lanes_floats(from, 4), lanes_floats(from, 5)},
                       {lanes_floats(from, 6), lanes_floats(from, 7), lanes_floats(from, 8)}};
}

SIMD_INLINE wide_tether tether_of(const task *t, lanes *in, int index, const wide_frame *frame) {
    const sinew_spring_params *params = t->params;
    const wide_link *link = &t->links[index];
    wide own_length = vec_length(link->end);
    wide_tether tether = {frame->position, .length = frame->scale * own_length};
    tether.posed = quat_rotate(frame->rotation, vec_scale(link->end, 1.0F / own_length));

    wide_vec goal = vec_step(link->posed_end, vec_sub(tether.joint, link->posed_joint), wide_of(SINEW_FOLLOW_THROUGH));
    wide_vec toward = vec_add(vec_sub(goal, tether.joint), vec_of(sinew_vec_of(params->offset)));
    wide distance = vec_length(toward);
    sinew_vec force = sinew_vec_step((sinew_vec){0, -params->gravity, 0}, sinew_vec_of(params->wind), params->damping);
    float stiffness = (float)sinew_spring_stiffness(params, index);
    wide_vec pull = vec_step(vec_of(force), toward, stiffness * tether.length / distance);
    tether.stiffness = vec_length(pull) / tether.length;
    tether.goal = vec_scale(pull, 1.0F / tether.stiffness);
    in->fit &= (tether.length > 1e-6F) & (tether.length < 1e6F) & (distance > 0.01F * tether.length);
    return tether;
}

SIMD_INLINE wide energy_of(const wide_tether *tether, wide_vec link, wide_vec velocity) {
    return tether->stiffness * square_of(vec_sub(link, tether->goal)) + square_of(velocity);
}

/* A tick of the closed form, by its series. `link` is from the joint. */
SIMD_INLINE void oscillate(const task *t, lanes *in, const wide_tether *tether, float dt, wide_vec *link,
                           wide_vec *velocity) {
    float half = (float)t->params->damping / 2;
    wide x = (tether->stiffness - half * half) * (dt * dt);
    in->fit &= (wide_abs(x) < 1.0F) & (tether->stiffness * (dt * dt) < 1.0F);
    wide even = 1.0F + x * (-0.5F + x * (1.0F / 24 + x * (-1.0F / 720 + x * (1.0F / 40320 - x * (1.0F / 3628800)))));
    wide odd = 1.0F + x * (-1.0F / 6 + x * (1.0F / 120 + x * (-1.0F / 5040 + x * (1.0F / 362880))));
    even *= t->decay;
    odd *= t->decay * dt;
    wide_vec lag = vec_sub(*link, tether->goal);
    *link = vec_step(vec_step(tether->goal, lag, even + half * odd), *velocity, odd);
    *velocity = vec_step(vec_scale(lag, -tether->stiffness * odd), *velocity, even - half * odd);
}

/* Returns the link's heading, and leaves only the part of `velocity` across it. */
SIMD_INLINE wide_vec hold(lanes *in, const wide_tether *tether, wide_vec link, wide_vec *velocity) {
    wide budget = energy_of(tether, link, *velocity);
    wide_vec along = vec_unit(link);
    *velocity = vec_across(*velocity, along);
    wide held = energy_of(tether, vec_scale(along, tether->length), *velocity);
    wide least = least_swing * tether->length;
    in->fit &= (held > tether->stiffness * least * least) & (square_of(link) > least * least);
    wide_bits gained = held > budget;
    if (!wide_any(gained))
        return along;

    wide share = wide_sqrt(budget / held);
    wide_vec toward = vec_scale(tether->goal, 1.0F / tether->length);
    wide_vec aside = vec_across(along, toward);
    wide width = vec_length(aside);
    wide chord = share * vec_length(vec_sub(along, toward));
    wide sine = chord * wide_sqrt(wide_max(1.0F - 0.25F * chord * chord, wide_of(0)));
    wide_vec nearer = vec_step(vec_scale(toward, 1.0F - 0.5F * chord * chord), aside, sine / width);
    in->fit &= ~gained | (width > 1e-5F);
    *velocity = vec_select(gained, vec_across(vec_scale(*velocity, share), nearer), *velocity);
    return vec_select(gained, nearer, along);
}

/* Keeps a link within its angle. `velocity` has no part along `heading`. Returns the lanes that it has held back. */
SIMD_INLINE wide_bits confine(const task *t, lanes *in, const wide_tether *tether, const wide_mass *before, float dt,
                              wide_vec *heading, wide_vec *velocity) {
    float cosine = (float)t->params->least_cosine;
    wide_bits held = vec_dot(*heading, tether->posed) < cosine;
    if (!wide_any(held))
        return held;
    float sine = (float)sqrt(1 - t->params->least_cosine * t->params->least_cosine);
    wide_vec aside = vec_unit(vec_across(*heading, tether->posed));
    wide_vec rim = vec_step(vec_scale(tether->posed, wide_of(cosine)), aside, wide_of(sine));
    wide_vec outward = vec_step(vec_scale(tether->posed, wide_of(sine)), aside, wide_of(-cosine));
    wide_vec end = vec_scale(rim, tether->length);
    wide_vec old_link = vec_sub(before->position, tether->joint);
    wide_vec joint_moved = vec_sub(tether->joint, before->joint);

    wide_vec free = vec_step(*velocity, *heading, vec_dot(joint_moved, *heading) * (1 / dt));
    wide pushed =
        wide_min(vec_dot(vec_sub(end, old_link), outward), wide_max(vec_dot(joint_moved, outward), wide_of(0)));
    wide_vec slid = vec_across(vec_step(vec_across(free, outward), outward, pushed * (1 / dt)), rim);

    wide kept = energy_of(tether, old_link, before->velocity) + t->losing * square_of(before->velocity);
    wide allowed = wide_sqrt(wide_max(kept, wide_of(0))) + vec_length(joint_moved) * (2 / dt);
    wide left = allowed * allowed - energy_of(tether, end, (wide_vec){0});
    slid = vec_select(square_of(slid) > left, vec_scale(slid, wide_sqrt(left / square_of(slid))), slid);

    wide_bits moves = square_of(vec_sub(rim, vec_unit(old_link))) > least_swing * least_swing;
    in->fit &= ~held | ((left > 0.0F) & moves);
    *heading = vec_select(held, rim, *heading);
    *velocity = vec_select(held, slid, *velocity);
    return held;
}

/* Leaves the bone's new rotation in the link's `local`. */
static void swing(const task *t, lanes *in, chains *all, int index, float dt) {
    wide_link *own = &t->links[index];
    wide_mass before = recall(in, all, index);
    wide_frame frame = frame_compose(&all->parent, &own->local);
    wide_tether tether = tether_of(t, in, index, &frame);
    if (t->ground)
        in->fit &= clears_ground(all, &tether);

    wide_vec link = vec_sub(before.position, tether.joint);
    wide_vec velocity = before.velocity;
    oscillate(t, in, &tether, dt, &link, &velocity);
    wide_vec heading = hold(in, &tether, link, &velocity);
    wide_bits held = confine(t, in, &tether, &before, dt, &heading, &velocity);
    link = vec_scale(heading, tether.length);
    velocity = vec_step(velocity, heading, vec_dot(vec_sub(tether.joint, before.joint), heading) * (1 / dt));
    own->mass = (wide_mass){vec_add(tether.joint, link), velocity, tether.joint};
    wide lag = vec_length(vec_sub(link, tether.goal));
    all->lag = wide_max(all->lag, lag);
    all->free_lag = wide_max(all->free_lag, wide_select(held, wide_of(0), lag));

    in->fit &= (vec_dot(tether.posed, heading) > -0.98F) & (square_of(velocity) < 1e30F);
    frame.rotation = quat_multiply(quat_between(tether.posed, heading), frame.rotation);
    own->local.rotation = normalise(quat_multiply(quat_undo(all->parent.rotation), frame.rotation));
    lanes_require_finite(in, own->local.rotation);
    all->parent = frame;
}

SIMD_INLINE sinew_vec lane_of(const wide_vec *vectors, int lane) {
    return (sinew_vec){vectors->x[lane], vectors->y[lane], vectors->z[lane]};
}

static void remember(const task *t, const lanes *in, const chains *all, int lane, double dt) {
    sinew_spring_state *state = state_of(in, lane);
    state->age += dt;
    state->lag = all->lag[lane];
    state->free_lag = all->free_lag[lane];
    for (int i = 0; i < t->params->mass_count; i++) {
        const wide_mass *mass = &t->links[i].mass;
        sinew_vec_store(sinew_vec_add(all->origins[lane], lane_of(&mass->position, lane)), state->masses[i].position);
        sinew_vec_store(lane_of(&mass->velocity, lane), state->masses[i].velocity);
        sinew_vec_store(sinew_vec_add(all->origins[lane], lane_of(&mass->joint, lane)), state->masses[i].joint);
    }
}

static void solve(const void *values, lanes *in, double dt) {
    const task *t = values;
    for (int i = 0; i < SIMD_WIDTH; i++)
        in->fit[i] = state_of(in, i)->running != 0 ? -1 : 0;
    chains all = {0};
    wide length = measure(t, in, &all);
    if (t->ground)
        survey(t, in, &all, length);
    for (int i = 0; i < t->params->mass_count; i++) {
        swing(t, in, &all, i, (float)dt);
        if (!wide_any(in->fit))
            return;
    }
    for (int i = 0; i < t->params->mass_count; i++)
        lanes_set_rotation(in, t->params->bones[i], t->links[i].local.rotation, in->fit);
    for (int i = 0; i < in->count; i++) {
        if (in->fit[i])
            remember(t, in, &all, i, dt);
    }
}

unsigned SINEW_KERNEL(sinew_springs_solve)(const sinew_spring_params *params, const sinew_batch *batch) {
    sinew_workspace space = batch->workspace;
    task t = {params, sinew_workspace_take(&space, params->mass_count + 1, sizeof(wide_link))};
    t.ground = params->room_colliders ? batch->surroundings.ground : NULL;
    t.decay = (float)exp(-params->damping / 2 * batch->dt);
    t.losing = (float)expm1(-params->damping * batch->dt);
    return lanes_solve(&t, batch, solve);
}
