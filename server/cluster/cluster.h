/* Makes a server a node of a cluster on NATS. The server stops and frees that, whatever the results of these. */
#pragma once

#include "server/api/server.h"
#include "server/cluster/settings.h"

/* For a server that has just started with `joins_cluster`. Blocks until it has the cluster's rooms and rigs. */
bool sinew_cluster_join(sinew_server *server, const sinew_cluster_settings *settings, sinew_error *err);

/* Once the server has added its own: runs the loop until it holds a lease and every node has those, or it is stopping.
 */
bool sinew_cluster_settle(sinew_server *server, sinew_error *err);
