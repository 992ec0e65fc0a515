/* Commands from the nodes, and their answers. One that must wait holds up only its own caller's later ones. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/held_answers.h"
#include "server/cluster/command_letters.h"
#include "server/cluster/host.h"
#include "server/cluster/node.h"

/* A motion that has waited longer than this for the room's new owner is no longer what its operator means. */
static const uint64_t stale_ms = 250;

typedef struct delivery {
    uv_work_t work;
    sinew_host *host; /* NULL once it has been dropped */
    uint64_t life;    /* of the node that sent it */
    sinew_batch_head head;
    sinew_buffer copy; /* of the rest of its letter, if it has had to wait */
    sinew_packer rest;
    sinew_take_models models;
    bool is_building; /* the pool has `rest`, `models` and `error` */
    bool is_built;
    sinew_error error;
} delivery;

typedef struct ticket {
    sinew_host *host; /* held */
    uint64_t life;
    uint64_t serial;
    char *answer_id;
} ticket;

static void send_answer(const sinew_host *host, const sinew_audience *audience, uint64_t serial, uint64_t awaits,
                        sinew_command *command) {
    sinew_packer p = sinew_letter_begin(audience->peer, SINEW_LETTER_ANSWER, host->id, host->fence);
    sinew_pack_whole(&p, serial, UINT64_MAX);
    sinew_pack_whole(&p, awaits, UINT64_MAX);
    sinew_answer_pack(&p, command);
    sinew_letter_end(audience->peer);
}

void sinew_host_answer(sinew_command *command) {
    ticket *sender = command->ticket;
    sinew_host *host = sender->host;
    sinew_audience *audience = sinew_host_audience(host, sender->life);
    bool is_durable = command->method->spec.effect == SINEW_EFFECT_DURABLE && command->error.code == SINEW_OK;
    bool must_wait = is_durable && host->stored < host->newest;
    if (audience) {
        sinew_roll_topic *joined = sinew_roll_follow(&audience->roll, command);
        if (joined)
            sinew_roll_keep_late(joined, NULL);
        sinew_command_write_answer(command);
        send_answer(host, audience, sender->serial, must_wait ? host->newest : 0, command);
        audience->awaits = must_wait ? host->newest : audience->awaits;
    }
    if (must_wait && host->room) {
        host->is_hurried = true;
        sinew_host_store(host, sinew_cluster_now());
    }
    host->unanswered--;
    sinew_host_let_go(host);
    free(sender->answer_id);
    free(sender);
}

static bool admit(const sinew_host *host, const sinew_batch_head *head, const sinew_command *command,
                  sinew_error *err) {
    const sinew_method *method = &command->method->spec;
    if (host->room->trouble.code != SINEW_OK && sinew_method_needs_storage(method))
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "no change is taken while the room %s",
                          host->room->trouble.message);
    bool may_move = method->effect == SINEW_EFFECT_TRANSIENT && method->role > SINEW_ROLE_VIEW &&
                    !sinew_command_is(command, "robot.stop") && !sinew_command_is(command, "room.step");
    return !may_move || !host->had_robots || head->waited_ms <= stale_ms ||
           sinew_fail(err, SINEW_ERROR_STALE, "the room has robots, and has moved to another node since this was sent");
}

/* NULL, with `err` filled, if it is refused. */
static sinew_command *read_command(sinew_host *host, delivery *batch, uint64_t serial, sinew_error *err) {
    *err = batch->error;
    sinew_command *command =
        err->code == SINEW_OK ? sinew_batch_read_command(&batch->rest, batch->head.caller, &batch->models, err) : NULL;
    if (!command)
        return NULL;
    if (!admit(host, &batch->head, command, err)) {
        free((char *)command->answer_id);
        sinew_command_free(command);
        return NULL;
    }
    ticket *sender = command->ticket = sinew_alloc(1, sizeof *sender);
    *sender = (ticket){sinew_host_hold(host), batch->life, serial, (char *)command->answer_id};
    host->unanswered++;
    return command;
}

