/* A ledger on disk: the file `journal`, whose records are changes, and a parcel in `rigs` for each rig that it needs.
 * All of it blocks, and one thread at a time may use it. */
#pragma once

#include <sys/types.h>

#include "server/store/ledger.h"

typedef struct sinew_state_folder {
    sinew_ledger ledger;
    char *path;
    int folder; /* descriptors, or -1. The first is locked */
    int rigs;
    int journal;
    off_t size;     /* of the journal's whole records */
    off_t reserved; /* the disk has room for it to grow this far */
    bool is_behind; /* the ledger has changes that the journal lacks, so it must be written anew */
    bool is_synced;
    sinew_list strays; /* names, owned, of files in `rigs` that the journal never needed */
    sinew_error fault; /* its code is SINEW_OK unless it is behind, or the disk is nearly full */
} sinew_state_folder;

/* Makes the folder if it is new, locks it and reads it. A torn write at the end is logged and set aside. Close it
 * whatever the result. */
bool sinew_state_folder_open(sinew_state_folder *state, const char *path, sinew_error *err);
void sinew_state_folder_close(sinew_state_folder *state);

bool sinew_state_folder_read_rig(const sinew_state_folder *state, const char *hash, sinew_rig_use *use,
                                 sinew_error *err);

/* The ledger takes the changes even if the disk does not. They then outlast the process, but not yet a power cut. */
void sinew_state_folder_add(sinew_state_folder *state, const sinew_changes *changes);

/* Returns whether all changes so far are safe on the disk. It also catches up, and deletes what is no longer needed. */
bool sinew_state_folder_sync(sinew_state_folder *state);

/* Inside the store. */
#define SINEW_JOURNAL_FILE "journal"
#define SINEW_RIGS_FOLDER "rigs"
#define SINEW_PARCEL_SUFFIX ".rig"
extern const struct sinew_log_format sinew_journal_format;
