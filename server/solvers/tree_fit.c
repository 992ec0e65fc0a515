#include "server/solvers/tree_fit.h"

#include <stdbool.h>
#include <string.h>

enum {
    MOST_SWEEPS = 4
};

sinew_freedom sinew_freedom_to_turn(sinew_vec axis, sinew_vec through) {
    sinew_vec drift = sinew_vec_cross(through, axis);
    return (sinew_freedom){.motion = {axis.x, axis.y, axis.z, drift.x, drift.y, drift.z}};
}

sinew_freedom sinew_freedom_to_shift(sinew_vec direction) {
    return (sinew_freedom){.motion = {0, 0, 0, direction.x, direction.y, direction.z}};
}

/* The wish that row·motion is `value`. */
static void add_wish(sinew_wishes *wishes, const double row[6], double value, double weight) {
    for (int i = 0; i < 6; i++) {
        wishes->pulls[i] += weight * row[i] * value;
        for (int j = 0; j < 6; j++)
            wishes->weights[i][j] += weight * row[i] * row[j];
    }
}

void sinew_wish_to_move(sinew_wishes *wishes, sinew_vec at, sinew_vec by, double weight) {
    add_wish(wishes, (double[]){0, at.z, -at.y, 1, 0, 0}, by.x, weight);
    add_wish(wishes, (double[]){-at.z, 0, at.x, 0, 1, 0}, by.y, weight);
    add_wish(wishes, (double[]){at.y, -at.x, 0, 0, 0, 1}, by.z, weight);
}

void sinew_wish_to_turn(sinew_wishes *wishes, sinew_vec by, double weight) {
    const double parts[] = {by.x, by.y, by.z};
    for (int i = 0; i < 3; i++) {
        wishes->weights[i][i] += weight;
        wishes->pulls[i] += weight * parts[i];
    }
}

static double dot(const double a[6], const double b[6]) {
    double sum = 0;
    for (int i = 0; i < 6; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Leaves in `wishes` what the freedom cannot grant by itself. */
static void absorb(sinew_freedom *freedom, sinew_wishes *restrict wishes) {
    double pull[6];
    for (int i = 0; i < 6; i++)
        pull[i] = dot(wishes->weights[i], freedom->motion);
    freedom->resistance = fmax(dot(pull, freedom->motion), 0) + freedom->damping;
    freedom->drive = dot(wishes->pulls, freedom->motion) + freedom->damping * freedom->wish;
    for (int i = 0; i < 6; i++) {
        double share = pull[i] / freedom->resistance;
        wishes->pulls[i] -= share * freedom->drive;
        for (int j = 0; j < 6; j++)
            wishes->weights[i][j] -= share * pull[j];
    }
    memcpy(freedom->pull, pull, sizeof pull);
}

static void sweep_up(sinew_fit_part *parts, int count) {
    for (int i = 0; i < count; i++)
        parts[i].all = parts[i].own;
    for (int i = count - 1; i >= 0; i--) {
        sinew_fit_part *part = &parts[i];
        for (int k = part->freedom_count - 1; k >= 0; k--)
            absorb(&part->freedoms[k], &part->all);
        for (int row = 0; row < 6 && part->parent >= 0; row++) {
            sinew_wishes *above = &parts[part->parent].all;
            above->pulls[row] += part->all.pulls[row];
            for (int column = 0; column < 6; column++)
                above->weights[row][column] += part->all.weights[row][column];
        }
    }
}

/* A freedom that meets a bound is not frozen, as that would make the result jump. It is damped by as much as would
 * have stopped it there, so that the next sweep leaves the rest to the others. */
static bool choose_step(sinew_freedom *freedom, const double motion[6]) {
    double wanted = (freedom->drive - dot(freedom->pull, motion)) / freedom->resistance;
    freedom->step = sinew_clamp(wanted, freedom->low, freedom->high);
    if (freedom->step == wanted)
        return false;
    double extra = freedom->resistance * (fabs(wanted) - fabs(freedom->step)) / (fabs(freedom->step) + 1e-4);
    freedom->wish = (freedom->damping * freedom->wish + extra * freedom->step) / (freedom->damping + extra);
    freedom->damping += extra;
    return true;
}

/* Returns whether any freedom met a bound. */
static bool sweep_down(sinew_fit_part *parts, int count) {
    bool bounded = false;
    for (int i = 0; i < count; i++) {
        sinew_fit_part *part = &parts[i];
        for (int row = 0; row < 6; row++)
            part->motion[row] = part->parent < 0 ? 0 : parts[part->parent].motion[row];
        for (int k = 0; k < part->freedom_count; k++) {
            sinew_freedom *freedom = &part->freedoms[k];
            bounded |= choose_step(freedom, part->motion);
            for (int row = 0; row < 6; row++)
                part->motion[row] += freedom->motion[row] * freedom->step;
        }
    }
    return bounded;
}

void sinew_tree_fit(sinew_fit_part *parts, int count) {
    bool bounded = true;
    for (int sweep = 0; bounded && sweep < MOST_SWEEPS; sweep++) {
        sweep_up(parts, count);
        bounded = sweep_down(parts, count);
    }
}
