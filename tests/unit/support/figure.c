#include "tests/unit/support/figure.h"

#include <stdio.h>

#include "server/geometry/ground.h"
#include "server/world/state.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/corpus.h"

test_room test_figure_open(const char *model, const char *clip, double rate) {
    char name[128];
    snprintf(name, sizeof name, "characters/%s", model);
    const char *path = strchr(model, ':') ? model : test_corpus_path(name);
    test_room t = test_room_open(rate);
    test_add_model(&t, "a", path);
    test_call(&t, "actor.add", "{'actor':'plain','rig':'a'}");
    if (clip)
        test_both(&t, "actor.play", "'clip':'%s'", clip);
    return t;
}

void test_both(test_room *t, const char *method, const char *params, ...) {
    char text[1024];
    va_list args;
    va_start(args, params);
    vsnprintf(text, sizeof text, params, args);
    va_end(args);
    test_call(t, method, "{'actor':'a',%s}", text);
    test_call(t, method, "{'actor':'plain',%s}", text);
}

void test_put_both(test_room *t, sinew_vec position, double yaw, bool teleport) {
    test_both(t, "actor.set", "'position':[%.17g,%.17g,%.17g],'rotation':[0,%.17g,0,%.17g],'teleport':%s", position.x,
              position.y, position.z, sin(yaw / 2), cos(yaw / 2), teleport ? "true" : "false");
}

static const sinew_bone *find_bone(const sinew_rig *rig, const char *name) {
    sinew_error err;
    sinew_ref bone = {name, -1};
    CHECK(sinew_rig_resolve_bone(rig, &bone, &err), "%s", err.message);
    return &rig->bones[bone.index];
}

sinew_vec test_joint(const test_room *t, const char *actor, const char *bone) {
    return sinew_vec_of(test_position(t, actor, find_bone(test_actor(t, actor)->pose.rig, bone)->name).at);
}

sinew_vec test_rest_point(const test_room *t, const char *actor, const char *bone, sinew_vec rest) {
    const sinew_rig *rig = test_actor(t, actor)->pose.rig;
    const sinew_bone *found = find_bone(rig, bone);
    mat4 matrix;
    vec3 own;
    sinew_affine_to_matrix(&rig->rest_model[found - rig->bones], matrix);
    glm_mat4_inv(matrix, matrix);
    sinew_vec_store_floats(rest, own);
    glm_mat4_mulv3(matrix, own, 1, own);
    return sinew_vec_of(test_carry(t, actor, found->name, (test_point){{own[0], own[1], own[2]}}).at);
}

sinew_vec test_rest_direction(const test_room *t, const char *actor, const char *bone, sinew_vec rest) {
    sinew_vec far = test_rest_point(t, actor, bone, sinew_vec_scale(rest, 1000));
    return sinew_vec_unit(sinew_vec_sub(far, test_rest_point(t, actor, bone, (sinew_vec){0})));
}

double test_angle(sinew_vec a, sinew_vec b) {
    return atan2(sinew_vec_length(sinew_vec_cross(a, b)), sinew_vec_dot(a, b));
}

double test_twins_gap(const test_room *t) {
    const sinew_rig *rig = test_actor(t, "a")->pose.rig;
    double widest = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        const char *name = rig->bones[bone].name;
        double gap = test_distance(test_position(t, "a", name), test_position(t, "plain", name));
        CHECK(isfinite(gap), "%s is not finite", name);
        widest = fmax(widest, gap);
    }
    return widest;
}

void test_check_restore(test_room *t, int ticks) {
    cJSON *params = cJSON_Duplicate(test_call(t, "room.save", "{}"), true);
    test_step(t, ticks);
    sinew_digest stepped = sinew_state_hash(t->room);
    test_call_json(t, "room.restore", params);
    test_step(t, ticks);
    sinew_digest restored = sinew_state_hash(t->room);
    CHECK(sinew_digest_equals(&stepped, &restored), "a restored room went another way");
}

double test_ground_under(const test_room *t, sinew_vec at) {
    const sinew_ground *ground = sinew_scenery_surroundings(&t->room->stage.scenery).ground;
    sinew_ground_hit hit;
    CHECK(sinew_ground_trace(ground, (const double[]){at.x, at.y + 1e3, at.z}, 2e3, &hit), "no ground at %g, %g", at.x,
          at.z);
    return hit.point[1];
}
