/* Finds the files that a robot's description names. None lies outside the robot's own folder and the asset folders. */
#pragma once

#include "server/formats/uri.h"

/* The real path of a mesh's `filename`: a package:// or file:// URI, or a path. For the caller to free; or NULL, with
 * the cause. */
char *sinew_mesh_locate(const sinew_origin *origin, const char *filename, sinew_error *err);

/* The same for the relative `path` from the real `folder`. */
char *sinew_mesh_locate_beside(const sinew_origin *origin, const char *folder, const char *path, sinew_error *err);
