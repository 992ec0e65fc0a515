#include "server/world/layer_params.h"

#include <string.h>

#include "protocol/memory.h"

typedef struct blend_item {
    sinew_ref clip;
    sinew_point at;
    bool in_phase;
} blend_item;

#define FIELD(name) SINEW_FIELD(blend_item, name)
static const sinew_param blend_item_params[] = {
    {FIELD(clip), SINEW_CLIP, SINEW_REQUIRED, "The clip."},
    {FIELD(at), SINEW_POINT, SINEW_REQUIRED, "Its place: a number on a line, or [x, y] on a plane."},
    {FIELD(in_phase), SINEW_BOOL, SINEW_DEFAULTED, "Otherwise it loops at its own pace, as an idle should.",
     .fallback = true},
    {0},
};
#undef FIELD
static const sinew_param blend_row = {.type = SINEW_OBJECT, .inner = blend_item_params};

#define FIELD(name) SINEW_FIELD(sinew_play_args, name)
#define STYLE(name) #name, offsetof(sinew_play_args, style.name)
const sinew_param sinew_play_params[] = {
    SINEW_ACTOR_ROW(sinew_play_args),
    {FIELD(clip), SINEW_CLIP, SINEW_OPTIONAL,
     "The clip. Without it, `from` or `blend`, only what is given changes in the layer.", .needs = "!blend"},
    {FIELD(from), SINEW_NAME, SINEW_OPTIONAL,
     "Another rig, whose clips are retargeted to the actor. Without `clip` or `blend`, its first is played.",
     .names = "rig"},
    {FIELD(match), SINEW_CHOICE, SINEW_DEFAULTED, SINEW_MATCH_DOC, .choices = sinew_match_names, .needs = "from"},
    {FIELD(blend), SINEW_LIST, SINEW_OPTIONAL, "A blend space, to play instead of one clip.",
     .max = SINEW_MAX_BLEND_POINTS, .inner = &blend_row},
    {FIELD(at), SINEW_POINT, SINEW_OPTIONAL, "The place in the blend space, by default its origin.", .needs = "blend"},
    {FIELD(layer), SINEW_INT, SINEW_DEFAULTED, "A higher layer is blended over a lower one.",
     .max = SINEW_MAX_LAYERS - 1},
    {FIELD(time), SINEW_NUMBER, SINEW_OPTIONAL,
     "Where in the clip to start. By default 0, or its end if it plays backwards.", "s"},
    {FIELD(phase), SINEW_NUMBER, SINEW_OPTIONAL,
     "Where in a blend space's cycle to start. By default, where `time` is.", "cycles", .needs = "blend"},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED, "0 holds the pose; below 0 plays backwards.", .fallback = 1,
     .min = -1000, .max = 1000},
    {FIELD(loop), SINEW_BOOL, SINEW_DEFAULTED, "Otherwise the last pose is held.", .fallback = true},
    {FIELD(fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long the change takes. `speed` and `loop` change at once.", "s",
     .max = 3600},
    {FIELD(weight), SINEW_NUMBER, SINEW_DEFAULTED, "Against the layers below, or the rest pose.", .fallback = 1,
     .max = 1},
    {STYLE(mask), SINEW_BONE, SINEW_OPTIONAL, "The layer moves only this bone and all below it."},
    {STYLE(feather), SINEW_INT, SINEW_DEFAULTED, "How many bones, from the mask's down, take only a part of the layer.",
     .max = 1000, .needs = "mask"},
    {STYLE(additive), SINEW_BOOL, SINEW_DEFAULTED, "Adds the clip's change from a reference pose to the layers below."},
    {STYLE(reference), SINEW_CLIP, SINEW_OPTIONAL, "The clip with the reference pose. By default the one that plays.",
     .needs = "additive !reference_rest"},
    {STYLE(reference_time), SINEW_NUMBER, SINEW_DEFAULTED, "Where in that clip the reference pose is.", "s", .max = 1e9,
     .needs = "additive !reference_rest"},
    {STYLE(reference_rest), SINEW_BOOL, SINEW_DEFAULTED, "Takes the rest pose as the reference instead.",
     .needs = "additive"},
    {STYLE(root_motion), SINEW_BOOL, SINEW_DEFAULTED,
     "The root's way over the ground moves the actor, and not the bone."},
    {STYLE(root), SINEW_BONE, SINEW_OPTIONAL,
     "By default the bone with most below it that any of the rig's clips moves.", .needs = "root_motion"},
    {STYLE(root_turn), SINEW_BOOL, SINEW_DEFAULTED, "The root's turn about the vertical turns the actor too.",
     .fallback = true, .needs = "root_motion"},
    {STYLE(notify), SINEW_BOOL, SINEW_DEFAULTED, "Sends `clip.looped` and `clip.ended` to the room's watchers.",
     .fallback = true},
    {0},
};
#undef STYLE
#undef FIELD

