#include "server/cluster/roll.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/memory.h"

sinew_roll_guest *sinew_roll_find_guest(const sinew_roll *roll, uint64_t client) {
    char key[20];
    snprintf(key, sizeof key, "%" PRIx64, client);
    return sinew_map_get(&roll->guests, key);
}

sinew_roll_guest *sinew_roll_guest_of(sinew_roll *roll, uint64_t client) {
    sinew_roll_guest *guest = sinew_roll_find_guest(roll, client);
    if (guest)
        return guest;
    guest = sinew_alloc(1, sizeof *guest);
    guest->client = client;
    snprintf(guest->key, sizeof guest->key, "%" PRIx64, client);
    sinew_map_put(&roll->guests, guest->key, guest);
    return guest;
}

void sinew_roll_list_guests(const sinew_roll *roll, sinew_list *guests) {
    for (size_t i = 0; i < roll->guests.capacity; i++) {
        if (roll->guests.slots[i].key)
            sinew_list_add(guests, roll->guests.slots[i].value);
    }
}

sinew_roll_topic *sinew_roll_find_topic(const sinew_roll *roll, uint32_t id) {
    return sinew_list_find_id(&roll->topics, id);
}

static sinew_roll_topic *join(sinew_roll *roll, sinew_roll_guest *guest, uint32_t id) {
    sinew_roll_topic *topic = sinew_roll_find_topic(roll, id);
    if (!topic) {
        topic = sinew_alloc(1, sizeof *topic);
        topic->id = id;
        sinew_list_insert(&roll->topics, sinew_list_place_of_id(&roll->topics, id), topic);
    }
    if (!sinew_list_has(&guest->topics, topic)) {
        sinew_list_add(&guest->topics, topic);
        topic->members++;
    }
    return topic;
}

/* Returns whether the topic has gone with its last member. It may be NULL. */
static bool leave(sinew_roll *roll, sinew_roll_guest *guest, sinew_roll_topic *topic) {
    if (!topic || !sinew_list_remove(&guest->topics, topic) || --topic->members > 0)
        return false;
    sinew_list_remove_at(&roll->topics, sinew_list_place_of_id(&roll->topics, topic->id));
    sinew_roll_keep_late(topic, NULL);
    sinew_blob_release(topic->base);
    cJSON_Delete(topic->request);
    free(topic);
    return true;
}

static void free_guest(sinew_roll *roll, sinew_roll_guest *guest) {
    while (guest->topics.count > 0)
        leave(roll, guest, guest->topics.items[0]);
    sinew_list_free(&guest->topics);
    cJSON_Delete(guest->person);
    free(guest);
}

sinew_roll_topic *sinew_roll_follow(sinew_roll *roll, const sinew_command *command) {
    const sinew_membership *change = &command->membership;
    if (change->joined) {
        sinew_roll_topic *topic = join(roll, sinew_roll_guest_of(roll, command->caller), change->joined);
        topic->is_urgent = change->urgent;
        return topic;
    }
    bool is_leaving = sinew_command_is(command, "client.leave");
    sinew_roll_guest *guest = is_leaving || change->left ? sinew_roll_find_guest(roll, command->caller) : NULL;
    if (guest && is_leaving) {
        sinew_map_remove(&roll->guests, guest->key);
        free_guest(roll, guest);
    } else if (guest) {
        leave(roll, guest, sinew_roll_find_topic(roll, change->left));
    }
    return NULL;
}

void sinew_roll_close_topic(sinew_roll *roll, uint32_t id) {
    sinew_roll_topic *topic = sinew_roll_find_topic(roll, id);
    for (size_t i = 0; i < roll->guests.capacity; i++) {
        if (roll->guests.slots[i].key && leave(roll, roll->guests.slots[i].value, topic))
            return;
    }
}

void sinew_roll_keep_late(sinew_roll_topic *topic, const sinew_post *frame) {
    sinew_post_free(&topic->late);
    topic->late = frame ? sinew_post_retain(frame) : (sinew_post){0};
}

void sinew_roll_free(sinew_roll *roll) {
    for (size_t i = 0; i < roll->guests.capacity; i++) {
        if (roll->guests.slots[i].key)
            free_guest(roll, roll->guests.slots[i].value);
    }
    sinew_map_free(&roll->guests);
    sinew_list_free(&roll->topics);
}
