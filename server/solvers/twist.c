/* Spreads a joint's roll over twist bones, so that the skin between two bones never takes more than a part of it.
 *
 * Each bone's turn from rest is split into a swing, and a twist about the limb's long axis. Twists add up along a
 * chain. The source's sum is the roll, and each twist bone is turned until its own sum is its share of that. So a twist
 * that a clip has already keyed is replaced, not doubled. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/solvers/solver.h"

typedef struct twist_bone {
    sinew_ref bone;
    double share;
} twist_bone;

/* A bone on the way down from where the limb starts to the source or a twist bone. */
typedef struct limb_link {
    int bone;
    int parent;               /* an earlier link, or -1 */
    const twist_bone *shares; /* NULL if it only has to stay where it is */
    versor undo_rest;
    vec3 axis; /* the long axis, unit length, as the bone's own rotation sees it */
} limb_link;

typedef struct twist {
    sinew_ref source;
    sinew_items bones; /* of twist_bone */
    double soften;

    limb_link *links; /* parents first; those up to `source_link` lead straight down to the source */
    int link_count;
    int source_link;
} twist;

static const sinew_param bone_params[] = {
    {SINEW_FIELD(twist_bone, bone), SINEW_BONE, SINEW_REQUIRED, "Above the source, beside it or below it."},
    {SINEW_FIELD(twist_bone, share), SINEW_NUMBER, SINEW_DEFAULTED,
     "The part of the roll that it shows, with what it inherits.", .fallback = 0.5, .max = 1},
    {0},
};
static const sinew_param bone_item = {.type = SINEW_OBJECT, .inner = bone_params, .size = sizeof(twist_bone)};

#define FIELD(name) SINEW_FIELD(twist, name)
static const sinew_param twist_params[] = {
    {FIELD(source), SINEW_BONE, SINEW_REQUIRED, "The bone that rolls, such as a hand. It stays as it is in the room."},
    {FIELD(bones), SINEW_LIST, SINEW_REQUIRED, "The twist bones.", .min = 1, .max = 64, .inner = &bone_item},
    {FIELD(soften), SINEW_NUMBER, SINEW_DEFAULTED,
     "The angle before a half turn over which the twist bones unwind, instead of jumping there.", "rad", .max = 3},
    {0},
};
#undef FIELD

static const twist_bone *find_twist_bone(const twist *params, int bone) {
    const twist_bone *all = params->bones.items;
    for (int i = 0; i < params->bones.count; i++) {
        if (all[i].bone.index == bone)
            return &all[i];
    }
    return NULL;
}

/* The nearest bone above `bone` that is the source or above it, or -1. */
static int find_fork(const sinew_rig *rig, int bone, int source) {
    int fork = rig->bones[bone].parent;
    while (fork >= 0 && !sinew_rig_is_at_or_below(rig, fork, source))
        fork = rig->bones[fork].parent;
    return fork;
}

/* Whether there are only twist bones between `bone` and `fork`. */
static bool hangs_from(const twist *params, const sinew_rig *rig, int bone, int fork) {
    int above = rig->bones[bone].parent;
    while (above > fork && find_twist_bone(params, above))
        above = rig->bones[above].parent;
    return above <= fork;
}

static bool is_below_source(const twist *params, const sinew_rig *rig, const twist_bone *item) {
    return sinew_rig_is_ancestor(rig, params->source.index, item->bone.index);
}

static bool check_bone(const twist *params, const sinew_rig *rig, const twist_bone *item, sinew_error *err) {
    int bone = item->bone.index;
    int source = params->source.index;
    int fork = find_fork(rig, bone, source);
    const char *fault = NULL;
    if (bone == source)
        fault = "is the source itself";
    else if (find_twist_bone(params, bone) != item)
        fault = "is listed twice";
    else if (!hangs_from(params, rig, bone, fork) && !hangs_from(params, rig, source, fork))
        fault = "is on another limb than the source";
    else if (is_below_source(params, rig, item) != is_below_source(params, rig, params->bones.items))
        fault = "is on the other side of the source from the first; give each segment a solver of its own";
    return !fault || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "twist bone \"%s\" %s", item->bone.name, fault);
}

