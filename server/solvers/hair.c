#include "server/solvers/hair.h"

#include <string.h>

#include "server/solvers/hair_step.h"
#include "server/solvers/pace.h"

/* The state starts with this. Then come the incoming pose at the last step, group by group, and each tuft's tails and
 * center. Only the lanes that are in use are kept. */
typedef struct memory {
    double is_seated;
    double ahead;            /* steps from the last step to the last tick; below 1 */
    sinew_placement stepped; /* at the last step */
    sinew_placement shown;   /* in the last tick */
} memory;

enum {
    MEMORY_SIZE = sizeof(memory) / sizeof(double),
    LOCAL_ROWS = sizeof(sinew_group) / sizeof(float[SINEW_LANES]),
    TAIL_ROWS = sizeof(sinew_tails) / sizeof(float[SINEW_LANES]),
    CENTER_SIZE = sizeof(sinew_affine) / sizeof(float),
};

/* A tick works on a copy of the state, which it keeps only if all is finite. */
typedef struct tick {
    const sinew_hair *hair;
    const double *state;
    memory now;
    sinew_group *incoming;
    sinew_group *between;       /* the pose at a moment between ticks */
    const sinew_group *stepped; /* the pose at the last step: one of those two, or NULL while only the state has it */
    sinew_hair_moment moment;
    sinew_hair_swing swing;
    sinew_hair_swing tried;
    sinew_group *foreseen;
} tick;

/* Of a step. Sums of ticks miss a whole number by rounding. */
static const double slack = 1e-6;

static int locals_size(const sinew_hair *hair) {
    int slots = 0;
    for (int i = 0; i < hair->group_count; i++)
        slots += hair->groups[i].count;
    return LOCAL_ROWS * slots;
}

static int tails_size(const sinew_hair *hair, int tuft) {
    return TAIL_ROWS * hair->groups[sinew_hair_first_tuft(hair) + tuft].count;
}

static int center_size(const sinew_hair *hair, int tuft) {
    return hair->tufts[tuft].center >= 0 ? CENTER_SIZE : 0;
}

int sinew_hair_state_size(const sinew_hair *hair) {
    int size = MEMORY_SIZE + locals_size(hair);
    for (int i = 0; i < hair->tuft_count; i++)
        size += tails_size(hair, i) + center_size(hair, i);
    return size;
}

void sinew_hair_start(double *state, const sinew_placement *placement) {
    memory *now = (memory *)state;
    now->stepped = now->shown = *placement;
}

static void carry_placement(const sinew_placement *from, const sinew_placement *to, sinew_placement *placement) {
    sinew_vec_store(sinew_carry_point(from, to, sinew_vec_of(placement->position)), placement->position);
    sinew_placement_rotation_in(from, placement->rotation, placement->rotation);
    sinew_placement_rotation_out(to, placement->rotation, placement->rotation);
    sinew_rotation_normalise(placement->rotation);
    placement->scale *= to->scale / from->scale;
}

static void carry(memory *now, const sinew_placement *from, const sinew_placement *to) {
    carry_placement(from, to, &now->stepped);
    carry_placement(from, to, &now->shown);
}

void sinew_hair_carry(double *state, const sinew_placement *from, const sinew_placement *to) {
    carry((memory *)state, from, to);
}

static void make_room(tick *t, const sinew_hair *hair, sinew_workspace space) {
    t->hair = hair;
    t->incoming = sinew_workspace_take(&space, 3 * hair->group_count, sizeof(sinew_group));
    t->between = t->incoming + hair->group_count;
    t->foreseen = t->between + hair->group_count;
    t->moment.models = sinew_workspace_take(&space, hair->group_count * SINEW_LANES + 1, sizeof(sinew_affine));
    t->moment.shapes = sinew_workspace_take(&space, hair->rig->avatar.collider_count, sizeof(sinew_hair_shape));
    t->swing.tails = sinew_workspace_take(&space, 2 * hair->tuft_count, sizeof(sinew_tails));
    t->tried.tails = t->swing.tails + hair->tuft_count;
    t->swing.centers = sinew_workspace_take(&space, 2 * hair->tuft_count, sizeof(sinew_affine));
    t->tried.centers = t->swing.centers + hair->tuft_count;
}

/* A slot that is not in use is zero. */
static void read_pose(tick *t, const sinew_pose *pose) {
    for (int i = 0; i < t->hair->group_count; i++) {
        const sinew_hair_group *group = &t->hair->groups[i];
        float *to = (float *)&t->incoming[i];
        if (group->count < SINEW_LANES)
            memset(to, 0, sizeof(sinew_group));
        for (int lane = 0; lane < group->count; lane++) {
            const float *from = (const float *)pose->groups + group->offsets[lane];
#pragma GCC unroll 10
            for (ptrdiff_t row = 0; row < LOCAL_ROWS; row++)
                to[row * SINEW_LANES + lane] = from[row * SINEW_LANES];
        }
    }
}

