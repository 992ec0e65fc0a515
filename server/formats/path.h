/* Where a path really leads. */
#pragma once

#include <stdbool.h>

/* The absolute form of `path`, taken from the real folder `base` if relative, with no `.`, `..` or symbolic link left.
 * Unlike realpath() it needs no file to be there, so a refusal tells nothing about files out of bounds. For the caller
 * to free; NULL if it is too long or its links form a loop. */
char *sinew_path_resolve(const char *base, const char *path);

/* Whether `path` is `folder` or lies under it. Both are resolved. */
bool sinew_path_is_under(const char *path, const char *folder);
