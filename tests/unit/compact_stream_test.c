/* A compact stream over time: skipped frames, changes of the room, and the sharing of its work. */
#include "server/runtime/workers.h"
#include "server/world/target.h"
#include "tests/unit/support/allocations.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/viewer.h"

static test_room open_walkers(int count) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", "builtin:mannequin");
    test_call(&t, "actor.play", "{'actor':'a','clip':'walk'}");
    for (int i = 1; i < count; i++) {
        test_call(&t, "actor.add", "{'actor':'%d','rig':'a','position':[%d,0,0]}", i, i);
        test_call(&t, "actor.play", "{'actor':'%d','clip':'run','time':%g}", i, 0.01 * i);
    }
    return t;
}

static void check_last_frame(const test_viewer *viewer, const test_room *t) {
    test_miss miss = {0};
    assert_int_equal(viewer->reader.header.tick, t->room->tick);
    assert_int_equal(viewer->reader.header.epoch, t->room->epoch);
    CHECK_NEAR(viewer->reader.header.time, sinew_room_time(t->room), 0);
    test_viewer_measure(viewer, t, &miss);
    CHECK(miss.distance < 0.001 && miss.angle < 0.0087, "tick %d is off by %g m and %g rad", (int)t->room->tick,
          miss.distance, miss.angle);
}

static void change_something(test_room *t, int tick) {
    if (tick % 37 == 0)
        test_call(t, "actor.add", "{'actor':'new %d','rig':'a','position':[0,%d,0]}", tick, tick);
    if (tick % 37 == 20)
        test_call(t, "actor.remove", "{'actor':'new %d'}", tick - 20);
    if (tick % 50 == 7)
        test_call_json(t, "room.restore", cJSON_Duplicate(test_call(t, "room.save", "{}"), true));
}

TEST(any_frames_may_be_skipped_while_the_room_changes) {
    test_room t = open_walkers(3);
    test_viewer eager = test_viewer_open(&t, "");
    test_viewer slow = test_viewer_open(&t, "");
    assert_ptr_equal(eager.stream, slow.stream);
    uint64_t seed = 1;
    for (int tick = 0; tick < 400; tick++) {
        change_something(&t, tick);
        if (tick % 90 == 45)
            sinew_room_seek(t.room, test_random(&seed, 0, 5), 0);
        else
            sinew_room_tick(t.room, true);
        bool takes = test_random(&seed, 0, 1) < 0.1;
        test_viewer_read(&eager, &t, true);
        test_viewer_read(&slow, &t, takes);
        sinew_outbox_clear(&t.room->outbox);
        check_last_frame(&eager, &t);
        if (takes)
            check_last_frame(&slow, &t);
    }
    assert_true(t.room->epoch > 5 && eager.layouts > 20 && eager.keys < 200 && slow.frames < 100);
    test_viewer_close(&eager);
    test_viewer_close(&slow);
    test_room_close(&t);
}

TEST(a_late_member_starts_with_a_new_key_frame_and_a_slow_stream_has_no_old_one) {
    test_room t = test_room_open(60);
    test_add_model(&t, "a", "builtin:mannequin");
    test_viewer early = test_viewer_open(&t, "");
    test_viewer slow = test_viewer_open(&t, ",'rate':0.5");
    for (int tick = 0; tick < 250; tick++) {
        sinew_room_tick(t.room, true);
        test_viewer_read(&early, &t, true);
        test_viewer_read(&slow, &t, true);
        sinew_outbox_clear(&t.room->outbox);
    }
    /* One a second, and one when the tick's number takes another byte. */
    assert_in_range(early.keys, 5, 6);
    assert_true(slow.frames == 2 && slow.keys == 2);
    CHECK(early.bytes <= (size_t)250 * 25, "an actor at rest took %zu bytes", early.bytes);
    test_viewer late = test_viewer_open(&t, "");
    test_viewer_step(&late, &t);
    assert_int_equal(late.frames, 1);
    check_last_frame(&late, &t);
    test_viewer_close(&early);
    test_viewer_close(&slow);
    test_viewer_close(&late);
    test_room_close(&t);
}

TEST(chosen_bones_have_the_values_that_they_have_among_all) {
    test_room t = open_walkers(1);
    test_viewer all = test_viewer_open(&t, "");
    test_viewer two = test_viewer_open(&t, ",'bones':['leftFoot','hips']");
    const sinew_rig *rig = test_actor(&t, "a")->pose.rig;
    for (int tick = 0; tick < 30; tick++) {
        sinew_room_tick(t.room, true);
        test_viewer_read(&all, &t, true);
        test_viewer_read(&two, &t, true);
        sinew_outbox_clear(&t.room->outbox);
        const sinew_frame_trs *wanted = (const sinew_frame_trs *)all.reader.actors[0].now.floats;
        const sinew_frame_trs *got = (const sinew_frame_trs *)two.reader.actors[0].now.floats;
        assert_memory_equal(&got[0], &wanted[sinew_rig_find_bone(rig, "hips")], sizeof *got);
        assert_memory_equal(&got[1], &wanted[sinew_rig_find_bone(rig, "leftFoot")], sizeof *got);
    }
    assert_true(two.reader.skeletons[0].bone_count == 2 && two.bytes < all.bytes / 3);
    test_viewer_close(&all);
    test_viewer_close(&two);
    test_room_close(&t);
}

