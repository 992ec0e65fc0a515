/* The loop's side of --state: it passes changes to the store, and holds back each answer until the change that it
 * acknowledges is on the disk. Without a state folder a server has no keeper, and all of these then do nothing. */
#pragma once

#include "server/api/exchange.h"
#include "server/api/rooms.h"
#include "server/store/journal.h"
#include "server/store/store.h"

/* A room's or a rig's entry in the server's group. */
typedef struct sinew_kept_name {
    char *name;
    uint64_t serial;    /* of the room's journal, or of the named rig; 0 while there is none of this name */
    sinew_digest entry; /* of a room's, as it was last stored */
    bool is_given;      /* the command line brings one back at every start, so its removal must be stored */
} sinew_kept_name;

typedef struct sinew_keeper {
    sinew_server *server;
    sinew_state_folder folder;
    sinew_store *store; /* NULL until the rooms are back, and once the server has stopped */
    bool keeps_scenes;  /* they are the operator's files; built-in ones are stored only once a client changes them */
    uint32_t last_journal;
    sinew_map rooms; /* to sinew_kept_name, owned */
    sinew_map rigs;  /* likewise */
    uint64_t rigs_revision;
    sinew_changes *pending; /* to the server's group, or NULL */
    uint64_t newest;        /* the number of the last changes that the store was given */
    sinew_store_progress progress;
    sinew_list held; /* of sinew_exchange, oldest first */
} sinew_keeper;

/* Before any room opens: reads the folder. */
bool sinew_keeper_open(sinew_server *server, const char *folder, bool keeps_scenes, sinew_error *err);

/* After the command line's scenes, and before the loop runs: brings back the stored rigs and rooms, in their place. A
 * failure leaves the folder as it was. */
bool sinew_keeper_revive(sinew_keeper *keeper, sinew_error *err);

/* Once the rooms have ended: waits until all is stored, and lets the last answers go. */
void sinew_keeper_stop(sinew_keeper *keeper);
void sinew_keeper_free(sinew_keeper *keeper);

/* For a room that opens. */
sinew_journal *sinew_keeper_new_journal(sinew_keeper *keeper, const char *room);

/* For one that a client has made, and one that ends while the server goes on. */
void sinew_keeper_add_room(sinew_keeper *keeper, const sinew_room_handle *room);
void sinew_keeper_remove_room(sinew_keeper *keeper, const char *room);

/* Takes a room's changes. */
void sinew_keeper_take(sinew_keeper *keeper, sinew_changes *changes);

/* Refuses a durable change while the disk takes none. */
bool sinew_keeper_admit(const sinew_keeper *keeper, const sinew_method *method, sinew_error *err);

/* Refuses a rig for which the disk has no room. It blocks, and may run on any thread. */
bool sinew_keeper_admit_rig(const sinew_keeper *keeper, const sinew_rig *rig, sinew_error *err);

/* For an exchange whose calls have all finished: has it await the storing of its changes. */
void sinew_keeper_await(sinew_keeper *keeper, sinew_exchange *exchange);

/* Inside the keeper. The first finds or adds a name; the second gives the store the server's own changes. */
sinew_kept_name *sinew_kept_name_of(sinew_map *names, const char *name);
void sinew_keeper_flush(sinew_keeper *keeper);
void sinew_keeper_hear(void *user, const sinew_store_progress *progress);
