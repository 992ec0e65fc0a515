/* Scenes and saved state. Each fills a room, which is stepped, exported, saved and restored. */
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/api/rig_spec.h"
#include "server/api/scene.h"
#include "server/runtime/rig_load.h"
#include "server/world/export.h"
#include "server/world/state.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    TICKS = 3
};

/* It has no asset folder, so no file can be read. The built-in models are loaded once, and a scene finds them here. */
static sinew_server *idle_server(void) {
    static const char *const models[] = {"builtin:mannequin", "builtin:forearm", "builtin:club", "builtin:face",
                                         "builtin:arm"};
    static const sinew_assets none;
    static sinew_server server = {.assets = &none};
    for (size_t i = server.rigs.names.count; i < SINEW_COUNT(models); i++) {
        sinew_error err;
        sinew_rig_use use;
        REQUIRE(sinew_rig_spec_load(&(sinew_rig_spec){.path = models[i], .units = 1}, NULL, &none, &use, &err) &&
                    sinew_rigs_add(&server.rigs, models[i], &use, &err),
                "%s", err.message);
        sinew_rig_use_release(&use);
    }
    return &server;
}

/* A saved state knows rigs by their hashes. */
static const sinew_rig_use *find_rig(void *user, const char *name, sinew_error *err) {
    const sinew_scene *scene = user;
    for (size_t i = 0; i < scene->rigs.count; i++) {
        const sinew_named_rig *named = scene->rigs.items[i];
        if (strcmp(named->name, name) == 0 || strcmp(named->use.rig->hash.text, name) == 0)
            return &named->use;
    }
    const sinew_named_rig *named = sinew_rigs_find(&idle_server()->rigs, name, err);
    return named ? &named->use : NULL;
}

/* Takes `state`. NULL if it is refused. */
static sinew_room *restore(sinew_scene *scene, cJSON *state, sinew_error *err) {
    sinew_rig_finder finder = {find_rig, scene};
    cJSON *params = cJSON_CreateObject();
    cJSON_AddItemToObject(params, "state", state);
    sinew_command *command = sinew_command_new(sinew_room_method_find("room.restore"), params, 1, &finder, err);
    if (!command)
        return NULL;
    command->terrain = sinew_terrain_retain(scene->terrain);
    sinew_room *room = sinew_room_new(SINEW_MAIN_ROOM, scene->rate, true);
    if (!sinew_command_build_terrain(command, &finder, err) || !command->method->apply(room, command, err)) {
        sinew_room_free(room);
        room = NULL;
    }
    sinew_command_free(command);
    return room;
}

/* A large crowd is only slow. */
static void thin_out(cJSON *json) {
    const int most = 3;
    for (cJSON *child = json ? json->child : NULL; child; child = child->next) {
        if (child->string && strcmp(child->string, "count") == 0 && cJSON_IsNumber(child) && child->valuedouble > most)
            cJSON_SetNumberHelper(child, most);
        thin_out(child);
    }
}

/* The text is a scene, or what room.save gives. */
static sinew_room *fill_room(sinew_scene *scene, const uint8_t *data, size_t size) {
    sinew_json_file file = {"scene"};
    sinew_buffer_add(&file.text, data, size);
    sinew_error err = {0};
    cJSON *json = sinew_json_file_parse(&file, &err);
    thin_out(json);
    const cJSON *state = sinew_json_get(json, "state");
    double rate = cJSON_GetNumberValue(sinew_json_get(state, "rate"));
    if (rate >= 1 && rate <= 1000)
        scene->rate = rate;
    if (json && !state && sinew_scene_read_json(scene, &file, &err))
        state = scene->state;
    sinew_room *room = state ? restore(scene, cJSON_Duplicate(state, true), &err) : NULL;
    if (!room)
        fuzz_check_error(&err);
    else if (scene->state)
        sinew_room_seek(room, scene->time, 0);
    for (int tick = 0; room && tick < TICKS; tick++)
        sinew_room_tick(room, false);
    cJSON_Delete(json);
    sinew_buffer_free(&file.text);
    return room;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_scene *scene = sinew_scene_new(idle_server(), false);
    sinew_room *room = fill_room(scene, data, size);
    if (room) {
        sinew_error err;
        cJSON_Delete(sinew_room_export(room, &err));
        sinew_room *copy = sinew_state_copy_room(room, &err);
        REQUIRE(copy, "a room's own state is refused: %s", err.message);
        sinew_room_free(copy);
        sinew_room_free(room);
    }
    sinew_scene_free(scene);
    return 0;
}

static void write_saved_state(const uint8_t *data, size_t size, sinew_buffer *text) {
    sinew_scene *scene = sinew_scene_new(idle_server(), false);
    sinew_room *room = fill_room(scene, data, size);
    if (room) {
        cJSON *saved = cJSON_CreateObject();
        cJSON_AddItemToObject(saved, "state", sinew_state_save(room));
        sinew_json_write(text, saved);
        cJSON_Delete(saved);
        sinew_room_free(room);
    }
    sinew_scene_free(scene);
}

/* Now and then a scene gives way to its saved state, so that states need no seeds that could go out of date. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    sinew_buffer saved = {0};
    if (seed % 32 == 0)
        write_saved_state(data, size, &saved);
    if (saved.size > 0 && saved.size <= most) {
        size = saved.size;
        memcpy(data, saved.data, size);
    } else {
        size = fuzz_mutate_json(data, size, most, seed);
    }
    sinew_buffer_free(&saved);
    return size;
}
