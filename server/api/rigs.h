/* The rigs that a server has loaded, by name and by content hash. A zeroed set is empty. */
#pragma once

#include "server/api/named_rigs.h"
#include "server/world/command.h"

/* How the path starts, in an exported scene, of a rig that was uploaded and has no file. Its hash follows. */
#define SINEW_UPLOADED "upload:"

typedef struct sinew_rigs {
    sinew_list names;    /* of sinew_named_rig, owned, oldest first */
    sinew_list contents; /* of sinew_named_rig, owned, one for each rig, named by its hash */
    uint64_t revision;   /* grows when a name comes or goes */
} sinew_rigs;

/* Giving a name the same content again is no error, and nor is taking one that a scene gave. */
const sinew_named_rig *sinew_rigs_add(sinew_rigs *rigs, const char *name, const sinew_rig_use *use, sinew_error *err);

/* Names an uploaded rig, which keeps `weight` bytes. If `stem` is another rig's name, it gets a suffix. */
const sinew_named_rig *sinew_rigs_add_upload(sinew_rigs *rigs, const char *stem, const sinew_rig_use *use,
                                             size_t weight, sinew_error *err);

/* Makes a rig known by its hash. If the server has the same content already, `use` is made to hold that. */
void sinew_rigs_share(sinew_rigs *rigs, sinew_rig_use *use);

/* The same for one that was stored, which counts as uploaded again if it was. */
void sinew_rigs_adopt(sinew_rigs *rigs, sinew_rig_use *use);

/* The same for a scene's rig, which also gets `name` unless a client has taken that. */
void sinew_rigs_offer(sinew_rigs *rigs, const char *name, sinew_rig_use *use);

/* Gives the name to that rig, whichever had it and whatever the limit, as another node of a cluster has done so. */
sinew_named_rig *sinew_rigs_impose(sinew_rigs *rigs, const char *name, const sinew_rig_use *use);

/* Frees the name. The content stays known by its hash for as long as an actor uses it. */
bool sinew_rigs_remove(sinew_rigs *rigs, const char *name, sinew_error *err);

/* By name or hash. */
const sinew_named_rig *sinew_rigs_find(sinew_rigs *rigs, const char *name, sinew_error *err);
const sinew_rig *sinew_rigs_find_by_url(sinew_rigs *rigs, const char *url);

/* A robot's mesh, or a file that one names, is at SINEW_RIGS_PATH, the rig's hash, a slash and its name. */
#define SINEW_RIGS_PATH "/rigs/"
const sinew_robot_file *sinew_rigs_find_file(sinew_rigs *rigs, const char *url);

sinew_rig_finder sinew_rigs_finder(sinew_rigs *rigs);

void sinew_rigs_free(sinew_rigs *rigs);

/* About the bytes that it keeps. */
size_t sinew_rig_weight(const sinew_rig *rig);

/* As rig.list gives it, and as rig.describe does. The caller frees the result with cJSON_Delete. */
cJSON *sinew_rig_summarise(const char *name, const sinew_rig_use *use);
cJSON *sinew_rig_describe(const char *name, const sinew_rig_use *use);
cJSON *sinew_rig_describe_joints(const sinew_rig *rig);
cJSON *sinew_rig_describe_visuals(const sinew_rig *rig);
