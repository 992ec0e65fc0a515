#include "server/world/tween.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/ease.h"
#include "server/world/playhead.h"

#define FIELD(name) SINEW_FIELD(sinew_path_key, name)
static const sinew_param key_params[] = {
    {FIELD(time), SINEW_NUMBER, SINEW_REQUIRED, "From the tween's start.", "s", .max = 1e9},
    {FIELD(position), SINEW_VEC3, SINEW_REQUIRED, "In the target's frame.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_OPTIONAL, "Give it in every key, or in none."},
    {FIELD(ease), SINEW_CHOICE, SINEW_OPTIONAL, "Of the way to this key. By default the tween's.",
     .choices = sinew_ease_names},
    {0},
};
static const sinew_param key_item = {.type = SINEW_OBJECT, .inner = key_params};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_tween_args, name)
const sinew_param sinew_tween_params[] = {
    {FIELD(target), SINEW_NAME, SINEW_REQUIRED, "The target."},
    {FIELD(from), SINEW_VEC3, SINEW_OPTIONAL, "In the target's frame. By default where it is at `start`.", "m"},
    {FIELD(to), SINEW_VEC3, SINEW_OPTIONAL, "In the target's frame.", "m"},
    {FIELD(duration), SINEW_NUMBER, SINEW_OPTIONAL, "Of the way from `from` to `to`.", "s", .max = 1e9},
    {FIELD(keys), SINEW_LIST, SINEW_OPTIONAL, "A path by rising time, instead of those three.", .max = SINEW_MAX_KEYS,
     .inner = &key_item},
    {FIELD(ease), SINEW_CHOICE, SINEW_DEFAULTED, "Of the way between two keys.", .choices = sinew_ease_names},
    {FIELD(smooth), SINEW_BOOL, SINEW_DEFAULTED, "Curve through the keys, instead of going straight between them."},
    {FIELD(start), SINEW_NUMBER, SINEW_OPTIONAL, "On the room's timeline. By default now.", "s", .min = -1e12,
     .max = 1e12},
    {FIELD(loop), SINEW_BOOL, SINEW_DEFAULTED, "Repeat without end."},
    {FIELD(yoyo), SINEW_BOOL, SINEW_DEFAULTED, "Go back the same way after the last key."},
    {0},
};
#undef FIELD

static bool check_form(const sinew_tween_args *args, const cJSON *json, sinew_error *err) {
    bool to = sinew_params_has(json, "to");
    bool duration = sinew_params_has(json, "duration");
    if (args->keys && (to || duration || sinew_params_has(json, "from")))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give \"keys\" without \"from\", \"to\" or \"duration\"");
    if (args->keys && cJSON_GetArraySize(args->keys) < 2)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"keys\": a path needs at least two");
    if (!args->keys && !(to && duration))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is missing, and there are no \"keys\"",
                          to ? "duration" : "to");
    if (!args->keys && args->loop && args->duration < 1e-6)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"duration\": a loop needs one above 0");
    return true;
}

static bool read_keys(const sinew_tween_args *args, sinew_tween *tween, sinew_error *err) {
    tween->turns = sinew_params_has(args->keys->child, "rotation");
    sinew_path_key *key = tween->keys;
    for (const cJSON *item = args->keys->child; item; item = item->next, key++) {
        int index = (int)(key - tween->keys);
        sinew_param_read_item(&key_item, item, key);
        if (!sinew_params_has(item, "ease"))
            key->ease = args->ease;
        if (index > 0 && key->time < key[-1].time + 1e-6)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "item %d: its time %g is not after %g", index, key->time,
                              key[-1].time);
        if (sinew_params_has(item, "rotation") != tween->turns)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "item %d: give a rotation in every key, or in none", index);
    }
    return true;
}

