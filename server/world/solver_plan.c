#include "server/world/solver_plan.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/work.h"

static sinew_buffer key_of(const sinew_room *room, const sinew_rig *rig, const sinew_solver_type *type,
                           const cJSON *settings) {
    cJSON *nameless = sinew_params_tidy(type->params, settings);
    sinew_list names = sinew_solver_params_targets(type, nameless);
    for (size_t i = 0; i < names.count; i++)
        cJSON_SetValuestring(names.items[i], "");
    sinew_buffer key = sinew_commons_key(type->name, rig, nameless);
    sinew_buffer_printf(&key, "%a", room->rate);
    sinew_list_free(&names);
    cJSON_Delete(nameless);
    return key;
}

static sinew_solver_plan *bind_to_rig(const sinew_rig *rig, double dt, const sinew_solver_type *type,
                                      const cJSON *settings, sinew_error *err) {
    sinew_solver_plan *plan = sinew_alloc(1, sizeof *plan);
    plan->settings = cJSON_Duplicate(settings, true);
    plan->params = sinew_alloc_aligned(1, type->params_size);
    sinew_binding binding = {rig, dt, &plan->arena, plan->settings};
    bool read = sinew_solver_params_read(type, plan->settings, &binding, plan->params, &plan->refs, err);
    plan->state_size = read ? type->bind(plan->params, &binding, err) : -1;
    if (plan->state_size < 0 || !sinew_work_measure_plan(plan, type, rig, err)) {
        sinew_solver_plan_release(plan);
        return NULL;
    }
    for (size_t i = 0; i < plan->refs.targets.count; i++)
        ((sinew_ref *)plan->refs.targets.items[i])->index = (int)i;
    return plan;
}

sinew_solver_plan *sinew_solver_plan_get(const sinew_room *room, const sinew_rig *rig, const sinew_solver_type *type,
                                         const cJSON *settings, sinew_error *err) {
    if (!sinew_params_read(type->params, NULL, settings, NULL, err))
        return NULL;
    sinew_buffer key = key_of(room, rig, type, settings);
    sinew_solver_plan *plan = sinew_share_find(&room->commons->things, key.data);
    if (!plan) {
        plan = bind_to_rig(rig, 1 / room->rate, type, settings, err);
        if (plan)
            plan->commons = room->commons;
        /* An arm goes by the name of its target. */
        if (plan && !rig->robot)
            sinew_share_offer(&plan->share, &room->commons->things, key.data);
    }
    sinew_buffer_free(&key);
    return plan;
}

void sinew_solver_plan_release(sinew_solver_plan *plan) {
    if (!sinew_share_release(&plan->share))
        return;
    sinew_solver_refs_free(&plan->refs);
    sinew_arena_free(&plan->arena);
    sinew_buffer_free(&plan->description);
    cJSON_Delete(plan->settings);
    free(plan->params);
    free(plan);
}
