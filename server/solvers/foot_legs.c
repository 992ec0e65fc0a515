#include "server/solvers/foot_legs.h"

#include <string.h>

static bool find_feet(const sinew_items *given, const sinew_rig *rig, sinew_ref *feet, int *count, sinew_error *err) {
    if (given->json) {
        *count = given->count;
        memcpy(feet, given->items, (size_t)given->count * sizeof *feet);
        return true;
    }
    int bones[SINEW_MAX_FEET];
    *count = sinew_rest_feet(rig, bones);
    for (int i = 0; i < *count; i++)
        feet[i] = (sinew_ref){rig->bones[bones[i]].name, bones[i]};
    return *count > 0 || sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                                    "parameter \"feet\" is missing, and the rig has no legs that stand on y = 0");
}

/* The lowest bone that is above all the feet, with room for a leg between. */
static bool find_pelvis(const sinew_legs *legs, const sinew_rig *rig, const sinew_ref *feet, sinew_ref *pelvis,
                        sinew_error *err) {
    if (pelvis->name || rig->humanoid)
        return sinew_body_default(rig, "pelvis", SINEW_HIPS, pelvis, err);
    int bone = feet[0].index;
    for (int i = 0; i < legs->count; i++) {
        while (bone >= 0 && !(sinew_rig_is_ancestor(rig, bone, feet[i].index) &&
                              sinew_rig_links_between(rig, bone, feet[i].index) >= 3))
            bone = rig->bones[bone].parent;
    }
    pelvis->index = bone;
    if (bone < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "the feet do not hang from one bone by legs of two bones or more");
    return sinew_rig_resolve_bone(rig, pelvis, err);
}

/* Where the leg of one foot parts from those of the others, or else the pelvis. */
static int fork_above(const sinew_legs *legs, const sinew_rig *rig, const sinew_ref *feet, int foot) {
    int bone = foot;
    for (; bone >= 0 && bone != legs->pelvis; bone = rig->bones[bone].parent) {
        for (int i = 0; i < legs->count; i++) {
            if (feet[i].index != foot && sinew_rig_is_ancestor(rig, bone, feet[i].index))
                return bone;
        }
    }
    return bone;
}

static bool find_leg(sinew_legs *legs, const sinew_rig *rig, const sinew_ref *feet, int i, sinew_error *err) {
    for (int other = 0; other < i; other++) {
        if (feet[other].index == feet[i].index)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "foot \"%s\" is given twice", feet[i].name);
    }
    if (!sinew_rig_is_ancestor(rig, legs->pelvis, feet[i].index))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "foot \"%s\" must descend from pelvis \"%s\"", feet[i].name,
                          rig->bones[legs->pelvis].name);
    int fork = fork_above(legs, rig, feet, feet[i].index);
    if (!sinew_leg_find(rig, fork, feet[i].index, &legs->soles[i].leg))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "foot \"%s\" has no leg: it needs two bones with a length between itself and \"%s\"",
                          feet[i].name, rig->bones[fork].name);
    return true;
}

/* It is 0, unless the rig hangs from its origin and its first clip leaves it hanging. It is then at the lowest
 * bone of the feet. */
static double find_floor(const sinew_legs *legs, const sinew_rig *rig) {
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    if (rig->clip_count > 0)
        sinew_pose_sample(&pose, 0, 0, 1);
    double at_rest = INFINITY;
    double in_clip = INFINITY;
    for (int i = 0; i < legs->count; i++) {
        const sinew_sole *sole = &legs->soles[i];
        mat4 foot;
        sinew_pose_bone_model(&pose, sole->leg.foot, foot);
        for (int bone = sole->leg.foot; bone < rig->bone_count; bone++) {
            if (sinew_rig_is_at_or_below(rig, sole->leg.foot, bone))
                at_rest = fmin(at_rest, sinew_rest_position(rig, bone).y);
        }
        in_clip = fmin(in_clip, foot[3][1]);
    }
    sinew_pose_free(&pose);
    return fmax(at_rest, in_clip) < -0.3 * legs->length ? at_rest : 0;
}

bool sinew_legs_bind(sinew_legs *legs, const sinew_binding *binding, const sinew_items *feet, sinew_ref *pelvis,
                     sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    sinew_ref found[SINEW_MAX_FEET] = {0};
    if (!find_feet(feet, rig, found, &legs->count, err) || !find_pelvis(legs, rig, found, pelvis, err))
        return false;
    legs->soles = sinew_arena_alloc(binding->arena, (size_t)legs->count, sizeof *legs->soles);
    legs->facing = sinew_body_facing(rig);
    legs->pelvis = pelvis->index;

    double front = -INFINITY;
    double back = INFINITY;
    for (int i = 0; i < legs->count; i++) {
        if (!find_leg(legs, rig, found, i, err))
            return false;
        const sinew_leg *leg = &legs->soles[i].leg;
        double ahead = sinew_vec_dot(sinew_rest_position(rig, leg->hip), legs->facing);
        front = fmax(front, ahead);
        back = fmin(back, ahead);
        legs->length = fmax(legs->length, leg->length);
    }
    legs->floor = find_floor(legs, rig);
    for (int i = 0; i < legs->count; i++)
        sinew_sole_learn(&legs->soles[i], rig, legs->floor);
    legs->pitches = !rig->humanoid && legs->count > 2 && front - back > 0.3 * legs->length;
    return true;
}
