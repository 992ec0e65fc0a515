#include "server/formats/xml.h"

#include <expat.h>
#include <string.h>

#include "protocol/utf8.h"

typedef struct reader {
    XML_Parser parser;
    sinew_arena *arena;
    sinew_xml *root;
    sinew_xml *open;  /* the element whose end has not come yet */
    sinew_xml **link; /* where the next one goes */
    int depth;
    int count;
    int skipped_lines;
    bool refused;
    sinew_error *err;
} reader;

static int line_of(const reader *r) {
    return r->skipped_lines + (int)XML_GetCurrentLineNumber(r->parser);
}

/* For an error that has been set. */
static void stop(reader *r) {
    sinew_error_prefix(r->err, "line %d", line_of(r));
    r->refused = true;
    XML_StopParser(r->parser, XML_FALSE);
}

static bool is_within_limits(const reader *r, size_t attribute_count) {
    if (r->depth >= SINEW_XML_MAX_DEPTH)
        return sinew_fail(r->err, SINEW_ERROR_LIMIT, "elements may be nested %d deep", SINEW_XML_MAX_DEPTH);
    if (r->count >= SINEW_XML_MAX_ELEMENTS)
        return sinew_fail(r->err, SINEW_ERROR_LIMIT, "a file may have %d elements", SINEW_XML_MAX_ELEMENTS);
    if (attribute_count > SINEW_XML_MAX_ATTRIBUTES)
        return sinew_fail(r->err, SINEW_ERROR_LIMIT, "an element may have %d attributes", SINEW_XML_MAX_ATTRIBUTES);
    return true;
}

/* The element, its list of attributes and all their text share one block. */
static sinew_xml *copy_element(sinew_arena *arena, const char *name, const char **attributes, size_t count) {
    size_t size = sizeof(sinew_xml) + (count + 1) * sizeof *attributes + strlen(name) + 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(attributes[i]) + 1;
    sinew_xml *element = sinew_arena_alloc(arena, size, 1);
    element->attributes = (const char **)(element + 1);
    char *text = (char *)(element->attributes + count + 1);
    element->name = text;
    text = stpcpy(text, name) + 1;
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = text;
        text = stpcpy(text, attributes[i]) + 1;
    }
    return element;
}

static void on_start(void *user, const char *name, const char **attributes) {
    reader *r = user;
    size_t count = 0;
    while (attributes[count])
        count += 2;
    if (!is_within_limits(r, count / 2)) {
        stop(r);
        return;
    }
    sinew_xml *element = copy_element(r->arena, name, attributes, count);
    element->line = line_of(r);
    element->parent = r->open;
    *r->link = element;
    r->link = &element->child;
    r->open = element;
    r->depth++;
    r->count++;
}

static void on_end(void *user, const char *name) {
    (void)name;
    reader *r = user;
    if (r->refused)
        return;
    r->link = &r->open->next;
    r->open = r->open->parent;
    r->depth--;
}

/* Gets the pieces of the prolog that nothing else handles. Entities and default attributes let a few bytes stand for
 * any amount. */
static void on_other(void *user, const char *text, int length) {
    reader *r = user;
    bool is_entity = length == (int)strlen("<!ENTITY") && memcmp(text, "<!ENTITY", (size_t)length) == 0;
    bool is_list = length == (int)strlen("<!ATTLIST") && memcmp(text, "<!ATTLIST", (size_t)length) == 0;
    if (r->root || r->refused || !(is_entity || is_list))
        return;
    sinew_error_set(r->err, SINEW_ERROR_BAD_FILE,
                    "%s declarations are not read; write the values out where they are used, and remove the DOCTYPE",
                    is_entity ? "entity" : "attribute");
    stop(r);
}

/* Whether the two characters before `at` are the first "--" in a comment. */
static bool follows_dashes_in_comment(const char *text, XML_Index at) {
    for (XML_Index start = at - (XML_Index)strlen("<!----"); start >= 0; start--) {
        if (strncmp(text + start, "<!--", strlen("<!--")) == 0)
            return strstr(text + start + strlen("<!--"), "--") == text + at - 2;
    }
    return false;
}

static const char *describe_fault(const reader *r, const char *text) {
    enum XML_Error code = XML_GetErrorCode(r->parser);
    if (code == XML_ERROR_MISPLACED_XML_PI)
        return "nothing may come before <?xml ...?>, not even a comment; move it to the top, or remove it";
    if (code == XML_ERROR_INVALID_TOKEN && follows_dashes_in_comment(text, XML_GetCurrentByteIndex(r->parser)))
        return "a comment may not hold \"--\", or another comment; remove the dashes, or put a space between them";
    return XML_ErrorString(code);
}

/* `text` is what the parser was given. */
static void explain_failure(const reader *r, const char *text) {
    enum XML_Error code = XML_GetErrorCode(r->parser);
    sinew_error_set(r->err, SINEW_ERROR_BAD_FILE, "line %d: it is not well-formed XML: %s", line_of(r),
                    describe_fault(r, text));
    if (r->open && (code == XML_ERROR_TAG_MISMATCH || code == XML_ERROR_NO_ELEMENTS))
        sinew_error_set(r->err, SINEW_ERROR_BAD_FILE, "line %d: it is not well-formed XML: <%.100s> of line %d %s",
                        line_of(r), r->open->name, r->open->line,
                        code == XML_ERROR_NO_ELEMENTS ? "never ends; is the file cut off?" : "must be closed first");
}

const sinew_xml *sinew_xml_parse(const char *text, size_t size, sinew_arena *arena, sinew_error *err) {
    bool is_utf8 = sinew_utf8_valid_size(text, size) == size;
    reader r = {XML_ParserCreate(is_utf8 ? "UTF-8" : "ISO-8859-1"), arena, .err = err};
    if (!r.parser) {
        sinew_error_set(err, SINEW_ERROR_INTERNAL, "there is no memory for an XML parser");
        return NULL;
    }
    r.link = &r.root;
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, on_start, on_end);
    XML_SetDefaultHandler(r.parser, on_other);

    /* XML allows nothing before its declaration, but pasted text often has blank lines there. */
    size_t blanks = strspn(text, " \t\r\n");
    for (size_t i = 0; i < blanks; i++)
        r.skipped_lines += text[i] == '\n';

    /* In one piece, as expat reads a token that is split over pieces again for each. */
    bool parsed = XML_Parse(r.parser, text + blanks, (int)(size - blanks), XML_TRUE) == XML_STATUS_OK;
    if (!parsed && !r.refused)
        explain_failure(&r, text + blanks);
    XML_ParserFree(r.parser);
    return parsed ? r.root : NULL;
}

const char *sinew_xml_attribute(const sinew_xml *element, const char *name) {
    for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2) {
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    }
    return NULL;
}

static const sinew_xml *first_called(const sinew_xml *element, const char *name) {
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    return element;
}

const sinew_xml *sinew_xml_child(const sinew_xml *element, const char *name) {
    return element ? first_called(element->child, name) : NULL;
}

const sinew_xml *sinew_xml_next(const sinew_xml *element) {
    return first_called(element->next, element->name);
}

const sinew_xml *sinew_xml_after(const sinew_xml *element) {
    if (element->child)
        return element->child;
    while (element && !element->next)
        element = element->parent;
    return element ? element->next : NULL;
}
