/* Commands on their way to a room's owner, and answers and posts on their way back. */
#pragma once

#include "server/api/rigs.h"
#include "server/cluster/roll.h"
#include "server/store/take_models.h"

/* One caller's commands, which no tick may part. */
typedef struct sinew_batch_head {
    uint64_t caller;
    uint64_t first_serial; /* by which they are answered; the others' follow it */
    size_t count;
    uint64_t revision;  /* of the catalog, at which their rigs are known */
    uint64_t waited_ms; /* for an owner */
    bool has_ground;    /* reading sets it; so does writing, for its own use */
} sinew_batch_head;

/* `commands` is a list of `head->count`. */
void sinew_batch_write(sinew_packer *p, sinew_batch_head *head, const sinew_list *commands);

/* Reading takes these steps in turn. Building the grounds blocks if there are any, and may run on any thread. The last
 * is for each command, and gives it an `answer_id` that the caller frees. */
void sinew_batch_read_head(sinew_packer *p, sinew_batch_head *head);
bool sinew_batch_find_rigs(sinew_packer *p, sinew_rigs *rigs, sinew_take_models *models, sinew_error *err);
bool sinew_batch_build_grounds(sinew_packer *p, sinew_take_models *models, sinew_error *err);
sinew_command *sinew_batch_read_command(sinew_packer *p, uint64_t caller, sinew_take_models *models, sinew_error *err);

/* Writes, or reads into the command that was sent, its error, its answer or result, and its membership. */
void sinew_answer_pack(sinew_packer *p, sinew_command *command);

/* What a frame is to its stream's key frames. */
typedef enum sinew_frame_role {
    SINEW_FRAME_PLAIN,
    SINEW_FRAME_KEY,
    SINEW_FRAME_FOLLOWS_KEY,
    SINEW_FRAME_MISSED_KEY, /* sent only so that the next can be read */
} sinew_frame_role;

/* Likewise, but for its `base`. */
sinew_frame_role sinew_post_pack(sinew_packer *p, sinew_post *post, sinew_frame_role role);
