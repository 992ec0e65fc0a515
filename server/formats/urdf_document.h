/* What the parts of the URDF reader share. */
#pragma once

#include <locale.h>

#include "server/formats/urdf.h"
#include "server/formats/xml.h"

/* A link, with the joint above it. */
typedef struct sinew_urdf_link {
    const char *name;
    const sinew_xml *element;
    const sinew_xml *joint; /* NULL for the root */
    struct sinew_urdf_link *parent;
    struct sinew_urdf_link *first_child;
    struct sinew_urdf_link *last_child;
    struct sinew_urdf_link *next_sibling;
    int bone; /* -1 until the walk from the root reaches it */
} sinew_urdf_link;

typedef struct sinew_urdf {
    const sinew_xml *root;
    sinew_list links; /* of sinew_urdf_link, by bone */
    sinew_map joints; /* from a name to its element, for fixed joints too */
    sinew_robot *robot;
    sinew_rig_source *source;
    sinew_origin *origin;
    locale_t plain_locale;
    sinew_arena scratch;
    sinew_error *err;
} sinew_urdf;

/* These say the element's line, and the link or joint that it is in, before the message. */
void sinew_urdf_complain(sinew_urdf *urdf, const sinew_xml *at, const char *format, ...) SINEW_PRINTF(3);
void sinew_urdf_warn(sinew_urdf *urdf, const sinew_xml *at, const char *format, ...) SINEW_PRINTF(3);
#define sinew_urdf_fail(...) (sinew_urdf_complain(__VA_ARGS__), false)

/* A warning that says its own place. */
void sinew_urdf_note(sinew_urdf *urdf, const char *format, ...) SINEW_PRINTF(2);

/* An attribute that must be there and not be empty; or NULL. */
const char *sinew_urdf_text(sinew_urdf *urdf, const sinew_xml *element, const char *key);

/* Reads `count` finite numbers. If the element is NULL, or lacks the attribute, `numbers` is left alone. */
bool sinew_urdf_numbers(sinew_urdf *urdf, const sinew_xml *element, const char *key, int count, double *numbers);

/* The same for numbers that must also lie within SINEW_URDF_LARGEST of 0. */
bool sinew_urdf_measures(sinew_urdf *urdf, const sinew_xml *element, const char *key, int count, double *numbers);
#define SINEW_URDF_LARGEST 1e9

/* The <origin> in `element`, or the identity. */
bool sinew_urdf_origin(sinew_urdf *urdf, const sinew_xml *element, sinew_rigid *origin);

/* The stages, in order. */
bool sinew_urdf_read_tree(sinew_urdf *urdf);
bool sinew_urdf_read_joints(sinew_urdf *urdf);
bool sinew_urdf_read_mimics(sinew_urdf *urdf, sinew_joint *joints);
void sinew_urdf_read_visuals(sinew_urdf *urdf);
void sinew_urdf_load_meshes(sinew_urdf *urdf, sinew_visual *visuals);
