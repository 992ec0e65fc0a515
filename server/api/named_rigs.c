#include "server/api/named_rigs.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

sinew_named_rig *sinew_named_rigs_add(sinew_list *list, const char *name, const sinew_rig_use *use) {
    sinew_named_rig *named = sinew_alloc(1, sizeof *named);
    *named = (sinew_named_rig){sinew_rig_use_retain(use), sinew_copy_text(name)};
    sinew_list_add(list, named);
    return named;
}

void sinew_named_rigs_remove(sinew_list *list, sinew_named_rig *named) {
    sinew_list_remove(list, named);
    sinew_rig_use_release(&named->use);
    free(named->name);
    free(named);
}

sinew_named_rig *sinew_named_rigs_find(const sinew_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++) {
        sinew_named_rig *named = list->items[i];
        if (strcmp(named->name, name) == 0)
            return named;
    }
    return NULL;
}

const sinew_rig_use *sinew_named_rigs_find_use(const sinew_list *list, const char *name, const char *hint,
                                               sinew_error *err) {
    const sinew_named_rig *named = sinew_named_rigs_find(list, name);
    if (!named)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no rig is called \"%s\"%s", name, hint);
    return named ? &named->use : NULL;
}

static const sinew_rig_use *find_in_list(void *list, const char *name, sinew_error *err) {
    return sinew_named_rigs_find_use(list, name, "", err);
}

sinew_rig_finder sinew_named_rigs_finder(sinew_list *list) {
    return (sinew_rig_finder){find_in_list, list};
}

void sinew_named_rigs_free(sinew_list *list) {
    while (list->count > 0)
        sinew_named_rigs_remove(list, list->items[0]);
    sinew_list_free(list);
}
