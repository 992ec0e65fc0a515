#include "server/anim/channel.h"

/* Relative to the value's size: about sixteen steps of a float. */
static const float noise = 2e-6F;

/* However far out a bone is, this much is a move: as a share of its length, or of one unit if that is more. */
static const double surely_a_move = 5e-6;

static const float *value_at(const sinew_channel *channel, int key) {
    ptrdiff_t index = channel->interpolation == SINEW_CUBIC ? 3 * (ptrdiff_t)key + 1 : key;
    return channel->values + index * sinew_path_width(channel->path);
}

static double dot(const float *a, const float *b, int width) {
    double sum = 0;
    for (int i = 0; i < width; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void slerp(const float *a, const float *b, double t, double out[4]) {
    double cosine = dot(a, b, 4);
    double angle = acos(fmin(fabs(cosine), 1));
    double of_a = angle > 1e-3 ? sin((1 - t) * angle) / sin(angle) : 1 - t;
    double of_b = angle > 1e-3 ? sin(t * angle) / sin(angle) : t;
    for (int i = 0; i < 4; i++)
        out[i] = of_a * a[i] + (cosine < 0 ? -of_b : of_b) * b[i];
}

/* The curve between `key` and the next. Before the first key and from the last on, it holds still. */
static sinew_curve_point on_span(const sinew_channel *channel, int key, float time) {
    int width = sinew_path_width(channel->path);
    const float *a = value_at(channel, key < 0 ? 0 : key);
    sinew_curve_point point = {0};
    if (key < 0 || key == channel->key_count - 1 || channel->interpolation == SINEW_STEP) {
        for (int i = 0; i < width; i++)
            point.value[i] = a[i];
        return point;
    }

    const float *b = value_at(channel, key + 1);
    double span = (double)channel->times[key + 1] - channel->times[key];
    double t = ((double)time - channel->times[key]) / span;
    if (channel->interpolation == SINEW_CUBIC) {
        for (int i = 0; i < width; i++) {
            double rise = (double)b[i] - a[i];
            double leaving = span * a[width + i];
            double arriving = span * b[i - width];
            double square = 3 * rise - 2 * leaving - arriving;
            double cube = leaving + arriving - 2 * rise;
            point.value[i] = a[i] + t * (leaving + t * (square + t * cube));
            point.slope[i] = (leaving + t * (2 * square + 3 * t * cube)) / span;
        }
    } else if (channel->path == SINEW_ROTATION) {
        slerp(a, b, t, point.value);
    } else {
        for (int i = 0; i < width; i++)
            point.value[i] = (1 - t) * a[i] + t * b[i];
    }
    return point;
}

/* The last key before `time`, or with `inclusive` at it too; -1 if there is none. */
static int last_key(const sinew_channel *channel, float time, bool inclusive) {
    int low = -1;
    int high = channel->key_count;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        if (channel->times[middle] < time || (inclusive && channel->times[middle] == time))
            low = middle;
        else
            high = middle;
    }
    return low;
}

sinew_curve_point sinew_channel_arriving(const sinew_channel *channel, float time) {
    return on_span(channel, last_key(channel, time, false), time);
}

sinew_curve_point sinew_channel_leaving(const sinew_channel *channel, float time) {
    return on_span(channel, last_key(channel, time, true), time);
}

static bool is_near(const float *a, const float *b, sinew_path path, bool either_sign) {
    int width = sinew_path_width(path);
    float sign = either_sign && path == SINEW_ROTATION && dot(a, b, 4) < 0 ? -1 : 1;
    double size = sqrt(dot(a, a, width));
    for (int i = 0; i < width; i++) {
        /* Each axis of a scale stands alone: a tiny one matters beside a large one. */
        if (fabsf(a[i] - sign * b[i]) > noise * (path == SINEW_SCALE ? fabsf(a[i]) : size))
            return false;
    }
    return true;
}

bool sinew_channel_is_constant(const sinew_channel *channel) {
    int width = sinew_path_width(channel->path);
    bool cubic = channel->interpolation == SINEW_CUBIC;
    const float *first = value_at(channel, 0);
    for (int key = 1; key < channel->key_count; key++) {
        const float *value = value_at(channel, key);
        if (!is_near(first, value, channel->path, !cubic))
            return false;
        /* The two tangents of the span lie just before its last value. */
        const float *tangents = cubic ? value_at(channel, key - 1) + width : NULL;
        if (tangents && dot(tangents, tangents, 2 * width) > 0)
            return false;
    }
    return true;
}

bool sinew_channel_holds_rest(const sinew_channel *channel, const sinew_transform *rest) {
    const float *values[] = {rest->translation, rest->rotation, rest->scale};
    return is_near(values[channel->path], value_at(channel, 0), channel->path, true) &&
           sinew_channel_is_constant(channel);
}

/* The length of the way from the origin to a bone, in its parent's units, but no more than `most`. */
static double way_to(const sinew_rig_source *source, int bone, double most) {
    double way = 0;
    double unit = 1;
    for (int step = 0; step < 64 && bone >= 0 && way < most; step++) {
        const float *translation = source->bones[bone].rest.translation;
        way += unit * sqrt(dot(translation, translation, 3));
        bone = source->bones[bone].parent;
        if (bone >= 0)
            unit /= sqrt(dot(source->bones[bone].rest.scale, source->bones[bone].rest.scale, 3) / 3);
    }
    return fmin(way, most);
}

bool sinew_channel_keeps_bone_at_rest(const sinew_channel *channel, const sinew_rig_source *source) {
    const sinew_transform *rest = &source->bones[channel->bone].rest;
    if (channel->path != SINEW_TRANSLATION || channel->interpolation == SINEW_CUBIC)
        return sinew_channel_holds_rest(channel, rest);
    double length = sqrt(dot(rest->translation, rest->translation, 3));
    double slack = noise * way_to(source, channel->bone, surely_a_move / noise * fmax(length, 1));
    for (int key = 0; key < channel->key_count; key++) {
        for (int i = 0; i < 3; i++) {
            if (fabsf(value_at(channel, key)[i] - rest->translation[i]) > slack)
                return false;
        }
    }
    return true;
}
