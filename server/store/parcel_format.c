#include "server/store/parcel_format.h"

#include <float.h>

#include "server/anim/retarget.h"
#include "server/store/parcel.h"

const sinew_log_format sinew_parcel_format = {"SINEWRIG", 1, "a stored rig"};

static const sinew_param text_item = {.type = SINEW_TEXT};
static const sinew_param index_item = {.type = SINEW_INT, .max = 1e9};
static const sinew_param number_item = {.type = SINEW_NUMBER, .min = -FLT_MAX, .max = FLT_MAX};

#define FIELD(name) SINEW_FIELD(sinew_parcel_bone, name)
const sinew_param sinew_parcel_bone_params[] = {
    {FIELD(name), SINEW_NAME},
    {FIELD(parent), SINEW_INT, .min = -1, .max = SINEW_MAX_BONES},
    {FIELD(rest), SINEW_LIST, .min = 10, .max = 10, .inner = &number_item},
    {0},
};
static const sinew_param bone_item = {.type = SINEW_OBJECT, .inner = sinew_parcel_bone_params};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_parcel_model, name)
const sinew_param sinew_parcel_model_params[] = {
    {FIELD(content), SINEW_INT, .min = -1, .max = 1e9},
    {FIELD(bones), SINEW_LIST, SINEW_OPTIONAL, .min = 1, .max = SINEW_MAX_BONES, .inner = &bone_item},
    {FIELD(clip_name), SINEW_TEXT, SINEW_OPTIONAL},
    {FIELD(overrides), SINEW_MAP, SINEW_OPTIONAL, .inner = &sinew_any_item},
    {FIELD(files), SINEW_MAP, SINEW_OPTIONAL, .inner = &index_item},
    {FIELD(visuals), SINEW_LIST, SINEW_OPTIONAL, .inner = &text_item},
    {FIELD(name), SINEW_TEXT, SINEW_OPTIONAL},
    {FIELD(match), SINEW_CHOICE, .choices = sinew_match_names},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_parcel_head, name)
const sinew_param sinew_parcel_head_params[] = {
    {FIELD(hash), SINEW_NAME},
    {FIELD(units), SINEW_NUMBER, .min = 1e-6, .max = 1e6},
    {FIELD(origin), SINEW_TEXT, SINEW_OPTIONAL},
    {FIELD(warnings), SINEW_LIST, .inner = &text_item},
    {FIELD(model), SINEW_JSON},
    {FIELD(lent), SINEW_LIST, .max = SINEW_MAX_CLIPS, .inner = &sinew_any_item},
    {0},
};
#undef FIELD
