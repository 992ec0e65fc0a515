/* What every solver has in common. A solver is one file that fills a sinew_solver_type, and one row in table.c.
 *
 * A solver solves in full, unless it says otherwise. Its caller weights the result, and takes it back if it is not
 * finite. */
#pragma once

#include "protocol/params.h"
#include "server/anim/editor.h"
#include "server/anim/placement.h"

/* Where a target is, in the room. */
typedef struct sinew_goal {
    double position[3];
    double rotation[4];
    bool has_rotation;
} sinew_goal;

/* The field of a SINEW_LIST parameter. The row of its items must give their `size`. */
typedef struct sinew_items {
    const cJSON *json; /* first, as this is what the row reads; NULL if it was not given */
    void *items;
    int count;
} sinew_items;

typedef struct sinew_binding {
    const sinew_rig *rig;
    double dt;             /* seconds in a tick */
    sinew_arena *arena;    /* lasts as long as the solver */
    const cJSON *settings; /* as they were given */
} sinew_binding;

/* What stands in the room besides its actors, in the room's space. */
typedef struct sinew_surroundings {
    const struct sinew_ground *ground; /* or NULL */
    const struct sinew_collider *colliders;
    int collider_count;
} sinew_surroundings;

typedef struct sinew_solve {
    sinew_editor *editor;             /* open on the actor's pose */
    const sinew_placement *placement; /* the actor's */
    const sinew_goal *const *goals;   /* by the `index` of the solver's SINEW_TARGET parameters */
    double dt;                        /* seconds; 0 while the timeline stands still */
    double weight;                    /* for a type that `applies_weight` */
    sinew_surroundings surroundings;
} sinew_solve;

enum {
    SINEW_BATCH = 8
};

/* One actor of a batch. */
typedef struct sinew_member {
    sinew_pose *pose;
    const sinew_placement *placement;
    const sinew_goal *const *goals;
    double *state;
} sinew_member;

/* Actors of one rig that have the same solver, at full weight. The fields are as in a sinew_solve. */
typedef struct sinew_batch {
    int count; /* at least 1 */
    double dt;
    sinew_surroundings surroundings;
    sinew_member members[SINEW_BATCH];
    sinew_workspace workspace;
} sinew_batch;

typedef struct sinew_solver_report {
    double error; /* metres in the room, or radians for a solver of directions */
    const char *status;
} sinew_solver_report;

typedef struct sinew_marks sinew_marks;

/* Unless it is told where to go, a new solver goes before those at the end of the list that are later than it. */
typedef enum sinew_lateness {
    SINEW_RUNS_AS_ADDED,
    SINEW_RUNS_WITH_EYES,
    SINEW_RUNS_WITH_EXPRESSIONS,
    SINEW_RUNS_WITH_CONSTRAINTS,
    SINEW_RUNS_WITH_SPRINGS,
} sinew_lateness;

/* `params` is the type's struct, which never changes, and which actors of one rig share even where their targets'
 * names differ. `state` is all that it remembers between
 * ticks: doubles, zero at the start, which are saved, restored and hashed with the room. */
typedef struct sinew_solver_type {
    const char *name;
    const char *summary;
    const sinew_param *params;
    size_t params_size;
    bool applies_weight; /* by itself, so its caller does not */
    bool omits_absent;   /* an optional parameter that was not given has no value, and is not described */
    bool reaches;        /* it bends the chain from its `root` to bring a bone to its `target` */
    bool error_is_angle; /* its report is in radians, and not in metres */
    sinew_lateness lateness;

    /* Optional. Whether the rig's file asks for it. A new actor then gets one, named as its type is. */
    bool (*suits)(const sinew_rig *rig);

    /* Checks the parameters against the rig, and fills in what follows from them. The bones and clips that were
     * given are resolved, in lists too. Returns the number of doubles of state, or -1 with `err`. */
    int (*bind)(void *params, const sinew_binding *binding, sinew_error *err);

    /* Optional, for one that can do more than a pass over the rig. The most work of a tick, or of each of its
     * `iterations` if it has them; see server/world/work.h. */
    int64_t (*work)(const void *params, const sinew_rig *rig);

    /* The bone at which `target`, one of the parameters, is created if it is new. NULL for a solver with no targets. */
    int (*target_bone)(const void *params, const sinew_ref *target);

    /* Optional. Where it is created instead, from that bone, whose matrix is given. Both are in model space. */
    void (*target_offset)(const void *params, mat4 bone, vec3 offset);

    /* Optional. Whether state that was kept under `before` would mislead `after`, though the bones are the same. */
    bool (*must_restart)(const void *before, const void *after);

    /* Optional. Prepares zeroed state, with the actor at `placement`. */
    void (*start)(double *state, const sinew_placement *placement);

    /* Optional. Takes state that is in the room's space along with a teleport. */
    void (*carry)(const void *params, double *state, const sinew_placement *from, const sinew_placement *to);

    /* Allocates nothing, and keeps no pointer. NULL for an arm, which its robot steps and measures. */
    void (*solve)(const void *params, double *state, const sinew_solve *with);

    /* Optional. Does what `solve` does for a batch, in SIMD lanes. It returns a bit for each member that it has solved,
     * with a finite result, and leaves the others untouched for `solve`. No member may affect another's bits. */
    unsigned (*solve_many)(const void *params, const sinew_batch *batch);

    /* Measures the finished pose. It runs only when someone asks. NULL for a solver that cannot miss. */
    sinew_solver_report (*report)(const void *params, const double *state, const sinew_solve *with);

    /* Optional. Adds what a viewer may draw of it on the finished pose, as marks.h has it. Likewise only when asked. */
    void (*mark)(const void *params, const double *state, const sinew_solve *with, sinew_marks *marks);
} sinew_solver_type;

/* Ends in NULL. */
extern const sinew_solver_type *const sinew_solver_types[];

const sinew_solver_type *sinew_solver_type_find(const char *name, sinew_error *err);
