/* The parts of rig.describe that only a robot fills. */
#include "server/api/rigs.h"
#include "server/world/describe.h"

static cJSON *vector_of(sinew_vec vector) {
    return cJSON_CreateDoubleArray((const double[]){vector.x, vector.y, vector.z}, 3);
}

static cJSON *limit_or_null(double limit) {
    return isfinite(limit) ? cJSON_CreateNumber(limit) : cJSON_CreateNull();
}

static cJSON *describe_mimic(const sinew_robot *robot, const sinew_joint *joint) {
    if (joint->leader < 0)
        return cJSON_CreateNull();
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "joint", robot->joints[joint->leader].name);
    cJSON_AddNumberToObject(json, "multiplier", joint->multiplier);
    cJSON_AddNumberToObject(json, "offset", joint->offset);
    return json;
}

cJSON *sinew_rig_describe_joints(const sinew_rig *rig) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; rig->robot && i < rig->robot->joint_count; i++) {
        const sinew_joint *joint = &rig->robot->joints[i];
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(list, json);
        cJSON_AddStringToObject(json, "name", joint->name);
        cJSON_AddStringToObject(json, "type", sinew_joint_type_names[joint->type]);
        cJSON_AddNumberToObject(json, "bone", joint->bone);
        cJSON_AddItemToObject(json, "axis", vector_of(joint->axis));
        cJSON_AddItemToObject(json, "lower", limit_or_null(joint->lower));
        cJSON_AddItemToObject(json, "upper", limit_or_null(joint->upper));
        cJSON_AddNumberToObject(json, "velocity", joint->velocity);
        cJSON_AddItemToObject(json, "mimic", describe_mimic(rig->robot, joint));
    }
    return list;
}

static void add_mesh(cJSON *json, const sinew_rig *rig, const sinew_visual *visual) {
    cJSON_AddStringToObject(json, "filename", visual->filename);
    cJSON_AddItemToObject(json, "format", sinew_text_or_null(visual->format));
    cJSON_AddItemToObject(json, "scale", cJSON_CreateDoubleArray(visual->size, 3));
    sinew_buffer url = {0};
    if (visual->file)
        sinew_buffer_printf(&url, SINEW_RIGS_PATH "%s/%s", rig->hash.text, visual->file->name);
    cJSON_AddItemToObject(json, "url", sinew_text_or_null(url.data));
    sinew_buffer_free(&url);
}

static cJSON *describe_visual(const sinew_rig *rig, const sinew_visual *visual) {
    double rotation[4];
    sinew_quat_store(visual->origin.rotation, rotation);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "bone", visual->bone);
    cJSON_AddItemToObject(json, "position", vector_of(visual->origin.position));
    cJSON_AddItemToObject(json, "rotation", cJSON_CreateDoubleArray(rotation, 4));
    cJSON_AddItemToObject(json, "color",
                          visual->has_color ? cJSON_CreateDoubleArray(visual->color, 4) : cJSON_CreateNull());
    cJSON_AddStringToObject(json, "shape", sinew_visual_shape_names[visual->shape]);
    if (visual->shape == SINEW_VISUAL_MESH)
        add_mesh(json, rig, visual);
    else if (visual->shape == SINEW_VISUAL_BOX)
        cJSON_AddItemToObject(json, "size", cJSON_CreateDoubleArray(visual->size, 3));
    else
        cJSON_AddNumberToObject(json, "radius", visual->radius);
    if (visual->shape == SINEW_VISUAL_CYLINDER || visual->shape == SINEW_VISUAL_CAPSULE)
        cJSON_AddNumberToObject(json, "length", visual->length);
    return json;
}

cJSON *sinew_rig_describe_visuals(const sinew_rig *rig) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; rig->robot && i < rig->robot->visual_count; i++)
        cJSON_AddItemToArray(list, describe_visual(rig, &rig->robot->visuals[i]));
    return list;
}
