/* The `clips` of rig.load: other files, whose clips become the rig's own. */
#pragma once

#include "server/anim/borrowing.h"
#include "server/formats/assets.h"

enum {
    SINEW_MAX_CLIP_FILES = 1000
};

/* The row of the list's items. */
extern const sinew_param sinew_clip_file_item;

/* Gives the real path of a file, for the caller to free. Zeroed, it looks in the asset folders. */
typedef struct sinew_file_finder {
    char *(*find)(void *user, const char *path, sinew_error *err);
    void *user;
} sinew_file_finder;

/* For paths that the operator gave, which may lead anywhere. */
sinew_file_finder sinew_trusting_finder(void);

typedef struct sinew_clip_files {
    int count;
    sinew_borrowing *borrowings; /* each holds its rig */
    cJSON *origin;               /* the list as a scene file would have it, or NULL if it is empty */
} sinew_clip_files;

/* Loads each file of `list`, which may be NULL. It blocks. Free `files` whatever the result. */
bool sinew_clip_files_load(sinew_clip_files *files, const cJSON *list, sinew_file_finder finder,
                           const sinew_assets *assets, sinew_error *err);
void sinew_clip_files_free(sinew_clip_files *files);
