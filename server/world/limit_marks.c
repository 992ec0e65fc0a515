#include "server/world/limit_marks.h"

#include "server/world/drive.h"

/* `zero` is the bone in its parent's space when all angles are 0. */
static cJSON *add_limit(sinew_marks *marks, int bone, const char *type, sinew_quat zero, sinew_quat frame) {
    cJSON *mark = sinew_marks_add(marks, &marks->limits);
    if (!mark)
        return NULL;
    cJSON_AddNumberToObject(mark, "bone", bone);
    cJSON_AddStringToObject(mark, "type", type);
    sinew_mark_set_quat(mark, "zero", sinew_quat_mul(zero, frame));
    sinew_mark_set_quat(mark, "frame", frame);
    return mark;
}

static void set_range(cJSON *mark, double min, double max) {
    cJSON_AddItemToObject(mark, "min", isfinite(min) ? cJSON_CreateNumber(min) : cJSON_CreateNull());
    cJSON_AddItemToObject(mark, "max", isfinite(max) ? cJSON_CreateNumber(max) : cJSON_CreateNull());
}

static void mark_bone(const sinew_limit *limit, int bone, sinew_marks *marks) {
    const char *type = limit->type == SINEW_LIMIT_HINGE ? "hinge" : "cone";
    cJSON *mark =
        add_limit(marks, bone, limit->type == SINEW_LIMIT_FIXED ? "fixed" : type, limit->center, limit->frame);
    if (!mark || limit->type == SINEW_LIMIT_FIXED)
        return;
    set_range(mark, limit->min, limit->max);
    if (limit->type == SINEW_LIMIT_CONE)
        cJSON_AddItemToObject(mark, "swing", cJSON_CreateDoubleArray(limit->swing, 2));
}

/* Across its axis, toward the next link if that is off the axis. Links are in depth-first order. */
static sinew_vec pointer_of(const sinew_robot *robot, const sinew_joint *joint) {
    int next = joint->bone + 1;
    bool has_child = next < robot->link_count && robot->links[next].parent == joint->bone;
    sinew_vec way = has_child ? sinew_vec_unit(robot->links[next].origin.position) : joint->axis;
    way = sinew_vec_across(way, joint->axis);
    return sinew_vec_length(way) > 0.01 ? way : sinew_vec_perpendicular(joint->axis);
}

static void mark_joint(const sinew_drive *drive, int index, sinew_marks *marks) {
    const sinew_joint *joint = &drive->robot->joints[index];
    sinew_rigid origin = drive->robot->links[joint->bone].origin;
    bool slides = joint->type == SINEW_JOINT_PRISMATIC;
    sinew_quat frame = sinew_quat_framing(joint->axis, pointer_of(drive->robot, joint));
    cJSON *mark = add_limit(marks, joint->bone, slides ? "slide" : "hinge", origin.rotation, frame);
    if (!mark)
        return;
    set_range(mark, drive->limits[index].lower, drive->limits[index].upper);
    if (slides)
        sinew_mark_set_vec(mark, "origin", origin.position);
}

void sinew_actor_mark_limits(const sinew_actor *actor, sinew_marks *marks) {
    const sinew_rig *rig = actor->pose.rig;
    for (int joint = 0; actor->drive && joint < actor->drive->robot->joint_count; joint++) {
        if (actor->drive->robot->joints[joint].leader < 0)
            mark_joint(actor->drive, joint, marks);
    }
    for (int bone = 0; !actor->drive && bone < rig->bone_count; bone++) {
        if (sinew_rig_limit(rig, bone))
            mark_bone(sinew_rig_limit(rig, bone), bone, marks);
    }
}
