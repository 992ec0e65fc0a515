#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/memory.h"
#include "server/anim/borrowing.h"
#include "server/anim/rig_limits.h"
#include "server/formats/mesh_references.h"
#include "server/formats/model.h"
#include "server/store/parcel.h"
#include "server/store/parcel_format.h"

#define BAD(...) sinew_fail(err, SINEW_ERROR_BAD_FILE, __VA_ARGS__)

static bool read_records(const char *bytes, size_t size, cJSON **head, sinew_list *files, sinew_error *err) {
    sinew_log_reader reader;
    if (!sinew_log_file_open(&reader, bytes, size, &sinew_parcel_format, err))
        return false;
    sinew_record record;
    sinew_record_status status = SINEW_RECORD_WHOLE;
    while ((status = sinew_record_next(&reader, &record)) == SINEW_RECORD_WHOLE) {
        if (*head)
            sinew_list_add(files, sinew_blob_copy(record.payload, record.size));
        else if (!(*head = sinew_json_parse(record.payload, record.size, err)))
            return false;
    }
    return (status == SINEW_RECORD_END && *head) || BAD("it is cut off or damaged at byte %zu", reader.at);
}

static sinew_blob *file_at(const sinew_list *files, int index, sinew_error *err) {
    if (index >= 0 && (size_t)index < files->count)
        return files->items[index];
    sinew_error_set(err, SINEW_ERROR_BAD_FILE, "it has no file %d", index);
    return NULL;
}

static bool read_bones(const cJSON *list, sinew_rig_source *source, sinew_error *err) {
    source->bones = sinew_arena_alloc(&source->arena, (size_t)cJSON_GetArraySize(list), sizeof *source->bones);
    for (const cJSON *item = list->child; item; item = item->next) {
        sinew_parcel_bone bone;
        if (!sinew_params_read(sinew_parcel_bone_params, NULL, item, &bone, err))
            return false;
        if (bone.parent >= source->bone_count)
            return BAD("bone \"%s\" comes before its parent", bone.name);
        float n[10] = {0};
        int at = 0;
        for (const cJSON *number = bone.rest->child; number; number = number->next)
            n[at++] = (float)number->valuedouble;
        sinew_transform rest = {{n[0], n[1], n[2], n[3]}, {n[4], n[5], n[6]}, {n[7], n[8], n[9]}};
        source->bones[source->bone_count++] = (sinew_bone_source){bone.name, bone.parent, -1, rest};
    }
    return true;
}

/* Read from memory, its meshes are all missing. */
static bool give_files(sinew_robot *robot, const sinew_parcel_model *model, const sinew_list *files, sinew_error *err) {
    if (!model->files || cJSON_GetArraySize(model->visuals) != robot->visual_count)
        return BAD("its robot's meshes are not listed");
    for (const cJSON *item = model->files->child; item; item = item->next) {
        const sinew_mesh_kind *kind = sinew_mesh_kind_of(item->string);
        if (!kind)
            return BAD("\"%.200s\" is no mesh, material or image", item->string);
        sinew_blob *bytes = file_at(files, item->valueint, err);
        if (!bytes)
            return false;
        sinew_robot_add_file(robot, &(sinew_robot_file){item->string, kind->content_type, bytes,
                                                        sinew_digest_of(bytes->bytes.data, bytes->bytes.size)});
    }
    sinew_visual *visual = (sinew_visual *)robot->visuals;
    for (const cJSON *name = model->visuals ? model->visuals->child : NULL; name; name = name->next, visual++) {
        visual->file = sinew_map_get(&robot->file_names, name->valuestring);
        if (visual->file)
            visual->format = sinew_mesh_kind_of(visual->file->name)->extension;
    }
    return true;
}

/* Its builder takes them for checked. */
static bool check_overrides(const cJSON *overrides, sinew_error *err) {
    static const sinew_param rows[] = {
        {"roles", 0, SINEW_MAP, SINEW_OPTIONAL, .inner = &sinew_any_item},
        {"limits", sizeof(cJSON *), SINEW_LIST, SINEW_OPTIONAL, .max = SINEW_MAX_BONES, .inner = &sinew_limit_item},
        {0},
    };
    const cJSON *values[2];
    return sinew_params_read(rows, NULL, overrides, values, err);
}

