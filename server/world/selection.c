#include "server/world/selection.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/kinematics/robot.h"

/* Adds the wanted bones of the rig, or of one skin. `entry_of` is all -1, and is left so. */
static void add_entries(sinew_selection *selection, int skin, const bool *wanted, int *entry_of) {
    const sinew_rig *rig = selection->rig;
    int first = selection->count;
    int count = skin < 0 ? rig->bone_count : rig->skins[skin].bone_count;
    for (int i = 0; i < count; i++) {
        int bone = skin < 0 ? i : rig->skins[skin].bones[i];
        if (!wanted[bone])
            continue;
        if (rig->bones[bone].lane >= selection->lanes)
            selection->lanes = rig->bones[bone].lane + 1;
        entry_of[bone] = selection->count;
        selection->entries[selection->count++] =
            (sinew_entry){bone, -1, skin, skin < 0 ? NULL : &rig->skins[skin].inverse_binds[i]};
    }
    for (int i = first; i < selection->count; i++) {
        int parent = rig->bones[selection->entries[i].bone].parent;
        selection->entries[i].parent = parent < 0 ? -1 : entry_of[parent];
    }
    for (int i = first; i < selection->count; i++)
        entry_of[selection->entries[i].bone] = -1;
}

void sinew_selection_init(sinew_selection *selection, const sinew_rig *rig, sinew_space space, const cJSON *bones) {
    bool *wanted = sinew_alloc((size_t)rig->bone_count, sizeof *wanted);
    int *entry_of = sinew_alloc((size_t)rig->bone_count, sizeof *entry_of);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        wanted[bone] = !bones;
        entry_of[bone] = -1;
    }
    for (const cJSON *item = bones ? bones->child : NULL; item; item = item->next) {
        int bone = cJSON_IsString(item) ? sinew_rig_find_bone(rig, item->valuestring) : item->valueint;
        if (bone >= 0 && bone < rig->bone_count)
            wanted[bone] = true;
    }

    int most = space == SINEW_SPACE_SKIN ? rig->skin_bone_count : rig->bone_count;
    *selection = (sinew_selection){rig, space, .entries = sinew_alloc((size_t)most, sizeof *selection->entries)};
    if (space != SINEW_SPACE_SKIN && space != SINEW_SPACE_JOINT)
        add_entries(selection, -1, wanted, entry_of);
    for (int skin = 0; space == SINEW_SPACE_SKIN && skin < rig->skin_count; skin++)
        add_entries(selection, skin, wanted, entry_of);
    free(entry_of);
    free(wanted);
}

void sinew_selection_free(sinew_selection *selection) {
    free(selection->entries);
    *selection = (sinew_selection){0};
}

/* Writes the model or world matrices that the entries need, by bone. Local space needs none. */
static void compose(const sinew_selection *selection, const sinew_posed *posed, sinew_affine *out) {
    if (selection->space == SINEW_SPACE_WORLD) {
        mat4 matrix;
        sinew_affine root;
        sinew_placement_to_matrix(posed->placement, matrix);
        sinew_affine_from_matrix(matrix, &root);
        sinew_pose_first_matrices(posed->pose, selection->lanes, &root, out);
    } else if (selection->space != SINEW_SPACE_LOCAL) {
        sinew_pose_first_matrices(posed->pose, selection->lanes, NULL, out);
    }
}

/* After composing into the scratch memory. */
static sinew_affine matrix_of(const sinew_selection *selection, const sinew_posed *posed, const sinew_entry *entry) {
    sinew_affine affine;
    if (selection->space == SINEW_SPACE_LOCAL) {
        sinew_transform local = sinew_pose_get(posed->pose, entry->bone);
        mat4 matrix;
        sinew_transform_to_matrix(&local, matrix);
        sinew_affine_from_matrix(matrix, &affine);
    } else if (entry->inverse_bind) {
        selection->rig->kernels->multiply(&posed->scratch[entry->bone], entry->inverse_bind, &affine);
    } else {
        affine = posed->scratch[entry->bone];
    }
    return affine;
}

void sinew_selection_matrices(const sinew_selection *selection, const sinew_posed *posed, sinew_affine *out) {
    const sinew_rig *rig = selection->rig;
    bool composed = selection->space == SINEW_SPACE_MODEL || selection->space == SINEW_SPACE_WORLD;
    if (composed && selection->count == rig->bone_count) {
        compose(selection, posed, out);
        return;
    }
    compose(selection, posed, posed->scratch);
    if (selection->space == SINEW_SPACE_SKIN && selection->count == rig->skin_bone_count) {
        for (int i = 0; i < rig->skin_count; i++) {
            const sinew_skin *skin = &rig->skins[i];
            rig->kernels->skin(posed->scratch, skin->bones, skin->inverse_binds, skin->bone_count, out);
            out += skin->bone_count;
        }
        return;
    }
    for (int i = 0; i < selection->count; i++)
        out[i] = matrix_of(selection, posed, &selection->entries[i]);
}

