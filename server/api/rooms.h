/* The server's rooms by name, and the way that commands reach them. */
#pragma once

#include "server/api/client.h"
#include "server/world/room_settings.h"

typedef struct sinew_room_handle {
    char *name;
    double rate;
    bool manual;
    sinew_room_link *link;
    char *description;            /* or NULL */
    bool yields;                  /* it shows a built-in scene, and its name goes to whoever asks for it */
    sinew_map rig_hashes;         /* of the rigs that it has been given; see access_rigs.h */
    bool has_scene;               /* one has filled it */
    sinew_command_queue gathered; /* empty outside sinew_rooms_submit */
} sinew_room_handle;

sinew_room_handle *sinew_rooms_open(sinew_server *server, const char *name, double rate, bool manual, sinew_error *err);

/* Opens the room "main", unless it is there. */
bool sinew_rooms_open_main(sinew_server *server, sinew_error *err);

/* Lists a room that is open already, at `index`, whatever the limit. Its name must be free. */
sinew_room_handle *sinew_rooms_add(sinew_server *server, size_t index, const char *name, sinew_room_link *link);

sinew_room_handle *sinew_rooms_find(const sinew_server *server, const char *name, sinew_error *err);
void sinew_rooms_close(sinew_server *server, sinew_room_handle *room);
void sinew_rooms_close_all(sinew_server *server);

/* Empties `commands`, and gives each room its share at once. Returns those whose room is gone, with their errors set.
 */
sinew_command_queue sinew_rooms_submit(sinew_client *client, sinew_command_queue *commands);

/* Takes a command of the server's own, which no one waits for: a change that fails is logged. It is dropped if its room
 * is gone. */
void sinew_rooms_tell(sinew_server *server, sinew_command *command);

/* Tells the rooms that the client has called. Doing it again does nothing. */
void sinew_rooms_tell_client_left(sinew_client *client);

/* As room.list gives it. The caller frees it. */
cJSON *sinew_room_summarise(const sinew_room_handle *room);

/* Tells those who watch the server of a room that is new or has changed. Closing one tells them by itself. */
void sinew_rooms_announce(sinew_server *server, const sinew_room_handle *room);
