/* One-shot IK in JSON, as `sinew solve` and rig.solve share it. */
#pragma once

#include "server/kinematics/ik.h"

/* The rows of a question, for a struct that has these three fields. */
#define SINEW_IK_QUESTION_ROWS(type)                                                                                   \
    {SINEW_FIELD(type, position), SINEW_VEC3, SINEW_REQUIRED, "Of the tip, in the base's frame.", "m"},                \
        {SINEW_FIELD(type, rotation), SINEW_QUAT, SINEW_OPTIONAL,                                                      \
         "Likewise. Without it, only the position is solved for."},                                                    \
    {                                                                                                                  \
        SINEW_FIELD(type, seed), SINEW_MAP, SINEW_OPTIONAL, "The joints to stay near, by name; mid-range by default.", \
            .inner = &sinew_ik_seed_item                                                                               \
    }
extern const sinew_param sinew_ik_seed_item;

/* A base that is not given is the root link. */
bool sinew_ik_init_between(sinew_ik *ik, const sinew_rig *rig, sinew_ref base, sinew_ref tip, sinew_error *err);

/* Answers `{position, rotation, seed}`, beside which the keys of `others` may stand. The caller frees the result with
 * cJSON_Delete; NULL if the question is a bad one. */
cJSON *sinew_ik_ask(const sinew_ik *ik, const sinew_rig *rig, const cJSON *question, const sinew_param *others,
                    sinew_error *err);
