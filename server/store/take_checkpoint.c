#include "server/store/take_checkpoint.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/drive.h"
#include "server/world/people.h"
#include "server/world/state.h"

/* Far enough from overflow for any sum of ticks. */
static const uint64_t latest_tick = (uint64_t)1 << 60;

static void pack_client(sinew_packer *p, uint64_t *client) {
    *client = sinew_pack_whole(p, *client, UINT64_MAX);
}

static void pack_tick(sinew_packer *p, uint64_t *tick) {
    *tick = sinew_pack_whole(p, *tick, latest_tick);
}

static void pack_counter(sinew_packer *p, uint32_t *counter) {
    *counter = (uint32_t)sinew_pack_whole(p, *counter, UINT32_MAX);
}

static void pack_send_time(sinew_packer *p, sinew_send_time *time) {
    pack_client(p, &time->caller);
    if (time->caller != 0)
        sinew_pack_doubles(p, &time->sent, 1);
}

/* A saved state normalises one that rounding has left a little off. */
static void pack_rotation(sinew_packer *p, double rotation[4]) {
    sinew_pack_doubles(p, rotation, 4);
    sinew_pack_check(p, fabs(hypot(hypot(rotation[0], rotation[1]), hypot(rotation[2], rotation[3])) - 1) < 1e-3);
}

static void pack_rigid(sinew_packer *p, sinew_rigid *rigid) {
    double position[3];
    double rotation[4];
    sinew_vec_store(rigid->position, position);
    sinew_quat_store(rigid->rotation, rotation);
    sinew_pack_doubles(p, position, 3);
    pack_rotation(p, rotation);
    *rigid = (sinew_rigid){sinew_vec_of(position), sinew_quat_of(rotation)};
}

static void pack_clutch(sinew_packer *p, sinew_clutch *clutch) {
    pack_client(p, &clutch->caller);
    if (clutch->caller == 0)
        return;
    sinew_pack_doubles(p, &clutch->scale, 1);
    sinew_pack_doubles(p, &clutch->heading, 1);
    clutch->up = (int)sinew_pack_whole(p, (uint64_t)clutch->up, 1);
    clutch->turns = sinew_pack_bool(p, clutch->turns);
    pack_rigid(p, &clutch->hand);
    pack_rigid(p, &clutch->place);
}

static void pack_target(sinew_packer *p, sinew_target *target) {
    pack_rotation(p, target->place.rotation);
    pack_rotation(p, target->goal.rotation);
    pack_client(p, &target->owner);
    pack_client(p, &target->holder);
    pack_tick(p, &target->ttl);
    pack_tick(p, &target->expires);
    pack_send_time(p, &target->last_set);
    pack_clutch(p, &target->clutch);
}

static void pack_drive(sinew_packer *p, sinew_drive *drive) {
    pack_client(p, &drive->holder);
    pack_tick(p, &drive->expires);
    pack_tick(p, &drive->stepped);
    pack_counter(p, &drive->jumps);
    drive->leaving = sinew_pack_bool(p, drive->leaving);
    for (sinew_joint_role *role = drive->roles; role < drive->roles + drive->robot->joint_count; role++) {
        pack_client(p, &role->reporter);
        role->orphaned = sinew_pack_bool(p, role->orphaned);
        pack_send_time(p, &role->last_move);
    }
}

/* Poses and solvers' memories are most of a crowd, and as JSON they would hold its room up ten times as long. */
static void pack_pose(sinew_packer *p, sinew_pose *pose) {
    const sinew_rig *rig = pose->rig;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        sinew_transform local = sinew_pose_get(pose, bone);
        sinew_pack_floats(p, local.translation, 3);
        sinew_pack_floats(p, local.rotation, 4);
        sinew_pack_floats(p, local.scale, 3);
        if (!p->out)
            sinew_pose_set(pose, bone, &local);
    }
    for (int i = 0; i < rig->morph_count; i++) {
        float weight = sinew_morph_get(pose->groups, &rig->morphs[i]);
        sinew_pack_floats(p, &weight, 1);
        sinew_morph_set(pose->groups, &rig->morphs[i], weight);
    }
    pose->edited = sinew_pack_bool(p, pose->edited);
    pose->still_moved = sinew_pack_bool(p, pose->still_moved);
}

/* In a build whose solver remembers more or less, it starts at rest. */
static void pack_solver(sinew_packer *p, sinew_solver *solver) {
    pack_client(p, &solver->leaves_with);
    size_t size = sinew_pack_count(p, (size_t)solver->plan->state_size);
    if (size == (size_t)solver->plan->state_size)
        sinew_pack_doubles(p, solver->state, size);
    else
        sinew_pack_skip(p, size * sizeof(double));
}

static void pack_actor(sinew_packer *p, const sinew_stage *stage, sinew_actor *actor) {
    pack_client(p, &actor->owner);
    actor->serial = sinew_pack_whole(p, actor->serial, stage->entered);
    pack_counter(p, &actor->jumps);
    pack_rotation(p, actor->placement.rotation);
    pack_rotation(p, actor->shown.rotation);
    if (actor->drive) {
        pack_drive(p, actor->drive);
        return;
    }
    pack_pose(p, &actor->pose);
    for (size_t i = 0; i < actor->solvers.count; i++)
        pack_solver(p, actor->solvers.items[i]);
}

