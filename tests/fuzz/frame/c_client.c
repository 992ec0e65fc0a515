/* The C client, with stream 1 open: as one of joints, and as one of poses. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clients/c/src/client.h"
#include "tests/fuzz/frame/readers.h"

/* Where the reads of a frame end up, so that none is optimised away. */
static volatile double sum;

static void read_joints(const sinew_joints *joints) {
    for (size_t i = 0; i < joints->count; i++)
        sum += joints->commanded[i] + joints->velocity[i] + joints->measured[i] + (double)strlen(joints->names[i]);
    for (size_t i = 0; i < joints->tool_count; i++)
        sum += joints->tools[i].error + (double)strlen(joints->tools[i].solver);
}

static void read_poses(const sinew_poses *poses) {
    for (size_t i = 0; i < poses->actor_count; i++) {
        const sinew_figure *actor = &poses->actors[i];
        const sinew_skeleton *skeleton = actor->skeleton;
        for (size_t bone = 0; bone < skeleton->bone_count; bone++) {
            int parent = skeleton->parents[bone];
            sum +=
                actor->bones[parent < 0 ? bone : (size_t)parent].scale[2] + (double)strlen(skeleton->bone_names[bone]);
        }
        for (size_t morph = 0; morph < skeleton->morph_count; morph++)
            sum += actor->morphs[morph] + (double)strlen(skeleton->morph_names[morph]);
    }
    for (size_t i = 0; i < poses->target_count; i++)
        sum += poses->targets[i].position[0] + (double)strlen(poses->targets[i].name);
}

static void read_stream(const char *bytes, size_t size, bool compact) {
    int ends[2];
    sinew_client *client = calloc(1, sizeof *client);
    if (!client || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
        abort();
    *client = (sinew_client){ends[0], .room = strdup("main"), .last_id = 1, .awaited = 1, .stream = {1, compact}};
    send(ends[1], bytes, size, 0);
    const sinew_poses *poses = compact ? sinew_next_poses(client, 0, NULL) : NULL;
    if (poses)
        read_poses(poses);
    const sinew_joints *joints = sinew_next_frame(client, 0, NULL);
    if (joints) {
        read_joints(joints);
        sinew_report(client, joints->measured, joints->count, NULL);
    }
    sinew_disconnect(client);
    close(ends[1]);
}

void fuzz_c_client(const char *bytes, size_t size) {
    read_stream(bytes, size, false);
    read_stream(bytes, size, true);
}
