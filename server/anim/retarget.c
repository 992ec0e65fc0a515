/* Chooses how two rigs are matched, and reports on it. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/anim/rest_space.h"
#include "server/anim/retarget_plan.h"
#include "server/anim/root_motion.h"

const char *const sinew_match_names[] = {"auto", "role", "name", NULL};

static bool check_humanoid(const sinew_rig *rig, const char *which, sinew_error *err) {
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (rig->roles[part] < 0 && sinew_body_part_is_required(part))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "%s is no humanoid, as no bone is its %s", which,
                              sinew_body_part_names[part]);
    }
    return true;
}

static bool check_humanoids(const sinew_retarget *r, sinew_error *err) {
    return check_humanoid(r->from.rig, "the clips' rig", err) &&
           check_humanoid(r->to.rig, "the rig that plays them", err);
}

static void pair_morphs(sinew_retarget *r) {
    const sinew_rig *to = r->to.rig;
    r->morph_leads = sinew_arena_alloc(&r->arena, (size_t)to->morph_count, sizeof *r->morph_leads);
    for (int i = 0; i < to->morph_count; i++) {
        int lead = sinew_rig_find_morph(r->from.rig, to->morphs[i].name);
        r->morph_leads[i] = lead < 0 && to->morphs[i].leader >= 0 ? r->morph_leads[to->morphs[i].leader] : lead;
    }
}

static bool *flags_for(sinew_retarget *r, int count) {
    return sinew_arena_alloc(&r->arena, (size_t)count, sizeof(bool));
}

/* Adds what is above the flagged bones, and lists them all. */
static int *with_ancestors(sinew_retarget *r, const sinew_rig *rig, bool *flags, int *count) {
    for (int bone = rig->bone_count - 1; bone >= 0; bone--) {
        if (flags[bone] && rig->bones[bone].parent >= 0)
            flags[rig->bones[bone].parent] = true;
    }
    int *order = sinew_arena_alloc(&r->arena, (size_t)rig->bone_count, sizeof *order);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (flags[bone])
            order[(*count)++] = bone;
    }
    return order;
}

/* `used` has the ancestors too, as their motion comes along. */
static void list_unused(sinew_retarget *r, const sinew_rig *rig, const bool *used, sinew_list *names) {
    bool *holds_mesh = flags_for(r, rig->bone_count);
    for (int i = 0; i < rig->part_count; i++)
        holds_mesh[rig->parts[i].bone] = true;
    for (int i = 0; i < rig->morph_count; i++) {
        if (rig->morphs[i].bone >= 0)
            holds_mesh[rig->morphs[i].bone] = true;
    }
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (!used[bone] && !holds_mesh[bone] &&
            (r->report.match == SINEW_MATCH_NAME || sinew_rest_is_of_body(rig, bone)))
            sinew_list_add(names, (void *)rig->bones[bone].name);
    }
}

static void list_unused_morphs(sinew_retarget *r) {
    const sinew_rig *from = r->from.rig;
    bool *used = flags_for(r, from->morph_count);
    for (int i = 0; i < r->to.rig->morph_count; i++) {
        if (r->morph_leads[i] >= 0)
            used[r->morph_leads[i]] = true;
    }
    for (int i = 0; i < from->morph_count; i++) {
        if (!used[i] && from->morphs[i].leader < 0)
            sinew_list_add(&r->report.unmatched, (void *)from->morphs[i].name);
    }
}

static void sum_up(sinew_retarget *r) {
    bool *leads = flags_for(r, r->from.rig->bone_count);
    bool *follows = flags_for(r, r->to.rig->bone_count);
    for (int bone = 0; bone < r->to.rig->bone_count; bone++) {
        const sinew_bone_link *link = &r->links[bone];
        if (link->kind == SINEW_LINK_NONE)
            continue;
        r->report.matched++;
        follows[bone] = true;
        leads[link->lead.bone] = true;
        if (link->share > 0)
            leads[link->next.bone] = true;
    }
    /* Toes tell the height of a sole, even if the other rig has none. */
    for (int side = 0; side < 2 && r->report.match == SINEW_MATCH_ROLE; side++) {
        int toes = sinew_body_part_on(SINEW_LEFT_TOES, side);
        if (r->from.rig->roles[toes] >= 0)
            leads[r->from.rig->roles[toes]] = true;
        if (r->to.rig->roles[toes] >= 0)
            follows[r->to.rig->roles[toes]] = true;
    }
    r->from_order = with_ancestors(r, r->from.rig, leads, &r->from_count);
    r->to_order = with_ancestors(r, r->to.rig, follows, &r->to_count);
    list_unused(r, r->from.rig, leads, &r->report.unmatched);
    list_unused(r, r->to.rig, follows, &r->report.unmoved);
    list_unused_morphs(r);
}

