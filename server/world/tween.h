/* A target's path, as a function of the timeline's time. Positions are in the target's frame; times are seconds. */
#pragma once

#include "server/base/share.h"
#include "server/solvers/solver.h"

enum {
    SINEW_MAX_KEYS = 100000,
    SINEW_MAX_TWEENS = 64, /* that one target remembers */
};

/* The parameters of target.tween. Saved state and descriptions give a tween by the rows after the first. */
typedef struct sinew_tween_args {
    const char *target;
    double from[3];
    double to[3];
    double duration;
    const cJSON *keys;
    int ease;
    bool smooth;
    double start;
    bool loop;
    bool yoyo;
} sinew_tween_args;
extern const sinew_param sinew_tween_params[];

typedef struct sinew_path_key {
    double time; /* from the tween's start */
    double position[3];
    double rotation[4];
    int ease; /* of the way here from the key before */
} sinew_path_key;

/* It never changes, so targets may share it. */
typedef struct sinew_tween {
    sinew_share share;
    double start;
    bool smooth;
    bool loop;
    bool yoyo;
    bool turns;      /* its keys have rotations */
    cJSON *settings; /* owned: parameters that make it again, with no defaults and nothing left to the moment */
    int key_count;
    sinew_path_key keys[];
} sinew_tween;

/* `json` is what `args` was read from. `args` must have its `start`, and its `from` unless it has keys. */
sinew_tween *sinew_tween_new(const sinew_tween_args *args, const cJSON *json, sinew_error *err);

/* A target's tweens are a list by rising start. Each rules from its start until the next; the first also before. */

/* Takes `tween`. Those that start no earlier make way for it. */
void sinew_tweens_add(sinew_list *tweens, sinew_tween *tween);
void sinew_tweens_clear(sinew_list *tweens);

/* Moves `place` to where they have it at `time`. With no tweens it stays. */
void sinew_tweens_place(const sinew_list *tweens, double time, sinew_goal *place);

/* Whether they have more to do after `time`. */
bool sinew_tweens_go_on(const sinew_list *tweens, double time);

/* An array of their settings, for the caller to free. */
cJSON *sinew_tweens_describe(const sinew_list *tweens);
