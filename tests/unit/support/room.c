#include "tests/unit/support/room.h"

#include <stdio.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "server/world/state.h"
#include "tests/unit/support/check.h"

test_room test_room_open(double rate) {
    return (test_room){.room = sinew_room_new("main", rate, true), .caller = 1};
}

void test_room_close(test_room *t) {
    cJSON_Delete(t->result);
    sinew_room_free(t->room);
    sinew_rigs_free(&t->rigs);
}

static void add_rig(test_room *t, const char *name, const sinew_rig *rig, sinew_error *err) {
    CHECK(rig && sinew_rigs_add(&t->rigs, name, &(sinew_rig_use){rig, 1}, err), "%s", err->message);
    sinew_rig_release(rig);
    test_call(t, "actor.add", "{'actor':'%s','rig':'%s'}", name, name);
}

void test_add_model(test_room *t, const char *name, const char *path) {
    sinew_error err;
    add_rig(t, name, sinew_rig_load_file(path, &(sinew_assets){0}, &err), &err);
}

void test_add_source(test_room *t, const char *name, const sinew_rig_source *source) {
    sinew_error err;
    add_rig(t, name, sinew_rig_build(source, &err), &err);
}

void test_add_chain(test_room *t, const char *name, const sinew_transform *locals, int count) {
    sinew_rig_source source = {.bone_count = count};
    source.bones = sinew_arena_alloc(&source.arena, (size_t)count, sizeof *source.bones);
    for (int i = 0; i < count; i++)
        source.bones[i] = (sinew_bone_source){sinew_arena_printf(&source.arena, "b%d", i), i - 1, -1, locals[i]};
    test_add_source(t, name, &source);
    sinew_rig_source_free(&source);
}

sinew_transform test_link(float x, float angle) {
    return (sinew_transform){{0, 0, sinf(angle / 2), cosf(angle / 2)}, {x, 0, 0}, {1, 1, 1}};
}

