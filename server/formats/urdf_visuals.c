/* Reads what a URDF's links look like. A visual that cannot be read is left out with a warning, as the robot moves
 * just as well without it. */
#include <string.h>

#include "server/formats/urdf_document.h"

typedef struct looks {
    sinew_urdf *urdf;
    sinew_map colors; /* from a material's name to the four numbers of the first that has a colour */
} looks;

static void warn_of_error(sinew_urdf *urdf, const char *outcome) {
    sinew_urdf_note(urdf, "%s; %s", urdf->err->message, outcome);
}

/* NULL if the material has no colour of its own. */
static double *read_color(sinew_urdf *urdf, const sinew_xml *material) {
    const sinew_xml *element = sinew_xml_child(material, "color");
    if (!sinew_xml_attribute(element, "rgba"))
        return NULL;
    double *color = sinew_arena_alloc(&urdf->scratch, 4, sizeof *color);
    if (!sinew_urdf_numbers(urdf, element, "rgba", 4, color)) {
        warn_of_error(urdf, "the colour is left out");
        return NULL;
    }
    for (int i = 0; i < 4; i++)
        color[i] = sinew_clamp(color[i], 0, 1);
    return color;
}

/* A material may be defined beside the links or in any visual, and used by name before or after. */
static void name_colors(looks *l) {
    for (const sinew_xml *material = sinew_xml_child(l->urdf->root, "material"); material;
         material = sinew_xml_next(material)) {
        const char *name = sinew_xml_attribute(material, "name");
        if (name && !sinew_map_get(&l->colors, name))
            sinew_map_put(&l->colors, name, read_color(l->urdf, material));
    }
}

static void paint(sinew_visual *visual, const double *color) {
    if (!color || visual->has_color)
        return;
    visual->has_color = true;
    memcpy(visual->color, color, sizeof visual->color);
}

static bool read_sizes(sinew_urdf *urdf, const sinew_xml *shape, const char *key, int count, double *sizes) {
    if (!sinew_urdf_text(urdf, shape, key) || !sinew_urdf_measures(urdf, shape, key, count, sizes))
        return false;
    for (int i = 0; i < count; i++) {
        if (sizes[i] < 0)
            return sinew_urdf_fail(urdf, shape, "%s of <%s> must not be negative", key, shape->name);
    }
    return true;
}

static bool read_mesh(sinew_urdf *urdf, const sinew_xml *shape, sinew_visual *visual) {
    const char *filename = sinew_urdf_text(urdf, shape, "filename");
    if (!filename)
        return false;
    visual->filename = sinew_arena_printf(&urdf->robot->arena, "%s", filename);
    visual->size[0] = visual->size[1] = visual->size[2] = 1;
    return sinew_urdf_measures(urdf, shape, "scale", 3, visual->size);
}

static bool read_shape(sinew_urdf *urdf, const sinew_xml *element, sinew_visual *visual) {
    const sinew_xml *geometry = sinew_xml_child(element, "geometry");
    for (int kind = 0; sinew_visual_shape_names[kind]; kind++) {
        const sinew_xml *shape = sinew_xml_child(geometry, sinew_visual_shape_names[kind]);
        if (!shape)
            continue;
        visual->shape = (sinew_visual_shape)kind;
        if (kind == SINEW_VISUAL_MESH)
            return read_mesh(urdf, shape, visual);
        if (kind == SINEW_VISUAL_BOX)
            return read_sizes(urdf, shape, "size", 3, visual->size);
        return read_sizes(urdf, shape, "radius", 1, &visual->radius) &&
               (kind == SINEW_VISUAL_SPHERE || read_sizes(urdf, shape, "length", 1, &visual->length));
    }
    return sinew_urdf_fail(urdf, element, "<visual> has no <geometry> with a box, cylinder, capsule, sphere or mesh");
}

static size_t count_visuals(const sinew_urdf *urdf) {
    size_t count = 0;
    for (size_t i = 0; i < urdf->links.count; i++) {
        const sinew_urdf_link *link = urdf->links.items[i];
        for (const sinew_xml *at = sinew_xml_child(link->element, "visual"); at; at = sinew_xml_next(at))
            count++;
    }
    return count;
}

/* `material` gets the name of the visual's material, or NULL. */
static bool read_visual(looks *l, const sinew_xml *element, sinew_visual *visual, const char **material) {
    if (!sinew_urdf_origin(l->urdf, element, &visual->origin) || !read_shape(l->urdf, element, visual))
        return false;
    const sinew_xml *given = sinew_xml_child(element, "material");
    double *color = read_color(l->urdf, given);
    paint(visual, color);
    *material = sinew_xml_attribute(given, "name");
    if (*material && **material && !sinew_map_get(&l->colors, *material))
        sinew_map_put(&l->colors, *material, color);
    return true;
}

void sinew_urdf_read_visuals(sinew_urdf *urdf) {
    sinew_robot *robot = urdf->robot;
    size_t most = count_visuals(urdf);
    sinew_visual *visuals = sinew_arena_alloc(&robot->arena, most, sizeof *visuals);
    const char **materials = sinew_arena_alloc(&urdf->scratch, most, sizeof *materials);
    looks l = {urdf};
    name_colors(&l);
    for (size_t i = 0; i < urdf->links.count; i++) {
        const sinew_urdf_link *link = urdf->links.items[i];
        for (const sinew_xml *at = sinew_xml_child(link->element, "visual"); at; at = sinew_xml_next(at)) {
            visuals[robot->visual_count] = (sinew_visual){link->bone};
            if (read_visual(&l, at, &visuals[robot->visual_count], &materials[robot->visual_count]))
                robot->visual_count++;
            else
                warn_of_error(urdf, "the visual is left out");
        }
    }
    for (int i = 0; i < robot->visual_count; i++)
        paint(&visuals[i], materials[i] ? sinew_map_get(&l.colors, materials[i]) : NULL);
    sinew_map_free(&l.colors);
    robot->visuals = visuals;
    sinew_urdf_load_meshes(urdf, visuals);
}
