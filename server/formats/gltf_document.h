/* A glTF file while it is being read, and the stages that read it. For the gltf*.c and vrm*.c files alone.
 *
 * cJSON finds an element or a key by walking a list. So arrays are only ever iterated, and whatever can be referred to
 * by index is parsed once into a plain array. That keeps the time linear in the file's size. */
#pragma once

#include "protocol/json.h"
#include "server/formats/gltf.h"

#define SINEW_GLTF_MESHOPT "EXT_meshopt_compression"

typedef struct sinew_gltf_buffer {
    sinew_span bytes;
    const sinew_resource *resource; /* which the bytes start; NULL if there is no URI */
} sinew_gltf_buffer;

typedef struct sinew_gltf_view {
    sinew_span bytes;
    size_t stride;   /* 0 if elements are packed */
    bool is_decoded; /* its bytes are in no buffer */
} sinew_gltf_view;

typedef struct sinew_gltf_accessor sinew_gltf_accessor;

typedef struct sinew_gltf_mesh {
    const cJSON *json;
    int primitive_count;
    int target_count; /* the most that any of its primitives has */
} sinew_gltf_mesh;

/* What one bone draws. */
typedef struct sinew_gltf_instance {
    const cJSON *node;
    int mesh; /* these two are -1 for none */
    int skin;
    int first_morph;
    int morph_count;
} sinew_gltf_instance;

typedef struct sinew_gltf {
    cJSON *json;
    sinew_span binary; /* the GLB's chunk */
    sinew_origin *origin;
    sinew_rig_source *source;
    sinew_error *err;
    sinew_arena scratch; /* owns the arrays below */
    size_t numbers_used;
    const char *counted; /* what those numbers belong to, for the error */

    int buffer_count;
    sinew_gltf_buffer *buffers;
    int view_count;
    sinew_gltf_view *views;
    size_t decoded_size; /* of all compressed views; the origin's size counts it too */
    int accessor_count;
    sinew_gltf_accessor *accessors;
    int node_count;
    int *bone_of_node;              /* -1 for a node that is no bone */
    sinew_gltf_instance *instances; /* by bone */
    int mesh_count;
    sinew_gltf_mesh *meshes;
} sinew_gltf;

/* The stages, in order. */
bool sinew_gltf_read_buffers(sinew_gltf *gltf);
bool sinew_gltf_read_accessors(sinew_gltf *gltf);
bool sinew_gltf_read_nodes(sinew_gltf *gltf);
bool sinew_gltf_read_skins(sinew_gltf *gltf);
bool sinew_gltf_read_morphs(sinew_gltf *gltf);
bool sinew_gltf_read_animations(sinew_gltf *gltf);
bool sinew_gltf_read_vrm(sinew_gltf *gltf);
/* Only skinning on the CPU needs vertices, so what is wrong with them becomes the source's `mesh_fault`. */
void sinew_gltf_read_vertices(sinew_gltf *gltf);
/* Makes the source's model from the JSON, which it rewrites, the buffers and the images. */
bool sinew_gltf_pack(sinew_gltf *gltf);

/* Gives `view`, whose size is set, the bytes that its meshopt `extension` stands for. */
bool sinew_gltf_decode_view(sinew_gltf *gltf, const cJSON *extension, sinew_span compressed, sinew_gltf_view *view);

/* Whether sinew_gltf_read_vrm reads the extension of that name. */
bool sinew_gltf_is_vrm_extension(const char *name);

/* An accessor's elements as finite floats, in the source's arena. It must have `width` components. NULL on failure. */
float *sinew_gltf_floats(sinew_gltf *gltf, int accessor, int width, int *count);

/* The same for key times, which never fall. Samplers with one accessor get one array. */
const float *sinew_gltf_times(sinew_gltf *gltf, int accessor, int *count);

/* The elements that are not zero, of an accessor that must have `count` elements of three components. */
bool sinew_gltf_offsets(sinew_gltf *gltf, int accessor, int count, sinew_offsets *offsets);

/* Whether an accessor has a view. */
bool sinew_gltf_is_stored(const sinew_gltf *gltf, int accessor);

#define sinew_gltf_fail(gltf, ...) sinew_fail((gltf)->err, SINEW_ERROR_BAD_FILE, __VA_ARGS__)

void sinew_gltf_warn(sinew_gltf *gltf, const char *format, ...) SINEW_PRINTF(2);

/* Counts `numbers` against the model's allowance, before they are allocated or worked on. */
bool sinew_gltf_spend(sinew_gltf *gltf, size_t numbers);

/* Calls `read` for each object in the array `key` of `parent`, which may be absent, and puts the place in any error. */
typedef bool sinew_gltf_reader(sinew_gltf *gltf, cJSON *item, int index, void *context);
bool sinew_gltf_each(sinew_gltf *gltf, const cJSON *parent, const char *key, sinew_gltf_reader *read, void *context);

/* The length of the array `key`; 0 if there is none. */
int sinew_gltf_count(const cJSON *parent, const char *key);

/* The member `key`; NULL also for a JSON null, which some exporters write for what is absent. */
cJSON *sinew_gltf_get(const cJSON *object, const char *key);

/* The extension `name` of `owner`, or NULL. */
static inline const cJSON *sinew_gltf_extension(const cJSON *owner, const char *name) {
    return sinew_gltf_get(sinew_gltf_get(owner, "extensions"), name);
}

/* The member `key` if it is text, or "". */
const char *sinew_gltf_text(const cJSON *object, const char *key);

/* The object's name in the source's arena, or `kind`_`index` if it has none. */
const char *sinew_gltf_name(sinew_gltf *gltf, const cJSON *object, const char *kind, int index);

/* Checks `value`, called `key` in errors, as an index into `count` things. */
bool sinew_gltf_as_index(sinew_gltf *gltf, const cJSON *value, const char *key, int count, int *index);

/* These read the member `key`. The optional ones leave the result alone if it is absent. */
bool sinew_gltf_index(sinew_gltf *gltf, const cJSON *object, const char *key, int count, int *index);
bool sinew_gltf_optional_index(sinew_gltf *gltf, const cJSON *object, const char *key, int count, int *index);
bool sinew_gltf_size(sinew_gltf *gltf, const cJSON *object, const char *key, size_t *size);
bool sinew_gltf_optional_size(sinew_gltf *gltf, const cJSON *object, const char *key, size_t *size);
bool sinew_gltf_optional_floats(sinew_gltf *gltf, const cJSON *object, const char *key, int count, float *floats);
bool sinew_gltf_optional_array(sinew_gltf *gltf, const cJSON *object, const char *key, cJSON **array);

/* Makes a quaternion unit length. False if it is zero. */
bool sinew_gltf_normalise(float rotation[4]);