static cJSON *parse(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
static cJSON *parse(const char *format, va_list args) {
    char text[2048];
    vsnprintf(text, sizeof text, format, args);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    sinew_error err;
    cJSON *json = sinew_json_parse(text, strlen(text), &err);
    CHECK(json, "%s in %s", err.message, text);
    return json;
}

cJSON *test_json(const char *format, ...) {
    va_list args;
    va_start(args, format);
    cJSON *json = parse(format, args);
    va_end(args);
    return json;
}

/* The result goes through text, as a client's does. */
sinew_error test_try(test_room *t, const char *method, cJSON *params) {
    sinew_error err = {0};
    sinew_rig_finder finder = sinew_rigs_finder(&t->rigs);
    const sinew_room_method *row = sinew_room_method_find(method);
    CHECK(row, "no method is called %s", method);
    sinew_command *command = sinew_command_new(row, params, t->caller, &finder, &err);
    if (!command)
        return err;
    if (!sinew_command_build_terrain(command, &finder, &err)) {
        sinew_command_free(command);
        return err;
    }
    command->unused_id = (uint32_t)t->room->streams.count + 1;
    sinew_room_apply(t->room, command);

    sinew_buffer text = {0};
    sinew_json_write(&text, command->result);
    cJSON_Delete(t->result);
    t->result = sinew_json_parse(text.data, text.size, &err);
    CHECK(t->result, "%s gave bad JSON: %s", method, err.message);
    sinew_buffer_free(&text);
    err = command->error;
    sinew_outbox_clear(&t->room->outbox);
    return err;
}

const cJSON *test_call_json(test_room *t, const char *method, cJSON *params) {
    sinew_error err = test_try(t, method, params);
    CHECK(err.code == SINEW_OK, "%s: %s", method, err.message);
    return t->result;
}

const cJSON *test_call(test_room *t, const char *method, const char *format, ...) {
    va_list args;
    va_start(args, format);
    cJSON *params = parse(format, args);
    va_end(args);
    return test_call_json(t, method, params);
}

sinew_error test_refuse(test_room *t, const char *method, cJSON *params) {
    sinew_digest before = sinew_state_hash(t->room);
    sinew_error err = test_try(t, method, params);
    CHECK(err.code != SINEW_OK, "%s should have failed", method);
    sinew_digest after = sinew_state_hash(t->room);
    CHECK(sinew_digest_equals(&before, &after), "%s failed with \"%s\", but changed the room", method, err.message);
    return err;
}

void test_step(test_room *t, int ticks) {
    for (int i = 0; i < ticks; i++) {
        sinew_room_tick(t->room, true);
        sinew_outbox_clear(&t->room->outbox);
    }
}

void test_set_target(test_room *t, const char *target, test_point position) {
    test_call(t, "target.set", "{'target':'%s','position':[%.17g,%.17g,%.17g]}", target, position.at[0], position.at[1],
              position.at[2]);
}

sinew_actor *test_actor(const test_room *t, const char *name) {
    sinew_error err;
    sinew_actor *actor = sinew_actor_find(&t->room->stage, name, &err);
    CHECK(actor, "%s", err.message);
    return actor;
}

static int bone_index(const sinew_actor *actor, const char *bone) {
    int index = sinew_rig_find_bone(actor->pose.rig, bone);
    CHECK(index >= 0, "no bone is called %s", bone);
    return index;
}

sinew_transform test_local(const test_room *t, const char *actor, const char *bone) {
    const sinew_actor *found = test_actor(t, actor);
    return sinew_pose_get(&found->pose, bone_index(found, bone));
}

test_point test_carry(const test_room *t, const char *actor, const char *bone, test_point point) {
    const sinew_actor *found = test_actor(t, actor);
    sinew_pose_matrices(&found->pose, NULL, t->room->scratch.matrices);
    const sinew_affine *model = &t->room->scratch.matrices[bone_index(found, bone)];
    test_point carried;
    for (int i = 0; i < 3; i++) {
        const float *row = model->rows[i];
        carried.at[i] = test_dot((test_point){{row[0], row[1], row[2]}}, point) + row[3];
    }
    sinew_placement_point_out(&found->shown, carried.at, carried.at);
    return carried;
}

test_point test_position(const test_room *t, const char *actor, const char *bone) {
    return test_carry(t, actor, bone, (test_point){0});
}

static const cJSON *report(test_room *t, const char *actor, const char *solver, const char *key) {
    const cJSON *pose = test_call(t, "actor.pose", "{'actor':'%s'}", actor);
    const cJSON *value = sinew_json_get(sinew_json_get(sinew_json_get(pose, "solvers"), solver), key);
    CHECK(value, "solver %s reports no %s", solver, key);
    return value;
}

double test_solver_error(test_room *t, const char *actor, const char *solver) {
    return cJSON_GetNumberValue(report(t, actor, solver, "error"));
}

const char *test_solver_status(test_room *t, const char *actor, const char *solver) {
    return cJSON_GetStringValue(report(t, actor, solver, "status"));
}

test_point test_add_scaled(test_point a, test_point b, double scale) {
    for (int i = 0; i < 3; i++)
        a.at[i] += scale * b.at[i];
    return a;
}

double test_dot(test_point a, test_point b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

double test_distance(test_point a, test_point b) {
    test_point between = test_add_scaled(a, b, -1);
    return sqrt(test_dot(between, between));
}

test_point test_unit(test_point a) {
    return test_add_scaled((test_point){0}, a, 1 / sqrt(test_dot(a, a)));
}

test_point test_random_direction(uint64_t *seed) {
    double z = test_random(seed, -1, 1);
    double around = test_random(seed, 0, 2 * M_PI);
    return (test_point){{sqrt(1 - z * z) * cos(around), sqrt(1 - z * z) * sin(around), z}};
}

void test_place_randomly(test_room *t, const char *actor, uint64_t *seed) {
    test_point place = test_add_scaled((test_point){0}, test_random_direction(seed), 1000);
    test_point axis = test_random_direction(seed);
    double w = test_random(seed, -1, 1);
    test_call(t, "actor.set", "{'actor':'%s','position':[%g,%g,%g],'rotation':[%g,%g,%g,%g],'scale':%g}", actor,
              place.at[0], place.at[1], place.at[2], axis.at[0], axis.at[1], axis.at[2], w,
              pow(10, test_random(seed, -1, 1)));
}
