/* Reading assimp's keys at any time. Times are in its ticks. */
#pragma once

#include "server/formats/assimp_scene.h"

/* What one clip does to one node: a channel for each link, or NULL. */
typedef struct sinew_assimp_track {
    const struct aiNodeAnim *links[SINEW_ASSIMP_MAX_LINKS];
    const struct aiMeshMorphAnim *morphs;
    bool is_scaled; /* otherwise than at rest; known once it is written */
} sinew_assimp_track;

/* Adds the time of each key of the links to `ticks`, as doubles. */
void sinew_assimp_add_key_times(const sinew_assimp_node *node, const sinew_assimp_track *track, sinew_buffer *ticks);

/* Whether the node turns or scales about a pivot, so that its origin moves along curves between keys. */
bool sinew_assimp_swings(const sinew_assimp_node *node, const sinew_assimp_track *track);

/* The product of the node's links. */
void sinew_assimp_sample(const sinew_assimp_node *node, const sinew_assimp_track *track, double tick, mat4 product);

/* Fills `weights`, [count][morph_count] and zeroed, for `ticks` that rise. */
void sinew_assimp_sample_morphs(const struct aiMeshMorphAnim *channel, const double *ticks, size_t count,
                                size_t morph_count, float *weights);
