/* A counter that all nodes share, from which each gets its number and its blocks of topic ids. All of these block. */
#pragma once

#include "server/cluster/shelf.h"

/* `born` tells this cluster from one of the same name that was begun on a broker which had lost its data. The first
 * call takes it as 0 and sets it. Later ones fail if it differs. The number is taken from above the one that is given.
 */
bool sinew_numbers_take(const sinew_shelf *bucket, uint64_t *born, uint32_t *number, sinew_error *err);
bool sinew_numbers_check(const sinew_shelf *bucket, uint64_t born, sinew_error *err);
