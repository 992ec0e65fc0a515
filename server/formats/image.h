/* The kinds of image that a viewer can show. */
#pragma once

#include "server/formats/glb.h"

/* The media type, told by the content; NULL if it is none of them. */
const char *sinew_image_type(sinew_span bytes);
