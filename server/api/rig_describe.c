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
    cJSON_AddItemToObject(json, "limits", sinew_limits_describe(rig));
    cJSON_AddBoolToObject(json, "robot", rig->robot != NULL);
    cJSON_AddItemToObject(json, "joints", sinew_rig_describe_joints(rig));
    cJSON_AddItemToObject(json, "visuals", sinew_rig_describe_visuals(rig));
    cJSON *warnings = cJSON_AddArrayToObject(json, "warnings");
    for (size_t i = 0; i < rig->warnings.count; i++)
        cJSON_AddItemToArray(warnings, cJSON_CreateString(rig->warnings.items[i]));
    return json;
}
