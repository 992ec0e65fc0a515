/* What an actor's bones do: clips, held bones, and reading the result. */
#include <inttypes.h>
#include <stdlib.h>

#include "protocol/json_write.h"
#include "server/world/selection.h"
#include "server/world/solver.h"

typedef struct play_args {
    const char *actor;
    sinew_ref clip;
    int layer;
    double time;
    double speed;
    bool loop;
    double fade;
    double weight;
} play_args;

#define FIELD(name) SINEW_FIELD(play_args, name)
static const sinew_param play_params[] = {
    SINEW_ACTOR_ROW(play_args),
    {FIELD(clip), SINEW_CLIP, SINEW_OPTIONAL, "The clip. Without it, only what is given changes in the layer."},
    {FIELD(layer), SINEW_INT, SINEW_DEFAULTED, "A higher layer is blended over a lower one.",
     .max = SINEW_MAX_LAYERS - 1},
    {FIELD(time), SINEW_NUMBER, SINEW_OPTIONAL,
     "Where in the clip to start. By default 0, or its end if it plays backwards.", "s"},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED, "0 holds the pose; below 0 plays backwards.", .fallback = 1,
     .min = -1000, .max = 1000},
    {FIELD(loop), SINEW_BOOL, SINEW_DEFAULTED, "Otherwise the last pose is held.", .fallback = true},
    {FIELD(fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long the change of clip and weight takes.", "s", .max = 3600},
    {FIELD(weight), SINEW_NUMBER, SINEW_DEFAULTED, "Against the layers below, or the rest pose.", .fallback = 1,
     .max = 1},
    {0},
};
#undef FIELD

static sinew_layer *find_playing(const sinew_actor *actor, int index, sinew_error *err) {
    sinew_layer *layer = sinew_layers_find(&actor->layers, index);
    if (layer && !layer->stopping)
        return layer;
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "actor \"%s\" plays no clip on layer %d", actor->name, index);
    return NULL;
}

static bool adjust_layer(sinew_actor *actor, const sinew_command *command, double now, sinew_error *err) {
    const play_args *args = command->args;
    sinew_layer *layer = find_playing(actor, args->layer, err);
    if (!layer)
        return false;
    sinew_playback *current = &layer->playbacks[layer->count - 1];
    current->offset =
        sinew_command_has(command, "time") ? args->time : sinew_playback_time(current, actor->pose.rig, now);
    current->start = now;
    if (sinew_command_has(command, "speed"))
        current->speed = args->speed;
    if (sinew_command_has(command, "loop"))
        current->loop = args->loop;
    if (sinew_command_has(command, "weight"))
        sinew_ramp_steer(&layer->weight, now, args->weight, args->fade);
    return true;
}

static bool start_clip(sinew_actor *actor, const sinew_command *command, double now, sinew_error *err) {
    play_args *args = command->args;
    if (!sinew_actor_resolve_clip(actor, &args->clip, err))
        return false;
    sinew_playback playback = {args->clip.index, args->loop, args->time, now, args->speed};
    if (args->speed < 0 && !sinew_command_has(command, "time"))
        playback.offset = actor->pose.rig->clips[playback.clip].duration;

    sinew_layer *layer = sinew_layers_find(&actor->layers, args->layer);
    if (!layer)
        layer = sinew_layers_add(&actor->layers, args->layer);
    /* What does not show has nothing to fade from: the layer's own weight does the fading. */
    sinew_layer_push(layer, playback, sinew_ramp_at(&layer->weight, now) > 0 ? args->fade : 0);
    sinew_ramp_steer(&layer->weight, now, args->weight, args->fade);
    layer->stopping = false;
    return true;
}

static bool play(sinew_room *room, sinew_command *command, sinew_error *err) {
    const play_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor)
        return false;
    double now = sinew_room_time(room);
    bool new_clip = sinew_ref_given(&args->clip);
    if (!(new_clip ? start_clip(actor, command, now, err) : adjust_layer(actor, command, now, err)))
        return false;
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

typedef struct stop_args {
    const char *actor;
    int layer;
    double fade;
} stop_args;

static const sinew_param stop_params[] = {
    SINEW_ACTOR_ROW(stop_args),
    {SINEW_FIELD(stop_args, layer), SINEW_INT, SINEW_DEFAULTED, "The layer.", .max = SINEW_MAX_LAYERS - 1},
    {SINEW_FIELD(stop_args, fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long it takes to fade out.", "s", .max = 3600},
    {0},
};

static bool stop(sinew_room *room, sinew_command *command, sinew_error *err) {
    const stop_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    sinew_layer *layer = actor ? find_playing(actor, args->layer, err) : NULL;
    if (!layer)
        return false;
    sinew_ramp_steer(&layer->weight, sinew_room_time(room), 0, args->fade);
    layer->stopping = true;
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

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
} pose_args;

static const sinew_param pose_params[] = {
    SINEW_ACTOR_ROW(pose_args),
    {SINEW_FIELD(pose_args, space), SINEW_CHOICE, SINEW_DEFAULTED, "The space of the matrices.",
     .fallback = SINEW_SPACE_WORLD, .choices = sinew_space_names},
    {0},
};

static cJSON *report_solvers(sinew_room *room, sinew_actor *actor) {
    cJSON *reports = cJSON_CreateObject();
    sinew_editor_open(&room->scratch.editor, &actor->pose);
    for (size_t i = 0; i < actor->solvers.count; i++) {
        const sinew_solver *solver = actor->solvers.items[i];
        sinew_solver_report report = sinew_solver_measure(room, actor, solver);
        cJSON *json = cJSON_AddObjectToObject(reports, solver->name);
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
    sinew_selection bones;
    sinew_selection_init(&bones, actor->pose.rig, (sinew_space)args->space, NULL);
    cJSON *solvers = report_solvers(room, actor);

    sinew_buffer text = {0};
    sinew_buffer_printf(&text, "{\"tick\":%" PRIu64 ",\"time\":", room->tick);
    sinew_json_write_double(&text, sinew_room_time(room));
    sinew_buffer_add_text(&text, ",\"solvers\":");
    sinew_json_write(&text, solvers);
    sinew_buffer_add_text(&text, ",");
    sinew_selection_write_pose(&bones, &(sinew_posed){&actor->pose, &actor->shown, room->scratch.matrices}, &text);
    sinew_buffer_add_text(&text, "}");
    command->result = cJSON_CreateRaw(text.data);

    sinew_buffer_free(&text);
    cJSON_Delete(solvers);
    sinew_selection_free(&bones);
    return true;
}

const sinew_room_method sinew_pose_methods[] = {
    {{"actor.play", "Plays a clip on a layer, or adjusts the one that is playing.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(play)},
     play},
    {{"actor.stop", "Stops a layer.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(stop)},
     stop},
    {{"actor.pose", "Gives an actor's pose at the last tick.", "A pose, with `tick`, `time` and `solvers`",
      SINEW_TAKES(pose)},
     get_pose},
    {{"bone.set", "Holds local values of a bone, over the clips and under the solvers.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(sinew_hold)},
     set_bone},
    {{"bone.clear", "Lets go of what bone.set holds.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT,
      SINEW_TAKES(clear)},
     clear_bone},
    {{0}},
};
