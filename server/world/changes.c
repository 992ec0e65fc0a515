#include "server/world/changes.h"

#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/world/rig_uses.h"

sinew_changes *sinew_changes_new(void) {
    return sinew_alloc(1, sizeof(sinew_changes));
}

void sinew_changes_free(sinew_changes *changes) {
    if (!changes)
        return;
    sinew_rig_uses_free(&changes->rigs);
    sinew_buffer_free(&changes->text);
    free(changes->room);
    free(changes);
}

static void hold_rig(sinew_changes *changes, const sinew_rig_use *use) {
    for (size_t i = changes->rigs.count; i-- > 0;) {
        if (((const sinew_rig_use *)changes->rigs.items[i])->rig == use->rig)
            return;
    }
    sinew_rig_uses_add(&changes->rigs, use);
}

void sinew_changes_put(sinew_changes *changes, const char *group, const char *kind, const char *name,
                       const sinew_list *rigs, const sinew_buffer *value) {
    sinew_buffer *text = &changes->text;
    sinew_buffer key = {0};
    sinew_buffer_printf(&key, "%s %s", kind, name);
    sinew_json_write_string(text, group);
    sinew_buffer_add_text(text, "\t");
    sinew_json_write_string(text, key.data);
    sinew_buffer_free(&key);

    sinew_buffer_add_text(text, "\t");
    for (size_t i = 0; rigs && i < rigs->count; i++) {
        const sinew_rig_use *use = rigs->items[i];
        sinew_buffer_add_text(text, use->rig->hash.text);
        hold_rig(changes, use);
    }
    sinew_buffer_add_text(text, "\t");
    if (value)
        sinew_buffer_add(text, value->data, value->size);
    sinew_buffer_add_text(text, "\n");
}

void sinew_changes_remove(sinew_changes *changes, const char *group, const char *kind, const char *name) {
    sinew_changes_put(changes, group, kind, name, NULL, NULL);
}

void sinew_changes_clear_group(sinew_changes *changes, const char *group) {
    sinew_json_write_string(&changes->text, group);
    sinew_buffer_add_text(&changes->text, "\t\t\t\n");
}