/* Free the source whatever the result. */
static bool read_model(const cJSON *json, const sinew_list *files, sinew_parcel_model *model, sinew_rig_source *source,
                       sinew_error *err) {
    if (!sinew_params_read(sinew_parcel_model_params, NULL, json, model, err) ||
        !check_overrides(model->overrides, err))
        return false;
    const sinew_blob *content = model->bones ? NULL : file_at(files, model->content, err);
    bool read = model->bones ? read_bones(model->bones, source, err)
                             : content && sinew_model_read_kept(&content->bytes, model->clip_name, source, err);
    source->overrides = model->overrides;
    return read && (!source->robot || give_files((sinew_robot *)source->robot, model, files, err));
}

static bool read_lent(const cJSON *json, const sinew_list *files, sinew_borrowing *borrowing, sinew_error *err) {
    sinew_parcel_model model;
    sinew_rig_source source = {0};
    if (read_model(json, files, &model, &source, err))
        *borrowing = (sinew_borrowing){sinew_rig_build(&source, err), "a clip's file", model.name, model.match};
    sinew_rig_source_free(&source);
    return borrowing->rig != NULL;
}

static const sinew_rig *build(const sinew_parcel_head *head, const sinew_list *files, sinew_error *err) {
    sinew_borrowing *borrowings = sinew_alloc((size_t)cJSON_GetArraySize(head->lent), sizeof *borrowings);
    int count = 0;
    bool read = true;
    for (const cJSON *item = head->lent->child; read && item; item = item->next)
        read = read_lent(item, files, &borrowings[count++], err);

    sinew_parcel_model model;
    sinew_rig_source source = {0};
    read = read && read_model(head->model, files, &model, &source, err);
    const sinew_rig *rig = read ? sinew_rig_build_borrowing(&source, borrowings, count, err) : NULL;
    sinew_rig_source_free(&source);
    for (int i = 0; i < count; i++)
        sinew_rig_release(borrowings[i].rig);
    free(borrowings);
    return rig;
}

/* Whatever was stored with it knows it by this hash, even if a later build would work out another. */
static void restore_identity(sinew_rig *rig, const sinew_parcel_head *head) {
    memcpy(rig->hash.text, head->hash, sizeof rig->hash.text);
    rig->warnings.count = 0;
    for (const cJSON *warning = head->warnings->child; warning; warning = warning->next)
        sinew_list_add(&rig->warnings, sinew_arena_printf(&rig->arena, "%s", warning->valuestring));
}

static bool check_origin(const char *origin, sinew_error *err) {
    cJSON *json = origin ? sinew_json_parse(origin, strlen(origin), err) : NULL;
    bool is_object = cJSON_IsObject(json);
    cJSON_Delete(json);
    return !origin || is_object || BAD("its origin is no JSON object");
}

static bool unpack(const cJSON *json, const sinew_list *files, sinew_rig_use *use, sinew_error *err) {
    sinew_parcel_head head;
    if (!sinew_params_read(sinew_parcel_head_params, NULL, json, &head, err) || !check_origin(head.origin, err))
        return false;
    if (!sinew_is_digest(head.hash))
        return BAD("\"%s\" is no hash", head.hash);
    const sinew_rig *rig = build(&head, files, err);
    if (!rig)
        return false;
    restore_identity((sinew_rig *)rig, &head);
    *use = (sinew_rig_use){rig, head.units, head.origin ? sinew_blob_copy(head.origin, strlen(head.origin)) : NULL};
    return true;
}

bool sinew_parcel_unpack(const char *bytes, size_t size, sinew_rig_use *use, sinew_error *err) {
    cJSON *head = NULL;
    sinew_list files = {0};
    bool unpacked = read_records(bytes, size, &head, &files, err) && unpack(head, &files, use, err);
    if (!unpacked)
        err->code = SINEW_ERROR_BAD_FILE;
    for (size_t i = 0; i < files.count; i++)
        sinew_blob_release(files.items[i]);
    sinew_list_free(&files);
    cJSON_Delete(head);
    return unpacked;
}