/* From one bone to another at rest, in model space. False, with `line` untouched, if they are at one place. */
static bool rest_line(const sinew_rig *rig, int from, int to, vec3 line) {
    mat4 start;
    mat4 end;
    sinew_affine_to_matrix(&rig->rest_model[from], start);
    sinew_affine_to_matrix(&rig->rest_model[to], end);
    if (glm_vec3_distance(start[3], end[3]) <= 1e-5F * glm_vec3_norm(end[3]))
        return false;
    glm_vec3_sub(end[3], start[3], line);
    return true;
}

/* The segment that the twist bones lie along: the one that ends at the source, such as a forearm, or with twist bones
 * below the source, its own. */
static bool find_segment(const twist *params, const sinew_rig *rig, vec3 segment, sinew_error *err) {
    int source = params->source.index;
    glm_vec3_zero(segment);
    if (is_below_source(params, rig, params->bones.items)) {
        for (int child = source + 1; child < rig->bone_count; child++) {
            vec3 line;
            if (rig->bones[child].parent == source && rest_line(rig, source, child, line) &&
                glm_vec3_norm2(line) > glm_vec3_norm2(segment))
                glm_vec3_copy(line, segment);
        }
    } else {
        int above = rig->bones[source].parent;
        while (above >= 0 && !rest_line(rig, above, source, segment))
            above = rig->bones[above].parent;
    }
    return sinew_normalise(segment) > 0 ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the limb at source \"%s\" has no length to roll about",
                      params->source.name);
}

/* `along` is in model space at rest. A mirror above the bone reverses its turns, and so the axis. */
static void set_axis(const sinew_rig *rig, vec3 along, limb_link *at) {
    mat4 parent;
    mat3 from_model;
    sinew_lanes_product(rig, rig->rest, -1, rig->bones[at->bone].parent, parent);
    if (!sinew_invert_axes(parent, from_model))
        return;
    glm_mat3_mulv(from_model, along, at->axis);
    sinew_normalise(at->axis);
    glm_vec3_scale(at->axis, copysignf(1, glm_mat4_det(parent)), at->axis);
    glm_quat_rotatev(at->undo_rest, at->axis, at->axis);
}

/* The lowest bone, or -1, that is above the source and every twist bone. The roll is measured from it. */
static int find_base(const twist *params, const sinew_rig *rig) {
    const twist_bone *bones = params->bones.items;
    int base = rig->bones[params->source.index].parent;
    for (int i = 0; i < params->bones.count; i++) {
        int fork = find_fork(rig, bones[i].bone.index, params->source.index);
        base = fork < base ? fork : base; /* all are on one line, where parents come first */
    }
    return base;
}

/* Gives a place among the links to `bone`, and before it to those below `base` that have none. `places` is by bone,
 * and counts from 1. */
static void place_links(twist *params, const sinew_rig *rig, int base, int bone, int *places) {
    for (int at = bone; at != base && places[at] == 0; at = rig->bones[at].parent)
        params->link_count++;
    for (int at = bone, place = params->link_count; at != base && places[at] == 0; at = rig->bones[at].parent)
        places[at] = place--;
}

static void find_links(twist *params, const sinew_binding *binding) {
    const sinew_rig *rig = binding->rig;
    const twist_bone *bones = params->bones.items;
    int base = find_base(params, rig);
    int *places = sinew_alloc((size_t)rig->bone_count, sizeof *places);
    place_links(params, rig, base, params->source.index, places);
    params->source_link = params->link_count - 1;
    for (int i = 0; i < params->bones.count; i++)
        place_links(params, rig, base, bones[i].bone.index, places);

    params->links = sinew_arena_alloc(binding->arena, (size_t)params->link_count, sizeof *params->links);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (places[bone] == 0)
            continue;
        int parent = rig->bones[bone].parent;
        params->links[places[bone] - 1] = (limb_link){
            .bone = bone,
            .parent = parent == base ? -1 : places[parent] - 1,
            .shares = find_twist_bone(params, bone),
        };
    }
    free(places);
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    twist *params = values;
    const sinew_rig *rig = binding->rig;
    for (int i = 0; i < params->bones.count; i++) {
        if (!check_bone(params, rig, (const twist_bone *)params->bones.items + i, err))
            return -1;
    }
    vec3 segment;
    if (!find_segment(params, rig, segment, err))
        return -1;

    find_links(params, binding);
    for (int i = 0; i < params->link_count; i++) {
        limb_link *at = &params->links[i];
        sinew_transform rest = sinew_rig_rest(rig, at->bone);
        glm_quat_conjugate(rest.rotation, at->undo_rest);
        /* A bone above the source lies along the line to the next, and any other along the segment. */
        vec3 along;
        if (i >= params->source_link || !rest_line(rig, at->bone, at[1].bone, along))
            glm_vec3_copy(segment, along);
        set_axis(rig, along, at);
    }
    return 0;
}

