/* Finds a pose to start a limb from, by a pattern search on how awkward it is. */
#include <string.h>

#include "server/kinematics/robot_arms.h"

enum {
    STARTS = 24,
    MOST_SWEEPS = 200, /* over all joints, from one start */
};

/* What looks at ease, in model space. */
static const struct ease {
    sinew_vec reach;    /* from the first joint to the tip, as shares of the limb's length */
    sinew_vec pointing; /* from the wrist to the tip */
    double elbow_up;
    double in_line; /* how much it counts that the tip is not to one side */
} eases[] = {
    [SINEW_LIMB_ONLY_ARM] = {{0.42, 0, 0.15}, {0, 0, -1}, 1, 1},
    [SINEW_LIMB_ARM] = {{0.6, 0, -0.3}, {1, 0, 0}, -1, 0.5},
    [SINEW_LIMB_LEG] = {{0, 0, -0.6}, {0, 0, 0}, 0, 0},
};

typedef struct limb {
    const sinew_robot_chain *chain;
    sinew_rigid base;
    const struct ease *ease;
    double length;
    double middles[SINEW_MAX_DOF]; /* of the part of each range that is searched */
    double halves[SINEW_MAX_DOF];
} limb;

/* The logarithm of the volume that the columns span, by Gram-Schmidt on rows. A short limb spans fewer than six, which
 * costs every pose the same. */
static double dexterity(const limb *l, const sinew_jacobian_column *columns) {
    int count = l->chain->dof_count;
    double rows[6][SINEW_MAX_DOF + 6] = {0};
    for (int i = 0; i < count; i++) {
        double parts[6];
        sinew_vec_store(sinew_vec_scale(columns[i].linear, l->chain->dofs[i].slides ? 1 : 2 / l->length), parts);
        sinew_vec_store(columns[i].angular, parts + 3);
        for (int row = 0; row < 6; row++)
            rows[row][i] = parts[row];
    }
    double volume = 1;
    for (int row = 0; row < 6; row++) {
        rows[row][count + row] = 0.01;
        for (int above = 0; above <= row; above++) {
            double along = 0;
            for (int i = 0; i < count + 6; i++)
                along += rows[row][i] * rows[above][i];
            for (int i = 0; i < count + 6; i++)
                rows[row][i] = above < row ? rows[row][i] - along * rows[above][i] : rows[row][i] / sqrt(along);
            volume *= above < row ? 1 : sqrt(along);
        }
    }
    return log(volume);
}

static double awkwardness(const limb *l, const double *q) {
    const sinew_robot_chain *chain = l->chain;
    sinew_rigid frames[SINEW_MAX_DOF];
    sinew_jacobian_column columns[SINEW_MAX_DOF];
    sinew_robot_chain_jacobian(chain, q, columns);
    sinew_vec tip = sinew_rigid_point(l->base, sinew_robot_chain_frames(chain, q, frames).position);
    sinew_vec first = sinew_rigid_point(l->base, frames[0].position);
    sinew_vec miss = sinew_vec_sub(sinew_vec_scale(sinew_vec_sub(tip, first), 1 / l->length), l->ease->reach);
    miss.y *= l->ease->in_line;
    double cost = 30 * sinew_vec_dot(miss, miss) - 0.5 * dexterity(l, columns);

    sinew_vec pointing = {0};
    for (int i = 0; i < chain->step_count; i++) {
        sinew_vec pivot = sinew_rigid_point(l->base, frames[i].position);
        /* A wrist that lies beyond the tip is folded back on itself. */
        double beyond = fmax(pivot.x - tip.x, 0);
        cost += (20 * beyond - 3 * l->ease->elbow_up * (pivot.z - first.z)) / l->length / chain->step_count;
        if (sinew_vec_distance(pivot, tip) > 0.02 * l->length)
            pointing = sinew_vec_unit(sinew_vec_sub(tip, pivot));
    }
    cost -= 2 * sinew_vec_dot(pointing, l->ease->pointing);

    for (int i = 0; i < chain->dof_count; i++) {
        double off_middle = l->halves[i] > 0 ? (q[i] - l->middles[i]) / l->halves[i] : 0;
        double turned = chain->dofs[i].slides ? 0 : q[i];
        cost += 0.5 * pow(off_middle, 4) + 0.03 * turned * turned;
    }
    return cost;
}

static double improve(const limb *l, double *q) {
    double least = awkwardness(l, q);
    double stride = 0.25;
    for (int sweep = 0; sweep < MOST_SWEEPS && stride > 1e-3; sweep++) {
        bool improved = false;
        for (int move = 0; move < 2 * l->chain->dof_count; move++) {
            int i = move / 2;
            double before = q[i];
            q[i] = sinew_clamp(before + (move % 2 ? stride : -stride) * l->halves[i], l->middles[i] - l->halves[i],
                               l->middles[i] + l->halves[i]);
            double cost = awkwardness(l, q);
            improved = improved || cost < least;
            q[i] = cost < least ? q[i] : before;
            least = fmin(least, cost);
        }
        stride *= improved ? 1 : 0.5;
    }
    return least;
}

void sinew_robot_chain_bend(const sinew_robot_chain *chain, sinew_rigid base, sinew_limb_kind kind, double *q) {
    limb l = {chain, base, &eases[kind], sinew_vec_length(chain->end.position)};
    for (int i = 1; i < chain->step_count; i++)
        l.length += sinew_vec_length(chain->steps[i].origin.position);
    l.length = l.length > 1e-3 ? l.length : 1;
    for (int i = 0; i < chain->dof_count; i++) {
        const sinew_dof *dof = &chain->dofs[i];
        double half = fmin((dof->upper - dof->lower) / 2, dof->slides ? l.length : 4);
        l.middles[i] = fmin(fmax(0, dof->lower + half), dof->upper - half);
        l.halves[i] = 0.85 * half;
        q[i] = l.middles[i];
    }
    double least = INFINITY;
    uint32_t random = 1;
    for (int start = 0; start < STARTS; start++) {
        double trial[SINEW_MAX_DOF] = {0};
        for (int i = 0; i < chain->dof_count; i++) {
            random = random * 1664525U + 1013904223U;
            trial[i] = l.middles[i] + 0.7 * l.halves[i] * (random * 0x1p-31 - 1);
        }
        double cost = improve(&l, trial);
        if (cost < least) {
            least = cost;
            memcpy(q, trial, (size_t)chain->dof_count * sizeof *q);
        }
    }
}
