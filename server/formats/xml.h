/* XML as a tree of elements and their attributes, read by expat. Text, comments and the like are left out. */
#pragma once

#include "server/base/arena.h"

enum {
    SINEW_XML_MAX_DEPTH = 64,
    SINEW_XML_MAX_ELEMENTS = 500000,
    SINEW_XML_MAX_ATTRIBUTES = 64, /* of one element */
};

typedef struct sinew_xml {
    const char *name;        /* with its prefix, if it has one */
    const char **attributes; /* a name, its value, and so on to a NULL */
    int line;
    struct sinew_xml *parent;
    struct sinew_xml *child; /* the first */
    struct sinew_xml *next;  /* of the same parent */
} sinew_xml;

/* The root element, which `arena` owns; or NULL, with the line. `text` ends in an uncounted NUL. Whatever it declares,
 * it is read as UTF-8 if it is that, and else as Latin-1. Entity declarations are refused. */
const sinew_xml *sinew_xml_parse(const char *text, size_t size, sinew_arena *arena, sinew_error *err);

/* These take a NULL element, and give NULL for what is not there. */
const char *sinew_xml_attribute(const sinew_xml *element, const char *name);
const sinew_xml *sinew_xml_child(const sinew_xml *element, const char *name);

/* The next sibling that has the same name. */
const sinew_xml *sinew_xml_next(const sinew_xml *element);

/* The element that starts next in the text. */
const sinew_xml *sinew_xml_after(const sinew_xml *element);
