/* Notes how files were when they were about to be read, to tell later whether any has changed. Zeroed, it has none. */
#pragma once

#include "server/base/list.h"
#include "server/base/map.h"

typedef struct sinew_stamps {
    sinew_list files; /* owned */
    sinew_map paths;  /* to the same */
} sinew_stamps;

/* Takes NULL, and a file that is not there, which has changed once it is. */
void sinew_stamps_add(sinew_stamps *stamps, const char *path);

/* Whether `path` leads to one of the files, by whatever name. */
bool sinew_stamps_have(const sinew_stamps *stamps, const char *path);

/* Looks at every file again, which blocks. Returns whether any has changed since the last look. */
bool sinew_stamps_refresh(sinew_stamps *stamps);

void sinew_stamps_free(sinew_stamps *stamps);
