/* Roles from the rest pose alone: two legs, and above them two arms and a head. No axis is taken for granted. Lengths
 * are compared with that of a leg. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/anim/humanoid_limbs.h"

typedef struct limbs {
    const sinew_limb_pair *pair;
    sinew_limb_joints joints;
    vec3 upper, lower, end; /* each half way between the two sides */
} limbs;

typedef struct body {
    limbs legs, arms;
    int hips;
    vec3 up;
    float cost;
} body;

/* Legs and spine may each have a bone or two of their own below the hips. */
static const int most_steps_to_hips = 3;

static limbs limbs_of(const sinew_casting *casting, const sinew_limb_pair *pair, sinew_limb_joints joints) {
    limbs made = {pair, joints};
    sinew_limb_pair_middle(casting, pair, joints.upper, made.upper);
    sinew_limb_pair_middle(casting, pair, joints.lower, made.lower);
    sinew_limb_pair_middle(casting, pair, joints.end, made.end);
    return made;
}

static float along(const float *from, const float *to, const float *direction) {
    return (to[0] - from[0]) * direction[0] + (to[1] - from[1]) * direction[1] + (to[2] - from[2]) * direction[2];
}

static int find_hips(const sinew_rig *rig, const body *b) {
    int chest = b->arms.pair->fork;
    const int *first = b->legs.pair->bones[0];
    for (int side = 0; side < 2; side++) {
        if (sinew_rig_is_at_or_below(rig, first[side], chest))
            return -1;
    }
    int hips = b->legs.pair->fork;
    for (int steps = 0; hips >= 0 && steps < most_steps_to_hips; steps++, hips = rig->bones[hips].parent) {
        if (sinew_rig_is_ancestor(rig, hips, chest))
            return hips;
    }
    return -1;
}

/* Against hair, wings and capes: arms have hands, a usual length, and start at the height of their upper joints. */
static float cost_of_arms(const sinew_casting *casting, const body *b, float trunk) {
    const limbs *arms = &b->arms;
    float leg = b->legs.joints.length;
    vec3 start;
    sinew_limb_pair_middle(casting, arms->pair, 0, start);
    float drop = fmaxf(along(arms->upper, start, b->up), 0) / leg;
    float fingers = fminf((float)casting->bones[arms->pair->bones[arms->joints.end][0]].branch_count, 4);
    float misfit = fabsf(logf(arms->joints.length / leg / 0.65F)) + fabsf(logf(trunk / 0.65F));
    return arms->joints.cost + 20 * (arms->pair->skew + drop) + 8 * misfit - (fingers > 1 ? 2 * fingers : 0);
}

/* Against skirts and coats: legs go furthest down. */
static float cost_of_legs(const body *b) {
    const limbs *legs = &b->legs;
    return legs->joints.cost + 20 * legs->pair->skew - 12 * logf(along(legs->end, legs->upper, b->up));
}

static bool rate_body(const sinew_casting *casting, body *b) {
    b->hips = find_hips(casting->rig, b);
    if (b->hips < 0)
        return false;
    float leg = b->legs.joints.length;
    glm_vec3_sub(b->arms.upper, b->legs.upper, b->up);
    float trunk = sinew_normalise(b->up) / leg;
    float arm = b->arms.joints.length / leg;
    bool upright = along(b->legs.end, b->legs.upper, b->up) > 0.7F * leg;
    bool square = fabsf(along(GLM_VEC3_ZERO, b->legs.pair->across, b->arms.pair->across)) > 0.8F;
    b->cost = cost_of_legs(b) + cost_of_arms(casting, b, trunk);
    return upright && square && trunk > 0.25F && trunk < 3 && arm > 0.3F && arm < 3;
}

static bool find_body(const sinew_casting *casting, const sinew_limb_pair *pairs, int count, body *best) {
    limbs as_arms[SINEW_MOST_LIMB_PAIRS];
    for (int i = 0; i < count; i++)
        as_arms[i] = limbs_of(casting, &pairs[i], sinew_limb_pair_as_arms(casting, &pairs[i]));
    *best = (body){.cost = INFINITY};
    for (int i = 0; i < count; i++) {
        body b = {limbs_of(casting, &pairs[i], sinew_limb_pair_as_legs(casting, &pairs[i]))};
        for (int j = 0; j < count; j++) {
            b.arms = as_arms[j];
            if (rate_body(casting, &b) && b.cost < best->cost)
                *best = b;
        }
    }
    return best->legs.pair != NULL;
}

static bool is_in_limbs(const sinew_rig *rig, const sinew_limb_pair *pair, int bone) {
    const int *first = pair->bones[0];
    return sinew_rig_is_at_or_below(rig, first[0], bone) || sinew_rig_is_at_or_below(rig, first[1], bone);
}

