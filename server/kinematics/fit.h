/* Damped least squares under linear bounds: the joint motion that comes nearest to a wanted motion of the tip. */
#pragma once

#include "server/kinematics/chain.h"

enum {
    SINEW_MAX_BOUNDS = 2 * SINEW_MAX_DOF + 16
};

/* slopes · x ≥ least. If `dof` is 0 or more, only its slope is set. */
typedef struct sinew_bound {
    double slopes[SINEW_MAX_DOF];
    int dof;
    double least;
    bool holds; /* the answer leans on it. It is also where the search starts */
} sinew_bound;

/* Finds the x with the least |rows · x - wanted|² + Σ damping × (x - preferred)². */
typedef struct sinew_fit {
    int size;
    int row_count;
    double rows[6][SINEW_MAX_DOF];
    double wanted[6];
    double damping[SINEW_MAX_DOF]; /* above 0 */
    double preferred[SINEW_MAX_DOF];
} sinew_fit;

/* Bounds are stiff springs, so ones that contradict each other give a compromise. */
void sinew_fit_solve(const sinew_fit *fit, sinew_bound *bounds, int bound_count, double *x);

/* Fills `inverse` with a column for each row: the pseudo-inverse of the rows, under an even damping. */
void sinew_fit_invert(const sinew_fit *fit, double damping, double inverse[6][SINEW_MAX_DOF]);