void sinew_selection_trs(const sinew_selection *selection, const sinew_posed *posed, sinew_frame_trs *out) {
    compose(selection, posed, posed->scratch);
    for (int i = 0; i < selection->count; i++) {
        sinew_transform transform;
        if (selection->space == SINEW_SPACE_LOCAL) {
            transform = sinew_pose_get(posed->pose, selection->entries[i].bone);
        } else {
            sinew_affine affine = matrix_of(selection, posed, &selection->entries[i]);
            mat4 matrix;
            sinew_affine_to_matrix(&affine, matrix);
            sinew_transform_from_matrix(matrix, &transform);
        }
        memcpy(out[i].translation, transform.translation, sizeof out[i].translation);
        memcpy(out[i].rotation, transform.rotation, sizeof out[i].rotation);
        memcpy(out[i].scale, transform.scale, sizeof out[i].scale);
    }
}

static void write_index(sinew_buffer *out, const char *lead, int index) {
    sinew_buffer_add_text(out, lead);
    if (index < 0)
        sinew_buffer_add_text(out, "null");
    else
        sinew_buffer_printf(out, "%d", index);
}

static void write_matrix(sinew_buffer *out, const sinew_affine *affine, const double shift[3]) {
    sinew_buffer_add_text(out, ",\"matrix\":[");
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 3; row++) {
            if (column == 3 && shift[row] != 0)
                sinew_json_write_double(out, shift[row] + affine->rows[row][column]);
            else
                sinew_json_write_float(out, affine->rows[row][column]);
            sinew_buffer_add_text(out, ",");
        }
        sinew_buffer_add_text(out, column == 3 ? "1]" : "0,");
    }
}

static void write_link_matrix(sinew_buffer *out, const sinew_selection *selection, const sinew_posed *posed, int link) {
    const sinew_robot *robot = selection->rig->robot;
    sinew_rigid frame = selection->space == SINEW_SPACE_LOCAL ? sinew_robot_local(robot, posed->joints, link)
                                                              : sinew_robot_link_pose(robot, posed->joints, link);
    sinew_placement placement = selection->space == SINEW_SPACE_WORLD ? *posed->placement : SINEW_PLACEMENT_IDENTITY;
    double matrix[16];
    sinew_rigid_store_matrix(sinew_placement_rigid_out(&placement, frame), matrix);
    for (int i = 0; i < 16; i++) {
        sinew_buffer_add_text(out, i > 0 ? "," : ",\"matrix\":[");
        sinew_json_write_double(out, i < 12 ? matrix[i] * placement.scale : matrix[i]);
    }
    sinew_buffer_add_text(out, "]");
}

void sinew_selection_write_bones(const sinew_selection *selection, const sinew_posed *posed, sinew_buffer *out) {
    /* The actor's position is added last, in double precision, so that a far actor loses nothing. */
    double shift[3] = {0};
    if (posed) {
        sinew_placement centred = *posed->placement;
        memset(centred.position, 0, sizeof centred.position);
        compose(selection, &(sinew_posed){posed->pose, &centred}, posed->scratch);
        if (selection->space == SINEW_SPACE_WORLD)
            memcpy(shift, posed->placement->position, sizeof shift);
    }

    sinew_buffer_add_text(out, "[");
    for (int i = 0; i < selection->count; i++) {
        const sinew_entry *entry = &selection->entries[i];
        const sinew_bone *bone = &selection->rig->bones[entry->bone];
        sinew_buffer_add_text(out, i > 0 ? ",{\"name\":" : "{\"name\":");
        sinew_json_write_string(out, bone->name);
        write_index(out, ",\"parent\":", entry->parent);
        write_index(out, ",\"node\":", bone->node);
        if (entry->skin >= 0)
            write_index(out, ",\"skin\":", entry->skin);
        if (posed && posed->joints && entry->skin < 0) {
            write_link_matrix(out, selection, posed, entry->bone);
        } else if (posed) {
            sinew_affine affine = matrix_of(selection, posed, entry);
            write_matrix(out, &affine, shift);
        }
        sinew_buffer_add_text(out, "}");
    }
    sinew_buffer_add_text(out, "]");
}

void sinew_selection_write_pose(const sinew_selection *selection, const sinew_posed *posed, sinew_buffer *out) {
    sinew_buffer_add_text(out, "\"bones\":");
    sinew_selection_write_bones(selection, posed, out);
    sinew_buffer_add_text(out, ",\"joints\":{");
    for (int i = 0; posed->joints && i < selection->rig->robot->joint_count; i++) {
        sinew_buffer_add_text(out, i > 0 ? "," : "");
        sinew_json_write_string(out, selection->rig->robot->joints[i].name);
        sinew_buffer_add_text(out, ":");
        sinew_json_write_double(out, posed->joints[i]);
    }
    sinew_buffer_add_text(out, "},\"morphs\":{");
    for (int i = 0; i < selection->rig->morph_count; i++) {
        const sinew_morph *morph = &selection->rig->morphs[i];
        sinew_buffer_add_text(out, i > 0 ? "," : "");
        sinew_json_write_string(out, morph->name);
        sinew_buffer_add_text(out, ":");
        sinew_json_write_float(out, sinew_morph_get(posed->pose->groups, morph));
    }
    sinew_buffer_add_text(out, "}");
}
