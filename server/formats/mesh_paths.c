#include "server/formats/mesh_paths.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/formats/path.h"

enum {
    MOST_FOLDERS_UP = 4 /* from the robot's own, in search of its package */
};

typedef struct search {
    const sinew_origin *origin;
    char *found;
    bool was_inside; /* some place that was tried may be read */
} search;

static void try_path(search *s, const char *folder, const char *path) {
    char *real = s->found ? NULL : sinew_path_resolve(folder, path);
    if (real && sinew_origin_contains(s->origin, real)) {
        s->was_inside = true;
        if (access(real, F_OK) == 0) {
            s->found = real;
            return;
        }
    }
    free(real);
}

/* Tries the robot's folder, those above it, and the asset folders; with a `package`, only those of that name. */
static void try_everywhere(search *s, const char *path, const char *package) {
    const sinew_assets *assets = s->origin->assets;
    char *folder = sinew_copy_text(s->origin->folder);
    for (int up = 0; up <= MOST_FOLDERS_UP && *folder; up++) {
        char *slash = strrchr(folder, '/');
        if (!package || strcmp(slash + 1, package) == 0)
            try_path(s, folder, path);
        *slash = '\0';
    }
    free(folder);
    for (size_t i = 0; assets && i < assets->folders.count; i++) {
        const char *asset_folder = assets->folders.items[i];
        if (!package || strcmp(strrchr(asset_folder, '/') + 1, package) == 0)
            try_path(s, asset_folder, path);
    }
}

/* `path` starts with the package's name, and is cut after it. */
static void try_package(search *s, char *path) {
    path += strspn(path, "/");
    try_everywhere(s, path, NULL);
    char *rest = strchr(path, '/');
    if (!rest)
        return;
    *rest++ = '\0';
    try_everywhere(s, rest, path);
    /* A package is often unpacked under another name. */
    try_everywhere(s, rest, NULL);
}

static char *conclude(const search *s, sinew_error *err) {
    if (s->found)
        return s->found;
    if (s->was_inside)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND,
                        "it is not in the robot's folder or an asset folder, which --assets adds");
    else
        sinew_error_set(err, SINEW_ERROR_FORBIDDEN,
                        "it is outside the robot's folder and the asset folders, which --assets adds to");
    return NULL;
}

static bool has_scheme(const char *uri, const char *scheme) {
    return strncasecmp(uri, scheme, strlen(scheme)) == 0;
}

char *sinew_mesh_locate(const sinew_origin *origin, const char *filename, sinew_error *err) {
    const char *mark = strstr(filename, "://");
    bool in_package = has_scheme(filename, "package://") || has_scheme(filename, "model://");
    if (!origin->folder || (mark && !in_package && !has_scheme(filename, "file://"))) {
        sinew_error_set(err, SINEW_ERROR_FORBIDDEN, "%s",
                        origin->folder ? "nothing is downloaded; use package://, file:// or a path"
                                       : "a model that is not in a folder can refer to no other file");
        return NULL;
    }
    sinew_buffer path = {0};
    if (mark)
        sinew_path_decode_percents(mark + strlen("://"), &path);
    else
        sinew_buffer_add_text(&path, filename);
    sinew_path_use_slashes(path.data);
    search s = {origin};
    if (in_package)
        try_package(&s, path.data);
    else
        try_everywhere(&s, path.data, NULL);
    sinew_buffer_free(&path);
    return conclude(&s, err);
}

char *sinew_mesh_locate_beside(const sinew_origin *origin, const char *folder, const char *path, sinew_error *err) {
    search s = {origin};
    try_path(&s, folder, path);
    return conclude(&s, err);
}
