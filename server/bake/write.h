/* A reel as a file. The caller looks for errors of the stream. docs/baking.md describes each format. */
#pragma once

#include <stdio.h>

#include "server/bake/reel.h"

/* The rig's model, or else a bare skeleton, with one more clip. If it has one called `name`, that gets a suffix. */
bool sinew_reel_write_glb(const sinew_reel *reel, const char *name, FILE *file, sinew_error *err);

void sinew_reel_write_bvh(const sinew_reel *reel, FILE *file);

/* The reel must be a robot's. */
void sinew_reel_write_csv(const sinew_reel *reel, FILE *file);

/* A comma, and a column's heading. `suffix` needs no quotes. */
void sinew_csv_write_name(FILE *file, const char *name, const char *suffix);
