/* One step of damped least squares over a tree of rigid parts, in time that is linear in their number.
 *
 * Each part's wish, and all that the parts below it can do about theirs, is a quadratic in its own small motion. That
 * is passed up to the root, and the best steps are then chosen on the way back down, as in the articulated-body
 * algorithm of robot dynamics. All is in one space. */
#pragma once

#include "server/anim/doubles.h"

enum {
    SINEW_MAX_FREEDOMS = 6
};

/* One way in which a part can move against its parent. */
typedef struct sinew_freedom {
    double motion[6]; /* for a unit step: the turn, and how the point at the origin moves */
    double damping;   /* above 0: the weight of the step's square */
    double wish;      /* the step that the damping draws it to */
    double low, high; /* hold 0 between them */
    double step;      /* the result */

    double pull[6]; /* these three are kept between the two sweeps */
    double drive, resistance;
} sinew_freedom;

/* The cost of a part's motion m is m·weights·m / 2 - pulls·m. */
typedef struct sinew_wishes {
    double weights[6][6];
    double pulls[6];
} sinew_wishes;

typedef struct sinew_fit_part {
    int parent; /* a lower index, or -1 */
    int freedom_count;
    sinew_freedom *freedoms;
    sinew_wishes own;
    sinew_wishes all; /* with those of the parts below */
    double motion[6];
} sinew_fit_part;

sinew_freedom sinew_freedom_to_turn(sinew_vec axis, sinew_vec through);
sinew_freedom sinew_freedom_to_shift(sinew_vec direction);

/* Adds the wish that the part's point `at` moves by `by`, or that the part turns by the rotation vector `by`. */
void sinew_wish_to_move(sinew_wishes *wishes, sinew_vec at, sinew_vec by, double weight);
void sinew_wish_to_turn(sinew_wishes *wishes, sinew_vec by, double weight);

/* Sets every freedom's step, within its bounds. The steps change smoothly with all that is given. */
void sinew_tree_fit(sinew_fit_part *parts, int count);
