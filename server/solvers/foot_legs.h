/* The legs that foot_placement stands a body on, as the rest pose has them. Lengths are in model space. */
#pragma once

#include "server/solvers/foot_sole.h"

typedef struct sinew_legs {
    int pelvis;
    sinew_sole *soles;
    int count;
    double length; /* of the longest */
    double floor;  /* the height that its clips stand on */
    bool pitches;  /* there are legs in front and behind */
    sinew_vec facing;
} sinew_legs;

/* `feet` is a list of resolved bones. If it was not given, those of sinew_rest_feet serve. Fills in `pelvis` if that
 * was not given.
 */
bool sinew_legs_bind(sinew_legs *legs, const sinew_binding *binding, const sinew_items *feet, sinew_ref *pelvis,
                     sinew_error *err);
