/* Copies of one actor. All that can fail is checked before the first is made. */
#include <stdio.h>
#include <string.h>

#include "server/world/crowd_layout.h"
#include "server/world/lenders.h"
#include "server/world/players.h"
#include "server/world/solver.h"
#include "server/world/work.h"

/* Bytes. A short call could otherwise ask for more memory than any machine has. */
static const size_t largest_crowd = (size_t)1 << 30;

/* A target of the model's. */
typedef struct role {
    const sinew_target *target;
    const char *suffix; /* of the name of each copy's own; NULL if all follow the same */
    sinew_target *cast; /* the one that the latest copy follows */
} role;

typedef struct spawner {
    sinew_room *room;
    const sinew_command *command;
    const sinew_spawn_args *args;
    const sinew_actor *model;
    int count;
    sinew_list roles; /* of role */
    sinew_map roles_by_name;
    sinew_map roles_by_suffix;
    sinew_target **followed;  /* room for the targets of any one solver */
    sinew_steering *wanderer; /* owned; what the copies' steering is like if they wander, or NULL */
    sinew_arena arena;
} spawner;

typedef struct name {
    char text[2 * SINEW_MAX_NAME + 16];
} name;

static name name_of(const spawner *s, int number, const char *suffix) {
    name made;
    if (suffix)
        snprintf(made.text, sizeof made.text, "%s.%d%c%s", s->args->group, number, SINEW_OWN_MARK, suffix);
    else
        snprintf(made.text, sizeof made.text, "%s.%d", s->args->group, number);
    return made;
}

/* NULL unless the target is the model's own, by its name or as it is attached to it. */
static const char *own_suffix(const sinew_actor *model, const sinew_target *target) {
    size_t length = strlen(model->name);
    if (strncmp(target->name, model->name, length) == 0 && target->name[length] == SINEW_OWN_MARK)
        return target->name + length + 1;
    return target->frame.actor == model ? target->name : NULL;
}

static bool add_role(spawner *s, const sinew_target *target, sinew_error *err) {
    if (sinew_map_get(&s->roles_by_name, target->name))
        return true;
    role *added = sinew_arena_alloc(&s->arena, 1, sizeof *added);
    *added = (role){target, own_suffix(s->model, target)};
    sinew_list_add(&s->roles, added);
    sinew_map_put(&s->roles_by_name, target->name, added);
    if (!added->suffix) {
        added->cast = sinew_map_get(&s->room->stage.target_names, target->name);
        sinew_actor copy = {.owner = s->args->owned ? s->command->caller : 0};
        if (!sinew_player_check_follower(&s->room->stage, &copy, added->cast, false, err))
            return false;
        /* One that is yet to be made must not take the name of a copy's own. */
        size_t length = strlen(s->args->group);
        bool clashes = !added->cast && strncmp(target->name, s->args->group, length) == 0 &&
                       target->name[length] == '.' && strchr(target->name + length, SINEW_OWN_MARK);
        return !clashes ||
               sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "target \"%s\" is named like one actor's own; start its name with \"" SINEW_EACH_ACTOR "/\"",
                          target->name);
    }
    const role *twin = sinew_map_get(&s->roles_by_suffix, added->suffix);
    sinew_map_put(&s->roles_by_suffix, added->suffix, added);
    return !twin || sinew_fail(err, SINEW_ERROR_EXISTS, "the copies of targets \"%s\" and \"%s\" would have one name",
                               twin->target->name, target->name);
}

/* One that goes with a client is no part of the actor's make-up. */
static const sinew_solver *lasting_solver(const sinew_actor *model, size_t index) {
    const sinew_solver *solver = model->solvers.items[index];
    return solver->leaves_with == 0 ? solver : NULL;
}

