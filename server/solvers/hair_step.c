#include "server/solvers/hair_step.h"

static sinew_vec times(mat4 matrix, sinew_vec vector) {
    sinew_vec sum = sinew_vec_scale(sinew_vec_of_floats(matrix[0]), vector.x);
    sum = sinew_vec_step(sum, sinew_vec_of_floats(matrix[1]), vector.y);
    return sinew_vec_step(sum, sinew_vec_of_floats(matrix[2]), vector.z);
}

static sinew_vec origin_of(mat4 matrix) {
    return sinew_vec_of_floats(matrix[3]);
}

static sinew_vec point_out(mat4 matrix, sinew_vec point) {
    return sinew_vec_add(origin_of(matrix), times(matrix, point));
}

/* The rows of the inverse of a matrix's axes. They are zero if it flattens space. */
static void inverse_rows(mat4 matrix, sinew_vec rows[3]) {
    for (int i = 0; i < 3; i++)
        rows[i] = sinew_vec_cross(sinew_vec_of_floats(matrix[(i + 1) % 3]), sinew_vec_of_floats(matrix[(i + 2) % 3]));
    double volume = sinew_vec_dot(rows[0], sinew_vec_of_floats(matrix[0]));
    for (int i = 0; i < 3; i++)
        rows[i] = sinew_vec_scale(rows[i], volume == 0 ? 0 : 1 / volume);
}

static sinew_vec point_in(mat4 matrix, sinew_vec point) {
    sinew_vec rows[3];
    inverse_rows(matrix, rows);
    sinew_vec offset = sinew_vec_sub(point, origin_of(matrix));
    return (sinew_vec){sinew_vec_dot(rows[0], offset), sinew_vec_dot(rows[1], offset), sinew_vec_dot(rows[2], offset)};
}

static sinew_vec normal_out(mat4 matrix, sinew_vec normal) {
    sinew_vec rows[3];
    inverse_rows(matrix, rows);
    sinew_vec sum = sinew_vec_step(sinew_vec_scale(rows[0], normal.x), rows[1], normal.y);
    return sinew_vec_unit(sinew_vec_step(sum, rows[2], normal.z));
}

sinew_hair_local sinew_hair_local_at(const sinew_hair *hair, const sinew_hair_moment *moment, int node) {
    const sinew_transform *incoming = &hair->incoming[node];
    sinew_hair_local to = {sinew_vec_of_floats(incoming->translation),
                           {sinew_vec_of_floats(incoming->rotation), incoming->rotation[3]},
                           sinew_vec_of_floats(incoming->scale)};
    if (moment->share == 1)
        return to;
    const sinew_hair_local *from = &moment->from[node];
    bool turns = sinew_vec_distance(from->rotation.v, to.rotation.v) > 0;
    return (sinew_hair_local){
        sinew_vec_lerp(from->translation, to.translation, moment->share),
        turns ? sinew_quat_unit(sinew_quat_slerp(from->rotation, to.rotation, moment->share)) : to.rotation,
        sinew_vec_lerp(from->scale, to.scale, fmin(moment->share, 1)),
    };
}

static void place_node(const sinew_hair *hair, int node, sinew_hair_local local, sinew_quat turn) {
    sinew_transform transform;
    sinew_vec_store_floats(local.translation, transform.translation);
    sinew_quat_store_floats(sinew_quat_mul(local.rotation, turn), transform.rotation);
    sinew_vec_store_floats(local.scale, transform.scale);
    mat4 matrix;
    sinew_transform_to_matrix(&transform, matrix);
    int parent = hair->nodes[node].parent;
    glm_mul(parent < 0 ? GLM_MAT4_IDENTITY : hair->models[parent], matrix, hair->models[node]);
}

/* The space in which a chain's tails are kept. */
typedef struct center {
    const sinew_placement *placement;
    vec4 *bone; /* its matrix; NULL for the room */
} center;

static center center_of(const sinew_hair *hair, const sinew_hair_moment *moment, int joint) {
    int bone = hair->avatar->chains[hair->avatar->joints[joint].chain].center;
    return (center){&moment->placement, bone < 0 ? NULL : hair->models[hair->node_of[bone]]};
}

static sinew_vec to_model(center space, sinew_vec point) {
    if (space.bone)
        return point_out(space.bone, point);
    return sinew_placement_rigid_in(space.placement, (sinew_rigid){point, SINEW_NO_TURN}).position;
}

static sinew_vec from_model(center space, sinew_vec point) {
    if (space.bone)
        return point_in(space.bone, point);
    return sinew_placement_rigid_out(space.placement, (sinew_rigid){point, SINEW_NO_TURN}).position;
}

