/* A manual room, driven through its commands as a server would drive it. In all JSON here, ' stands for ". */
#pragma once

#include "server/api/rigs.h"
#include "server/world/actor.h"

typedef struct test_room {
    sinew_room *room;
    sinew_rigs rigs;
    uint64_t caller;
    cJSON *result; /* of the last call */
} test_room;

typedef struct test_point {
    double at[3];
} test_point;

test_room test_room_open(double rate);
void test_room_close(test_room *t);

/* Each adds a rig and an actor of that name. A chain's bones are "b0", "b1"..., each the child of the one before. */
void test_add_model(test_room *t, const char *name, const char *path);
void test_add_source(test_room *t, const char *name, const sinew_rig_source *source);
void test_add_chain(test_room *t, const char *name, const sinew_transform *locals, int count);

/* A bone at `x` along its parent's X, turned by `angle` about Z. */
sinew_transform test_link(float x, float angle);

/* The call must succeed. Its result lasts until the next. */
const cJSON *test_call(test_room *t, const char *method, const char *format, ...) SINEW_PRINTF(3);
const cJSON *test_call_json(test_room *t, const char *method, cJSON *params);

/* It may succeed or fail. */
sinew_error test_try(test_room *t, const char *method, cJSON *params);

/* The call must fail, and leave the room's hash as it was. */
sinew_error test_refuse(test_room *t, const char *method, cJSON *params);
cJSON *test_json(const char *format, ...) SINEW_PRINTF(1);

void test_step(test_room *t, int ticks);
void test_set_target(test_room *t, const char *target, test_point position);

sinew_actor *test_actor(const test_room *t, const char *name);
sinew_transform test_local(const test_room *t, const char *actor, const char *bone);

/* A point of a bone's own space, in the room. It comes from the kernels, which share no code with the solvers. */
test_point test_carry(const test_room *t, const char *actor, const char *bone, test_point point);
test_point test_position(const test_room *t, const char *actor, const char *bone);

/* The solver's own report. */
double test_solver_error(test_room *t, const char *actor, const char *solver);
const char *test_solver_status(test_room *t, const char *actor, const char *solver);

test_point test_add_scaled(test_point a, test_point b, double scale);
double test_dot(test_point a, test_point b);
double test_distance(test_point a, test_point b);
test_point test_unit(test_point a);
test_point test_random_direction(uint64_t *seed);

/* Moves, turns and scales the actor at random. */
void test_place_randomly(test_room *t, const char *actor, uint64_t *seed);
