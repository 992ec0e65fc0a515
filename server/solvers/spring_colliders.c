/* A spring's own colliders, which may ride on bones. */
#include "server/solvers/marks.h"
#include "server/solvers/spring.h"

#define FIELD(name) SINEW_FIELD(sinew_spring_collider, name)
static const sinew_param collider_params[] = {
    SINEW_COLLIDER_ROWS,
    {FIELD(bone), SINEW_BONE, SINEW_OPTIONAL,
     "It rides on this bone, along that bone's axes and in the model's units. By default it stands in the room."},
    {FIELD(end_bone), SINEW_BONE, SINEW_OPTIONAL, "A capsule's `end` rides on this bone instead.",
     .needs = "bone type=capsule"},
    {0},
};
#undef FIELD

const sinew_param sinew_spring_collider_item = {
    .type = SINEW_OBJECT, .inner = collider_params, .size = sizeof(sinew_spring_collider)};

static bool check_rider(const sinew_rig *rig, const sinew_ref *root, const sinew_ref *bone, sinew_error *err) {
    if (!bone->name || !sinew_rig_is_at_or_below(rig, root->index, bone->index))
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\" moves with the spring itself", bone->name);
}

static bool bind_collider(sinew_spring_collider *collider, const cJSON *json, const sinew_ref *root,
                          const sinew_rig *rig, sinew_error *err) {
    if (!sinew_collider_read(json, sinew_any_params, &collider->shape, err))
        return false;
    if (collider->end_bone.name && (collider->shape.type != SINEW_CAPSULE || !collider->bone.name))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "only a capsule with a \"bone\" takes an \"end_bone\"");
    sinew_vec_store(sinew_vec_of(collider->shape.normal), collider->given.normal);
    return check_rider(rig, root, &collider->bone, err) && check_rider(rig, root, &collider->end_bone, err);
}

bool sinew_spring_bind_colliders(sinew_spring_params *params, const sinew_rig *rig, sinew_error *err) {
    sinew_spring_collider *colliders = params->colliders.items;
    for (int i = 0; i < params->colliders.count; i++) {
        if (!bind_collider(&colliders[i], cJSON_GetArrayItem(params->colliders.json, i), &params->root, rig, err))
            return sinew_fail_in(err, "parameter \"colliders\": item %d", i);
    }
    return true;
}

/* From the bone's axes, without its scale, to the model's. */
static sinew_vec along_axes(mat4 model, const double parts[3]) {
    sinew_vec sum = {0};
    for (int i = 0; i < 3; i++)
        sum = sinew_vec_step(sum, sinew_vec_unit(sinew_vec_of_floats(model[i])), parts[i]);
    return sum;
}

static void place_point(const sinew_solve *with, int bone, double point[3]) {
    mat4 model;
    sinew_editor_model(with->editor, bone, model);
    sinew_vec_store(sinew_vec_add(sinew_vec_of_floats(model[3]), along_axes(model, point)), point);
    sinew_placement_point_out(with->placement, point, point);
}

static sinew_collider place(const sinew_spring_collider *collider, const sinew_solve *with) {
    sinew_collider shape = collider->shape;
    if (!collider->bone.name)
        return shape;
    place_point(with, collider->bone.index, shape.start);
    place_point(with, collider->end_bone.name ? collider->end_bone.index : collider->bone.index, shape.end);
    shape.radius *= with->placement->scale;
    if (shape.type == SINEW_PLANE) {
        mat4 model;
        sinew_editor_model(with->editor, collider->bone.index, model);
        sinew_vec normal = sinew_quat_rotate(sinew_quat_of(with->placement->rotation), along_axes(model, shape.normal));
        sinew_vec_store(sinew_vec_unit_or(normal, SINEW_Y), shape.normal);
    }
    return shape;
}

sinew_obstacles sinew_spring_place_colliders(const sinew_spring_params *params, sinew_spring_state *state,
                                             const sinew_solve *with, sinew_obstacle own[SINEW_MAX_SPRING_COLLIDERS]) {
    const sinew_spring_collider *colliders = params->colliders.items;
    double *before = sinew_spring_collider_ends(params, state);
    for (int i = 0; i < params->colliders.count; i++) {
        own[i] = (sinew_obstacle){place(&colliders[i], with)};
        for (int end = 0; end < 2; end++, before += 3) {
            sinew_vec now = sinew_vec_of(end ? own[i].shape.end : own[i].shape.start);
            if (state->running && colliders[i].bone.name)
                own[i].moved[end] = sinew_vec_sub(now, sinew_vec_of(before));
            sinew_vec_store(now, before);
        }
    }
    return (sinew_obstacles){own, params->colliders.count,
                             params->room_colliders ? with->surroundings : (sinew_surroundings){0},
                             params->radius * with->placement->scale};
}

/* What lies along the bone's axes in the model's units, in its own space, which its scale stretches. */
static sinew_spot spot_of(const sinew_solve *with, const sinew_ref *bone, const double parts[3]) {
    if (!bone->name)
        return (sinew_spot){-1, sinew_vec_of(parts)};
    mat4 model;
    double own[3];
    sinew_editor_model(with->editor, bone->index, model);
    for (int i = 0; i < 3; i++) {
        double scale = sinew_vec_length(sinew_vec_of_floats(model[i]));
        own[i] = scale > 0 ? parts[i] / scale : 0;
    }
    return (sinew_spot){bone->index, sinew_vec_of(own)};
}

static void mark_collider(const sinew_spring_collider *collider, const sinew_solve *with, sinew_marks *marks) {
    const sinew_collider *shape = &collider->shape;
    const sinew_ref *bone = &collider->bone;
    sinew_spot start = spot_of(with, bone, shape->start);
    if (shape->type == SINEW_PLANE) {
        sinew_mark_plane(marks, start, spot_of(with, bone, shape->normal).at);
        return;
    }
    sinew_spot end = spot_of(with, collider->end_bone.name ? &collider->end_bone : bone, shape->end);
    double radius = shape->radius * (bone->name ? with->placement->scale : 1);
    sinew_mark_capsule(marks, SINEW_MARK_OBSTACLE, start, end, radius);
}

static sinew_spot mass_spot(const sinew_spring_params *params, sinew_editor *editor, int link) {
    if (params->mode == SINEW_SPRING_TRANSLATE)
        return (sinew_spot){params->root.index};
    if (params->has_tail && link == params->mass_count - 1)
        return (sinew_spot){params->last, sinew_vec_of_floats(params->tail)};
    return (sinew_spot){editor->chain[link + 1]};
}

void sinew_spring_mark(const void *values, const double *state, const sinew_solve *with, sinew_marks *marks) {
    (void)state;
    const sinew_spring_params *params = values;
    const sinew_spring_collider *colliders = params->colliders.items;
    if (!marks->colliders.items)
        return;
    for (int i = 0; i < params->colliders.count; i++)
        mark_collider(&colliders[i], with, marks);
    if (params->mode == SINEW_SPRING_ROTATE)
        sinew_editor_chain(with->editor, params->root.index, params->last);
    for (int link = 0; link < params->mass_count; link++) {
        sinew_spot mass = mass_spot(params, with->editor, link);
        sinew_mark_capsule(marks, SINEW_MARK_CLEARANCE, mass, mass, params->radius * with->placement->scale);
    }
}