static void read_tails(tick *t) {
    const sinew_hair *hair = t->hair;
    const double *from = t->state + MEMORY_SIZE + locals_size(hair);
    for (int i = 0; i < hair->tuft_count; i++) {
        hair->kernels->unpack(from, TAIL_ROWS, tails_size(hair, i) / TAIL_ROWS, (float *)&t->swing.tails[i]);
        from += tails_size(hair, i);
        for (int cell = 0; cell < center_size(hair, i); cell++)
            t->swing.centers[i].rows[cell / 4][cell % 4] = (float)*from++;
    }
}

static const sinew_group *stepped_pose(tick *t) {
    const double *from = t->state + MEMORY_SIZE;
    for (int i = 0; !t->stepped && i < t->hair->group_count; i++) {
        t->hair->kernels->unpack(from, LOCAL_ROWS, t->hair->groups[i].count, (float *)&t->between[i]);
        from += (ptrdiff_t)LOCAL_ROWS * t->hair->groups[i].count;
    }
    return t->stepped ? t->stepped : t->between;
}

static void write_state(const tick *t, double *state) {
    const sinew_hair *hair = t->hair;
    memcpy(state, &t->now, sizeof t->now);
    state += MEMORY_SIZE;
    for (int i = 0; i < hair->group_count; i++) {
        if (t->stepped)
            hair->kernels->pack((const float *)&t->stepped[i], LOCAL_ROWS, hair->groups[i].count, state);
        state += (ptrdiff_t)LOCAL_ROWS * hair->groups[i].count;
    }
    for (int i = 0; i < hair->tuft_count; i++) {
        hair->kernels->pack((const float *)&t->swing.tails[i], TAIL_ROWS, tails_size(hair, i) / TAIL_ROWS, state);
        state += tails_size(hair, i);
        for (int cell = 0; cell < center_size(hair, i); cell++)
            *state++ = t->swing.centers[i].rows[cell / 4][cell % 4];
    }
}

/* Past 1 it foresees, but not a scale, as that could pass 0. */
static sinew_transform local_between(sinew_transform from, sinew_transform to, double share) {
    sinew_vec_store_floats(
        sinew_vec_lerp(sinew_vec_of_floats(from.translation), sinew_vec_of_floats(to.translation), share),
        to.translation);
    sinew_vec_store_floats(
        sinew_vec_lerp(sinew_vec_of_floats(from.scale), sinew_vec_of_floats(to.scale), fmin(share, 1)), to.scale);
    if (!glm_vec4_eqv(from.rotation, to.rotation)) {
        sinew_quat rotation =
            sinew_quat_slerp(sinew_quat_of_floats(from.rotation), sinew_quat_of_floats(to.rotation), share);
        sinew_quat_store_floats(rotation, to.rotation);
    }
    return to;
}

static sinew_placement placement_between(const sinew_placement *from, const sinew_placement *to, double share) {
    sinew_placement between = {.scale = from->scale + (to->scale - from->scale) * fmin(share, 1)};
    sinew_quat rotation = sinew_quat_slerp(sinew_quat_of(from->rotation), sinew_quat_of(to->rotation), share);
    sinew_vec_store(sinew_vec_lerp(sinew_vec_of(from->position), sinew_vec_of(to->position), share), between.position);
    sinew_quat_store(sinew_quat_unit(rotation), between.rotation);
    return between;
}

/* Sets the moment a `share` of the way from the last step to this tick. `spare` gets its pose, if that is a new one. */
static void go_to(tick *t, const sinew_placement *placement, double share, sinew_group *spare) {
    t->moment.placement = share == 1 ? *placement : placement_between(&t->swing.placement, placement, share);
    t->moment.locals = share == 1 ? t->incoming : spare;
    if (share == 1)
        return;
    const sinew_group *from = stepped_pose(t);
    for (int i = 0; i < t->hair->group_count; i++) {
        sinew_group between = t->incoming[i];
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): equal bits only save work */
        int count = memcmp(&from[i], &between, sizeof between) == 0 ? 0 : t->hair->groups[i].count;
        for (int lane = 0; lane < count; lane++) {
            sinew_transform local =
                local_between(sinew_lane_get(&from[i], lane), sinew_lane_get(&between, lane), share);
            sinew_lane_set(&between, lane, &local);
        }
        spare[i] = between;
    }
}

