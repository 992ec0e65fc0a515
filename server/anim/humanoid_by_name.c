/* Roles from names, and the trunk from what lies between them. */
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/humanoid_casting.h"

/* A mesh or a control often has the name of the bone that it belongs to. Of a split bone, the first piece counts. */
static bool is_likelier(const sinew_casting *casting, int bone, int than) {
    const sinew_candidate *a = &casting->bones[bone];
    const sinew_candidate *b = &casting->bones[than];
    if (a->skinned != b->skinned)
        return a->skinned;
    if (a->label.doubt != b->label.doubt)
        return a->label.doubt < b->label.doubt;
    return casting->rig->bones[bone].family_size > casting->rig->bones[than].family_size;
}

static bool has_label(const sinew_casting *casting, int bone, int label, int side) {
    return casting->bones[bone].label.part == label && casting->bones[bone].label.side == side;
}

int sinew_casting_find_named(const sinew_casting *casting, int label, int side, int part) {
    int best = -1;
    for (int bone = 0; bone < casting->rig->bone_count; bone++) {
        if (has_label(casting, bone, label, side) && (best < 0 || is_likelier(casting, bone, best)) &&
            sinew_casting_conflict(casting, part, bone) < 0)
            best = bone;
    }
    return best;
}

static void cast_as(sinew_casting *casting, int label, int side, int left_part) {
    int part = sinew_body_part_on(left_part, side);
    if (casting->roles[part] < 0)
        sinew_casting_offer(casting, part, sinew_casting_find_named(casting, label, side, part));
}

static void cast(sinew_casting *casting, int left_part, int side) {
    cast_as(casting, left_part, side, left_part);
}

/* The trunk's are left out, as Rigify has a "spine" that is the hips. */
static void cast_exact_names(sinew_casting *casting) {
    /* VRM 0.x and Unity count a thumb from "proximal". */
    bool old_thumbs = sinew_rig_find_bone(casting->rig, "leftThumbIntermediate") >= 0 ||
                      sinew_rig_find_bone(casting->rig, "rightThumbIntermediate") >= 0;
    for (int part = SINEW_LEFT_EYE; part < SINEW_BODY_PART_COUNT; part++) {
        const char *name = sinew_body_part_names[part];
        if (!old_thumbs || !strstr(name, "Thumb"))
            sinew_casting_offer(casting, part, sinew_rig_find_bone(casting->rig, name));
    }
}

/* `upper` is the first of three parts. A bone that is just "leg" or "arm" is the segment that no other claims. */
static void cast_limb(sinew_casting *casting, int upper, int vague_label, int side) {
    const int *roles = &casting->roles[sinew_body_part_on(upper, side)];
    cast(casting, upper, side);
    cast(casting, upper + 1, side);
    if ((roles[0] < 0) != (roles[1] < 0))
        cast_as(casting, vague_label, side, roles[0] < 0 ? upper : upper + 1);
    cast(casting, upper + 2, side);
    for (int bone = 0; bone < casting->rig->bone_count && roles[2] < 0; bone++) {
        if (has_label(casting, bone, upper + 2, side))
            casting->misplaced[sinew_body_part_on(upper + 2, side)] = true;
    }
}

static int fork_of_pair(const sinew_casting *casting, int left_part) {
    return sinew_casting_fork(casting, casting->roles[left_part], casting->roles[sinew_body_part_on(left_part, 1)]);
}

void sinew_cast_by_name(sinew_casting *casting) {
    cast_exact_names(casting);
    for (int side = 0; side < 2; side++) {
        cast_limb(casting, SINEW_LEFT_UPPER_LEG, SINEW_SOME_LEG, side);
        cast_limb(casting, SINEW_LEFT_UPPER_ARM, SINEW_SOME_ARM, side);
    }
    cast(casting, SINEW_HIPS, 0);
    int legs = fork_of_pair(casting, SINEW_LEFT_UPPER_LEG);
    int arms = fork_of_pair(casting, SINEW_LEFT_UPPER_ARM);
    sinew_casting_offer(casting, SINEW_HIPS, sinew_casting_fork(casting, legs, arms));

    const int trunk[] = {SINEW_HEAD, SINEW_NECK, SINEW_SPINE, SINEW_CHEST, SINEW_UPPER_CHEST, SINEW_JAW};
    for (size_t i = 0; i < SINEW_COUNT(trunk); i++)
        cast(casting, trunk[i], 0);
    for (int side = 0; side < 2; side++) {
        cast(casting, SINEW_LEFT_SHOULDER, side);
        cast(casting, SINEW_LEFT_TOES, side);
        cast(casting, SINEW_LEFT_EYE, side);
    }
}

/* `upper` is the first of three parts. An arm may have one more bone, its collarbone. */
static void count_up_limb(sinew_casting *casting, int upper, int vague_label, int side) {
    int part = sinew_body_part_on(upper, side);
    if (casting->roles[part] >= 0 || casting->roles[part + 1] >= 0 || casting->roles[part + 2] < 0)
        return;
    int bones[4];
    int count = 0;
    int bone = casting->rig->bones[casting->roles[part + 2]].parent;
    for (; bone >= 0 && count < 4 && has_label(casting, bone, vague_label, side);
         bone = casting->rig->bones[bone].parent)
        bones[count++] = bone;
    bool fits = count == 2 || (count == 3 && upper == SINEW_LEFT_UPPER_ARM);
    for (int i = 0; fits && i < count; i++)
        sinew_casting_offer(casting, part + 1 - i, bones[i]);
}

void sinew_cast_numbered_limbs(sinew_casting *casting) {
    for (int side = 0; side < 2; side++) {
        count_up_limb(casting, SINEW_LEFT_UPPER_LEG, SINEW_SOME_LEG, side);
        count_up_limb(casting, SINEW_LEFT_UPPER_ARM, SINEW_SOME_ARM, side);
    }
}

static bool may_be_trunk(const sinew_casting *casting, int bone) {
    return !casting->bones[bone].label.spare && casting->bones[bone].label.part != SINEW_HIPS;
}

/* Of the bones from `low` up to below `high`, the one that is `share` of the way from the top; or -1. */
static int trunk_bone(const sinew_casting *casting, int high, int low, float share) {
    if (high < 0 || low < 0 || !sinew_rig_is_ancestor(casting->rig, high, low))
        return -1;
    int count = 0;
    for (int bone = low; bone != high; bone = casting->rig->bones[bone].parent)
        count += may_be_trunk(casting, bone);
    int wanted = (int)ceilf(share * (float)(count - 1));
    for (int bone = low; bone != high; bone = casting->rig->bones[bone].parent) {
        if (may_be_trunk(casting, bone) && --count == wanted)
            return bone;
    }
    return -1;
}

void sinew_cast_trunk(sinew_casting *casting) {
    const int *roles = casting->roles;
    int top = fork_of_pair(casting, SINEW_LEFT_UPPER_ARM);
    sinew_casting_offer(casting, SINEW_NECK, trunk_bone(casting, top, roles[SINEW_HEAD], 0));
    int neck = roles[SINEW_NECK];
    if (neck >= 0 && (top < 0 || !sinew_rig_is_ancestor(casting->rig, top, neck)))
        top = casting->rig->bones[neck].parent;
    sinew_casting_offer(casting, SINEW_SPINE, trunk_bone(casting, roles[SINEW_HIPS], top, 0));
    sinew_casting_offer(casting, SINEW_CHEST, trunk_bone(casting, roles[SINEW_HIPS], top, 0.5F));
    sinew_casting_offer(casting, SINEW_UPPER_CHEST, trunk_bone(casting, roles[SINEW_CHEST], top, 1));
}
