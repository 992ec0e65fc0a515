#include "server/base/map.h"

#include <stdio.h>

#include "tests/unit/support/check.h"

enum {
    KEYS = 200
};

TEST(agrees_with_a_plain_array_through_any_puts_and_removals) {
    char keys[KEYS][16];
    void *expected[KEYS] = {0};
    for (int i = 0; i < KEYS; i++)
        snprintf(keys[i], sizeof keys[i], "k%d", i);

    uint64_t seed = 1;
    sinew_map map = {0};
    for (int round = 0; round < 5000; round++) {
        int key = (int)test_random(&seed, 0, KEYS);
        expected[key] = test_random(&seed, 0, 1) < 0.6 ? keys[round % KEYS] : NULL;
        if (expected[key])
            sinew_map_put(&map, keys[key], expected[key]);
        else
            sinew_map_remove(&map, keys[key]);
        size_t count = 0;
        for (int i = 0; i < KEYS; i++) {
            assert_ptr_equal(sinew_map_get(&map, keys[i]), expected[i]);
            count += expected[i] != NULL;
        }
        assert_int_equal(map.count, count);
    }
    sinew_map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_plain_array_through_any_puts_and_removals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
