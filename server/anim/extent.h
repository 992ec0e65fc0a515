/* How much room a rig takes at rest. */
#pragma once

#include "server/anim/doubles.h"
#include "server/anim/rig.h"

/* In model space. */
typedef struct sinew_extent {
    sinew_vec low, high;
    double size;  /* the longest side */
    double reach; /* the furthest that it goes from the Y axis */
} sinew_extent;

/* From a sample of its bones and vertices, so it is quick for any rig, and can fall a little short. */
sinew_extent sinew_rig_extent(const sinew_rig *rig);

/* A guess at the metres in one of its units: 1 if that gives a likely size, or else centimetres or millimetres if they
 * do, or else what makes it as large as a person. */
double sinew_rig_guess_units(const sinew_rig *rig);

/* Whether its model has anything to draw. */
static inline bool sinew_rig_has_body(const sinew_rig *rig) {
    return sinew_rig_has_mesh(rig) || rig->robot;
}
