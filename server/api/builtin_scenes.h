/* The scenes that are built into the program: the files of server/scenes. */
#pragma once

#include "protocol/error.h"

/* Steps through their names in alphabetical order, from NULL to NULL. */
const char *sinew_builtin_scene_after(const char *name);

/* NULL if there is none of that name. */
const char *sinew_builtin_scene_text(const char *name, sinew_error *err);
