/* Rigs are shared by all rooms, so a caller that is confined knows only those that its own rooms have been given. To
 * it, the others do not exist. */
#pragma once

#include "server/api/rooms.h"
#include "server/api/scene.h"

/* The first is for a command on its way to its room. */
void sinew_rooms_note_rigs(sinew_server *server, const sinew_command *command);
void sinew_room_note_rig(sinew_server *server, sinew_room_handle *room, const sinew_rig *rig);
void sinew_room_forget_rig(sinew_server *server, sinew_room_handle *room, const char *hash);

bool sinew_access_knows_rig(const sinew_server *server, const sinew_grant *grant, const char *hash);

/* As sinew_rigs_find, among those that the client knows. */
const sinew_named_rig *sinew_client_find_rig(const sinew_client *client, const char *name, sinew_error *err);
sinew_rig_finder sinew_client_rig_finder(sinew_client *client);

/* Takes the others from what a new scene knows. The asset folders are all rooms' too, so it gets none of them. */
void sinew_client_confine_scene(const sinew_client *client, sinew_scene *scene);
