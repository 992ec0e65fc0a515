/* An error in a bone moves all below it: a rotation's or a scale's by the length of the longest chain that hangs from
 * it. So each bone takes a share of what those above it have left of the accuracy, and no chain's sum is too large. */
#include "server/world/compact_plan.h"

#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/anim/extent.h"

/* How a bone's share is split. What seldom moves gets little, as fine steps cost nothing while they are not used. */
static const double path_weights[SINEW_PATH_COUNT] = {
    [SINEW_TRANSLATION] = 0.1, [SINEW_ROTATION] = 1, [SINEW_SCALE] = 0.02};
static const double still_weight = 0.2;

/* The error of three numbers that are each rounded, in steps. A rotation's is at most four times its parameters'. */
static const double errors_per_step[SINEW_PATH_COUNT] = {
    [SINEW_TRANSLATION] = 0.86603, [SINEW_ROTATION] = 4 * 0.86603, [SINEW_SCALE] = 0.5};

/* Lengths are in the rig's units. */
typedef struct budget {
    double length, scale; /* the most that its local transform is planned for */
    double lever;         /* the longest chain below it, in its own space */
    double weights[SINEW_PATH_COUNT];
    double weight_below;              /* of the heaviest chain below it */
    int depth_below;                  /* the bones in the longest */
    double model_scale;               /* with all above it */
    double distance_left, angle_left; /* for those below it */
} budget;

static double largest_part(const float scale[3]) {
    return fmaxf(fmaxf(fabsf(scale[0]), fabsf(scale[1])), fabsf(scale[2]));
}

/* Clips and solvers carry the hips far from their rest. Without any, that goes for the bone where the tree forks. */
static int find_pelvis(const sinew_rig *rig) {
    int pelvis = rig->roles[SINEW_HIPS];
    for (int bone = 0; rig->roles[SINEW_HIPS] < 0 && bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        if (rig->bones[bone].family_size > rig->bone_count * 3 / 4 && (pelvis < 0 || parent == pelvis))
            pelvis = bone;
    }
    return pelvis;
}

static double sum_of(const double weights[SINEW_PATH_COUNT]) {
    return weights[SINEW_TRANSLATION] + weights[SINEW_ROTATION] + weights[SINEW_SCALE];
}

/* From the leaves up. Returns the rig's reach. */
static double measure(const sinew_rig *rig, double allowed, budget *budgets) {
    int pelvis = find_pelvis(rig);
    double reach = 0;
    for (int bone = rig->bone_count; bone-- > 0;) {
        budget *b = &budgets[bone];
        sinew_transform rest = sinew_rig_rest(rig, bone);
        b->scale = 1.001 * (largest_part(rest.scale) > 0 ? largest_part(rest.scale) : 1);
        b->lever = fmax(b->lever, sinew_vec_length(sinew_vec_of_floats(rig->bones[bone].end)));
        b->length = 1.02 * sinew_vec_length(sinew_vec_of_floats(rest.translation)) + allowed;
        if (pelvis >= 0 && sinew_rig_is_at_or_below(rig, bone, pelvis))
            b->length += b->scale * budgets[pelvis].lever;

        bool still = rig->block_count > 0 && rig->bones[bone].lane < rig->still_count;
        for (int path = 0; path < SINEW_PATH_COUNT; path++)
            b->weights[path] = path_weights[path] * (still ? still_weight : 1);
        if (b->lever == 0)
            b->weights[SINEW_ROTATION] = b->weights[SINEW_SCALE] = 0;

        double extent = b->length + b->scale * b->lever;
        reach = fmax(reach, extent);
        if (rig->bones[bone].parent < 0)
            continue;
        budget *parent = &budgets[rig->bones[bone].parent];
        parent->lever = fmax(parent->lever, extent);
        parent->weight_below = fmax(parent->weight_below, sum_of(b->weights) + b->weight_below);
        parent->depth_below = b->depth_below < parent->depth_below ? parent->depth_below : b->depth_below + 1;
    }
    return reach;
}

/* Takes one bone's errors out of what `above` has left. */
static sinew_bone_errors spend(budget *b, const budget *above, sinew_accuracy accuracy) {
    double share = above->distance_left / (sum_of(b->weights) + b->weight_below);
    /* What each kind of error is multiplied by, and the most that is right for the bone's own looks. */
    double carry[SINEW_PATH_COUNT] = {
        [SINEW_TRANSLATION] = above->model_scale,
        [SINEW_ROTATION] = above->model_scale * b->scale * b->lever,
        [SINEW_SCALE] = above->model_scale * b->lever,
    };
    double most[SINEW_PATH_COUNT] = {
        [SINEW_TRANSLATION] = accuracy.distance / above->model_scale / 4,
        [SINEW_ROTATION] = fmin(above->angle_left / (b->depth_below + 1), accuracy.angle / 4),
        [SINEW_SCALE] = b->scale * accuracy.angle / 32,
    };
    sinew_bone_errors errors;
    b->distance_left = above->distance_left;
    for (int path = 0; path < SINEW_PATH_COUNT; path++) {
        errors.of[path] = carry[path] > 0 ? fmin(most[path], share * b->weights[path] / carry[path]) : most[path];
        b->distance_left -= errors.of[path] * carry[path];
    }
    b->angle_left = above->angle_left - errors.of[SINEW_ROTATION];
    b->model_scale = above->model_scale * b->scale;
    return errors;
}

