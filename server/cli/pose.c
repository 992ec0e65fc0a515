#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/cli/joint_option.h"
#include "server/cli/model_options.h"
#include "server/world/vertices.h"

static const sinew_option options[] = {
    {"clip", "NAME", "The clip, by name or index. Without one, the rest pose."},
    {"time", "SECONDS", "When in the clip, which is played once and then holds. By default 0."},
    {"joints", "NAME=VALUE,...", "A robot's joints, in radians or metres, and not clamped. The others are 0."},
    {"space", "SPACE", "local, model (the default), world, skin or joint."},
    {"vertices", NULL, "Add the vertices, morphed and skinned, in model space."},
    {"skinning", "METHOD", "For --vertices: linear (the default), rigid or dual_quaternion."},
    SINEW_CLIPS_OPTION,
    SINEW_MODEL_ASSETS_OPTION,
    {0},
};

typedef struct request {
    const char *clip; /* or NULL */
    double time;
    const char *joints; /* or NULL */
    int space;
    bool vertices;
    int skinning;
} request;

/* Leaves `choice` alone if `text` is NULL. False if it is none of `names`. */
static bool read_choice(const char *text, const char *const *names, int *choice) {
    for (int i = 0; text && names[i]; i++) {
        if (strcmp(text, names[i]) == 0) {
            *choice = i;
            return true;
        }
    }
    return !text;
}

static int read_request(const sinew_arguments *arguments, request *wanted) {
    const char *time = sinew_option_value(arguments, "time");
    const char *space = sinew_option_value(arguments, "space");
    const char *skinning = sinew_option_value(arguments, "skinning");
    *wanted = (request){
        .clip = sinew_option_value(arguments, "clip"),
        .joints = sinew_option_value(arguments, "joints"),
        .space = SINEW_SPACE_MODEL,
        .vertices = sinew_option_value(arguments, "vertices") != NULL,
    };
    if (time) {
        char *end = NULL;
        wanted->time = strtod(time, &end);
        if (end == time || *end != '\0' || !isfinite(wanted->time))
            return sinew_bad_usage(arguments, "--time must be a finite number of seconds, such as 0.5, not \"%s\"",
                                   time);
    }
    sinew_error err;
    if (wanted->joints && !sinew_joint_option_check(wanted->joints, &err))
        return sinew_bad_usage(arguments, "%s", err.message);
    if (!read_choice(space, sinew_space_names, &wanted->space))
        return sinew_bad_usage(arguments, "--space must be local, model, world, skin or joint, not \"%s\"", space);
    if (!read_choice(skinning, sinew_skinning_names, &wanted->skinning))
        return sinew_bad_usage(arguments, "--skinning must be linear, rigid or dual_quaternion, not \"%s\"", skinning);
    if (skinning && !wanted->vertices)
        return sinew_bad_usage(arguments, "--skinning needs --vertices");
    return SINEW_EXIT_OK;
}

static bool print_pose(const sinew_pose *pose, const double *joints, const request *wanted, sinew_error *err) {
    sinew_selection bones;
    sinew_selection_init(&bones, pose->rig, (sinew_space)wanted->space, NULL);
    sinew_affine *scratch = sinew_alloc((size_t)pose->rig->bone_count, sizeof *scratch);
    sinew_buffer text = {0};
    sinew_placement placement = SINEW_PLACEMENT_IDENTITY;
    sinew_quat_store(sinew_rig_upright(pose->rig), placement.rotation);
    sinew_posed posed = {.pose = pose, .placement = &placement, .scratch = scratch, .joints = joints};
    sinew_selection_write_pose(&bones, &posed, &text);
    bool written =
        !wanted->vertices || sinew_vertices_write(&posed, (sinew_skinning)wanted->skinning, bones.space, &text, err);
    if (written)
        printf("{%s}\n", text.data);
    sinew_buffer_free(&text);
    free(scratch);
    sinew_selection_free(&bones);
    return written;
}

static bool pose_rig(const sinew_rig *rig, const request *wanted, sinew_error *err) {
    sinew_ref clip = sinew_ref_from_option(rig, wanted->clip, sinew_rig_find_clip);
    if (wanted->clip && !sinew_rig_resolve_clip(rig, &clip, err))
        return false;
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    if (wanted->clip)
        sinew_pose_sample(&pose, clip.index, (float)fmin(fmax(wanted->time, 0), rig->clips[clip.index].duration), 1);
    double *joints = NULL;
    bool printed = sinew_joint_option_read(wanted->joints, rig, &joints, err) && print_pose(&pose, joints, wanted, err);
    free(joints);
    sinew_pose_free(&pose);
    return printed;
}

static int run(const sinew_arguments *arguments) {
    request wanted;
    if (read_request(arguments, &wanted) != SINEW_EXIT_OK)
        return SINEW_EXIT_BAD_USAGE;
    if (wanted.time != 0 && !wanted.clip)
        sinew_log(SINEW_LOG_WARNING, "--time does nothing without --clip: this is the rest pose");
    sinew_error err;
    const sinew_rig *rig = sinew_rig_from_operand(arguments, sinew_option_values(arguments, "clips"), &err);
    if (rig)
        sinew_log_warnings(rig);
    bool posed = rig && pose_rig(rig, &wanted, &err);
    if (rig && !posed)
        sinew_error_prefix(&err, "%s", (const char *)arguments->operands.items[0]);
    sinew_rig_release(rig);
    return posed ? SINEW_EXIT_OK : sinew_bad_input(&err);
}

const sinew_cli_command sinew_pose_command = {
    "pose", "FILE", "Prints one pose of a model as JSON.", 1, 1, options, run,
};
