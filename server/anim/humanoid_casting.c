#include "server/anim/humanoid_casting.h"

sinew_casting sinew_casting_open(const sinew_rig *rig, sinew_arena *arena) {
    sinew_casting casting = {rig, sinew_arena_alloc(arena, (size_t)rig->bone_count, sizeof *casting.bones)};
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
        casting.roles[part] = -1;
    for (int skin = 0; skin < rig->skin_count; skin++) {
        for (int i = 0; i < rig->skins[skin].bone_count; i++)
            casting.bones[rig->skins[skin].bones[i]].skinned = true;
    }
    for (int bone = rig->bone_count - 1; bone >= 0; bone--) {
        sinew_candidate *known = &casting.bones[bone];
        known->label = sinew_label_of(rig->bones[bone].name);
        for (int i = 0; i < 3; i++)
            known->position[i] = rig->rest_model[bone].rows[i][3];
        if (known->skinned && rig->bones[bone].parent >= 0)
            casting.bones[rig->bones[bone].parent].skinned = true;
    }
    return casting;
}

static void add_branch(sinew_casting *casting, int parent, int bone) {
    sinew_candidate *above = &casting->bones[parent];
    int at = above->branch_count;
    if (at < SINEW_MOST_BRANCHES)
        above->branch_count++;
    for (; at > 0 && casting->bones[above->branches[at - 1]].reach <= casting->bones[bone].reach; at--) {
        if (at < SINEW_MOST_BRANCHES)
            above->branches[at] = above->branches[at - 1];
    }
    if (at < SINEW_MOST_BRANCHES)
        above->branches[at] = bone;
}

void sinew_casting_measure(sinew_casting *casting, bool skinned_only) {
    for (int bone = 0; bone < casting->rig->bone_count; bone++)
        casting->bones[bone].branch_count = 0;
    for (int bone = casting->rig->bone_count - 1; bone >= 0; bone--) {
        sinew_candidate *known = &casting->bones[bone];
        int parent = casting->rig->bones[bone].parent;
        float length = parent < 0 ? 0 : sinew_casting_distance(casting, parent, bone);
        /* Some exporters hang each rigid mesh from its bone, by a node that leads back to the origin. */
        bool marker = known->label.spare || glm_vec3_norm(known->position) < 1e-2F * length;
        known->shapes = (known->skinned || !skinned_only) && (known->branch_count > 0 || !marker);
        known->reach = length + (known->branch_count > 0 ? casting->bones[known->branches[0]].reach : 0);
        if (known->shapes && parent >= 0)
            add_branch(casting, parent, bone);
    }
}

/* Limbs may hang from any of these, as Biped's legs do from its spine and its arms from its neck. */
static bool may_carry_limbs(int part) {
    return part <= SINEW_NECK;
}

static bool can_stand_with(const sinew_rig *rig, int part, int bone, int other, int other_bone) {
    bool above = sinew_rig_is_ancestor(rig, bone, other_bone);
    if (sinew_body_part_is_above(part, other))
        return above;
    return bone != other_bone && (!above || (may_carry_limbs(part) && !sinew_body_part_is_above(other, part)));
}

int sinew_casting_conflict(const sinew_casting *casting, int part, int bone) {
    for (int other = 0; other < SINEW_BODY_PART_COUNT; other++) {
        int given = casting->roles[other];
        if (given >= 0 && !(can_stand_with(casting->rig, part, bone, other, given) &&
                            can_stand_with(casting->rig, other, given, part, bone)))
            return other;
    }
    return -1;
}

bool sinew_casting_offer(sinew_casting *casting, int part, int bone) {
    bool taken = bone >= 0 && casting->roles[part] < 0 && sinew_casting_conflict(casting, part, bone) < 0;
    if (taken)
        casting->roles[part] = bone;
    return taken;
}

bool sinew_casting_is_complete(const sinew_casting *casting) {
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (casting->roles[part] < 0 && sinew_body_part_is_required(part))
            return false;
    }
    return true;
}

int sinew_casting_fork(const sinew_casting *casting, int a, int b) {
    while (a >= 0 && b >= 0 && a != b && !sinew_rig_is_ancestor(casting->rig, a, b))
        a = casting->rig->bones[a].parent;
    return b < 0 ? -1 : a;
}

float sinew_casting_distance(const sinew_casting *casting, int a, int b) {
    return glm_vec3_distance(casting->bones[a].position, casting->bones[b].position);
}
