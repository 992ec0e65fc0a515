#include "server/api/upload.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/anim/extent.h"
#include "server/api/access_rigs.h"
#include "server/api/keeper.h"
#include "server/api/pool_call.h"
#include "server/api/rig_spec.h"
#include "server/api/rooms.h"
#include "server/api/scene.h"
#include "server/api/scene_of_robot.h"
#include "server/formats/file.h"
#include "server/formats/model.h"
#include "server/formats/path.h"
#include "server/net/query.h"
#include "server/world/describe.h"
#include "server/world/newcomer.h"

typedef struct upload_args {
    const char *room;
    const char *actor;
    double units;
    bool show;
} upload_args;

#define FIELD(name) SINEW_FIELD(upload_args, name)
static const sinew_param upload_params[] = {
    {FIELD(room), SINEW_NAME, SINEW_DEFAULTED, .fallback_name = SINEW_MAIN_ROOM},
    {FIELD(actor), SINEW_NAME, SINEW_OPTIONAL},
    {FIELD(units), SINEW_NUMBER, SINEW_OPTIONAL, .min = 1e-6, .max = 1e6},
    {FIELD(show), SINEW_BOOL, SINEW_DEFAULTED, .fallback = 1},
    {0},
};
#undef FIELD

struct sinew_upload_job {
    sinew_upload *upload;
    const sinew_keeper *keeper;
    sinew_buffer file_name;
    cJSON *query; /* `args` point into it */
    upload_args args;

    sinew_rig_use use;
    cJSON *robot; /* its joints and solvers, or NULL */
    double lift;

    char *rig_name; /* once the server has the rig */
    bool is_new_name;
    sinew_blob *answer; /* once it has succeeded */
    sinew_error error;  /* or failed */
};

void sinew_upload_begin(sinew_exchange *exchange, sinew_upload *upload) {
    exchange->upload = sinew_alloc(1, sizeof *exchange->upload);
    exchange->upload->upload = upload;
}

/* A value that should be no name is read as JSON, if it is that. */
static bool read_query(const char *query, cJSON *params, sinew_error *err) {
    while (*query) {
        sinew_query_pair pair;
        if (!sinew_query_next(&query, &pair))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the URL's query must be like room=main&units=0.01");
        const sinew_param *row = sinew_params_find(upload_params, pair.key);
        cJSON *value = row && row->type != SINEW_NAME ? sinew_json_parse(pair.value, strlen(pair.value), err) : NULL;
        cJSON_AddItemToObject(params, pair.key, value ? value : cJSON_CreateString(pair.value));
    }
    return true;
}

static bool check_is_bare_file(const sinew_buffer *body, sinew_error *err) {
    size_t head = body->size < 256 ? body->size : 256;
    if (sinew_starts_with(body->data, head, "--") && memmem(body->data, head, "form-data", strlen("form-data")))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is a form; send the file itself as the body, as curl -T does");
    return true;
}

static const sinew_rig *read_rig(sinew_upload_job *job, sinew_error *err) {
    sinew_buffer *body = &job->upload->body;
    sinew_rig_source source = {0};
    bool read = check_is_bare_file(body, err) &&
                sinew_model_read_named_bytes(body->data, body->size, job->file_name.data, &source, err);
    /* Here, as giving back so much memory would hold the loop up. */
    sinew_buffer_free(body);
    const sinew_rig *rig = read ? sinew_rig_build(&source, err) : NULL;
    sinew_rig_source_free(&source);
    return rig;
}

static bool load(void *user, sinew_error *err) {
    sinew_upload_job *job = user;
    const sinew_rig *rig = read_rig(job, err);
    /* A file that names another is at fault itself, and not its sender's token. */
    if (!rig && err->code == SINEW_ERROR_FORBIDDEN)
        err->code = SINEW_ERROR_BAD_FILE;
    if (!rig)
        return sinew_fail_in(err, "%.200s", job->file_name.data);
    char path[sizeof SINEW_UPLOADED + sizeof rig->hash.text];
    snprintf(path, sizeof path, SINEW_UPLOADED "%s", rig->hash.text);
    double units = job->args.units > 0 ? job->args.units : sinew_rig_guess_units(rig);
    job->use = (sinew_rig_use){rig, units, sinew_rig_spec_origin(&(sinew_rig_spec){.path = path})};
    if (rig->robot) {
        job->robot = cJSON_CreateObject();
        job->lift = sinew_scene_equip_robot(job->robot, rig, NULL);
    }
    return sinew_keeper_admit_rig(job->keeper, rig, err);
}

