/* Levenberg-Marquardt descents from the seed and from other starts, side by side. This is built once for each set of
 * instructions. */
#include <string.h>

#include "server/anim/kernels.h"
#include "server/kinematics/ik_lanes.h"

/* The length that a radian counts as in the search, in the arm's units. */
static const double search_radian = 0.3;

/* Damping grows with the squared error, so that steps are short from afar and Newton's from near. */
static const double damping_gain = 0.05;
static const double least_damping = 1e-10;

/* A step is poor unless it leaves less than this share of the cost. Near a singular solution all steps are slow. */
static const double good_fall = 0.6;
static const double close_fall = 0.9;
static const double close_cost = 1e-5;

/* The poor steps that end a descent; and one from around the seed, which is worth more. */
static const double patience = 3;
static const double seed_patience = 5;

/* How far the second start may be from the seed, in each joint. */
static const double nudge = 0.3;

enum {
    MOST_STEPS = 40000, /* of a search, in all lanes together */
    APPROACH_STARTS = 16,
    APPROACH_STEPS = 200,
};

/* The starts of one solve. The first is the seed, and the second is close to it, in case the seed is singular. */
typedef struct starts {
    const sinew_ik_problem *problem;
    int count;
    uint64_t random;
    wide_bounds bounds;
} starts;

/* From 0 to 1. */
static double draw(starts *s) {
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(int64_t)(s->random >> 11) * 0x1p-53;
}

/* Returns the start's number. */
static int begin(starts *s, stance *at, int lane) {
    const sinew_ik_arm *arm = s->problem->arm;
    int number = s->count++;
    for (int i = 0; i < arm->dof_count; i++) {
        const sinew_ik_range *range = &arm->ranges[i];
        double seed = sinew_clamp(s->problem->seed[i], range->lower, range->upper);
        double width = range->upper - range->lower;
        double value = seed;
        if (number == 1)
            value = sinew_clamp(seed + nudge * (2 * draw(s) - 1), range->lower, range->upper);
        else if (number > 1 && width > (range->periodic ? 2 : 16) * M_PI)
            value = sinew_clamp(seed, range->lower + M_PI, range->upper - M_PI) + M_PI * (2 * draw(s) - 1);
        else if (number > 1)
            value = range->lower + width * draw(s);
        at->q[i][lane] = value;

        /* A joint with a whole turn of range can be wound back afterwards. That is a long way from the seed, though. */
        bool is_free = number > 1 && range->periodic && width >= 2 * M_PI;
        s->bounds.lower[i][lane] = is_free ? -INFINITY : range->lower;
        s->bounds.upper[i][lane] = is_free ? INFINITY : range->upper;
    }
    return number;
}

/* Copies a lane's joints, wound toward the seed, and returns the square of their distance from it. */
static double take(const sinew_ik_problem *problem, const stance *at, int lane, double *q) {
    double distance = 0;
    for (int i = 0; i < problem->arm->dof_count; i++) {
        q[i] = sinew_ik_fit(&problem->arm->ranges[i], at->q[i][lane], problem->seed[i]);
        distance += (q[i] - problem->seed[i]) * (q[i] - problem->seed[i]);
    }
    return distance;
}

/* The best joints so far. */
typedef struct record {
    bool solved;
    double cost;
    double distance;
    double *q;
} record;

static void note_solution(const sinew_ik_problem *problem, const stance *at, int lane, record *best) {
    double q[SINEW_MAX_DOF];
    double distance = take(problem, at, lane, q);
    if (best->solved && distance >= best->distance)
        return;
    best->solved = true;
    best->distance = distance;
    memcpy(best->q, q, (size_t)problem->arm->dof_count * sizeof *q);
}

static void note_failure(const sinew_ik_problem *problem, const stance *at, int lane, record *best) {
    if (!best->solved && at->cost[lane] < best->cost) {
        best->cost = at->cost[lane];
        take(problem, at, lane, best->q);
    }
}

