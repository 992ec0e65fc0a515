/* What a bone's name says of it, in the conventions of Mixamo, Unreal, Rigify, Unity, CMU, Biped, VRoid and their like.
 */
#pragma once

#include <stdbool.h>

/* Names that are no one part: Mixamo's "Leg" is the lower leg, and its "Arm" the upper arm. */
enum {
    SINEW_SOME_LEG = -2,
    SINEW_SOME_ARM = -3,
};

typedef struct sinew_label {
    int part;   /* of the trunk or the left side, and a finger's first; one of the two above; or -1 */
    int side;   /* 0 for the left and the trunk, 1 for the right */
    int doubt;  /* grows with each word that means nothing here */
    bool spare; /* a twist bone, an end marker, a control or the like, which is no part */
} sinew_label;

sinew_label sinew_label_of(const char *name);
