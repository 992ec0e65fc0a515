#include "tests/unit/support/urdf.h"

#include "server/formats/model.h"
#include "tests/unit/support/check.h"

const sinew_rig *test_urdf_try(const char *text, size_t size, sinew_error *err) {
    sinew_rig_source source;
    const sinew_rig *rig = sinew_model_read_bytes(text, size, &source, err) ? sinew_rig_build(&source, err) : NULL;
    sinew_rig_source_free(&source);
    return rig;
}

const sinew_rig *test_urdf(const char *text) {
    sinew_error err;
    const sinew_rig *rig = test_urdf_try(text, strlen(text), &err);
    CHECK(rig, "%s", err.message);
    return rig;
}

sinew_robot_chain test_urdf_chain(const sinew_rig *rig, const char *base, const char *tip) {
    sinew_error err;
    sinew_ref ends[] = {{base}, {tip}};
    sinew_robot_chain chain;
    CHECK(sinew_rig_resolve_bone(rig, &ends[0], &err) && sinew_rig_resolve_bone(rig, &ends[1], &err) &&
              sinew_robot_chain_init(&chain, rig, ends[0].index, ends[1].index, &err),
          "%s", err.message);
    return chain;
}