/* Three digits keep the layout short. The limits are for rigs whose scales run away. */
static float step_for(double error, sinew_path path) {
    double step = fmin(fmax(error / errors_per_step[path], 1e-30), 1e20);
    double digit = pow(10, floor(log10(step)) - 2);
    return (float)(floor(step / digit) * digit);
}

/* What a lane's channels are. */
typedef struct lane_use {
    uint32_t offset;
    uint8_t morphs; /* in it, or 0 for a bone */
    bool sent;
} lane_use;

typedef struct planner {
    sinew_compact_plan *plan;
    const budget *budgets;
    const lane_use *uses;
    float morph_step;
} planner;

static sinew_path path_of(sinew_block block) {
    if (block.rotation)
        return SINEW_ROTATION;
    return sinew_block_is_scale(block) ? SINEW_SCALE : SINEW_TRANSLATION;
}

static void add_block(const planner *p, sinew_block source) {
    static const uint32_t path_offsets[] = {[SINEW_TRANSLATION] = 0, [SINEW_ROTATION] = 3, [SINEW_SCALE] = 7};
    sinew_compact_plan *plan = p->plan;
    sinew_compact_block block = {.offset = source.offset, .path = path_of(source)};
    int first_channel = plan->channel_count;
    for (int i = 0; i < SINEW_LANES; i++) {
        int lane = sinew_block_group(source) * SINEW_LANES + i;
        const lane_use *use = &p->uses[lane];
        block.most[i] = INFINITY;
        if (!use->sent || (use->morphs > 0 && block.path != SINEW_TRANSLATION))
            continue;
        sinew_compact_channel channel = {use->offset, use->morphs, p->morph_step};
        if (use->morphs == 0) {
            int bone = plan->rig->lanes[lane].bone;
            channel = (sinew_compact_channel){use->offset + path_offsets[block.path], source.rotation ? 4 : 3,
                                              step_for(plan->errors[bone].of[block.path], block.path)};
            double most = block.path == SINEW_SCALE ? p->budgets[bone].scale : p->budgets[bone].length;
            block.most[i] = (float)fmin(most * most, FLT_MAX);
        }
        block.per_step[i] = (float)(1 / channel.step);
        block.size[i] = (uint8_t)channel.size;
        block.channel[i] = (uint32_t)plan->channel_count;
        plan->channels[plan->channel_count++] = channel;
    }
    if (plan->channel_count > first_channel)
        plan->blocks[plan->block_count++] = block;
}

/* Channels that move together stand together, so that a record has few gaps. */
static void add_blocks(const planner *p, int first, int end) {
    static const sinew_path order[] = {SINEW_ROTATION, SINEW_TRANSLATION, SINEW_SCALE};
    for (int i = 0; i < SINEW_PATH_COUNT; i++) {
        for (int block = first; block < end; block++) {
            if (path_of(p->plan->rig->blocks[block]) == order[i])
                add_block(p, p->plan->rig->blocks[block]);
        }
    }
}

static lane_use *find_uses(const sinew_selection *bones) {
    const sinew_rig *rig = bones->rig;
    lane_use *uses = sinew_alloc((size_t)rig->group_count * SINEW_LANES, sizeof *uses);
    uint32_t offset = 0;
    for (int i = 0; i < bones->count; i++, offset += SINEW_COMPACT_BONE_FLOATS)
        uses[rig->bones[bones->entries[i].bone].lane] = (lane_use){offset, .sent = true};
    for (int i = 0; i < rig->morph_count; i++, offset++) {
        const sinew_morph *morph = &rig->morphs[i];
        uses[morph->lane] = (lane_use){offset - (uint32_t)morph->axis, (uint8_t)(morph->axis + 1), true};
    }
    return uses;
}

