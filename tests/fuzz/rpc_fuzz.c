/* JSON-RPC: the envelope, the quick reader of acknowledgements, every method's parameters, and a room's methods. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "protocol/rpc_acks.h"
#include "server/api/exchange.h"
#include "server/runtime/rig_load.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    MOST_ACKS = 8,
    MOST_CALLS = 24, /* that are applied */
};

static sinew_rigs rigs;

static void load_rigs(void) {
    static const char *const models[][2] = {{"limb", SINEW_BUILTIN "forearm"}, {"arm", SINEW_BUILTIN "arm"}};
    fuzz_keep_rooms_small();
    for (size_t i = 0; i < SINEW_COUNT(models); i++) {
        sinew_error err;
        sinew_rig_use use = {sinew_rig_load_file(models[i][1], NULL, &err), 1};
        REQUIRE(use.rig && sinew_rigs_add(&rigs, models[i][0], &use, &err), "%s", err.message);
        sinew_rig_release(use.rig);
    }
}

/* Whatever came, the answer is JSON. */
static void check_answer(const char *id, const cJSON *result, const sinew_error *refusal) {
    sinew_buffer answer = {0};
    if (refusal)
        sinew_rpc_write_error(&answer, id, refusal);
    else
        sinew_rpc_write_result(&answer, id, result ? result : &(cJSON){.type = cJSON_Object});
    sinew_error err;
    cJSON *json = sinew_json_parse(answer.data, answer.size, &err);
    REQUIRE(json || strstr(err.message, "deep"), "the answer %.300s is no JSON: %s", answer.data, err.message);
    cJSON_Delete(json);
    sinew_buffer_free(&answer);
}

/* The quick reader may pass on anything, but what it takes it must read as the full one does. */
static void compare_acks(const char *text, size_t size, const sinew_rpc_message *message) {
    sinew_rpc_ack acks[MOST_ACKS];
    size_t count = sinew_rpc_read_acks(text, size, acks, MOST_ACKS);
    REQUIRE(count == 0 || count == message->count, "%zu acknowledgements are %zu calls", count, message->count);
    for (size_t i = 0; i < count; i++) {
        const sinew_rpc_call *call = &message->calls[i];
        REQUIRE(call->method && !call->id && strcmp(call->method, "stream.ack") == 0 &&
                    cJSON_GetNumberValue(sinew_json_get(call->params, "stream")) == (double)acks[i].stream &&
                    cJSON_GetNumberValue(sinew_json_get(call->params, "tick")) == (double)acks[i].tick,
                "call %zu is no such acknowledgement", i);
    }
}

static void read_server_params(const sinew_rpc_call *call) {
    for (const sinew_server_method *const *table = sinew_server_method_tables; *table; table++) {
        for (const sinew_server_method *method = *table; method->spec.name; method++) {
            sinew_error err = {0};
            void *args = strcmp(method->spec.name, call->method) == 0 ? sinew_alloc(1, method->spec.args_size) : NULL;
            if (args && !sinew_params_read(method->spec.params, NULL, call->params, args, &err))
                fuzz_check_error(&err);
            free(args);
        }
    }
}

static void apply(sinew_room *room, const sinew_rpc_call *call) {
    const sinew_room_method *method = sinew_room_method_find(call->method);
    sinew_rig_finder finder = sinew_rigs_finder(&rigs);
    sinew_error err = {0};
    if (!method || method->internal || cJSON_IsArray(call->params) || strcmp(call->method, "room.step") == 0)
        return;
    if (!fuzz_call(room, call->method, cJSON_Duplicate(call->params, true), &finder, &err))
        fuzz_check_error(&err);
    for (size_t i = 0; i < room->outbox.count; i++) {
        const sinew_command *command = room->outbox.posts[i].command;
        if (command)
            check_answer("1", command->result, command->error.code == SINEW_OK ? NULL : &command->error);
    }
    sinew_room_tick(room, true);
    sinew_outbox_clear(&room->outbox);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const sinew_error refusal = {SINEW_ERROR_UNKNOWN_METHOD, "no"};
    if (rigs.names.count == 0)
        load_rigs();
    sinew_room *room = sinew_room_new(SINEW_MAIN_ROOM, SINEW_USUAL_RATE, true);
    sinew_rpc_message message;
    sinew_rpc_read((const char *)data, size, &message);
    compare_acks((const char *)data, size, &message);
    for (size_t i = 0; i < message.count; i++) {
        const sinew_rpc_call *call = &message.calls[i];
        REQUIRE(call->method || (call->id && call->error), "a bad call cannot be answered");
        if (call->id)
            check_answer(call->id, NULL, call->method ? &refusal : call->error);
        if (call->method && i < MOST_CALLS) {
            read_server_params(call);
            apply(room, call);
        }
    }
    sinew_rpc_message_free(&message);
    sinew_room_free(room);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_json(data, size, most, seed);
}
