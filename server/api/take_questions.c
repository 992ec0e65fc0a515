#include "server/api/take_questions.h"

#include <errno.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/pool_call.h"
#include "server/store/take.h"

/* Bytes that one record.fetch gives. A multiple of three, so that the pieces' base64 can also be joined as it is. */
static const size_t piece_size = (size_t)768 << 10;

typedef struct job {
    sinew_take_folder *folder;
    sinew_take_args args; /* lent by the call or the command */
    char *path;           /* of its take, or NULL */
    bool is_abandoned;
    cJSON *result;
} job;

static bool fail_to_find(const sinew_take_args *args, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no take%s is called \"%s\"; record.list gives those that there are",
                      args->of ? " of that room" : "", args->take);
}

/* A take of another room is not there, and nor is one whose room cannot be told. */
static bool read_take(const sinew_take_args *args, const char *path, sinew_take_extent extent, sinew_take *take,
                      sinew_error *err) {
    if (!sinew_take_read_path(take, path, extent, err))
        return args->of || err->code == SINEW_ERROR_NOT_FOUND ? fail_to_find(args, err) : false;
    return !args->of || strcmp(sinew_json_get(take->header, "room")->valuestring, args->of) == 0 ||
           fail_to_find(args, err);
}

static bool check_take(const job *j, sinew_error *err) {
    sinew_take take = {0};
    bool found = read_take(&j->args, j->path, SINEW_READ_HEADER, &take, err);
    sinew_take_free(&take);
    return found;
}

/* Its name is its file's, which someone may have changed. */
static cJSON *describe(const sinew_take_args *args, const char *path, sinew_error *err) {
    sinew_take take = {0};
    cJSON *json = NULL;
    if (read_take(args, path, SINEW_READ_SUMMARY, &take, err)) {
        json = sinew_take_describe(take.header, path, take.size, &take.summary);
        cJSON_ReplaceItemInObjectCaseSensitive(json, "take", cJSON_CreateString(args->take));
    }
    sinew_take_free(&take);
    return json;
}

static bool describe_one(void *user, sinew_error *err) {
    job *j = user;
    j->result = describe(&j->args, j->path, err);
    return j->result != NULL;
}

static void add_to_list(const job *j, const char *name, cJSON *list) {
    sinew_error err;
    char *path = sinew_take_folder_path_of(j->folder, name);
    cJSON *json = describe(&(sinew_take_args){name, j->args.of}, path, &err);
    if (!json && err.code != SINEW_ERROR_NOT_FOUND) {
        json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "take", name);
        cJSON_AddStringToObject(json, "error", err.message);
    }
    if (json)
        cJSON_AddItemToArray(list, json);
    free(path);
}

static bool describe_all(void *user, sinew_error *err) {
    job *j = user;
    sinew_list names = {0};
    if (!sinew_take_folder_list(j->folder, &names, err))
        return false;
    j->result = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(j->result, "takes");
    for (size_t i = 0; i < names.count; i++)
        add_to_list(j, names.items[i], list);
    sinew_list_free_all(&names);
    return true;
}

static cJSON *describe_piece(const unsigned char *bytes, size_t size, uint64_t offset) {
    unsigned char *text = sinew_alloc(size / 3 * 4 + 5, 1);
    EVP_EncodeBlock(text, bytes, (int)size);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "data", (const char *)text);
    cJSON_AddItemToObject(json, "next",
                          size == piece_size ? cJSON_CreateNumber((double)(offset + size)) : cJSON_CreateNull());
    free(text);
    return json;
}

static bool read_piece(void *user, sinew_error *err) {
    job *j = user;
    FILE *file = check_take(j, err) ? sinew_take_open_file(j->path, err) : NULL;
    if (!file)
        return false;
    unsigned char *bytes = sinew_alloc(piece_size, 1);
    size_t size = fseeko(file, (off_t)j->args.offset, SEEK_SET) == 0 ? fread(bytes, 1, piece_size, file) : 0;
    if (ferror(file))
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "%s: %s", j->path, strerror(errno));
    else
        j->result = describe_piece(bytes, size, j->args.offset);
    free(bytes);
    fclose(file);
    return j->result != NULL;
}

/* One that cannot be read can be deleted all the same. */
static bool delete_file(void *user, sinew_error *err) {
    job *j = user;
    return (j->is_abandoned || check_take(j, err) || err->code != SINEW_ERROR_NOT_FOUND) &&
           sinew_take_folder_delete(j->folder, j->path, err);
}

