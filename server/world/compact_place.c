#include "server/world/compact_place.h"

#include "server/world/compact_kernels.h"

/* Up to this many metres from an actor's origin, the two errors together are within SINEW_PLACEMENT_SHARE. */
static const double served_reach = 32;

sinew_place_steps sinew_place_steps_for(sinew_accuracy accuracy) {
    return (sinew_place_steps){accuracy.distance / 16,
                               fmin(accuracy.distance / (64 * served_reach), accuracy.angle / 32)};
}

bool sinew_place_steps_serve(double reach) {
    return reach <= served_reach;
}

static bool all_equal(const double *a, const double *b, int count) {
    for (int i = 0; i < count; i++) {
        if (a[i] != b[i])
            return false;
    }
    return true;
}

/* Returns false, and writes nothing, if the change is too many steps. */
static bool put_steps(sinew_bit_writer *out, sinew_vec change, double step) {
    double steps[3];
    int32_t counts[3];
    sinew_vec_store(sinew_vec_scale(change, 1 / step), steps);
    for (int i = 0; i < 3; i++) {
        if (!(fabs(steps[i]) < SINEW_COMPACT_MOST_COUNT))
            return false;
        counts[i] = (int32_t)(steps[i] + copysign(0.5, steps[i]));
    }
    sinew_bits_put(out, SINEW_COMPACT_STEPPED, 2);
    sinew_compact_put_triple(out, counts);
    return true;
}

static void put_exact(sinew_bit_writer *out, const double *values, size_t count) {
    sinew_bits_put(out, SINEW_COMPACT_EXACT, 2);
    sinew_bits_put_words(out, values, count * sizeof *values);
}

void sinew_compact_put_position(sinew_bit_writer *out, const double base[3], const double position[3], double step) {
    if (all_equal(base, position, 3))
        sinew_bits_put(out, SINEW_COMPACT_SAME, 2);
    else if (step == 0 || !put_steps(out, sinew_vec_sub(sinew_vec_of(position), sinew_vec_of(base)), step))
        put_exact(out, position, 3);
}

void sinew_compact_put_rotation(sinew_bit_writer *out, const double base[4], const double rotation[4], double step) {
    static const double none[4] = {0};
    if (all_equal(base, rotation, 4)) {
        sinew_bits_put(out, SINEW_COMPACT_SAME, 2);
        return;
    }
    double turn[4];
    sinew_quat_store(sinew_quat_mul(sinew_quat_undo(sinew_quat_of(base)), sinew_quat_of(rotation)), turn);
    sinew_vec parameters = sinew_vec_scale(sinew_vec_of(turn), 1 / (turn[3] + copysign(1, turn[3])));
    if (step == 0 || all_equal(turn, none, 4) || !put_steps(out, parameters, step))
        put_exact(out, rotation, 4);
}
