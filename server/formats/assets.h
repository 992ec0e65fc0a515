/* The folders that files may be read from. No path, symbolic link or URI inside a model leads out of them. */
#pragma once

#include "protocol/error.h"
#include "server/formats/stamps.h"

/* A zeroed set is empty. Once filled it is only read, from any thread. */
typedef struct sinew_assets {
    sinew_list folders;   /* of real paths, owned */
    sinew_stamps *stamps; /* in one loader's own copy of the set: notes each file that is read; else NULL */
} sinew_assets;

bool sinew_assets_add(sinew_assets *assets, const char *folder, sinew_error *err);
void sinew_assets_free(sinew_assets *assets);

/* The real path of `path` in the first folder that has it, for the caller to free. An absolute path must lie in one of
 * them. NULL with SINEW_ERROR_FORBIDDEN if it leads outside, whether or not a file is there; else
 * SINEW_ERROR_NOT_FOUND. */
char *sinew_assets_find(const sinew_assets *assets, const char *path, sinew_error *err);

/* Whether a real path lies in one of the folders. A NULL set has none. */
bool sinew_assets_contain(const sinew_assets *assets, const char *real_path);
