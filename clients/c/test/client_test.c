#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clients/c/test/peer.h"
#include "tests/unit/support/check.h"

static const double patience = 30;
static sinew_fault fault;

#define MUST(done) CHECK(done, "%s", fault.message)
#define FAILS(done, wanted) CHECK(!(done) && fault.code == (wanted), "code %d: %s", fault.code, fault.message)

/* Allocations succeed while this is not 0. */
static long allocations_left = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    return allocations_left-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return allocations_left-- == 0 ? NULL : __real_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Steps the room once it has applied what the client sent, and gives the frame of the last tick. */
static const sinew_joints *step(sinew_client *client, int ticks) {
    char params[64];
    snprintf(params, sizeof params, "{\"room\": \"cell\", \"ticks\": %d}", ticks);
    MUST(sinew_call(client, "room.step", params, NULL, patience, &fault));
    const sinew_joints *frame = sinew_next_frame(client, patience, &fault);
    MUST(frame);
    return frame;
}

static void calls_give_exact_results_and_the_servers_errors(void **state) {
    const test_server *server = *state;
    MUST(sinew_set_target(server->admin, "hand", (double[]){0.1 + 0.2, 1e-20, -3}, NULL, &fault));
    char *result = NULL;
    MUST(sinew_call(server->admin, "target.list", " {\r\n\"room\": \"cell\"}\n", &result, -1, &fault));
    CHECK_CONTAINS(result, "\"position\":[0.30000000000000004,1e-20,-3],\"rotation\":null");
    free(result);
    FAILS(sinew_call(server->admin, "room.fly", NULL, &result, patience, &fault), -32601);
    assert_null(result);

    MUST(sinew_set_target(server->admin, "\"é\\", (double[]){0, 0, 0}, NULL, &fault));
    test_call(server, "room.hash", "");
    FAILS(sinew_check(server->admin, &fault), -32001);
    CHECK_CONTAINS(fault.message, "\"é\\");
    MUST(sinew_check(server->admin, &fault));
}

static void a_stop_goes_to_the_clients_own_room(void **state) {
    sinew_client *client = test_connect(*state);
    MUST(sinew_open_joints(client, "robot", NULL, patience, &fault));
    MUST(sinew_stop(client, NULL, patience, &fault));
    assert_string_equal(step(client, 1)->tools[0].condition.reason, "stopped");
    FAILS(sinew_reset(client, "nobody", patience, &fault), -32001);
    MUST(sinew_reset(client, "robot", patience, &fault));
    assert_string_equal(step(client, 1)->tools[0].condition.reason, "idle");
    sinew_disconnect(client);
}

static void an_operator_drives_and_a_controller_reports_in_its_own_units(void **state) {
    sinew_client *client = test_connect(*state);
    const char *options =
        "{\"joints\": [\"gripper\", \"elbow\"], \"units\": {\"elbow\": {\"scale\": 100, \"offset\": 7}}}";
    MUST(sinew_open_joints(client, "robot", options, patience, &fault));
    const sinew_joints *frame = step(client, 1);
    assert_string_equal(frame->names[1], "elbow");
    assert_string_equal(frame->tools[0].solver, "arm");
    assert_true(frame->count == 2 && frame->commanded[1] == 7 && isnan(frame->measured[1]));
    double height = frame->tools[0].position[1];

    MUST(sinew_report(client, (double[]){NAN, 57}, 2, &fault));
    sinew_hand hand = {.engaged = true, .scale = 0.5, .z_up = true};
    MUST(sinew_clutch(client, "hand", &hand, &fault));
    hand.position[2] = 0.1;
    MUST(sinew_clutch(client, "hand", &hand, &fault));
    MUST(sinew_move_joints(client, "robot", (const char *[]){"gripper"}, (double[]){0.03}, 1, &fault));
    frame = step(client, 200);
    MUST(sinew_check(client, &fault));
    assert_true(frame->tick == 201 && frame->condition.status == SINEW_TRACKING && isnan(frame->measured[0]));
    CHECK_NEAR(frame->measured[1], 57, 1e-9);
    CHECK_NEAR(frame->commanded[0], 0.03, 1e-9);
    CHECK_NEAR(frame->tools[0].position[1], height + 0.05, 1e-4);
    sinew_disconnect(client);
}

