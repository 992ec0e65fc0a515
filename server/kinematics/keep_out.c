#include "server/kinematics/keep_out.h"

#include <stdio.h>

/* Two capsules are tested against each other only if the arm between them is this many radii long. Nearer ones overlap
 * in ordinary poses, as those of a wrist do. */
static const double SELF_SPACING = 3;

void sinew_arm_shape_at(const sinew_robot_chain *chain, const double *q, sinew_arm_shape *shape) {
    shape->frames[chain->step_count] = sinew_robot_chain_frames(chain, q, shape->frames);
}

bool sinew_keep_out_is_empty(const sinew_keep_out *keep_out) {
    return !keep_out->has_workspace && !keep_out->has_floor && keep_out->collider_count == 0 &&
           keep_out->link_radius <= 0;
}

typedef struct survey {
    const sinew_keep_out *keep_out;
    const sinew_robot_chain *chain;
    const sinew_arm_shape *shape;
    double within;
    sinew_clearance_visitor *visit;
    void *context;
    double in_room[SINEW_MAX_DOF + 1][3]; /* the frames' origins */
} survey;

static sinew_vec origin(const survey *s, int frame) {
    return s->shape->frames[frame].position;
}

/* Joints that share an origin have no capsule between them, and nor have those of a slider that is drawn in. */
static bool has_capsule(const survey *s, int part) {
    const sinew_robot_chain *chain = s->chain;
    if (part + 1 == chain->step_count)
        return true;
    const sinew_chain_step *next = &chain->steps[part + 1];
    return next->type == SINEW_JOINT_PRISMATIC || sinew_vec_dot(next->origin.position, next->origin.position) > 0;
}

static void visit_workspace(const survey *s) {
    const sinew_vec axes[] = {SINEW_X, SINEW_Y, SINEW_Z};
    int tip = s->chain->step_count;
    for (int face = 0; face < 6; face++) {
        sinew_vec inward = sinew_vec_scale(axes[face / 2], face % 2 ? -1 : 1);
        sinew_vec corner = face % 2 ? s->keep_out->workspace_max : s->keep_out->workspace_min;
        double gap = sinew_vec_dot(sinew_vec_sub(origin(s, tip), corner), inward) - s->keep_out->tip_radius;
        if (gap < s->within)
            s->visit(s->context,
                     &(sinew_clearance){{tip, SINEW_BARRIER_WORKSPACE, face}, gap, INFINITY, origin(s, tip), inward});
    }
}

static void visit_part(const survey *s, const sinew_collider *collider, sinew_pairing pairing) {
    const sinew_placement *base = &s->keep_out->base;
    int from = pairing.part;
    bool is_tip = from == s->chain->step_count;
    int to = is_tip ? from : from + 1;
    double radius = is_tip ? s->keep_out->tip_radius : s->keep_out->link_radius;
    sinew_gap found = is_tip ? sinew_collider_gap(collider, s->in_room[from])
                             : sinew_collider_segment_gap(collider, s->in_room[from], s->in_room[to]);
    double gap = found.distance / base->scale - radius;
    if (gap >= s->within)
        return;
    sinew_clearance clearance = {
        pairing,
        gap,
        collider->type == SINEW_PLANE ? INFINITY : radius + collider->radius / base->scale,
        sinew_vec_lerp(origin(s, from), origin(s, to), found.share),
        sinew_quat_rotate(sinew_quat_undo(sinew_quat_of(base->rotation)), sinew_vec_of(found.normal)),
    };
    s->visit(s->context, &clearance);
}

static void visit_collider(const survey *s, const sinew_collider *collider, sinew_barrier barrier, int index) {
    int tip = s->chain->step_count;
    visit_part(s, collider, (sinew_pairing){tip, barrier, index});
    for (int part = 0; part < tip && s->keep_out->link_radius > 0; part++) {
        if (has_capsule(s, part))
            visit_part(s, collider, (sinew_pairing){part, barrier, index});
    }
}

static void visit_self(const survey *s, int first) {
    double radius = s->keep_out->link_radius;
    sinew_collider capsule = {SINEW_CAPSULE, .radius = 2 * radius};
    sinew_vec_store(origin(s, first), capsule.start);
    sinew_vec_store(origin(s, first + 1), capsule.end);
    double between = 0;
    for (int part = first + 2; part < s->chain->step_count; part++) {
        between += sinew_vec_length(s->chain->steps[part].origin.position);
        if (between < SELF_SPACING * radius || !has_capsule(s, part))
            continue;
        double from[3];
        double to[3];
        sinew_vec_store(origin(s, part), from);
        sinew_vec_store(origin(s, part + 1), to);
        sinew_gap found = sinew_collider_segment_gap(&capsule, from, to);
        if (found.distance >= s->within)
            continue;
        sinew_vec point = sinew_vec_lerp(origin(s, part), origin(s, part + 1), found.share);
        s->visit(s->context,
                 &(sinew_clearance){
                     {part, SINEW_BARRIER_SELF, first}, found.distance, 2 * radius, point, sinew_vec_of(found.normal)});
    }
}

