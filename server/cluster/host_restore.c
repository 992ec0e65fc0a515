/* From a room's log to a room that runs. */
#include <inttypes.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/base/wall_clock.h"
#include "server/cluster/host.h"
#include "server/cluster/models.h"
#include "server/cluster/node.h"
#include "server/store/room_entries.h"

enum {
    FIRST_RETRY_MS = 50,
    MOST_DOUBLINGS = 7,
    QUIET_FAILURES = 3, /* as when the last owner was still writing */
};

typedef struct claim {
    sinew_errand errand;
    sinew_host *host;
    char *name;
    sinew_list rigs; /* of sinew_named_rig, by hash: the server's, and then those that had to be fetched */
    double rate;     /* these two are the catalog's, unless the log has them */
    bool is_manual;

    sinew_outcome outcome;
    sinew_error error;
    sinew_log_stamp before;
    sinew_command *revival; /* NULL if nothing has been stored */
} claim;

static sinew_outcome fetch_rigs(claim *job) {
    const sinew_list *needed = &job->host->log.ledger.rigs;
    for (size_t i = 0; i < needed->count; i++) {
        const sinew_ledger_rig *rig = needed->items[i];
        if (rig->needs == 0 || sinew_named_rigs_find(&job->rigs, rig->hash.text))
            continue;
        sinew_rig_use use = {0};
        if (sinew_models_get(&job->host->cluster->models, rig->hash.text, &use, &job->error) != SINEW_DONE)
            return SINEW_FAILED;
        sinew_named_rigs_add(&job->rigs, rig->hash.text, &use);
        sinew_rig_use_release(&use);
    }
    return SINEW_DONE;
}

static bool make_revival(claim *job, const sinew_ledger_group *group) {
    cJSON *params = sinew_room_entries_read(group, &job->error);
    if (!params)
        return false;
    double rate = cJSON_GetNumberValue(sinew_json_get(sinew_json_get(params, "state"), "rate"));
    job->rate = rate >= 1 && rate <= 1000 ? rate : job->rate;
    job->is_manual = cJSON_IsTrue(sinew_json_get(params, "manual"));
    cJSON_AddStringToObject(params, "room", job->name);
    cJSON_AddTrueToObject(params, "keeps_clients");
    const sinew_rig_finder finder = sinew_named_rigs_finder(&job->rigs);
    job->revival =
        sinew_command_new(sinew_room_method_find("room.revive"), params, SINEW_SCENE_CALLER, &finder, &job->error);
    return job->revival && sinew_command_build_terrain(job->revival, &finder, &job->error);
}

static void read_log(sinew_errand *errand) {
    claim *job = (claim *)errand;
    sinew_room_log *log = &job->host->log;
    job->outcome = sinew_room_log_claim(log, &job->host->cluster->leases, &job->before, &job->error);
    if (job->outcome == SINEW_DONE)
        job->outcome = fetch_rigs(job);
    const sinew_ledger_group *group = sinew_ledger_find_group(&log->ledger, job->name);
    if (job->outcome == SINEW_DONE && group && !make_revival(job, group))
        job->outcome = SINEW_FAILED;
}

static void take_end(void *user) {
    sinew_host *host = user;
    host->is_running = false;
    sinew_host_let_go(host);
}

/* A live room's tick went on after its last change. Nodes that have had later frames still raise it. */
static sinew_command *make_taking_over(const claim *job) {
    uint64_t now = sinew_wall_ms();
    bool went_on = job->before.fence != 0 && !job->is_manual && now > job->before.wall_ms;
    double since = went_on ? (double)(now - job->before.wall_ms) / 1000 : 0;
    uint64_t epoch = job->host->log.stamp.epoch;
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", job->name);
    cJSON_AddNumberToObject(params, "tick", (double)job->before.tick + ceil(since * job->rate));
    /* The revival adds one. */
    cJSON_AddNumberToObject(params, "epoch", (double)(job->revival && epoch > 0 ? epoch - 1 : epoch));
    sinew_error cannot_fail;
    return sinew_command_new(sinew_room_method_find("room.take_over"), params, SINEW_SCENE_CALLER, NULL, &cannot_fail);
}

