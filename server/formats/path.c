#include "server/formats/path.h"

#include <ctype.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/buffer.h"
#include "protocol/memory.h"

enum {
    MAX_LINKS = 40 /* as Linux has it */
};

typedef struct walk {
    char done[PATH_MAX]; /* resolved; empty for the root */
    char left[PATH_MAX];
    const char *next; /* into `left` */
    int links;
} walk;

static void go_up(walk *w) {
    char *slash = strrchr(w->done, '/');
    if (slash)
        *slash = '\0';
}

/* If the last name walked is a symbolic link, puts its target in front of what is left. */
static bool follow_link(walk *w) {
    char target[PATH_MAX];
    ssize_t length = readlink(w->done, target, sizeof target);
    if (length <= 0)
        return true;
    size_t rest = strlen(w->next) + 1;
    if (++w->links > MAX_LINKS || (size_t)length + rest > sizeof w->left)
        return false;
    memmove(w->left + length, w->next, rest);
    memcpy(w->left, target, (size_t)length);
    w->next = w->left;
    if (target[0] == '/')
        w->done[0] = '\0';
    else
        go_up(w);
    return true;
}

static bool take_name(walk *w) {
    const char *name = w->next + strspn(w->next, "/");
    size_t length = strcspn(name, "/");
    w->next = name + length;
    if (length <= 2 && strspn(name, ".") == length) {
        if (length == 2)
            go_up(w);
        return true;
    }
    size_t used = strlen(w->done);
    size_t room = sizeof w->done - used;
    return (size_t)snprintf(w->done + used, room, "/%.*s", (int)length, name) < room && follow_link(w);
}

char *sinew_path_resolve(const char *base, const char *path) {
    walk w = {0};
    if ((size_t)snprintf(w.left, sizeof w.left, "%s/%s", path[0] == '/' ? "" : base, path) >= sizeof w.left)
        return NULL;
    w.next = w.left;
    while (*w.next)
        if (!take_name(&w))
            return NULL;
    return sinew_copy_text(w.done[0] ? w.done : "/");
}

bool sinew_path_is_under(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

char *sinew_path_from(const char *folder, const char *path) {
    sinew_buffer way = {0};
    char *shared = sinew_copy_text(strcmp(folder, "/") == 0 ? "" : folder);
    while (!sinew_path_is_under(path, shared)) {
        *strrchr(shared, '/') = '\0';
        sinew_buffer_add_text(&way, "../");
    }
    const char *rest = path + strlen(shared);
    sinew_buffer_add_text(&way, rest + strspn(rest, "/"));
    free(shared);
    return way.data;
}

char *sinew_path_folder(const char *path) {
    char *copy = sinew_copy_text(path);
    char *folder = realpath(dirname(copy), NULL);
    free(copy);
    return folder;
}

void sinew_path_use_slashes(char *path) {
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
}

void sinew_path_decode_percents(const char *text, sinew_buffer *out) {
    for (;;) {
        size_t plain = strcspn(text, "%");
        sinew_buffer_add(out, text, plain);
        text += plain;
        if (!*text)
            return;
        char byte = *text++;
        if (isxdigit((unsigned char)text[0]) && isxdigit((unsigned char)text[1])) {
            byte = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
            text += 2;
        }
        sinew_buffer_add(out, &byte, 1);
    }
}
