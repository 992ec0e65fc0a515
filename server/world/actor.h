/* One instance of a rig. Each tick it plays its layers, sets the bones that are held, and runs its solvers in order. */
#pragma once

#include "server/anim/layers.h"
#include "server/anim/skinning.h"
#include "server/world/attachment.h"
#include "server/world/morphs.h"

/* Of an actor's `data`. It leaves room for the levels of a saved state or a scene that hold it. */
enum {
    SINEW_DATA_DEPTH = 32
};

/* The parameters of bone.set. Saved state gives a hold by the rows after the first. */
typedef struct sinew_hold_args {
    const char *actor;
    sinew_ref bone;
    double translation[3];
    double rotation[4];
    double scale[3];
} sinew_hold_args;
extern const sinew_param sinew_hold_params[];

/* Local values that replace what the clips give one bone. */
typedef struct sinew_hold {
    int bone;
    bool has_translation;
    bool has_rotation;
    bool has_scale;
    sinew_hold_args values; /* only its numbers are kept */
} sinew_hold;

typedef struct sinew_steering sinew_steering;
typedef struct sinew_drive sinew_drive;

/* What a step reads comes first, to share cache lines. It fills seven of them. */
struct sinew_actor {
    sinew_pose pose; /* the last tick's */
    sinew_layers layers;
    sinew_steering *steering; /* owned, or NULL */
    sinew_drive *drive;       /* owned; NULL unless it is a robot */
    sinew_list holds;         /* of sinew_hold, owned */
    sinew_list solvers;       /* of sinew_solver, owned, in running order */
    sinew_held_morphs morphs;
    bool at_rest;        /* `pose` is the rest pose, so with nothing to play there is nothing to do */
    bool placed_by_hand; /* a client placed it last, and no timed call since */
    sinew_list props;    /* of the actors that are attached to it */
    double velocity[3];
    sinew_placement placement; /* as commands have left it */
    sinew_placement shown;     /* the last tick's, of its model space, which may also be stood up or turned round */
    sinew_kept_attachment attachment;
    uint64_t serial; /* the stage's `entered` when it came. Only streams read this and the next, which are not saved */
    uint32_t jumps;  /* teleports */

    sinew_skinning skinning;
    sinew_list followers; /* of the targets that are attached to it, oldest first */
    char *name;
    char *rig_name;
    sinew_rig_use source; /* holds its rig */
    uint64_t owner;       /* the only client that may change it, or 0 */
    cJSON *data;          /* owned, or NULL */
    sinew_news news;
};

/* The row that most methods start with, for a struct with the member `actor`. */
#define SINEW_ACTOR_ROW(type) \
    { SINEW_FIELD(type, actor), SINEW_NAME, SINEW_REQUIRED, "The actor." }

/* An actor in its rest pose, on no stage yet. */
sinew_actor *sinew_actor_new(const char *name, const char *rig_name, const sinew_rig_use *use);
void sinew_actor_free(sinew_actor *actor);

/* Puts it on the stage, and announces nothing. Frees it if the name is taken or the stage is full. */
bool sinew_actor_enter(sinew_stage *stage, sinew_actor *actor, sinew_error *err);

/* Whether the stage can take that many more actors of a rig. */
bool sinew_actors_fit(const sinew_stage *stage, const sinew_rig *rig, size_t more, sinew_error *err);

/* Frees it too. Targets and props that were attached to it stay where they are, or go home. */
void sinew_actor_remove(sinew_room *room, sinew_actor *actor);

/* The same for several, oldest first, in one pass over the stage. */
void sinew_actors_remove(sinew_room *room, const sinew_list *actors);

sinew_actor *sinew_actor_find(const sinew_stage *stage, const char *name, sinew_error *err);

/* Fails if another client owns it, or the actor that carries it. */
bool sinew_actor_check_owner(const sinew_actor *actor, const sinew_command *command, sinew_error *err);

/* Finds it for a command that will change it: fails if another client owns it, or holds a part of a robot. */
sinew_actor *sinew_actor_find_to_change(const sinew_room *room, const sinew_command *command, const char *name,
                                        sinew_error *err);

/* It also fails for a robot that is moving. */
sinew_actor *sinew_actor_find_to_remove(const sinew_room *room, const sinew_command *command, const char *name,
                                        sinew_error *err);

/* Resolves a bone or a clip, with the actor's name in the error. */
bool sinew_actor_resolve_bone(const sinew_actor *actor, sinew_ref *bone, sinew_error *err);
bool sinew_actor_resolve_clip(const sinew_actor *actor, sinew_ref *clip, sinew_error *err);

/* Holds the values that `json` gives, which `args` was read from, beside any that are held already. */
bool sinew_actor_hold(sinew_actor *actor, sinew_hold_args *args, const cJSON *json, sinew_error *err);

/* What `shown` is to be, by its `placement`. */
sinew_placement sinew_actor_model_placement(const sinew_actor *actor);

/* Moves it, and takes its springs and its props' along, so that the move adds no swing. */
void sinew_actor_teleport(sinew_actor *actor, sinew_placement to);

/* Writes what its layers and holds give at `time` over `pose`, which is of its rig. */
void sinew_actor_animate(sinew_room *room, sinew_actor *actor, double time, sinew_pose *pose);

/* Steps those of the stage's actors from `first` to before `end` that are no props, each with its props. It writes
 * nothing else but the room's counters. */
void sinew_actors_step(sinew_room *room, size_t first, size_t end, sinew_scratch *scratch);

/* Poses it and its props without their solvers, whatever they showed before. */
void sinew_actor_start_over(sinew_room *room, sinew_actor *actor, double time);
