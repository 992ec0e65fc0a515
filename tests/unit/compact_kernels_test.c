/* The kernel that writes a record's entries, on each instruction set, against a plain reference in doubles. */
#include "protocol/memory.h"
#include "server/world/compact_kernels.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

/* Where one channel is among the lanes. */
typedef struct place {
    float *pose;
    const float *rest;
    const sinew_compact_channel *channel;
} place;

static place place_of(const sinew_compact_plan *plan, const sinew_pose *pose, int block, int lane) {
    int at = plan->blocks[block].offset + lane;
    return (place){(float *)pose->groups + at, (const float *)plan->rig->rest + at,
                   &plan->channels[plan->blocks[block].channel[lane]]};
}

static sinew_quat quat_at(const float *lane) {
    double parts[4];
    for (ptrdiff_t i = 0; i < 4; i++)
        parts[i] = lane[i * SINEW_LANES];
    return sinew_quat_of(parts);
}

/* False if it is too far for counts. */
static bool count_plainly(place p, int32_t counts[3]) {
    double change[4] = {0};
    for (ptrdiff_t i = 0; i < p.channel->size; i++)
        change[i] = (double)p.pose[i * SINEW_LANES] - p.rest[i * SINEW_LANES];
    double over = p.channel->step;
    if (p.channel->size == 4) {
        sinew_quat_store(sinew_quat_mul(sinew_quat_undo(quat_at(p.rest)), quat_at(p.pose)), change);
        over *= change[3] + copysign(1, change[3]);
    }
    bool near = fabs(change[0]) + fabs(change[1]) + fabs(change[2]) < SINEW_COMPACT_MOST_COUNT * fabs(over);
    for (int i = 0; i < 3; i++)
        counts[i] = near ? (int32_t)lround(change[i] / over) : 0;
    return near;
}

/* `key` is NULL for a whole record. */
static void write_plainly(const sinew_compact_plan *plan, const sinew_pose *pose, const sinew_pose *key,
                          sinew_bit_writer *out) {
    uint32_t next = 0;
    for (int index = 0; index < plan->block_count * SINEW_LANES; index++) {
        int block = index / SINEW_LANES;
        int lane = index % SINEW_LANES;
        if (plan->blocks[block].per_step[lane] == 0)
            continue;
        place now = place_of(plan, pose, block, lane);
        int32_t counts[3];
        int32_t base[3] = {0};
        bool counted = count_plainly(now, counts) && (!key || count_plainly(place_of(plan, key, block, lane), base));
        for (int i = 0; i < 3; i++)
            counts[i] = counted ? counts[i] - base[i] : 0;
        if (counted && !counts[0] && !counts[1] && !counts[2])
            continue;
        sinew_compact_put_gap(out, plan->blocks[block].channel[lane] - next);
        next = plan->blocks[block].channel[lane] + 1;
        sinew_compact_put_triple(out, counts);
        for (ptrdiff_t i = 0; !counted && i < now.channel->size; i++)
            sinew_bits_put_words(out, now.pose + i * SINEW_LANES, sizeof(float));
    }
}

/* By nearly whole steps of any number of bits, so that floats and doubles round alike. */
static void move(place p, uint64_t *seed) {
    double values[4] = {0};
    for (int i = 0; i < 3; i++) {
        double most = fmin(exp2(test_random(seed, -2, 19.5)), p.channel->size == 4 ? 0.5 / p.channel->step : INFINITY);
        values[i] = (round(test_random(seed, -most, most)) + test_random(seed, -0.2, 0.2)) * p.channel->step;
    }
    if (p.channel->size == 4) {
        double scale = 2 / (1 + sinew_vec_dot(sinew_vec_of(values), sinew_vec_of(values)));
        double sign = test_random(seed, -1, 1) < 0 ? -1 : 1;
        sinew_vec axis = sinew_vec_scale(sinew_vec_of(values), sign * scale);
        sinew_quat_store(sinew_quat_mul(quat_at(p.rest), (sinew_quat){axis, sign * (scale - 1)}), values);
    } else if (test_random(seed, 0, 1) < 0.05) {
        values[0] = 1e9 * p.channel->step;
    }
    for (ptrdiff_t i = 0; i < p.channel->size; i++)
        p.pose[i * SINEW_LANES] = (float)(values[i] + (p.channel->size == 4 ? 0 : p.rest[i * SINEW_LANES]));
}

static void move_some(const sinew_compact_plan *plan, sinew_pose *pose, uint64_t *seed) {
    double share = pow(test_random(seed, 0, 1), 3);
    pose->edited = true;
    for (int index = 0; index < plan->block_count * SINEW_LANES; index++) {
        if (plan->blocks[index / SINEW_LANES].per_step[index % SINEW_LANES] > 0 && test_random(seed, 0, 1) < share)
            move(place_of(plan, pose, index / SINEW_LANES, index % SINEW_LANES), seed);
    }
}

static void compare(sinew_entries_kernel *kernel, sinew_entries *entries, const sinew_pose *key) {
    size_t most = (size_t)entries->plan->channel_count * SINEW_COMPACT_MOST_ENTRY + SINEW_BITS_SLACK;
    uint8_t *got = sinew_alloc(most, 1);
    uint8_t *wanted = sinew_alloc(most, 1);
    kernel(entries, &(sinew_bit_writer){got});
    write_plainly(entries->plan, entries->pose, key, &(sinew_bit_writer){wanted});
    assert_memory_equal(got, wanted, most);
    free(got);
    free(wanted);
}

static void check_kernel(sinew_entries_kernel *kernel, const sinew_rig *rig) {
    sinew_selection bones;
    sinew_compact_plan plan;
    sinew_selection_init(&bones, rig, SINEW_SPACE_LOCAL, NULL);
    sinew_compact_plan_init(&plan, &bones, (sinew_accuracy){0.01, 0.05});
    sinew_key_block *kept = sinew_alloc(2 * (size_t)plan.block_count, sizeof *kept);
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        sinew_pose key;
        sinew_pose later;
        sinew_pose_init(&key, rig);
        sinew_pose_init(&later, rig);
        move_some(&plan, &key, &seed);
        sinew_entries whole = {&plan, &key, 1, .kept = kept};
        compare(kernel, &whole, NULL);
        if (round % 2)
            memcpy(later.groups, key.groups, (size_t)rig->group_count * sizeof *key.groups);
        if (round % 10 != 0)
            move_some(&plan, &later, &seed);
        compare(kernel, &(sinew_entries){&plan, &later, 1, kept, whole.kept_count}, &key);
        sinew_pose_free(&key);
        sinew_pose_free(&later);
    }
    free(kept);
    sinew_compact_plan_free(&plan);
    sinew_selection_free(&bones);
}

TEST(the_kernels_write_the_bits_of_the_plain_reference) {
    static const char *const models[] = {"builtin:mannequin", "builtin:face", "builtin:arm"};
    test_room t = test_room_open(60);
    for (size_t i = 0; i < SINEW_COUNT(models); i++) {
        test_add_model(&t, models[i], models[i]);
        check_kernel(sinew_write_entries_baseline, test_actor(&t, models[i])->pose.rig);
#ifdef __x86_64__
        if (sinew_kernels_best() == &sinew_kernels_avx2)
            check_kernel(sinew_write_entries_avx2, test_actor(&t, models[i])->pose.rig);
#endif
    }
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_kernels_write_the_bits_of_the_plain_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
