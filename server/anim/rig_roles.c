#include "server/anim/rig_roles.h"

#include <string.h>

#include "server/anim/humanoid_casting.h"

static bool explain_conflict(const sinew_casting *casting, int part, int bone, sinew_error *err) {
    int other = sinew_casting_conflict(casting, part, bone);
    const char *name = casting->rig->bones[bone].name;
    const char *role = sinew_body_part_names[other];
    int given = casting->roles[other];
    if (given == bone)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\" is already the %s", name, role);
    const char *wanted = "must not be in one chain with";
    if (sinew_body_part_is_above(other, part))
        wanted = "must descend from";
    else if (sinew_body_part_is_above(part, other))
        wanted = "must be above";
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\" %s \"%s\", the %s", name, wanted,
                      casting->rig->bones[given].name, role);
}

static bool unknown_role(const char *name, sinew_error *err) {
    for (int part = 0; part < SINEW_BODY_PART_COUNT && *name; part++) {
        if (strcasestr(sinew_body_part_names[part], name))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "there is no such role; did you mean \"%s\"?",
                              sinew_body_part_names[part]);
    }
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                      "there is no such role; roles have VRM 1.0's names, such as \"hips\" and \"leftLowerArm\"");
}

/* Notes in `refused` a part that is to have no bone. */
static bool read_override(sinew_casting *casting, const cJSON *json, bool refused[], sinew_error *err) {
    int part = sinew_body_part_find(json->string);
    if (part < 0)
        return unknown_role(json->string, err);
    if (casting->roles[part] >= 0 || refused[part])
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "is given twice");
    refused[part] = cJSON_IsFalse(json);
    if (refused[part] || cJSON_IsNull(json))
        return true;
    sinew_ref bone = {cJSON_GetStringValue(json), json->valueint};
    if (!bone.name && !(cJSON_IsNumber(json) && json->valuedouble == json->valueint))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be a bone's name or index, or false");
    return sinew_rig_resolve_bone(casting->rig, &bone, err) &&
           (sinew_casting_offer(casting, part, bone.index) || explain_conflict(casting, part, bone.index, err));
}

static bool read_overrides(sinew_casting *casting, const cJSON *roles, bool refused[], sinew_error *err) {
    for (const cJSON *json = roles ? roles->child : NULL; json; json = json->next) {
        if (!read_override(casting, json, refused, err))
            return sinew_fail_in(err, "parameter \"roles\": \"%.100s\"", json->string);
    }
    return true;
}

/* Animals' bones often have a human's names. Their trunk lies across their legs, and their hands are on the ground. */
static bool is_on_all_fours(const sinew_casting *casting) {
    const int parts[] = {SINEW_HIPS, SINEW_HEAD, SINEW_LEFT_FOOT, SINEW_LEFT_HAND};
    vec3 from_hips[4];
    for (int i = 0; i < 4; i++) {
        if (casting->roles[parts[i]] < 0)
            return false;
        glm_vec3_sub(casting->bones[casting->roles[parts[i]]].position,
                     casting->bones[casting->roles[SINEW_HIPS]].position, from_hips[i]);
    }
    vec3 trunk;
    vec3 arm; /* from half way along the trunk */
    glm_vec3_scale(from_hips[1], 0.5F, trunk);
    glm_vec3_sub(from_hips[3], trunk, arm);
    float leg = sinew_normalise(from_hips[2]);
    sinew_normalise(trunk);
    return glm_vec3_dot(trunk, from_hips[2]) > -0.75F && glm_vec3_dot(arm, from_hips[2]) > 0.5F * leg;
}

static void search(sinew_casting *casting) {
    sinew_casting given = *casting;
    sinew_cast_by_name(casting);
    sinew_cast_by_shape(casting);
    sinew_cast_numbered_limbs(casting);
    sinew_cast_trunk(casting);
    sinew_casting_measure(casting, false);
    sinew_cast_fingers(casting, 0);
    sinew_cast_fingers(casting, 1);
    if (is_on_all_fours(casting))
        *casting = given;
}

static void find_roles(sinew_casting *casting, const sinew_rig_source *source, const int *index_of) {
    for (int i = 0; i < source->role_count; i++)
        sinew_casting_offer(casting, (int)source->roles[i].part, index_of[source->roles[i].bone]);
    if (source->role_count == 0 && !source->robot)
        search(casting);
}

static void warn_of_misfit(sinew_rig *rig, const sinew_casting *casting, int part, int bone) {
    sinew_error why;
    if (bone < 0 || casting->roles[part] >= 0 || sinew_casting_conflict(casting, part, bone) < 0)
        return;
    explain_conflict(casting, part, bone, &why);
    sinew_list_add(&rig->warnings,
                   sinew_arena_printf(&rig->arena, "no bone is the %s: %s", sinew_body_part_names[part], why.message));
}

bool sinew_roles_assign(const sinew_rig_source *source, const int *index_of, sinew_rig *rig, sinew_error *err) {
    sinew_arena scratch = {0};
    sinew_casting casting = sinew_casting_open(rig, &scratch);
    sinew_casting unaided = casting;
    memcpy(rig->roles, casting.roles, sizeof rig->roles);
    const cJSON *overrides = sinew_json_get(source->overrides, "roles");
    bool refused[SINEW_BODY_PART_COUNT] = {0};
    if (!read_overrides(&casting, overrides, refused, err)) {
        sinew_arena_free(&scratch);
        return false;
    }
    find_roles(&casting, source, index_of);

    for (int i = 0; i < source->role_count && !overrides; i++)
        warn_of_misfit(rig, &casting, (int)source->roles[i].part, index_of[source->roles[i].bone]);
    if (overrides)
        find_roles(&unaided, source, index_of);
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (refused[part])
            casting.roles[part] = -1;
        else if (sinew_body_part_is_required(part))
            warn_of_misfit(rig, &casting, part, unaided.roles[part]);
    }
    memcpy(rig->roles, casting.roles, sizeof rig->roles);
    rig->humanoid = sinew_casting_is_complete(&casting);
    sinew_arena_free(&scratch);
    return true;
}
