#include "server/anim/robot_model.h"

#include <stdlib.h>

#include "protocol/memory.h"

const char *const sinew_joint_type_names[] = {"revolute", "continuous", "prismatic", NULL};
const char *const sinew_visual_shape_names[] = {"box", "cylinder", "capsule", "sphere", "mesh", NULL};

sinew_robot *sinew_robot_new(void) {
    sinew_robot *robot = sinew_alloc(1, sizeof *robot);
    atomic_init(&robot->holders, 1);
    return robot;
}

const sinew_robot *sinew_robot_retain(const sinew_robot *robot) {
    atomic_fetch_add_explicit(&((sinew_robot *)robot)->holders, 1, memory_order_relaxed);
    return robot;
}

void sinew_robot_release(const sinew_robot *robot) {
    sinew_robot *last = (sinew_robot *)robot;
    if (!last || atomic_fetch_sub_explicit(&last->holders, 1, memory_order_acq_rel) > 1)
        return;
    for (size_t i = 0; i < last->files.count; i++)
        sinew_blob_release(((sinew_robot_file *)last->files.items[i])->bytes);
    sinew_list_free(&last->files);
    sinew_map_free(&last->file_names);
    sinew_map_free(&last->joint_names);
    sinew_arena_free(&last->arena);
    free(last);
}

const sinew_robot_file *sinew_robot_add_file(sinew_robot *robot, const sinew_robot_file *file) {
    sinew_robot_file *copy = sinew_arena_alloc(&robot->arena, 1, sizeof *copy);
    *copy = (sinew_robot_file){sinew_arena_printf(&robot->arena, "%s", file->name), file->content_type,
                               sinew_blob_retain(file->bytes), file->hash};
    sinew_list_add(&robot->files, copy);
    sinew_map_put(&robot->file_names, copy->name, copy);
    return copy;
}
