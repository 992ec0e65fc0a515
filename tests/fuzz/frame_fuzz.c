/* Every reader of binary frames: those of protocol/, for compact frames and joints, and the C client around them. */
#include <stdlib.h>
#include <string.h>

#include "protocol/joint_frame.h"
#include "protocol/memory.h"
#include "tests/fuzz/frame/readers.h"
#include "tests/fuzz/support/fuzz.h"

static void check_inside(const void *part, size_t size, const char *frame, size_t length) {
    REQUIRE((const char *)part >= frame && (const char *)part + size <= frame + length, "a robot leaves its frame");
}

/* The frame is copied, so that it is aligned and the sanitizer knows its end. Its length is made true, as a change to
 * its size would otherwise seldom get past that. */
static void read_joints(const uint8_t *data, size_t size) {
    char *frame = memcpy(sinew_alloc(size, 1), data, size);
    if (size >= SINEW_FRAME_LEAD)
        memcpy(frame + offsetof(sinew_frame_header, length), &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    sinew_error err = {0};
    const sinew_joint_header *header = sinew_joint_frame_check(frame, size, &err);
    if (!header)
        fuzz_check_error(&err);
    sinew_joint_view view;
    for (uint32_t i = 0; header && sinew_joint_frame_robot(header, i, &view); i++) {
        check_inside(view.measured, view.robot->joint_count * sizeof *view.measured, frame, size);
        check_inside(view.arms, view.robot->arm_count * sizeof *view.arms, frame, size);
        REQUIRE(sinew_status_name(view.robot->status) && sinew_reason_name(view.robot->reason), "a name is missing");
    }
    free(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *frame = size > 0 ? memchr(data, SINEW_FRAME_MAGIC, size) : NULL;
    if (frame)
        read_joints(frame, (size_t)(data + size - frame));
    fuzz_compact_reader(data, size);
    fuzz_c_client((const char *)data, size);
    return 0;
}