static void a_slow_reader_gets_the_newest_frame(void **state) {
    const test_server *server = *state;
    sinew_client *client = test_connect(server);
    MUST(sinew_open_joints(client, "robot", NULL, patience, &fault));
    uint64_t tick = 0;
    const int absences[] = {1, 64, 65, 20000, 64, 128};
    for (size_t i = 0; i < sizeof absences / sizeof *absences; i++) {
        char ticks[32];
        snprintf(ticks, sizeof ticks, "\"ticks\": %d", absences[i]);
        test_call(server, "room.step", ticks);
        test_call(server, "room.hash", "");
        tick += (uint64_t)absences[i];
        const sinew_joints *frame = NULL;
        while (!frame && poll(&(struct pollfd){sinew_fd(client), sinew_events(client)}, 1, 30000) == 1)
            frame = sinew_next_frame(client, 0, &fault);
        MUST(frame);
        assert_int_equal(frame->tick, tick);
        FAILS(sinew_next_frame(client, 0.001, &fault), SINEW_TIMED_OUT);
        MUST(sinew_call(client, "room.list", NULL, NULL, patience, &fault));
    }
    sinew_disconnect(client);
}

static void a_frame_outlives_a_new_layout_and_a_lost_robot_is_told(void **state) {
    const test_server *server = *state;
    sinew_client *client = test_connect(server);
    MUST(sinew_open_joints(client, "robot", NULL, patience, &fault));
    const sinew_joints *frame = step(client, 1);
    test_call(server, "actor.remove", "\"actor\": \"robot\"");
    MUST(sinew_call(client, "room.step", "{\"room\": \"cell\"}", NULL, patience, &fault));
    assert_string_equal(frame->names[0], "shoulder_pan");
    assert_string_equal(frame->condition.reason, "idle");
    FAILS(sinew_next_frame(client, patience, &fault), SINEW_NO_ROBOT);
    test_call(server, "room.remove", "");
    FAILS(sinew_next_frame(client, patience, &fault), SINEW_NO_ROBOT);
    sinew_disconnect(client);
}

static const sinew_poses *step_poses(const test_server *server, sinew_client *client, const char *ticks) {
    test_call(server, "room.step", ticks);
    /* Its answer follows the frames. */
    MUST(sinew_call(client, "room.hash", "{\"room\": \"cell\"}", NULL, patience, &fault));
    const sinew_poses *poses = sinew_next_poses(client, patience, &fault);
    MUST(poses);
    return poses;
}

static void a_viewer_reads_the_newest_poses_by_name(void **state) {
    const test_server *server = *state;
    sinew_client *client = test_connect(server);
    FAILS(sinew_open_poses(client, "{\"accuracy\": 0}", patience, &fault), -32602);
    MUST(sinew_open_poses(client, "{\"around\": {\"position\": [0, 0, 0], \"movable\": true}, \"within\": 9}", patience,
                          &fault));
    FAILS(sinew_next_frame(client, 0, &fault), SINEW_MISUSE);
    const sinew_poses *poses = step_poses(server, client, "");
    MUST(sinew_call(client, "rig.load", "{\"rig\": \"face\", \"path\": \"builtin:face\"}", NULL, patience, &fault));
    test_call(server, "actor.add", "\"actor\": \"face\", \"rig\": \"face\", \"position\": [1, 2, 3], \"scale\": 2");
    test_call(server, "room.step", "\"ticks\": 3");
    MUST(sinew_call(client, "room.hash", "{\"room\": \"cell\"}", NULL, patience, &fault));
    assert_true(poses->tick == 1 && poses->actor_count == 1 && poses->target_count == 1);
    assert_string_equal(poses->actors[0].name, "robot");
    assert_string_equal(poses->targets[0].name, "hand");

    const sinew_skeleton *face = step_poses(server, client, "")->actors[1].skeleton;
    size_t last = face->bone_count - 1;
    assert_true(face->parents[0] == -1 && face->morph_count > 1);
    CHECK_CONTAINS(face->url, "/rigs/");
    char more[200];
    snprintf(more, sizeof more, "\"actor\": \"face\", \"bone\": \"%s\", \"rotation\": [0, 0.6, 0, 0.8]",
             face->bone_names[last]);
    test_call(server, "bone.set", more);
    snprintf(more, sizeof more, "\"actor\": \"face\", \"morphs\": {\"%s\": 0.75}", face->morph_names[1]);
    test_call(server, "morph.set", more);
    test_call(server, "actor.set", "\"actor\": \"face\", \"velocity\": [1, 0, 0], \"teleport\": true");
    poses = step_poses(server, client, "\"ticks\": 250");
    const sinew_figure *figure = &poses->actors[1];
    assert_true(poses->tick == 255 && figure->tick == 255 && figure->jumps == 1 && figure->scale == 2);
    CHECK_NEAR(figure->position[0], 3.5, 1e-4);
    CHECK_NEAR(figure->bones[last].rotation[1], 0.6, 0.002);
    CHECK_NEAR(figure->morphs[1], 0.75, 0.001);
    FAILS(sinew_next_poses(client, 0, &fault), SINEW_TIMED_OUT);

    MUST(sinew_move_centre(client, (double[]){11, 2, 3}, &fault));
    MUST(sinew_call(client, "room.hash", "{\"room\": \"cell\"}", NULL, patience, &fault));
    poses = step_poses(server, client, "\"ticks\": 30");
    assert_int_equal(poses->actor_count, 1);
    assert_string_equal(poses->actors[0].name, "face");
    sinew_disconnect(client);
}

