/* The parameters of actor.play. Descriptions, saved state and scene files give a motion by the same names. */
#pragma once

#include "server/world/actor.h"

typedef struct sinew_play_args {
    const char *actor;
    sinew_ref clip;
    const char *from;
    int match;
    const cJSON *blend;
    sinew_point at;
    int layer;
    double time;
    double phase;
    double speed;
    bool loop;
    double fade;
    double weight;
    sinew_motion_style style;
} sinew_play_args;
extern const sinew_param sinew_play_params[];

/* The last rows of that table, which fill `style`. */
const sinew_param *sinew_style_params(void);

/* The motion of `clip` or `blend` and the style, out of `json`, which need not have `actor`. `lender` is the rig of its
 * `from`, or NULL. The caller frees it. */
sinew_motion *sinew_motion_read(const sinew_actor *actor, sinew_lender *lender, const cJSON *json, sinew_error *err);

/* Adds those to `json`, without defaults. */
void sinew_motion_write(const sinew_motion *motion, cJSON *json);

/* Fails if a parameter was given that would do nothing to `motion`, or that does not fit it. */
bool sinew_play_args_check(const sinew_command *command, const sinew_motion *motion, sinew_error *err);

/* A place in the motion's blend space, as `at` gives it. The caller frees it. */
cJSON *sinew_motion_write_place(const sinew_motion *motion, double x, double y);
