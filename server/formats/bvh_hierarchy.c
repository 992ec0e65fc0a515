#include <string.h>

#include "server/anim/doubles.h"
#include "server/formats/bvh_document.h"
#include "server/formats/limits.h"

static const char *const column_names[SINEW_PATH_COUNT][3] = {
    [SINEW_TRANSLATION] = {"Xposition", "Yposition", "Zposition"},
    [SINEW_ROTATION] = {"Xrotation", "Yrotation", "Zrotation"},
    [SINEW_SCALE] = {"Xscale", "Yscale", "Zscale"},
};

static bool expect(sinew_bvh_text *text, const char *keyword, const char *wanted) {
    return sinew_bvh_take(text, keyword) || sinew_bvh_expected(text, wanted);
}

static bool read_offset(sinew_bvh_text *text, float offset[3]) {
    double parts[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!sinew_bvh_take_number(text, "the three numbers of an OFFSET", &parts[axis]))
            return false;
    }
    sinew_vec_store_floats(sinew_vec_of(parts), offset);
    return true;
}

static bool take_column(sinew_bvh_text *text, sinew_bvh_column *column) {
    for (int path = 0; path < SINEW_PATH_COUNT; path++) {
        for (int axis = 0; axis < 3; axis++) {
            *column = (sinew_bvh_column){(sinew_path)path, axis};
            if (sinew_bvh_take(text, column_names[path][axis]))
                return true;
        }
    }
    return false;
}

static bool read_channels(sinew_bvh *bvh, sinew_bvh_joint *joint) {
    sinew_bvh_text *text = &bvh->text;
    double declared;
    if (!sinew_bvh_take_number(text, "the count of CHANNELS", &declared))
        return false;
    bool seen[SINEW_PATH_COUNT][3] = {0};
    sinew_bvh_text last = *text;
    for (sinew_bvh_column column; take_column(text, &column); last = *text) {
        if (seen[column.path][column.axis])
            return sinew_bvh_fail(text, SINEW_ERROR_BAD_FILE, "joint \"%.80s\" lists the channel %s twice",
                                  joint->bone.name, column_names[column.path][column.axis]);
        seen[column.path][column.axis] = true;
        joint->columns[joint->column_count++] = column;
    }
    if (joint->column_count < declared && text->line == last.line)
        return sinew_bvh_expected(text, "a channel such as Xposition or Zrotation");
    if (joint->column_count != declared)
        return sinew_bvh_fail(&last, SINEW_ERROR_BAD_FILE, "joint \"%.80s\" declares %g channels, but lists %d",
                              joint->bone.name, declared, joint->column_count);
    if (joint->column_count > 0)
        sinew_list_add(&bvh->moved, joint);
    bvh->column_count += (size_t)joint->column_count;
    return true;
}

static bool read_end_site(sinew_bvh *bvh, sinew_bvh_joint *joint) {
    sinew_bvh_text *text = &bvh->text;
    sinew_arena unused_name = {0};
    sinew_bvh_take_name(text, &unused_name);
    sinew_arena_free(&unused_name);
    if (!expect(text, "{", "the { of an End Site") || !expect(text, "OFFSET", "the OFFSET of an End Site") ||
        !read_offset(text, joint->bone.end))
        return false;
    if (sinew_bvh_take(text, "CHANNELS") && !expect(text, "0", "0 channels on an End Site"))
        return false;
    return expect(text, "}", "the } of an End Site");
}

/* `*open` is the joint whose block is being read, or -1. The new joint takes its place. */
static bool open_joint(sinew_bvh *bvh, int *open) {
    sinew_bvh_text *text = &bvh->text;
    sinew_arena *arena = &bvh->source->arena;
    int index = (int)bvh->joints.count;
    if (index == SINEW_MAX_BONES)
        return sinew_bvh_fail(text, SINEW_ERROR_LIMIT, "a BVH file may have %d joints", SINEW_MAX_BONES);
    const char *name = sinew_bvh_take_name(text, arena);
    if (strlen(name) > SINEW_MAX_BVH_NAME)
        return sinew_bvh_fail(text, SINEW_ERROR_LIMIT, "a joint's name may have %d bytes", SINEW_MAX_BVH_NAME);
    if (!*name)
        name = sinew_arena_printf(arena, "joint_%d", index);

    sinew_bvh_joint *joint = sinew_arena_alloc(&bvh->scratch, 1, sizeof *joint);
    joint->bone = (sinew_bone_source){.name = name, .parent = *open, .node = index, .rest = SINEW_TRANSFORM_IDENTITY};
    joint->line = text->line;
    sinew_list_add(&bvh->joints, joint);
    *open = index;
    return expect(text, "{", "the { of a joint");
}

static bool is_first(sinew_bvh_text *text, const sinew_bvh_joint *joint, const char *keyword, bool *seen) {
    if (*seen)
        return sinew_bvh_fail(text, SINEW_ERROR_BAD_FILE, "joint \"%.80s\" has a second %s", joint->bone.name, keyword);
    *seen = true;
    return true;
}

/* Reads one thing in the block of the joint `*open`. */
static bool read_member(sinew_bvh *bvh, int *open) {
    sinew_bvh_text *text = &bvh->text;
    sinew_bvh_joint *joint = bvh->joints.items[*open];
    if (sinew_bvh_take(text, "OFFSET"))
        return is_first(text, joint, "OFFSET", &joint->has_offset) && read_offset(text, joint->bone.rest.translation);
    if (sinew_bvh_take(text, "CHANNELS"))
        return is_first(text, joint, "CHANNELS", &joint->has_channels) && read_channels(bvh, joint);
    if (sinew_bvh_take(text, "JOINT"))
        return open_joint(bvh, open);
    if (sinew_bvh_take(text, "End") || sinew_bvh_take(text, "EndSite"))
        return read_end_site(bvh, joint);
    if (sinew_bvh_take(text, "}")) {
        *open = joint->bone.parent;
        return true;
    }
    return sinew_bvh_expected(text, sinew_arena_printf(&bvh->scratch, "the } of joint \"%.80s\" from line %d",
                                                       joint->bone.name, joint->line));
}

/* Some files say HIERARCHY again before each further root. */
static bool take_root(sinew_bvh_text *text) {
    sinew_bvh_take(text, "HIERARCHY");
    return sinew_bvh_take(text, "ROOT");
}

bool sinew_bvh_read_hierarchy(sinew_bvh *bvh) {
    while (take_root(&bvh->text)) {
        int open = -1;
        if (!open_joint(bvh, &open))
            return false;
        while (open >= 0) {
            if (!read_member(bvh, &open))
                return false;
        }
    }
    if (bvh->joints.count == 0)
        return sinew_bvh_expected(&bvh->text, "a ROOT");

    sinew_rig_source *source = bvh->source;
    source->bone_count = (int)bvh->joints.count;
    source->bones = sinew_arena_alloc(&source->arena, bvh->joints.count, sizeof *source->bones);
    for (int i = 0; i < source->bone_count; i++)
        source->bones[i] = ((const sinew_bvh_joint *)bvh->joints.items[i])->bone;
    return true;
}
