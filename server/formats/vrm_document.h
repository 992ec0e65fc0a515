/* The VRM extensions of a glTF file, while they are being read. For the vrm*.c files alone.
 *
 * An avatar is of use without any one of its springs or expressions. So an item that is wrong is left out with a
 * warning, and only a limit refuses the file. */
#pragma once

#include "server/formats/gltf_document.h"

/* The bone of the node that `value`, called `key` in errors, is the index of. */
bool sinew_vrm_as_bone(sinew_gltf *gltf, const cJSON *value, const char *key, int *bone);
bool sinew_vrm_bone(sinew_gltf *gltf, const cJSON *object, const char *key, int *bone);

/* Calls `read` for each item of the array or object `key` of `parent`, which is called `place` in warnings. */
bool sinew_vrm_each(sinew_gltf *gltf, const cJSON *parent, const char *place, const char *key, sinew_gltf_reader *read,
                    void *context);

/* Turns the error of a failed item into a warning. False if it is a limit's, which stands. */
bool sinew_vrm_leave_out(sinew_gltf *gltf, const char *place);

/* These two read the member `key`, and leave the result alone if it is absent. A number is brought into its range. A
 * vector is three numbers, or an object with x, y and z. */
bool sinew_vrm_number(sinew_gltf *gltf, const cJSON *object, const char *key, double low, double high, double *number);
bool sinew_vrm_vector(sinew_gltf *gltf, const cJSON *object, const char *key, sinew_vec *vector);

/* Fails if `count` things called `what` are more than `limit`. */
bool sinew_vrm_within(sinew_gltf *gltf, size_t count, int limit, const char *what);

/* The stages. Each takes the extension that it reads; `old` is for VRM 0.x. */
bool sinew_vrm_read_humanoid(sinew_gltf *gltf, const cJSON *vrm, bool old);
bool sinew_vrm_read_eyes(sinew_gltf *gltf, const cJSON *vrm, bool old);
bool sinew_vrm_read_expressions(sinew_gltf *gltf, const cJSON *vrm, bool old);
bool sinew_vrm_read_springs(sinew_gltf *gltf, const cJSON *springs);
bool sinew_vrm_read_old_springs(sinew_gltf *gltf, const cJSON *vrm);
bool sinew_vrm_read_constraints(sinew_gltf *gltf);
/* It needs the clips. */
bool sinew_vrm_read_animation(sinew_gltf *gltf, const cJSON *animation);

/* Puts morphs of no mesh before the source's others: one for each name, and then the look's two if it `looks`. */
bool sinew_vrm_add_morphs(sinew_gltf *gltf, const char *const *names, int count, bool looks);
