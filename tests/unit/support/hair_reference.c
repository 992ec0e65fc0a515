#include "tests/unit/support/hair_reference.h"

#include <stdlib.h>

#include "protocol/memory.h"

typedef struct frame {
    sinew_vec axes[3];
    sinew_vec origin;
} frame;

typedef struct stepper {
    const sinew_pose *pose;
    const sinew_avatar *avatar;
    const sinew_placement *placement;
    frame *models; /* by bone */
    sinew_hair_collider *colliders;
    int pushes;
} stepper;

static sinew_vec times(const frame *by, sinew_vec vector) {
    sinew_vec sum = sinew_vec_scale(by->axes[0], vector.x);
    return sinew_vec_step(sinew_vec_step(sum, by->axes[1], vector.y), by->axes[2], vector.z);
}

static sinew_vec point_out(const frame *of, sinew_vec point) {
    return sinew_vec_add(of->origin, times(of, point));
}

/* Its axes are the rows of the inverse. */
static frame inverse_transpose(const frame *of) {
    frame result = {0};
    double volume = sinew_vec_dot(sinew_vec_cross(of->axes[0], of->axes[1]), of->axes[2]);
    for (int i = 0; i < 3; i++)
        result.axes[i] = sinew_vec_scale(sinew_vec_cross(of->axes[(i + 1) % 3], of->axes[(i + 2) % 3]), 1 / volume);
    return result;
}

static sinew_vec point_in(const frame *of, sinew_vec point) {
    frame rows = inverse_transpose(of);
    sinew_vec offset = sinew_vec_sub(point, of->origin);
    return (sinew_vec){sinew_vec_dot(rows.axes[0], offset), sinew_vec_dot(rows.axes[1], offset),
                       sinew_vec_dot(rows.axes[2], offset)};
}

static void place_bone(const stepper *s, int bone, sinew_quat turn) {
    int parent = s->pose->rig->bones[bone].parent;
    frame above = parent < 0 ? (frame){{SINEW_X, SINEW_Y, SINEW_Z}} : s->models[parent];
    sinew_transform local = sinew_pose_get(s->pose, bone);
    sinew_quat rotation = sinew_quat_mul(sinew_quat_of_floats(local.rotation), turn);
    const sinew_vec scales[] = {{local.scale[0], 0, 0}, {0, local.scale[1], 0}, {0, 0, local.scale[2]}};
    for (int i = 0; i < 3; i++)
        s->models[bone].axes[i] = times(&above, sinew_quat_rotate(rotation, scales[i]));
    s->models[bone].origin = point_out(&above, sinew_vec_of_floats(local.translation));
}

static int joint_on(const stepper *s, int bone) {
    for (int i = 0; i < s->avatar->joint_count; i++) {
        if (s->avatar->joints[i].bone == bone)
            return i;
    }
    return -1;
}

/* With the turns of `tails`, if they are given. */
static stepper open_stepper(const sinew_pose *pose, const sinew_placement *placement, const test_tail *tails) {
    stepper s = {pose, &pose->rig->avatar, placement};
    s.models = sinew_alloc((size_t)pose->rig->bone_count, sizeof *s.models);
    s.colliders = sinew_alloc((size_t)s.avatar->collider_count, sizeof *s.colliders);
    for (int bone = 0; bone < pose->rig->bone_count; bone++)
        place_bone(&s, bone, tails && joint_on(&s, bone) >= 0 ? tails[joint_on(&s, bone)].turn : SINEW_NO_TURN);
    for (int i = 0; i < s.avatar->collider_count; i++) {
        sinew_hair_collider collider = s.avatar->colliders[i];
        const frame *bone = &s.models[collider.bone];
        frame normals = inverse_transpose(bone);
        collider.start = point_out(bone, collider.start);
        collider.end =
            collider.is_plane ? sinew_vec_unit(times(&normals, collider.end)) : point_out(bone, collider.end);
        s.colliders[i] = collider;
    }
    return s;
}

static sinew_vec to_model(const stepper *s, int center, sinew_vec point) {
    if (center >= 0)
        return point_out(&s->models[center], point);
    return sinew_placement_rigid_in(s->placement, (sinew_rigid){point, SINEW_NO_TURN}).position;
}