const sinew_param *sinew_style_params(void) {
    return sinew_params_find(sinew_play_params, "mask");
}

/* Whose bones and clips a motion names. */
typedef struct motion_rigs {
    const sinew_actor *actor;
    const sinew_lender *lender; /* or NULL */
} motion_rigs;

static bool resolve_clip(motion_rigs rigs, sinew_ref *clip, sinew_error *err) {
    if (!rigs.lender)
        return sinew_actor_resolve_clip(rigs.actor, clip, err);
    return sinew_rig_resolve_clip(rigs.lender->rig, clip, err) || sinew_fail_in(err, "rig \"%s\"", rigs.lender->name);
}

static bool read_blend(motion_rigs rigs, const cJSON *list, sinew_motion_clip *clips, sinew_blend_space *space,
                       sinew_error *err) {
    *space = (sinew_blend_space){.dimensions = 1};
    for (const cJSON *json = list->child; json; json = json->next, space->count++) {
        blend_item item;
        sinew_param_read_item(&blend_row, json, &item);
        if (!resolve_clip(rigs, &item.clip, err))
            return sinew_fail_in(err, "item %d", space->count);
        if (space->count > 0 && item.at.dimensions != space->dimensions)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "item %d: \"at\" must be %s, as in item 0", space->count,
                              space->dimensions == 1 ? "a number" : "[x, y]");
        space->dimensions = item.at.dimensions;
        memcpy(space->points[space->count], item.at.at, sizeof item.at.at);
        clips[space->count] = (sinew_motion_clip){item.clip.index, item.in_phase};
    }
    return sinew_blend_space_build(space, err);
}

static bool resolve_style(motion_rigs rigs, sinew_motion_style *style, sinew_error *err) {
    if (sinew_ref_given(&style->mask) && !sinew_actor_resolve_bone(rigs.actor, &style->mask, err))
        return sinew_fail_in(err, "parameter \"mask\"");
    if (sinew_ref_given(&style->root) && !sinew_actor_resolve_bone(rigs.actor, &style->root, err))
        return sinew_fail_in(err, "parameter \"root\"");
    if (sinew_ref_given(&style->reference) && !resolve_clip(rigs, &style->reference, err))
        return sinew_fail_in(err, "parameter \"reference\"");
    return true;
}

static bool read_clips(motion_rigs rigs, sinew_play_args *args, sinew_motion_clip *clips, sinew_blend_space *space,
                       sinew_error *err) {
    if (rigs.lender && !args->blend && !sinew_ref_given(&args->clip))
        args->clip.index = 0;
    if (sinew_ref_given(&args->clip) == (args->blend != NULL))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give either \"clip\" or \"blend\"");
    if (args->blend)
        return read_blend(rigs, args->blend, clips, space, err) || sinew_fail_in(err, "parameter \"blend\"");
    if (!resolve_clip(rigs, &args->clip, err))
        return false;
    clips[0] = (sinew_motion_clip){.clip = args->clip.index};
    return true;
}

