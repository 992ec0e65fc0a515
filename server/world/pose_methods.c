/* Holding an actor's bones, and reading its pose. */
#include <inttypes.h>
#include <stdlib.h>

#include "protocol/json_write.h"
#include "server/world/condition.h"
#include "server/world/describe.h"
#include "server/world/solver.h"
#include "server/world/stream.h"
#include "server/world/vertices.h"

static bool set_bone(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_hold_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor || !sinew_actor_hold(actor, args, command->params, err))
        return false;
    sinew_watch_actor(room, actor, SINEW_MOVED);
    return true;
}

typedef struct clear_args {
    const char *actor;
    sinew_ref bone;
} clear_args;

static const sinew_param clear_params[] = {
    SINEW_ACTOR_ROW(clear_args),
    {SINEW_FIELD(clear_args, bone), SINEW_BONE, SINEW_OPTIONAL, "The bone. By default all."},
    {0},
};

static bool clear_bone(sinew_room *room, sinew_command *command, sinew_error *err) {
    clear_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    bool all = !sinew_ref_given(&args->bone);
    if (!actor || (!all && !sinew_actor_resolve_bone(actor, &args->bone, err)))
        return false;
    for (size_t i = actor->holds.count; i-- > 0;) {
        sinew_hold *hold = actor->holds.items[i];
        if (all || hold->bone == args->bone.index) {
            sinew_list_remove_at(&actor->holds, i);
            free(hold);
        }
    }
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

typedef struct pose_args {
    const char *actor;
    int space;
    bool vertices;
    bool solvers_only;
} pose_args;

static const sinew_param pose_params[] = {
    SINEW_ACTOR_ROW(pose_args),
    {SINEW_FIELD(pose_args, space), SINEW_CHOICE, SINEW_DEFAULTED, "The space of the matrices.",
     .fallback = SINEW_SPACE_WORLD, .choices = sinew_space_names},
    {SINEW_FIELD(pose_args, vertices), SINEW_BOOL, SINEW_DEFAULTED, "Add its vertices, morphed and skinned."},
    {SINEW_FIELD(pose_args, solvers_only), SINEW_BOOL, SINEW_DEFAULTED, "Give only `tick`, `time` and `solvers`."},
    {0},
};

static cJSON *report_solvers(sinew_room *room, sinew_actor *actor) {
    cJSON *reports = cJSON_CreateObject();
    sinew_editor_open(&room->scratch.editor, &actor->pose);
    for (size_t i = 0; i < actor->solvers.count; i++) {
        const sinew_solver *solver = actor->solvers.items[i];
        sinew_solver_report report = sinew_solver_measure(room, actor, solver);
        cJSON *json = cJSON_AddObjectToObject(reports, sinew_solver_name(solver));
        cJSON_AddNumberToObject(json, "error", report.error);
        cJSON_AddStringToObject(json, "status", report.status);
    }
    return reports;
}

static bool get_pose(sinew_room *room, sinew_command *command, sinew_error *err) {
    const pose_args *args = command->args;
    sinew_actor *actor = sinew_actor_find(&room->stage, args->actor, err);
    if (!actor)
        return false;
    cJSON *solvers = actor->drive ? sinew_arms_report(room, actor) : report_solvers(room, actor);
    if (args->solvers_only) {
        command->result = sinew_room_describe_time(room);
        cJSON_AddItemToObject(command->result, "solvers", solvers);
        return true;
    }

    sinew_selection bones;
    sinew_selection_init(&bones, actor->pose.rig, (sinew_space)args->space, NULL);
    sinew_buffer text = {0};
    sinew_buffer_printf(&text, "{\"tick\":%" PRIu64 ",\"time\":", room->tick);
    sinew_json_write_double(&text, sinew_room_time(room));
    sinew_buffer_add_text(&text, ",\"solvers\":");
    sinew_json_write(&text, solvers);
    sinew_buffer_add_text(&text, ",");
    sinew_posed posed = sinew_actor_posed(room, actor);
    sinew_selection_write_pose(&bones, &posed, &text);
    bool written = !args->vertices || sinew_vertices_write(&posed, actor->skinning, bones.space, &text, err);
    sinew_buffer_add_text(&text, "}");
    command->result = written ? cJSON_CreateRaw(text.data) : NULL;

    sinew_buffer_free(&text);
    cJSON_Delete(solvers);
    sinew_selection_free(&bones);
    return written || sinew_fail_in(err, "actor \"%s\"", actor->name);
}

const sinew_room_method sinew_pose_methods[] = {
    {{"actor.pose", "Gives an actor's pose at the last tick.", "A pose, with `tick`, `time` and `solvers`",
      SINEW_TAKES(pose)},
     get_pose},
    {{"bone.set", "Holds local values of a bone, over the clips and under the solvers.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(sinew_hold)},
     set_bone,
     .ignores_poses = true},
    {{"bone.clear", "Lets go of what bone.set holds.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT,
      SINEW_TAKES(clear)},
     clear_bone},
    {{0}},
};
