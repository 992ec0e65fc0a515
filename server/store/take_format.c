#include "server/store/take_format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "server/world/drive.h"

const sinew_log_format sinew_take_format = {"SINEWTAK", 1, "a take"};

_Static_assert(sizeof(sinew_tick_mark) == 16 && sizeof(sinew_take_summary) == 32, "both are written as they lie");

void sinew_event_write(sinew_buffer *out, sinew_event_kind kind, const void *payload, size_t size) {
    sinew_packer p = {out};
    sinew_pack_whole(&p, kind, UINT8_MAX);
    sinew_pack_count(&p, size);
    sinew_buffer_add(out, payload, size);
}

static double rate_of(const sinew_event *event) {
    sinew_packer payload = event->payload;
    double rate = 0;
    sinew_pack_doubles(&payload, &rate, 1);
    return rate;
}

bool sinew_event_read(sinew_packer *events, sinew_event *event) {
    if (events->left == 0)
        return false;
    event->kind = (sinew_event_kind)sinew_pack_whole(events, 0, SINEW_EVENT_RATE);
    size_t size = sinew_pack_count(events, 0);
    event->payload = sinew_packer_reading(sinew_pack_skip(events, size), size);
    if (event->kind == SINEW_EVENT_RATE)
        return sinew_pack_check(events, rate_of(event) >= 1 && rate_of(event) <= 1000);
    return sinew_pack_check(events, event->kind == SINEW_EVENT_COMMAND ||
                                        (sinew_event_is_tick(event) && size == sizeof(sinew_tick_mark)));
}

void sinew_take_tally_add(sinew_take_tally *tally, const sinew_event *event) {
    tally->commands += event->kind == SINEW_EVENT_COMMAND;
    tally->ticks += sinew_event_is_tick(event);
    if (event->kind != SINEW_EVENT_RATE)
        return;
    tally->earlier_time = sinew_take_tally_time(tally);
    tally->earlier_ticks = tally->ticks;
    tally->rate = rate_of(event);
}

sinew_take_summary sinew_take_tally_sum_up(const sinew_take_tally *tally, sinew_take_ending ending) {
    return (sinew_take_summary){ending, tally->ticks, tally->commands, sinew_take_tally_time(tally)};
}

static uint64_t hash_actor(const sinew_actor *actor, uint64_t hash) {
    const sinew_pose *pose = &actor->pose;
    hash = XXH3_64bits_withSeed(&actor->shown, sizeof actor->shown, hash);
    const sinew_drive *drive = actor->drive;
    if (!drive)
        return hash + XXH3_64bits(pose->groups, (size_t)pose->rig->group_count * sizeof *pose->groups) * (hash | 1);
    size_t count = (size_t)drive->robot->joint_count;
    hash = XXH3_64bits_withSeed(drive->values, count * sizeof *drive->values, hash);
    return XXH3_64bits_withSeed(drive->memories, count * sizeof *drive->memories, hash);
}

/* A sum, so that it is the same however the actors are shared out. */
typedef struct actors_hash {
    const sinew_list *actors;
    _Atomic uint64_t sum;
} actors_hash;

static void hash_actors(void *context, size_t first, size_t end, sinew_scratch *scratch) {
    (void)scratch;
    actors_hash *hash = context;
    uint64_t sum = 0;
    for (size_t i = first; i < end; i++)
        sum += hash_actor(hash->actors->items[i], i);
    atomic_fetch_add(&hash->sum, sum);
}

static uint64_t hash_poses(sinew_room *room) {
    const sinew_stage *stage = &room->stage;
    actors_hash actors = {&stage->actors};
    if (stage->robots.count == 0 && stage->actors.count > 0)
        sinew_room_share_out(room, stage->actors.count, hash_actors, &actors);
    else
        hash_actors(&actors, 0, stage->actors.count, NULL);

    const double clock[] = {(double)room->tick, sinew_room_time(room)};
    uint64_t hash = XXH3_64bits_withSeed(clock, sizeof clock, actors.sum);
    for (size_t i = 0; i < stage->targets.count; i++) {
        const sinew_goal *goal = &((const sinew_target *)stage->targets.items[i])->goal;
        hash = XXH3_64bits_withSeed(goal->position, sizeof goal->position, hash);
        if (goal->has_rotation)
            hash = XXH3_64bits_withSeed(goal->rotation, sizeof goal->rotation, hash);
    }
    return hash;
}

sinew_tick_mark sinew_tick_mark_of(sinew_room *room, size_t first_post) {
    uint64_t frames = 0;
    for (size_t i = first_post; i < room->outbox.count; i++) {
        const sinew_post *post = &room->outbox.posts[i];
        if (post->kind == SINEW_POST_FRAME)
            frames = 31 * frames + XXH3_64bits(post->blob->bytes.data, post->blob->bytes.size);
    }
    return (sinew_tick_mark){room->wall_time, (uint32_t)hash_poses(room), (uint32_t)frames};
}
