/* Lists of rigs by name, such as a server's or a scene's. A list holds what is added to it. */
#pragma once

#include "server/base/list.h"
#include "server/world/rig_use.h"

/* One name for a rig. Two names for the same content share the rig. */
typedef struct sinew_named_rig {
    sinew_rig_use use; /* holds the rig */
    char *name;
    bool yields;     /* a scene gave the name, and it goes to whoever asks for it next */
    bool is_given;   /* that scene was one that the server started with */
    uint64_t serial; /* of a name: the `revision` of its sinew_rigs when it was given */
    size_t uploaded; /* of a content: the bytes that it counts for, if it was uploaded */
} sinew_named_rig;

sinew_named_rig *sinew_named_rigs_add(sinew_list *list, const char *name, const sinew_rig_use *use);
/* Frees it too. */
void sinew_named_rigs_remove(sinew_list *list, sinew_named_rig *named);

/* NULL if there is none. The second then fills `err`, with `hint` at the end of its message. */
sinew_named_rig *sinew_named_rigs_find(const sinew_list *list, const char *name);
const sinew_rig_use *sinew_named_rigs_find_use(const sinew_list *list, const char *name, const char *hint,
                                               sinew_error *err);
sinew_rig_finder sinew_named_rigs_finder(sinew_list *list);

void sinew_named_rigs_free(sinew_list *list);
