/* The loop's way to a room, wherever that runs. Answers and frames come back as posts. */
#pragma once

#include "server/world/command.h"

typedef struct sinew_room_link sinew_room_link;

struct sinew_room_link {
    /* Empties `commands`. They are applied in order, with no tick between them unless one of them is a room.step, and
     * each is answered exactly once. */
    void (*submit)(sinew_room_link *link, sinew_command_queue *commands);

    /* Ends the room, after what has been submitted, or after a second of it. The link must not be used again. */
    void (*close)(sinew_room_link *link);
};