/* On disk, a take that is still running looks like one that was cut off. */
static void mark_if_running(sinew_server *server, cJSON *take) {
    const char *name = cJSON_GetStringValue(sinew_json_get(take, "take"));
    if (name && sinew_json_get(take, "ending") && sinew_takes_room_of(server, name))
        cJSON_ReplaceItemInObjectCaseSensitive(take, "ending", cJSON_CreateNull());
}

static bool (*const works[])(void *job, sinew_error *err) = {describe_all, describe_one, read_piece, delete_file};

static job *start_job(sinew_server *server, const sinew_take_args *args, sinew_error *err) {
    sinew_take_folder *folder = &server->takes.folder;
    if (!folder->path) {
        sinew_error_set(err, SINEW_ERROR_BAD_STATE, "this server keeps no takes");
        return NULL;
    }
    if (args->take && !sinew_take_name_is_sound(args->take)) {
        fail_to_find(args, err);
        return NULL;
    }
    job *j = sinew_alloc(1, sizeof *j);
    *j = (job){folder, *args, args->take ? sinew_take_folder_path_of(folder, args->take) : NULL};
    const char *room = args->question == SINEW_TAKE_DISCARD ? sinew_takes_room_of(server, args->take) : NULL;
    j->is_abandoned = room && (!args->of || strcmp(room, args->of) == 0);
    if (j->is_abandoned)
        sinew_takes_abandon(server, args->take);
    return j;
}

static bool do_job(void *user, sinew_error *err) {
    return works[((const job *)user)->args.question](user, err);
}

/* For the caller to free. */
static cJSON *take_result(sinew_server *server, job *j) {
    cJSON *result = j->result;
    j->result = NULL;
    const cJSON *list = sinew_json_get(result, "takes");
    for (cJSON *take = list ? list->child : result; take; take = take->next)
        mark_if_running(server, take);
    return result;
}

static void free_job(void *user) {
    job *j = user;
    cJSON_Delete(j->result);
    free(j->path);
    free(j);
}

static bool finish_call(sinew_call *call, void *user, sinew_error *err) {
    (void)err;
    call->result = take_result(call->client->server, user);
    return true;
}

static bool ask_owner(sinew_call *call, const sinew_take_args *args, sinew_error *err) {
    const sinew_room_method *method = sinew_room_method_find("record.ask");
    cJSON *params = cJSON_CreateObject();
    sinew_params_write(method->spec.params, args, params);
    if (args->of && sinew_map_get(&call->client->server->room_names, args->of))
        cJSON_AddStringToObject(params, "room", args->of);
    return sinew_call_forward(call, method, params, err);
}

bool sinew_takes_ask(sinew_call *call, const sinew_take_args *args, sinew_error *err) {
    static const sinew_pool_steps steps = {do_job, finish_call, free_job};
    if (call->client->server->cluster)
        return ask_owner(call, args, err);
    job *j = start_job(call->client->server, args, err);
    if (j)
        sinew_call_on_pool(call, &steps, j);
    return j != NULL;
}

typedef struct held_question {
    uv_work_t work;
    sinew_server *server;
    job *job;
    sinew_command *command; /* owned */
    void (*answer)(sinew_command *command);
} held_question;

static void work_on_question(uv_work_t *work) {
    const held_question *held = work->data;
    if (do_job(held->job, &held->command->error))
        held->command->error.code = SINEW_OK;
}

static void answer_question(uv_work_t *work, int status) {
    (void)status; /* work is never cancelled */
    held_question *held = work->data;
    sinew_command *command = held->command;
    if (command->error.code == SINEW_OK && sinew_server_is_running(held->server, &command->error))
        command->result = take_result(held->server, held->job);
    held->answer(command);
    free_job(held->job);
    sinew_command_free(command);
    free(held);
}

bool sinew_takes_hold_question(sinew_server *server, sinew_post *post, void (*answer_later)(sinew_command *command)) {
    sinew_command *command = post->command;
    if (!sinew_command_is(command, "record.ask") || command->error.code != SINEW_OK)
        return false;
    job *j =
        sinew_server_is_running(server, &command->error) ? start_job(server, command->args, &command->error) : NULL;
    if (!j)
        return false;
    held_question *held = sinew_alloc(1, sizeof *held);
    *held = (held_question){{.data = held}, server, j, command, answer_later};
    post->command = NULL;
    uv_queue_work(server->loop, &held->work, work_on_question, answer_question);
    return true;
}
