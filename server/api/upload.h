/* A model that a client sends over HTTP. It takes the way of any call: to the pool, and then to a room. */
#pragma once

#include "server/api/exchange.h"

/* An upload as the one call of an exchange, which takes it. */
void sinew_upload_begin(sinew_exchange *exchange, sinew_upload *upload);

/* Starts that call. */
bool sinew_upload_start(sinew_call *call, sinew_error *err);

/* Settles its answer, by what its room said unless `err` is set. A later error may still overrule a success. */
void sinew_upload_finish(sinew_call *call, const cJSON *result, const sinew_error *err);

/* Sends that, and frees what it held. */
void sinew_upload_end(sinew_exchange *exchange);
