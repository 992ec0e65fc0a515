/* Turns a rig source into a rig: orders and names the bones and morphs, and gives each its lane. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/avatar_bake.h"
#include "server/anim/clip_bake.h"
#include "server/anim/makings.h"
#include "server/anim/mesh_bake.h"
#include "server/anim/rig.h"
#include "server/anim/rig_limits.h"
#include "server/anim/rig_roles.h"

/* What is worked out about one of the source's bones. */
typedef struct draft {
    int first_child; /* these two index the source, and are -1 for none */
    int next_sibling;
    int visit; /* -1 until the walk from the roots reaches it */
    int depth;
    bool moves;
} draft;

typedef struct builder {
    const sinew_rig_source *source;
    sinew_rig *rig;
    sinew_bone *bones; /* these two are the rig's, while they may still be written */
    sinew_morph *morphs;
    draft *drafts;  /* by source index */
    int *index_of;  /* from source index to bone index */
    int *source_of; /* and back */
    sinew_arena scratch;
} builder;

/* Returns the first root. */
static int link_children(builder *b) {
    int first_root = -1;
    for (int i = 0; i < b->source->bone_count; i++)
        b->drafts[i] = (draft){.first_child = -1, .visit = -1};
    for (int i = b->source->bone_count - 1; i >= 0; i--) {
        int parent = b->source->bones[i].parent;
        int *first = parent < 0 ? &first_root : &b->drafts[parent].first_child;
        b->drafts[i].next_sibling = *first;
        *first = i;
    }
    return first_root;
}

static void walk_depth_first(builder *b) {
    const sinew_bone_source *bones = b->source->bones;
    int visits = 0;
    int at = link_children(b);
    while (at >= 0) {
        b->drafts[at].visit = visits++;
        b->drafts[at].depth = bones[at].parent < 0 ? 0 : b->drafts[bones[at].parent].depth + 1;
        int next = b->drafts[at].first_child;
        for (; next < 0 && at >= 0; at = bones[at].parent)
            next = b->drafts[at].next_sibling;
        at = next;
    }
}

static bool order_bones(builder *b, sinew_error *err) {
    const sinew_rig_source *source = b->source;
    walk_depth_first(b);
    bool parents_first = true;
    for (int i = 0; i < source->bone_count; i++) {
        parents_first = parents_first && source->bones[i].parent < i;
        if (b->drafts[i].visit >= 0)
            continue;
        /* No root is above it, so enough steps up end on the loop itself. */
        int looped = i;
        for (int steps = 0; steps < source->bone_count; steps++)
            looped = source->bones[looped].parent;
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "bone \"%s\" is its own ancestor: the parents form a cycle",
                          source->bones[looped].name);
    }

    for (int i = 0; i < source->bone_count; i++) {
        b->index_of[i] = parents_first ? i : b->drafts[i].visit;
        b->source_of[b->index_of[i]] = i;
    }
    for (int bone = source->bone_count - 1; bone >= 0; bone--) {
        const sinew_bone_source *from = &source->bones[b->source_of[bone]];
        sinew_bone *to = &b->bones[bone];
        to->parent = from->parent < 0 ? -1 : b->index_of[from->parent];
        to->node = from->node;
        memcpy(to->end, from->end, sizeof to->end);
        to->visit = b->drafts[b->source_of[bone]].visit;
        to->family_size++;
        if (to->parent >= 0)
            b->bones[to->parent].family_size += to->family_size;
    }
    return true;
}

/* Replaces each name by a copy in the rig. Repeats become "name_2", "name_3" and so on, but never take a name that the
 * file itself uses. */
static void make_names_unique(builder *b, const char **names, int count) {
    int *last_suffixes = sinew_arena_alloc(&b->scratch, (size_t)count, sizeof *last_suffixes);
    sinew_map taken = {0}; /* to the last suffix of the first with that name */
    for (int i = count - 1; i >= 0; i--) {
        last_suffixes[i] = 1;
        sinew_map_put(&taken, names[i], &last_suffixes[i]);
    }
    for (int i = 0; i < count; i++) {
        int *suffix = sinew_map_get(&taken, names[i]);
        const char *name = names[i];
        while (sinew_map_get(&taken, name) != &last_suffixes[i]) {
            name = sinew_arena_printf(&b->scratch, "%s_%d", names[i], ++*suffix);
            if (!sinew_map_get(&taken, name))
                sinew_map_put(&taken, name, &last_suffixes[i]);
        }
        names[i] = sinew_arena_printf(&b->rig->arena, "%s", name);
    }
    sinew_map_free(&taken);
}

