#include "server/anim/avatar_bake.h"

#include <string.h>

#include "server/anim/pose.h"
#include "server/anim/rest_space.h"

enum {
    MOST_WARNINGS = 200, /* with those of the reader */
};

static const double leaf_length = 0.07;

const char *const sinew_constraint_type_names[] = {"roll", "aim", "rotation"};

static void warn(sinew_rig *rig, const char *what, int bone, const char *why) {
    if (rig->warnings.count < MOST_WARNINGS)
        sinew_list_add(&rig->warnings, sinew_arena_printf(&rig->arena, "the %s of bone \"%s\" is ignored: %s", what,
                                                          rig->bones[bone].name, why));
}

static void *copy_of(sinew_rig *rig, const void *items, int count, size_t size) {
    void *copy = sinew_arena_alloc(&rig->arena, (size_t)count, size);
    return count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

static int bone_or_none(const int *index_of, int bone) {
    return bone < 0 ? -1 : index_of[bone];
}

static sinew_vec tail_of(const sinew_rig *rig, const sinew_hair_joint *joint) {
    int last = joint->tail_bone < 0 ? joint->bone : joint->tail_bone;
    sinew_transform rest = sinew_rig_rest(rig, last);
    sinew_vec offset = sinew_vec_of_floats(rest.translation);
    if (joint->tail_bone < 0)
        return sinew_vec_scale(sinew_vec_unit(offset), leaf_length);
    if (rig->bones[last].parent == joint->bone)
        return offset;

    mat4 head;
    mat3 inverse;
    vec3 tail;
    sinew_affine_to_matrix(&rig->rest_model[joint->bone], head);
    if (!sinew_invert_axes(head, inverse))
        return (sinew_vec){0};
    sinew_vec_store_floats(sinew_vec_sub(sinew_rest_position(rig, last), sinew_rest_position(rig, joint->bone)), tail);
    glm_mat3_mulv(inverse, tail, tail);
    return sinew_vec_of_floats(tail);
}

/* A joint of no length has no way to point, and stays as it is. */
static void bake_joints(const sinew_avatar *source, const int *index_of, sinew_rig *rig) {
    sinew_avatar *avatar = &rig->avatar;
    avatar->joints = sinew_arena_alloc(&rig->arena, (size_t)source->joint_count, sizeof *avatar->joints);
    avatar->joint_count = 0;
    for (int i = 0; i < source->joint_count; i++) {
        sinew_hair_joint joint = source->joints[i];
        joint.bone = index_of[joint.bone];
        joint.tail_bone = bone_or_none(index_of, joint.tail_bone);
        if (joint.tail_bone >= 0 && !sinew_rig_is_ancestor(rig, joint.bone, joint.tail_bone)) {
            warn(rig, "spring", joint.bone, "the next joint does not descend from it");
            continue;
        }
        joint.tail = tail_of(rig, &joint);
        double length = sinew_vec_length(joint.tail);
        if (length > 0 && isfinite(length))
            avatar->joints[avatar->joint_count++] = joint;
    }
}

static void bake_chains(const sinew_avatar *source, const int *index_of, sinew_rig *rig) {
    sinew_avatar *avatar = &rig->avatar;
    avatar->chains = copy_of(rig, source->chains, source->chain_count, sizeof *source->chains);
    for (int i = 0; i < avatar->chain_count; i++) {
        sinew_hair_chain *chain = &avatar->chains[i];
        chain->root = index_of[chain->root];
        chain->center = bone_or_none(index_of, chain->center);
        chain->name = chain->name ? sinew_arena_printf(&rig->arena, "%s", chain->name) : rig->bones[chain->root].name;
        chain->colliders = copy_of(rig, chain->colliders, chain->collider_count, sizeof *chain->colliders);
    }
    avatar->colliders = copy_of(rig, source->colliders, source->collider_count, sizeof *source->colliders);
    for (int i = 0; i < avatar->collider_count; i++)
        avatar->colliders[i].bone = index_of[avatar->colliders[i].bone];
}

typedef enum progress {
    WAITING,
    ENTERED,
    DONE,
} progress;

typedef struct sorter {
    sinew_rig *rig;
    int count;
    sinew_constraint given[SINEW_MAX_CONSTRAINTS];
    progress progress[SINEW_MAX_CONSTRAINTS];
} sorter;

/* An aim reads where two bones are, and the others read their source's local rotation. */
static bool reads(const sinew_rig *rig, const sinew_constraint *constraint, int bone) {
    if (constraint->type != SINEW_CONSTRAINT_AIM)
        return bone == constraint->source;
    return sinew_rig_is_ancestor(rig, bone, constraint->source) || sinew_rig_is_ancestor(rig, bone, constraint->bone);
}

static void place_after_those_it_reads(sorter *s, int index) {
    const sinew_constraint *constraint = &s->given[index];
    bool loops = false;
    s->progress[index] = ENTERED;
    for (int other = 0; other < s->count && !loops; other++) {
        if (other == index || s->progress[other] == DONE || !reads(s->rig, constraint, s->given[other].bone))
            continue;
        loops = s->progress[other] == ENTERED;
        if (!loops)
            place_after_those_it_reads(s, other);
    }
    s->progress[index] = DONE;
    sinew_avatar *avatar = &s->rig->avatar;
    if (loops)
        warn(s->rig, "constraint", constraint->bone, "it depends on itself, by way of others");
    else
        avatar->constraints[avatar->constraint_count++] = *constraint;
}

static void bake_constraints(const sinew_avatar *source, const int *index_of, sinew_rig *rig) {
    sinew_arena scratch = {0};
    sorter *s = sinew_arena_alloc(&scratch, 1, sizeof *s);
    s->rig = rig;
    s->count = source->constraint_count;
    for (int i = 0; i < s->count; i++) {
        s->given[i] = source->constraints[i];
        s->given[i].bone = index_of[s->given[i].bone];
        s->given[i].source = index_of[s->given[i].source];
    }
    rig->avatar.constraints = sinew_arena_alloc(&rig->arena, (size_t)s->count, sizeof *s->given);
    rig->avatar.constraint_count = 0;
    for (int i = 0; i < s->count; i++) {
        if (s->progress[i] == WAITING)
            place_after_those_it_reads(s, i);
    }
    sinew_arena_free(&scratch);
}

void sinew_avatar_bake(const sinew_avatar *source, const int *index_of, sinew_rig *rig) {
    sinew_avatar *avatar = &rig->avatar;
    *avatar = *source;
    bake_chains(source, index_of, rig);
    bake_joints(source, index_of, rig);
    if (source->constraint_count > 0)
        bake_constraints(source, index_of, rig);
    else
        avatar->constraints = NULL;
    avatar->expressions = copy_of(rig, source->expressions, source->expression_count, sizeof *source->expressions);
    avatar->binds = copy_of(rig, source->binds, source->bind_count, sizeof *source->binds);
    if (rig->roles[SINEW_HEAD] < 0)
        avatar->eyes.type = SINEW_EYES_NONE;
}