static bool read_a_frame(sinew_client *client, bool poses, char **result) {
    return (poses ? sinew_open_poses(client, NULL, patience, &fault)
                  : sinew_open_joints(client, "robot", NULL, patience, &fault)) &&
           sinew_call(client, "room.step", "{\"room\": \"cell\"}", result, patience, &fault) &&
           (poses ? sinew_next_poses(client, patience, &fault) != NULL
                  : sinew_next_frame(client, patience, &fault) != NULL);
}

static void fail_each_allocation(const test_server *server, bool poses) {
    long failures = 0;
    for (bool done = false; !done; failures++) {
        allocations_left = failures;
        sinew_client *client = sinew_connect(server->address, "cell", patience, &fault);
        char *result = NULL;
        done = client && read_a_frame(client, poses, &result) && allocations_left >= 0;
        allocations_left = -1;
        if (!done)
            CHECK_CONTAINS(fault.message, "memory");
        free(result);
        sinew_disconnect(client);
    }
    assert_true(failures > 5);
}

static void any_allocation_may_fail(void **state) {
    fail_each_allocation(*state, false);
    fail_each_allocation(*state, true);
}

TEST(misuse_sends_nothing) {
    const char *const addresses[] = {"",     "127.0.0.1",       ":1", "127.0.0.1:", "127.0.0.1:99999",
                                     "[]:1", "ws://127.0.0.1:1"};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++)
        FAILS(sinew_connect(addresses[i], NULL, 1, &fault), SINEW_MISUSE);
    int other = -1;
    sinew_client *client = test_connect_to_socket(&other);
    FAILS(sinew_set_target(client, "hand", (double[]){0, NAN, 0}, NULL, &fault), SINEW_MISUSE);
    FAILS(sinew_set_target(client, "hand", NULL, NULL, &fault), SINEW_MISUSE);
    FAILS(sinew_set_target(client, "\xff", (double[]){0, 0, 0}, NULL, &fault), SINEW_MISUSE);
    FAILS(sinew_notify(client, NULL, NULL, &fault), SINEW_MISUSE);
    FAILS(sinew_notify(client, "a", "[]", &fault), SINEW_MISUSE);
    FAILS(sinew_notify(client, "a", "{}\n{}", &fault), SINEW_MISUSE);
    FAILS(sinew_next_frame(client, 0, &fault), SINEW_MISUSE);
    FAILS(sinew_report(client, (double[]){0}, 1, &fault), SINEW_MISUSE);
    FAILS(sinew_check(NULL, &fault), SINEW_MISUSE);
    sinew_disconnect(client);
    assert_int_equal(read(other, (char[1]){0}, 1), 0);
    close(other);
}

TEST(a_server_that_does_not_read_never_blocks_the_host) {
    int other = -1;
    sinew_client *client = test_connect_to_socket(&other);
    FAILS(sinew_call(client, "room.list", NULL, NULL, 0.01, &fault), SINEW_TIMED_OUT);
    for (int i = 0; i < 1000000 && sinew_set_target(client, "hand", (double[]){0, 0, 0}, NULL, &fault); i++)
        continue;
    assert_int_equal(fault.code, SINEW_BUSY);
    assert_true(sinew_events(client) & POLLOUT);

    /* This resets the connection, and SIGPIPE would end the test. */
    close(other);
    FAILS(sinew_call(client, "room.list", NULL, NULL, patience, &fault), SINEW_DISCONNECTED);
    FAILS(sinew_notify(client, "room.list", NULL, &fault), SINEW_DISCONNECTED);
    sinew_disconnect(client);
}

