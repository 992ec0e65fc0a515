#include "server/anim/humanoid_limbs.h"

static const float most_skew = 0.25F;

static float *position_of(const sinew_casting *casting, int bone) {
    return casting->bones[bone].position;
}

/* Lengths are compared and not places, so that the two sides may stand a little differently. */
static bool are_alike(const sinew_casting *casting, int a, int b) {
    float first = sinew_casting_distance(casting, casting->rig->bones[a].parent, a);
    float second = sinew_casting_distance(casting, casting->rig->bones[b].parent, b);
    float shorter_reach = fminf(casting->bones[a].reach, casting->bones[b].reach);
    return fabsf(first - second) <= 0.2F * fmaxf(first, second) + 0.02F * shorter_reach;
}

/* Moves `at` on to the two alike children that reach furthest. What one hand holds has no match, and is passed by. */
static bool step_down(const sinew_casting *casting, int at[2]) {
    const sinew_candidate *first = &casting->bones[at[0]];
    const sinew_candidate *second = &casting->bones[at[1]];
    float best = -INFINITY;
    for (int i = 0; i < first->branch_count; i++) {
        for (int j = 0; j < second->branch_count; j++) {
            float a = casting->bones[first->branches[i]].reach;
            float b = casting->bones[second->branches[j]].reach;
            float merit = fminf(a, b) - 0.1F * fabsf(a - b);
            if (merit > best && are_alike(casting, first->branches[i], second->branches[j])) {
                best = merit;
                at[0] = first->branches[i];
                at[1] = second->branches[j];
            }
        }
    }
    return best > -INFINITY;
}

void sinew_limb_pair_middle(const sinew_casting *casting, const sinew_limb_pair *pair, int index, vec3 out) {
    glm_vec3_center(position_of(casting, pair->bones[index][0]), position_of(casting, pair->bones[index][1]), out);
}

static void measure_pair(const sinew_casting *casting, sinew_limb_pair *pair) {
    vec3 apart[SINEW_MOST_LIMB_BONES] = {0};
    for (int i = 0; i < pair->count; i++) {
        glm_vec3_sub(position_of(casting, pair->bones[i][0]), position_of(casting, pair->bones[i][1]), apart[i]);
        glm_vec3_add(pair->across, apart[i], pair->across);
        if (i > 0)
            pair->length += sinew_casting_distance(casting, pair->bones[i - 1][0], pair->bones[i][0]);
    }
    sinew_normalise(pair->across);
    for (int i = 0; i < pair->count; i++) {
        vec3 middle;
        vec3 aslant;
        sinew_limb_pair_middle(casting, pair, i, middle);
        glm_vec3_sub(middle, position_of(casting, pair->fork), middle);
        glm_vec3_cross(apart[i], pair->across, aslant);
        float off = glm_vec3_norm(aslant) + fabsf(glm_vec3_dot(middle, pair->across));
        pair->skew += off / pair->length / (float)pair->count;
    }
}

static bool trace_pair(const sinew_casting *casting, int fork, int a, int b, sinew_limb_pair *pair) {
    int at[2] = {a, b};
    *pair = (sinew_limb_pair){.fork = fork};
    bool goes_on = are_alike(casting, a, b);
    for (int steps = 0; goes_on && steps < SINEW_MOST_LIMB_BONES; steps++) {
        if (!casting->bones[at[0]].label.spare && !casting->bones[at[1]].label.spare) {
            pair->bones[pair->count][0] = at[0];
            pair->bones[pair->count++][1] = at[1];
        }
        goes_on = step_down(casting, at);
    }
    if (pair->count < 3)
        return false;
    measure_pair(casting, pair);
    return pair->skew < most_skew;
}

static void keep_if_long(const sinew_limb_pair *pair, sinew_limb_pair *pairs, int *count) {
    if (*count < SINEW_MOST_LIMB_PAIRS) {
        pairs[(*count)++] = *pair;
        return;
    }
    sinew_limb_pair *shortest = pairs;
    for (int i = 1; i < *count; i++)
        shortest = pairs[i].length < shortest->length ? &pairs[i] : shortest;
    if (pair->length > shortest->length)
        *shortest = *pair;
}

