/* How an avatar's eyes follow a look. */
#include <string.h>

#include "server/formats/vrm_document.h"

static const double degree = M_PI / 180;

/* VRM 1.0's keys, and then those of 0.x. */
static const struct keys {
    const char *section, *type, *by_bone, *by_expression, *origin, *input, *output;
    const char *ranges[SINEW_EYE_WAY_COUNT];
} versions[] = {
    {"lookAt",
     "type",
     "bone",
     "expression",
     "offsetFromHeadBone",
     "inputMaxValue",
     "outputScale",
     {"rangeMapHorizontalInner", "rangeMapHorizontalOuter", "rangeMapVerticalDown", "rangeMapVerticalUp"}},
    {"firstPerson",
     "lookAtTypeName",
     "Bone",
     "BlendShape",
     "firstPersonBoneOffset",
     "xRange",
     "yRange",
     {"lookAtHorizontalInner", "lookAtHorizontalOuter", "lookAtVerticalDown", "lookAtVerticalUp"}},
};

static bool read_eyes(sinew_gltf *gltf, const cJSON *json, const struct keys *keys, sinew_eyes *eyes) {
    const char *type = sinew_gltf_text(json, keys->type);
    bool by_bone = strcmp(type, keys->by_expression) != 0;
    if (by_bone && *type && strcmp(type, keys->by_bone) != 0)
        return sinew_gltf_fail(gltf, "\"%s\" must be \"%s\" or \"%s\"", keys->type, keys->by_bone, keys->by_expression);
    eyes->type = by_bone ? SINEW_EYES_BY_BONE : SINEW_EYES_BY_EXPRESSION;
    for (int way = 0; way < SINEW_EYE_WAY_COUNT; way++) {
        const cJSON *range = sinew_gltf_get(json, keys->ranges[way]);
        double input = 90;
        double output = by_bone ? 10 : 1;
        if (!sinew_vrm_number(gltf, range, keys->input, 0.001, 180, &input) ||
            !sinew_vrm_number(gltf, range, keys->output, -180, 180, &output))
            return sinew_fail_in(gltf->err, "%s", keys->ranges[way]);
        eyes->ranges[way] = (sinew_eye_range){input * degree, by_bone ? output * degree : output};
    }
    return sinew_vrm_vector(gltf, json, keys->origin, &eyes->origin);
}

bool sinew_vrm_read_eyes(sinew_gltf *gltf, const cJSON *vrm, bool old) {
    const cJSON *json = sinew_gltf_get(vrm, versions[old].section);
    if (!json)
        return true;
    sinew_eyes eyes = {.origin = {0, 0.06, 0}};
    if (!read_eyes(gltf, json, &versions[old], &eyes))
        return sinew_vrm_leave_out(gltf, "the look-at");
    if (old)
        eyes.origin.z = -eyes.origin.z;
    gltf->source->avatar.eyes = eyes;
    return true;
}