TEST(a_teleport_is_marked_even_if_its_frame_is_skipped) {
    test_room t = open_walkers(3);
    test_call(&t, "actor.attach", "{'actor':'1','frame':{'actor':'a'}}");
    test_viewer viewer = test_viewer_open(&t, "");
    test_viewer_step(&viewer, &t);
    int prop = test_viewer_actor(&viewer, "1")->now.jumps;
    test_call(&t, "actor.set", "{'actor':'a','position':[0.1,0,0],'teleport':true}");
    test_call(&t, "actor.set", "{'actor':'2','position':[50,0,0]}");
    test_step(&t, 1);
    test_viewer_step(&viewer, &t);
    assert_int_equal(test_viewer_actor(&viewer, "a")->now.jumps, 1);
    assert_int_equal(test_viewer_actor(&viewer, "1")->now.jumps, prop + 1);
    assert_int_equal(test_viewer_actor(&viewer, "2")->now.jumps, 0);
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(targets_gain_and_lose_their_rotation_far_from_the_origin) {
    static const char *const turns[] = {"null",      "[0,0.6,0,0.8]", "[0,0.61,0,0.8]", "[0,-0.61,0,-0.8]",
                                        "[1,0,0,0]", "null"};
    test_room t = test_room_open(60);
    test_call(&t, "target.add", "{'target':'t'}");
    test_viewer viewer = test_viewer_open(&t, "");
    for (int tick = 0; tick < 90; tick++) {
        test_call(&t, "target.set", "{'target':'t','position':[%.17g,1e-3,0],'rotation':%s}", 9e8 + pow(tick, 3) / 7,
                  turns[tick / 3 % 6]);
        test_viewer_step(&viewer, &t);
        const sinew_goal *goal = &((const sinew_target *)t.room->stage.targets.items[0])->goal;
        const sinew_frame_target *got = viewer.reader.targets;
        CHECK_NEAR(sinew_distance(got->position, goal->position), 0, 1e-4);
        double cosine = 0;
        for (int i = 0; i < 4; i++)
            cosine += got->rotation[i] * (goal->has_rotation ? goal->rotation[i] : got->rotation[i]);
        CHECK_NEAR(fabs(cosine), goal->has_rotation, 1e-10);
    }
    test_viewer_close(&viewer);
    test_room_close(&t);
}

/* From the last item to the first, one at a time. */
static void share_out_backwards(sinew_crew *crew, size_t count, sinew_job *job, void *context, sinew_scratch *scratch) {
    (void)crew;
    for (size_t i = count; i-- > 0;)
        job(context, i, i + 1, scratch);
}

TEST(frames_have_the_same_bytes_however_the_work_is_shared) {
    sinew_crew *workers = sinew_workers_start(3, &(sinew_error){0});
    sinew_crew *crews[] = {NULL, &(sinew_crew){share_out_backwards}, workers};
    test_room rooms[3];
    for (int i = 0; i < 3; i++) {
        rooms[i] = open_walkers(900);
        rooms[i].room->crew = crews[i];
        test_call(&rooms[i], "bone.set", "{'actor':'700','bone':'spine','scale':[9,9,9]}");
        test_call(&rooms[i], "stream.open", "{'format':'compact','around':{'actor':'a'},'far':600}");
    }
    for (int tick = 0; tick < 12; tick++) {
        for (int i = 0; i < 3; i++) {
            sinew_outbox_clear(&rooms[i].room->outbox);
            sinew_room_tick(rooms[i].room, true);
            const sinew_buffer *wanted = &rooms[0].room->outbox.posts[0].blob->bytes;
            const sinew_buffer *got = &rooms[i].room->outbox.posts[0].blob->bytes;
            assert_int_equal(got->size, wanted->size);
            assert_memory_equal(got->data, wanted->data, got->size);
        }
    }
    for (int i = 0; i < 3; i++)
        test_room_close(&rooms[i]);
    sinew_workers_stop(workers);
}

TEST(a_crowd_that_is_written_in_several_waves_arrives_whole) {
    test_room t = open_walkers(1);
    test_call(&t, "actor.spawn", "{'group':'many','like':'a','count':2100,'layout':'scatter','vary':{'speed':0.2}}");
    test_viewer viewer = test_viewer_open(&t, "");
    for (int tick = 0; tick < 4; tick++) {
        if (tick == 3)
            test_call(&t, "actor.despawn", "{'group':'many'}");
        sinew_room_tick(t.room, true);
        test_viewer_read(&viewer, &t, true);
        sinew_outbox_clear(&t.room->outbox);
        check_last_frame(&viewer, &t);
    }
    assert_true(viewer.keys < viewer.frames);
    test_viewer_close(&viewer);
    test_room_close(&t);
}

TEST(a_steady_stream_allocates_nothing) {
    test_room t = open_walkers(70);
    test_call(&t, "stream.open", "{'format':'compact'}");
    test_call(&t, "stream.open", "{'format':'compact','around':{'actor':'a'},'far':10,'within':50}");
    test_step(&t, 300);
    size_t before = test_allocations();
    assert_true(before > 0);
    test_step(&t, 200);
    assert_int_equal(test_allocations(), before);
    test_room_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_frames_may_be_skipped_while_the_room_changes),
        cmocka_unit_test(a_late_member_starts_with_a_new_key_frame_and_a_slow_stream_has_no_old_one),
        cmocka_unit_test(chosen_bones_have_the_values_that_they_have_among_all),
        cmocka_unit_test(a_teleport_is_marked_even_if_its_frame_is_skipped),
        cmocka_unit_test(targets_gain_and_lose_their_rotation_far_from_the_origin),
        cmocka_unit_test(frames_have_the_same_bytes_however_the_work_is_shared),
        cmocka_unit_test(a_crowd_that_is_written_in_several_waves_arrives_whole),
        cmocka_unit_test(a_steady_stream_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
