/* Keeps a parser of other people's files from doing harm. */
#pragma once

#include "server/formats/convert_process.h"

/* From now on this process can only compute, within the caps, and use the descriptors that it has. It can open no file
 * or socket, and start or signal no other process. */
bool sinew_convert_confine(sinew_convert_caps caps, sinew_error *err);
