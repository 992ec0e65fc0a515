#include "server/formats/stamps.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "protocol/memory.h"

typedef struct stamp {
    char *path;
    struct stat status; /* zeroed if there is no file */
} stamp;

static struct stat look_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Editors that save by renaming change the inode, and tools that keep the time of writing change that of the status. */
static bool same_status(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size && same_time(a->st_mtim, b->st_mtim) &&
           same_time(a->st_ctim, b->st_ctim);
}

void sinew_stamps_add(sinew_stamps *stamps, const char *path) {
    if (!stamps || sinew_map_get(&stamps->paths, path))
        return;
    stamp *file = sinew_alloc(1, sizeof *file);
    *file = (stamp){sinew_copy_text(path), look_at(path)};
    sinew_list_add(&stamps->files, file);
    sinew_map_put(&stamps->paths, file->path, file);
}

bool sinew_stamps_have(const sinew_stamps *stamps, const char *path) {
    struct stat wanted = look_at(path);
    for (size_t i = 0; i < stamps->files.count && wanted.st_ino != 0; i++) {
        const struct stat *known = &((const stamp *)stamps->files.items[i])->status;
        if (known->st_ino == wanted.st_ino && known->st_dev == wanted.st_dev)
            return true;
    }
    return false;
}

bool sinew_stamps_refresh(sinew_stamps *stamps) {
    bool changed = false;
    for (size_t i = 0; i < stamps->files.count; i++) {
        stamp *file = stamps->files.items[i];
        struct stat now = look_at(file->path);
        changed = changed || !same_status(&file->status, &now);
        file->status = now;
    }
    return changed;
}

void sinew_stamps_free(sinew_stamps *stamps) {
    for (size_t i = 0; i < stamps->files.count; i++) {
        free(((stamp *)stamps->files.items[i])->path);
        free(stamps->files.items[i]);
    }
    sinew_list_free(&stamps->files);
    sinew_map_free(&stamps->paths);
}
