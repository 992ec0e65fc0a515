/* BVH, through to a rig that is posed and stepped; and what is done to another format's text before assimp gets it. */
#include "server/formats/bvh.h"
#include "server/formats/convert.h"
#include "server/formats/convert_smd.h"
#include "tests/fuzz/support/fuzz.h"

static void tidy_smd(sinew_span text) {
    sinew_buffer tidy = {0};
    sinew_error err = {0};
    if (!sinew_smd_tidy(text, &tidy, &err))
        fuzz_check_error(&err);
    sinew_buffer_free(&tidy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_buffer text = {0};
    sinew_buffer_add(&text, data, size);
    sinew_rig_source source = {0};
    sinew_error err = {0};
    if (sinew_bvh_is_text(&text))
        fuzz_use_source(sinew_bvh_read(&text, "walk.bvh", &source, &err), &source, &err);
    else if (sinew_convert_format_of((sinew_span){text.data, size}) == SINEW_CONVERT_SMD)
        tidy_smd((sinew_span){text.data, size});
    sinew_buffer_free(&text);
    return 0;
}