/* The bone nearest to where a head usually is. One that carries others, such as eyes and hair, counts as nearer. */
static int find_head(const sinew_casting *casting, body *b) {
    const sinew_rig *rig = casting->rig;
    float leg = b->legs.joints.length;
    vec3 usual;
    glm_vec3_copy(b->arms.upper, usual);
    glm_vec3_muladds(b->up, 0.2F * leg, usual);
    int head = -1;
    float least = INFINITY;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        sinew_candidate *known = &casting->bones[bone];
        if (!known->shapes || known->label.spare || !sinew_rig_is_ancestor(rig, b->arms.pair->fork, bone) ||
            is_in_limbs(rig, b->arms.pair, bone) || along(b->arms.upper, known->position, b->up) < -0.05F * leg)
            continue;
        float carried = glm_clamp((float)known->branch_count - 1, 0, 3);
        float cost = glm_vec3_distance(known->position, usual) / leg - 0.05F * carried;
        if (cost < least) {
            least = cost;
            head = bone;
        }
    }
    return head;
}

/* Which of the legs' two chains is the left. Toes, knees and collarbones are in front and elbows behind; failing all,
 * +Z is in front. */
static int left_leg_of(const sinew_casting *casting, body *b) {
    limbs *legs = &b->legs;
    vec3 across = {legs->pair->across[0], legs->pair->across[1], legs->pair->across[2]};
    vec3 forward; /* if the first is */
    vec3 toes;
    vec3 straight_knee;
    vec3 straight_elbow;
    glm_vec3_cross(across, b->up, forward);
    sinew_limb_pair_middle(casting, legs->pair, legs->pair->count - 1, toes);
    glm_vec3_center(legs->upper, legs->end, straight_knee);
    glm_vec3_center(b->arms.upper, b->arms.end, straight_elbow);
    float signs = along(legs->end, toes, forward) + along(straight_knee, legs->lower, forward) +
                  0.5F * along(b->arms.lower, straight_elbow, forward);
    if (b->arms.joints.upper > 0) {
        vec3 collar;
        sinew_limb_pair_middle(casting, b->arms.pair, 0, collar);
        signs += 0.25F * along(casting->bones[b->arms.pair->fork].position, collar, forward);
    }
    return signs / legs->joints.length + 0.01F * forward[2] >= 0 ? 0 : 1;
}

/* `upper` is the first of three parts, and `left` the pair's chain that is on the left. */
static void note_limbs(const limbs *found, int upper, int left, int roles[]) {
    for (int side = 0; side < 2; side++) {
        const sinew_limb_joints *joints = &found->joints;
        int chain = side == 0 ? left : 1 - left;
        int *limb = &roles[sinew_body_part_on(upper, side)];
        limb[0] = found->pair->bones[joints->upper][chain];
        limb[1] = found->pair->bones[joints->lower][chain];
        limb[2] = found->pair->bones[joints->end][chain];
        if (upper == SINEW_LEFT_UPPER_ARM && joints->upper > 0)
            roles[sinew_body_part_on(SINEW_LEFT_SHOULDER, side)] = found->pair->bones[0][chain];
        if (upper == SINEW_LEFT_UPPER_LEG && joints->end + 1 < found->pair->count)
            roles[sinew_body_part_on(SINEW_LEFT_TOES, side)] = found->pair->bones[joints->end + 1][chain];
    }
}

static bool guess_roles(const sinew_casting *casting, int roles[]) {
    sinew_limb_pair *pairs = sinew_alloc(SINEW_MOST_LIMB_PAIRS, sizeof *pairs);
    body b;
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
        roles[part] = -1;
    if (find_body(casting, pairs, sinew_limb_pairs_find(casting, pairs), &b)) {
        int left = left_leg_of(casting, &b);
        bool same_order = along(GLM_VEC3_ZERO, b.legs.pair->across, b.arms.pair->across) > 0;
        roles[SINEW_HIPS] = b.hips;
        roles[SINEW_HEAD] = find_head(casting, &b);
        note_limbs(&b.legs, SINEW_LEFT_UPPER_LEG, left, roles);
        note_limbs(&b.arms, SINEW_LEFT_UPPER_ARM, same_order ? left : 1 - left, roles);
    }
    free(pairs);
    return roles[SINEW_HEAD] >= 0;
}

static int across_from(int part) {
    if (part < SINEW_LEFT_EYE)
        return part;
    return part < SINEW_RIGHT_EYE ? part + SINEW_SIDE_STEP : part - SINEW_SIDE_STEP;
}

/* Names and overrides know the sides better than a bend of the knees does. */
static bool has_sides_crossed(const sinew_casting *casting, const int guessed[]) {
    int votes = 0;
    for (int part = SINEW_LEFT_EYE; part < SINEW_BODY_PART_COUNT; part++) {
        int given = casting->roles[part];
        if (given >= 0)
            votes += (given == guessed[across_from(part)]) - (given == guessed[part]);
    }
    return votes > 0;
}

void sinew_cast_by_shape(sinew_casting *casting) {
    int guessed[SINEW_BODY_PART_COUNT];
    sinew_casting_measure(casting, true);
    if (!guess_roles(casting, guessed)) {
        sinew_casting_measure(casting, false);
        if (!guess_roles(casting, guessed))
            return;
    }
    bool crossed = has_sides_crossed(casting, guessed);
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        bool follows_misplaced = part > 0 && casting->misplaced[sinew_body_part_parent(part)];
        if (!casting->misplaced[part] && !follows_misplaced)
            sinew_casting_offer(casting, part, guessed[crossed ? across_from(part) : part]);
    }
}
