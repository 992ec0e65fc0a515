/* Taking one change out of a JSON object that may have changed in other ways since.
 *
 * A member is taken back whole, unless it is an array of records: objects that start with a member that names them.
 * Those are taken back one by one, and keep their order. */
#pragma once

#include "protocol/json.h"

/* Deletes the members that two objects have the same. Returns whether any is left. */
bool sinew_json_keep_differences(cJSON *before, cJSON *after);

/* Takes the change from `before` to `after` out of the object `current`. */
void sinew_json_revert(cJSON *current, const cJSON *before, const cJSON *after);
