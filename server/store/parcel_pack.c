#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/anim/makings.h"
#include "server/store/parcel.h"
#include "server/store/parcel_format.h"
#include "server/world/state_format.h"

/* A robot's meshes often share their bytes. */
static int index_of(sinew_list *files, sinew_blob *file) {
    size_t index = sinew_list_index(files, file);
    if (index == files->count)
        sinew_list_add(files, file);
    return (int)index;
}

static void add_robot(const sinew_robot *robot, sinew_list *files, cJSON *json) {
    cJSON *names = cJSON_AddObjectToObject(json, "files");
    for (size_t i = 0; i < robot->files.count; i++) {
        const sinew_robot_file *file = robot->files.items[i];
        cJSON_AddNumberToObject(names, file->name, index_of(files, file->bytes));
    }
    cJSON *visuals = cJSON_AddArrayToObject(json, "visuals");
    for (int i = 0; i < robot->visual_count; i++)
        cJSON_AddItemToArray(visuals, cJSON_CreateString(robot->visuals[i].file ? robot->visuals[i].file->name : ""));
}

/* The writer would drop the sign of a zero, which a frame's bits can show. */
static cJSON *exact_number(float value) {
    return value == 0 && signbit(value) ? cJSON_CreateRaw("-0.0") : cJSON_CreateNumber(value);
}

static void add_bones(const sinew_rig *rig, cJSON *json) {
    cJSON *bones = cJSON_AddArrayToObject(json, "bones");
    for (int i = 0; i < rig->bone_count; i++) {
        sinew_transform rest = sinew_rig_rest(rig, i);
        const float numbers[] = {rest.rotation[0],    rest.rotation[1],    rest.rotation[2],    rest.rotation[3],
                                 rest.translation[0], rest.translation[1], rest.translation[2], rest.scale[0],
                                 rest.scale[1],       rest.scale[2]};
        sinew_parcel_bone bone = {rig->bones[i].name, rig->bones[i].parent};
        cJSON *record = sinew_saved_record(sinew_parcel_bone_params, &bone);
        cJSON *list = cJSON_AddArrayToObject(record, "rest");
        for (size_t at = 0; at < SINEW_COUNT(numbers); at++)
            cJSON_AddItemToArray(list, exact_number(numbers[at]));
        cJSON_AddItemToArray(bones, record);
    }
}

static cJSON *model_of(const sinew_lent_makings *lent, sinew_list *files) {
    const sinew_makings *makings = lent->makings;
    sinew_parcel_model model = {
        .content = makings->content ? index_of(files, makings->content) : -1,
        .clip_name = makings->clip_name,
        .overrides = makings->overrides,
        .name = lent->name,
        .match = lent->match,
    };
    cJSON *json = sinew_saved_record(sinew_parcel_model_params, &model);
    if (makings->robot)
        add_robot(makings->robot, files, json);
    return json;
}

static cJSON *head_of(const sinew_rig_use *use, sinew_list *files) {
    const sinew_rig *rig = use->rig;
    sinew_parcel_head head = {rig->hash.text, use->units, use->origin ? use->origin->bytes.data : NULL};
    cJSON *json = sinew_saved_record(sinew_parcel_head_params, &head);
    cJSON *warnings = cJSON_AddArrayToObject(json, "warnings");
    for (size_t i = 0; i < rig->warnings.count; i++)
        cJSON_AddItemToArray(warnings, cJSON_CreateString(rig->warnings.items[i]));

    cJSON *model = model_of(&(sinew_lent_makings){rig->makings}, files);
    if (!rig->makings->content)
        add_bones(rig, model);
    cJSON_AddItemToObject(json, "model", model);
    cJSON *lent = cJSON_AddArrayToObject(json, "lent");
    for (int i = 0; i < rig->makings->lent_count; i++)
        cJSON_AddItemToArray(lent, model_of(&rig->makings->lent[i], files));
    return json;
}

void sinew_parcel_pack(const sinew_rig_use *use, sinew_buffer *out) {
    sinew_list files = {0};
    cJSON *head = head_of(use, &files);
    sinew_log_file_start(out, &sinew_parcel_format);
    size_t start = sinew_record_begin(out, SINEW_PARCEL_HEAD);
    sinew_json_write(out, head);
    sinew_record_end(out, start);
    for (size_t i = 0; i < files.count; i++) {
        const sinew_blob *file = files.items[i];
        sinew_record_add(out, SINEW_PARCEL_FILE, file->bytes.data, file->bytes.size);
    }
    sinew_list_free(&files);
    cJSON_Delete(head);
}
