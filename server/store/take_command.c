#include "server/store/take_command.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/newcomer.h"
#include "server/world/room.h"

bool sinew_take_keeps(const sinew_command *command) {
    const sinew_method *spec = &command->method->spec;
    if (spec->effect == SINEW_EFFECT_READ)
        return strncmp(spec->name, "stream.", strlen("stream.")) == 0;
    return !sinew_command_is_for_recorder(command) && !sinew_command_is(command, "room.step");
}

static void pack_circumstances(sinew_packer *p, sinew_command *command, sinew_take_models *models) {
    command->tick = sinew_pack_whole(p, command->tick, UINT64_MAX);
    command->caller = sinew_pack_whole(p, command->caller, UINT64_MAX);
    command->role = (sinew_role)sinew_pack_whole(p, command->role, SINEW_ROLE_ADMIN);
    command->unused_id = (uint32_t)sinew_pack_whole(p, command->unused_id, UINT32_MAX);
    sinew_pack_doubles(p, &command->wall_time, 1);
    sinew_take_pack_models(p, models, command);
    sinew_pack_check(p, command->caller != 0);
}

/* A person's key is a secret, and only ever compared with others. */
static void write_params(sinew_packer *p, const sinew_command *command) {
    const char *key = cJSON_GetStringValue(sinew_json_get(command->params, "key"));
    if (!key || !sinew_command_is(command, "room.enter")) {
        sinew_pack_json(p, command->params);
        return;
    }
    cJSON *params = cJSON_Duplicate(command->params, true);
    cJSON_ReplaceItemInObjectCaseSensitive(params, "key", cJSON_CreateString(sinew_digest_of(key, strlen(key)).text));
    sinew_pack_json(p, params);
    cJSON_Delete(params);
}

void sinew_take_write_command(const sinew_room *room, sinew_command *command, sinew_take_models *models,
                              sinew_buffer *out) {
    sinew_packer p = {out};
    command->tick = room->tick;
    pack_circumstances(&p, command, models);
    sinew_pack_text(&p, command->method->spec.name);
    write_params(&p, command);
}

void sinew_take_write_outcome(const sinew_command *command, sinew_buffer *out) {
    sinew_pack_whole(&(sinew_packer){out}, (uint64_t)-command->error.code, UINT16_MAX);
}

static const sinew_room_method *find_method(const char *name) {
    return strcmp(name, sinew_newcomer_method.spec.name) == 0 ? &sinew_newcomer_method : sinew_room_method_find(name);
}

/* Its rigs are looked up only so that it checks itself and shows how many it needs. It then gets those that it had. */
sinew_command *sinew_command_remake(const char *name, cJSON *params, sinew_command *kept, sinew_error *err) {
    const sinew_room_method *method = name ? find_method(name) : NULL;
    if (!method) {
        cJSON_Delete(params);
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "the call of \"%.200s\" is malformed or unknown", name ? name : "");
        return NULL;
    }
    sinew_rig_finder finder = sinew_rig_finder_of(kept->rigs.count > 0 ? kept->rigs.items[0] : &(sinew_rig_use){0});
    sinew_command *command = sinew_command_new(method, params, kept->caller, &finder, err);
    if (!command)
        return NULL;
    if (command->rigs.count != kept->rigs.count) {
        sinew_command_free(command);
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "the call of %s has the wrong rigs", name);
        return NULL;
    }
    sinew_list stand_ins = command->rigs;
    command->rigs = kept->rigs;
    kept->rigs = stand_ins;
    command->terrain = sinew_terrain_retain(kept->terrain);
    command->role = kept->role;
    command->unused_id = kept->unused_id;
    command->wall_time = kept->wall_time;
    return command;
}

sinew_command *sinew_take_read_command(sinew_packer *p, sinew_take_models *models, sinew_error_code *outcome,
                                       sinew_error *err) {
    sinew_command *kept = sinew_alloc(1, sizeof *kept);
    pack_circumstances(p, kept, models);
    char *name = sinew_pack_text(p, NULL);
    cJSON *params = sinew_pack_json(p, NULL);
    *outcome = (sinew_error_code) - (int)sinew_pack_whole(p, 0, UINT16_MAX);

    sinew_command *command = sinew_command_remake(p->broken ? NULL : name, params, kept, err);
    if (command && !sinew_take_keeps(command)) {
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "no take can hold such a call of %s", command->method->spec.name);
        sinew_command_free(command);
        command = NULL;
    }
    free(name);
    sinew_command_free(kept);
    return command;
}
