/* Skin weights, as smooth functions of a point on the skin in the rest pose. */
#pragma once

#include "tools/mannequin/mesh.h"

influences weights_at(const body *shape, vec3s at);
