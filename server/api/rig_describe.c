#include "protocol/json_write.h"
#include "server/anim/rig_limits.h"
#include "server/api/rigs.h"
#include "server/world/describe.h"

cJSON *sinew_rig_summarise(const char *name, const sinew_rig_use *use) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "rig", name);
    cJSON_AddStringToObject(json, "hash", use->rig->hash.text);
    cJSON_AddItemToObject(json, "url", sinew_rig_url(use->rig));
    cJSON_AddNumberToObject(json, "units", use->units);
    return json;
}

static cJSON *describe_bone(const sinew_rig *rig, int index) {
    const sinew_bone *bone = &rig->bones[index];
    int role = sinew_rig_role_of(rig, index);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", bone->name);
    cJSON_AddItemToObject(json, "parent", sinew_index_or_null(bone->parent));
    cJSON_AddItemToObject(json, "node", sinew_index_or_null(bone->node));
    cJSON_AddItemToObject(json, "role",
                          role < 0 ? cJSON_CreateNull() : cJSON_CreateString(sinew_body_part_names[role]));
    if (bone->end[0] != 0 || bone->end[1] != 0 || bone->end[2] != 0)
        cJSON_AddItemToObject(json, "end", cJSON_CreateFloatArray(bone->end, 3));
    return json;
}

static cJSON *describe_clip(const sinew_clip *clip) {
    /* As the float that it is, without the digits that a double would add. */
    sinew_buffer duration = {0};
    sinew_json_write_float(&duration, clip->duration);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", clip->name);
    cJSON_AddRawToObject(json, "duration", duration.data);
    sinew_buffer_free(&duration);
    return json;
}

static cJSON *describe_skin(const sinew_skin *skin) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "bones", cJSON_CreateIntArray(skin->bones, skin->bone_count));
    return json;
}

static cJSON *describe_hair_joint(const sinew_hair_joint *joint) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "bone", joint->bone);
    cJSON_AddNumberToObject(json, "stiffness", joint->settings.stiffness);
    cJSON_AddNumberToObject(json, "drag", joint->settings.drag);
    cJSON_AddNumberToObject(json, "gravity", joint->settings.gravity);
    cJSON_AddItemToObject(json, "gravity_direction", cJSON_CreateDoubleArray(joint->settings.gravity_direction, 3));
    cJSON_AddNumberToObject(json, "hit_radius", joint->settings.hit_radius);
    return json;
}

static cJSON *describe_springs(const sinew_avatar *avatar) {
    cJSON *chains = cJSON_CreateArray();
    cJSON *joints = NULL;
    for (int i = 0; i < avatar->joint_count; i++) {
        const sinew_hair_joint *joint = &avatar->joints[i];
        if (i == 0 || joint->chain != joint[-1].chain) {
            cJSON *chain = cJSON_CreateObject();
            cJSON_AddItemToArray(chains, chain);
            cJSON_AddStringToObject(chain, "name", avatar->chains[joint->chain].name);
            cJSON_AddItemToObject(chain, "center", sinew_index_or_null(avatar->chains[joint->chain].center));
            joints = cJSON_AddArrayToObject(chain, "joints");
        }
        cJSON_AddItemToArray(joints, describe_hair_joint(joint));
    }
    return chains;
}

static cJSON *describe_constraint(const sinew_constraint *constraint) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "bone", constraint->bone);
    cJSON_AddStringToObject(json, "type", sinew_constraint_type_names[constraint->type]);
    cJSON_AddNumberToObject(json, "source", constraint->source);
    cJSON_AddNumberToObject(json, "weight", constraint->weight);
    return json;
}

static void add_avatar(cJSON *json, const sinew_rig *rig) {
    const sinew_avatar *avatar = &rig->avatar;
    cJSON_AddBoolToObject(json, "faces_back", avatar->faces_back);
    cJSON *expressions = cJSON_AddArrayToObject(json, "expressions");
    for (int i = 0; i < avatar->expression_count; i++)
        cJSON_AddItemToArray(expressions, cJSON_CreateString(rig->morphs[i].name));
    cJSON_AddItemToObject(json, "springs", describe_springs(avatar));
    cJSON *constraints = cJSON_AddArrayToObject(json, "constraints");
    for (int i = 0; i < avatar->constraint_count; i++)
        cJSON_AddItemToArray(constraints, describe_constraint(&avatar->constraints[i]));
}

cJSON *sinew_rig_describe(const char *name, const sinew_rig_use *use) {
    const sinew_rig *rig = use->rig;
    cJSON *json = sinew_rig_summarise(name, use);
    cJSON_AddBoolToObject(json, "humanoid", rig->humanoid);
    cJSON *bones = cJSON_AddArrayToObject(json, "bones");
    for (int i = 0; i < rig->bone_count; i++)
        cJSON_AddItemToArray(bones, describe_bone(rig, i));
    cJSON *clips = cJSON_AddArrayToObject(json, "clips");
    for (int i = 0; i < rig->clip_count; i++)
        cJSON_AddItemToArray(clips, describe_clip(&rig->clips[i]));
    cJSON *skins = cJSON_AddArrayToObject(json, "skins");
    for (int i = 0; i < rig->skin_count; i++)
        cJSON_AddItemToArray(skins, describe_skin(&rig->skins[i]));
    cJSON_AddItemToObject(json, "morphs", sinew_rig_describe_morphs(rig));
    add_avatar(json, rig);
    cJSON_AddItemToObject(json, "limits", sinew_limits_describe(rig));
    cJSON_AddBoolToObject(json, "robot", rig->robot != NULL);
    cJSON_AddItemToObject(json, "joints", sinew_rig_describe_joints(rig));
    cJSON_AddItemToObject(json, "visuals", sinew_rig_describe_visuals(rig));
    cJSON *warnings = cJSON_AddArrayToObject(json, "warnings");
    for (size_t i = 0; i < rig->warnings.count; i++)
        cJSON_AddItemToArray(warnings, cJSON_CreateString(rig->warnings.items[i]));
    return json;
}
