/* Makes a reader of compact frames from their layout, which it trusts in nothing. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "protocol/compact.h"

/* Past what a room's 8,000,000 bones and 100,000 actors can need. */
static const size_t most_floats = 100000000;

static bool refuse(const char *what, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_PARSE, "the layout of a compact stream has a bad \"%s\"", what);
}

static bool out_of_memory(sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_LIMIT, "out of memory");
}

static bool read_whole(const cJSON *json, double most, uint32_t *value) {
    double number = cJSON_GetNumberValue(json);
    if (!(number >= 0 && number <= most) || number != floor(number))
        return false;
    *value = (uint32_t)number;
    return true;
}

/* No count of such steps overflows a float. */
static bool read_step(const cJSON *json, double *step) {
    *step = cJSON_GetNumberValue(json);
    return *step > 0 && *step <= 1e30;
}

static bool read_channel(const cJSON *json, size_t float_count, sinew_compact_channel *channel) {
    return cJSON_IsArray(json) && read_whole(cJSON_GetArrayItem(json, 0), (double)float_count, &channel->offset) &&
           read_whole(cJSON_GetArrayItem(json, 1), 4, &channel->size) &&
           read_step(cJSON_GetArrayItem(json, 2), &channel->step) && channel->size > 0 &&
           channel->offset + (size_t)channel->size <= float_count;
}

static bool find_array(const cJSON *object, const char *key, const cJSON **first, size_t *count, sinew_error *err) {
    const cJSON *array = sinew_json_get(object, key);
    if (!array || !cJSON_IsArray(array))
        return refuse(key, err);
    if (first)
        *first = array->child;
    *count = (size_t)cJSON_GetArraySize(array);
    return true;
}

static bool read_skeleton(const cJSON *json, sinew_compact_skeleton *skeleton, sinew_error *err) {
    const cJSON *number;
    const cJSON *channel;
    size_t morph_count;
    if (!find_array(json, "bones", NULL, &skeleton->bone_count, err) ||
        !find_array(json, "morphs", NULL, &morph_count, err) ||
        !find_array(json, "rest", &number, &skeleton->float_count, err) ||
        !find_array(json, "channels", &channel, &skeleton->channel_count, err))
        return false;
    if (skeleton->float_count != skeleton->bone_count * SINEW_COMPACT_BONE_FLOATS + morph_count)
        return refuse("rest", err);
    if (skeleton->channel_count > skeleton->float_count)
        return refuse("channels", err);

    skeleton->rest = calloc(skeleton->float_count + 1, sizeof *skeleton->rest);
    skeleton->channels = calloc(skeleton->channel_count + 1, sizeof *skeleton->channels);
    if (!skeleton->rest || !skeleton->channels)
        return out_of_memory(err);
    for (size_t i = 0; number; i++, number = number->next) {
        double value = cJSON_GetNumberValue(number);
        if (!(fabs(value) <= FLT_MAX))
            return refuse("rest", err);
        skeleton->rest[i] = (float)value;
    }
    for (size_t i = 0; channel; i++, channel = channel->next) {
        if (!read_channel(channel, skeleton->float_count, &skeleton->channels[i]))
            return refuse("channels", err);
    }
    return true;
}

static bool read_skeletons(sinew_compact_reader *reader, const cJSON *layout, sinew_error *err) {
    const cJSON *json;
    size_t count;
    if (!find_array(layout, "skeletons", &json, &count, err))
        return false;
    reader->skeletons = calloc(count + 1, sizeof *reader->skeletons);
    if (!reader->skeletons)
        return out_of_memory(err);
    for (; json; json = json->next) {
        if (!read_skeleton(json, &reader->skeletons[reader->skeleton_count++], err))
            return false;
    }
    return true;
}

static bool read_actors(sinew_compact_reader *reader, const cJSON *layout, sinew_error *err) {
    const cJSON *json;
    if (!find_array(layout, "actors", &json, &reader->actor_count, err))
        return false;
    reader->actors = calloc(reader->actor_count + 1, sizeof *reader->actors);
    if (!reader->actors)
        return out_of_memory(err);
    size_t floats = 0;
    size_t channels = 0;
    for (size_t i = 0; json; i++, json = json->next) {
        uint32_t index;
        if (!read_whole(sinew_json_get(json, "skeleton"), (double)reader->skeleton_count - 1, &index))
            return refuse("skeleton", err);
        reader->actors[i].skeleton = &reader->skeletons[index];
        floats += reader->skeletons[index].float_count;
        channels += reader->skeletons[index].channel_count;
        if (floats > most_floats)
            return refuse("actors", err);
    }
    reader->floats = calloc(2 * floats + 1, sizeof *reader->floats);
    reader->counts = calloc(channels + 1, sizeof *reader->counts);
    return (reader->floats && reader->counts) || out_of_memory(err);
}

static void share_memory(sinew_compact_reader *reader) {
    float *floats = reader->floats;
    int32_t(*counts)[3] = reader->counts;
    for (size_t i = 0; i < reader->actor_count; i++) {
        sinew_compact_actor *actor = &reader->actors[i];
        actor->now.floats = floats;
        actor->key.floats = floats + actor->skeleton->float_count;
        actor->key_counts = counts;
        floats += 2 * actor->skeleton->float_count;
        counts += actor->skeleton->channel_count;
    }
}

static bool read_layout(sinew_compact_reader *reader, const cJSON *layout, sinew_error *err) {
    const cJSON *steps = sinew_json_get(layout, "steps");
    if (!read_whole(sinew_json_get(layout, "stream"), UINT32_MAX, &reader->stream))
        return refuse("stream", err);
    if (!read_whole(sinew_json_get(layout, "revision"), UINT32_MAX, &reader->revision))
        return refuse("revision", err);
    if (!read_step(sinew_json_get(steps, "position"), &reader->position_step) ||
        !read_step(sinew_json_get(steps, "rotation"), &reader->rotation_step))
        return refuse("steps", err);
    if (!find_array(layout, "targets", NULL, &reader->target_count, err) || !read_skeletons(reader, layout, err) ||
        !read_actors(reader, layout, err))
        return false;
    share_memory(reader);
    reader->targets = calloc(reader->target_count + 1, sizeof *reader->targets);
    reader->key_targets = calloc(reader->target_count + 1, sizeof *reader->key_targets);
    return (reader->targets && reader->key_targets) || out_of_memory(err);
}

bool sinew_compact_reader_init(sinew_compact_reader *reader, const cJSON *layout, sinew_error *err) {
    *reader = (sinew_compact_reader){0};
    if (read_layout(reader, layout, err))
        return true;
    sinew_compact_reader_free(reader);
    return false;
}

void sinew_compact_reader_free(sinew_compact_reader *reader) {
    for (size_t i = 0; i < reader->skeleton_count; i++) {
        free(reader->skeletons[i].rest);
        free(reader->skeletons[i].channels);
    }
    free(reader->skeletons);
    free(reader->actors);
    free(reader->targets);
    free(reader->key_targets);
    free(reader->floats);
    free(reader->counts);
    *reader = (sinew_compact_reader){0};
}
