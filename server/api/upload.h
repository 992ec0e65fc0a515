/* A model that a client sends over HTTP. It takes the way of any call: to the pool, and then to a room. */
#pragma once

#include "server/api/exchange.h"

/* How the path starts, in an exported scene, of a rig that came so and has no file. Its hash follows. */
#define SINEW_UPLOADED "upload:"

/* An upload as the one call of an exchange, which takes it. */
void sinew_upload_begin(sinew_exchange *exchange, sinew_upload *upload);

/* Starts that call. */
bool sinew_upload_start(sinew_call *call, sinew_error *err);

/* Answers it, with what its room said unless `err` is set, and frees what it held. */
void sinew_upload_finish(sinew_call *call, const cJSON *result, const sinew_error *err);
