#include "server/kinematics/lookout.h"

#include <string.h>

enum {
    MAX_SAMPLES = 96, /* a stop that needs more to be shown clear counts as not clear */
    MAX_TOUCHES = 64,
};

/* A path keeps this far off, so that rounding never takes it inside. It ends further off, where it has room to move. */
static const double SKIN = 1e-6;
static const double RESTING_GAP = 1e-4;
/* How much deeper a part that is inside may seem to go on its way, as the check is not exact between its samples. */
static const double INSIDE_SLACK = 1e-4;
static const double ROUNDING = 1e-12;

/* A pairing that starts nearer than RESTING_GAP. */
typedef struct touch {
    sinew_pairing pairing;
    double gap;
} touch;

/* The arm at one time of the path, which is 0 before this tick and 1 after it. */
typedef struct sample {
    double time;
    double q[SINEW_MAX_DOF];
    double flat_room, round_room; /* the least gaps at planes and at all else, less what they may not go below */
    sinew_pairing flat, round;
} sample;

typedef struct path {
    const sinew_keep_out *keep_out;
    const sinew_robot_chain *chain;
    const sinew_servo *before, *after;
    sinew_braking stops[SINEW_MAX_DOF];
    double hardest[SINEW_MAX_DOF]; /* the largest acceleration of each joint on the way, per tick squared */
    double levers[SINEW_MAX_DOF];  /* how far any point of the arm can move for a unit of each step */
    double end;
    double sharpest; /* the least radius of a round pairing */
    touch touches[MAX_TOUCHES];
    int touch_count;
    int sample_count;
    sample *taking;
    bool fails;
    sinew_pairing cause;
} path;

static double starting_gap(const path *p, sinew_pairing pairing) {
    for (int i = 0; i < p->touch_count; i++) {
        if (memcmp(&p->touches[i].pairing, &pairing, sizeof pairing) == 0)
            return p->touches[i].gap;
    }
    return RESTING_GAP;
}

static void note(void *context, const sinew_clearance *clearance) {
    path *p = context;
    sample *s = p->taking;
    if (s->time == 0 && clearance->gap < RESTING_GAP && p->touch_count < MAX_TOUCHES)
        p->touches[p->touch_count++] = (touch){clearance->pairing, clearance->gap};
    double start = starting_gap(p, clearance->pairing);
    bool inside = start < SKIN - ROUNDING;
    double room = clearance->gap - (inside ? start - INSIDE_SLACK : SKIN);
    if (room < 0 || (s->time == p->end && clearance->gap < start - ROUNDING)) {
        p->fails = true;
        p->cause = clearance->pairing;
    }
    /* What the first joint turns about its own origin stays as deep in the floor as it stands, and the like. Such
     * pairings are held to their depth at the samples alone, or they would leave no room to show anything clear. */
    if (inside && s->time > 0 && fabs(clearance->gap - start) <= ROUNDING)
        return;
    if (inside && s->time == 0)
        return;
    if (isinf(clearance->radius)) {
        if (room < s->flat_room) {
            s->flat_room = room;
            s->flat = clearance->pairing;
        }
        return;
    }
    p->sharpest = fmin(p->sharpest, clearance->radius);
    if (room < s->round_room) {
        s->round_room = room;
        s->round = clearance->pairing;
    }
}

static bool take(path *p, double time, sample *s) {
    s->time = time;
    s->flat_room = s->round_room = INFINITY;
    s->flat = s->round = (sinew_pairing){0};
    for (int dof = 0; dof < p->chain->dof_count; dof++) {
        double from = p->before[dof].position;
        double to = p->after[dof].position;
        s->q[dof] = time < 1 ? from + time * (to - from) : to + sinew_braking_distance_at(&p->stops[dof], time - 1);
    }
    sinew_arm_shape shape;
    sinew_arm_shape_at(p->chain, s->q, &shape);
    p->taking = s;
    p->sample_count++;
    sinew_keep_out_visit(p->keep_out, p->chain, &shape, INFINITY, note, p);
    return !p->fails;
}

/* Between two samples, no point of the arm has a longer `chord`, or strays further than `sag` from it. */
static void bound_sweep(const path *p, const sample *a, const sample *b, double *chord, double *sag) {
    double ticks = b->time - a->time;
    double turned = 0;
    *chord = *sag = 0;
    for (int i = 0; i < p->chain->step_count; i++) {
        const sinew_chain_step *step = &p->chain->steps[i];
        double gearing = fabs(step->multiplier);
        double moved = gearing * fabs(b->q[step->dof] - a->q[step->dof]);
        double own_turn = step->type == SINEW_JOINT_PRISMATIC ? 0 : moved;
        *chord += p->levers[i] * moved;
        *sag += p->levers[i] * moved * (2 * turned + own_turn) / 8;
        turned += own_turn;
        /* Within one tick the joints go evenly, and so do those that have stopped. */
        if (ticks > 1 && a->time < 1 + p->stops[step->dof].ticks)
            *sag += p->levers[i] * gearing * p->hardest[step->dof] * ticks * ticks / 8;
    }
}