TEST(damaged_bytes_from_a_server_are_survived) {
    static const char lines[] = "{\"id\":1,\"result\":{\"stream\":5}}\n{\"method\":\"stream.layout\",\"params\":"
                                "{\"stream\":5,\"revision\":1,\"actors\":[{\"joints\":[{\"name\":\"a\"}]}]}}\n";
    static const unsigned char frame[96] = {0xF5, 1, 3, 4, 96, [8] = 5, [32] = 1, [36] = 1, [44] = 56, [56] = 1};
    unsigned char bytes[sizeof lines - 1 + sizeof frame];
    uint64_t seed = 1;
    int refused = 0;
    for (int round = 0; round < 400; round++) {
        memcpy(bytes, lines, sizeof lines - 1);
        memcpy(bytes + sizeof lines - 1, frame, sizeof frame);
        if (round > 0)
            bytes[(size_t)round % sizeof bytes] = (unsigned char)test_random(&seed, 0, 256);
        int other = -1;
        sinew_client *client = test_connect_to_socket(&other);
        assert_int_equal(write(other, bytes, sizeof bytes), sizeof bytes);
        poll(&(struct pollfd){sinew_fd(client), POLLIN}, 1, 30000);
        const sinew_joints *joints =
            sinew_open_joints(client, "robot", NULL, 0, &fault) ? sinew_next_frame(client, 0, &fault) : NULL;
        MUST(joints || round > 0);
        assert_true(!joints || joints->count == 1);
        refused += !joints;
        sinew_disconnect(client);
        close(other);
    }
    assert_true(refused > 100);
}

/* Plays an owner of the room, whose first layout has one joint, and gives the frame that the client makes of it. */
static const sinew_joints *hear_from_owner(sinew_client *client, int other, const char *joint) {
    static const unsigned char frame[96] = {0xF5, 1,    3,        4,        96,        [8] = 0xFF, 0xFF,
                                            0xFF, 0xFF, [32] = 1, [36] = 1, [44] = 56, [56] = 1};
    dprintf(other,
            "{\"method\":\"stream.layout\",\"params\":{\"stream\":4294967295,\"revision\":1,"
            "\"actors\":[{\"joints\":[{\"name\":\"%s\"}]}]}}\n",
            joint);
    assert_int_equal(write(other, frame, sizeof frame), sizeof frame);
    const sinew_joints *joints = sinew_next_frame(client, patience, &fault);
    MUST(joints);
    assert_string_equal(joints->names[0], joint);
    return joints;
}

TEST(the_revision_changes_when_a_room_moves_though_the_servers_starts_again) {
    int other = -1;
    sinew_client *client = test_connect_to_socket(&other);
    dprintf(other, "{\"id\":1,\"result\":{\"stream\":4294967295}}\n");
    MUST(sinew_open_joints(client, "robot", NULL, patience, &fault));
    uint32_t before = hear_from_owner(client, other, "elbow")->revision;
    assert_int_not_equal(hear_from_owner(client, other, "wrist")->revision, before);
    sinew_disconnect(client);
    close(other);
}

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, test_server_start, test_server_stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SERVER(calls_give_exact_results_and_the_servers_errors),
        WITH_SERVER(a_stop_goes_to_the_clients_own_room),
        WITH_SERVER(an_operator_drives_and_a_controller_reports_in_its_own_units),
        WITH_SERVER(a_slow_reader_gets_the_newest_frame),
        WITH_SERVER(a_frame_outlives_a_new_layout_and_a_lost_robot_is_told),
        WITH_SERVER(a_viewer_reads_the_newest_poses_by_name),
        WITH_SERVER(any_allocation_may_fail),
        cmocka_unit_test(misuse_sends_nothing),
        cmocka_unit_test(a_server_that_does_not_read_never_blocks_the_host),
        cmocka_unit_test(damaged_bytes_from_a_server_are_survived),
        cmocka_unit_test(the_revision_changes_when_a_room_moves_though_the_servers_starts_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
