/* The daemon: what the loop's thread knows. It parses and routes calls, and holds links to rooms, never the rooms. */
#pragma once

#include "server/api/access.h"
#include "server/api/cluster_hooks.h"
#include "server/api/health.h"
#include "server/api/lull.h"
#include "server/api/rigs.h"
#include "server/api/shutdown.h"
#include "server/api/takes.h"
#include "server/formats/assets.h"
#include "server/net/listener.h"
#include "server/runtime/runtime.h"

/* What these point to must outlive the server. */
typedef struct sinew_server_settings {
    sinew_listen_settings listen;
    const sinew_assets *assets;
    int threads;                                              /* that may share a room's tick */
    const char *state_folder;                                 /* or NULL */
    sinew_access *access;                                     /* or NULL, for no tokens */
    const char *takes_folder;                                 /* or NULL, to keep none */
    sinew_screening *screening;                               /* of a take, for the room "main" to show; or NULL */
    sinew_interpreter (*open_bridge)(sinew_rig_finder *rigs); /* or NULL */
    bool has_files;     /* the rooms start from the operator's files, and not from the built-in scenes */
    bool joins_cluster; /* its rooms are to come from there, so it starts with none and keeps none on disk */
} sinew_server_settings;

typedef struct sinew_server {
    uv_loop_t *loop;
    const sinew_assets *assets;
    sinew_access *access;
    sinew_listener *listener;
    sinew_runtime *runtime;       /* NULL once the server is stopping */
    struct sinew_keeper *keeper;  /* NULL without a state folder */
    sinew_cluster_hooks *cluster; /* NULL unless it is in one */
    bool is_joining;
    sinew_rigs rigs;
    sinew_rig_finder rig_finder; /* of those, for the bridge */
    sinew_list rooms;            /* of sinew_room_handle, owned, oldest first */
    sinew_map room_names;        /* to the same */
    uint64_t rooms_revision;     /* grows when one comes, goes, changes, or is given a rig */
    sinew_list clients;          /* of sinew_client */
    sinew_list topics;           /* of sinew_topic, owned, by rising id */
    sinew_list watched;          /* of sinew_scene_source, owned */
    sinew_list pages;            /* of sinew_blob: the viewer's files, and the schema of scenes */
    sinew_list yielded;          /* of sinew_client: those that go on in the loop's next turn */
    sinew_upload_quota uploads;
    sinew_takes takes;
    sinew_lull lull;
    sinew_checkup checkup;
    sinew_shutdown shutdown;
    uv_idle_t next_turn;
    uint64_t last_client;
    uint32_t last_topic;
} sinew_server;

/* Listens, and opens the room "main" unless it is to join a cluster. Whether or not it succeeds, stop the server, run
 * the loop until it ends, and then free the server. */
bool sinew_server_start(sinew_server *server, uv_loop_t *loop, const sinew_server_settings *settings, sinew_error *err);
void sinew_server_stop(sinew_server *server);
void sinew_server_free(sinew_server *server);

/* No file is loaded again from then on. */
void sinew_server_stop_watching(sinew_server *server);

/* Fails once it is stopping. */
bool sinew_server_is_running(const sinew_server *server, sinew_error *err);

/* Refuses a change while the server stops, and a durable one that could not be stored. */
bool sinew_server_admit(const sinew_server *server, const sinew_method *method, sinew_error *err);

uint32_t sinew_server_take_topic_id(sinew_server *server);
