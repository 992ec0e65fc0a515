#include "server/world/morphs.h"

#include <stdlib.h>

#include "protocol/memory.h"

const sinew_param sinew_morph_weight_param = {.type = SINEW_NUMBER, .min = -1000, .max = 1000};

bool sinew_morphs_hold(sinew_held_morphs *held, const sinew_rig *rig, const cJSON *weights, sinew_error *err) {
    for (const cJSON *item = weights->child; item; item = item->next) {
        if (!sinew_rig_resolve_morph(rig, &(sinew_ref){item->string, -1}, err))
            return false;
    }
    if (weights->child && !held->weights) {
        held->weights = sinew_alloc((size_t)rig->morph_count, sizeof *held->weights);
        for (int i = 0; i < rig->morph_count; i++)
            held->weights[i] = NAN;
    }
    for (const cJSON *item = weights->child; item; item = item->next)
        held->weights[sinew_rig_find_morph(rig, item->string)] = item->valuedouble;
    return true;
}

void sinew_morphs_let_go(sinew_held_morphs *held, const sinew_rig *rig, int morph) {
    if (!held->weights)
        return;
    held->weights[morph] = NAN;
    for (int i = 0; i < rig->morph_count; i++) {
        if (!isnan(held->weights[i]))
            return;
    }
    sinew_morphs_free(held);
}

void sinew_morphs_free(sinew_held_morphs *held) {
    free(held->weights);
    held->weights = NULL;
}

void sinew_morphs_apply(const sinew_held_morphs *held, sinew_pose *pose) {
    for (int i = 0; held->weights && i < pose->rig->morph_count; i++) {
        const sinew_morph *morph = &pose->rig->morphs[i];
        double weight = held->weights[isnan(held->weights[i]) && morph->leader >= 0 ? morph->leader : i];
        if (isnan(weight))
            continue;
        sinew_morph_set(pose->groups, morph, (float)weight);
        pose->edited = true;
    }
}

cJSON *sinew_morphs_describe(const sinew_held_morphs *held, const sinew_rig *rig) {
    cJSON *json = cJSON_CreateObject();
    for (int i = 0; held->weights && i < rig->morph_count; i++) {
        if (!isnan(held->weights[i]))
            cJSON_AddNumberToObject(json, rig->morphs[i].name, held->weights[i]);
    }
    return json;
}
