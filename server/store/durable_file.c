#include "server/store/durable_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/memory.h"

/* A new folder outlasts a power cut only once the one that lists it has been synced. */
static bool make_folder(const char *path) {
    if (mkdir(path, 0700) != 0)
        return errno == EEXIST;
    sinew_buffer above = {0};
    sinew_buffer_printf(&above, "%s/..", path);
    int folder = open(above.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    sinew_buffer_free(&above);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

bool sinew_make_folders(const char *path) {
    char *part = sinew_copy_text(path);
    bool made = true;
    for (char *slash = part; made && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = make_folder(part);
        *slash = '/';
    }
    free(part);
    return made && make_folder(path);
}

bool sinew_write_at(int file, const void *bytes, size_t size, off_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, (const char *)bytes + done, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool sinew_replace_file(int folder, const char *name, const sinew_buffer *bytes) {
    char draft[NAME_MAX + 1];
    snprintf(draft, sizeof draft, "%s" SINEW_DRAFT_SUFFIX, name);
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool replaced = sinew_write_at(file, bytes->data, bytes->size, 0) && fsync(file) == 0 &&
                    renameat(folder, draft, folder, name) == 0 && fsync(folder) == 0;
    int cause = errno;
    close(file);
    if (!replaced)
        unlinkat(folder, draft, 0);
    errno = cause;
    return replaced;
}
