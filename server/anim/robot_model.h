/* What a robot's rig has beside its bones: joints, exact origins and what its links look like. A reader fills it, and
 * then it never changes. Metres, radians and seconds. server/kinematics/robot.h moves it. */
#pragma once

#include "server/anim/rigid.h"
#include "server/base/arena.h"
#include "server/base/blob.h"
#include "server/base/digest.h"
#include "server/base/map.h"

typedef enum sinew_joint_type {
    SINEW_JOINT_REVOLUTE,
    SINEW_JOINT_CONTINUOUS,
    SINEW_JOINT_PRISMATIC,
} sinew_joint_type;

/* Ends in NULL. */
extern const char *const sinew_joint_type_names[];

/* A joint that moves. A fixed one is only its link's origin. */
typedef struct sinew_joint {
    const char *name; /* unique among the joints */
    sinew_joint_type type;
    int bone;       /* the link that it moves */
    sinew_vec axis; /* unit length, in that link's own space */

    /* A leader that keeps within its limits keeps all its mimics within theirs. */
    double lower, upper; /* infinite if it turns without end, as a continuous joint does unless a mimic bounds it */
    double velocity;     /* finite and above 0 */

    /* A mimic's value is multiplier × its leader's + offset. Any other joint has -1, 1 and 0. */
    int leader; /* never a mimic itself, and before or after this joint */
    double multiplier, offset;
    double gearing; /* the largest multiplier of its own mimics, without its sign; 0 if it has none */
} sinew_joint;

typedef struct sinew_robot_link {
    int parent;         /* a lower index, or -1 for the root, which is link 0 */
    int joint;          /* the one between it and its parent, or -1 if that is fixed */
    sinew_rigid origin; /* in its parent's space, with that joint at 0 */
} sinew_robot_link;

typedef enum sinew_visual_shape {
    SINEW_VISUAL_BOX,
    SINEW_VISUAL_CYLINDER,
    SINEW_VISUAL_CAPSULE,
    SINEW_VISUAL_SPHERE,
    SINEW_VISUAL_MESH,
} sinew_visual_shape;

/* Ends in NULL. */
extern const char *const sinew_visual_shape_names[];

/* A mesh, or a file that one refers to. */
typedef struct sinew_robot_file {
    const char *name; /* a relative path, by which the files find each other; it says nothing of the disk */
    const char *content_type;
    sinew_blob *bytes; /* held */
    sinew_digest hash;
} sinew_robot_file;

typedef struct sinew_visual {
    int bone;
    sinew_rigid origin; /* in the link's space */
    sinew_visual_shape shape;
    double size[3];        /* of a box; of a mesh, its scale */
    double radius, length; /* a length lies along Z, about the origin, and leaves out a capsule's caps */
    bool has_color;
    double color[4];              /* red, green, blue and opacity, from 0 to 1 */
    const char *filename;         /* of a mesh, as the robot's file has it */
    const char *format;           /* of a mesh: "stl", "dae", "obj" or "glb"; NULL for any other */
    const sinew_robot_file *file; /* of a mesh; NULL if it is missing */
} sinew_visual;

typedef struct sinew_robot {
    int link_count;
    int joint_count;
    int visual_count;
    const sinew_robot_link *links; /* link i is the rig's bone i; they are in depth-first order */
    const sinew_joint *joints;     /* in the order of their links, mimics too */
    const sinew_visual *visuals;
    sinew_map joint_names; /* to sinew_joint */
    sinew_list files;      /* of sinew_robot_file */
    sinew_map file_names;  /* to the same */
    sinew_digest hash;     /* of its text and its files */
    sinew_arena arena;
    atomic_int holders;
} sinew_robot;

/* An empty robot with one holder. */
sinew_robot *sinew_robot_new(void);
const sinew_robot *sinew_robot_retain(const sinew_robot *robot);
/* Takes NULL too. */
void sinew_robot_release(const sinew_robot *robot);

/* Copies the file's name, and takes its own hold on the bytes. */
const sinew_robot_file *sinew_robot_add_file(sinew_robot *robot, const sinew_robot_file *file);