/* It ends at the first solution, but not before the descents from around the seed have, as theirs would be nearer. */
static bool search(const sinew_ik_problem *problem, double *q) {
    double weight = problem->position_only ? 0 : search_radian;
    starts s;
    s.problem = problem;
    s.count = 0;
    s.random = 0;
    stance at;
    for (int i = 0; i < problem->arm->dof_count; i++)
        at.q[i] = s.bounds.lower[i] = s.bounds.upper[i] = spread(0);
    int numbers[IK_LANES];
    for (int lane = 0; lane < IK_LANES; lane++)
        numbers[lane] = begin(&s, &at, lane);
    record best = {.cost = INFINITY, .q = q};
    take(problem, &at, 0, q);

    wide lowest = spread(INFINITY);
    wide chances = spread(patience);
    chances[0] = chances[1] = seed_patience;
    for (int step = 0; step < MOST_STEPS; step += IK_LANES) {
        evaluate(problem, weight, &at);
        wide_mask solved = (at.position_miss <= problem->position_tolerance * problem->position_tolerance) &
                           (at.rotation_miss <= problem->rotation_tolerance * problem->rotation_tolerance);
        wide fall = choose(at.cost < close_cost, spread(close_fall), spread(good_fall));
        chances = choose(at.cost < lowest * fall, chances, chances - 1);
        lowest = choose(at.cost < lowest, at.cost, lowest);
        wide_mask ended = solved | (chances <= 0);
        for (int lane = 0; lane < IK_LANES; lane++) {
            if (solved[lane])
                note_solution(problem, &at, lane, &best);
            else if (ended[lane])
                note_failure(problem, &at, lane, &best);
        }
        if (solved[0] && numbers[0] == 0)
            return true;
        if (best.solved && (numbers[0] > 0 || ended[0]) && (numbers[1] > 1 || ended[1]))
            return true;

        descend(&at, problem->arm->dof_count, &s.bounds, at.cost * damping_gain + least_damping, at.q);
        for (int lane = 0; lane < IK_LANES; lane++) {
            if (ended[lane]) {
                numbers[lane] = begin(&s, &at, lane);
                lowest[lane] = INFINITY;
                chances[lane] = patience;
            }
        }
    }
    return best.solved;
}

/* Descends to the bottom, and takes back each step that does not help. */
static void settle(const sinew_ik_problem *problem, double weight, const wide_bounds *bounds, stance *at) {
    int count = problem->arm->dof_count;
    stance trial;
    evaluate(problem, weight, at);
    wide damping = at->cost + least_damping;
    for (int step = 0; step < APPROACH_STEPS; step++) {
        descend(at, count, bounds, damping, trial.q);
        evaluate(problem, weight, &trial);
        wide_mask better = trial.cost < at->cost;
        damping = choose(better, damping * 0.5 + least_damping, damping * 3);
        at->cost = choose(better, trial.cost, at->cost);
        for (int row = 0; row < ROWS; row++)
            at->error[row] = choose(better, trial.error[row], at->error[row]);
        for (int i = 0; i < count; i++) {
            at->q[i] = choose(better, trial.q[i], at->q[i]);
            for (int row = 0; row < ROWS; row++)
                at->columns[i][row] = choose(better, trial.columns[i][row], at->columns[i][row]);
        }
    }
}

static void approach(const sinew_ik_problem *problem, double radian, double *q) {
    size_t size = (size_t)problem->arm->dof_count * sizeof *q;
    double given[SINEW_MAX_DOF];
    memcpy(given, q, size);
    starts s = {problem};
    stance at = {0};
    record best = {.cost = INFINITY};
    while (s.count < APPROACH_STARTS) {
        for (int lane = 0; lane < IK_LANES; lane++)
            begin(&s, &at, lane);
        for (int i = 0; i < problem->arm->dof_count && s.count == APPROACH_STARTS; i++)
            at.q[i][0] = given[i];
        settle(problem, problem->position_only ? 0 : radian, &s.bounds, &at);

        /* Of poses that are as near as makes no difference, the one whose joints are nearest to the seed. */
        for (int lane = 0; lane < IK_LANES; lane++) {
            double found[SINEW_MAX_DOF];
            double distance = take(problem, &at, lane, found);
            double gain = sqrt(best.cost) - sqrt(at.cost[lane]);
            /* It shrinks with the miss, so that no solution is traded for a pose that is none. */
            double slack = problem->position_tolerance * fmin(1, sqrt(at.cost[lane]) * 100);
            if (gain > slack || (gain > -slack && distance < best.distance)) {
                best = (record){.cost = at.cost[lane], .distance = distance};
                memcpy(q, found, size);
            }
        }
    }
}

const sinew_ik_kernels SINEW_KERNEL(sinew_ik_kernels) = {IK_NAME, search, approach};
