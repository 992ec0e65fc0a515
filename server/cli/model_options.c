#include "server/cli/model_options.h"

#include <stdlib.h>
#include <string.h>

#include "server/api/rig_spec.h"
#include "server/base/log.h"

bool sinew_assets_from_options(const sinew_arguments *arguments, sinew_assets *assets, sinew_error *err) {
    const sinew_list *folders = sinew_option_values(arguments, "assets");
    for (size_t i = 0; i < folders->count; i++) {
        if (!sinew_assets_add(assets, folders->items[i], err))
            return false;
    }
    return true;
}

const sinew_rig *sinew_rig_from_operand(const sinew_arguments *arguments, const sinew_list *clip_paths,
                                        sinew_error *err) {
    sinew_assets assets = {0};
    sinew_rig_use use = {0};
    bool loaded = sinew_assets_from_options(arguments, &assets, err) &&
                  sinew_rig_load_named(arguments->operands.items[0], clip_paths, &assets, &use, err);
    const sinew_rig *rig = loaded ? sinew_rig_retain(use.rig) : NULL;
    sinew_rig_use_release(&use);
    sinew_assets_free(&assets);
    return rig;
}

void sinew_log_warnings(const sinew_rig *rig) {
    for (size_t i = 0; i < rig->warnings.count; i++)
        sinew_log(SINEW_LOG_WARNING, "%s", (const char *)rig->warnings.items[i]);
}

sinew_ref sinew_ref_from_option(const sinew_rig *rig, const char *text, int (*find)(const sinew_rig *, const char *)) {
    size_t digits = text ? strspn(text, "0123456789") : 0;
    bool is_index = digits > 0 && digits < 10 && text[digits] == '\0' && find(rig, text) < 0;
    return is_index ? (sinew_ref){.index = (int)strtol(text, NULL, 10)} : (sinew_ref){text, -1};
}