/* From -pi to pi. */
static float twist_of(limb_link *at, versor rotation) {
    versor turn;
    glm_quat_mul(at->undo_rest, rotation, turn);
    float sine = glm_vec3_dot(turn, at->axis);
    if (hypotf(sine, turn[3]) < 1e-4F)
        return 0; /* folded right back, where rounding alone would decide */
    return 2 * atan2f(turn[3] < 0 ? -sine : sine, fabsf(turn[3]));
}

/* A twist goes from pi to -pi without moving, and half of it cannot. This brings both ends to 0. */
static float softened(float angle, float soften) {
    float left = GLM_PIf - fabsf(angle);
    return soften > 0 ? angle * glm_smoothstep(0, soften, left) : angle;
}

/* Keeps a child where it was, after its parent has turned by `angle` about `axis`. The parent's scale lies between. */
static void hold_still(sinew_transform *child, const vec3 scale, vec3 axis, float angle) {
    sinew_transform undo = {.scale = {scale[0], scale[1], scale[2]}};
    sinew_transform stretch = undo;
    glm_quat_identity(stretch.rotation);
    glm_quatv(undo.rotation, -angle, axis);
    sinew_transform_vector(&undo, child->translation, child->translation);
    sinew_transform_vector_back(&stretch, child->translation, child->translation);

    vec3 inner_axis;
    versor turn;
    sinew_transform_vector_back(&stretch, axis, inner_axis);
    if (sinew_normalise(inner_axis) == 0)
        return;
    glm_quatv(turn, scale[0] * scale[1] * scale[2] < 0 ? angle : -angle, inner_axis);
    sinew_transform_turn(child, turn);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is every solver's */
static void solve(const void *values, double *state, const sinew_solve *with) {
    (void)state;
    const twist *params = values;
    sinew_editor *editor = with->editor;
    sinew_transform *locals = editor->locals;
    float *angles = (float *)editor->points; /* by link: the twist that it shows, and then how far it turns */
    float roll = 0;
    for (int i = 0; i < params->link_count; i++) {
        limb_link *at = &params->links[i];
        locals[i] = sinew_pose_get(editor->pose, at->bone);
        float own = twist_of(at, locals[i].rotation);
        angles[i] = own + (at->parent >= 0 ? angles[at->parent] : 0);
        if (i <= params->source_link)
            roll += softened(own, (float)params->soften);
    }

    for (int i = 0; i < params->link_count; i++) {
        limb_link *at = &params->links[i];
        angles[i] = at->shares ? (float)with->weight * ((float)at->shares->share * roll - angles[i]) : 0;
        bool carried = at->parent >= 0 && angles[at->parent] != 0;
        if (carried)
            hold_still(&locals[i], locals[at->parent].scale, params->links[at->parent].axis, angles[at->parent]);
        if (angles[i] != 0) {
            vec3 axis;
            versor turn;
            glm_quat_rotatev(locals[i].rotation, at->axis, axis);
            glm_quatv(turn, angles[i], axis);
            sinew_transform_turn(&locals[i], turn);
        }
        if (carried || angles[i] != 0)
            sinew_editor_write(editor, at->bone, &locals[i]);
    }
}

const sinew_solver_type sinew_twist = {
    .name = "twist",
    .summary = "Spreads a wrist's or a shoulder's roll over twist bones, so that the skin does not pinch.",
    .params = twist_params,
    .params_size = sizeof(twist),
    .applies_weight = true, /* blending each bone by itself would not keep the source still */
    .bind = bind,
    .solve = solve,
};
