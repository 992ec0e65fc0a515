#include "server/anim/rig_source.h"

void sinew_rig_source_free(sinew_rig_source *source) {
    sinew_list_free(&source->warnings);
    sinew_blob_release(source->model);
    sinew_robot_release(source->robot);
    sinew_arena_free(&source->arena);
    *source = (sinew_rig_source){0};
}