static void name_bones(builder *b) {
    int count = b->source->bone_count;
    const char **names = sinew_arena_alloc(&b->scratch, (size_t)count, sizeof *names);
    for (int i = 0; i < count; i++)
        names[i] = b->source->bones[i].name;
    make_names_unique(b, names, count);
    for (int i = 0; i < count; i++) {
        b->bones[b->index_of[i]].name = names[i];
        sinew_map_put(&b->rig->bone_names, names[i], &b->bones[b->index_of[i]]);
    }
}

static void name_clips(builder *b, sinew_clip *clips) {
    int count = b->source->clip_count;
    const char **names = sinew_arena_alloc(&b->scratch, (size_t)count, sizeof *names);
    for (int i = 0; i < count; i++)
        names[i] = b->source->clips[i].name;
    make_names_unique(b, names, count);
    for (int i = 0; i < count; i++) {
        clips[i].name = names[i];
        sinew_map_put(&b->rig->clip_names, names[i], &clips[i]);
    }
}

static void name_morphs(builder *b) {
    const sinew_morph_source *from = b->source->morphs;
    int count = b->source->morph_count;
    const char **names = sinew_arena_alloc(&b->scratch, (size_t)count, sizeof *names);
    for (int i = 0; i < count; i++)
        names[i] = from[i].name;
    make_names_unique(b, names, count);
    for (int i = 0; i < count; i++) {
        /* The first with a name keeps it. */
        const sinew_morph *first = sinew_map_get(&b->rig->morph_names, from[i].name);
        sinew_morph *morph = &b->morphs[i];
        morph->name = names[i];
        morph->bone = from[i].bone < 0 ? -1 : b->index_of[from[i].bone];
        morph->target = i > 0 && morph->bone >= 0 && from[i - 1].bone == from[i].bone ? morph[-1].target + 1 : 0;
        morph->leader = first && first->bone >= 0 && first->bone != morph->bone ? (int)(first - b->morphs) : -1;
        sinew_map_put(&b->rig->morph_names, names[i], morph);
    }
}

static void find_moving_bones(builder *b) {
    const sinew_rig_source *source = b->source;
    for (int clip = 0; clip < source->clip_count; clip++) {
        for (int i = 0; i < source->clips[clip].channel_count; i++) {
            const sinew_channel *channel = &source->clips[clip].channels[i];
            if (!sinew_channel_keeps_bone_at_rest(channel, source))
                b->drafts[channel->bone].moves = true;
        }
    }
    for (int bone = 0; bone < source->bone_count; bone++) {
        int i = b->source_of[bone];
        if (source->bones[i].parent >= 0 && b->drafts[source->bones[i].parent].moves)
            b->drafts[i].moves = true;
        b->rig->still_count += !b->drafts[i].moves;
    }
}

typedef struct lane_rank {
    int rank;
    int bone;
} lane_rank;

static int compare_ranks(const void *left, const void *right) {
    const lane_rank *a = left;
    const lane_rank *b = right;
    return a->rank != b->rank ? a->rank - b->rank : a->bone - b->bone;
}

/* Morphs start a group of their own, and each mesh's start a lane. Returns the count of all groups. */
static int place_morphs(builder *b) {
    int lanes = (b->rig->bone_count + SINEW_LANES - 1) / SINEW_LANES * SINEW_LANES;
    for (int i = 0; i < b->rig->morph_count; i++) {
        sinew_morph *morph = &b->morphs[i];
        morph->axis = morph->target % SINEW_MORPHS_PER_LANE;
        lanes += morph->axis == 0;
        morph->lane = lanes - 1;
    }
    return (lanes + SINEW_LANES - 1) / SINEW_LANES;
}

/* A morph of no mesh is the face's, so a mask takes it with the head. */
static int stated_head(const builder *b) {
    for (int i = 0; i < b->source->role_count; i++) {
        if (b->source->roles[i].part == SINEW_HEAD)
            return b->index_of[b->source->roles[i].bone];
    }
    return -1;
}

