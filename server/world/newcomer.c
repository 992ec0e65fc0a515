#include "server/world/newcomer.h"

#include <stdio.h>
#include <string.h>

#include "protocol/utf8.h"
#include "server/anim/extent.h"
#include "server/world/actor.h"
#include "server/world/describe.h"
#include "server/world/undo.h"

static const double gap_share = 0.15;    /* of the newcomer's size, between it and its neighbour */
static const double worst_mismatch = 10; /* the ratio of their sizes, past which both cannot be seen at once */
static const double trace_height = 1000; /* m above the neighbour, from which the ground is looked for */
static const double fade_seconds = 0.25;

typedef struct newcomer_args {
    const char *rig;
    const char *file;
    const char *on;
    bool keep_scale;
    const cJSON *robot;
    double lift;
} newcomer_args;

#define FIELD(name) SINEW_FIELD(newcomer_args, name)
static const sinew_param newcomer_params[] = {
    {FIELD(rig), SINEW_NAME},
    {FIELD(file), SINEW_TEXT, SINEW_REQUIRED, "The name that it came under."},
    {FIELD(on), SINEW_NAME, SINEW_OPTIONAL, "The actor to play its first clip on."},
    {FIELD(keep_scale), SINEW_BOOL, SINEW_REQUIRED, "Its units are no guess."},
    {FIELD(robot), SINEW_JSON, SINEW_OPTIONAL, "Its `joints` and `solvers`, as a scene's actor has them."},
    {FIELD(lift), SINEW_NUMBER, SINEW_DEFAULTED, "How far a robot must be raised to clear the floor."},
    {0},
};
#undef FIELD

typedef struct welcome {
    sinew_room *room;
    sinew_command *command;
    const newcomer_args *args;
    sinew_rig_use *use;
    sinew_error *err;
} welcome;

/* Does what the uploader's own call on `actor` would. Takes `params`. */
static bool call(const welcome *w, const char *method, const char *actor, cJSON *params) {
    cJSON_AddStringToObject(params, "actor", actor);
    sinew_rig_finder finder = sinew_rig_finder_of(w->use);
    sinew_command *command =
        sinew_command_new(sinew_room_method_find(method), params, w->command->caller, &finder, w->err);
    if (!command)
        return false;
    sinew_undo_close(w->room, command);
    bool applied = command->method->apply(w->room, command, w->err);
    sinew_command_free(command);
    return applied;
}

static bool play_first_clip(const welcome *w, const char *actor, bool is_its_own) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddNumberToObject(params, "clip", 0);
    if (!is_its_own) {
        cJSON_AddStringToObject(params, "from", w->args->rig);
        cJSON_AddNumberToObject(params, "fade", fade_seconds);
    }
    return call(w, "actor.play", actor, params);
}

/* The newest humanoid that is anyone's to change, and has a body. NULL if the rig is more than motion. */
static const char *find_performer(const sinew_stage *stage, const sinew_rig *motion) {
    if (sinew_rig_has_body(motion) || motion->clip_count == 0 || !motion->humanoid)
        return NULL;
    for (size_t i = stage->actors.count; i-- > 0;) {
        const sinew_actor *actor = stage->actors.items[i];
        if (actor->pose.rig->humanoid && sinew_rig_has_body(actor->pose.rig) && !actor->owner)
            return actor->name;
    }
    return NULL;
}

/* The actor that reaches furthest along +X. */
typedef struct neighbour {
    sinew_vec edge; /* where it ends, level with its origin */
    double size;    /* m; 0 in an empty room */
} neighbour;

static neighbour find_neighbour(const sinew_stage *stage) {
    neighbour found = {0};
    sinew_map extents = {0};
    sinew_arena arena = {0};
    for (size_t i = 0; i < stage->actors.count; i++) {
        const sinew_actor *actor = stage->actors.items[i];
        const sinew_rig *rig = actor->pose.rig;
        sinew_extent *extent = sinew_map_get(&extents, rig->hash.text);
        if (!extent) {
            extent = sinew_arena_alloc(&arena, 1, sizeof *extent);
            *extent = sinew_rig_extent(rig);
            sinew_map_put(&extents, rig->hash.text, extent);
        }
        sinew_vec edge = sinew_vec_of(actor->shown.position);
        edge.x += extent->reach * actor->placement.scale;
        if (i == 0 || edge.x > found.edge.x)
            found = (neighbour){edge, extent->size * actor->placement.scale};
    }
    sinew_map_free(&extents);
    sinew_arena_free(&arena);
    return found;
}