void sinew_compact_plan_init(sinew_compact_plan *plan, const sinew_selection *bones, sinew_accuracy accuracy) {
    const sinew_rig *rig = bones->rig;
    double scale = sinew_rig_guess_units(rig);
    sinew_accuracy own = {accuracy.distance * (1 - SINEW_PLACEMENT_SHARE) / scale,
                          accuracy.angle * (1 - SINEW_PLACEMENT_SHARE)};
    int all_blocks = SINEW_PATH_COUNT * rig->group_count;
    *plan = (sinew_compact_plan){
        .rig = rig,
        .scale = scale,
        .allowed = own.distance,
        .errors = sinew_alloc((size_t)rig->bone_count, sizeof *plan->errors),
        .blocks = sinew_alloc_aligned((size_t)all_blocks, sizeof *plan->blocks),
        .channels = sinew_alloc((size_t)all_blocks * SINEW_LANES, sizeof *plan->channels),
    };
    budget *budgets = sinew_alloc((size_t)rig->bone_count, sizeof *budgets);
    plan->reach = measure(rig, own.distance, budgets);
    const budget all = {.model_scale = 1, .distance_left = own.distance, .angle_left = own.angle};
    for (int bone = 0; bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        plan->errors[bone] = spend(&budgets[bone], parent < 0 ? &all : &budgets[parent], own);
    }

    lane_use *uses = find_uses(bones);
    planner p = {plan, budgets, uses, step_for(accuracy.angle / 16, SINEW_SCALE)};
    add_blocks(&p, 0, rig->block_count);
    plan->sampled_count = plan->block_count;
    add_blocks(&p, rig->block_count, all_blocks);
    free(uses);
    free(budgets);
}

void sinew_compact_plan_free(sinew_compact_plan *plan) {
    free(plan->errors);
    free(plan->blocks);
    free(plan->channels);
    *plan = (sinew_compact_plan){0};
}

static void write_floats(sinew_buffer *out, const float *values, int count) {
    for (int i = 0; i < count; i++) {
        sinew_buffer_add_text(out, out->data[out->size - 1] == '[' ? "" : ",");
        sinew_json_write_float(out, values[i]);
    }
}

void sinew_compact_plan_write(const sinew_compact_plan *plan, const sinew_selection *bones, sinew_buffer *out) {
    sinew_buffer_add_text(out, ",\"rest\":[");
    for (int i = 0; i < bones->count; i++) {
        sinew_transform rest = sinew_rig_rest(plan->rig, bones->entries[i].bone);
        write_floats(out, rest.translation, 3);
        write_floats(out, rest.rotation, 4);
        write_floats(out, rest.scale, 3);
    }
    for (int i = 0; i < plan->rig->morph_count; i++)
        write_floats(out, &(float){sinew_morph_get(plan->rig->rest, &plan->rig->morphs[i])}, 1);
    sinew_buffer_add_text(out, "],\"channels\":[");
    for (int i = 0; i < plan->channel_count; i++) {
        const sinew_compact_channel *channel = &plan->channels[i];
        sinew_buffer_printf(out, "%s[%u,%u,", i > 0 ? "," : "", channel->offset, channel->size);
        sinew_json_write_float(out, (float)channel->step);
        sinew_buffer_add_text(out, "]");
    }
    sinew_buffer_add_text(out, "]");
}

/* Bounds on a bone's model matrix: how much it enlarges, the error of that, its distance from the origin, and the error
 * of that. */
enum {
    SIZE,
    AXES_ERROR,
    REACH,
    POSITION_ERROR
};

sinew_strain sinew_compact_plan_strain(const sinew_compact_plan *plan, const sinew_pose *pose, sinew_affine *scratch) {
    static const float model[4] = {[SIZE] = 1};
    sinew_strain worst = {0};
    for (int lane = 0; lane < plan->rig->bone_count; lane++) {
        sinew_lane bone = plan->rig->lanes[lane];
        const sinew_group *group = &pose->groups[lane / SINEW_LANES];
        int i = lane % SINEW_LANES;
        float length =
            glm_vec3_norm((vec3){group->translation[0][i], group->translation[1][i], group->translation[2][i]});
        float scale = (float)largest_part((vec3){group->scale[0][i], group->scale[1][i], group->scale[2][i]});

        const double *errors = plan->errors[bone.bone].of;
        const float *above = bone.parent < 0 ? model : scratch[bone.parent].rows[0];
        float *own = scratch[bone.bone].rows[0];
        own[SIZE] = above[SIZE] * scale;
        own[AXES_ERROR] = above[AXES_ERROR] * scale + own[SIZE] * (float)errors[SINEW_ROTATION] +
                          above[SIZE] * (float)errors[SINEW_SCALE];
        own[POSITION_ERROR] =
            above[POSITION_ERROR] + above[AXES_ERROR] * length + above[SIZE] * (float)errors[SINEW_TRANSLATION];
        own[REACH] = above[REACH] + above[SIZE] * length;
        if (!isfinite(own[POSITION_ERROR]))
            return (sinew_strain){INFINITY, INFINITY};
        worst.error = own[POSITION_ERROR] > worst.error ? own[POSITION_ERROR] : worst.error;
        worst.reach = own[REACH] > worst.reach ? own[REACH] : worst.reach;
    }
    worst.error /= plan->allowed;
    return worst;
}
