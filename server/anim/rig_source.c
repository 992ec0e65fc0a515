#include "server/anim/rig_source.h"

#include <string.h>

/* A model holds all that its rig was made from. A rig without one has only bones. */
sinew_digest sinew_rig_source_hash(const sinew_rig_source *source) {
    if (source->content.text[0])
        return source->content;
    if (source->robot)
        return source->robot->hash;
    if (source->model)
        return sinew_digest_of(source->model->bytes.data, source->model->bytes.size);
    sinew_buffer bytes = {0};
    for (int i = 0; i < source->bone_count; i++) {
        const sinew_bone_source *bone = &source->bones[i];
        sinew_buffer_add(&bytes, bone->name, strlen(bone->name) + 1);
        sinew_buffer_add(&bytes, &bone->parent, sizeof bone->parent);
        sinew_buffer_add(&bytes, bone->rest.translation, sizeof bone->rest.translation);
        sinew_buffer_add(&bytes, bone->rest.rotation, sizeof bone->rest.rotation);
        sinew_buffer_add(&bytes, bone->rest.scale, sizeof bone->rest.scale);
    }
    sinew_digest hash = sinew_digest_of(bytes.data, bytes.size);
    sinew_buffer_free(&bytes);
    return hash;
}

void sinew_rig_source_free(sinew_rig_source *source) {
    sinew_list_free(&source->warnings);
    sinew_blob_release(source->model);
    sinew_blob_release(source->text);
    sinew_robot_release(source->robot);
    sinew_arena_free(&source->arena);
    *source = (sinew_rig_source){0};
}
