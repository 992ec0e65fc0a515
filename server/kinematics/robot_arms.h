/* Guesses what a person would want to drag on a robot that comes with no scene. */
#pragma once

#include "server/kinematics/chain.h"

enum {
    SINEW_MAX_GUESSED_ARMS = 4
};

typedef enum sinew_limb_kind {
    SINEW_LIMB_ONLY_ARM, /* it stands on its base */
    SINEW_LIMB_ARM,      /* it hangs from a trunk */
    SINEW_LIMB_LEG,
} sinew_limb_kind;

typedef struct sinew_guessed_arm {
    int base, tip;
    sinew_limb_kind kind;
} sinew_guessed_arm;

/* The longest limbs, without their fingers; legs only if there is no arm. No two share a joint. Returns how many. */
int sinew_robot_guess_arms(const sinew_rig *rig, sinew_guessed_arm arms[SINEW_MAX_GUESSED_ARMS]);

/* Fills `q` with a pose to start from: bent, well inside the limits, clear of singularities, and reaching toward +X.
 * `base` is the chain's base in model space. */
void sinew_robot_chain_bend(const sinew_robot_chain *chain, sinew_rigid base, sinew_limb_kind kind, double *q);
