#include "server/api/server.h"

#include "server/api/client.h"
#include "server/api/exchange.h"
#include "server/api/keeper.h"
#include "server/api/pages.h"
#include "server/api/rooms.h"
#include "server/api/scene_source.h"
#include "server/api/topic.h"

static bool take_post(void *user, sinew_post *post, uint64_t deadline) {
    sinew_server *server = user;
    if (post->kind == SINEW_POST_ANSWER) {
        /* In a cluster, the room's owner has seen to its takes. */
        if (server->cluster || !sinew_takes_hold_answer(server, post, sinew_exchange_take_answer))
            sinew_exchange_take_answer(post->command);
        return true;
    }
    if (post->kind == SINEW_POST_CHANGES) {
        sinew_keeper_take(server->keeper, post->changes);
        post->changes = NULL;
        return true;
    }
    /* A client that heard of its room's end as the server stops would not ask for it again once it has reconnected. */
    return !server->runtime || sinew_topic_take_post(server, post, deadline);
}

bool sinew_server_start(sinew_server *server, uv_loop_t *loop, const sinew_server_settings *settings,
                        sinew_error *err) {
    const sinew_net_handlers handlers = {
        sinew_client_opened,
        sinew_client_message,
        sinew_client_ended,
        sinew_client_closed,
        sinew_pages_find,
        settings->open_bridge ? settings->open_bridge(&server->rig_finder) : (sinew_interpreter){0},
        {SINEW_RIGS_PATH, &server->uploads, sinew_client_upload},
        sinew_access_gate,
        sinew_client_awaits,
    };
    *server = (sinew_server){.loop = loop, .assets = settings->assets, .next_turn.data = server};
    server->access = settings->access;
    server->rig_finder = sinew_rigs_finder(&server->rigs);
    uv_idle_init(loop, &server->next_turn);
    sinew_lull_start(server);
    sinew_checkup_start(server);
    sinew_pages_prepare(server);
    sinew_access_start(server);
    sinew_takes_start(server, settings->takes_folder);
    if (!sinew_keeper_open(server, settings->joins_cluster ? NULL : settings->state_folder, settings->has_files, err))
        return false;
    server->listener = sinew_listener_open(loop, &settings->listen, &handlers, server, err);
    if (server->listener)
        server->runtime = sinew_runtime_start(loop, settings->threads, take_post, server, err);
    if (server->runtime)
        sinew_runtime_equip(server->runtime, settings->takes_folder ? &server->takes.studio : NULL,
                            settings->screening);
    return server->runtime && (settings->joins_cluster || sinew_rooms_open_main(server, err));
}

void sinew_server_stop_watching(sinew_server *server) {
    for (size_t i = 0; i < server->watched.count; i++)
        sinew_scene_source_close(server->watched.items[i]);
    sinew_list_free(&server->watched);
}

void sinew_server_stop(sinew_server *server) {
    sinew_server_stop_watching(server);

    /* Rooms go first, so that every call under way is answered before its connection closes. */
    sinew_runtime *runtime = server->runtime;
    server->runtime = NULL;
    if (server->cluster)
        server->cluster->stop(server->cluster);
    sinew_rooms_close_all(server);
    if (runtime)
        sinew_runtime_stop(runtime);
    sinew_takes_stop(server);
    sinew_keeper_stop(server->keeper);
    sinew_clients_resume(server);
    sinew_access_stop(server);
    uv_close((uv_handle_t *)&server->next_turn, NULL);
    uv_close((uv_handle_t *)&server->lull.turn_end, NULL);
    uv_close((uv_handle_t *)&server->checkup.timer, NULL);
    if (server->listener)
        sinew_listener_close(server->listener);
    server->listener = NULL;
}

void sinew_server_free(sinew_server *server) {
    for (size_t i = 0; i < server->pages.count; i++)
        sinew_blob_release(server->pages.items[i]);
    sinew_list_free(&server->pages);
    sinew_list_free(&server->topics);
    sinew_list_free(&server->clients);
    sinew_list_free(&server->rooms);
    sinew_map_free(&server->room_names);
    sinew_keeper_free(server->keeper);
    if (server->cluster)
        server->cluster->free(server->cluster);
    sinew_rigs_free(&server->rigs);
}

bool sinew_server_is_running(const sinew_server *server, sinew_error *err) {
    return server->runtime || sinew_fail(err, SINEW_ERROR_BAD_STATE, "the server is stopping");
}

bool sinew_server_admit(const sinew_server *server, const sinew_method *method, sinew_error *err) {
    if (!sinew_shutdown_admit(server, method, err))
        return false;
    return server->cluster ? server->cluster->admit(server->cluster, method, err)
                           : sinew_keeper_admit(server->keeper, method, err);
}

uint32_t sinew_server_take_topic_id(sinew_server *server) {
    return server->cluster ? server->cluster->take_topic_id(server->cluster) : ++server->last_topic;
}
