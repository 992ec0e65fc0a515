/* BVH, through to a rig that is posed and stepped. */
#include "server/formats/bvh.h"
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_buffer text = {0};
    sinew_buffer_add(&text, data, size);
    sinew_rig_source source = {0};
    sinew_error err = {0};
    if (sinew_bvh_is_text(&text))
        fuzz_use_source(sinew_bvh_read(&text, "walk.bvh", &source, &err), &source, &err);
    sinew_buffer_free(&text);
    return 0;
}
