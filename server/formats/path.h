/* Where a path really leads. */
#pragma once

#include "protocol/buffer.h"

/* The absolute form of `path`, taken from the real folder `base` if relative, with no `.`, `..` or symbolic link left.
 * Unlike realpath() it needs no file to be there, so a refusal tells nothing about files out of bounds. For the caller
 * to free; NULL if it is too long or its links form a loop. */
char *sinew_path_resolve(const char *base, const char *path);

/* Whether `path` is `folder` or lies under it. Both are resolved. */
bool sinew_path_is_under(const char *path, const char *folder);

/* The relative path that leads from `folder` to the file `path`. Both are resolved. For the caller to free. */
char *sinew_path_from(const char *folder, const char *path);

/* The real path of the folder that holds `path`, for the caller to free; or NULL. */
char *sinew_path_folder(const char *path);

/* Turns each `\`, as Windows writes them, into `/`. */
void sinew_path_use_slashes(char *path);

/* Adds `text` to `out` with its escapes undone. A % that starts none stands for itself, as exporters do not always
 * encode file names. */
void sinew_path_decode_percents(const char *text, sinew_buffer *out);
