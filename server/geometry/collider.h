/* A solid to keep out of: a sphere, a capsule, or all that is behind a plane. A plain value, in any one space. */
#pragma once

#include "protocol/params.h"

typedef enum sinew_collider_type {
    SINEW_SPHERE,
    SINEW_CAPSULE,
    SINEW_PLANE,
} sinew_collider_type;

typedef struct sinew_collider {
    sinew_collider_type type;
    double start[3];  /* a sphere's centre, one end of a capsule's axis, or a point of a plane */
    double end[3];    /* a capsule's other end; else the same as `start` */
    double normal[3]; /* a plane's: unit length, toward the free side */
    double radius;    /* 0 for a plane */
} sinew_collider;

/* Where something is nearest to a collider, or deepest in it. */
typedef struct sinew_gap {
    double distance;  /* to the surface; below 0 inside */
    double normal[3]; /* unit length: the shortest way out, or further away */
    double share;     /* of the way along a segment; 0 for a point */
} sinew_gap;

sinew_gap sinew_collider_gap(const sinew_collider *collider, const double point[3]);
sinew_gap sinew_collider_segment_gap(const sinew_collider *collider, const double from[3], const double to[3]);

/* A collider as JSON gives it. */
typedef struct sinew_collider_args {
    int type;
    double center[3], start[3], end[3], radius, point[3], normal[3];
} sinew_collider_args;

extern const char *const sinew_collider_type_names[];

/* The rows of a table whose struct starts with a sinew_collider_args. */
#define SINEW_COLLIDER_FIELD(name) SINEW_FIELD(sinew_collider_args, name)
// clang-format off
#define SINEW_COLLIDER_ROWS \
    {SINEW_COLLIDER_FIELD(type), SINEW_CHOICE, SINEW_REQUIRED, "The shape.", .choices = sinew_collider_type_names}, \
    {SINEW_COLLIDER_FIELD(center), SINEW_VEC3, SINEW_DEFAULTED, "Of a sphere.", "m", .needs = "type=sphere"}, \
    {SINEW_COLLIDER_FIELD(start), SINEW_VEC3, SINEW_DEFAULTED, "One end of a capsule's axis.", "m", \
     .needs = "type=capsule"}, \
    {SINEW_COLLIDER_FIELD(end), SINEW_VEC3, SINEW_DEFAULTED, "The other end.", "m", .needs = "type=capsule"}, \
    {SINEW_COLLIDER_FIELD(radius), SINEW_NUMBER, SINEW_OPTIONAL, "A sphere or a capsule needs one.", "m", .max = 1e6, \
     .needs = "type=sphere|capsule"}, \
    {SINEW_COLLIDER_FIELD(point), SINEW_VEC3, SINEW_DEFAULTED, "On a plane.", "m", .needs = "type=plane"}, \
    {SINEW_COLLIDER_FIELD(normal), SINEW_VEC3, SINEW_OPTIONAL, "Toward a plane's free side. By default +Y.", \
     .needs = "type=plane"}
// clang-format on

extern const sinew_param sinew_collider_params[];

/* Reads and checks one. `others` is as for sinew_params_read. */
bool sinew_collider_read(const cJSON *json, const sinew_param *others, sinew_collider *collider, sinew_error *err);
