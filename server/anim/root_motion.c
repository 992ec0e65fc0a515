#include "server/anim/root_motion.h"

#include "server/anim/clock.h"

static bool keys_vary(const sinew_track *track, int width, int lane) {
    if (!track->timeline)
        return false;
    ptrdiff_t block = (ptrdiff_t)width * SINEW_LANES;
    ptrdiff_t blocks_per_key = track->interpolation == SINEW_CUBIC ? 3 : 1;
    const float *first = track->keys + blocks_per_key / 2 * block + lane;
    for (int key = 1; key < track->timeline->count; key++) {
        const float *value = first + key * blocks_per_key * block;
        for (ptrdiff_t part = 0; part < block; part += SINEW_LANES) {
            /* Exporters leave rounding noise in bones that stand still. */
            if (fabsf(value[part] - first[part]) > 1e-4F)
                return true;
        }
    }
    return false;
}

static bool bone_varies(const sinew_rig *rig, int bone) {
    int lane = rig->bones[bone].lane;
    for (int i = 0; i < rig->block_count; i++) {
        sinew_block block = rig->blocks[i];
        if (sinew_block_group(block) != lane / SINEW_LANES || sinew_block_is_scale(block))
            continue;
        for (int clip = 0; clip < rig->clip_count; clip++) {
            for (const sinew_track *track = &rig->clips[clip].tracks[i]; track; track = track->next) {
                if (keys_vary(track, block.rotation ? 4 : 3, lane % SINEW_LANES))
                    return true;
            }
        }
    }
    return false;
}

int sinew_rig_find_root(const sinew_rig *rig) {
    int root = -1;
    for (int lane = rig->still_count; lane < rig->bone_count; lane++) {
        int bone = rig->lanes[lane].bone;
        bool larger = root < 0 || rig->bones[bone].family_size > rig->bones[root].family_size;
        if (larger && bone_varies(rig, bone))
            root = bone;
    }
    return root;
}

/* `second` is given where `first` ends. */
static sinew_travel chain(sinew_travel first, sinew_travel second) {
    double cosine = cos(first.turn);
    double sine = sin(first.turn);
    return (sinew_travel){first.x + cosine * second.x + sine * second.z, first.z - sine * second.x + cosine * second.z,
                          first.turn + second.turn};
}

static sinew_travel reverse(sinew_travel travel) {
    return chain((sinew_travel){.turn = -travel.turn}, (sinew_travel){-travel.x, -travel.z, 0});
}

/* `times` is a whole number of any size or sign. */
static sinew_travel repeat(sinew_travel travel, double times) {
    sinew_travel sum = {0};
    sinew_travel doubled = times < 0 ? reverse(travel) : travel;
    for (uint64_t left = (uint64_t)fmin(fabs(times), 1e15); left > 0; left /= 2) {
        if (left % 2 == 1)
            sum = chain(sum, doubled);
        doubled = chain(doubled, doubled);
    }
    return sum;
}

/* How far the bone is from its first frame, over the ground of model space. */
static void find_shift(const sinew_root_track *track, const sinew_transform *local, vec3 shift) {
    vec3 moved;
    glm_vec3_sub((float *)local->translation, (float *)track->first.translation, moved);
    glm_mat3_mulv((vec3 *)track->to_model, moved, shift);
    shift[1] = 0;
}

/* The twist about the vertical, of the turn since the first frame. */
static double find_turn(const sinew_root_track *track, const sinew_transform *local) {
    if (!track->turns)
        return 0;
    versor undo_first;
    versor since;
    glm_quat_conjugate((float *)track->first.rotation, undo_first);
    glm_quat_mul((float *)local->rotation, undo_first, since);
    return 2 * atan2((double)glm_vec3_dot(since, (float *)track->up), (double)since[3]);
}

static sinew_transform local_at(const sinew_root_track *track, float time) {
    if (track->retarget)
        return sinew_pose_get(sinew_retarget_sample(track->retarget, track->clip, time), track->bone);
    return sinew_clip_sample_bone(track->rig, track->clip, track->bone, time);
}

static void find_parent_at_start(const sinew_root_track *track, mat4 matrix) {
    int parent = track->rig->bones[track->bone].parent;
    if (track->retarget) {
        sinew_pose_bone_model(sinew_retarget_sample(track->retarget, track->clip, 0), parent, matrix);
        return;
    }
    sinew_pose pose;
    sinew_pose_init(&pose, track->rig);
    sinew_pose_sample(&pose, track->clip, 0, 1);
    sinew_pose_bone_model(&pose, parent, matrix);
    sinew_pose_free(&pose);
}

/* From the first frame. The turn is about the bone, which need not start at the origin. */
static sinew_travel travel_at(const sinew_root_track *track, double time) {
    sinew_transform local = local_at(track, (float)time);
    vec3 shift;
    find_shift(track, &local, shift);
    double x = track->start[0];
    double z = track->start[2];
    return chain((sinew_travel){x + shift[0], z + shift[2], find_turn(track, &local)}, (sinew_travel){-x, -z, 0});
}

bool sinew_root_track_init(sinew_root_track *track, const sinew_rig *rig, sinew_retarget *retarget, int clip, int bone,
                           bool turns) {
    double duration = (retarget ? sinew_retarget_from(retarget) : rig)->clips[clip].duration;
    *track = (sinew_root_track){rig, retarget, clip, bone, duration, turns};
    track->first = local_at(track, 0);
    mat4 parent;
    find_parent_at_start(track, parent);
    if (!sinew_invert_axes(parent, track->to_parent))
        return false;

    glm_mat4_pick3(parent, track->to_model);
    glm_mat4_mulv3(parent, track->first.translation, 1, track->start);
    /* A mirror reverses the sense of a turn. */
    glm_vec3_scale(track->to_parent[1], glm_mat3_det(track->to_model) < 0 ? -1 : 1, track->up);
    sinew_normalise(track->up);
    track->whole = travel_at(track, duration);
    return true;
}

sinew_transform sinew_root_track_in_place(const sinew_root_track *track, float time) {
    sinew_transform local = local_at(track, time);
    vec3 shift;
    vec3 in_parent;
    find_shift(track, &local, shift);
    glm_mat3_mulv((vec3 *)track->to_parent, shift, in_parent);
    glm_vec3_sub(local.translation, in_parent, local.translation);

    versor turn_back;
    glm_quatv(turn_back, (float)-find_turn(track, &local), (float *)track->up);
    sinew_transform_turn(&local, turn_back);
    return local;
}

sinew_travel sinew_root_track_travel(const sinew_root_track *track, double from, double to, bool loop) {
    double duration = track->duration;
    double first = sinew_time_in_clip(from, duration, loop);
    double last = sinew_time_in_clip(to, duration, loop);
    double laps = loop && duration > 0 ? round(((to - last) - (from - first)) / duration) : 0;
    if (first == last && laps == 0)
        return (sinew_travel){0};
    sinew_travel back_to_start = reverse(travel_at(track, first));
    sinew_travel travel = chain(chain(back_to_start, repeat(track->whole, laps)), travel_at(track, last));
    travel.turn = remainder(travel.turn, 2 * M_PI);
    return travel;
}
