/* assimp misreads comments and a material with a space in its name, and passes over a file that is cut off. */
#include "server/formats/convert_smd.h"

#include <ctype.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/rig_source.h"
#include "server/formats/file.h"

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_comment(sinew_span line) {
    return line.data[0] == '#' || line.data[0] == ';' || sinew_starts_with(line.data, line.size, "//");
}

/* Takes the next line that says something, with no blanks round it. It is empty at the end of the text. */
static sinew_span take_line(sinew_span *text, size_t *number) {
    while (text->size > 0) {
        sinew_span line = {text->data, 0};
        while (line.size < text->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
            line.size++;
        size_t left = text->size - line.size;
        size_t ending = sinew_starts_with(line.data + line.size, left, "\r\n") ? 2 : left > 0;
        *text = (sinew_span){line.data + line.size + ending, left - ending};
        ++*number;
        while (line.size > 0 && is_blank(line.data[line.size - 1]))
            line.size--;
        while (line.size > 0 && is_blank(line.data[0]))
            line = (sinew_span){line.data + 1, line.size - 1};
        if (line.size > 0 && !is_comment(line))
            return line;
    }
    return *text;
}

static bool is_word(sinew_span line, const char *word) {
    return line.size == strlen(word) && sinew_starts_with(line.data, line.size, word);
}

bool sinew_smd_is_text(sinew_span text) {
    size_t number = 0;
    sinew_span first = take_line(&text, &number);
    return sinew_starts_with(first.data, first.size, "version") && is_word(take_line(&text, &number), "nodes");
}

static size_t count_words(sinew_span line) {
    size_t count = 0;
    for (size_t i = 0; i < line.size; i++)
        count += !is_blank(line.data[i]) && (i == 0 || is_blank(line.data[i - 1]));
    return count;
}

/* assimp makes room for every number below it. */
static size_t bone_number(sinew_span line) {
    size_t number = 0;
    for (size_t i = 0; i < line.size && isdigit((unsigned char)line.data[i]) && number < SINEW_MAX_BONES; i++)
        number = number * 10 + (size_t)(line.data[i] - '0');
    return number;
}

static void add_line(sinew_buffer *tidy, sinew_span line) {
    sinew_buffer_add(tidy, line.data, line.size);
    sinew_buffer_add_text(tidy, "\n");
}

/* It becomes a URI, so the escapes are undone when the texture is looked for. */
static void add_material(sinew_buffer *tidy, sinew_span line) {
    for (size_t i = 0; i < line.size; i++) {
        if (is_blank(line.data[i]) || line.data[i] == '%')
            sinew_buffer_printf(tidy, "%%%02X", (unsigned)line.data[i]);
        else
            sinew_buffer_add(tidy, &line.data[i], 1);
    }
    sinew_buffer_add_text(tidy, "\n");
}

typedef struct section {
    const char *name;
    size_t words;      /* the least on a line */
    const char *holds; /* for the error */
} section;

static const section nodes = {"nodes", 3, "a bone's number, name and parent"};
static const section skeleton = {"skeleton", 7, "a bone's number, position and rotation"};
static const section triangles = {"triangles", 9, "a vertex's bone, position, normal and texture coordinates"};

static bool add_section(const section *kind, sinew_span *text, size_t *number, sinew_buffer *tidy, sinew_error *err) {
    sinew_buffer_printf(tidy, "%s\n", kind->name);
    for (size_t index = 0;; index++) {
        sinew_span line = take_line(text, number);
        bool is_between_items = kind != &triangles || index % 4 == 0;
        if (line.size == 0)
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the SMD is cut off: its \"%s\" have no \"end\"", kind->name);
        if (is_between_items && is_word(line, "end"))
            break;
        if (is_between_items && kind == &triangles) {
            add_material(tidy, line);
            continue;
        }
        bool is_time = kind == &skeleton && sinew_starts_with(line.data, line.size, "time");
        if (!is_time && count_words(line) < kind->words)
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "line %zu of the SMD must hold %s", *number, kind->holds);
        if (kind == &nodes && (index >= SINEW_MAX_BONES || bone_number(line) >= SINEW_MAX_BONES))
            return sinew_fail(err, SINEW_ERROR_LIMIT, "line %zu of the SMD is past the limit of %d bones", *number,
                              SINEW_MAX_BONES);
        add_line(tidy, line);
    }
    sinew_buffer_add_text(tidy, "end\n");
    return true;
}

bool sinew_smd_tidy(sinew_span text, sinew_buffer *tidy, sinew_error *err) {
    const section *const sections[] = {&nodes, &skeleton, &triangles};
    size_t number = 0;
    sinew_buffer_add_text(tidy, "version 1\n");
    for (sinew_span line = take_line(&text, &number); line.size > 0; line = take_line(&text, &number))
        for (size_t i = 0; i < SINEW_COUNT(sections); i++)
            if (is_word(line, sections[i]->name) && !add_section(sections[i], &text, &number, tidy, err))
                return false;
    return true;
}
