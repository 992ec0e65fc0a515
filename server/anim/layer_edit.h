/* What commands do to a layer. A command at the time `now` is a rewind, then its changes, then sinew_layer_refresh. */
#pragma once

#include "server/anim/layer.h"

/* Forgets the commands that were given at later times. */
void sinew_layer_rewind(sinew_layer *layer, double now);

/* Forgets what shows only before `time`. */
void sinew_layer_forget_before(sinew_layer *layer, double time);

/* Adds a play, which takes `motion`, and fades it in from the start of the course's clock. */
sinew_play *sinew_layer_add_play(sinew_layer *layer, sinew_motion *motion, sinew_course course, double fade);
void sinew_layer_add_stop(sinew_layer *layer, double now, double fade);

/* Puts a play in the place of the latest at once. If that was still fading in, the new one finishes its fade. */
sinew_play *sinew_layer_replace_play(sinew_layer *layer, sinew_motion *motion, sinew_course course);

/* The play's course from `now` on, to be changed. */
sinew_course *sinew_play_branch(sinew_play *play, double now);

/* For a timeline that returns from `end` to 0. A layer that had commands on the way starts the next round as it ended
 * this one, or they would be repeated on every round. It needs no rewind or refresh. */
void sinew_layer_carry_over(sinew_layer *layer, double end);
