/* Many actors at once: spawning and removing them. */
#pragma once

#include "server/world/actor.h"

/* In actor.spawn, this stands for each new actor's name. */
#define SINEW_EACH_ACTOR "{actor}"

/* A target whose name is an actor's, this and more is that actor's own: it is copied and despawned with it. */
#define SINEW_OWN_MARK '/'

enum {
    SINEW_LAYOUT_GRID,
    SINEW_LAYOUT_SCATTER,
};

typedef struct sinew_spawn_place {
    double position[3];
    double rotation[4];
    const cJSON *data;
} sinew_spawn_place;

typedef struct sinew_variety {
    double phase;
    double speed;
    double heading;
    double scale;
    const cJSON *data;
} sinew_variety;

typedef struct sinew_wander {
    double radius;
    int points;
    double pause;
} sinew_wander;

typedef struct sinew_spawn_args {
    const char *group;
    int count;
    const char *like;
    bool owned;

    int layout;
    double position[3];
    double rotation[4];
    double spacing;
    int columns;
    const cJSON *places;
    bool on_ground;
    int seed;
    sinew_variety vary;
    sinew_wander wander;

    /* The model, if there is no `like`. */
    const char *rig;
    const cJSON *targets;
    double scale;
    int skinning;
    const cJSON *data;
    bool rig_solvers;
    double velocity[3];
    const cJSON *steer;
    const cJSON *layers;
    const cJSON *bones;
    const cJSON *morphs;
    const cJSON *solvers;
} sinew_spawn_args;
extern const sinew_param sinew_spawn_params[];

/* Adds the actors, or fails and changes nothing. `model` is an actor of `home`, which may be the room's own stage. */
bool sinew_crowd_spawn(sinew_room *room, sinew_command *command, const sinew_stage *home, const sinew_actor *model,
                       sinew_error *err);

/* Removes the actors, which are oldest first, and those of their own targets that no one then follows or holds. With
 * `timed`, each goes by a timed call, for a seek to take back. */
void sinew_crowd_remove(sinew_room *room, const sinew_list *actors, bool timed);