static bool find_roles(spawner *s, const sinew_stage *home, sinew_error *err) {
    for (size_t i = 0; i < home->targets.count; i++) {
        const sinew_target *target = home->targets.items[i];
        if ((home != &s->room->stage || own_suffix(s->model, target)) && !add_role(s, target, err))
            return false;
    }
    int most = 0;
    for (size_t i = 0; i < s->model->solvers.count; i++) {
        const sinew_solver *solver = lasting_solver(s->model, i);
        for (int at = 0; solver && at < solver->target_count; at++) {
            if (!add_role(s, sinew_solver_targets(solver)[at], err))
                return false;
            most = at < most ? most : at + 1;
        }
    }
    s->followed = sinew_arena_alloc(&s->arena, (size_t)most, sizeof(sinew_target *));
    return true;
}

static bool check_limits(const spawner *s, const sinew_stage *home, sinew_error *err) {
    const sinew_stage *stage = &s->room->stage;
    size_t targets = 0;
    for (size_t i = 0; i < s->roles.count; i++) {
        const role *each = s->roles.items[i];
        targets += each->suffix ? (size_t)s->count : !each->cast;
    }
    if (home != stage && stage->lenders.count + home->lenders.count > SINEW_MAX_LENDERS)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "the room plays from its limit of %d other rigs", SINEW_MAX_LENDERS);
    int64_t work = sinew_work_of_actor(s->model);
    return sinew_actors_fit(stage, s->model->pose.rig, (size_t)s->count, err) &&
           sinew_targets_fit(stage, targets, err) &&
           sinew_work_fits(s->room, work * s->count, home != stage ? work : 0, err);
}

static size_t tree_size(const cJSON *json) {
    if (!json)
        return 0;
    size_t size = sizeof *json;
    size += json->string ? strlen(json->string) : 0;
    size += json->valuestring ? strlen(json->valuestring) : 0;
    for (const cJSON *child = json->child; child; child = child->next)
        size += tree_size(child);
    return size;
}

static bool check_size(const spawner *s, sinew_error *err) {
    const cJSON *choices = s->args->vary.data;
    size_t data = choices ? tree_size(choices) / (size_t)cJSON_GetArraySize(choices) : tree_size(s->model->data);
    size_t each = sinew_actor_copy_size(s->model) + data;
    return each * (size_t)s->count <= largest_crowd ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "each would take %zu bytes, and one call may make %zu MiB: %zu of them",
                      each, largest_crowd >> 20, largest_crowd / each);
}

static bool is_free(const spawner *s, int number) {
    const sinew_stage *stage = &s->room->stage;
    bool unused = !sinew_map_get(&stage->actor_names, name_of(s, number, NULL).text);
    for (size_t i = 0; unused && i < s->roles.count; i++) {
        const role *each = s->roles.items[i];
        unused = !each->suffix || !sinew_map_get(&stage->target_names, name_of(s, number, each->suffix).text);
    }
    return unused;
}

static bool check_name(const spawner *s, int number, const char *suffix, sinew_error *err) {
    return strlen(name_of(s, number, suffix).text) <= SINEW_MAX_NAME ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"group\": the names that it gives would pass %d bytes",
                      SINEW_MAX_NAME);
}

/* The lowest that are free. NULL if a name would be too long. */
static int *choose_numbers(spawner *s, sinew_error *err) {
    int *numbers = sinew_arena_alloc(&s->arena, (size_t)s->count, sizeof *numbers);
    for (int found = 0, number = 0; found < s->count; number++) {
        if (is_free(s, number))
            numbers[found++] = number;
    }
    bool fit = check_name(s, numbers[s->count - 1], NULL, err);
    for (size_t i = 0; fit && i < s->roles.count; i++)
        fit = check_name(s, numbers[s->count - 1], ((const role *)s->roles.items[i])->suffix, err);
    return fit ? numbers : NULL;
}

static bool prepare_wandering(spawner *s, sinew_error *err) {
    if (!sinew_command_has(s->command, "wander"))
        return true;
    const sinew_steering *steering = s->model->steering;
    cJSON *settings = steering ? sinew_steering_settings(steering) : cJSON_CreateObject();
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "loop");
    cJSON_AddTrueToObject(settings, "loop");
    s->wanderer = sinew_steering_new(s->room, s->model, settings, err);
    cJSON_Delete(settings);
    return s->wanderer != NULL;
}

