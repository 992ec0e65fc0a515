#include "server/kinematics/fit.h"

enum {
    MAX_ROUNDS = 12
};

static const double STIFFNESS = 1e5;

/* The lower half of a symmetric matrix. */
typedef double matrix[SINEW_MAX_DOF][SINEW_MAX_DOF];

/* Cholesky's, in place. The diagonal is left inverted. */
static void factor(matrix m, int size) {
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = m[i][j];
            for (int k = 0; k < j; k++)
                sum -= m[i][k] * m[j][k];
            m[i][j] = j < i ? sum * m[j][j] : 1 / sqrt(sum > 1e-14 ? sum : 1e-14);
        }
    }
}

static void substitute(matrix factored, int size, double *x) {
    for (int i = 0; i < size; i++) {
        for (int k = 0; k < i; k++)
            x[i] -= factored[i][k] * x[k];
        x[i] *= factored[i][i];
    }
    for (int solved = size; solved > 0; solved--) {
        int i = solved - 1;
        for (int k = solved; k < size; k++)
            x[i] -= factored[k][i] * x[k];
        x[i] *= factored[i][i];
    }
}

static void add_row(matrix m, double *x, int size, const double *row, double wanted, double weight) {
    for (int i = 0; i < size; i++) {
        double weighted = weight * row[i];
        x[i] += weighted * wanted;
        for (int j = 0; j <= i; j++)
            m[i][j] += weighted * row[j];
    }
}

static void solve_holding(const sinew_fit *fit, const sinew_bound *bounds, int bound_count, double *x) {
    const int size = fit->size;
    matrix m;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++) {
            m[i][j] = i == j ? fit->damping[i] : 0;
            for (int row = 0; row < fit->row_count; row++)
                m[i][j] += fit->rows[row][i] * fit->rows[row][j];
        }
        x[i] = fit->damping[i] * fit->preferred[i];
        for (int row = 0; row < fit->row_count; row++)
            x[i] += fit->rows[row][i] * fit->wanted[row];
    }
    for (const sinew_bound *bound = bounds; bound < bounds + bound_count; bound++) {
        if (bound->holds && bound->dof < 0) {
            add_row(m, x, size, bound->slopes, bound->least, STIFFNESS);
        } else if (bound->holds) {
            double slope = bound->slopes[bound->dof];
            m[bound->dof][bound->dof] += STIFFNESS * slope * slope;
            x[bound->dof] += STIFFNESS * slope * bound->least;
        }
    }
    factor(m, size);
    substitute(m, size, x);
}

static double shortfall(const sinew_bound *bound, const double *x, int size) {
    if (bound->dof >= 0)
        return bound->least - bound->slopes[bound->dof] * x[bound->dof];
    double missing = bound->least;
    for (int i = 0; i < size; i++)
        missing -= bound->slopes[i] * x[i];
    return missing;
}

/* Lets go of a bound that pulls, or else takes hold of the one that is broken most. Returns whether it did either. */
static bool change_hold(sinew_bound *bounds, int bound_count, const double *x, int size) {
    sinew_bound *pulling = NULL;
    sinew_bound *broken = NULL;
    double most_spare = 0;
    double most_missing = 1e-12;
    for (sinew_bound *bound = bounds; bound < bounds + bound_count; bound++) {
        double missing = shortfall(bound, x, size);
        if (bound->holds && -missing > most_spare) {
            most_spare = -missing;
            pulling = bound;
        } else if (!bound->holds && missing > most_missing) {
            most_missing = missing;
            broken = bound;
        }
    }
    sinew_bound *changed = pulling ? pulling : broken;
    if (changed)
        changed->holds = !changed->holds;
    return changed != NULL;
}

void sinew_fit_solve(const sinew_fit *fit, sinew_bound *bounds, int bound_count, double *x) {
    solve_holding(fit, bounds, bound_count, x);
    for (int round = 0; round < MAX_ROUNDS && change_hold(bounds, bound_count, x, fit->size); round++)
        solve_holding(fit, bounds, bound_count, x);
}

void sinew_fit_invert(const sinew_fit *fit, double damping, double inverse[6][SINEW_MAX_DOF]) {
    matrix m;
    for (int i = 0; i < fit->row_count; i++) {
        for (int j = 0; j <= i; j++) {
            m[i][j] = i == j ? damping : 0;
            for (int k = 0; k < fit->size; k++)
                m[i][j] += fit->rows[i][k] * fit->rows[j][k];
        }
    }
    factor(m, fit->row_count);
    for (int k = 0; k < fit->size; k++) {
        double column[6] = {0};
        for (int row = 0; row < fit->row_count; row++)
            column[row] = fit->rows[row][k];
        substitute(m, fit->row_count, column);
        for (int row = 0; row < fit->row_count; row++)
            inverse[row][k] = column[row];
    }
}
