#include "server/net/upload.h"

#include "server/api/rigs.h"
#include "server/base/limits.h"
#include "server/net/patience.h"
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/loopback.h"

static void send_stride(test_loopback *net) {
    static const char zeros[SINEW_STRIDE];
    test_loopback_write(net, zeros, sizeof zeros);
}

TEST(an_upload_that_only_drips_is_refused_and_counts_no_more) {
    test_loopback net;
    test_loopback_open(&net, 200);
    test_loopback_write_text(&net, "PUT /files/a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n");
    send_stride(&net);
    assert_int_equal(net.uploads.bytes, 1000000);
    for (int drip = 0; drip < 1000 && net.uploads.count > 0; drip++) {
        test_loopback_write_text(&net, ".");
        test_loopback_idle(&net, 5);
    }
    assert_int_equal(net.uploads.count + net.uploads.bytes, 0);
    test_loopback_read_until(&net, "may take 0.2 s (--max-handshake-time)\n");
    CHECK_CONTAINS(net.received.data, "HTTP/1.1 408");
    test_loopback_close(&net);
}

TEST(a_whole_upload_may_wait_for_its_answer) {
    test_loopback net;
    test_loopback_open(&net, 200);
    net.defer = true;
    test_loopback_write_text(&net, "PUT /files/a?b=c HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4\r\n\r\nglTF");
    test_loopback_idle(&net, 500);
    assert_string_equal(net.messages.data, "glTF|");
    sinew_connection_refuse(net.connection, &(sinew_error){SINEW_ERROR_BAD_FILE, "it is cut off"});
    test_loopback_read_until(&net, "it is cut off\n");
    CHECK_CONTAINS(net.received.data, "HTTP/1.1 422");
    test_loopback_close(&net);
}

static bool add_upload(sinew_rigs *rigs, const char *path, const sinew_rig **held, sinew_error *err) {
    sinew_rig_use use = {sinew_rig_load_file(path, NULL, err), 1};
    size_t over_half = (size_t)sinew_limit_value(SINEW_LIMIT_UPLOADED) / 2 + 1;
    const sinew_named_rig *named = sinew_rigs_add_upload(rigs, "a", &use, over_half, err);
    sinew_rig_use_release(&use);
    if (named && held)
        *held = sinew_rig_retain(named->use.rig);
    return named != NULL;
}

TEST(an_uploaded_rig_counts_once_and_for_as_long_as_anything_holds_it) {
    sinew_rigs rigs = {0};
    sinew_error err;
    const sinew_rig *held = NULL;
    assert_true(add_upload(&rigs, "builtin:club", &held, &err) && add_upload(&rigs, "builtin:club", NULL, &err));
    assert_true(sinew_rigs_remove(&rigs, "a", &err));
    assert_false(add_upload(&rigs, "builtin:arm", NULL, &err));
    CHECK_CONTAINS(err.message, "1 GiB in all");
    sinew_rig_release(held);
    assert_true(add_upload(&rigs, "builtin:arm", NULL, &err));
    sinew_rigs_free(&rigs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_upload_that_only_drips_is_refused_and_counts_no_more),
        cmocka_unit_test(a_whole_upload_may_wait_for_its_answer),
        cmocka_unit_test(an_uploaded_rig_counts_once_and_for_as_long_as_anything_holds_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
