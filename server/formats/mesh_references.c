#include "server/formats/mesh_references.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"
#include "server/formats/file.h"
#include "server/formats/glb.h"
#include "server/formats/path.h"
#include "server/formats/xml.h"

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

/* A header, a count, and that many triangles. */
static bool is_binary_stl(const sinew_buffer *bytes) {
    enum {
        HEADER = 80,
        TRIANGLE = 50
    };
    uint32_t count = 0;
    if (bytes->size >= HEADER + sizeof count)
        memcpy(&count, bytes->data + HEADER, sizeof count);
    return count > 0 && bytes->size == HEADER + sizeof count + (size_t)count * TRIANGLE;
}

static bool has_obj_vertex(const char *text) {
    for (; *(text += strspn(text, BLANKS)); text += strcspn(text, "\r\n")) {
        size_t gap = *text == 'v' ? strspn(text + 1, " \t") : 0;
        if (gap > 0 && strspn(text + 1 + gap, "+-.0123456789") > 0)
            return true;
    }
    return false;
}

static const char *extension_for_text(const char *text) {
    text += strspn(text, BLANKS);
    if (*text == '<')
        return strstr(text, "<COLLADA") ? ".dae" : "";
    if (strncasecmp(text, "solid", strlen("solid")) == 0 && strcasestr(text, "facet"))
        return ".stl";
    return has_obj_vertex(text) ? ".obj" : "";
}

const sinew_mesh_kind *sinew_mesh_kind_in(const sinew_buffer *bytes) {
    const size_t telling_size = 16 << 10;
    if (sinew_starts_with(bytes->data, bytes->size, SINEW_GLB_MAGIC))
        return sinew_mesh_kind_of(".glb");
    if (is_binary_stl(bytes))
        return sinew_mesh_kind_of(".stl");
    sinew_buffer head = {0};
    sinew_error cut_within_a_character;
    sinew_file_decode_text(bytes->data, bytes->size < telling_size ? bytes->size : telling_size, &head,
                           &cut_within_a_character);
    const sinew_mesh_kind *kind = head.data ? sinew_mesh_kind_of(extension_for_text(head.data)) : NULL;
    sinew_buffer_free(&head);
    return kind;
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

static void add_map(const finds *f, const char *rest) {
    const char *path = after_options(rest);
    add_path(f, path, strcspn(path, "\r\n"));
}

/* A line may name several, and a name may hold spaces. */
static void add_libraries(const finds *f, const char *rest) {
    const ptrdiff_t tail = sizeof ".mtl" - 1;
    const char *end = rest + strcspn(rest, "\r\n");
    for (const char *at = rest; at <= end; at++) {
        if (at - rest > tail && strchr(BLANKS, *at) && strncasecmp(at - tail, ".mtl", (size_t)tail) == 0) {
            add_path(f, rest, (size_t)(at - rest));
            rest = at + strspn(at, " \t");
        }
    }
}

/* Gives `add` the rest of each line that starts with one of `words`. */
static void scan_lines(const finds *f, const char *text, const char *const *words,
                       void (*add)(const finds *f, const char *rest)) {
    for (; *(text += strspn(text, BLANKS)); text += strcspn(text, "\r\n")) {
        for (const char *const *word = words; *word; word++) {
            if (strncasecmp(text, *word, strlen(*word)) == 0)
                add(f, after_word(text));
        }
    }
}

/* As the value of an attribute, so that the XML reader undoes its entities. */
static void add_xml_text(const finds *f, const char *start, size_t length) {
    if (length >= PATH_MAX || !memchr(start, '&', length)) {
        add_path(f, start, length);
        return;
    }
    sinew_buffer element = {0};
    sinew_arena arena = {0};
    sinew_error malformed;
    char quote = memchr(start, '"', length) ? '\'' : '"';
    sinew_buffer_printf(&element, "<a b=%c%.*s%c/>", quote, (int)length, start, quote);
    const char *path = sinew_xml_attribute(sinew_xml_parse(element.data, element.size, &arena, &malformed), "b");
    if (path)
        add_path(f, path, strlen(path));
    sinew_arena_free(&arena);
    sinew_buffer_free(&element);
}

static void scan_collada(const finds *f, const char *text, const char *tag) {
    for (size_t looks = 0; looks < 2 * f->most && (text = strstr(text, tag)); looks++) {
        text += strlen(tag);
        text += strspn(text, BLANKS);
        add_xml_text(f, text, strcspn(text, "<"));
    }
}

void sinew_mesh_references(const sinew_mesh_kind *kind, const sinew_buffer *bytes, size_t most, sinew_arena *arena,
                           sinew_list *paths) {
    const finds f = {most, arena, paths};
    bool is_obj = strcmp(kind->extension, "obj") == 0;
    bool is_mtl = strcmp(kind->extension, "mtl") == 0;
    bool is_dae = strcmp(kind->extension, "dae") == 0;
    sinew_buffer text = {0};
    sinew_error names_nothing;
    bool is_text =
        (is_obj || is_mtl || is_dae) && sinew_file_decode_text(bytes->data, bytes->size, &text, &names_nothing);
    if (is_text && is_obj)
        scan_lines(&f, text.data, (const char *const[]){"mtllib", NULL}, add_libraries);
    if (is_text && is_mtl)
        scan_lines(&f, text.data, (const char *const[]){"map_", "bump", "norm", "disp", NULL}, add_map);
    if (is_text && is_dae) {
        scan_collada(&f, text.data, "<init_from>");
        scan_collada(&f, text.data, "<ref>");
    }
    sinew_buffer_free(&text);
}
