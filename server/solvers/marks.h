/* What a solver works with and a pose does not show, for a viewer to draw. It is gathered only when someone asks.
 * Lengths are metres in the room, but for a spot on a bone. */
#pragma once

#include "server/geometry/collider.h"
#include "server/solvers/solver.h"

/* One answer holds no more than this in each list. */
enum {
    SINEW_MAX_MARKS = 8192
};

/* A point of a bone's own space, so that it can be drawn on any frame. Bone -1 is the room. */
typedef struct sinew_spot {
    int bone;
    sinew_vec at;
} sinew_spot;

typedef struct sinew_mark_list {
    cJSON *items; /* borrowed; NULL if nobody asked for it */
    int count;
} sinew_mark_list;

struct sinew_marks {
    const char *solver; /* the name of the one that is being asked */
    sinew_mark_list limits, colliders, feet;
    bool truncated;
};

typedef enum sinew_mark_role {
    SINEW_MARK_OBSTACLE,  /* things keep out of it */
    SINEW_MARK_ENCLOSURE, /* things keep inside it */
    SINEW_MARK_CLEARANCE, /* it is such a thing */
} sinew_mark_role;

/* A new object in one of the lists of `marks`. NULL if that list is full or unwanted; the two below take NULL. */
cJSON *sinew_marks_add(sinew_marks *marks, sinew_mark_list *list);
void sinew_mark_set_vec(cJSON *mark, const char *key, sinew_vec value);
void sinew_mark_set_quat(cJSON *mark, const char *key, sinew_quat value);

/* A sphere, if its ends are the same. */
void sinew_mark_capsule(sinew_marks *marks, sinew_mark_role role, sinew_spot start, sinew_spot end, double radius);

/* An obstacle. `normal` is in the space of `point`. */
void sinew_mark_plane(sinew_marks *marks, sinew_spot point, sinew_vec normal);
