#include "server/cli/model_options.h"

bool sinew_assets_from_options(const sinew_arguments *arguments, sinew_assets *assets, sinew_error *err) {
    const sinew_list *folders = sinew_option_values(arguments, "assets");
    for (size_t i = 0; i < folders->count; i++) {
        if (!sinew_assets_add(assets, folders->items[i], err))
            return false;
    }
    return true;
}

const sinew_rig *sinew_rig_from_operand(const sinew_arguments *arguments, sinew_error *err) {
    sinew_assets assets = {0};
    const sinew_rig *rig = NULL;
    if (sinew_assets_from_options(arguments, &assets, err))
        rig = sinew_rig_load_file(arguments->operands.items[0], &assets, err);
    sinew_assets_free(&assets);
    return rig;
}