static double choose_scale(const welcome *w, double size, double other_size) {
    double ratio = size * w->use->units / other_size;
    bool fits = other_size == 0 || size == 0 || (ratio <= worst_mismatch && ratio >= 1 / worst_mismatch);
    return fits || w->args->keep_scale || w->args->robot ? w->use->units : sinew_clamp(other_size / size, 1e-6, 1e6);
}

static double ground_height(const sinew_scenery *scenery, sinew_vec place) {
    sinew_ground_hit hit;
    const double from[3] = {place.x, place.y + trace_height, place.z};
    return scenery->terrain && sinew_ground_trace(scenery->terrain->ground, from, 2 * trace_height, &hit) ? hit.point[1]
                                                                                                          : 0;
}

static bool add_beside_others(const welcome *w, const char *name) {
    const sinew_stage *stage = &w->room->stage;
    const sinew_rig *rig = w->use->rig;
    sinew_extent extent = sinew_rig_extent(rig);
    neighbour other = find_neighbour(stage);
    double scale = choose_scale(w, extent.size, other.size);
    sinew_vec place = other.edge;
    if (stage->actors.count > 0)
        place.x += (gap_share * extent.size + (rig->robot ? extent.reach : -extent.low.x)) * scale;
    /* A clip stands a model up by itself, wherever its rest pose lies. */
    double sunk = rig->robot || rig->clip_count > 0 ? w->args->lift : -extent.low.y;
    place.y = ground_height(&stage->scenery, place) + sunk * scale;

    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "rig", w->args->rig);
    cJSON_AddItemToObject(params, "position", cJSON_CreateDoubleArray((const double[]){place.x, place.y, place.z}, 3));
    cJSON_AddNumberToObject(params, "scale", scale);
    cJSON_AddStringToObject(cJSON_AddObjectToObject(params, "data"), "upload", w->args->file);
    return call(w, "actor.add", name, params);
}

/* Of the stem and then the stem with a number, the first that `taken` lacks. */
static void choose_name(const sinew_map *taken, const char *stem, char name[SINEW_MAX_NAME + 1]) {
    int length = (int)sinew_utf8_cut(stem, strnlen(stem, SINEW_MAX_NAME - sizeof "_100000"));
    snprintf(name, SINEW_MAX_NAME + 1, "%.*s", length, stem);
    for (int suffix = 2; sinew_map_get(taken, name); suffix++)
        snprintf(name, SINEW_MAX_NAME + 1, "%.*s_%d", length, stem, suffix);
}

/* Each arm gets a target of its own. One that cannot have a solver is left for its joints to be set. */
static void equip_robot(const welcome *w, const char *name) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddItemToObject(params, "joints", cJSON_Duplicate(sinew_json_get(w->args->robot, "joints"), true));
    call(w, "joint.set", name, params);
    for (const cJSON *solver = sinew_json_get(w->args->robot, "solvers")->child; solver; solver = solver->next) {
        params = cJSON_Duplicate(solver, true);
        char target[SINEW_MAX_NAME + 1];
        choose_name(&w->room->stage.target_names, sinew_json_get(solver, "target")->valuestring, target);
        cJSON_SetValuestring(sinew_json_get(params, "target"), target);
        call(w, "solver.add", name, params);
    }
}

static bool show_newcomer(sinew_room *room, sinew_command *command, sinew_error *err) {
    const welcome w = {room, command, command->args, command->rigs.items[0], err};
    const sinew_rig *rig = w.use->rig;
    const char *performer = w.args->on ? w.args->on : find_performer(&room->stage, rig);
    char name[SINEW_MAX_NAME + 1];
    choose_name(&room->stage.actor_names, w.args->rig, name);
    if (performer ? !play_first_clip(&w, performer, false) : !add_beside_others(&w, name))
        return false;
    bool plays = performer || (rig->clip_count > 0 && play_first_clip(&w, name, true));
    if (!performer && w.args->robot)
        equip_robot(&w, name);
    command->result = cJSON_CreateObject();
    cJSON_AddStringToObject(command->result, "actor", performer ? performer : name);
    cJSON_AddItemToObject(command->result, "clip", sinew_text_or_null(plays ? rig->clips[0].name : NULL));
    return true;
}

static bool find_rig(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    return sinew_command_add_rig(command, finder, ((const newcomer_args *)command->args)->rig, err);
}

const sinew_room_method sinew_newcomer_method = {
    {"room.welcome", .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(newcomer)}, show_newcomer, find_rig, .internal = true};
