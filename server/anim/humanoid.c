#include "server/anim/humanoid.h"

#include <string.h>

#define FINGER(name) name "Proximal", name "Intermediate", name "Distal"
#define SIDE(side)                                                                                            \
    side "Eye", side "UpperLeg", side "LowerLeg", side "Foot", side "Toes", side "Shoulder", side "UpperArm", \
        side "LowerArm", side "Hand", side "ThumbMetacarpal", side "ThumbProximal", side "ThumbDistal",       \
        FINGER(side "Index"), FINGER(side "Middle"), FINGER(side "Ring"), FINGER(side "Little")
const char *const sinew_body_part_names[SINEW_BODY_PART_COUNT + 1] = {
    "hips", "spine", "chest", "upperChest", "neck", "head", "jaw", SIDE("left"), SIDE("right"), NULL,
};
#undef SIDE
#undef FINGER

int sinew_body_part_find(const char *name) {
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (strcmp(sinew_body_part_names[part], name) == 0)
            return part;
    }
    return -1;
}

static int side_of(int part) {
    return part >= SINEW_RIGHT_EYE;
}

static int on_the_left(int part) {
    return part - side_of(part) * SINEW_SIDE_STEP;
}

int sinew_body_part_parent(int part) {
    switch (on_the_left(part)) {
    case SINEW_LEFT_EYE:
        return SINEW_HEAD;
    case SINEW_LEFT_UPPER_LEG:
        return SINEW_HIPS;
    case SINEW_LEFT_SHOULDER:
        return SINEW_UPPER_CHEST;
    case SINEW_LEFT_INDEX_PROXIMAL:
    case SINEW_LEFT_MIDDLE_PROXIMAL:
    case SINEW_LEFT_RING_PROXIMAL:
    case SINEW_LEFT_LITTLE_PROXIMAL:
        return sinew_body_part_on(SINEW_LEFT_HAND, side_of(part));
    default:
        return part - 1;
    }
}

bool sinew_body_part_is_above(int upper, int lower) {
    int above = sinew_body_part_parent(lower);
    while (above > upper)
        above = sinew_body_part_parent(above);
    return above == upper;
}

bool sinew_body_part_is_required(int part) {
    int left = on_the_left(part);
    return left == SINEW_HIPS || left == SINEW_SPINE || left == SINEW_HEAD ||
           (left >= SINEW_LEFT_UPPER_LEG && left <= SINEW_LEFT_FOOT) ||
           (left >= SINEW_LEFT_UPPER_ARM && left <= SINEW_LEFT_HAND);
}
