#include "server/world/coalesce.h"

#include <string.h>

enum {
    MOST_TARGETS = 32, /* that one run keeps track of */
};

/* What a plain call gives. */
enum {
    POSITION = 1,
    ROTATION = 2,
};

typedef struct updates {
    const char *target;
    const sinew_command *first;
    sinew_command *last;
    unsigned last_parts;
} updates;

typedef struct run {
    sinew_command *start;  /* NULL between runs */
    sinew_command *joined; /* up to here, no tick can part it */
    size_t count;
    updates targets[MOST_TARGETS];
} run;

/* 0 unless it is a plain call. */
static unsigned parts_of(const sinew_command *command) {
    if (!sinew_command_is(command, "target.set"))
        return 0;
    unsigned parts = 0;
    for (const cJSON *value = command->params->child; value; value = value->next) {
        if (strcmp(value->string, "position") == 0)
            parts |= cJSON_IsNull(value) ? 0 : POSITION;
        else if (strcmp(value->string, "rotation") == 0)
            parts |= ROTATION; /* null takes it away */
        else if (strcmp(value->string, "target") != 0 && strcmp(value->string, "room") != 0)
            return 0;
    }
    return parts;
}

static void add_to_run(run *r, sinew_command *command, unsigned parts) {
    const char *target = sinew_json_get(command->params, "target")->valuestring;
    updates *known = r->targets;
    while (known < r->targets + r->count && strcmp(known->target, target) != 0)
        known++;
    if (known == r->targets + r->count) {
        if (r->count < MOST_TARGETS)
            r->targets[r->count++] = (updates){target, command, command, parts};
        return;
    }
    if (known->last != known->first && (known->last_parts & ~parts) == 0) {
        known->last->like = known->first;
        for (; r->joined != command; r->joined = r->joined->next)
            r->joined->next->follows = true;
    }
    known->last = command;
    known->last_parts = parts;
}

void sinew_commands_coalesce(sinew_command_queue *commands) {
    if (commands->first == commands->last)
        return;
    run r = {0};
    for (sinew_command *command = commands->first; command; command = command->next) {
        unsigned parts = parts_of(command);
        if (r.start && (parts == 0 || command->caller != r.start->caller))
            r.start = NULL;
        /* Not in the middle of a message, which may be about to pass its limit of answers. */
        if (!r.start && parts != 0 && !command->follows) {
            r.start = r.joined = command;
            r.count = 0;
        }
        if (r.start)
            add_to_run(&r, command, parts);
    }
}

bool sinew_coalesced_skip(sinew_room *room, sinew_command *command) {
    /* A manual room's watchers are told of every move. */
    if (!command->like || (room->manual && room->watchers.count > 0))
        return false;
    command->tick = room->tick;
    if (command->like->error.code != SINEW_OK)
        command->error = command->like->error;
    sinew_outbox_add(&room->outbox, (sinew_post){.kind = SINEW_POST_ANSWER, .command = command});
    return true;
}
