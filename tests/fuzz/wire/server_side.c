/* All of net, and the rosbridge. Messages are echoed, but the bridge's calls go to a room with an arm. */
#include "tests/fuzz/wire/server_side.h"

#include <string.h>

#include "protocol/rpc.h"
#include "server/base/limits.h"
#include "server/bridges/rosbridge.h"
#include "server/net/query.h"
#include "server/net/wire.h"
#include "server/runtime/rig_load.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/wire/memory_socket.h"

enum {
    TURNS_TO_SETTLE = 3,
    USUAL_PIECE = 150, /* bytes in one read, so that ticks come between messages */
};

static uv_loop_t loop;
static sinew_hub hub;
static sinew_upload_quota quota;
static sinew_rig_use arm;
static sinew_rig_finder finder;
static sinew_room *room;         /* NULL until the bridge calls */
static sinew_connection *bridge; /* likewise */

static void open_room(void) {
    static const char actor[] = "{\"actor\": \"robot\", \"rig\": \"arm\"}";
    static const char solver[] = "{\"actor\": \"robot\", \"solver\": \"arm\", \"type\": \"arm\", \"tip\": \"tool\", "
                                 "\"target\": \"hand\"}";
    sinew_error err;
    room = sinew_room_new(SINEW_MAIN_ROOM, SINEW_USUAL_RATE, true);
    REQUIRE(sinew_command_run_for_scene(room, "actor.add", cJSON_Parse(actor), &finder, &err) &&
                sinew_command_run_for_scene(room, "solver.add", cJSON_Parse(solver), &finder, &err),
            "%s", err.message);
}

static void answer(const char *id, const cJSON *result, const sinew_error *err) {
    sinew_blob *text = id ? sinew_blob_new() : NULL;
    if (id && err->code != SINEW_OK)
        sinew_rpc_write_error(&text->bytes, id, err);
    else if (id)
        sinew_rpc_write_result(&text->bytes, id, result ? result : &(cJSON){.type = cJSON_Object});
    sinew_connection_answer(bridge, text);
    sinew_blob_release(text);
}

/* `id` is that of the call that has just been made, if any. */
static void pass_on_posts(const char *id) {
    for (size_t i = 0; i < room->outbox.count; i++) {
        const sinew_post *post = &room->outbox.posts[i];
        if (post->command)
            answer(id, post->command->result, &post->command->error);
        sinew_blob *blob = post->command ? post->command->membership.greeting : post->blob;
        if (blob)
            sinew_connection_send(bridge, blob);
    }
    sinew_outbox_clear(&room->outbox);
}

static void call_room(const char *text, size_t size) {
    if (!room)
        open_room();
    sinew_rpc_message message;
    sinew_rpc_read(text, size, &message);
    sinew_rpc_call *call = &message.calls[0];
    sinew_error err = {SINEW_ERROR_BAD_REQUEST, "the call is malformed"};
    if (call->method && fuzz_call(room, call->method, cJSON_Duplicate(call->params, true), &finder, &err))
        pass_on_posts(call->id);
    else
        answer(call->id, NULL, &err);
    sinew_rpc_message_free(&message);
}

static void *on_opened(void *user, sinew_connection *connection) {
    (void)user;
    if (connection->outer)
        bridge = connection;
    return connection;
}

static void on_message(void *peer, const char *text, size_t size) {
    if (peer == bridge) {
        call_room(text, size);
        return;
    }
    sinew_blob *echo = sinew_blob_copy(text, size);
    sinew_connection_answer(peer, echo);
    sinew_blob_release(echo);
}

static void on_upload(void *peer, sinew_upload *upload) {
    sinew_query_pair pair;
    const char *query = upload->query;
    bool well_formed = true;
    while (well_formed && *query)
        well_formed = sinew_query_next(&query, &pair);
    if (well_formed)
        on_message(peer, upload->body.data, upload->body.size);
    else
        sinew_connection_refuse(peer, &(sinew_error){SINEW_ERROR_BAD_PARAMS, "the query is malformed"});
    sinew_upload_free(upload);
}

