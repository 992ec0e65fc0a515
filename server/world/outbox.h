/* What a room has to say, in the order in which it must be delivered. */
#pragma once

#include "server/world/changes.h"
#include "server/world/command.h"

typedef enum sinew_post_kind {
    SINEW_POST_ANSWER,  /* a command on its way back */
    SINEW_POST_NOTICE,  /* a notification for a topic's members; never dropped, and it outdates earlier frames */
    SINEW_POST_FRAME,   /* a slow member may skip it */
    SINEW_POST_CLOSED,  /* the topic has ended with its room */
    SINEW_POST_CHANGES, /* for the store; it comes before the answers of the calls that made them */
} sinew_post_kind;

/* A post owns its command or blobs. */
typedef struct sinew_post {
    sinew_post_kind kind;
    uint32_t topic;
    uint64_t tick;
    sinew_blob *blob;
    sinew_command *command;
    /* The key frame that a frame cannot be read without, or NULL. A key frame names itself, with a hold for each field.
     */
    sinew_blob *base;
    sinew_changes *changes;
} sinew_post;

/* A copy of a notice, a frame or an end, with holds of its own. */
sinew_post sinew_post_retain(const sinew_post *post);
void sinew_post_free(sinew_post *post);

/* A zeroed outbox is empty. It keeps its memory when emptied. */
typedef struct sinew_outbox {
    sinew_post *posts;
    size_t count;
    size_t capacity;
    size_t bytes; /* in the blobs, and about what the answers will take */
} sinew_outbox;

void sinew_outbox_add(sinew_outbox *outbox, sinew_post post);

/* Takes the changes, and puts them before all else. They do not count in `bytes`, as no client must read them. */
void sinew_outbox_add_first(sinew_outbox *outbox, sinew_changes *changes);

/* Moves the posts of `from` to the end of `outbox`. */
void sinew_outbox_move(sinew_outbox *outbox, sinew_outbox *from);

/* Frees the posts. */
void sinew_outbox_clear(sinew_outbox *outbox);
void sinew_outbox_free(sinew_outbox *outbox);

/* The clients that are sent one topic's posts. The server fans them out; the room only knows when none is left. */
typedef struct sinew_topic_members {
    uint32_t topic;
    uint64_t *clients;
    size_t count;
} sinew_topic_members;

/* Adds the caller, if it is no member yet, and notes that in the command. The first member gives the topic its id. */
void sinew_members_join(sinew_topic_members *members, sinew_command *command);

/* Returns whether the client was a member. */
bool sinew_members_leave(sinew_topic_members *members, uint64_t client);

/* Tells the members, and frees the list. */
void sinew_members_close(sinew_topic_members *members, sinew_outbox *outbox);
