#include "server/cluster/command_letters.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/frame.h"
#include "protocol/memory.h"
#include "server/store/take_command.h"

static void pack_head(sinew_packer *p, sinew_batch_head *head) {
    head->caller = sinew_pack_whole(p, head->caller, UINT64_MAX);
    head->first_serial = sinew_pack_whole(p, head->first_serial, UINT64_MAX);
    head->count = sinew_pack_count(p, head->count);
    head->revision = sinew_pack_whole(p, head->revision, UINT64_MAX);
    head->waited_ms = sinew_pack_whole(p, head->waited_ms, UINT64_MAX);
    head->has_ground = sinew_pack_bool(p, head->has_ground);
    sinew_pack_check(p, head->caller != 0);
}

void sinew_batch_read_head(sinew_packer *p, sinew_batch_head *head) {
    pack_head(p, head);
}

static void pack_circumstances(sinew_packer *p, sinew_command *command, sinew_take_models *models) {
    command->role = (sinew_role)sinew_pack_whole(p, command->role, SINEW_ROLE_ADMIN);
    command->unused_id = (uint32_t)sinew_pack_whole(p, command->unused_id, UINT32_MAX);
    sinew_take_pack_models(p, models, command);
}

/* Rigs go by their hashes, and grounds as they were described. */
static void write_models(sinew_packer *p, const sinew_take_models *models) {
    sinew_pack_count(p, models->uses.count);
    for (size_t i = 0; i < models->uses.count; i++) {
        sinew_rig_use *use = models->uses.items[i];
        sinew_pack_text(p, use->rig->hash.text);
        sinew_pack_doubles(p, &use->units, 1);
        sinew_pack_text(p, use->origin ? use->origin->bytes.data : NULL);
    }
    sinew_pack_count(p, models->grounds.count);
    for (size_t i = 0; i < models->grounds.count; i++) {
        sinew_buffer ground = {0};
        sinew_take_write_ground(models, i, &ground);
        sinew_pack_buffer(p, &ground);
        sinew_buffer_free(&ground);
    }
}

void sinew_batch_write(sinew_packer *p, sinew_batch_head *head, const sinew_list *commands) {
    sinew_take_models models = {0};
    sinew_buffer text = {0};
    sinew_packer body = {&text};
    for (size_t i = 0; i < commands->count; i++) {
        sinew_command *command = commands->items[i];
        pack_circumstances(&body, command, &models);
        sinew_pack_text(&body, command->method->spec.name);
        sinew_pack_json(&body, command->params);
        sinew_pack_text(&body, command->answer_id);
    }
    head->has_ground = models.grounds.count > 0;
    pack_head(p, head);
    write_models(p, &models);
    sinew_pack_bytes(p, text.data, text.size);
    sinew_buffer_free(&text);
    sinew_take_models_free(&models);
}

static bool check_whole(const sinew_packer *p, sinew_error *err) {
    return !p->broken || sinew_fail(err, SINEW_ERROR_INTERNAL, "the room's owner could not read the call");
}

static bool find_rig(sinew_packer *p, sinew_rigs *rigs, sinew_take_models *models, sinew_error *err) {
    char *hash = sinew_pack_text(p, NULL);
    double units = 0;
    sinew_pack_doubles(p, &units, 1);
    char *origin = sinew_pack_text(p, NULL);
    sinew_pack_check(p, hash && units > 0);
    const sinew_named_rig *content = hash && !p->broken ? sinew_named_rigs_find(&rigs->contents, hash) : NULL;
    if (content) {
        sinew_rig_use *use = sinew_alloc(1, sizeof *use);
        *use = (sinew_rig_use){sinew_rig_retain(content->use.rig), units,
                               origin ? sinew_blob_copy(origin, strlen(origin)) : NULL};
        sinew_list_add(&models->uses, use);
    } else if (check_whole(p, err)) {
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "the room's owner lacks the rig %.32s", hash);
    }
    free(hash);
    free(origin);
    return content != NULL;
}

