/* A layer in saved state: its plays, exact to the bit. */

#include "protocol/memory.h"
#include "server/world/layer.h"
#include "server/world/layer_params.h"
#include "server/world/lenders.h"
#include "server/world/state_format.h"

typedef struct saved_layer {
    int layer;
    const cJSON *plays;
} saved_layer;

typedef struct saved_play {
    double start;
    double fade;
    uint64_t take;
    const cJSON *motion;
    const char *from_hash;
    const cJSON *courses;
    const cJSON *guides;
} saved_play;

typedef struct saved_guide {
    sinew_ref bone;
    double axis[3]; /* the quaternion's two parts, as SINEW_QUAT would normalise it */
    double cosine;
} saved_guide;

#define FIELD(name) SINEW_FIELD(sinew_clock, name)
static const sinew_param clock_params[] = {
    {FIELD(offset), SINEW_NUMBER, SINEW_ANY_SIZE},
    {FIELD(start), SINEW_NUMBER, SINEW_ANY_SIZE},
    {FIELD(speed), SINEW_NUMBER},
    {FIELD(loop), SINEW_BOOL},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_course, name)
static const sinew_param course_params[] = {
    {FIELD(clock), SINEW_OBJECT, .inner = clock_params},
    {FIELD(weight), SINEW_OBJECT, .inner = sinew_saved_weight_params},
    {FIELD(share), SINEW_OBJECT, .inner = sinew_saved_weight_params},
    {0},
};
static const sinew_param blend_course_params[] = {
    {FIELD(phase), SINEW_NUMBER, .min = -1e100, .max = 1e100},
    {"x", offsetof(sinew_course, at[0]), SINEW_OBJECT, .inner = sinew_saved_place_params},
    {"y", offsetof(sinew_course, at[1]), SINEW_OBJECT, .inner = sinew_saved_place_params},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(saved_guide, name)
static const sinew_param guide_params[] = {
    {FIELD(bone), SINEW_BONE},
    {FIELD(axis), SINEW_VEC3, .min = -2, .max = 2},
    {FIELD(cosine), SINEW_NUMBER, .min = -2, .max = 2},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(saved_play, name)
static const sinew_param play_params[] = {
    {FIELD(start), SINEW_NUMBER, SINEW_ANY_SIZE},
    {FIELD(fade), SINEW_NUMBER, .max = FLT_MAX},
    {FIELD(take), SINEW_SERIAL},
    {FIELD(motion), SINEW_JSON, SINEW_OPTIONAL},
    {FIELD(from_hash), SINEW_NAME, SINEW_OPTIONAL},
    {FIELD(courses), SINEW_LIST, .max = SINEW_MAX_COURSES, .inner = &sinew_any_item},
    {FIELD(guides), SINEW_LIST, SINEW_OPTIONAL, .inner = &sinew_any_item},
    {0},
};
#undef FIELD

static const sinew_param layer_params[] = {
    {SINEW_FIELD(saved_layer, layer), SINEW_INT, .max = SINEW_MAX_LAYERS - 1},
    {SINEW_FIELD(saved_layer, plays), SINEW_LIST, .max = SINEW_MAX_PLAYS, .inner = &sinew_any_item},
    {0},
};

static cJSON *add_record(cJSON *list, const sinew_param *table, const void *values) {
    cJSON *json = sinew_saved_record(table, values);
    cJSON_AddItemToArray(list, json);
    return json;
}

static bool is_blend(const sinew_play *play) {
    return play->motion && play->motion->space;
}

static void save_play(const sinew_play *play, cJSON *list) {
    saved_play saved = {play->start, play->fade, play->take};
    if (play->motion && play->motion->loan.lender)
        saved.from_hash = play->motion->loan.lender->rig->hash.text;
    cJSON *json = add_record(list, play_params, &saved);
    if (play->motion)
        sinew_motion_write(play->motion, cJSON_AddObjectToObject(json, "motion"));
    cJSON *courses = cJSON_AddArrayToObject(json, "courses");
    for (int i = 0; i < play->course_count; i++) {
        cJSON *course = add_record(courses, course_params, &play->courses[i]);
        if (is_blend(play))
            sinew_params_write(blend_course_params, &play->courses[i], course);
    }
    cJSON *guides = play->guide_count > 0 ? cJSON_AddArrayToObject(json, "guides") : NULL;
    for (int i = 0; i < play->guide_count; i++) {
        const float *turn = play->guides[i].turn;
        add_record(guides, guide_params,
                   &(saved_guide){{.index = play->guides[i].bone}, {turn[0], turn[1], turn[2]}, turn[3]});
    }
}

cJSON *sinew_layer_save(const sinew_layer *layer) {
    cJSON *json = sinew_saved_record(layer_params, &(saved_layer){layer->index});
    cJSON *plays = cJSON_AddArrayToObject(json, "plays");
    for (int i = 0; i < layer->play_count; i++)
        save_play(&layer->plays[i], plays);
    return json;
}

static bool read_courses(const cJSON *list, sinew_play *play, sinew_error *err) {
    const sinew_param *more = is_blend(play) ? blend_course_params : NULL;
    play->courses = sinew_alloc((size_t)cJSON_GetArraySize(list), sizeof *play->courses);
    for (const cJSON *json = list->child; json; json = json->next, play->course_count++) {
        sinew_course *course = &play->courses[play->course_count];
        if (!sinew_params_read(course_params, more, json, course, err) ||
            !sinew_params_read(more, course_params, json, course, err))
            return sinew_fail_in(err, "courses[%d]", play->course_count);
        sinew_course_find_paces(course, play->motion);
    }
    return play->course_count > 0 || sinew_fail(err, SINEW_ERROR_BAD_FILE, "has no courses");
}

static bool read_guides(const sinew_actor *actor, const cJSON *list, sinew_play *play, sinew_error *err) {
    play->guides = sinew_alloc((size_t)cJSON_GetArraySize(list), sizeof *play->guides);
    for (const cJSON *json = list->child; json; json = json->next) {
        saved_guide saved;
        if (!sinew_params_read(guide_params, NULL, json, &saved, err) ||
            !sinew_actor_resolve_bone(actor, &saved.bone, err))
            return sinew_fail_in(err, "guides[%d]", play->guide_count);
        play->guides[play->guide_count++] = (sinew_guide){
            saved.bone.index, {(float)saved.axis[0], (float)saved.axis[1], (float)saved.axis[2], (float)saved.cosine}};
    }
    return true;
}

static sinew_motion *read_motion(const sinew_stage *stage, const sinew_actor *actor, const saved_play *saved,
                                 sinew_error *err) {
    const char *from = cJSON_GetStringValue(sinew_json_get(saved->motion, "from"));
    sinew_lender *lender = from && saved->from_hash ? sinew_lenders_find(stage, from, saved->from_hash) : NULL;
    if (lender || !from)
        return sinew_motion_read(actor, lender, saved->motion, err);
    sinew_error_set(err, SINEW_ERROR_BAD_FILE, "it plays from rig \"%s\", which is not among the lenders", from);
    return NULL;
}

static bool read_play(const sinew_stage *stage, const sinew_actor *actor, const cJSON *json, sinew_play *play,
                      sinew_error *err) {
    saved_play saved;
    if (!sinew_params_read(play_params, NULL, json, &saved, err))
        return false;
    play->start = saved.start;
    play->fade = saved.fade;
    play->take = saved.take;
    if (saved.motion) {
        play->motion = read_motion(stage, actor, &saved, err);
        if (!play->motion)
            return false;
    }
    return read_courses(saved.courses, play, err) && (!saved.guides || read_guides(actor, saved.guides, play, err));
}

/* Commands take for granted that the plays of a take can all be steered. */
static bool follows(const sinew_play *play, const sinew_play *before, sinew_error *err) {
    bool in_order = play->take > before->take || (play->take == before->take && play->motion && before->motion);
    return in_order || sinew_fail(err, SINEW_ERROR_BAD_FILE, "its take does not follow that of the play before");
}

static bool read_plays(const sinew_stage *stage, const sinew_actor *actor, const cJSON *list, sinew_layer *layer,
                       sinew_error *err) {
    layer->plays = sinew_alloc((size_t)cJSON_GetArraySize(list), sizeof *layer->plays);
    for (const cJSON *json = list->child; json; json = json->next) {
        sinew_play *play = &layer->plays[layer->play_count++];
        if (!read_play(stage, actor, json, play, err) || (play > layer->plays && !follows(play, play - 1, err)))
            return sinew_fail_in(err, "plays[%d]", layer->play_count - 1);
    }
    return true;
}

bool sinew_layer_restore(const sinew_stage *stage, sinew_actor *actor, const cJSON *saved, sinew_error *err) {
    saved_layer outline;
    if (!sinew_params_read(layer_params, NULL, saved, &outline, err))
        return false;
    if (sinew_layers_find(&actor->layers, outline.layer) || !outline.plays->child)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "layer %d is repeated, or plays nothing", outline.layer);
    sinew_layer layer = {.index = (int16_t)outline.layer};
    if (!read_plays(stage, actor, outline.plays, &layer, err)) {
        sinew_layer_free(&layer);
        return false;
    }
    sinew_layer_refresh(&layer);
    *sinew_layers_add(&actor->layers, layer.index) = layer;
    return true;
}
