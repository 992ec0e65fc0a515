#include "server/world/outbox.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

static void append(sinew_outbox *outbox, sinew_post post) {
    if (outbox->count == outbox->capacity) {
        outbox->capacity = 2 * outbox->capacity + 16;
        outbox->posts = sinew_resize(outbox->posts, outbox->capacity, sizeof *outbox->posts);
    }
    outbox->posts[outbox->count++] = post;
}

void sinew_outbox_add(sinew_outbox *outbox, sinew_post post) {
    append(outbox, post);
    outbox->bytes += post.blob ? post.blob->bytes.size : 0;
    outbox->bytes += post.command ? sinew_json_weight(post.command->result) : 0;
}

void sinew_outbox_add_first(sinew_outbox *outbox, sinew_changes *changes) {
    append(outbox, (sinew_post){0});
    memmove(outbox->posts + 1, outbox->posts, (outbox->count - 1) * sizeof *outbox->posts);
    outbox->posts[0] = (sinew_post){SINEW_POST_CHANGES, .changes = changes};
}

void sinew_outbox_move(sinew_outbox *outbox, sinew_outbox *from) {
    for (size_t i = 0; i < from->count; i++)
        append(outbox, from->posts[i]);
    outbox->bytes += from->bytes;
    from->count = 0;
    from->bytes = 0;
}

sinew_post sinew_post_retain(const sinew_post *post) {
    if (post->blob)
        sinew_blob_retain(post->blob);
    if (post->base)
        sinew_blob_retain(post->base);
    return *post;
}

void sinew_post_free(sinew_post *post) {
    sinew_blob_release(post->blob);
    sinew_blob_release(post->base);
    sinew_changes_free(post->changes);
    if (post->command)
        sinew_command_free(post->command);
}

void sinew_outbox_clear(sinew_outbox *outbox) {
    for (size_t i = 0; i < outbox->count; i++)
        sinew_post_free(&outbox->posts[i]);
    outbox->count = 0;
    outbox->bytes = 0;
}

void sinew_outbox_free(sinew_outbox *outbox) {
    sinew_outbox_clear(outbox);
    free(outbox->posts);
    *outbox = (sinew_outbox){0};
}

void sinew_members_join(sinew_topic_members *members, sinew_command *command) {
    if (members->count == 0)
        members->topic = command->unused_id;
    sinew_members_leave(members, command->caller);
    members->clients = sinew_resize(members->clients, members->count + 1, sizeof *members->clients);
    members->clients[members->count++] = command->caller;
    command->membership.joined = members->topic;
}

bool sinew_members_leave(sinew_topic_members *members, uint64_t client) {
    for (size_t i = 0; i < members->count; i++) {
        if (members->clients[i] == client) {
            members->clients[i] = members->clients[--members->count];
            return true;
        }
    }
    return false;
}

void sinew_members_close(sinew_topic_members *members, sinew_outbox *outbox) {
    if (members->count > 0)
        sinew_outbox_add(outbox, (sinew_post){.kind = SINEW_POST_CLOSED, .topic = members->topic});
    free(members->clients);
    *members = (sinew_topic_members){0};
}
