/* The converter's process, from inside. Any program that links this becomes the converter, before its main() runs, if
 * it is started under this name. Its one argument is four numbers: the format, the caps on seconds and MiB, and the
 * process id of its parent. */
#pragma once

#include "server/formats/glb.h"

#define SINEW_CONVERTER_NAME "sinew-convert"

/* Both sides pass a whole file through a descriptor with these. They fail with `errno` set. */
bool sinew_write_all(int file, sinew_span bytes);
bool sinew_read_all(int file, sinew_buffer *bytes);