static bool show(sinew_call *call, const sinew_upload_job *job, sinew_error *err) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", job->args.room);
    cJSON_AddStringToObject(params, "rig", job->rig_name);
    cJSON_AddStringToObject(params, "file", job->file_name.data);
    cJSON_AddItemToObject(params, "on", sinew_text_or_null(job->args.actor));
    cJSON_AddBoolToObject(params, "keep_scale", job->args.units > 0);
    if (job->robot)
        cJSON_AddItemToObject(params, "robot", cJSON_Duplicate(job->robot, true));
    cJSON_AddNumberToObject(params, "lift", job->lift);
    return sinew_call_forward(call, &sinew_newcomer_method, params, err);
}

static bool register_and_show(sinew_call *call, void *user, sinew_error *err) {
    sinew_upload_job *job = user;
    sinew_rigs *rigs = &call->client->server->rigs;
    size_t names_before = rigs->names.count;
    char *stem = sinew_name_from_path(job->file_name.data);
    const sinew_named_rig *named = sinew_rigs_add_upload(rigs, stem, &job->use, sinew_rig_weight(job->use.rig), err);
    free(stem);
    if (!named)
        return false;
    sinew_room_handle *room = sinew_map_get(&call->client->server->room_names, job->args.room);
    if (room)
        sinew_room_note_rig(call->client->server, room, named->use.rig);
    job->rig_name = sinew_copy_text(named->name);
    job->is_new_name = rigs->names.count > names_before;
    return !job->args.show || show(call, job, err);
}

/* The job lasts until its call is answered. */
static void keep_job(void *user) {
    (void)user;
}

bool sinew_upload_start(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {load, register_and_show, keep_job};
    sinew_upload_job *job = call->exchange->upload;
    sinew_server *server = call->client->server;
    sinew_path_decode_percents(*job->upload->name ? job->upload->name : "model", &job->file_name);
    job->query = cJSON_CreateObject();
    if (!sinew_server_is_running(server, err) || !read_query(job->upload->query, job->query, err) ||
        !sinew_params_read(upload_params, NULL, job->query, &job->args, err))
        return false;
    if (!sinew_access_check_upload(call->client->grant, job->args.room, err))
        return false;
    if (strlen(job->file_name.data) > SINEW_MAX_NAME)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the file's name may have %d bytes", SINEW_MAX_NAME);
    if (job->args.show && !sinew_rooms_find(server, job->args.room, err))
        return false;
    job->keeper = server->keeper;
    call->is_durable = true;
    if (!sinew_server_admit(
            server, &(sinew_method){"upload", .scope = SINEW_SCOPE_SERVER, .effect = SINEW_EFFECT_DURABLE}, err))
        return false;
    sinew_call_on_pool(call, &steps, job);
    return true;
}

/* `shown` is the room's result, or NULL. */
static sinew_blob *write_answer(const sinew_upload_job *job, const cJSON *shown) {
    static const char *const keys[] = {"actor", "clip"};
    cJSON *json = sinew_rig_summarise(job->rig_name, &job->use);
    for (size_t i = 0; i < SINEW_COUNT(keys); i++)
        cJSON_AddItemToObject(json, keys[i], sinew_text_or_null(cJSON_GetStringValue(sinew_json_get(shown, keys[i]))));
    cJSON *warnings = cJSON_AddArrayToObject(json, "warnings");
    for (size_t i = 0; i < job->use.rig->warnings.count; i++)
        cJSON_AddItemToArray(warnings, cJSON_CreateString(job->use.rig->warnings.items[i]));
    sinew_blob *text = sinew_blob_new();
    sinew_json_write(&text->bytes, json);
    sinew_buffer_add_text(&text->bytes, "\n");
    cJSON_Delete(json);
    return text;
}

/* Meanwhile it may have been removed, or given to another rig. */
static void take_name_back(const sinew_upload_job *job, sinew_rigs *rigs) {
    const sinew_named_rig *named = sinew_named_rigs_find(&rigs->names, job->rig_name);
    sinew_error cannot_fail;
    if (named && sinew_digest_equals(&named->use.rig->hash, &job->use.rig->hash))
        sinew_rigs_remove(rigs, job->rig_name, &cannot_fail);
}

void sinew_upload_finish(sinew_call *call, const cJSON *result, const sinew_error *err) {
    sinew_upload_job *job = call->exchange->upload;
    if (err)
        job->error = *err;
    else
        job->answer = write_answer(job, result);
    if (err && job->is_new_name && !job->answer)
        take_name_back(job, &call->client->server->rigs);
    sinew_rig_use_release(&job->use);
}

void sinew_upload_end(sinew_exchange *exchange) {
    sinew_upload_job *job = exchange->upload;
    sinew_connection *connection = exchange->client->connection;
    if (connection && job->error.code != SINEW_OK)
        sinew_connection_refuse(connection, &job->error);
    else if (connection)
        sinew_connection_answer(connection, job->answer);
    sinew_blob_release(job->answer);
    sinew_upload_free(job->upload);
    sinew_buffer_free(&job->file_name);
    cJSON_Delete(job->query);
    cJSON_Delete(job->robot);
    free(job->rig_name);
    free(job);
}
