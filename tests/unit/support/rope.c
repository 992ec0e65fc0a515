#include "tests/unit/support/rope.h"

#include <stdio.h>

#include "tests/unit/support/check.h"

test_room test_rope_open(double rate, const char *settings, ...) {
    char text[2048];
    va_list values;
    va_start(values, settings);
    vsnprintf(text, sizeof text, settings, values);
    va_end(values);

    test_room t = test_room_open(rate);
    sinew_transform locals[TEST_ROPE_LINKS + 2];
    for (int i = 0; i < TEST_ROPE_LINKS + 2; i++)
        locals[i] = test_link(i < 2 ? 0 : 0.25F, 0);
    test_add_chain(&t, "a", locals, TEST_ROPE_LINKS + 2);
    test_call(&t, "solver.add", "{'actor':'a','solver':'s','type':'spring','root':'b1','tip':'b5',%s}", text);
    return t;
}

test_point test_rope_joint(const test_room *t, int joint) {
    return test_position(t, "a", (char[]){'b', (char)('1' + joint), 0});
}

double test_rope_stir(test_room *t, int ticks) {
    test_point before[TEST_ROPE_LINKS + 1];
    for (int joint = 0; joint <= TEST_ROPE_LINKS; joint++)
        before[joint] = test_rope_joint(t, joint);
    double furthest = 0;
    for (int tick = 0; tick < ticks; tick++) {
        test_step(t, 1);
        for (int joint = 0; joint <= TEST_ROPE_LINKS; joint++)
            furthest = fmax(furthest, test_distance(before[joint], test_rope_joint(t, joint)));
    }
    return furthest;
}
