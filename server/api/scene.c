#include "server/api/scene.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "protocol/utf8.h"
#include "server/api/access_rigs.h"
#include "server/api/ground_load.h"
#include "server/api/rooms.h"

sinew_scene *sinew_scene_new(const sinew_server *server, bool trusted) {
    sinew_scene *scene = sinew_alloc(1, sizeof *scene);
    *scene = (sinew_scene){{server->assets->folders, &scene->stamps}, trusted, .rate = SINEW_USUAL_RATE};
    for (size_t i = 0; i < server->rigs.names.count; i++) {
        const sinew_named_rig *named = server->rigs.names.items[i];
        sinew_named_rigs_add(&scene->known, named->name, &named->use);
    }
    return scene;
}

void sinew_scene_free(sinew_scene *scene) {
    sinew_named_rigs_free(&scene->known);
    sinew_named_rigs_free(&scene->rigs);
    sinew_stamps_free(&scene->stamps);
    sinew_terrain_release(scene->terrain);
    cJSON_Delete(scene->state);
    free(scene->description);
    free(scene->folder);
    free(scene);
}

sinew_command *sinew_scene_install(sinew_scene *scene, sinew_server *server, const char *room, bool keep_time,
                                   sinew_error *err) {
    sinew_room_handle *handle = sinew_rooms_find(server, room, err);
    if (!handle)
        handle = sinew_rooms_open(server, room, scene->rate, scene->manual, err);
    if (!handle)
        return NULL;
    free(handle->description);
    handle->description = scene->description ? sinew_copy_text(scene->description) : NULL;
    handle->rate = scene->rate;
    handle->manual = scene->manual;
    handle->yields = false;
    handle->has_scene = true;
    sinew_rooms_announce(server, handle);
    for (size_t i = 0; i < scene->rigs.count; i++) {
        sinew_named_rig *named = scene->rigs.items[i];
        if (scene->confined && sinew_named_rigs_find(&server->rigs.names, named->name))
            sinew_rigs_share(&server->rigs, &named->use);
        else
            sinew_rigs_offer(&server->rigs, named->name, &named->use);
        sinew_room_note_rig(server, handle, named->use.rig);
    }
    sinew_ground_offer_models(server, scene->terrain);
    return sinew_scene_command(scene, room, keep_time, err);
}

sinew_command *sinew_scene_command(sinew_scene *scene, const char *room, bool keep_time, sinew_error *err) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", room);
    cJSON_AddItemToObject(params, "state", scene->state);
    scene->state = NULL;
    if (scene->description)
        cJSON_AddStringToObject(params, "description", scene->description);
    cJSON_AddNumberToObject(params, "rate", scene->rate);
    cJSON_AddBoolToObject(params, "manual", scene->manual);
    cJSON_AddBoolToObject(params, "rests", scene->rests);
    cJSON_AddNumberToObject(params, "time", scene->time);
    cJSON_AddBoolToObject(params, "keep_time", keep_time);
    sinew_rig_finder finder = sinew_scene_finder(scene);
    sinew_command *command =
        sinew_command_new(sinew_room_method_find("room.replace"), params, SINEW_SCENE_CALLER, &finder, err);
    if (command)
        command->terrain = sinew_terrain_retain(scene->terrain);
    return command;
}

char *sinew_name_from_path(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *start = slash ? slash + 1 : path;
    const char *dot = strrchr(start, '.');
    const char *end = dot && dot != start ? dot : start + strlen(start);

    /* A file's name is any bytes; a rig's must go through JSON unchanged, and leave room for a suffix. */
    sinew_buffer name = {0};
    while (start < end && name.size < SINEW_MAX_NAME - 16) {
        size_t length = sinew_utf8_length(start, (size_t)(end - start));
        sinew_buffer_add(&name, length > 0 ? start : "_", length > 0 ? length : 1);
        start += length > 0 ? length : 1;
    }
    return name.data ? name.data : sinew_copy_text("model");
}
