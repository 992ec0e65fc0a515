/* Ties each mimic straight to the joint that leads its chain of mimics, and makes their limits agree. */
#include "server/formats/urdf_document.h"

typedef struct mimics {
    sinew_urdf *urdf;
    sinew_joint *joints;
    int count;
} mimics;

/* A leader's range is only narrowed with a warning if it loses more than the rounding of a file's numbers. */
static const double rounding = 1e-4;

/* NULL if the joint is no mimic. */
static const sinew_xml *element_of(const mimics *m, const sinew_joint *joint) {
    return sinew_xml_child(sinew_map_get(&m->urdf->joints, joint->name), "mimic");
}

static bool read_mimic(const mimics *m, sinew_joint *joint) {
    const sinew_xml *element = element_of(m, joint);
    if (!element)
        return true;
    const char *name = sinew_urdf_text(m->urdf, element, "joint");
    if (!name)
        return false;
    const sinew_joint *leader = sinew_map_get(&m->urdf->robot->joint_names, name);
    if (!leader)
        return sinew_urdf_fail(m->urdf, element,
                               "it mimics \"%.100s\", which is %s; name a moving joint, or make this one fixed", name,
                               sinew_map_get(&m->urdf->joints, name) ? "fixed" : "no joint");
    joint->leader = (int)(leader - m->joints);
    return sinew_urdf_measures(m->urdf, element, "multiplier", 1, &joint->multiplier) &&
           sinew_urdf_measures(m->urdf, element, "offset", 1, &joint->offset);
}

/* Climbs until a joint is tied to one that leads, and then ties all on the way. So no joint is climbed through twice.
 */
static bool flatten(const mimics *m, int start, int *path) {
    int length = 0;
    for (int at = start; m->joints[m->joints[at].leader].leader >= 0; at = m->joints[at].leader) {
        if (length == m->count)
            return sinew_urdf_fail(m->urdf, element_of(m, &m->joints[at]),
                                   "the mimics form a loop; remove the <mimic> of the joint that is driven");
        path[length++] = at;
    }
    while (length-- > 0) {
        sinew_joint *joint = &m->joints[path[length]];
        const sinew_joint *above = &m->joints[joint->leader];
        joint->offset += joint->multiplier * above->offset;
        joint->multiplier *= above->multiplier;
        joint->leader = above->leader;
        if (fmax(fabs(joint->offset), fabs(joint->multiplier)) > SINEW_URDF_LARGEST)
            return sinew_urdf_fail(m->urdf, element_of(m, joint),
                                   "with the mimics above it, its multiplier and offset must be from -1e9 to 1e9");
    }
    return true;
}

/* Files often give a mimic limits that it could never keep, such as its leader's with the sign wrong. */
static void narrow_leader(const mimics *m, const sinew_joint *joint) {
    sinew_joint *leader = &m->joints[joint->leader];
    leader->gearing = fmax(leader->gearing, fabs(joint->multiplier));
    if (joint->multiplier == 0)
        return;
    if (joint->velocity > 0)
        leader->velocity =
            fmin(leader->velocity, fmax(joint->velocity / fabs(joint->multiplier), 1 / SINEW_URDF_LARGEST));
    double from = (joint->lower - joint->offset) / joint->multiplier;
    double to = (joint->upper - joint->offset) / joint->multiplier;
    double lower = fmax(leader->lower, fmin(from, to));
    double upper = fmin(leader->upper, fmax(from, to));
    if (lower == leader->lower && upper == leader->upper)
        return;
    if (!(upper - lower > rounding)) {
        sinew_urdf_warn(m->urdf, element_of(m, joint),
                        "its limits would leave \"%s\" no room to move, so they are ignored", leader->name);
        return;
    }
    if (lower > leader->lower + rounding || upper < leader->upper - rounding)
        sinew_urdf_warn(m->urdf, element_of(m, joint), "its limits narrow those of \"%s\" to %g and %g", leader->name,
                        lower, upper);
    leader->lower = sinew_clamp(lower, -SINEW_URDF_LARGEST, SINEW_URDF_LARGEST);
    leader->upper = sinew_clamp(upper, -SINEW_URDF_LARGEST, SINEW_URDF_LARGEST);
}

/* Widens the limits that were missing or ignored to all that the leader can make of the joint. */
static void cover_leader(const mimics *m, sinew_joint *joint) {
    const sinew_joint *leader = &m->joints[joint->leader];
    double from = joint->offset;
    double to = joint->offset;
    if (joint->multiplier != 0) {
        from += joint->multiplier * leader->lower;
        to += joint->multiplier * leader->upper;
    }
    joint->lower = fmin(joint->lower, fmin(from, to));
    joint->upper = fmax(joint->upper, fmax(from, to));
    joint->velocity = fmax(joint->velocity, fabs(joint->multiplier) * leader->velocity);
    if (joint->velocity == 0)
        joint->velocity = leader->velocity;
}

bool sinew_urdf_read_mimics(sinew_urdf *urdf, sinew_joint *joints) {
    const mimics m = {urdf, joints, urdf->robot->joint_count};
    for (int i = 0; i < m.count; i++) {
        if (!read_mimic(&m, &joints[i]))
            return false;
    }
    int *path = sinew_arena_alloc(&urdf->scratch, (size_t)m.count, sizeof *path);
    for (int i = 0; i < m.count; i++) {
        if (joints[i].leader >= 0 && !flatten(&m, i, path))
            return false;
    }
    for (int i = 0; i < m.count; i++) {
        if (joints[i].leader >= 0)
            narrow_leader(&m, &joints[i]);
    }
    for (int i = 0; i < m.count; i++) {
        if (joints[i].leader >= 0)
            cover_leader(&m, &joints[i]);
    }
    return true;
}
