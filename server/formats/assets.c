#include "server/formats/assets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/formats/path.h"

bool sinew_assets_add(sinew_assets *assets, const char *folder, sinew_error *err) {
    char *real = realpath(folder, NULL);
    struct stat status;
    if (real && stat(real, &status) == 0 && S_ISDIR(status.st_mode)) {
        sinew_list_add(&assets->folders, real);
        return true;
    }
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "%s", real ? "it is not a folder" : strerror(errno));
    free(real);
    return sinew_fail_in(err, "asset folder \"%s\"", folder);
}

void sinew_assets_free(sinew_assets *assets) {
    sinew_list_free_all(&assets->folders);
}

bool sinew_assets_contain(const sinew_assets *assets, const char *real_path) {
    for (size_t i = 0; assets && i < assets->folders.count; i++)
        if (sinew_path_is_under(real_path, assets->folders.items[i]))
            return true;
    return false;
}

char *sinew_assets_find(const sinew_assets *assets, const char *path, sinew_error *err) {
    bool outside = assets->folders.count == 0;
    for (size_t i = 0; i < assets->folders.count; i++) {
        char *real = sinew_path_resolve(assets->folders.items[i], path);
        if (real && !sinew_assets_contain(assets, real))
            outside = true;
        else if (real && access(real, F_OK) == 0)
            return real;
        free(real);
    }
    if (outside)
        sinew_error_set(err, SINEW_ERROR_FORBIDDEN, "it is outside the asset folders, which --assets adds to");
    else
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no such file in the asset folders");
    sinew_error_prefix(err, "path \"%s\"", path);
    return NULL;
}
