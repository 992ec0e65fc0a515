/* Reads one channel of a source clip, in double precision, for baking. */
#pragma once

#include "server/anim/rig_source.h"

/* A curve at one time. The slope is per second, and is only worked out for a cubic curve. */
typedef struct sinew_curve_point {
    double value[4];
    double slope[4];
} sinew_curve_point;

/* The curve as it arrives at `time`, and as it leaves. They differ at a jump, and their slopes at a corner. A cubic
 * rotation is not normalised, so that the curve can be cut here without changing it. */
sinew_curve_point sinew_channel_arriving(const sinew_channel *channel, float time);
sinew_curve_point sinew_channel_leaving(const sinew_channel *channel, float time);

/* Both allow for the last digit, as exporters write a constant with rounding noise. */
bool sinew_channel_is_constant(const sinew_channel *channel);
bool sinew_channel_holds_rest(const sinew_channel *channel, const sinew_transform *rest);

/* The same for a bone's channel. Exporters work a translation out from model space, so its noise is that of the bone's
 * distance from the origin, which may be many times its length. */
bool sinew_channel_keeps_bone_at_rest(const sinew_channel *channel, const sinew_rig_source *source);
