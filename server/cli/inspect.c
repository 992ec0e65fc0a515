#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/api/scene.h"
#include "server/base/log.h"
#include "server/cli/model_options.h"
#include "server/kinematics/robot_arms.h"

static const sinew_option options[] = {
    {"json", NULL, "Print what rig.describe would answer."},
    SINEW_CLIPS_OPTION,
    SINEW_MODEL_ASSETS_OPTION,
    {0},
};

static void print_json(const char *path, const sinew_rig *rig) {
    char *name = sinew_name_from_path(path);
    cJSON *json = sinew_rig_describe(name, &(sinew_rig_use){rig, 1});
    sinew_buffer text = {0};
    sinew_json_write(&text, json);
    puts(text.data);
    sinew_buffer_free(&text);
    cJSON_Delete(json);
    free(name);
}

static void print_bone_tree(const sinew_rig *rig) {
    static const int deepest_indent = 40;
    int *by_visit = sinew_alloc((size_t)rig->bone_count, sizeof *by_visit);
    int *depths = sinew_alloc((size_t)rig->bone_count, sizeof *depths);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        by_visit[rig->bones[bone].visit] = bone;
        depths[bone] = parent < 0 ? 0 : depths[parent] + (depths[parent] < deepest_indent);
    }
    for (int visit = 0; visit < rig->bone_count; visit++) {
        int bone = by_visit[visit];
        printf("%5d  %*s", bone, 2 * depths[bone], "");
        sinew_print_plain(stdout, rig->bones[bone].name);
        int role = sinew_rig_role_of(rig, bone);
        if (role >= 0)
            printf("  (%s)", sinew_body_part_names[role]);
        putchar('\n');
    }
    free(depths);
    free(by_visit);
}

static void print_roles(const sinew_rig *rig) {
    int count = 0;
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
        count += rig->roles[part] >= 0;
    printf("Roles: %d, %s", count, rig->humanoid ? "a humanoid" : "no humanoid");
    const char *lead = "; it lacks ";
    for (int part = 0; part < SINEW_BODY_PART_COUNT && count > 0; part++) {
        if (rig->roles[part] < 0 && sinew_body_part_is_required(part)) {
            printf("%s%s", lead, sinew_body_part_names[part]);
            lead = ", ";
        }
    }
    putchar('\n');
}

static void print_joint(const sinew_rig *rig, const sinew_joint *joint) {
    const char *unit = joint->type == SINEW_JOINT_PRISMATIC ? "m" : "rad";
    sinew_print_plain(stdout, joint->name);
    printf(": %s", sinew_joint_type_names[joint->type]);
    if (isfinite(joint->lower))
        printf(", %g to %g %s", joint->lower, joint->upper, unit);
    printf(", %g %s/s, moves ", joint->velocity, unit);
    sinew_print_plain(stdout, rig->bones[joint->bone].name);
    if (joint->leader >= 0) {
        printf(", is %g + %g * ", joint->offset, joint->multiplier);
        sinew_print_plain(stdout, rig->robot->joints[joint->leader].name);
    }
}

static void print_robot(const sinew_rig *rig) {
    printf("Joints: %d\n", rig->robot->joint_count);
    for (int i = 0; i < rig->robot->joint_count; i++) {
        printf("%5d  ", i);
        print_joint(rig, &rig->robot->joints[i]);
        putchar('\n');
    }
    sinew_guessed_arm arms[SINEW_MAX_GUESSED_ARMS];
    int count = sinew_robot_guess_arms(rig, arms);
    printf("Likely arms: %d\n", count);
    for (int i = 0; i < count; i++) {
        printf("%5d  base ", i);
        sinew_print_plain(stdout, rig->bones[arms[i].base].name);
        fputs(", tip ", stdout);
        sinew_print_plain(stdout, rig->bones[arms[i].tip].name);
        putchar('\n');
    }
    printf("Visuals: %d\n", rig->robot->visual_count);
}

static void print_springs(const sinew_avatar *avatar) {
    if (avatar->chain_count > 0)
        printf("Springs: %d, with %d joints and %d colliders\n", avatar->chain_count, avatar->joint_count,
               avatar->collider_count);
    for (int i = 0; i < avatar->chain_count; i++) {
        printf("%5d  ", i);
        sinew_print_plain(stdout, avatar->chains[i].name);
        putchar('\n');
    }
}

static void print_constraints(const sinew_rig *rig) {
    if (rig->avatar.constraint_count > 0)
        printf("Constraints: %d\n", rig->avatar.constraint_count);
    for (int i = 0; i < rig->avatar.constraint_count; i++) {
        const sinew_constraint *constraint = &rig->avatar.constraints[i];
        printf("%5d  ", i);
        sinew_print_plain(stdout, rig->bones[constraint->bone].name);
        printf(": %s, from ", sinew_constraint_type_names[constraint->type]);
        sinew_print_plain(stdout, rig->bones[constraint->source].name);
        putchar('\n');
    }
}

static void print_character(const sinew_rig *rig) {
    print_roles(rig);
    printf("Clips: %d\n", rig->clip_count);
    for (int i = 0; i < rig->clip_count; i++) {
        printf("%5d  %8.3f s  ", i, rig->clips[i].duration);
        sinew_print_plain(stdout, rig->clips[i].name);
        putchar('\n');
    }
    printf("Skins: %d\n", rig->skin_count);
    for (int i = 0; i < rig->skin_count; i++)
        printf("%5d  %d bones\n", i, rig->skins[i].bone_count);
    printf("Morphs: %d\n", rig->morph_count);
    for (int i = 0; i < rig->morph_count; i++) {
        printf("%5d  ", i);
        sinew_print_plain(stdout, rig->morphs[i].name);
        if (rig->morphs[i].bone >= 0) {
            fputs(", of ", stdout);
            sinew_print_plain(stdout, rig->bones[rig->morphs[i].bone].name);
        } else if (i < rig->avatar.expression_count) {
            fputs(", an expression", stdout);
        }
        putchar('\n');
    }
    print_springs(&rig->avatar);
    print_constraints(rig);
}

static void print_text(const sinew_rig *rig) {
    printf("Bones: %d\n", rig->bone_count);
    print_bone_tree(rig);
    if (rig->robot)
        print_robot(rig);
    else
        print_character(rig);
    printf("Warnings: %zu\n", rig->warnings.count);
    for (size_t i = 0; i < rig->warnings.count; i++) {
        fputs("       ", stdout);
        sinew_print_plain(stdout, rig->warnings.items[i]);
        putchar('\n');
    }
}

static int run(const sinew_arguments *arguments) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_from_operand(arguments, sinew_option_values(arguments, "clips"), &err);
    if (!rig)
        return sinew_bad_input(&err);
    if (sinew_option_value(arguments, "json"))
        print_json(arguments->operands.items[0], rig);
    else
        print_text(rig);
    sinew_rig_release(rig);
    return SINEW_EXIT_OK;
}

const sinew_cli_command sinew_inspect_command = {
    "inspect", "FILE", "Lists a model's bones, joints, roles, clips, skins, morphs and warnings.", 1, 1, options, run,
};
