/* A host's changes on their way to its log, and the rigs that the log needs. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/base/log.h"
#include "server/cluster/host.h"
#include "server/cluster/node.h"

enum {
    INTERVAL_MS = 500, /* for what no answer waits for, and after a failure */
    LOOK_MS = 1000,    /* between two looks for rigs that nothing needs */
};

typedef struct storing {
    sinew_errand errand;
    sinew_host *host;
    sinew_list changes;
    uint64_t newest;
    sinew_outcome outcome;
    sinew_error error;
} storing;

static void free_changes(sinew_list *changes) {
    for (size_t i = 0; i < changes->count; i++)
        sinew_changes_free(changes->items[i]);
    sinew_list_free(changes);
}

void sinew_host_note_needs(sinew_host *host) {
    sinew_name_set_free(&host->needs);
    for (size_t i = 0; i < host->log.ledger.rigs.count; i++) {
        const sinew_ledger_rig *rig = host->log.ledger.rigs.items[i];
        if (rig->needs > 0)
            sinew_name_set_add(&host->needs, rig->hash.text);
    }
}

void sinew_host_tell_stored(sinew_host *host, uint64_t changes, const char *cause) {
    for (size_t i = 0; i < host->audiences.count; i++) {
        sinew_audience *audience = host->audiences.items[i];
        if (audience->awaits == 0)
            continue;
        sinew_packer p = sinew_letter_begin(audience->peer, SINEW_LETTER_STORED, host->id, host->fence);
        sinew_pack_whole(&p, changes, UINT64_MAX);
        sinew_pack_text(&p, cause);
        sinew_letter_end(audience->peer);
        audience->awaits = audience->awaits > changes ? audience->awaits : 0;
    }
}

static void append(sinew_errand *errand) {
    storing *job = (storing *)errand;
    job->outcome = sinew_room_log_append(&job->host->log, &job->changes, &job->error);
    free_changes(&job->changes);
}

typedef struct tidying {
    sinew_errand errand;
    sinew_host *host;
    uint64_t last;
} tidying;

/* It reads only what never changes in the log, so storing goes on meanwhile. */
static void delete_outdated(sinew_errand *errand) {
    const tidying *job = (const tidying *)errand;
    sinew_shelf_clear(job->host->log.shelf, job->host->log.subject.text, 0, job->last);
}

static void finish_tidying(sinew_errand *errand) {
    sinew_host_let_go(((tidying *)errand)->host);
    free(errand);
}

static void tidy(sinew_host *host) {
    if (host->log.outdated == 0)
        return;
    tidying *job = sinew_alloc(1, sizeof *job);
    *job = (tidying){{delete_outdated, finish_tidying}, sinew_host_hold(host), host->log.outdated};
    host->log.outdated = 0;
    sinew_errands_add(host->cluster->tidying, &job->errand);
}

/* A hiccup of the broker's costs no answer, so long as the lease lasts. */
static void take_failure(sinew_host *host, const storing *job, uint64_t now) {
    host->failing_since = host->failing_since ? host->failing_since : now;
    host->is_hurried = false;
    if (now < host->failing_since + host->cluster->settings.lease_ms)
        return;
    sinew_error_set(&host->room->trouble, job->error.code, "cannot be stored: %s", job->error.message);
    sinew_host_tell_stored(host, job->newest, job->error.message);
}

static void take_storing(sinew_errand *errand) {
    storing *job = (storing *)errand;
    sinew_host *host = job->host;
    uint64_t now = sinew_cluster_now();
    host->is_storing = false;
    host->next_storing = now + INTERVAL_MS;
    if (host->room && job->outcome == SINEW_NONE) {
        sinew_log(SINEW_LOG_WARNING, "room \"%s\" has been claimed by a later owner", host->room->name);
        sinew_host_give_up(host, false);
    } else if (host->room && job->outcome == SINEW_FAILED) {
        take_failure(host, job, now);
    } else if (host->room) {
        host->stored = job->newest;
        host->failing_since = 0;
        host->room->trouble.code = SINEW_OK;
        tidy(host);
        sinew_host_note_needs(host);
        sinew_host_tell_stored(host, host->stored, NULL);
        sinew_host_store(host, now);
    }
    sinew_host_let_go(host);
    free(job);
}

static bool has_name(const sinew_rigs *rigs, const char *hash) {
    for (size_t i = 0; i < rigs->names.count; i++) {
        if (strcmp(((const sinew_named_rig *)rigs->names.items[i])->use.rig->hash.text, hash) == 0)
            return true;
    }
    return false;
}

/* Every node keeps a rig while a room lists it. One is struck off at the second look that finds it unneeded, as a
 * command that brings it may be on its way. */
static void look_over_rigs(sinew_host *host, sinew_room_handle *handle) {
    sinew_server *server = host->cluster->server;
    for (size_t i = 0; i < host->needs.capacity; i++) {
        const char *hash = host->needs.slots[i].key;
        bool is_missing = hash && !sinew_map_get(&handle->rig_hashes, hash);
        const sinew_named_rig *content = is_missing ? sinew_named_rigs_find(&server->rigs.contents, hash) : NULL;
        if (content)
            sinew_room_note_rig(server, handle, content->use.rig);
    }
    sinew_map unneeded = {0};
    for (size_t i = 0; i < handle->rig_hashes.capacity; i++) {
        const char *hash = handle->rig_hashes.slots[i].key;
        if (hash && !sinew_map_get(&host->needs, hash) && !has_name(&server->rigs, hash))
            sinew_name_set_add(&unneeded, hash);
    }
    for (size_t i = 0; i < unneeded.capacity; i++) {
        const char *hash = unneeded.slots[i].key;
        if (hash && sinew_map_get(&host->unneeded, hash))
            sinew_room_forget_rig(server, handle, hash);
    }
    sinew_name_set_free(&host->unneeded);
    host->unneeded = unneeded;
}

bool sinew_host_is_behind(const sinew_host *host) {
    return host->stored < host->newest;
}

void sinew_host_store(sinew_host *host, uint64_t now) {
    sinew_room_handle *handle = now >= host->next_look ? sinew_shared_room_handle(host->room) : NULL;
    if (handle && host->deliveries.count == 0) {
        host->next_look = now + LOOK_MS;
        look_over_rigs(host, handle);
    }
    bool is_hurried = host->failing_since == 0 && (host->is_hurried || host->phase == SINEW_HOST_CLOSING);
    if (host->is_storing || host->is_removed || !sinew_host_is_behind(host) ||
        (!is_hurried && now < host->next_storing))
        return;
    storing *job = sinew_alloc(1, sizeof *job);
    *job = (storing){{append, take_storing}, sinew_host_hold(host), host->unstored, host->newest};
    host->unstored = (sinew_list){0};
    host->is_storing = true;
    host->is_hurried = false;
    sinew_errands_add(host->cluster->log_errands, &job->errand);
}

void sinew_host_free_storing(sinew_host *host) {
    free_changes(&host->unstored);
    sinew_name_set_free(&host->needs);
    sinew_name_set_free(&host->unneeded);
    sinew_room_log_free(&host->log);
}
