/* The folder in which a server keeps its takes, and the count of what they use. All but the first two functions block,
 * and may run on any thread. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "protocol/buffer.h"
#include "server/base/list.h"

typedef struct sinew_take_folder {
    const char *path;     /* it is made with the first take */
    _Atomic int64_t used; /* bytes; counted anew whenever a take starts */
} sinew_take_folder;

/* Whether it can be a take's name, which leads out of no folder. */
bool sinew_take_name_is_sound(const char *name);

/* The caller frees it. */
char *sinew_take_folder_path_of(const sinew_take_folder *folder, const char *name);

/* Adds the names of its takes, in order, for the caller to free. */
bool sinew_take_folder_list(const sinew_take_folder *folder, sinew_list *names, sinew_error *err);

/* The descriptor of a new file, or -1. */
int sinew_take_folder_create(sinew_take_folder *folder, const char *path, sinew_error *err);

/* Whether the takes may grow by that much. */
bool sinew_take_folder_has_room(const sinew_take_folder *folder, size_t size, sinew_error *err);

bool sinew_take_folder_append(sinew_take_folder *folder, int file, const sinew_buffer *bytes, sinew_error *err);

/* Has the file and its name outlast a loss of power. */
bool sinew_take_folder_sync(const sinew_take_folder *folder, int file, sinew_error *err);

/* A file that is not there is no error. */
bool sinew_take_folder_delete(sinew_take_folder *folder, const char *path, sinew_error *err);
