#include "tests/fuzz/support/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/json_scan.h"
#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/anim/extent.h"
#include "server/api/rigs.h"
#include "server/base/limits.h"
#include "server/formats/triangles.h"
#include "server/world/vertices.h"

enum {
    MOST_CLIPS = 3,
    MOST_TRIANGLES = 2000,
    MOST_VERTICES = 500, /* writing them as text would take most of the time */
    ACTOR_TICKS = 3,
};

void fuzz_fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    abort();
}

void fuzz_check_error(const sinew_error *err) {
    REQUIRE(err->code != SINEW_OK && err->message[0] != '\0', "a refusal has no cause");
}

void fuzz_keep_rooms_small(void) {
    sinew_error err;
    REQUIRE(sinew_limit_set(SINEW_LIMIT_ACTORS, "12", &err) && sinew_limit_set(SINEW_LIMIT_SOLVERS, "8", &err), "%s",
            err.message);
}

bool fuzz_call(sinew_room *room, const char *name, cJSON *params, const sinew_rig_finder *finder, sinew_error *err) {
    const sinew_room_method *method = sinew_room_method_find(name);
    if (!method) {
        cJSON_Delete(params);
        return sinew_fail(err, SINEW_ERROR_UNKNOWN_METHOD, "a room has no method %s", name);
    }
    sinew_command *command = sinew_command_new(method, params, 1, finder, err);
    if (!command)
        return false;
    if (!sinew_command_build_terrain(command, finder, err)) {
        sinew_command_free(command);
        return false;
    }
    command->unused_id = (uint32_t)room->streams.count + 1;
    sinew_room_apply(room, command);
    return true;
}

static bool has_few_vertices(const sinew_rig *rig) {
    size_t count = 0;
    for (int i = 0; i < rig->part_count; i++)
        count += (size_t)rig->shapes[rig->parts[i].shape].vertex_count;
    return count <= MOST_VERTICES;
}

static void write_pose(const sinew_pose *pose, sinew_space space, sinew_skinning skinning) {
    sinew_selection bones;
    sinew_selection_init(&bones, pose->rig, space, NULL);
    sinew_affine *scratch = sinew_alloc((size_t)pose->rig->bone_count, sizeof *scratch);
    sinew_posed posed = {pose, &SINEW_PLACEMENT_IDENTITY, scratch};
    sinew_buffer text = {0};
    sinew_error err;
    sinew_buffer_add_text(&text, "{");
    sinew_selection_write_pose(&bones, &posed, &text);
    if (has_few_vertices(pose->rig))
        sinew_vertices_write(&posed, skinning, space, &text, &err);
    sinew_buffer_add_text(&text, "}");
    REQUIRE(sinew_json_check(text.data, text.size, &err), "a pose is no JSON: %s", err.message);
    sinew_buffer_free(&text);
    free(scratch);
    sinew_selection_free(&bones);
}

static void sample_clips(const sinew_rig *rig) {
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    for (int clip = 0; clip < rig->clip_count && clip < MOST_CLIPS; clip++) {
        sinew_pose_sample(&pose, clip, rig->clips[clip].duration, 1);
        sinew_pose_sample(&pose, clip, rig->clips[clip].duration * 0.4F, 0.5F);
    }
    write_pose(&pose, SINEW_SPACE_MODEL, SINEW_SKINNING_LINEAR);
    write_pose(&pose, SINEW_SPACE_SKIN, SINEW_SKINNING_DUAL_QUATERNION);
    sinew_pose_free(&pose);
}

/* A new actor gets the solvers that its file asks for. */
static void step_actor(sinew_rig_use *use) {
    sinew_room *room = sinew_room_new(SINEW_MAIN_ROOM, SINEW_USUAL_RATE, true);
    sinew_rig_finder finder = sinew_rig_finder_of(use);
    sinew_error err;
    fuzz_call(room, "actor.add", cJSON_Parse("{\"actor\": \"a\", \"rig\": \"r\"}"), &finder, &err);
    fuzz_call(room, "actor.play", cJSON_Parse("{\"actor\": \"a\", \"clip\": 0}"), &finder, &err);
    for (int tick = 0; tick < ACTOR_TICKS; tick++)
        sinew_room_tick(room, false);
    sinew_room_free(room);
}

void fuzz_use_source(bool was_read, sinew_rig_source *source, sinew_error *err) {
    const sinew_rig *rig = was_read ? sinew_rig_build(source, err) : NULL;
    sinew_rig_source_free(source);
    if (!rig) {
        fuzz_check_error(err);
        return;
    }
    sinew_rig_use use = {rig, 1};
    cJSON_Delete(sinew_rig_describe("r", &use));
    REQUIRE(sinew_rig_guess_units(rig) > 0, "the guess at its units is no scale");
    sample_clips(rig);
    step_actor(&use);
    sinew_triangles triangles = {0};
    sinew_triangles_read(rig, MOST_TRIANGLES, &triangles, err);
    free(triangles.items);
    sinew_rig_release(rig);
}
