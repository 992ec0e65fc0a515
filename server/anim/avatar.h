/* What a VRM file adds to a rig, as plain data: springs, constraints, expressions and eyes. A rig's source and the rig
 * both have one, each with its own bone indices. Zeroed, it adds nothing. Lengths are in the model's units. */
#pragma once

#include <stdbool.h>

#include "server/anim/doubles.h"

/* These bound the work of one tick. docs/vrm.md states them. */
enum {
    SINEW_MAX_HAIR_JOINTS = 4096,
    SINEW_MAX_HAIR_COLLIDERS = 1024,
    SINEW_MAX_HAIR_PAIRS = 262144, /* of a joint and a collider that it keeps clear of */
    SINEW_MAX_CONSTRAINTS = 1024,
    SINEW_MAX_EXPRESSIONS = 1024,
    SINEW_MAX_EXPRESSION_BINDS = 65536,
};

/* "Hair" is whatever swings on a VRM's spring bones. */
typedef struct sinew_hair_settings {
    double stiffness;            /* m/s toward the incoming pose */
    double drag;                 /* the share of its speed that a tail loses in a step */
    double gravity;              /* m/s */
    double gravity_direction[3]; /* in the room */
    double hit_radius;
} sinew_hair_settings;

typedef struct sinew_hair_joint {
    int bone;
    int chain;
    int tail_bone;  /* what it points at; -1 for a leaf of VRM 0.x */
    sinew_vec tail; /* in the bone's own space. Only a rig has it, and it is not zero. */
    sinew_hair_settings settings;
} sinew_hair_joint;

typedef struct sinew_hair_chain {
    const char *name; /* it may repeat. In a source it may be NULL, for the name of `root`. */
    int root;
    int center; /* the bone in whose space it has inertia; -1 for the room */
    int collider_count;
    const int *colliders; /* indices, in the order in which they push */
} sinew_hair_chain;

/* A capsule, which is a sphere if its ends meet, or a plane. Points are in the bone's own space. */
typedef struct sinew_hair_collider {
    int bone;
    bool is_plane;
    bool keeps_inside;
    sinew_vec start;
    sinew_vec end; /* a plane's normal */
    double radius; /* the scale of bones does not change it */
} sinew_hair_collider;

typedef enum sinew_constraint_type {
    SINEW_CONSTRAINT_ROLL,
    SINEW_CONSTRAINT_AIM,
    SINEW_CONSTRAINT_ROTATION,
    SINEW_CONSTRAINT_TYPE_COUNT,
} sinew_constraint_type;

extern const char *const sinew_constraint_type_names[SINEW_CONSTRAINT_TYPE_COUNT];

typedef struct sinew_constraint {
    sinew_constraint_type type;
    int bone;
    int source;
    sinew_vec axis; /* of the bone's own space */
    double weight;
} sinew_constraint;

/* The expressions that others can override. */
typedef enum sinew_face_part {
    SINEW_FACE_BLINK,
    SINEW_FACE_LOOK,
    SINEW_FACE_MOUTH,
    SINEW_FACE_PART_COUNT,
} sinew_face_part;

typedef enum sinew_override {
    SINEW_OVERRIDE_NONE,
    SINEW_OVERRIDE_BLOCK,
    SINEW_OVERRIDE_BLEND,
} sinew_override;

/* Expression number i is also morph number i, which belongs to no mesh. */
typedef struct sinew_expression {
    bool is_binary;
    int part; /* a sinew_face_part, or -1 */
    sinew_override overrides[SINEW_FACE_PART_COUNT];
} sinew_expression;

typedef struct sinew_expression_bind {
    int expression;
    int morph; /* of a mesh */
    float weight;
} sinew_expression_bind;

/* The two morphs after the expressions of a file that has a look-at. They hold where the eyes look, in radians from the
 * way that the head faces: to its left, and up. */
#define SINEW_LOOK_YAW "lookYaw"
#define SINEW_LOOK_PITCH "lookPitch"

typedef enum sinew_eye_way {
    SINEW_EYE_INWARD,
    SINEW_EYE_OUTWARD,
    SINEW_EYE_DOWN,
    SINEW_EYE_UP,
    SINEW_EYE_WAY_COUNT,
} sinew_eye_way;

typedef enum sinew_eye_type {
    SINEW_EYES_NONE,
    SINEW_EYES_BY_BONE,
    SINEW_EYES_BY_EXPRESSION,
} sinew_eye_type;

/* A look of `input` radians or more gives `output`: an eye's radians, or an expression's weight. */
typedef struct sinew_eye_range {
    double input, output;
} sinew_eye_range;

typedef struct sinew_eyes {
    sinew_eye_type type;
    sinew_vec origin; /* in the head's own space */
    sinew_eye_range ranges[SINEW_EYE_WAY_COUNT];
} sinew_eyes;

typedef struct sinew_avatar {
    bool faces_back; /* along -Z, as VRM 0.x does, so that an actor's placement turns it round */
    int joint_count;
    int chain_count;
    int collider_count;
    int constraint_count;
    int expression_count;
    int bind_count;
    sinew_hair_joint *joints; /* at most one for a bone; those of a chain stand together */
    sinew_hair_chain *chains;
    sinew_hair_collider *colliders;
    sinew_constraint *constraints; /* at most one for a bone. In a rig, each is after those that it reads. */
    sinew_expression *expressions;
    sinew_expression_bind *binds;
    sinew_eyes eyes;
} sinew_avatar;
