#include "server/api/builtin_scenes.h"

#include <string.h>

#include "protocol/buffer.h"
#include "server/base/embed.h"

/* Each one's name and then its text, both ending in NUL; and a last NUL. */
SINEW_EMBED(sinew_scene_bundle, "build/scenes.bundle");

static const char *past(const char *text) {
    return text + strlen(text) + 1;
}

const char *sinew_builtin_scene_after(const char *name) {
    const char *next = name ? past(past(name)) : sinew_scene_bundle;
    return *next ? next : NULL;
}

const char *sinew_builtin_scene_text(const char *name, sinew_error *err) {
    sinew_buffer known = {0};
    const char *at = sinew_builtin_scene_after(NULL);
    for (; at && strcmp(at, name) != 0; at = sinew_builtin_scene_after(at))
        sinew_buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", at);
    if (!at)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "the built-in scenes are %s", known.size > 0 ? known.data : "none");
    sinew_buffer_free(&known);
    return at ? past(at) : NULL;
}