static void add_targets(const spawner *s, sinew_actor *actor, int number) {
    for (size_t i = 0; i < s->roles.count; i++) {
        role *each = s->roles.items[i];
        if (each->suffix)
            each->cast =
                sinew_target_copy(s->room, each->target, name_of(s, number, each->suffix).text, s->model, actor);
        else if (!each->cast)
            each->cast = sinew_target_copy(s->room, each->target, each->target->name, s->model, actor);
        else
            continue;
        sinew_watch_target(s->room, each->cast, SINEW_SPAWNED);
    }
}

static void add_solvers(const spawner *s, sinew_actor *actor) {
    for (size_t i = 0; i < s->model->solvers.count; i++) {
        const sinew_solver *model = lasting_solver(s->model, i);
        if (!model)
            continue;
        for (int at = 0; at < model->target_count; at++)
            s->followed[at] =
                ((const role *)sinew_map_get(&s->roles_by_name, sinew_solver_targets(model)[at]->name))->cast;
        sinew_list_add(&actor->solvers, sinew_solver_copy(actor, model, s->followed));
    }
}

static void add_copy(const spawner *s, sinew_recruit recruit) {
    sinew_traits traits = sinew_crowd_traits(s->room, s->command, s->model, s->count, recruit);
    sinew_actor *actor = sinew_actor_copy(s->room, s->model, name_of(s, recruit.number, NULL).text, &traits);
    actor->owner = s->args->owned ? s->command->caller : 0;
    if (s->wanderer) {
        sinew_actor_copy_steering(actor, s->wanderer, s->args->wander.points, &traits);
        sinew_crowd_wander(s->args, recruit, actor->placement.position, actor->steering->route);
    } else if (s->model->steering) {
        sinew_actor_copy_steering(actor, s->model->steering, 0, &traits);
    }
    sinew_error checked_before;
    sinew_actor_enter(&s->room->stage, actor, &checked_before);
    add_targets(s, actor, recruit.number);
    add_solvers(s, actor);
    sinew_watch_actor(s->room, actor, SINEW_SPAWNED);
}

static void add_copies(const spawner *s, const int *numbers) {
    const cJSON *data = s->args->vary.data;
    sinew_recruit recruit = {.place = s->args->places ? s->args->places->child : NULL};
    for (; recruit.index < s->count; recruit.index++) {
        recruit.number = numbers[recruit.index];
        if (data)
            recruit.data = recruit.data && recruit.data->next ? recruit.data->next : data->child;
        add_copy(s, recruit);
        recruit.place = recruit.place ? recruit.place->next : NULL;
    }
    sinew_scratch_reserve(&s->room->scratch, s->model->pose.rig);
    sinew_lenders_prune(&s->room->stage);
    s->room->revision++;
}

/* This comes after the copies are made: in between them, it would leave a hole in the heap for each. */
static cJSON *list_names(const spawner *s, const int *numbers) {
    cJSON *names = cJSON_CreateArray();
    for (int i = 0; i < s->count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateString(name_of(s, numbers[i], NULL).text));
    return names;
}

bool sinew_crowd_spawn(sinew_room *room, sinew_command *command, const sinew_stage *home, const sinew_actor *model,
                       sinew_error *err) {
    const sinew_spawn_args *args = command->args;
    spawner s = {room, command, args, model, args->places ? cJSON_GetArraySize(args->places) : args->count};
    bool can =
        find_roles(&s, home, err) && check_limits(&s, home, err) && check_size(&s, err) && prepare_wandering(&s, err);
    const int *numbers = can ? choose_numbers(&s, err) : NULL;
    if (numbers) {
        add_copies(&s, numbers);
        sinew_command_answer_with(command, "actors", list_names(&s, numbers));
    }
    sinew_steering_free(s.wanderer);
    sinew_list_free(&s.roles);
    sinew_map_free(&s.roles_by_name);
    sinew_map_free(&s.roles_by_suffix);
    sinew_arena_free(&s.arena);
    return numbers != NULL;
}