static void open_room(sinew_host *host, claim *job) {
    sinew_cluster *cluster = host->cluster;
    sinew_host_note_needs(host);
    for (size_t i = 0; i < job->rigs.count; i++) {
        sinew_named_rig *named = job->rigs.items[i];
        if (sinew_map_get(&host->needs, named->name))
            sinew_rigs_adopt(&cluster->server->rigs, &named->use);
    }
    sinew_command_queue commands = {0};
    sinew_command_queue_add(&commands, make_taking_over(job));
    if (job->revival)
        sinew_command_queue_add(&commands, job->revival);
    job->revival = NULL;

    host->phase = SINEW_HOST_RESTORING;
    host->restoring = commands.last;
    host->is_running = true;
    host->link =
        sinew_runtime_open_room(cluster->runtime, job->name, job->rate, job->is_manual, sinew_journal_new(0, true));
    sinew_runtime_redirect(host->link, sinew_host_take_post, take_end, sinew_host_hold(host));
    host->link->submit(host->link, &commands);
    if (job->before.fence != 0)
        sinew_log(SINEW_LOG_INFO, "room \"%s\" is taken over, with the fence %" PRIu64, job->name, host->fence);
}

static void try_again_later(sinew_host *host, const sinew_error *cause) {
    sinew_shared_room *room = host->room;
    sinew_host_abandon(host);
    room->next_try =
        sinew_cluster_now() + (FIRST_RETRY_MS << (room->failures < MOST_DOUBLINGS ? room->failures : MOST_DOUBLINGS));
    if (++room->failures > QUIET_FAILURES)
        sinew_error_set(&room->trouble, cause->code, "cannot be restored: %s", cause->message);
}

static void take_claim(sinew_errand *errand) {
    claim *job = (claim *)errand;
    sinew_host *host = job->host;
    if (host->room && job->outcome == SINEW_DONE)
        open_room(host, job);
    else if (host->room && job->outcome == SINEW_NONE)
        sinew_host_give_up(host, true);
    else if (host->room)
        try_again_later(host, &job->error);
    if (job->revival)
        sinew_command_free(job->revival);
    sinew_named_rigs_free(&job->rigs);
    sinew_host_let_go(host);
    free(job->name);
    free(job);
}

void sinew_host_start_claim(sinew_host *host) {
    const sinew_room_handle *handle = sinew_shared_room_handle(host->room);
    claim *job = sinew_alloc(1, sizeof *job);
    *job = (claim){{read_log, take_claim},
                   sinew_host_hold(host),
                   sinew_copy_text(handle->name),
                   .rate = handle->rate,
                   .is_manual = handle->manual};
    const sinew_list *contents = &host->cluster->server->rigs.contents;
    for (size_t i = 0; i < contents->count; i++) {
        const sinew_named_rig *content = contents->items[i];
        if (sinew_map_get(&handle->rig_hashes, content->name))
            sinew_named_rigs_add(&job->rigs, content->name, &content->use);
    }
    sinew_errands_add(host->cluster->log_errands, &job->errand);
}

void sinew_host_finish_restoring(sinew_host *host, const sinew_command *command) {
    host->restoring = NULL;
    if (command->error.code != SINEW_OK) {
        try_again_later(host, &command->error);
        return;
    }
    const cJSON *clients = sinew_json_get(command->result, "clients");
    for (const cJSON *client = clients ? clients->child : NULL; client; client = client->next) {
        if (client->valuedouble > 0)
            sinew_roll_guest_of(&host->inherited, (uint64_t)client->valuedouble);
    }
    host->inherited_until = sinew_cluster_now() + host->cluster->settings.lease_ms;
    host->had_robots = cJSON_IsTrue(sinew_json_get(command->result, "has_robots"));
    host->room->failures = 0;
    host->room->trouble.code = SINEW_OK;
    host->phase = SINEW_HOST_SERVING;
    for (size_t i = 0; i < host->cluster->peers.count; i++)
        sinew_host_greet(host, host->cluster->peers.items[i]);
}
