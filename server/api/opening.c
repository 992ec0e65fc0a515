#include "server/api/opening.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/builtin_scenes.h"
#include "server/api/rooms.h"
#include "server/api/scene_source.h"
#include "server/base/log.h"
#include "server/runtime/rig_load.h"

static bool open_builtin(sinew_server *server, const char *name, sinew_error *err) {
    sinew_buffer path = {0};
    sinew_buffer_printf(&path, SINEW_BUILTIN "%s", name);
    sinew_scene_source *source = sinew_scene_source_new(server, name, true);
    sinew_list_add(&source->paths, path.data);
    bool opened = sinew_scene_source_apply(source, err);
    sinew_scene_source_close(source);
    sinew_buffer_free(&path);
    if (opened && strcmp(name, SINEW_MAIN_ROOM) != 0)
        sinew_rooms_find(server, name, err)->yields = true;
    return opened;
}

static bool add_source(sinew_server *server, sinew_list *sources, const char *path, bool is_scene, sinew_error *err) {
    const char *file = sinew_path_is_builtin(path) ? path + strlen(SINEW_BUILTIN) : path;
    char *room = sources->count > 0 ? sinew_name_from_path(file) : sinew_copy_text(SINEW_MAIN_ROOM);
    bool taken = false;
    for (size_t i = 0; i < sources->count; i++)
        taken = taken || strcmp(((const sinew_scene_source *)sources->items[i])->room, room) == 0;
    if (taken)
        sinew_error_set(err, SINEW_ERROR_EXISTS, "%s: an earlier file already fills the room \"%s\"", path, room);
    else
        sinew_list_add(sources, sinew_scene_source_new(server, room, is_scene));
    free(room);
    return !taken;
}

static bool sort_into_rooms(sinew_server *server, const sinew_list *paths, sinew_list *sources, sinew_error *err) {
    sinew_scene_source *models = NULL;
    for (size_t i = 0; i < paths->count; i++) {
        bool is_scene = sinew_path_is_scene(paths->items[i]);
        sinew_scene_source *source = is_scene ? NULL : models;
        if (!source) {
            if (!add_source(server, sources, paths->items[i], is_scene, err))
                return false;
            source = sources->items[sources->count - 1];
        }
        if (!is_scene)
            models = source;
        sinew_list_add(&source->paths, paths->items[i]);
    }
    return true;
}

/* A node that starts must not undo what clients have done on the others. */
static bool open_source(sinew_server *server, sinew_scene_source *source, sinew_error *err) {
    if (!server->cluster || !sinew_map_get(&server->room_names, source->room))
        return sinew_scene_source_apply(source, err);
    sinew_log(SINEW_LOG_INFO,
              "room \"%s\" is as the cluster has it, and not as its file is; room.load goes back to that",
              source->room);
    return sinew_scene_source_check(source, err);
}

bool sinew_opening_start(sinew_server *server, const sinew_list *paths, bool watch, sinew_error *err) {
    bool is_new = !server->cluster || server->rooms.count == 0;
    for (const char *name = NULL; is_new && paths->count == 0 && (name = sinew_builtin_scene_after(name));) {
        /* Only a limit that the operator has lowered can stand in its way. */
        if (!open_builtin(server, name, err))
            sinew_log(SINEW_LOG_WARNING, "the built-in scene \"%s\" is left out: %s", name, err->message);
    }
    sinew_list sources = {0};
    bool opened = sort_into_rooms(server, paths, &sources, err);
    for (size_t i = 0; i < sources.count; i++) {
        opened = opened && open_source(server, sources.items[i], err);
        if (opened && watch)
            sinew_scene_source_watch(sources.items[i]);
        else
            sinew_scene_source_close(sources.items[i]);
    }
    sinew_list_free(&sources);
    return opened && sinew_rooms_open_main(server, err);
}
