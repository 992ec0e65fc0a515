#include "server/world/people.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/actor.h"
#include "server/world/crowd.h"
#include "server/world/drive.h"
#include "server/world/players.h"

static cJSON *describe(const sinew_person *person) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "client", (double)person->client);
    cJSON_AddStringToObject(json, "name", person->name);
    cJSON_AddStringToObject(json, "color", person->color);
    cJSON_AddBoolToObject(json, "away", person->away_until != 0);
    return json;
}

cJSON *sinew_people_describe(const sinew_room *room) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < room->people.count; i++)
        cJSON_AddItemToArray(list, describe(room->people.items[i]));
    return list;
}

static void announce(sinew_room *room, const sinew_person *person, bool is_gone) {
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, person->client);
    sinew_watch_announce(room, "person", number, is_gone ? NULL : describe(person));
}

static sinew_person *find(const sinew_room *room, uint64_t client) {
    for (size_t i = 0; i < room->people.count; i++) {
        sinew_person *person = room->people.items[i];
        if (person->client == client)
            return person;
    }
    return NULL;
}

static sinew_person *find_by_key(const sinew_room *room, const char *key) {
    for (size_t i = 0; key && i < room->people.count; i++) {
        sinew_person *person = room->people.items[i];
        if (person->key && strcmp(person->key, key) == 0)
            return person;
    }
    return NULL;
}

static void free_person(sinew_person *person) {
    free(person->name);
    free(person->color);
    free(person->key);
    free(person);
}

static void remove_person(sinew_room *room, sinew_person *person) {
    announce(room, person, true);
    sinew_list_remove(&room->people, person);
    free_person(person);
}

/* A robot gets no grace. One that still moves has been told to stop, and goes when it has. */
static void remove_actors_of(sinew_room *room, uint64_t client, bool only_robots) {
    sinew_list going = {0};
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        if (actor->owner == client && (actor->drive ? !actor->drive->leaving : !only_robots))
            sinew_list_add(&going, actor);
    }
    sinew_crowd_remove(room, &going, false);
    sinew_list_free(&going);
    if (!only_robots)
        sinew_player_drop_targets(room, client);
}

void sinew_people_client_left(sinew_room *room, uint64_t client) {
    sinew_person *person = find(room, client);
    bool stays = person && person->key && person->grace > 0;
    remove_actors_of(room, client, stays);
    if (stays) {
        person->away_until = room->tick + sinew_room_ticks(room, person->grace);
        announce(room, person, false);
    } else if (person) {
        remove_person(room, person);
    }
}

void sinew_people_expire(sinew_room *room) {
    for (size_t i = room->people.count; i-- > 0;) {
        sinew_person *person = room->people.items[i];
        if (person->away_until == 0 || room->tick < person->away_until)
            continue;
        remove_actors_of(room, person->client, false);
        remove_person(room, person);
    }
}

void sinew_people_free(sinew_room *room) {
    for (size_t i = 0; i < room->people.count; i++)
        free_person(room->people.items[i]);
    sinew_list_free(&room->people);
}

typedef struct enter_args {
    const char *name;
    const char *color;
    const char *key;
    double grace;
} enter_args;

#define FIELD(name) SINEW_FIELD(enter_args, name)
static const sinew_param enter_params[] = {
    {FIELD(name), SINEW_NAME, SINEW_REQUIRED, "What the others see. It need not be unique."},
    {FIELD(color), SINEW_NAME, SINEW_DEFAULTED, "As `#rrggbb`.", .fallback_name = "#9aa5b8"},
    {FIELD(key), SINEW_NAME, SINEW_OPTIONAL,
     "A secret. A later connection that gives the same takes this one's place and its actors."},
    {FIELD(grace), SINEW_NUMBER, SINEW_DEFAULTED,
     "With a `key`, how long the caller and its owned actors stay once its connection has gone.", "s", 5, .max = 600},
    {0},
};
#undef FIELD

static bool check_enter(const sinew_room *room, const enter_args *args, bool is_new, sinew_error *err) {
    if (args->color[0] != '#' || strlen(args->color) != 7 || strspn(args->color + 1, "0123456789abcdefABCDEF") != 6)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"color\": must be like \"#5fe0c8\"");
    if (is_new && room->people.count >= SINEW_MAX_PEOPLE)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "the room is at its limit of %d people", SINEW_MAX_PEOPLE);
    return true;
}

/* The earlier connection may only seem to be alive, as after a change of network. */
static void hand_over(sinew_room *room, sinew_person *earlier, uint64_t client) {
    for (size_t i = 0; i < room->stage.actors.count; i++) {
        sinew_actor *actor = room->stage.actors.items[i];
        if (actor->owner != earlier->client || actor->drive)
            continue;
        actor->owner = client;
        sinew_watch_actor(room, actor, SINEW_CHANGED);
    }
    sinew_player_pass_targets(room, earlier->client, client);
    remove_person(room, earlier);
}

static void replace_text(char **text, const char *given) {
    free(*text);
    *text = given ? sinew_copy_text(given) : NULL;
}

static bool enter(sinew_room *room, sinew_command *command, sinew_error *err) {
    const enter_args *args = command->args;
    sinew_person *person = find(room, command->caller);
    sinew_person *earlier = find_by_key(room, args->key);
    if (!check_enter(room, args, !person && !earlier, err))
        return false;
    if (!person) {
        person = sinew_alloc(1, sizeof *person);
        person->client = command->caller;
        sinew_list_add(&room->people, person);
    }
    replace_text(&person->name, args->name);
    replace_text(&person->color, args->color);
    replace_text(&person->key, args->key);
    person->grace = args->grace;
    announce(room, person, false);
    if (earlier && earlier != person)
        hand_over(room, earlier, command->caller);
    command->result = describe(person);
    return true;
}

static bool leave(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_person *person = find(room, command->caller);
    if (person)
        remove_person(room, person);
    return true;
}

const sinew_room_method sinew_people_methods[] = {
    {{"room.enter", "Shows the caller among the room's `people`, or changes how.", "`{client, name, color, away}`",
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(enter), .subscribes = true},
     enter,
     .for_connection = true},
    {{"room.leave", "Takes the caller off that list. Its actors stay, and have no grace.",
      .effect = SINEW_EFFECT_TRANSIENT},
     leave,
     .for_connection = true},
    {{0}},
};
