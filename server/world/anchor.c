#include "server/world/anchor.h"

#include "server/world/drive.h"

const sinew_param sinew_anchor_params[] = {
    SINEW_ACTOR_ROW(sinew_anchor_args),
    {SINEW_FIELD(sinew_anchor_args, bone), SINEW_BONE, SINEW_OPTIONAL, "The bone. By default the actor's placement."},
    {0},
};

bool sinew_anchor_resolve(const sinew_stage *stage, sinew_anchor_args args, sinew_anchor *anchor, sinew_error *err) {
    *anchor = (sinew_anchor){0};
    if (!args.actor)
        return true;
    sinew_actor *actor = sinew_actor_find(stage, args.actor, err);
    if (!actor || (sinew_ref_given(&args.bone) && !sinew_actor_resolve_bone(actor, &args.bone, err)))
        return sinew_fail_in(err, "parameter \"frame\"");
    *anchor = (sinew_anchor){actor, args.bone.index};
    return true;
}

sinew_placement sinew_bone_in_room(const sinew_placement *placement, const sinew_pose *pose, int index) {
    mat4 model;
    sinew_transform bone;
    sinew_pose_bone_model(pose, index, model);
    sinew_transform_from_matrix(model, &bone);
    /* An actor's own frame has +Z ahead, whichever way its file faces. */
    if (index < 0 && pose->rig->avatar.faces_back)
        glm_quat_init(bone.rotation, 0, -1, 0, 0);

    sinew_placement rigid = {.scale = 1};
    for (int i = 0; i < 4; i++)
        rigid.rotation[i] = bone.rotation[i];
    sinew_placement_rotation_out(placement, rigid.rotation, rigid.rotation);
    sinew_rotation_normalise(rigid.rotation);
    sinew_placement_to_room(placement, bone.translation, rigid.position);
    return rigid;
}

static sinew_placement link_in_room(const sinew_actor *actor, int link) {
    const sinew_drive *drive = actor->drive;
    sinew_rigid model = link < 0 ? SINEW_RIGID_IDENTITY : sinew_robot_link_pose(drive->robot, drive->values, link);
    sinew_rigid exact = sinew_placement_rigid_out(&actor->shown, model);
    sinew_placement rigid = {.scale = 1};
    sinew_vec_store(exact.position, rigid.position);
    sinew_quat_store(exact.rotation, rigid.rotation);
    return rigid;
}

sinew_placement sinew_anchor_in_room(sinew_anchor anchor) {
    if (anchor.actor->drive)
        return link_in_room(anchor.actor, anchor.bone);
    return sinew_bone_in_room(&anchor.actor->shown, &anchor.actor->pose, anchor.bone);
}

cJSON *sinew_anchor_describe(sinew_anchor anchor) {
    if (!anchor.actor)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "actor", anchor.actor->name);
    if (anchor.bone >= 0)
        cJSON_AddStringToObject(json, "bone", anchor.actor->pose.rig->bones[anchor.bone].name);
    return json;
}
