/* The takes in the server's folder. Making one is a room's method, in server/world. */
#include <errno.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/api/pool_call.h"
#include "server/store/take.h"

/* Bytes that one record.fetch gives. A multiple of three, so that the pieces' base64 can also be joined as it is. */
static const size_t piece_size = (size_t)768 << 10;

typedef struct take_args {
    const char *take;
    const char *room;
    uint64_t offset;
} take_args;

typedef take_args list_args, fetch_args;

#define FIELD(name) SINEW_FIELD(take_args, name)
#define TAKE_ROW \
    { FIELD(take), SINEW_NAME, SINEW_REQUIRED, "The take." }
#define ROOM_ROW \
    { FIELD(room), SINEW_NAME, SINEW_OPTIONAL, "Only of this room. A token that is confined must give it." }
static const sinew_param list_params[] = {ROOM_ROW, {0}};
static const sinew_param take_params[] = {TAKE_ROW, ROOM_ROW, {0}};
static const sinew_param fetch_params[] = {
    TAKE_ROW,
    {FIELD(offset), SINEW_SERIAL, SINEW_DEFAULTED, "Where in the file to start.", "B"},
    ROOM_ROW,
    {0},
};
#undef ROOM_ROW
#undef TAKE_ROW
#undef FIELD

typedef struct job {
    sinew_take_folder *folder;
    take_args args; /* lent by the call */
    char *path;     /* of its take, or NULL */
    bool is_abandoned;
    cJSON *result;
} job;

static bool fail_to_find(const take_args *args, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no take%s is called \"%s\"; record.list gives those that there are",
                      args->room ? " of that room" : "", args->take);
}

/* A take of another room is not there, and nor is one whose room cannot be told. */
static bool read_take(const take_args *args, const char *path, sinew_take_extent extent, sinew_take *take,
                      sinew_error *err) {
    if (!sinew_take_read_path(take, path, extent, err))
        return args->room || err->code == SINEW_ERROR_NOT_FOUND ? fail_to_find(args, err) : false;
    return !args->room || strcmp(sinew_json_get(take->header, "room")->valuestring, args->room) == 0 ||
           fail_to_find(args, err);
}

static bool check_take(const job *j, sinew_error *err) {
    sinew_take take = {0};
    bool found = read_take(&j->args, j->path, SINEW_READ_HEADER, &take, err);
    sinew_take_free(&take);
    return found;
}

/* Its name is its file's, which someone may have changed. */
static cJSON *describe(const take_args *args, const char *path, sinew_error *err) {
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
    cJSON *json = describe(&(take_args){name, j->args.room}, path, &err);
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
    for (size_t i = 0; i < names.count; i++) {
        add_to_list(j, names.items[i], list);
        free(names.items[i]);
    }
    sinew_list_free(&names);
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

static bool finish(sinew_call *call, void *user, sinew_error *err) {
    (void)err;
    job *j = user;
    const cJSON *list = sinew_json_get(j->result, "takes");
    for (cJSON *take = list ? list->child : j->result; take; take = take->next)
        mark_if_running(call->client->server, take);
    call->result = j->result;
    j->result = NULL;
    return true;
}

static void free_job(void *user) {
    job *j = user;
    cJSON_Delete(j->result);
    free(j->path);
    free(j);
}

static job *start(sinew_call *call, sinew_error *err) {
    const take_args *args = call->args;
    sinew_take_folder *folder = &call->client->server->takes.folder;
    sinew_need need = {"leaving out \"room\"", SINEW_ROLE_VIEW, .all_rooms = !args->room};
    if (!sinew_access_check(call->client->grant, &need, err) ||
        !(folder->path || sinew_fail(err, SINEW_ERROR_BAD_STATE, "this server keeps no takes")) ||
        !(!args->take || sinew_take_name_is_sound(args->take) || fail_to_find(args, err)))
        return NULL;
    job *j = sinew_alloc(1, sizeof *j);
    *j = (job){folder, *args, args->take ? sinew_take_folder_path_of(folder, args->take) : NULL};
    return j;
}

static bool run(sinew_call *call, const sinew_pool_steps *steps, sinew_error *err) {
    job *j = start(call, err);
    if (j)
        sinew_call_on_pool(call, steps, j);
    return j != NULL;
}

static bool list_takes(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {describe_all, finish, free_job};
    return run(call, &steps, err);
}

static bool describe_take(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {describe_one, finish, free_job};
    return run(call, &steps, err);
}

static bool fetch_take(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {read_piece, finish, free_job};
    return run(call, &steps, err);
}

static bool discard_take(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {delete_file, finish, free_job};
    job *j = start(call, err);
    if (!j)
        return false;
    const char *room = sinew_takes_room_of(call->client->server, j->args.take);
    j->is_abandoned = room && (!j->args.room || strcmp(room, j->args.room) == 0);
    if (j->is_abandoned)
        sinew_takes_abandon(call->client->server, j->args.take);
    sinew_call_on_pool(call, &steps, j);
    return true;
}

const sinew_server_method sinew_take_methods[] = {
    {{"record.list", "Lists the takes, by name and so oldest first.",
      "`{takes}`. A file that cannot be read is `{take, error}`", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_TAKES(list)},
     list_takes},
    {{"record.describe", "Describes a take.",
      "`{take, label, room, rate, started, tick, build, path, bytes, ticks, commands, duration, ending}`",
      SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL, SINEW_TAKES(take)},
     describe_take},
    {{"record.fetch", "Gives a piece of a take's file.",
      "`{data, next}`: up to 768 KiB as base64, and the next `offset`, or null at the end", SINEW_SCOPE_SERVER,
      SINEW_ROLE_CONTROL, SINEW_TAKES(fetch)},
     fetch_take},
    {{"record.discard", "Deletes a take, and ends it if it is running.", NULL, SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL,
      SINEW_EFFECT_TRANSIENT, SINEW_TAKES(take)},
     discard_take},
    {{0}},
};
