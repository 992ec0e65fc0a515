/* What the operator hears of a call that failed. */
#pragma once

#include "server/api/exchange.h"

/* Counts it, and logs it: as an error if the fault is the server's, and otherwise only for debugging. */
void sinew_call_log_failure(const sinew_call *call, const sinew_error *err);
