#include "server/formats/mesh_references.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "server/formats/path.h"

/* A browser would run scripts in what is served as XML, so no mesh is served as what it is. */
#define BYTES "application/octet-stream"
#define BLANKS " \t\r\n"

static const sinew_mesh_kind kinds[] = {
    {"stl", BYTES, true},   {"dae", BYTES, true}, {"obj", BYTES, true},  {"glb", BYTES, true},
    {"mtl", BYTES},         {"png", "image/png"}, {"jpg", "image/jpeg"}, {"jpeg", "image/jpeg"},
    {"webp", "image/webp"}, {"bmp", "image/bmp"}, {"tga", BYTES},
};

const sinew_mesh_kind *sinew_mesh_kind_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < SINEW_COUNT(kinds); i++) {
        if (strcasecmp(dot + 1, kinds[i].extension) == 0)
            return &kinds[i];
    }
    return NULL;
}

typedef struct finds {
    size_t most;
    sinew_arena *arena;
    sinew_list *paths;
} finds;

static void add_path(const finds *f, const char *start, size_t length) {
    while (length > 0 && strchr(BLANKS, start[length - 1]))
        length--;
    if (length >= PATH_MAX || f->paths->count >= f->most)
        return;
    char *text = strndup(start, length);
    sinew_buffer path = {0};
    sinew_path_decode_percents(text ? text : "", &path);
    sinew_path_use_slashes(path.data);
    const sinew_mesh_kind *kind = sinew_mesh_kind_of(path.data);
    if (kind && !kind->is_mesh && path.data[0] != '/' && !strchr(path.data, ':'))
        sinew_list_add(f->paths, sinew_arena_printf(f->arena, "%s", path.data));
    sinew_buffer_free(&path);
    free(text);
}

static const char *after_word(const char *text) {
    text += strcspn(text, BLANKS);
    return text + strspn(text, " \t");
}

/* A map's options are flags with numbers or switches after them. The rest of the line is its file, spaces and all. */
static const char *after_options(const char *text) {
    for (;;) {
        size_t length = strcspn(text, BLANKS);
        bool is_switch = strncmp(text, "on ", 3) == 0 || strncmp(text, "off ", 4) == 0;
        if (length == 0 || !(*text == '-' || is_switch || strspn(text, "0123456789.") == length))
            return text;
        text = after_word(text);
    }
}

/* Finds the lines that start with one of `words`. */
static void scan_lines(const finds *f, const char *text, const char *const *words) {
    for (; *(text += strspn(text, BLANKS)); text += strcspn(text, "\r\n")) {
        for (const char *const *word = words; *word; word++) {
            if (strncasecmp(text, *word, strlen(*word)) == 0) {
                const char *path = after_options(after_word(text));
                add_path(f, path, strcspn(path, "\r\n"));
            }
        }
    }
}

static void scan_collada(const finds *f, const char *text, const char *tag) {
    while ((text = strstr(text, tag))) {
        text += strlen(tag);
        text += strspn(text, BLANKS);
        add_path(f, text, strcspn(text, "<"));
    }
}

void sinew_mesh_references(const sinew_mesh_kind *kind, const sinew_buffer *bytes, size_t most, sinew_arena *arena,
                           sinew_list *paths) {
    const finds f = {most, arena, paths};
    const char *text = bytes->data + (strncmp(bytes->data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    if (strcmp(kind->extension, "obj") == 0)
        scan_lines(&f, text, (const char *const[]){"mtllib", NULL});
    if (strcmp(kind->extension, "mtl") == 0)
        scan_lines(&f, text, (const char *const[]){"map_", "bump", "norm", "disp", NULL});
    if (strcmp(kind->extension, "dae") == 0) {
        scan_collada(&f, text, "<init_from>");
        scan_collada(&f, text, "<ref>");
    }
}