void sinew_keep_out_visit(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const sinew_arm_shape *shape,
                          double within, sinew_clearance_visitor *visit, void *context) {
    survey s = {keep_out, chain, shape, within, visit, context};
    if (keep_out->has_workspace)
        visit_workspace(&s);
    if (keep_out->has_floor || keep_out->collider_count > 0) {
        sinew_rigid base = {sinew_vec_of(keep_out->base.position), sinew_quat_of(keep_out->base.rotation)};
        for (int i = keep_out->link_radius > 0 ? 0 : chain->step_count; i <= chain->step_count; i++)
            sinew_vec_store(sinew_rigid_point(base, sinew_vec_scale(origin(&s, i), keep_out->base.scale)),
                            s.in_room[i]);
    }
    if (keep_out->has_floor)
        visit_collider(&s, &keep_out->floor, SINEW_BARRIER_FLOOR, 0);
    for (int i = 0; i < keep_out->collider_count; i++)
        visit_collider(&s, &keep_out->colliders[i], SINEW_BARRIER_COLLIDER, i);
    for (int part = 0; part + 2 < chain->step_count && keep_out->link_radius > 0; part++) {
        if (has_capsule(&s, part))
            visit_self(&s, part);
    }
}

void sinew_clearance_slopes(const sinew_clearance *clearance, const sinew_robot_chain *chain,
                            const sinew_arm_shape *shape, double *slopes) {
    for (int dof = 0; dof < chain->dof_count; dof++)
        slopes[dof] = 0;
    /* Joints above both of two parts move them alike. */
    const sinew_pairing *pairing = &clearance->pairing;
    int first = pairing->barrier == SINEW_BARRIER_SELF ? pairing->index + 1 : 0;
    for (int i = first; i < chain->step_count && i <= pairing->part + 1; i++) {
        const sinew_chain_step *step = &chain->steps[i];
        sinew_vec axis = sinew_quat_rotate(shape->frames[i].rotation, step->axis);
        sinew_vec lever = sinew_vec_sub(clearance->point, shape->frames[i].position);
        double slope = 0;
        if (step->type != SINEW_JOINT_PRISMATIC) {
            slope = i > pairing->part ? 0 : sinew_vec_dot(sinew_vec_cross(axis, lever), clearance->normal);
        } else {
            slope = sinew_vec_dot(axis, clearance->normal);
            /* The slider at a capsule's far end stretches it. */
            if (i > pairing->part) {
                double length = sinew_vec_distance(shape->frames[i].position, shape->frames[i - 1].position);
                slope *= length > 0 ? 1 - sinew_vec_length(lever) / length : 0;
            }
        }
        slopes[step->dof] += step->multiplier * slope;
    }
}

static const char *link_name(const sinew_rig *rig, const sinew_robot_chain *chain, int part) {
    return rig->bones[rig->robot->joints[chain->steps[part].joint].bone].name;
}

void sinew_pairing_describe(sinew_pairing pairing, const sinew_rig *rig, const sinew_robot_chain *chain,
                            const char *collider_name, char *text, size_t size) {
    char part[300] = "the tip";
    if (pairing.part < chain->step_count)
        snprintf(part, sizeof part, "link \"%s\"", link_name(rig, chain, pairing.part));
    switch (pairing.barrier) {
    case SINEW_BARRIER_WORKSPACE:
        snprintf(text, size, "%s is at the workspace's %s %c", part, pairing.index % 2 ? "max" : "min",
                 "xyz"[pairing.index / 2]);
        break;
    case SINEW_BARRIER_FLOOR:
        snprintf(text, size, "%s is at the floor", part);
        break;
    case SINEW_BARRIER_COLLIDER:
        if (collider_name)
            snprintf(text, size, "%s is at collider \"%s\"", part, collider_name);
        else
            snprintf(text, size, "%s is at collider %d", part, pairing.index);
        break;
    case SINEW_BARRIER_SELF:
        snprintf(text, size, "%s is at link \"%s\"", part, link_name(rig, chain, pairing.index));
        break;
    case SINEW_BARRIER_NONE:
        snprintf(text, size, "the way ahead could not be shown to be clear");
        break;
    }
}
