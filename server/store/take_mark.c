/* The hashes that a take keeps of each tick, and that a replay is held against. */
#include "server/store/take_format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "server/world/drive.h"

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