static void on_ended(void *peer) {
    sinew_connection_close(peer);
}

static void on_closed(void *peer) {
    if (peer == bridge)
        bridge = NULL;
}

static bool find_page(void *user, const char *path, const sinew_pass *pass, sinew_resource *resource) {
    (void)pass;
    *resource = (sinew_resource){user, "text/html"};
    return strcmp(path, "/") == 0;
}

static sinew_standing judge_pass(void *user, const sinew_pass *pass) {
    (void)user;
    sinew_pass good = sinew_pass_of("good");
    return sinew_pass_equals(pass, &good) ? SINEW_MEMBER : SINEW_STRANGER;
}

static bool admit(void *user, const sinew_knock *knock, sinew_error *err) {
    bool is_open = strcmp(knock->path, "/") == 0 || strcmp(knock->path, "/ws") == 0;
    return is_open || judge_pass(user, knock->pass) == SINEW_MEMBER ||
           sinew_fail(err, SINEW_ERROR_UNAUTHORIZED, "this server needs a token");
}

static void start_hub(void) {
    sinew_error err;
    arm = (sinew_rig_use){sinew_rig_load_file(SINEW_BUILTIN "arm", NULL, &err), 1};
    finder = sinew_rig_finder_of(&arm);
    hub.handlers =
        (sinew_net_handlers){on_opened, on_message, on_ended, on_closed, find_page, sinew_rosbridge(&finder)};
    hub.handlers.uploads = (sinew_upload_route){"/rigs/", &quota, on_upload};
    hub.user = sinew_blob_copy("page", strlen("page"));
    REQUIRE(sinew_limit_set(SINEW_LIMIT_HANDSHAKE_TIME, "3600", &err), "%s", err.message);
    uv_loop_init(&loop);
    sinew_hub_init(&hub, &loop);
    sinew_list allowed = {(void *[]){"http://localhost:5173"}, 1};
    REQUIRE(arm.rig && sinew_guard_init(&hub.guard, &(sinew_address){"127.0.0.1", 7420}, &allowed, &err), "%s",
            err.message);
}

static void turn(void) {
    if (bridge && room) {
        sinew_room_tick(room, true);
        pass_on_posts(NULL);
    }
    uv_run(&loop, UV_RUN_NOWAIT);
    fuzz_socket_poll();
}

/* NULL if it has closed, or will not read. */
static sinew_socket *reading_socket(void) {
    turn();
    for (int i = 0; i < TURNS_TO_SETTLE && fuzz_socket() && !fuzz_socket()->reading; i++)
        turn();
    return fuzz_socket() && fuzz_socket()->reading ? fuzz_socket() : NULL;
}

void fuzz_server_side(const char *bytes, size_t size, bool guarded) {
    if (!arm.rig)
        start_hub();
    hub.handlers.gate = guarded ? (sinew_gate){judge_pass, admit} : (sinew_gate){0};
    sinew_connection_accept(&hub, 0, &(struct sockaddr){0});
    /* The size chooses where reads are cut. */
    size_t piece = size % 4 == 0 ? 1 + size / 64 : USUAL_PIECE + size % USUAL_PIECE;
    sinew_socket *socket = NULL;
    for (size_t done = 0; (socket = reading_socket()) && done < size; done += piece)
        socket->events->received(socket->owner, bytes + done, size - done < piece ? size - done : piece);
    if (socket)
        socket->events->ended(socket->owner);
    turn();
    if (fuzz_socket())
        sinew_socket_close(fuzz_socket());
    while (!sinew_link_is_alone(&hub.connections))
        turn();
    REQUIRE(quota.count == 0 && quota.bytes == 0, "an upload still counts after its connection");
    if (room)
        sinew_room_free(room);
    room = NULL;
}