sinew_motion *sinew_motion_read(const sinew_actor *actor, sinew_lender *lender, const cJSON *json, sinew_error *err) {
    motion_rigs rigs = {actor, lender};
    sinew_play_args args;
    sinew_motion_clip clips[SINEW_MAX_BLEND_POINTS];
    sinew_blend_space space;
    if (!sinew_params_read(sinew_play_params + 1, sinew_any_params, json, &args, err) ||
        !read_clips(rigs, &args, clips, &space, err) || !resolve_style(rigs, &args.style, err))
        return NULL;
    sinew_loan loan = {lender, lender ? (sinew_match)args.match : SINEW_MATCH_AUTO};
    return sinew_motion_new(actor->pose.rig, loan, clips, args.blend ? &space : NULL, &args.style, err);
}

cJSON *sinew_motion_write_place(const sinew_motion *motion, double x, double y) {
    return motion->space->dimensions == 1 ? cJSON_CreateNumber(x) : cJSON_CreateDoubleArray((const double[]){x, y}, 2);
}

static void write_blend(const sinew_motion *motion, cJSON *list) {
    for (int i = 0; i < motion->clip_count; i++) {
        const double *at = motion->space->points[i];
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "clip", motion->library[motion->clips[i].clip].name);
        cJSON_AddItemToObject(item, "at", sinew_motion_write_place(motion, at[0], at[1]));
        if (!motion->clips[i].in_phase)
            cJSON_AddFalseToObject(item, "in_phase");
        cJSON_AddItemToArray(list, item);
    }
}

void sinew_motion_write(const sinew_motion *motion, cJSON *json) {
    if (motion->space)
        write_blend(motion, cJSON_AddArrayToObject(json, "blend"));
    else
        cJSON_AddStringToObject(json, "clip", motion->library[motion->clips[0].clip].name);
    if (motion->loan.lender)
        cJSON_AddStringToObject(json, "from", motion->loan.lender->name);
    if (motion->loan.match != SINEW_MATCH_AUTO)
        cJSON_AddStringToObject(json, "match", sinew_match_names[motion->loan.match]);

    cJSON *all = cJSON_CreateObject();
    sinew_params_write(sinew_style_params(), &(sinew_play_args){.style = motion->style}, all);
    cJSON *chosen = sinew_params_tidy(sinew_style_params(), all);
    for (const cJSON *member = chosen->child; member; member = member->next)
        cJSON_AddItemToObject(json, member->string, cJSON_Duplicate(member, true));
    cJSON_Delete(chosen);
    cJSON_Delete(all);
}

bool sinew_play_args_check(const sinew_command *command, const sinew_motion *motion, sinew_error *err) {
    const sinew_play_args *args = command->args;
    const sinew_motion_style *given = &args->style;
    const sinew_motion_style *style = &motion->style;
    bool from_clip = style->additive && !style->reference_rest;
    const struct {
        const char *key;
        const char *needs;
        bool used;
        bool met;
    } rules[] = {
        {"match", "\"from\"", args->match != SINEW_MATCH_AUTO, args->from != NULL},
        {"at", "\"blend\"", args->at.dimensions > 0, motion->space != NULL},
        {"phase", "\"blend\"", sinew_command_has(command, "phase"), motion->space != NULL},
        {"feather", "\"mask\"", given->feather != 0, sinew_ref_given(&style->mask)},
        {"reference_rest", "\"additive\"", given->reference_rest, style->additive},
        {"reference", "\"additive\", without \"reference_rest\"", sinew_ref_given(&given->reference), from_clip},
        {"reference_time", "\"additive\", without \"reference_rest\"", given->reference_time != 0, from_clip},
        {"root", "\"root_motion\"", sinew_ref_given(&given->root), style->root_motion},
        {"root_turn", "\"root_motion\"", !given->root_turn, style->root_motion},
    };
    for (size_t i = 0; i < SINEW_COUNT(rules); i++) {
        if (rules[i].used && !rules[i].met)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" needs %s", rules[i].key, rules[i].needs);
    }
    if (motion->space && args->at.dimensions > 0 && args->at.dimensions != motion->space->dimensions)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"at\": must be %s",
                          args->at.dimensions == 1 ? "[x, y], as the blend space is a plane"
                                                   : "a number, as the blend space is a line");
    return true;
}