static void submit(sinew_host *host, delivery *batch) {
    sinew_audience *audience = sinew_host_audience(host, batch->life);
    if (!audience)
        return;
    if (batch->head.caller != SINEW_SCENE_CALLER)
        sinew_roll_guest_of(&audience->roll, batch->head.caller);
    sinew_command_queue commands = {0};
    for (size_t i = 0; i < batch->head.count; i++) {
        sinew_command refusal = {0};
        sinew_command *command = read_command(host, batch, batch->head.first_serial + i, &refusal.error);
        if (command)
            sinew_command_queue_add(&commands, command);
        else
            send_answer(host, audience, batch->head.first_serial + i, 0, &refusal);
    }
    if (commands.first)
        host->link->submit(host->link, &commands);
}

static void free_delivery(delivery *batch) {
    sinew_take_models_free(&batch->models);
    sinew_buffer_free(&batch->copy);
    free(batch);
}

static void build_grounds(uv_work_t *work) {
    delivery *batch = work->data;
    if (sinew_batch_build_grounds(&batch->rest, &batch->models, &batch->error))
        batch->error.code = SINEW_OK;
}

static void take_grounds(uv_work_t *work, int status) {
    (void)status; /* work is never cancelled */
    delivery *batch = work->data;
    batch->is_building = false;
    batch->is_built = true;
    if (batch->host)
        sinew_host_deliver(batch->host);
    else
        free_delivery(batch);
}

/* Takes it as far as it can go. Returns whether it can be submitted. */
static bool prepare(sinew_host *host, delivery *batch) {
    sinew_cluster *cluster = host->cluster;
    if (batch->is_building || batch->is_built)
        return batch->is_built;
    if (batch->head.revision > cluster->catalog.news.accepted) {
        sinew_follower_look(&cluster->catalog.news);
        return false;
    }
    if (!sinew_batch_find_rigs(&batch->rest, &cluster->server->rigs, &batch->models, &batch->error))
        return true;
    if (!batch->head.has_ground) {
        build_grounds(&batch->work);
        return true;
    }
    batch->is_building = true;
    uv_queue_work(cluster->server->loop, &batch->work, build_grounds, take_grounds);
    return false;
}

/* Whether one of the first so many deliveries is its caller's too. */
static bool must_keep_order(const sinew_host *host, const delivery *batch, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (((const delivery *)host->deliveries.items[i])->head.caller == batch->head.caller)
            return true;
    }
    return false;
}

void sinew_host_deliver(sinew_host *host) {
    sinew_list *all = &host->deliveries;
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        delivery *batch = all->items[i];
        if (must_keep_order(host, batch, kept) || !prepare(host, batch)) {
            all->items[kept++] = batch;
            continue;
        }
        submit(host, batch);
        free_delivery(batch);
    }
    all->count = kept;
}

void sinew_host_take_commands(sinew_host *host, const sinew_peer *from, sinew_packer *letter) {
    sinew_batch_head head = {0};
    sinew_batch_read_head(letter, &head);
    if (!host->link || letter->broken)
        return;
    delivery *batch = sinew_alloc(1, sizeof *batch);
    *batch = (delivery){{.data = batch}, host, from->life, head, .rest = *letter};
    bool is_simple = head.revision <= host->cluster->catalog.news.accepted && !head.has_ground;
    if (is_simple && !must_keep_order(host, batch, host->deliveries.count) && prepare(host, batch)) {
        submit(host, batch);
        free_delivery(batch);
        return;
    }
    sinew_buffer_add(&batch->copy, letter->at, letter->left);
    batch->rest = sinew_packer_reading(batch->copy.data, batch->copy.size);
    sinew_list_add(&host->deliveries, batch);
    sinew_host_deliver(host);
}

void sinew_host_drop_deliveries(sinew_host *host) {
    for (size_t i = 0; i < host->deliveries.count; i++) {
        delivery *batch = host->deliveries.items[i];
        batch->host = NULL;
        if (!batch->is_building)
            free_delivery(batch);
    }
    host->deliveries.count = 0;
}