static cJSON *write_settings(const sinew_tween_args *args) {
    cJSON *settings = cJSON_CreateObject();
    sinew_params_write(sinew_tween_params + 1, args, settings);
    static const char *const two_key_form[] = {"from", "to", "duration"};
    for (size_t i = 0; args->keys && i < SINEW_COUNT(two_key_form); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(settings, two_key_form[i]);
    cJSON *tidy = sinew_params_tidy(sinew_tween_params + 1, settings);
    cJSON_Delete(settings);
    return tidy;
}

sinew_tween *sinew_tween_new(const sinew_tween_args *args, const cJSON *json, sinew_error *err) {
    if (!check_form(args, json, err))
        return NULL;
    int count = args->keys ? cJSON_GetArraySize(args->keys) : 2;
    sinew_tween *tween = sinew_alloc(1, sizeof *tween + (size_t)count * sizeof *tween->keys);
    *tween = (sinew_tween){
        .start = args->start, .smooth = args->smooth, .loop = args->loop, .yoyo = args->yoyo, .key_count = count};
    if (!args->keys) {
        tween->keys[1] = (sinew_path_key){.time = args->duration, .ease = args->ease};
        memcpy(tween->keys[0].position, args->from, sizeof args->from);
        memcpy(tween->keys[1].position, args->to, sizeof args->to);
    } else if (!read_keys(args, tween, err)) {
        sinew_error_prefix(err, "parameter \"keys\"");
        free(tween);
        return NULL;
    }
    tween->settings = write_settings(args);
    return tween;
}

static void free_tween(sinew_tween *tween) {
    if (!sinew_share_release(&tween->share))
        return;
    cJSON_Delete(tween->settings);
    free(tween);
}

/* Where on its keys the tween is, after its repeats and returns. */
static double key_time(const sinew_tween *tween, double time) {
    double duration = tween->keys[tween->key_count - 1].time;
    double period = tween->yoyo ? 2 * duration : duration;
    double elapsed = time - tween->start;
    if (tween->loop && elapsed > 0)
        elapsed -= floor((elapsed + SINEW_TIME_SLACK) / period) * period;
    return tween->yoyo && elapsed > duration ? period - elapsed : elapsed;
}

/* Toward the key after from the key before. A path comes to rest at its ends, unless it is a closed loop. */
static double velocity_at(const sinew_tween *tween, int index, int axis) {
    const sinew_path_key *keys = tween->keys;
    int last = tween->key_count - 1;
    if (index > 0 && index < last)
        return (keys[index + 1].position[axis] - keys[index - 1].position[axis]) /
               (keys[index + 1].time - keys[index - 1].time);
    bool closed =
        tween->loop && !tween->yoyo && keys[0].time == 0 && sinew_distance(keys[0].position, keys[last].position) == 0;
    if (!closed)
        return 0;
    return (keys[1].position[axis] - keys[last - 1].position[axis]) /
           (keys[1].time + keys[last].time - keys[last - 1].time);
}

/* `along` is from 0 at the key `index` to 1 at the next. */
static void place_between(const sinew_tween *tween, int index, double along, sinew_goal *place) {
    const sinew_path_key *from = &tween->keys[index];
    const sinew_path_key *to = from + 1;
    double rest = 1 - along;
    double share = tween->smooth ? along * along * (3 - 2 * along) : along;
    for (int axis = 0; axis < 3; axis++) {
        double way = to->position[axis] - from->position[axis];
        place->position[axis] = share < 1 ? from->position[axis] + share * way : to->position[axis];
        if (tween->smooth)
            place->position[axis] +=
                (to->time - from->time) * along * rest *
                (rest * velocity_at(tween, index, axis) - along * velocity_at(tween, index + 1, axis));
    }
    if (tween->turns) {
        sinew_rotation_blend(from->rotation, to->rotation, along, place->rotation);
        place->has_rotation = true;
    }
}

static void place_tween(const sinew_tween *tween, double time, sinew_goal *place) {
    double at = key_time(tween, time);
    int low = 0;
    int high = tween->key_count - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (tween->keys[middle].time <= at)
            low = middle;
        else
            high = middle;
    }
    const sinew_path_key *from = &tween->keys[low];
    const sinew_path_key *to = from + 1;
    double progress = 1;
    if (at < to->time - SINEW_TIME_SLACK)
        progress = at > from->time ? (at - from->time) / (to->time - from->time) : 0;
    place_between(tween, low, sinew_ease(to->ease, progress), place);
}

static double start_of(const sinew_list *tweens, size_t index) {
    return ((const sinew_tween *)tweens->items[index])->start;
}

static void drop(sinew_list *tweens, size_t index) {
    free_tween(tweens->items[index]);
    sinew_list_remove_at(tweens, index);
}

void sinew_tweens_add(sinew_list *tweens, sinew_tween *tween) {
    while (tweens->count > 0 && start_of(tweens, tweens->count - 1) >= tween->start - SINEW_TIME_SLACK)
        drop(tweens, tweens->count - 1);
    if (tweens->count == SINEW_MAX_TWEENS)
        drop(tweens, 0);
    sinew_list_add(tweens, tween);
}

void sinew_tweens_clear(sinew_list *tweens) {
    for (size_t i = 0; i < tweens->count; i++)
        free_tween(tweens->items[i]);
    sinew_list_free(tweens);
}

void sinew_tweens_place(const sinew_list *tweens, double time, sinew_goal *place) {
    size_t count = tweens->count;
    while (count > 1 && start_of(tweens, count - 1) > time + SINEW_TIME_SLACK)
        count--;
    if (count > 0)
        place_tween(tweens->items[count - 1], time, place);
}

bool sinew_tweens_go_on(const sinew_list *tweens, double time) {
    const sinew_tween *last = tweens->count > 0 ? tweens->items[tweens->count - 1] : NULL;
    return last && (last->loop || time < last->start + (last->yoyo ? 2 : 1) * last->keys[last->key_count - 1].time);
}

cJSON *sinew_tweens_describe(const sinew_list *tweens) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < tweens->count; i++)
        cJSON_AddItemToArray(list, cJSON_Duplicate(((const sinew_tween *)tweens->items[i])->settings, true));
    return list;
}