/* Each child keeps only its best mirror image, or the strands of a skirt would pair in every way. */
static void pair_children(const sinew_casting *casting, int fork, sinew_limb_pair *pairs, int *count) {
    const sinew_candidate *parent = &casting->bones[fork];
    for (int i = 0; i < parent->branch_count; i++) {
        sinew_limb_pair best = {.skew = INFINITY};
        for (int j = i + 1; j < parent->branch_count; j++) {
            sinew_limb_pair pair;
            if (trace_pair(casting, fork, parent->branches[i], parent->branches[j], &pair) && pair.skew < best.skew)
                best = pair;
        }
        if (best.count > 0)
            keep_if_long(&best, pairs, count);
    }
}

int sinew_limb_pairs_find(const sinew_casting *casting, sinew_limb_pair pairs[SINEW_MOST_LIMB_PAIRS]) {
    int count = 0;
    for (int bone = 0; bone < casting->rig->bone_count; bone++)
        pair_children(casting, bone, pairs, &count);
    return count;
}

/* The last two are shares of the length of a limb's two segments. */
typedef struct proportions {
    float ratio;  /* of the upper segment to the lower */
    float width;  /* from the body's middle to the upper joint */
    float beyond; /* the most that a hand or foot usually adds */
} proportions;

static float squared(float value) {
    return value * value;
}

static float span(const sinew_casting *casting, const sinew_limb_pair *pair, int from, int to) {
    return sinew_casting_distance(casting, pair->bones[from][0], pair->bones[to][0]);
}

/* Bones within a segment should be like twist bones: on its line, and with one child. */
static float cost_of_passing(const sinew_casting *casting, const sinew_limb_pair *pair, int from, int to) {
    float *start = position_of(casting, pair->bones[from][0]);
    vec3 line;
    glm_vec3_sub(position_of(casting, pair->bones[to][0]), start, line);
    float length = sinew_normalise(line);
    float cost = 0;
    for (int i = from + 1; i < to; i++) {
        vec3 way;
        vec3 off;
        glm_vec3_sub(position_of(casting, pair->bones[i][0]), start, way);
        glm_vec3_cross(way, line, off);
        bool forks = casting->bones[pair->bones[i][0]].branch_count > 1;
        cost += 0.2F + 30 * glm_vec3_norm(off) / length + (forks ? 4.0F : 0);
    }
    return cost;
}

static void rate_joints(const sinew_casting *casting, const sinew_limb_pair *pair, const proportions *usual,
                        sinew_limb_joints *joints) {
    float upper = span(casting, pair, joints->upper, joints->lower);
    float lower = span(casting, pair, joints->lower, joints->end);
    float length = upper + lower;
    float width = sinew_casting_distance(casting, pair->bones[joints->upper][0], pair->bones[joints->upper][1]) / 2;
    float beyond = span(casting, pair, joints->end, pair->count - 1);
    joints->length = length;
    joints->cost = squared(logf(upper / lower / usual->ratio) / 0.3F) +
                   squared((width / length - usual->width) / 0.12F) +
                   squared(fmaxf(beyond / length - usual->beyond, 0) / 0.1F) + 3 * logf(pair->length / length) +
                   cost_of_passing(casting, pair, joints->upper, joints->lower) +
                   cost_of_passing(casting, pair, joints->lower, joints->end);
}

static sinew_limb_joints best_joints(const sinew_casting *casting, const sinew_limb_pair *pair,
                                     const proportions *usual) {
    sinew_limb_joints best = {.cost = INFINITY};
    for (int upper = 0; upper < pair->count; upper++) {
        for (int lower = upper + 1; lower < pair->count; lower++) {
            for (int end = lower + 1; end < pair->count; end++) {
                sinew_limb_joints joints = {upper, lower, end};
                rate_joints(casting, pair, usual, &joints);
                best = joints.cost < best.cost ? joints : best;
            }
        }
    }
    return best;
}

sinew_limb_joints sinew_limb_pair_as_legs(const sinew_casting *casting, const sinew_limb_pair *pair) {
    return best_joints(casting, pair, &(proportions){1, 0.14F, 0.3F});
}

sinew_limb_joints sinew_limb_pair_as_arms(const sinew_casting *casting, const sinew_limb_pair *pair) {
    return best_joints(casting, pair, &(proportions){1.1F, 0.33F, 0.45F});
}
