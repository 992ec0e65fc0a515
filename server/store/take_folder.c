#include "server/store/take_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/store/take_format.h"

/* Bytes that are kept for a take's last record, which is written whatever the limit. */
static const size_t last_record = SINEW_RECORD_HEAD_SIZE + sizeof(sinew_take_summary);

static bool fail(sinew_error *err, const char *what, const sinew_take_folder *folder) {
    return sinew_fail(err, SINEW_ERROR_INTERNAL, "cannot %s in %s: %s", what, folder->path, strerror(errno));
}

bool sinew_take_name_is_sound(const char *name) {
    return name[0] != '\0' && name[0] != '.' && !strchr(name, '/');
}

char *sinew_take_folder_path_of(const sinew_take_folder *folder, const char *name) {
    sinew_buffer path = {0};
    sinew_buffer_printf(&path, "%s/%s" SINEW_TAKE_EXTENSION, folder->path, name);
    return path.data;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool sinew_take_folder_list(const sinew_take_folder *folder, sinew_list *names, sinew_error *err) {
    DIR *entries = opendir(folder->path);
    if (!entries)
        return errno == ENOENT || fail(err, "list the takes", folder);
    for (const struct dirent *entry = NULL; (entry = readdir(entries));) {
        const char *dot = strrchr(entry->d_name, '.');
        if (!dot || strcmp(dot, SINEW_TAKE_EXTENSION) != 0 || !sinew_take_name_is_sound(entry->d_name))
            continue;
        char *name = sinew_copy_text(entry->d_name);
        name[dot - entry->d_name] = '\0';
        sinew_list_add(names, name);
    }
    closedir(entries);
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return true;
}

static int64_t size_of(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_size : 0;
}

/* People copy takes in and delete them by hand. */
static bool count_use(sinew_take_folder *folder, sinew_error *err) {
    sinew_list names = {0};
    if (!sinew_take_folder_list(folder, &names, err))
        return false;
    int64_t used = 0;
    for (size_t i = 0; i < names.count; i++) {
        char *path = sinew_take_folder_path_of(folder, names.items[i]);
        used += size_of(path);
        free(path);
    }
    sinew_list_free_all(&names);
    folder->used = used;
    return true;
}

/* One that cannot be made shows when the file is opened. */
static void make_folders(const char *path) {
    char *part = sinew_copy_text(path);
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(part, 0777);
        *slash = '/';
    }
    free(part);
}

int sinew_take_folder_create(sinew_take_folder *folder, const char *path, sinew_error *err) {
    make_folders(path);
    if (!count_use(folder, err))
        return -1;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        fail(err, "make a file", folder);
    return file;
}

bool sinew_take_folder_has_room(const sinew_take_folder *folder, size_t size, sinew_error *err) {
    return folder->used + (int64_t)(size + last_record) <= sinew_limit_value(SINEW_LIMIT_TAKES) ||
           sinew_fail_limit(err, SINEW_LIMIT_TAKES, "the takes would pass their limit of",
                            "in all; record.discard makes room");
}

bool sinew_take_folder_append(sinew_take_folder *folder, int file, const sinew_buffer *bytes, sinew_error *err) {
    for (size_t done = 0; done < bytes->size;) {
        ssize_t written = write(file, bytes->data + done, bytes->size - done);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return fail(err, "write the take", folder);
        done += (size_t)written;
        folder->used += written;
    }
    return true;
}

bool sinew_take_folder_sync(const sinew_take_folder *folder, int file, sinew_error *err) {
    if (fsync(file) != 0)
        return fail(err, "write the take", folder);
    int entries = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (entries >= 0) {
        fsync(entries);
        close(entries);
    }
    return true;
}

bool sinew_take_folder_delete(sinew_take_folder *folder, const char *path, sinew_error *err) {
    int64_t size = size_of(path);
    if (unlink(path) != 0)
        return errno == ENOENT || fail(err, "delete the take", folder);
    folder->used -= size;
    return true;
}