/* Any two files may share a name such as "Armature" or "root". */
static bool is_worth_playing(const sinew_retarget *r) {
    int linked = 0;
    for (int bone = 0; bone < r->to.rig->bone_count; bone++)
        linked += r->links[bone].kind != SINEW_LINK_NONE;
    bool morphs = false;
    for (int i = 0; i < r->to.rig->morph_count; i++)
        morphs = morphs || r->morph_leads[i] >= 0;
    int fewest = r->from.rig->bone_count < r->to.rig->bone_count ? r->from.rig->bone_count : r->to.rig->bone_count;
    return morphs || linked * 4 >= fewest;
}

static bool match_rigs(sinew_retarget *r, sinew_match match, sinew_error *err) {
    const int *pairs = sinew_retarget_pair_names(r);
    bool humanoids = r->from.rig->humanoid && r->to.rig->humanoid;
    bool by_role = match == SINEW_MATCH_ROLE ||
                   (match == SINEW_MATCH_AUTO && humanoids && !sinew_retarget_is_one_skeleton(r, pairs));
    r->report.match = by_role ? SINEW_MATCH_ROLE : SINEW_MATCH_NAME;
    if (by_role)
        return check_humanoids(r, err) && sinew_retarget_link_roles(r, err);

    bool linked = sinew_retarget_link_names(r, pairs, err);
    if (match == SINEW_MATCH_NAME || humanoids || (linked && is_worth_playing(r)))
        return linked;
    check_humanoids(r, err);
    return sinew_fail_in(err, "the rigs have %s of the same name, and cannot be matched by role",
                         linked ? "too few bones" : "no bone");
}

static sinew_bone_frame *rest_frames(sinew_retarget *r, sinew_pose *pose, const sinew_rig *rig) {
    sinew_pose_init(pose, rig);
    sinew_bone_frame *frames = sinew_arena_alloc(&r->arena, (size_t)rig->bone_count, sizeof *frames);
    sinew_pose_frames(pose, frames);
    return frames;
}

sinew_retarget *sinew_retarget_new(const sinew_rig *from, const sinew_rig *to, sinew_match match, sinew_error *err) {
    if (from->robot || to->robot) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "a robot %s no clips", to->robot ? "plays" : "has");
        return NULL;
    }
    sinew_retarget *r = sinew_alloc(1, sizeof *r);
    r->from_frames = rest_frames(r, &r->from, from);
    r->to_frames = rest_frames(r, &r->to, to);
    r->links = sinew_arena_alloc(&r->arena, (size_t)to->bone_count, sizeof *r->links);
    pair_morphs(r);
    if (!match_rigs(r, match, err)) {
        sinew_retarget_free(r);
        return NULL;
    }
    sum_up(r);
    return r;
}

sinew_retarget *sinew_retarget_copy(sinew_retarget *r) {
    sinew_retarget *copy = sinew_alloc(1, sizeof *copy);
    *copy = *r;
    copy->share = (sinew_share){0};
    copy->arena = (sinew_arena){0};
    copy->original = r->original ? r->original : r;
    sinew_share_hold(&copy->original->share);
    copy->from_frames = rest_frames(copy, &copy->from, r->from.rig);
    copy->to_frames = rest_frames(copy, &copy->to, r->to.rig);
    return copy;
}

void sinew_retarget_free(sinew_retarget *r) {
    if (!r || !sinew_share_release(&r->share))
        return;
    sinew_pose_free(&r->from);
    sinew_pose_free(&r->to);
    if (!r->original) {
        sinew_list_free(&r->report.unmatched);
        sinew_list_free(&r->report.unmoved);
    }
    sinew_retarget_free(r->original);
    sinew_arena_free(&r->arena);
    free(r);
}

const sinew_rig *sinew_retarget_from(const sinew_retarget *r) {
    return r->from.rig;
}

const sinew_retarget_report *sinew_retarget_describe(const sinew_retarget *r) {
    return &r->report;
}

int sinew_retarget_root(const sinew_retarget *r) {
    if (r->report.match == SINEW_MATCH_ROLE)
        return r->root;
    int root = sinew_rig_find_root(r->from.rig);
    for (int bone = 0; bone < r->to.rig->bone_count && root >= 0; bone++) {
        const sinew_bone_link *link = &r->links[bone];
        if (link->kind != SINEW_LINK_NONE && sinew_rig_is_at_or_below(r->from.rig, root, link->lead.bone))
            return bone;
    }
    return -1;
}
