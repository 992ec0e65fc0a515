/* Links two humanoids by role. Each bone turns from its own T pose as its lead does from that one's. */
#include "server/anim/retarget_plan.h"
#include "server/anim/root_motion.h"

static sinew_lead lead_for(const sinew_retarget *r, int from, int to) {
    return (sinew_lead){from, sinew_quat_mul(sinew_quat_undo(r->from_body.tee[from]), r->to_body.tee[to])};
}

static void link_bone(sinew_retarget *r, int from, int to) {
    if (from >= 0 && to >= 0)
        r->links[to] = (sinew_bone_link){SINEW_LINK_TURNED, lead_for(r, from, to), .aim = -1};
}

static void link_part(sinew_retarget *r, int from_part, int to_part) {
    link_bone(r, r->from.rig->roles[from_part], r->to.rig->roles[to_part]);
}

/* The bones from `top` down to `bottom`, and the count of steps between them. */
static int *chain_of(sinew_retarget *r, const sinew_rig *rig, int top, int bottom, int *steps) {
    *steps = sinew_rig_links_between(rig, top, bottom);
    int *bones = sinew_arena_alloc(&r->arena, (size_t)*steps + 1, sizeof *bones);
    for (int i = *steps, bone = bottom; i >= 0; i--, bone = rig->bones[bone].parent)
        bones[i] = bone;
    return bones;
}

/* Spreads the bend of one chain evenly over another. The tops are linked already. */
static void link_chain(sinew_retarget *r, const int from_ends[2], const int to_ends[2]) {
    int from_steps = 0;
    int to_steps = 0;
    const int *from = chain_of(r, r->from.rig, from_ends[0], from_ends[1], &from_steps);
    const int *to = chain_of(r, r->to.rig, to_ends[0], to_ends[1], &to_steps);
    for (int i = 1; i <= to_steps; i++) {
        int64_t place = (int64_t)i * from_steps;
        int before = (int)(place / to_steps);
        link_bone(r, from[before], to[i]);
        if (place % to_steps == 0)
            continue;
        r->links[to[i]].next = lead_for(r, from[before + 1], to[i]);
        r->links[to[i]].share = (double)(place % to_steps) / to_steps;
    }
}

/* The bone that the neck stands on. */
static int top_of_back(const sinew_rig *rig) {
    return rig->bones[rig->roles[rig->roles[SINEW_NECK] >= 0 ? SINEW_NECK : SINEW_HEAD]].parent;
}

static void link_trunk(sinew_retarget *r) {
    const sinew_rig *from = r->from.rig;
    const sinew_rig *to = r->to.rig;
    const int from_stops[] = {from->roles[SINEW_HIPS], top_of_back(from), from->roles[SINEW_HEAD]};
    const int to_stops[] = {to->roles[SINEW_HIPS], top_of_back(to), to->roles[SINEW_HEAD]};
    link_part(r, SINEW_HIPS, SINEW_HIPS);
    link_chain(r, from_stops, to_stops);
    link_chain(r, from_stops + 1, to_stops + 1);
    link_part(r, SINEW_JAW, SINEW_JAW);
}

static void aim_limb(sinew_retarget *r, int part) {
    const sinew_bone_frame *joint = &r->to_frames[r->to.rig->roles[part]];
    sinew_vec way = sinew_vec_sub(r->to_frames[r->to.rig->roles[part + 1]].position, joint->position);
    sinew_bone_link *link = &r->links[r->to.rig->roles[part]];
    link->aim = r->from.rig->roles[part + 1];
    link->axis = sinew_quat_rotate(sinew_quat_undo(joint->rotation), way);
}

/* With fewer than two bones a finger shows no direction to straighten it by. */
static bool has_finger(const sinew_rig *rig, int first) {
    return rig->roles[first + 1] >= 0 && (rig->roles[first] >= 0 || rig->roles[first + 2] >= 0);
}

/* A finger that the clips lack goes with its neighbour, as in a mitten. */
static void link_fingers(sinew_retarget *r, int side) {
    int thumb = sinew_body_part_on(SINEW_LEFT_THUMB_METACARPAL, side);
    int lead = -1;
    for (int first = thumb; first <= sinew_body_part_on(SINEW_LEFT_LITTLE_PROXIMAL, side);
         first += SINEW_FINGER_PARTS) {
        if (has_finger(r->from.rig, first))
            lead = first;
        else if (lead == thumb)
            lead = -1;
        for (int i = 0; lead >= 0 && i < SINEW_FINGER_PARTS; i++)
            link_part(r, lead + i, first + i);
    }
}

/* A bone above the hips that the rig's own clips move, or -1. */
static int own_root(const sinew_rig *rig) {
    int root = sinew_rig_find_root(rig);
    return root >= 0 && sinew_rig_is_ancestor(rig, root, rig->roles[SINEW_HIPS]) ? root : -1;
}

/* A root bone's path is smoother than the hips', and turns only where the character does. Where the clips have none,
 * the player's own root must still go along, as that is where its root motion is looked for. */
static void link_root(sinew_retarget *r) {
    const sinew_rig *to = r->to.rig;
    int lead = own_root(r->from.rig);
    int root = own_root(to);
    if (root < 0 && lead >= 0)
        root = to->bones[to->roles[SINEW_HIPS]].parent;
    r->root = root >= 0 ? root : to->roles[SINEW_HIPS];
    if (root < 0)
        return;
    sinew_bone_link *link = &r->links[root];
    sinew_bone_frame rest = r->to_frames[root];
    *link = (sinew_bone_link){
        SINEW_LINK_TRAILS, {r->from.rig->roles[SINEW_HIPS]}, .aim = -1, .stretch = r->size, .shift = rest.position};
    link->axis = sinew_quat_rotate(sinew_quat_undo(r->to_body.to_body), SINEW_Y);
    if (lead < 0)
        return;
    sinew_quat lead_rest = sinew_quat_mul(r->turn, r->from_frames[lead].rotation);
    link->kind = SINEW_LINK_PLACED;
    link->lead = (sinew_lead){lead, sinew_quat_mul(sinew_quat_undo(lead_rest), rest.rotation)};
    link->shift = sinew_vec_step(rest.position, sinew_quat_rotate(r->turn, r->from_frames[lead].position), -r->size);
}

bool sinew_retarget_link_roles(sinew_retarget *r, sinew_error *err) {
    if (!sinew_physique_measure(&r->from_body, r->from.rig, &r->arena, err))
        return sinew_fail_in(err, "the clips' rig");
    if (!sinew_physique_measure(&r->to_body, r->to.rig, &r->arena, err))
        return sinew_fail_in(err, "the rig that plays them");
    r->to_body.slope = (sinew_vec){0}; /* that is of its own clips alone */
    r->turn = sinew_quat_mul(sinew_quat_undo(r->to_body.to_body), r->from_body.to_body);
    r->size = r->to_body.leg / r->from_body.leg;

    link_root(r);
    link_trunk(r);
    for (int side = 0; side < 2; side++) {
        for (int left = SINEW_LEFT_EYE; left <= SINEW_LEFT_HAND; left++)
            link_part(r, sinew_body_part_on(left, side), sinew_body_part_on(left, side));
        for (int i = 0; i < 2; i++) {
            aim_limb(r, sinew_body_part_on(SINEW_LEFT_UPPER_LEG + i, side));
            aim_limb(r, sinew_body_part_on(SINEW_LEFT_UPPER_ARM + i, side));
        }
        link_fingers(r, side);
    }
    return true;
}