void sinew_hair_seat(const sinew_hair *hair, const sinew_hair_moment *moment, sinew_hair_tail *tails) {
    for (int node = 0; node < hair->node_count; node++)
        place_node(hair, node, sinew_hair_local_at(hair, moment, node), SINEW_NO_TURN);
    for (int i = 0; i < hair->avatar->joint_count; i++) {
        const sinew_hair_joint *joint = &hair->avatar->joints[i];
        sinew_vec tail = point_out(hair->models[hair->node_of[joint->bone]], joint->tail);
        tail = from_model(center_of(hair, moment, i), tail);
        tails[i] = (sinew_hair_tail){tail, tail, SINEW_NO_TURN, SINEW_NO_TURN};
    }
}

static void place_colliders(const sinew_hair *hair) {
    for (int i = 0; i < hair->avatar->collider_count; i++) {
        sinew_hair_collider collider = hair->avatar->colliders[i];
        vec4 *bone = hair->models[hair->node_of[collider.bone]];
        collider.start = point_out(bone, collider.start);
        collider.end = collider.is_plane ? normal_out(bone, collider.end) : point_out(bone, collider.end);
        hair->colliders[i] = collider;
    }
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
    if (collider->keeps_inside ? distance <= allowed : distance >= allowed)
        return false;
    *push = sinew_vec_scale(sinew_vec_unit(offset), allowed - distance);
    return true;
}

/* Where a joint's tail goes, in model space. `bone` is the joint's matrix before it turns. */
static sinew_vec next_tail(const sinew_hair *hair, const sinew_hair_moment *moment, int index, mat4 bone,
                           const sinew_hair_tail *tail) {
    const sinew_hair_joint *joint = &hair->avatar->joints[index];
    const sinew_hair_tuning *tuning = &hair->tunings[index];
    const sinew_hair_settings *settings = &tuning->settings;
    sinew_vec head = origin_of(bone);
    sinew_vec link = times(bone, joint->tail);
    if (!tuning->moves)
        return sinew_vec_add(head, link);
    double length = sinew_vec_length(link);
    sinew_vec axis = sinew_vec_unit(link);

    sinew_vec pull = sinew_vec_step(hair->wind, sinew_vec_of(settings->gravity_direction), settings->gravity);
    pull = sinew_quat_rotate(sinew_quat_undo(sinew_quat_of(moment->placement.rotation)), pull);
    pull = sinew_vec_step(pull, axis, settings->stiffness);
    sinew_vec next = sinew_vec_step(tail->now, sinew_vec_sub(tail->now, tail->before), 1 - settings->drag);
    next = sinew_vec_step(to_model(center_of(hair, moment, index), next), pull, 1.0 / SINEW_HAIR_RATE);
    next = sinew_vec_step(head, sinew_vec_unit_or(sinew_vec_sub(next, head), axis), length);

    const sinew_hair_chain *chain = &hair->avatar->chains[joint->chain];
    for (int i = 0; tuning->collides && i < chain->collider_count; i++) {
        sinew_vec push;
        if (is_hit(&hair->colliders[chain->colliders[i]], next, settings->hit_radius, &push))
            next =
                sinew_vec_step(head, sinew_vec_unit_or(sinew_vec_sub(sinew_vec_add(next, push), head), axis), length);
    }
    return next;
}

/* The center is read before the joint turns, as it may be that joint. */
static sinew_quat swing(const sinew_hair *hair, const sinew_hair_moment *moment, int node, sinew_hair_tail *tail,
                        bool keeps) {
    int index = hair->nodes[node].joint;
    sinew_vec next = next_tail(hair, moment, index, hair->models[node], tail);
    sinew_quat turn = sinew_quat_between(hair->avatar->joints[index].tail, point_in(hair->models[node], next));
    if (keeps) {
        tail->before = tail->now;
        tail->now = from_model(center_of(hair, moment, index), next);
        tail->turn = turn;
    }
    return turn;
}

void sinew_hair_step(const sinew_hair *hair, const sinew_hair_moment *moment, sinew_hair_tail *tails, bool keeps) {
    for (int node = 0; node < hair->node_count; node++) {
        int joint = hair->nodes[node].joint;
        if (hair->nodes[node].is_early)
            place_node(hair, node, sinew_hair_local_at(hair, moment, node),
                       joint < 0 ? SINEW_NO_TURN : tails[joint].turn);
    }
    place_colliders(hair);

    for (int node = 0; node < hair->node_count; node++) {
        int joint = hair->nodes[node].joint;
        if (hair->nodes[node].is_early && !hair->nodes[node].swings)
            continue;
        sinew_hair_local local = sinew_hair_local_at(hair, moment, node);
        place_node(hair, node, local, SINEW_NO_TURN);
        if (joint < 0)
            continue;
        hair->tried[joint] = swing(hair, moment, node, &tails[joint], keeps);
        place_node(hair, node, local, hair->tried[joint]);
    }
}
