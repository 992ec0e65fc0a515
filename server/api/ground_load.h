/* Building the ground that a scene or a call asks for, away from the loop and the tick threads. */
#pragma once

#include "server/api/exchange.h"
#include "server/api/scene.h"

/* Builds the scene's `terrain`, which blocks. Meshes are its own rigs, or files that it may read. */
bool sinew_scene_build_ground(sinew_scene *scene, const cJSON *ground, sinew_error *err);

/* On the loop, before a room has it: lets the server offer its models. Takes NULL too. */
void sinew_ground_offer_models(sinew_server *server, sinew_terrain *terrain);

/* Takes a command that needs a terrain, builds that on the pool, and then sends the command. */
void sinew_call_send_with_ground(sinew_call *call, sinew_command *command);
