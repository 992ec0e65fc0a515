#include <string.h>

#include "server/formats/limits.h"
#include "server/formats/urdf_document.h"

#define XACRO_CURE "expand the file first, as with `xacro robot.urdf.xacro > robot.urdf`"

static bool is_robot(sinew_urdf *urdf) {
    const char *name = urdf->root->name;
    if (strcmp(name, "robot") == 0)
        return true;
    return sinew_urdf_fail(urdf, urdf->root, "it is XML with the root <%.80s>, not a URDF, whose root is <robot>",
                           name);
}

/* Extensions such as <gazebo> may keep substitutions of their own in a finished file. */
static bool is_read(const sinew_xml *element) {
    while (element->parent && element->parent->parent)
        element = element->parent;
    return strcmp(element->name, "link") == 0 || strcmp(element->name, "joint") == 0 ||
           strcmp(element->name, "material") == 0;
}

static bool has_no_xacro(sinew_urdf *urdf) {
    for (const sinew_xml *element = urdf->root; element; element = sinew_xml_after(element)) {
        if (strncmp(element->name, "xacro:", strlen("xacro:")) == 0)
            return sinew_urdf_fail(urdf, element, "<%.80s> is unexpanded xacro; " XACRO_CURE, element->name);
        for (const char **pair = element->attributes; *pair; pair += 2) {
            if ((strstr(pair[1], "${") || strstr(pair[1], "$(")) && is_read(element))
                return sinew_urdf_fail(urdf, element, "%.40s=\"%.80s\" is unexpanded xacro; " XACRO_CURE, pair[0],
                                       pair[1]);
        }
    }
    return true;
}

static void make_bones(const sinew_urdf *urdf) {
    sinew_rig_source *source = urdf->source;
    source->bone_count = urdf->robot->link_count;
    source->bones = sinew_arena_alloc(&source->arena, (size_t)source->bone_count, sizeof *source->bones);
    for (int i = 0; i < source->bone_count; i++) {
        const sinew_robot_link *link = &urdf->robot->links[i];
        const char *name = ((const sinew_urdf_link *)urdf->links.items[i])->name;
        sinew_bone_source *bone = &source->bones[i];
        *bone = (sinew_bone_source){sinew_arena_printf(&source->arena, "%s", name), link->parent, -1,
                                    SINEW_TRANSFORM_IDENTITY};
        sinew_vec_store_floats(link->origin.position, bone->rest.translation);
        sinew_quat_store_floats(link->origin.rotation, bone->rest.rotation);
    }
}

static sinew_digest hash_robot(const sinew_buffer *text, const sinew_robot *robot) {
    sinew_buffer all = {0};
    sinew_buffer_add_text(&all, sinew_digest_of(text->data, text->size).text);
    for (size_t i = 0; i < robot->files.count; i++) {
        const sinew_robot_file *file = robot->files.items[i];
        sinew_buffer_add_text(&all, file->name);
        sinew_buffer_add_text(&all, file->hash.text);
    }
    sinew_digest hash = sinew_digest_of(all.data, all.size);
    sinew_buffer_free(&all);
    return hash;
}

bool sinew_urdf_read(const sinew_buffer *text, sinew_origin *origin, sinew_rig_source *source, sinew_error *err) {
    if (text->size > SINEW_MAX_URDF_BYTES)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "a URDF may hold %d MiB", SINEW_MAX_URDF_BYTES >> 20);
    sinew_urdf urdf = {.robot = sinew_robot_new(), .source = source, .origin = origin, .err = err};
    source->robot = urdf.robot;
    urdf.plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    urdf.root = sinew_xml_parse(text->data, text->size, &urdf.scratch, err);
    bool read = urdf.root && is_robot(&urdf) && has_no_xacro(&urdf) && sinew_urdf_read_tree(&urdf) &&
                sinew_urdf_read_joints(&urdf);
    if (read) {
        sinew_urdf_read_visuals(&urdf);
        make_bones(&urdf);
        source->text = sinew_blob_copy(text->data, text->size);
        urdf.robot->hash = hash_robot(text, urdf.robot);
    }
    freelocale(urdf.plain_locale);
    sinew_list_free(&urdf.links);
    sinew_map_free(&urdf.joints);
    sinew_arena_free(&urdf.scratch);
    return read;
}
