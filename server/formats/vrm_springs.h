/* What the two ways of writing spring bones have in common. */
#pragma once

#include "server/formats/vrm_document.h"

/* Indices into the avatar's colliders. */
typedef struct sinew_vrm_group {
    int count;
    int *colliders;
} sinew_vrm_group;

typedef struct sinew_vrm_springs {
    sinew_avatar *avatar;
    int group_count;
    sinew_vrm_group *groups;
    bool *swings; /* by bone: it is a joint already */
    size_t pair_count;
} sinew_vrm_springs;

/* Makes room for all that the limits allow, and for the groups that `owner` lists. */
sinew_vrm_springs sinew_vrm_springs_open(sinew_gltf *gltf, const cJSON *owner);

/* `stiffness` is the key of that setting. */
bool sinew_vrm_hair_settings(sinew_gltf *gltf, const cJSON *json, const char *stiffness, sinew_hair_settings *settings);

/* Reads the `center` and the `colliderGroups` of a spring, which is called `place` in warnings. */
bool sinew_vrm_hair_chain(sinew_gltf *gltf, const cJSON *json, const char *place, sinew_vrm_springs *springs,
                          sinew_hair_chain *chain);

bool sinew_vrm_add_collider(sinew_gltf *gltf, sinew_vrm_springs *springs, sinew_hair_collider collider);

/* A chain is added with its first joint, and has then been given its `root`. Its joints are added together. */
bool sinew_vrm_add_joint(sinew_gltf *gltf, sinew_vrm_springs *springs, sinew_hair_chain *chain, sinew_hair_joint joint);