static void pack_own_text(sinew_packer *p, char **text) {
    char *read = sinew_pack_text(p, *text);
    if (!p->out)
        *text = read;
}

static void pack_person(sinew_packer *p, sinew_person *person, bool hide_key) {
    pack_client(p, &person->client);
    pack_own_text(p, &person->name);
    pack_own_text(p, &person->color);
    if (hide_key && person->key)
        sinew_pack_text(p, sinew_digest_of(person->key, strlen(person->key)).text);
    else
        pack_own_text(p, &person->key);
    sinew_pack_doubles(p, &person->grace, 1);
    pack_tick(p, &person->away_until);
    sinew_pack_check(p, person->client != 0 && person->name && person->color && person->grace <= 1e9);
}

static void pack_people(sinew_packer *p, sinew_room *room, bool hide_keys) {
    size_t count = sinew_pack_count(p, room->people.count);
    for (size_t i = 0; i < count && !p->broken; i++) {
        if (!p->out)
            sinew_list_add(&room->people, sinew_alloc(1, sizeof(sinew_person)));
        pack_person(p, room->people.items[i], hide_keys);
    }
}

static void pack_unsaved(sinew_packer *p, sinew_room *room, bool hide_keys) {
    sinew_stage *stage = &room->stage;
    pack_own_text(p, &room->description);
    room->manual = sinew_pack_bool(p, room->manual);
    room->rests = sinew_pack_bool(p, room->rests);
    pack_tick(p, &room->tick);
    pack_counter(p, &room->epoch);
    sinew_pack_doubles(p, &room->advanced, 1);
    sinew_pack_doubles(p, &room->wall_time, 1);
    pack_client(p, &stage->paused_for);
    pack_tick(p, &stage->entered);
    stage->winding_down = sinew_pack_bool(p, stage->winding_down);
    for (size_t i = 0; i < stage->targets.count && !p->broken; i++)
        pack_target(p, stage->targets.items[i]);
    for (size_t i = 0; i < stage->actors.count && !p->broken; i++)
        pack_actor(p, stage, stage->actors.items[i]);
    pack_people(p, room, hide_keys);
    sinew_checkpoint_pack_streams(p, room);
}

void sinew_checkpoint_write(sinew_room *room, bool hide_keys, sinew_take_models *models, sinew_buffer *out) {
    sinew_packer p = {out};
    sinew_pack_text(&p, room->name);
    cJSON *state = sinew_state_save_unposed(room);
    sinew_pack_json(&p, state);
    cJSON_Delete(state);

    sinew_command restore = {.terrain = room->stage.scenery.terrain};
    sinew_state_list_rigs(room, &restore.rigs);
    sinew_take_pack_models(&p, models, &restore);
    sinew_list_free(&restore.rigs);
    pack_unsaved(&p, room, hide_keys);
}

/* A restore trusts that it has been given a rig for each that its state names. */
static bool check_rigs(const cJSON *state, const sinew_command *restore, sinew_error *err) {
    sinew_command *wanted = sinew_alloc(1, sizeof *wanted);
    sinew_rig_finder finder =
        sinew_rig_finder_of(restore->rigs.count > 0 ? restore->rigs.items[0] : &(sinew_rig_use){0});
    bool sound = sinew_state_find_rigs(state, wanted, &finder, err) &&
                 (wanted->rigs.count == restore->rigs.count ||
                  sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has %zu rigs, and needs %zu", restore->rigs.count,
                             wanted->rigs.count));
    sinew_command_free(wanted);
    return sound;
}

static bool fill_room(sinew_packer *p, sinew_room *room, const cJSON *state, sinew_take_models *models,
                      sinew_error *err) {
    sinew_command *restore = sinew_alloc(1, sizeof *restore);
    sinew_take_pack_models(p, models, restore);
    sinew_error_set(err, SINEW_ERROR_BAD_FILE, "it is malformed");
    bool restored = !p->broken && check_rigs(state, restore, err) &&
                    sinew_state_restore(room, state, restore, true, room->rate, err);
    sinew_command_free(restore);
    if (!restored)
        return false;
    pack_unsaved(p, room, false);
    return !p->broken || sinew_fail(err, SINEW_ERROR_BAD_FILE, "what follows its saved state is malformed");
}

sinew_room *sinew_checkpoint_read(const sinew_buffer *bytes, sinew_take_models *models, sinew_error *err) {
    sinew_packer p = sinew_packer_reading(bytes->data, bytes->size);
    char *name = sinew_pack_text(&p, NULL);
    cJSON *state = sinew_pack_json(&p, NULL);
    double rate = cJSON_GetNumberValue(sinew_json_get(state, "rate"));
    bool sound = sinew_pack_check(&p, name && rate >= 1 && rate <= 1000);
    sinew_room *room = sinew_room_new(sound ? name : "", rate, true);
    if (!fill_room(&p, room, state, models, err)) {
        sinew_room_free(room);
        room = NULL;
    }
    cJSON_Delete(state);
    free(name);
    return room;
}
