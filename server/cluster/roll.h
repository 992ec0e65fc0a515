/* Which of one node's clients are in one room, and which topics each has joined. That node and the room's owner each
 * keep one, from the same answers: the owner to know what to send, and the node to set it all up again with the next.
 */
#pragma once

#include "server/base/map.h"
#include "server/world/outbox.h"

typedef struct sinew_roll_topic {
    uint32_t id; /* first, for sinew_list_find_id */
    size_t members;
    bool is_urgent;
    bool is_greeted;  /* by its present owner */
    cJSON *request;   /* owned, or NULL: what makes the stream again */
    uint64_t tick;    /* of its last frame */
    sinew_blob *base; /* held, or NULL: the last key frame that crossed */
    sinew_post late;  /* the newest frame that could not go, if it has a blob */
} sinew_roll_topic;

typedef struct sinew_roll_guest {
    char key[20];
    uint64_t client;
    sinew_list topics; /* of sinew_roll_topic */
    cJSON *person;     /* owned, or NULL: the parameters of its room.enter */
} sinew_roll_guest;

/* Zeroed, it is empty. */
typedef struct sinew_roll {
    sinew_map guests;  /* to sinew_roll_guest, owned */
    sinew_list topics; /* of sinew_roll_topic, owned, by rising id; each has members */
} sinew_roll;

/* The first gives NULL if it is not there, and the second adds it. */
sinew_roll_guest *sinew_roll_find_guest(const sinew_roll *roll, uint64_t client);
sinew_roll_guest *sinew_roll_guest_of(sinew_roll *roll, uint64_t client);

/* Adds all of them to `guests`. */
void sinew_roll_list_guests(const sinew_roll *roll, sinew_list *guests);

/* NULL if it has no member. */
sinew_roll_topic *sinew_roll_find_topic(const sinew_roll *roll, uint32_t id);

/* For an answered command: follows its membership, or its caller's leaving. Returns the topic that it joined, or NULL.
 */
sinew_roll_topic *sinew_roll_follow(sinew_roll *roll, const sinew_command *command);

/* Has its members leave it. */
void sinew_roll_close_topic(sinew_roll *roll, uint32_t id);

/* Makes `frame` its `late`, with holds of its own; or with NULL, nothing. */
void sinew_roll_keep_late(sinew_roll_topic *topic, const sinew_post *frame);

void sinew_roll_free(sinew_roll *roll);
