/* A take as a file. The caller looks for errors of the stream. docs/baking.md describes each format. */
#pragma once

#include <stdio.h>

#include "server/bake/take.h"

/* The rig's model, or else a bare skeleton, with one more clip. If it has one called `name`, that gets a suffix. */
bool sinew_take_write_glb(const sinew_take *take, const char *name, FILE *file, sinew_error *err);

void sinew_take_write_bvh(const sinew_take *take, FILE *file);

/* The take must be a robot's. */
void sinew_take_write_csv(const sinew_take *take, FILE *file);
