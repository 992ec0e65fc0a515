#include "server/formats/urdf_document.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/formats/limits.h"

#define BLANKS " \t\r\n"

__attribute__((format(printf, 3, 0))) static void say(sinew_error *note, const sinew_xml *at, const char *format,
                                                      va_list args) {
    char text[2 * sizeof note->message];
    vsnprintf(text, sizeof text, format, args);
    sinew_error_set(note, SINEW_ERROR_BAD_FILE, "%s", text);
    const sinew_xml *owner = at;
    while (owner->parent && owner->parent->parent)
        owner = owner->parent;
    const char *name = owner->parent ? sinew_xml_attribute(owner, "name") : NULL;
    if (name)
        sinew_error_prefix(note, "%.40s \"%.100s\"", owner->name, name);
    sinew_error_prefix(note, "line %d", at->line);
}

void sinew_urdf_complain(sinew_urdf *urdf, const sinew_xml *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(urdf->err, at, format, args);
    va_end(args);
}

void sinew_urdf_note(sinew_urdf *urdf, const char *format, ...) {
    sinew_list *warnings = &urdf->source->warnings;
    if (warnings->count > SINEW_MAX_WARNINGS)
        return;
    char text[1024] = "further warnings are left out";
    if (warnings->count < SINEW_MAX_WARNINGS) {
        va_list args;
        va_start(args, format);
        vsnprintf(text, sizeof text, format, args);
        va_end(args);
    }
    sinew_list_add(warnings, sinew_arena_printf(&urdf->source->arena, "%s", text));
}

void sinew_urdf_warn(sinew_urdf *urdf, const sinew_xml *at, const char *format, ...) {
    sinew_error note;
    va_list args;
    va_start(args, format);
    say(&note, at, format, args);
    va_end(args);
    sinew_urdf_note(urdf, "%s", note.message);
}

const char *sinew_urdf_text(sinew_urdf *urdf, const sinew_xml *element, const char *key) {
    const char *text = sinew_xml_attribute(element, key);
    if (text && *text)
        return text;
    sinew_urdf_complain(urdf, element, "<%s> has no %s; give it %s=\"...\"", element->name, key, key);
    return NULL;
}

static bool parse_numbers(const char *text, locale_t locale, int count, double *numbers) {
    for (int i = 0; i < count; i++) {
        text += strspn(text, BLANKS);
        size_t length = strcspn(text, BLANKS);
        char *end = NULL;
        numbers[i] = strtod_l(text, &end, locale);
        if (length == 0 || end != text + length || strspn(text, "0123456789+-.eE") < length || !isfinite(numbers[i]))
            return false;
        text = end;
    }
    return text[strspn(text, BLANKS)] == '\0';
}

bool sinew_urdf_numbers(sinew_urdf *urdf, const sinew_xml *element, const char *key, int count, double *numbers) {
    const char *text = sinew_xml_attribute(element, key);
    if (!text || parse_numbers(text, urdf->plain_locale, count, numbers))
        return true;
    return sinew_urdf_fail(urdf, element, "<%s %s=\"%.80s\"> must be %d finite number%s%s", element->name, key, text,
                           count, count > 1 ? "s with spaces between" : "",
                           strchr(text, ',') ? "; write a decimal point, and no commas" : "");
}

bool sinew_urdf_measures(sinew_urdf *urdf, const sinew_xml *element, const char *key, int count, double *numbers) {
    if (!sinew_urdf_numbers(urdf, element, key, count, numbers))
        return false;
    for (int i = 0; i < count; i++) {
        if (fabs(numbers[i]) > SINEW_URDF_LARGEST)
            return sinew_urdf_fail(urdf, element, "%s of <%s> must be from -1e9 to 1e9", key, element->name);
    }
    return true;
}

bool sinew_urdf_origin(sinew_urdf *urdf, const sinew_xml *element, sinew_rigid *origin) {
    const sinew_xml *given = sinew_xml_child(element, "origin");
    double xyz[3] = {0};
    double rpy[3] = {0};
    if (!sinew_urdf_measures(urdf, given, "xyz", 3, xyz) || !sinew_urdf_measures(urdf, given, "rpy", 3, rpy))
        return false;
    /* Roll, pitch and then yaw, each about the parent's fixed axis. */
    sinew_quat tilt = sinew_quat_mul(sinew_quat_about(SINEW_Y, rpy[1]), sinew_quat_about(SINEW_X, rpy[0]));
    *origin = (sinew_rigid){sinew_vec_of(xyz), sinew_quat_mul(sinew_quat_about(SINEW_Z, rpy[2]), tilt)};
    return true;
}
