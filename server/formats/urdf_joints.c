/* Reads a URDF's joints: their types, origins, axes and limits. */
#include <string.h>

#include "server/formats/urdf_document.h"

/* For a joint that states no speed. They are slow, as too fast a guess could do harm. */
static const double default_turning_speed = 1;   /* rad/s */
static const double default_sliding_speed = 0.1; /* m/s */

static bool read_axis(sinew_urdf *urdf, const sinew_xml *element, sinew_joint *joint) {
    const sinew_xml *given = sinew_xml_child(element, "axis");
    double axis[3] = {1, 0, 0};
    if (!sinew_urdf_numbers(urdf, given, "xyz", 3, axis))
        return false;
    double largest = fmax(fabs(axis[0]), fmax(fabs(axis[1]), fabs(axis[2])));
    if (largest == 0)
        return sinew_urdf_fail(
            urdf, given,
            "it moves, but its axis is zero; give it a direction such as xyz=\"0 0 1\", or make the joint fixed");
    /* Scaled first, so that no square overflows or vanishes. */
    joint->axis = sinew_vec_unit((sinew_vec){axis[0] / largest, axis[1] / largest, axis[2] / largest});
    return true;
}

static bool read_range(sinew_urdf *urdf, const sinew_xml *element, sinew_joint *joint) {
    if (joint->type == SINEW_JOINT_CONTINUOUS) {
        joint->lower = -INFINITY;
        joint->upper = INFINITY;
        return true;
    }
    const sinew_xml *limit = sinew_xml_child(element, "limit");
    if (!limit)
        return sinew_urdf_fail(urdf, element,
                               "it has no limits; add <limit lower=\"...\" upper=\"...\" velocity=\"...\"/>%s",
                               joint->type == SINEW_JOINT_REVOLUTE ? ", or make it continuous" : "");
    if (!sinew_urdf_numbers(urdf, limit, "lower", 1, &joint->lower) ||
        !sinew_urdf_numbers(urdf, limit, "upper", 1, &joint->upper))
        return false;
    if (joint->lower > joint->upper)
        return sinew_urdf_fail(urdf, limit, "its lower limit, %g, is above its upper, %g; swap or correct them",
                               joint->lower, joint->upper);
    if (joint->lower == joint->upper && !sinew_xml_child(element, "mimic"))
        sinew_urdf_warn(urdf, limit, "its lower and upper limits are both %g, so it cannot move", joint->lower);
    joint->lower = sinew_clamp(joint->lower, -SINEW_URDF_LARGEST, SINEW_URDF_LARGEST);
    joint->upper = sinew_clamp(joint->upper, -SINEW_URDF_LARGEST, SINEW_URDF_LARGEST);
    return true;
}

/* Leaves the velocity of a mimic that states none at 0, as its leader decides it. */
static bool read_velocity(sinew_urdf *urdf, const sinew_xml *element, sinew_joint *joint) {
    const sinew_xml *limit = sinew_xml_child(element, "limit");
    if (!sinew_urdf_numbers(urdf, limit, "velocity", 1, &joint->velocity))
        return false;
    joint->velocity = sinew_clamp(joint->velocity, 0, SINEW_URDF_LARGEST);
    if (joint->velocity > 0)
        return true;
    if (sinew_xml_child(element, "mimic")) {
        if (sinew_xml_attribute(limit, "velocity"))
            sinew_urdf_warn(urdf, limit, "it has no velocity limit above 0, so it takes its leader's");
        return true;
    }
    bool slides = joint->type == SINEW_JOINT_PRISMATIC;
    joint->velocity = slides ? default_sliding_speed : default_turning_speed;
    sinew_urdf_warn(urdf, limit ? limit : element,
                    "it has no velocity limit above 0, so it gets %g %s; set <limit velocity>", joint->velocity,
                    slides ? "m/s" : "rad/s");
    return true;
}

/* `type` is -1 for a joint that is held fixed. */
static bool read_type(sinew_urdf *urdf, const sinew_xml *element, int *type) {
    const char *name = sinew_urdf_text(urdf, element, "type");
    if (!name)
        return false;
    for (*type = 0; sinew_joint_type_names[*type]; ++*type) {
        if (strcmp(name, sinew_joint_type_names[*type]) == 0)
            return true;
    }
    *type = -1;
    if (strcmp(name, "planar") == 0 || strcmp(name, "floating") == 0)
        sinew_urdf_warn(urdf, element, "a %s joint is held fixed", name);
    else if (strcmp(name, "fixed") != 0)
        return sinew_urdf_fail(
            urdf, element, "there is no type \"%.40s\"; use revolute, continuous, prismatic, fixed, planar or floating",
            name);
    return true;
}

static bool read_joint(sinew_urdf *urdf, const sinew_urdf_link *from, sinew_robot_link *link, sinew_joint *joints) {
    sinew_robot *robot = urdf->robot;
    const sinew_xml *element = from->joint;
    int type = -1;
    link->parent = from->parent->bone;
    if (!read_type(urdf, element, &type) || !sinew_urdf_origin(urdf, element, &link->origin))
        return false;
    if (type < 0)
        return true;
    link->joint = robot->joint_count++;
    sinew_joint *joint = &joints[link->joint];
    const char *name = sinew_arena_printf(&robot->arena, "%s", sinew_xml_attribute(element, "name"));
    *joint = (sinew_joint){name, (sinew_joint_type)type, from->bone, .leader = -1, .multiplier = 1};
    sinew_map_put(&robot->joint_names, name, joint);
    return read_axis(urdf, element, joint) && read_range(urdf, element, joint) && read_velocity(urdf, element, joint);
}

bool sinew_urdf_read_joints(sinew_urdf *urdf) {
    sinew_robot *robot = urdf->robot;
    sinew_robot_link *links = sinew_arena_alloc(&robot->arena, urdf->links.count, sizeof *links);
    sinew_joint *joints = sinew_arena_alloc(&robot->arena, urdf->links.count, sizeof *joints);
    robot->link_count = (int)urdf->links.count;
    robot->links = links;
    robot->joints = joints;
    for (int i = 0; i < robot->link_count; i++) {
        links[i] = (sinew_robot_link){-1, -1, SINEW_RIGID_IDENTITY};
        if (i > 0 && !read_joint(urdf, urdf->links.items[i], &links[i], joints))
            return false;
    }
    return sinew_urdf_read_mimics(urdf, joints);
}
