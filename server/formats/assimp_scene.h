/* A scene of assimp's while it is written as a GLB, and the stages that write it. For the converter's process alone,
 * which ends straight afterwards: so the stages free only what is large. */
#pragma once

#include "server/anim/transform.h"
#include "server/base/map.h"
#include "server/formats/assimp_library.h"
#include "server/formats/glb_builder.h"

enum {
    SINEW_ASSIMP_MAX_LINKS = 16
};

/* A node of the GLB. */
typedef struct sinew_assimp_node {
    int index;
    cJSON *json;
    const struct sinew_assimp_node *top;         /* itself, or its ancestor that has no parent */
    const struct sinew_assimp_node *unscaled_by; /* the parent, if its scale moves this node but does not scale it */
    vec3 scale;                                  /* at rest, as the file has it */
    int morph_count;

    /* assimp makes an FBX node into a chain: a link for each pivot, offset and turn, and then the node itself. The
     * product of these is the one transform. */
    const struct aiNode *links[SINEW_ASSIMP_MAX_LINKS];
    int link_count;
    const struct aiNode *source; /* the last link */
    mat4 geometric;              /* moves its meshes but not its children; in the file's units */
    float unit;                  /* what the file's lengths in this node's space are multiplied by */
} sinew_assimp_node;

typedef struct sinew_assimp_scene {
    const sinew_assimp_library *library;
    const struct aiScene *scene;
    sinew_convert_format format;
    sinew_span file;
    sinew_glb_builder glb;

    mat4 to_world;      /* from the file's axes and units to ours */
    sinew_list nodes;   /* by index */
    sinew_map by_name;  /* from the name of any link to its node; of namesakes, one with no mesh */
    sinew_map morphing; /* from a name to the node with morphs */
    bool skin_spans_tops;
    const struct aiMesh *unbounded; /* a mesh with a vertex that is not finite, or NULL */
    bool *is_textured;              /* by material */
} sinew_assimp_scene;

/* Fills the empty `glb`. Warnings go to standard error, one to a line. */
bool sinew_assimp_write(const sinew_assimp_library *library, sinew_span file, sinew_convert_format format,
                        sinew_buffer *glb, sinew_error *err);

/* The stages, in order. */
void sinew_assimp_write_nodes(sinew_assimp_scene *s);
void sinew_assimp_write_materials(sinew_assimp_scene *s);
void sinew_assimp_write_meshes(sinew_assimp_scene *s);
void sinew_assimp_write_clips(sinew_assimp_scene *s);
void sinew_assimp_write_tops(sinew_assimp_scene *s);

/* A node that stays where its parent is, for a further mesh. */
sinew_assimp_node *sinew_assimp_add_holder(sinew_assimp_scene *s, sinew_assimp_node *parent, const char *name)
    __attribute__((nonnull));

/* The node's transform in the GLB, given the product of its links and the scale of `unscaled_by`, or NULL. */
sinew_transform sinew_assimp_local(sinew_assimp_scene *s, const sinew_assimp_node *node, mat4 product,
                                   const float *parent_scale);

/* Which part of an FBX transform a link is, such as "PreRotation"; NULL for a node of the file's own. */
const char *sinew_assimp_link_kind(const struct aiNode *link);

void sinew_assimp_matrix(const struct aiMatrix4x4 *from, mat4 to);

enum {
    SINEW_ASSIMP_INFLUENCES = 8
};

/* The heaviest first. The weights sum to 1. */
typedef struct sinew_assimp_influences {
    float weights[SINEW_ASSIMP_INFLUENCES];
    uint16_t joints[SINEW_ASSIMP_INFLUENCES];
} sinew_assimp_influences;

/* The skin that the meshes of one node share. Start it with `holder` alone. */
typedef struct sinew_assimp_skin {
    const sinew_assimp_node *holder;
    sinew_list joints; /* nodes */
    sinew_buffer inverse_binds;
} sinew_assimp_skin;

/* Adds the mesh's bones to the skin, and returns each vertex's influences, for the caller to free. */
sinew_assimp_influences *sinew_assimp_bind(sinew_assimp_scene *s, sinew_assimp_skin *skin, const struct aiMesh *mesh);

/* Writes the skin as the one at `index`, and frees it. */
void sinew_assimp_write_skin(sinew_assimp_scene *s, sinew_assimp_skin *skin, int index);
