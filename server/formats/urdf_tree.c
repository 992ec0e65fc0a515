/* Joins a URDF's links into one tree, and puts them in depth-first order. */
#include <string.h>

#include "protocol/params.h"
#include "server/formats/urdf_document.h"

typedef struct tree {
    sinew_urdf *urdf;
    sinew_list links; /* in the file's order */
    sinew_map names;  /* to the same */
} tree;

static const char *read_name(sinew_urdf *urdf, const sinew_xml *element) {
    const char *name = sinew_urdf_text(urdf, element, "name");
    if (!name || strlen(name) <= SINEW_MAX_NAME)
        return name;
    sinew_urdf_complain(urdf, element, "a name may have %d bytes; shorten it", SINEW_MAX_NAME);
    return NULL;
}

static bool refuse_repeat(sinew_urdf *urdf, const sinew_xml *element, const sinew_xml *first) {
    return sinew_urdf_fail(urdf, element, "the name is repeated from line %d; rename or remove one of the two",
                           first->line);
}

static bool add_link(tree *t, const sinew_xml *element) {
    const char *name = read_name(t->urdf, element);
    if (!name)
        return false;
    const sinew_urdf_link *first = sinew_map_get(&t->names, name);
    if (first)
        return refuse_repeat(t->urdf, element, first->element);
    if (t->links.count >= SINEW_MAX_BONES)
        return sinew_fail(t->urdf->err, SINEW_ERROR_LIMIT, "line %d: a robot may have %d links", element->line,
                          SINEW_MAX_BONES);
    sinew_urdf_link *link = sinew_arena_alloc(&t->urdf->scratch, 1, sizeof *link);
    *link = (sinew_urdf_link){name, element, .bone = -1};
    sinew_list_add(&t->links, link);
    sinew_map_put(&t->names, name, link);
    return true;
}

/* `end` is "parent" or "child". */
static sinew_urdf_link *find_end(tree *t, const sinew_xml *joint, const char *end) {
    const sinew_xml *element = sinew_xml_child(joint, end);
    if (!element)
        sinew_urdf_complain(t->urdf, joint, "it has no %s; add <%s link=\"...\"/>", end, end);
    const char *name = element ? sinew_urdf_text(t->urdf, element, "link") : NULL;
    sinew_urdf_link *link = name ? sinew_map_get(&t->names, name) : NULL;
    if (name && !link)
        sinew_urdf_complain(t->urdf, element, "its %s \"%.100s\" is no link; correct the name, or add that <link>", end,
                            name);
    return link;
}

static bool add_joint(tree *t, const sinew_xml *joint) {
    const char *name = read_name(t->urdf, joint);
    if (!name)
        return false;
    const sinew_xml *first = sinew_map_get(&t->urdf->joints, name);
    if (first)
        return refuse_repeat(t->urdf, joint, first);
    sinew_map_put(&t->urdf->joints, name, (void *)joint);

    sinew_urdf_link *parent = find_end(t, joint, "parent");
    sinew_urdf_link *child = parent ? find_end(t, joint, "child") : NULL;
    if (!child)
        return false;
    if (child->joint)
        return sinew_urdf_fail(t->urdf, joint,
                               "it closes a loop, as link \"%s\" is already the child of the joint on line %d; remove "
                               "one of the two, and let a <mimic> move the open end",
                               child->name, child->joint->line);
    child->joint = joint;
    child->parent = parent;
    if (parent->last_child)
        parent->last_child->next_sibling = child;
    else
        parent->first_child = child;
    parent->last_child = child;
    return true;
}

static bool add_all(tree *t, const char *kind, bool (*add)(tree *t, const sinew_xml *element)) {
    for (const sinew_xml *element = sinew_xml_child(t->urdf->root, kind); element; element = sinew_xml_next(element)) {
        if (!add(t, element))
            return false;
    }
    return true;
}

static void walk_depth_first(sinew_urdf_link *link, sinew_list *order) {
    while (link) {
        link->bone = (int)order->count;
        sinew_list_add(order, link);
        sinew_urdf_link *next = link->first_child;
        for (; !next && link; link = link->parent)
            next = link->next_sibling;
        link = next;
    }
}

/* No root is above `link`, so enough steps up end on the loop itself. */
static bool refuse_loop(const tree *t, const sinew_urdf_link *link) {
    for (size_t steps = 0; steps < t->links.count; steps++)
        link = link->parent;
    return sinew_urdf_fail(t->urdf, link->joint,
                           "it closes a loop, in which link \"%s\" is its own ancestor; remove a joint of the loop",
                           link->name);
}

static bool order_links(const tree *t) {
    if (t->links.count == 0)
        return sinew_urdf_fail(t->urdf, t->urdf->root, "the robot has no <link>; it needs at least one");
    const sinew_urdf_link *roots[2] = {0};
    for (size_t i = 0; i < t->links.count; i++) {
        sinew_urdf_link *link = t->links.items[i];
        if (!link->parent) {
            roots[roots[0] != NULL] = link;
            walk_depth_first(link, &t->urdf->links);
        }
    }
    for (size_t i = 0; i < t->links.count; i++) {
        const sinew_urdf_link *link = t->links.items[i];
        if (link->bone < 0)
            return refuse_loop(t, link);
    }
    return !roots[1] ||
           sinew_urdf_fail(t->urdf, roots[1]->element,
                           "it is a second root, beside \"%s\"; join it to the robot by a joint, or remove it",
                           roots[0]->name);
}

bool sinew_urdf_read_tree(sinew_urdf *urdf) {
    tree t = {urdf};
    bool read = add_all(&t, "link", add_link) && add_all(&t, "joint", add_joint) && order_links(&t);
    sinew_list_free(&t.links);
    sinew_map_free(&t.names);
    return read;
}