static sinew_vec from_model(const stepper *s, int center, sinew_vec point) {
    if (center >= 0)
        return point_in(&s->models[center], point);
    return sinew_placement_rigid_out(s->placement, (sinew_rigid){point, SINEW_NO_TURN}).position;
}

void test_hair_seat(const sinew_pose *pose, const sinew_placement *placement, test_tail *tails) {
    stepper s = open_stepper(pose, placement, NULL);
    for (int i = 0; i < s.avatar->joint_count; i++) {
        const sinew_hair_joint *joint = &s.avatar->joints[i];
        sinew_vec tail =
            from_model(&s, s.avatar->chains[joint->chain].center, point_out(&s.models[joint->bone], joint->tail));
        tails[i] = (test_tail){tail, tail, SINEW_NO_TURN};
    }
    free(s.models);
    free(s.colliders);
}

/* Whether a ball at `tail` is in the collider's way. If so, `push` takes it clear. */
static bool is_hit(const sinew_hair_collider *collider, sinew_vec tail, double radius, sinew_vec *push) {
    sinew_vec offset = sinew_vec_sub(tail, collider->start);
    if (collider->is_plane) {
        double depth = radius - sinew_vec_dot(offset, collider->end);
        *push = sinew_vec_scale(collider->end, depth);
        return depth > 0;
    }
    sinew_vec axis = sinew_vec_sub(collider->end, collider->start);
    double along = sinew_vec_dot(axis, offset);
    if (along > 0)
        offset = sinew_vec_step(offset, axis, -fmin(along / sinew_vec_dot(axis, axis), 1));
    double distance = sinew_vec_length(offset);
    double allowed = collider->radius + (collider->keeps_inside ? -radius : radius);
    *push = sinew_vec_scale(sinew_vec_unit(offset), allowed - distance);
    return collider->keeps_inside ? distance > allowed : distance < allowed;
}

static sinew_vec at_distance(sinew_vec from, sinew_vec toward, double distance) {
    return sinew_vec_step(from, sinew_vec_unit(sinew_vec_sub(toward, from)), distance);
}

static void swing(stepper *s, const sinew_hair_joint *joint, test_tail *tail) {
    const sinew_hair_settings *settings = &joint->settings;
    const sinew_hair_chain *chain = &s->avatar->chains[joint->chain];
    const frame *bone = &s->models[joint->bone];
    sinew_vec link = times(bone, joint->tail);
    sinew_vec pull = sinew_vec_scale(sinew_vec_of(settings->gravity_direction), settings->gravity);
    pull = sinew_quat_rotate(sinew_quat_undo(sinew_quat_of(s->placement->rotation)), pull);
    pull = sinew_vec_step(pull, sinew_vec_unit(link), settings->stiffness);
    sinew_vec next = sinew_vec_step(tail->now, sinew_vec_sub(tail->now, tail->before), 1 - settings->drag);
    next = sinew_vec_step(to_model(s, chain->center, next), pull, 1.0 / 60);
    next = at_distance(bone->origin, next, sinew_vec_length(link));
    for (int i = 0; i < chain->collider_count; i++) {
        sinew_vec push;
        if (!is_hit(&s->colliders[chain->colliders[i]], next, settings->hit_radius, &push))
            continue;
        next = at_distance(bone->origin, sinew_vec_add(next, push), sinew_vec_length(link));
        s->pushes++;
    }
    *tail = (test_tail){from_model(s, chain->center, next), tail->now,
                        sinew_quat_between(joint->tail, point_in(bone, next))};
}

int test_hair_step(const sinew_pose *pose, const sinew_placement *placement, test_tail *tails) {
    stepper s = open_stepper(pose, placement, tails);
    for (int bone = 0; bone < pose->rig->bone_count; bone++) {
        int joint = joint_on(&s, bone);
        place_bone(&s, bone, SINEW_NO_TURN);
        if (joint < 0)
            continue;
        swing(&s, &s.avatar->joints[joint], &tails[joint]);
        place_bone(&s, bone, tails[joint].turn);
    }
    free(s.models);
    free(s.colliders);
    return s.pushes;
}