bool sinew_batch_find_rigs(sinew_packer *p, sinew_rigs *rigs, sinew_take_models *models, sinew_error *err) {
    for (size_t left = sinew_pack_count(p, 0); left > 0; left--) {
        if (!find_rig(p, rigs, models, err))
            return false;
    }
    return check_whole(p, err);
}

bool sinew_batch_build_grounds(sinew_packer *p, sinew_take_models *models, sinew_error *err) {
    for (size_t left = sinew_pack_count(p, 0); left > 0; left--) {
        size_t size = sinew_pack_count(p, 0);
        const char *ground = sinew_pack_skip(p, size);
        if (!check_whole(p, err) || !sinew_take_read_ground(models, ground, size, err))
            return false;
    }
    return check_whole(p, err);
}

sinew_command *sinew_batch_read_command(sinew_packer *p, uint64_t caller, sinew_take_models *models, sinew_error *err) {
    sinew_command *sent = sinew_alloc(1, sizeof *sent);
    sent->caller = caller;
    pack_circumstances(p, sent, models);
    char *name = sinew_pack_text(p, NULL);
    cJSON *params = sinew_pack_json(p, NULL);
    char *answer_id = sinew_pack_text(p, NULL);
    sinew_command *command = sinew_command_remake(p->broken ? NULL : name, params, sent, err);
    if (command)
        command->answer_id = answer_id;
    else
        free(answer_id);
    free(name);
    sinew_command_free(sent);
    return command;
}

static void pack_blob(sinew_packer *p, sinew_blob **blob) {
    if (!sinew_pack_bool(p, *blob != NULL))
        return;
    if (!p->out)
        *blob = sinew_blob_new();
    sinew_pack_buffer(p, &(*blob)->bytes);
}

static void pack_own_json(sinew_packer *p, cJSON **value) {
    cJSON *read = sinew_pack_json(p, *value);
    if (!p->out)
        *value = read;
}

void sinew_answer_pack(sinew_packer *p, sinew_command *command) {
    sinew_error *error = &command->error;
    error->code = (sinew_error_code) - (int)sinew_pack_whole(p, (uint64_t)-error->code, UINT16_MAX);
    if (error->code != SINEW_OK) {
        char *message = sinew_pack_text(p, error->message);
        if (!p->out)
            sinew_error_set(error, error->code, "%s", message ? message : "");
        free(message);
        return;
    }
    if (sinew_pack_bool(p, command->answer.size > 0))
        sinew_pack_buffer(p, &command->answer);
    pack_own_json(p, &command->result);

    sinew_membership *change = &command->membership;
    change->left = (uint32_t)sinew_pack_whole(p, change->left, UINT32_MAX);
    change->joined = (uint32_t)sinew_pack_whole(p, change->joined, UINT32_MAX);
    if (!change->joined)
        return;
    change->binary = sinew_pack_bool(p, change->binary);
    change->urgent = sinew_pack_bool(p, change->urgent);
    change->window = (int)sinew_pack_whole(p, (uint64_t)change->window, SINEW_MAX_WINDOW);
    pack_blob(p, &change->greeting);
    pack_own_json(p, &change->stream);
}

sinew_frame_role sinew_post_pack(sinew_packer *p, sinew_post *post, sinew_frame_role role) {
    post->kind = (sinew_post_kind)sinew_pack_whole(p, post->kind, SINEW_POST_CLOSED);
    post->topic = (uint32_t)sinew_pack_whole(p, post->topic, UINT32_MAX);
    post->tick = sinew_pack_whole(p, post->tick, (uint64_t)1 << 52);
    role = (sinew_frame_role)sinew_pack_whole(p, role, SINEW_FRAME_MISSED_KEY);
    pack_blob(p, &post->blob);
    sinew_pack_check(p, post->kind != SINEW_POST_ANSWER && (post->kind == SINEW_POST_CLOSED) == !post->blob);
    return role;
}
