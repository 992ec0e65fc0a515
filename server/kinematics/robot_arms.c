#include "server/kinematics/robot_arms.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

enum {
    FEWEST_ABOVE_A_HAND = 4, /* joints */
    MOST_IN_A_FINGER = 3,
    FEWEST_IN_A_LIMB = 3,
};

static const char *const finger_words[] = {"finger", "gripper", "jaw", "knuckle", "thumb", "claw", NULL};
static const char *const leg_words[] = {"ankle", "foot", "knee", "calf", "shin", "leg", "wheel", "caster", NULL};
/* The likeliest first. */
static const char *const tip_words[] = {"tcp", "tool", "effector", "grasp", "gripper_frame", "ee_", "_ee",
                                        "tip", "palm", "hand",     "foot",  "flange",        NULL};
static const char *const sensor_words[] = {"cam", "optical", "sensor", "imu", NULL};

/* A body is the links that are fixed to each other. What is known of it is kept with its topmost link. */
typedef struct body {
    int top;      /* for every link: that topmost one */
    int depth;    /* joints above */
    int height;   /* joints on the longest way down */
    int branches; /* bodies that hang from it */
    int limbs;    /* those of them that are long */
    bool is_finger;
    int limb_length; /* joints up to the nearest fork of limbs, or to the root */
    int limb_base;
    bool is_leg;
} body;

/* The index of the first of `words` that the name has, or -1. */
static int word_in(const char *name, const char *const *words) {
    for (int i = 0; words[i]; i++) {
        if (strcasestr(name, words[i]))
            return i;
    }
    return -1;
}

static body *body_above(const sinew_robot *robot, body *bodies, const sinew_joint *joint) {
    return &bodies[bodies[robot->links[joint->bone].parent].top];
}

/* Leaves out the bodies that are known to be fingers. */
static void measure_heights(const sinew_robot *robot, body *bodies) {
    for (int link = 0; link < robot->link_count; link++)
        bodies[link].height = bodies[link].branches = bodies[link].limbs = 0;
    for (int i = robot->joint_count - 1; i >= 0; i--) {
        const body *own = &bodies[robot->joints[i].bone];
        body *above = body_above(robot, bodies, &robot->joints[i]);
        if (own->is_finger)
            continue;
        above->height = above->height > own->height ? above->height : own->height + 1;
        above->branches++;
        above->limbs += own->height + 1 >= FEWEST_IN_A_LIMB;
    }
}

static void survey(const sinew_rig *rig, body *bodies) {
    const sinew_robot *robot = rig->robot;
    for (int link = 1; link < robot->link_count; link++)
        bodies[link].top = robot->links[link].joint < 0 ? bodies[robot->links[link].parent].top : link;
    measure_heights(robot, bodies);
    for (int i = 0; i < robot->joint_count; i++) {
        const sinew_joint *joint = &robot->joints[i];
        const body *above = body_above(robot, bodies, joint);
        bool is_on_hand =
            above->depth >= FEWEST_ABOVE_A_HAND && above->branches > 1 && above->height <= MOST_IN_A_FINGER;
        bodies[joint->bone].depth = above->depth + 1;
        bodies[joint->bone].is_finger = above->is_finger || is_on_hand || word_in(joint->name, finger_words) >= 0;
    }
    measure_heights(robot, bodies);
    for (int i = 0; i < robot->joint_count; i++) {
        const sinew_joint *joint = &robot->joints[i];
        const body *above = body_above(robot, bodies, joint);
        body *own = &bodies[joint->bone];
        bool is_fork = above->limbs > (own->height + 1 >= FEWEST_IN_A_LIMB);
        own->limb_length = is_fork ? 1 : above->limb_length + 1;
        own->limb_base = is_fork ? above->top : above->limb_base;
        own->is_leg = (!is_fork && above->is_leg) || word_in(joint->name, leg_words) >= 0;
    }
}

/* The link of the body whose name most says that it is the tip; else the last that is no sensor. */
static int choose_tip(const sinew_rig *rig, const body *bodies, int top) {
    int tip = top;
    int best = (int)SINEW_COUNT(tip_words);
    for (int link = top; link < top + rig->bones[top].family_size; link++) {
        const char *name = rig->bones[link].name;
        int word = word_in(name, tip_words);
        int rank = word < 0 ? (int)SINEW_COUNT(tip_words) : word;
        if (bodies[link].top == top && rank <= best && word_in(name, sensor_words) < 0) {
            tip = link;
            best = rank;
        }
    }
    return tip;
}

/* 0 for a body that ends no limb. */
static int worth_of(const body *end) {
    if (end->is_finger || end->height > 0 || end->limb_length > SINEW_MAX_DOF)
        return 0;
    bool is_arm = !end->is_leg && end->limb_length >= FEWEST_IN_A_LIMB;
    return end->limb_length + (is_arm ? SINEW_MAX_DOF : 0);
}

static bool shares_joint(const sinew_rig *rig, const sinew_robot_chain *chain, const sinew_guessed_arm *other) {
    sinew_robot_chain taken;
    sinew_error unused;
    if (!sinew_robot_chain_init(&taken, rig, other->base, other->tip, &unused))
        return false;
    for (int i = 0; i < chain->dof_count; i++) {
        for (int k = 0; k < taken.dof_count; k++) {
            if (chain->dofs[i].joint == taken.dofs[k].joint)
                return true;
        }
    }
    return false;
}

static bool is_free(const sinew_rig *rig, const sinew_guessed_arm *arm, const sinew_guessed_arm *others, int count) {
    sinew_robot_chain chain;
    sinew_error unused;
    bool usable = sinew_robot_chain_init(&chain, rig, arm->base, arm->tip, &unused);
    for (int i = 0; usable && i < count; i++)
        usable = !shares_joint(rig, &chain, &others[i]);
    return usable;
}

int sinew_robot_guess_arms(const sinew_rig *rig, sinew_guessed_arm arms[SINEW_MAX_GUESSED_ARMS]) {
    const sinew_robot *robot = rig->robot;
    body *bodies = sinew_alloc((size_t)robot->link_count, sizeof *bodies);
    survey(rig, bodies);
    int best = 1;
    for (int i = 0; i < robot->joint_count; i++) {
        int worth = worth_of(&bodies[robot->joints[i].bone]);
        best = worth > best ? worth : best;
    }
    int count = 0;
    int tries = 0;
    for (int i = 0; i < robot->joint_count && tries < SINEW_MAX_GUESSED_ARMS; i++) {
        const body *end = &bodies[robot->joints[i].bone];
        if (worth_of(end) != best)
            continue;
        tries++;
        sinew_limb_kind kind = bodies[end->limb_base].limbs > 1 ? SINEW_LIMB_ARM : SINEW_LIMB_ONLY_ARM;
        arms[count] =
            (sinew_guessed_arm){end->limb_base, choose_tip(rig, bodies, end->top), end->is_leg ? SINEW_LIMB_LEG : kind};
        count += is_free(rig, &arms[count], arms, count);
    }
    free(bodies);
    return count;
}
