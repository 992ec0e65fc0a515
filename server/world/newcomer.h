/* Showing a rig that has just been uploaded. The room does it in one command, as only the room knows what is where. */
#pragma once

#include "server/world/command.h"

/* No client can call it. A model becomes an actor beside the others; motion alone plays on an actor that is there. */
extern const sinew_room_method sinew_newcomer_method;
