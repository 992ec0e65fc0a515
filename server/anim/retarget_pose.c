/* One pose of a retarget. Nothing here allocates. */
#include "server/anim/retarget_plan.h"

/* In legs above the floor. From here up, the hips follow the clip's and no longer keep the feet at its height. */
static const double flight_height = 0.3;

static sinew_quat turn_of(const sinew_retarget *r, sinew_lead lead) {
    return sinew_quat_mul(r->from_frames[lead.bone].rotation, lead.offset);
}

/* In the model space of `to`. */
static sinew_quat wanted_rotation(const sinew_retarget *r, const sinew_bone_link *link) {
    sinew_quat rotation = turn_of(r, link->lead);
    if (link->share > 0)
        rotation = sinew_quat_slerp(rotation, turn_of(r, link->next), link->share);
    if (link->aim >= 0) {
        sinew_vec way = sinew_vec_sub(r->from_frames[link->aim].position, r->from_frames[link->lead.bone].position);
        rotation = sinew_quat_mul(sinew_quat_between(sinew_quat_rotate(rotation, link->axis), way), rotation);
    }
    return sinew_quat_mul(r->turn, rotation);
}

/* Likewise. */
static sinew_vec wanted_position(const sinew_retarget *r, const sinew_bone_link *link) {
    sinew_vec position = sinew_quat_rotate(r->turn, r->from_frames[link->lead.bone].position);
    if (link->kind == SINEW_LINK_TRAILS)
        position = sinew_vec_across(position, link->axis);
    return sinew_vec_step(link->shift, position, link->stretch);
}

static sinew_transform follow(const sinew_retarget *r, int bone, sinew_bone_frame parent) {
    const sinew_bone_link *link = &r->links[bone];
    bool copies = link->kind != SINEW_LINK_NONE && r->report.match == SINEW_MATCH_NAME;
    sinew_transform local = copies ? sinew_pose_get(&r->from, link->lead.bone) : sinew_rig_rest(r->to.rig, bone);
    if (copies)
        sinew_vec_store_floats(sinew_vec_times(sinew_vec_of_floats(local.scale), link->scale), local.scale);
    if (link->kind == SINEW_LINK_LOCAL) {
        sinew_vec_store_floats(sinew_vec_step(link->shift, sinew_vec_of_floats(local.translation), link->stretch),
                               local.translation);
    } else if (link->kind == SINEW_LINK_TURNED || link->kind == SINEW_LINK_PLACED) {
        sinew_quat rotation = sinew_quat_mul(sinew_quat_undo(parent.rotation), wanted_rotation(r, link));
        sinew_quat_store_floats(sinew_quat_unit(rotation), local.rotation);
    }
    if (link->kind == SINEW_LINK_PLACED || link->kind == SINEW_LINK_TRAILS)
        sinew_vec_store_floats(sinew_frame_point_in(parent, wanted_position(r, link)), local.translation);
    return local;
}

/* Files may hold numbers whose products are too large for a float. */
static void set_if_finite(sinew_retarget *r, int bone, sinew_transform *local) {
    if (!sinew_transform_is_finite(local))
        *local = sinew_rig_rest(r->to.rig, bone);
    sinew_pose_set(&r->to, bone, local);
}

/* The pelvis goes where the clip's does, by the ratio of their legs. Near the floor its height is then set by the
 * lowest sole, as thighs, shins and feet are seldom in the same proportion. */
static void place_hips(sinew_retarget *r) {
    const sinew_physique *from = &r->from_body;
    const sinew_physique *to = &r->to_body;
    sinew_vec moved = sinew_vec_sub(sinew_physique_pelvis(from, r->from_frames), from->pelvis);
    sinew_vec shift =
        sinew_vec_sub(sinew_vec_step(to->pelvis, moved, r->size), sinew_physique_pelvis(to, r->to_frames));

    double lift = sinew_physique_lift(from, r->from_frames);
    double flight = sinew_clamp(lift / (flight_height * from->leg), 0, 1);
    double grounded = lift * r->size - sinew_physique_lift(to, r->to_frames);
    shift.y = grounded + (shift.y - grounded) * flight * flight * (3 - 2 * flight);

    int hips = to->rig->roles[SINEW_HIPS];
    sinew_vec position =
        sinew_vec_add(r->to_frames[hips].position, sinew_quat_rotate(sinew_quat_undo(to->to_body), shift));
    sinew_transform local = sinew_pose_get(&r->to, hips);
    sinew_bone_frame parent = sinew_frame_of(r->to_frames, to->rig->bones[hips].parent);
    sinew_vec_store_floats(sinew_frame_point_in(parent, position), local.translation);
    set_if_finite(r, hips, &local);
}

const sinew_pose *sinew_retarget_sample(sinew_retarget *r, int clip, float time) {
    const sinew_rig *from = r->from.rig;
    const sinew_rig *to = r->to.rig;
    sinew_pose_sample(&r->from, clip, clip == 0 ? fmaxf(time, r->from_body.opening) : time, 1);
    for (int i = 0; i < r->from_count; i++) {
        int bone = r->from_order[i];
        sinew_transform local = sinew_pose_get(&r->from, bone);
        r->from_frames[bone] = sinew_frame_below(sinew_frame_of(r->from_frames, from->bones[bone].parent), &local);
    }
    for (int i = 0; i < r->to_count; i++) {
        int bone = r->to_order[i];
        sinew_bone_frame parent = sinew_frame_of(r->to_frames, to->bones[bone].parent);
        sinew_transform local = follow(r, bone, parent);
        set_if_finite(r, bone, &local);
        r->to_frames[bone] = sinew_frame_below(parent, &local);
    }
    if (r->report.match == SINEW_MATCH_ROLE)
        place_hips(r);
    for (int i = 0; i < to->morph_count; i++) {
        if (r->morph_leads[i] >= 0)
            sinew_morph_set(r->to.groups, &to->morphs[i],
                            sinew_morph_get(r->from.groups, &from->morphs[r->morph_leads[i]]));
    }
    return &r->to;
}