static void advance(tick *t, const sinew_placement *placement, double dt) {
    double ahead = sinew_clamp(t->now.ahead, 0, 1) + dt * SINEW_HAIR_RATE;
    int steps = (int)(ahead + slack);
    for (int step = 0; step < steps; step++) {
        double left = ahead - step;
        go_to(t, placement, left < 1 + slack ? 1 : 1 / left, t->between);
        sinew_hair_step(t->hair, &t->moment, &t->swing, &t->swing);
        t->stepped = t->moment.locals;
    }
    t->now.stepped = t->swing.placement;
    t->now.ahead = ahead = ahead - steps < slack ? 0 : ahead - steps;
    if (ahead > 0) {
        go_to(t, placement, 1 / ahead, t->foreseen);
        sinew_hair_step(t->hair, &t->moment, &t->swing, &t->tried);
    }
    for (int i = 0; i < t->hair->tuft_count; i++) {
        sinew_tails *tails = &t->swing.tails[i];
        if (ahead > 0)
            t->hair->kernels->foresee(tails, &t->tried.tails[i], (float)ahead);
        else
            memcpy(tails->shown, tails->turn, sizeof tails->shown);
    }
}

static bool is_same_place(const sinew_placement *a, const sinew_placement *b) {
    bool same = a->scale == b->scale && sinew_distance(a->position, b->position) == 0;
    for (int i = 0; i < 4; i++)
        same = same && a->rotation[i] == b->rotation[i];
    return same;
}

static bool is_finite(const tick *t) {
    bool finite = true;
    for (int i = 0; i < t->hair->tuft_count; i++) {
        finite = finite && t->hair->kernels->is_finite(&t->swing.tails[i]);
        for (int cell = 0; cell < center_size(t->hair, i); cell++)
            finite = finite && isfinite(t->swing.centers[i].rows[cell / 4][cell % 4]);
    }
    return finite;
}

/* Leaves the answer in the tufts of `incoming`. False, with the state as it was, if it is not finite. */
static bool run(tick *t, double *state, const sinew_pose *pose, const sinew_placement *placement, double dt) {
    t->state = state;
    t->stepped = NULL;
    memcpy(&t->now, state, sizeof t->now);
    t->swing.placement = t->now.stepped;
    read_pose(t, pose);
    if (t->now.is_seated != 0) {
        read_tails(t);
    } else {
        t->moment.placement = t->now.stepped;
        t->moment.locals = t->stepped = t->incoming;
        sinew_hair_seat(t->hair, &t->moment, &t->swing);
        t->now.is_seated = 1;
    }
    /* A move that takes no time adds no swing. */
    sinew_placement last = t->now.shown;
    if (dt > 0)
        advance(t, placement, dt);
    else if (!is_same_place(&last, placement))
        carry(&t->now, &last, placement);
    t->now.shown = *placement;
    if (!is_finite(t))
        return false;

    write_state(t, state);
    for (int i = 0; i < t->hair->tuft_count; i++)
        t->hair->kernels->turn(&t->incoming[sinew_hair_first_tuft(t->hair) + i], t->swing.tails[i].shown);
    return true;
}

void sinew_hair_solve(const sinew_hair *hair, double *state, const sinew_solve *with) {
    tick t;
    make_room(&t, hair, with->editor->workspace);
    if (!run(&t, state, with->editor->pose, with->placement, with->dt)) {
        ((memory *)state)->ahead = NAN; /* so that its caller starts it again */
        return;
    }
    for (int i = sinew_hair_first_tuft(hair); i < hair->group_count; i++) {
        for (int lane = 0; lane < hair->groups[i].count; lane++) {
            sinew_transform local = sinew_lane_get(&t.incoming[i], lane);
            if (hair->groups[i].joints & 1U << lane)
                sinew_editor_write(with->editor, hair->groups[i].bones[lane], &local);
        }
    }
}

static void write_pose(const tick *t, sinew_pose *pose) {
    for (int i = sinew_hair_first_tuft(t->hair); i < t->hair->group_count; i++) {
        const sinew_hair_group *group = &t->hair->groups[i];
        for (unsigned left = group->joints; left != 0; left &= left - 1) {
            int lane = __builtin_ctz(left);
            float *to = (float *)pose->groups + group->offsets[lane] + offsetof(sinew_group, rotation) / sizeof(float);
#pragma GCC unroll 4
            for (ptrdiff_t part = 0; part < 4; part++)
                to[part * SINEW_LANES] = t->incoming[i].rotation[part][lane];
        }
    }
    pose->edited = true;
    pose->still_moved |= t->hair->moves_still_bones;
}

/* The lanes are each actor's joints, so a batch only spares the editor's book-keeping. */
unsigned sinew_hair_solve_many(const sinew_hair *hair, const sinew_batch *batch) {
    tick t;
    make_room(&t, hair, batch->workspace);
    unsigned solved = 0;
    for (int i = 0; i < batch->count; i++) {
        const sinew_member *actor = &batch->members[i];
        if (!run(&t, actor->state, actor->pose, actor->placement, batch->dt))
            continue;
        write_pose(&t, actor->pose);
        solved |= 1U << i;
    }
    return solved;
}
