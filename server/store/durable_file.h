/* Writing so that a crash or a power cut leaves a file whole. All of it blocks, and on failure errno has the cause. */
#pragma once

#include <sys/types.h>

#include "protocol/buffer.h"

/* Makes a folder, and those above it, if it is not there. Only its owner may enter a new one. */
bool sinew_make_folders(const char *path);

bool sinew_write_at(int file, const void *bytes, size_t size, off_t offset);

/* Gives `name` in the open `folder` these bytes, or leaves it as it was. */
bool sinew_replace_file(int folder, const char *name, const sinew_buffer *bytes);

/* How the name ends of a file that a crash left half written. */
#define SINEW_DRAFT_SUFFIX ".new"
