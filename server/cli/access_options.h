/* The options of `sinew serve` that say who may connect. */
#pragma once

#include "server/api/access.h"
#include "server/cli/command.h"

/* Fills the zeroed `access`, which the caller frees whatever the result. Returns an exit status. */
int sinew_access_from_options(const sinew_arguments *arguments, sinew_access *access);