static void assign_lanes(builder *b) {
    sinew_rig *rig = b->rig;
    size_t count = (size_t)rig->bone_count;
    lane_rank *ranks = sinew_arena_alloc(&b->scratch, count, sizeof *ranks);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        const draft *known = &b->drafts[b->source_of[bone]];
        ranks[bone] = (lane_rank){known->depth + (known->moves ? SINEW_MAX_BONES : 0), bone};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);

    rig->group_count = place_morphs(b);
    sinew_lane *lanes = sinew_arena_alloc(&rig->arena, count, sizeof *lanes);
    sinew_group *rest = sinew_arena_alloc(&rig->arena, (size_t)rig->group_count, sizeof *rest);
    int *lane_bones = sinew_arena_alloc(&rig->arena, (size_t)rig->group_count * SINEW_LANES, sizeof *lane_bones);
    for (int lane = 0; lane < rig->bone_count; lane++) {
        int bone = ranks[lane].bone;
        lane_bones[lane] = bone;
        b->bones[bone].lane = lane;
        lanes[lane] = sinew_lane_of(bone, b->bones[bone].parent);
        sinew_lane_set(rest, lane, &b->source->bones[b->source_of[bone]].rest);
    }
    for (int lane = rig->bone_count; lane < rig->group_count * SINEW_LANES; lane++) {
        lane_bones[lane] = -1;
        sinew_lane_set(rest, lane, &SINEW_TRANSFORM_IDENTITY);
    }
    for (int i = 0; i < rig->morph_count; i++) {
        lane_bones[b->morphs[i].lane] = b->morphs[i].bone < 0 ? stated_head(b) : b->morphs[i].bone;
        sinew_morph_set(rest, &b->morphs[i], b->source->morphs[i].rest);
    }

    sinew_affine *rest_model = sinew_arena_alloc(&rig->arena, count, sizeof *rest_model);
    rig->kernels->compose(lanes, 0, rig->bone_count, rest, &SINEW_AFFINE_IDENTITY, rest_model);
    rig->lanes = lanes;
    rig->lane_bones = lane_bones;
    rig->rest = rest;
    rig->rest_model = rest_model;
}

static sinew_digest hash_source(const sinew_rig_source *source) {
    sinew_digest content = sinew_rig_source_hash(source);
    if (!source->overrides)
        return content;
    sinew_digest both[] = {content, sinew_digest_of_json(source->overrides)};
    return sinew_digest_of(both, sizeof both);
}

static void mark_sampled(builder *b) {
    const sinew_rig *rig = b->rig;
    for (int i = 0; i < rig->block_count; i++) {
        sinew_block block = rig->blocks[i];
        sinew_path path = sinew_block_is_scale(block) ? SINEW_SCALE : SINEW_TRANSLATION;
        int first = sinew_block_group(block) * SINEW_LANES;
        for (int lane = first; lane < first + SINEW_LANES && lane < rig->bone_count; lane++)
            b->bones[rig->lanes[lane].bone].sampled[block.rotation ? SINEW_ROTATION : path] = true;
    }
}

static bool build(builder *b, sinew_error *err) {
    const sinew_rig_source *source = b->source;
    sinew_rig *rig = b->rig;
    if (!order_bones(b, err))
        return false;
    name_bones(b);
    name_morphs(b);
    find_moving_bones(b);
    assign_lanes(b);
    sinew_meshes_bake(source, b->index_of, rig);

    sinew_clip *clips = sinew_arena_alloc(&rig->arena, (size_t)rig->clip_count, sizeof *clips);
    rig->clips = clips;
    name_clips(b, clips);
    if (!sinew_clips_bake(source, b->index_of, rig, clips, err))
        return false;
    mark_sampled(b);

    rig->hash = hash_source(source);
    rig->makings = sinew_makings_of(source);
    rig->robot = source->robot ? sinew_robot_retain(source->robot) : NULL;
    rig->model = source->model ? sinew_blob_retain(source->model) : NULL;
    for (size_t i = 0; i < source->warnings.count; i++)
        sinew_list_add(&rig->warnings, sinew_arena_printf(&rig->arena, "%s", (const char *)source->warnings.items[i]));
    if (!sinew_roles_assign(source, b->index_of, rig, err))
        return false;
    sinew_avatar_bake(&source->avatar, b->index_of, rig);
    return sinew_limits_assign(rig, sinew_json_get(source->overrides, "limits"), err);
}

const sinew_rig *sinew_rig_build(const sinew_rig_source *source, sinew_error *err) {
    size_t count = (size_t)source->bone_count;
    sinew_rig *rig = sinew_alloc(1, sizeof *rig);
    atomic_init(&rig->holders, 1);
    rig->kernels = sinew_kernels_best();
    rig->bone_count = source->bone_count;
    rig->clip_count = source->clip_count;
    rig->morph_count = source->morph_count;

    builder b = {.source = source, .rig = rig};
    b.bones = sinew_arena_alloc(&rig->arena, count, sizeof *b.bones);
    b.drafts = sinew_arena_alloc(&b.scratch, count, sizeof *b.drafts);
    b.index_of = sinew_arena_alloc(&b.scratch, count, sizeof *b.index_of);
    b.source_of = sinew_arena_alloc(&b.scratch, count, sizeof *b.source_of);
    b.morphs = sinew_arena_alloc(&rig->arena, (size_t)rig->morph_count, sizeof *b.morphs);
    rig->bones = b.bones;
    rig->morphs = b.morphs;

    bool built = build(&b, err);
    sinew_arena_free(&b.scratch);
    if (built)
        return rig;
    sinew_rig_release(rig);
    return NULL;
}
