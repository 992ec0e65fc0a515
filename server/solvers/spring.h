/* What the files of the `spring` solver share: spring.c has its parameters, spring_colliders.c its own colliders,
 * spring_step.c its motion, and spring_kernels.c the usual case of that for a batch. */
#pragma once

#include "server/solvers/obstacles.h"
#include "server/solvers/oscillator.h"

enum {
    SINEW_MAX_SPRING_COLLIDERS = 64
};

/* The share of a joint's own swing that its link's goal follows. With none a chain would kink at the root and stay
 * straight; with all, each link would amplify the one before, and a long chain would thrash. */
#define SINEW_FOLLOW_THROUGH 0.5F

typedef struct sinew_spring_collider {
    sinew_collider_args given;
    sinew_ref bone, end_bone;
    sinew_collider shape; /* along the axes of those bones in model units, or else in the room */
} sinew_spring_collider;

typedef struct sinew_spring_params {
    sinew_ref root, tip;
    enum {
        SINEW_SPRING_ROTATE,
        SINEW_SPRING_TRANSLATE
    } mode;
    double stiffness, damping;
    double offset[3];
    enum {
        SINEW_SPRING_EXACT,
        SINEW_SPRING_EULER
    } integrator;
    double gravity;
    double wind[3];
    double gusts, gust_period;
    double max_angle, falloff, tip_length;
    double radius;
    sinew_items colliders; /* of sinew_spring_collider */
    bool room_colliders;

    sinew_oscillator tick;
    double least_cosine; /* that of `max_angle` */
    int mass_count;
    int last;         /* the last bone of the chain */
    const int *bones; /* from the root to that */
    bool has_tail;    /* that bone swings too, with its mass at `tail` in its own space */
    vec3 tail;
} sinew_spring_params;

/* After the masses come the start and the end of each of its own colliders, as they were in the last tick. */
typedef struct sinew_spring_state {
    double running;         /* 0 before the first tick */
    sinew_placement origin; /* until then, where the actor was when the spring started */
    double age;             /* seconds */
    double lag;             /* the furthest that a mass is from its goal */
    double free_lag;        /* the same, of those that nothing holds back */
    sinew_mass masses[];
} sinew_spring_state;

static inline double *sinew_spring_collider_ends(const sinew_spring_params *params, sinew_spring_state *state) {
    return (double *)&state->masses[params->mass_count];
}

static inline double sinew_spring_stiffness(const sinew_spring_params *params, int link) {
    return params->stiffness * (1 - params->falloff * link / sinew_max(params->mass_count - 1, 1));
}

extern const sinew_param sinew_spring_collider_item;

bool sinew_spring_bind_colliders(sinew_spring_params *params, const sinew_rig *rig, sinew_error *err);

/* Fills `own` from the incoming pose, and notes where they are for the next tick. */
sinew_obstacles sinew_spring_place_colliders(const sinew_spring_params *params, sinew_spring_state *state,
                                             const sinew_solve *with, sinew_obstacle own[SINEW_MAX_SPRING_COLLIDERS]);

/* As a sinew_solver_type's `mark`: its own colliders, and the clearance round each mass. */
void sinew_spring_mark(const void *values, const double *state, const sinew_solve *with, sinew_marks *marks);

void sinew_spring_step(const sinew_spring_params *params, sinew_spring_state *state, const sinew_solve *with);

/* As a solver's `solve_many`, while time runs: for a chain with the exact integrator, no gusts and no colliders. */
unsigned sinew_springs_solve_baseline(const sinew_spring_params *params, const sinew_batch *batch);
unsigned sinew_springs_solve_avx2(const sinew_spring_params *params, const sinew_batch *batch);
