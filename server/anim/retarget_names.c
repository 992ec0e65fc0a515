/* Links two rigs by the names of their bones, whose axes are taken to agree. */
#include <ctype.h>
#include <string.h>

#include "server/anim/retarget_plan.h"
#include "server/base/sort.h"

/* Of a bone's length. Exports of one skeleton differ by rounding, and by what is keyed. */
static const double length_slack = 0.05;

/* Without case, separators, or a namespace such as "mixamorig:", as exporters change all three. */
static const char *loose_name(sinew_arena *arena, const char *name) {
    for (const char *at = name; *at; at++) {
        if ((*at == ':' || *at == '|') && at[1])
            name = at + 1;
    }
    char *loose = sinew_arena_alloc(arena, strlen(name) + 1, 1);
    for (size_t length = 0; *name; name++) {
        if (!strchr(" _.-", *name))
            loose[length++] = (char)tolower((unsigned char)*name);
    }
    return loose;
}

int *sinew_retarget_pair_names(sinew_retarget *r) {
    const sinew_rig *from = r->from.rig;
    const sinew_rig *to = r->to.rig;
    sinew_arena scratch = {0};
    sinew_map unpaired = {0}; /* by loose name, to the first such bone of `from` */
    for (int bone = from->bone_count - 1; bone >= 0; bone--) {
        if (sinew_rig_find_bone(to, from->bones[bone].name) < 0)
            sinew_map_put(&unpaired, loose_name(&scratch, from->bones[bone].name), (void *)&from->bones[bone]);
    }
    int *pairs = sinew_arena_alloc(&r->arena, (size_t)to->bone_count, sizeof *pairs);
    for (int bone = 0; bone < to->bone_count; bone++) {
        pairs[bone] = sinew_rig_find_bone(from, to->bones[bone].name);
        const char *loose = pairs[bone] < 0 ? loose_name(&scratch, to->bones[bone].name) : NULL;
        const sinew_bone *like = loose ? sinew_map_get(&unpaired, loose) : NULL;
        if (!like)
            continue;
        pairs[bone] = (int)(like - from->bones);
        sinew_map_remove(&unpaired, loose);
    }
    sinew_map_free(&unpaired);
    sinew_arena_free(&scratch);
    return pairs;
}

static bool has_paired_parent(const sinew_retarget *r, const int *pairs, int bone) {
    int parent = r->to.rig->bones[bone].parent;
    return pairs[bone] >= 0 && parent >= 0 && pairs[parent] >= 0 &&
           pairs[parent] == r->from.rig->bones[pairs[bone]].parent;
}

/* From its parent at rest, along the parent's axes and in model space's units. */
static sinew_vec offset_of(const sinew_rig *rig, const sinew_bone_frame *frames, int bone) {
    sinew_vec scale = sinew_frame_of(frames, rig->bones[bone].parent).scale;
    return sinew_vec_times(scale, sinew_vec_of_floats(sinew_rig_rest(rig, bone).translation));
}

static bool offsets_agree(const sinew_retarget *r, int from, int to, double size) {
    sinew_vec own = offset_of(r->to.rig, r->to_frames, to);
    sinew_vec other = sinew_vec_scale(offset_of(r->from.rig, r->from_frames, from), size);
    return sinew_vec_distance(own, other) <= length_slack * sinew_vec_length(own);
}

/* The median, as a root's or a prop's offset is no length of the body. */
static double find_size(const sinew_retarget *r, const int *pairs) {
    sinew_arena scratch = {0};
    double *ratios = sinew_arena_alloc(&scratch, (size_t)r->to.rig->bone_count, sizeof *ratios);
    size_t count = 0;
    for (int bone = 0; bone < r->to.rig->bone_count; bone++) {
        if (!has_paired_parent(r, pairs, bone))
            continue;
        double ratio = sinew_vec_length(offset_of(r->to.rig, r->to_frames, bone)) /
                       sinew_vec_length(offset_of(r->from.rig, r->from_frames, pairs[bone]));
        if (ratio > 1e-6 && ratio < 1e6)
            ratios[count++] = ratio;
    }
    sinew_sort_doubles(ratios, count);
    double median = count > 0 ? ratios[count / 2] : 1;
    sinew_arena_free(&scratch);
    return fabs(median - 1) < 1e-4 ? 1 : median;
}

bool sinew_retarget_is_one_skeleton(const sinew_retarget *r, const int *pairs) {
    const sinew_rig *to = r->to.rig;
    double size = find_size(r, pairs);
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        int bone = to->roles[part];
        if (!sinew_body_part_is_required(part))
            continue;
        if (pairs[bone] != r->from.rig->roles[part])
            return false;
        if (part != SINEW_HIPS && !(has_paired_parent(r, pairs, bone) && offsets_agree(r, pairs[bone], bone, size)))
            return false;
    }
    return true;
}

static bool most_offsets_agree(const sinew_retarget *r, const int *pairs) {
    int votes = 0;
    for (int bone = 0; bone < r->to.rig->bone_count; bone++) {
        if (has_paired_parent(r, pairs, bone))
            votes += offsets_agree(r, pairs[bone], bone, r->size) ? 1 : -3;
    }
    return votes >= 0;
}

static double ratio_or_one(double to, double from) {
    double ratio = to / from;
    return fabs(ratio) > 1e-9 && fabs(ratio) < 1e9 ? ratio : 1;
}

/* A skeleton of other proportions keeps its own, and takes only how far a bone slides from rest. */
static void link_local(const sinew_retarget *r, int bone, bool same_proportions, sinew_bone_link *link) {
    int from = link->lead.bone;
    sinew_transform own = sinew_rig_rest(r->to.rig, bone);
    sinew_transform other = sinew_rig_rest(r->from.rig, from);
    link->kind = SINEW_LINK_LOCAL;
    link->stretch = r->size * ratio_or_one(sinew_vec_length(r->from_frames[r->from.rig->bones[from].parent].scale),
                                           sinew_vec_length(r->to_frames[r->to.rig->bones[bone].parent].scale));
    if (!same_proportions)
        link->shift = sinew_vec_step(sinew_vec_of_floats(own.translation), sinew_vec_of_floats(other.translation),
                                     -link->stretch);
}

bool sinew_retarget_link_names(sinew_retarget *r, const int *pairs, sinew_error *err) {
    r->turn = SINEW_NO_TURN;
    r->size = find_size(r, pairs);
    bool same_proportions = most_offsets_agree(r, pairs);
    bool any = false;
    for (int bone = 0; bone < r->to.rig->bone_count; bone++) {
        if (pairs[bone] < 0)
            continue;
        any = true;
        sinew_transform own = sinew_rig_rest(r->to.rig, bone);
        sinew_transform other = sinew_rig_rest(r->from.rig, pairs[bone]);
        sinew_bone_link *link = &r->links[bone];
        *link = (sinew_bone_link){SINEW_LINK_PLACED, {pairs[bone], SINEW_NO_TURN}, .aim = -1, .stretch = r->size};
        link->scale =
            (sinew_vec){ratio_or_one(own.scale[0], other.scale[0]), ratio_or_one(own.scale[1], other.scale[1]),
                        ratio_or_one(own.scale[2], other.scale[2])};
        if (has_paired_parent(r, pairs, bone))
            link_local(r, bone, same_proportions, link);
    }
    for (int i = 0; i < r->to.rig->morph_count; i++)
        any = any || r->morph_leads[i] >= 0;
    return any || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the rigs have no bone of the same name");
}