/* Whether all between two samples is certain to be clear. If not, `p->cause` is what it may touch. */
static bool is_shown_clear(path *p, const sample *a, const sample *b) {
    double chord = 0;
    double sag = 0;
    bound_sweep(p, a, b, &chord, &sag);
    const sample *flat = a->flat_room < b->flat_room ? a : b;
    if (flat->flat_room < sag) {
        p->cause = flat->flat;
        return false;
    }
    const sample *round = a->round_room < b->round_room ? a : b;
    if (isinf(round->round_room))
        return true;
    /* A chord whose ends are both this far from a centre comes no nearer to it than its middle would. */
    double far = round->round_room + p->sharpest;
    double near = p->sharpest + sag;
    p->cause = round->round;
    return far * far - chord * chord / 4 >= near * near;
}

static bool is_clear_between(path *p, const sample *a, const sample *b) {
    if (is_shown_clear(p, a, b))
        return true;
    if (p->sample_count >= MAX_SAMPLES)
        return false;
    double time = (a->time + b->time) / 2;
    sample middle;
    return take(p, b->time - a->time > 1 ? floor(time) : time, &middle) && is_clear_between(p, a, &middle) &&
           is_clear_between(p, &middle, b);
}

static void plan_stops(path *p, double dt) {
    p->end = 1;
    for (int dof = 0; dof < p->chain->dof_count; dof++) {
        const sinew_braking *stop = &p->stops[dof];
        p->stops[dof] = sinew_servo_braking(&p->after[dof], dt);
        p->end = fmax(p->end, 1 + stop->ticks);
        p->hardest[dof] = 0;
        for (const sinew_braking_phase *phase = stop->phases; phase < stop->phases + 3; phase++) {
            double last = phase->acceleration + (phase->ticks - 1) * phase->jerk;
            if (phase->ticks > 0)
                p->hardest[dof] = fmax(p->hardest[dof], fmax(fabs(phase->acceleration), fabs(last)));
        }
    }
}

static void measure_levers(path *p) {
    const sinew_robot_chain *chain = p->chain;
    double beyond = sinew_vec_length(chain->end.position);
    for (int i = chain->step_count - 1; i >= 0; i--) {
        const sinew_chain_step *step = &chain->steps[i];
        p->levers[i] = step->type == SINEW_JOINT_PRISMATIC ? 1 : beyond;
        beyond += sinew_vec_length(step->origin.position);
        if (step->type == SINEW_JOINT_PRISMATIC) {
            const sinew_braking *stop = &p->stops[step->dof];
            double furthest = fmax(fabs(p->before[step->dof].position), fabs(p->after[step->dof].position)) +
                              fmax(fabs(stop->distance), fabs(sinew_braking_detour(stop)));
            beyond += fabs(step->multiplier) * furthest + fabs(step->offset);
        }
    }
}

bool sinew_lookout_is_clear(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const sinew_servo *before,
                            const sinew_servo *after, double dt, sinew_pairing *cause) {
    bool moves = false;
    for (int dof = 0; dof < chain->dof_count; dof++)
        moves |= !sinew_servo_at_rest(&after[dof]);
    if (!moves || dt <= 0 || sinew_keep_out_is_empty(keep_out))
        return true;

    path p = {keep_out, chain, before, after, .sharpest = INFINITY};
    plan_stops(&p, dt);
    measure_levers(&p);
    sample first;
    sample last;
    if (take(&p, 0, &first) && take(&p, p.end, &last) && is_clear_between(&p, &first, &last))
        return true;
    *cause = p.cause;
    return false;
}

bool sinew_lookout_admit(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const sinew_servo *before,
                         sinew_servo *servos, double dt, sinew_pairing *cause) {
    sinew_servo from[SINEW_MAX_DOF];
    sinew_servo to[SINEW_MAX_DOF];
    sinew_servo braked[SINEW_MAX_DOF];
    bool brakes = true;
    for (int dof = 0; dof < chain->dof_count; dof++) {
        from[dof] = braked[dof] = before[chain->dofs[dof].joint];
        to[dof] = servos[chain->dofs[dof].joint];
        sinew_servo_brake(&braked[dof], dt);
        brakes &= braked[dof].position == to[dof].position && braked[dof].max_jerk == to[dof].max_jerk &&
                  braked[dof].max_acceleration == to[dof].max_acceleration;
    }
    if (brakes || sinew_lookout_is_clear(keep_out, chain, from, to, dt, cause))
        return true;
    for (int dof = 0; dof < chain->dof_count; dof++)
        servos[chain->dofs[dof].joint] = braked[dof];
    return false;
}
