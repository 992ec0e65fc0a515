/* foot_placement on an actor that moves. The figures that it prints are those of docs/body.md. */
#include "server/runtime/rig_load.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/figure.h"

#define FLAT "{'type':'plane'}"
#define SLOPE "{'type':'plane','normal':[0,0.9397,-0.342]}"
#define STAIRS \
    "[{'type':'plane'},{'type':'stairs','position':[0,0,5],'steps':12,'width':40,'descend':true,'landing':2}]"
#define HILLS "{'type':'heightfield','size':60,'noise':{'seed':3,'amplitude':0.6,'wavelength':5}}"

static const char *const feet_names[] = {"leftFoot", "rightFoot"};

enum {
    POINTS = 3
};

/* The mannequin's heel, ball and toe tip. */
typedef struct sole {
    sinew_vec points[POINTS];
} sole;

static sole sole_of(const test_room *t, const char *actor, int side) {
    double x = side ? -0.12 : 0.12;
    const char *toes = side ? "rightToes" : "leftToes";
    return (sole){{test_rest_point(t, actor, feet_names[side], (sinew_vec){x, 0, -0.058}),
                   test_rest_point(t, actor, toes, (sinew_vec){x, 0, 0.112}),
                   test_rest_point(t, actor, toes, (sinew_vec){x, 0, 0.18})}};
}

/* The shortest way out of the ground: up, or along Z out of a riser. */
static double depth_of(const test_room *t, sinew_vec point) {
    double depth = test_ground_under(t, point) - point.y;
    for (int step = 1; step * 0.002 < depth; step++) {
        if (test_ground_under(t, sinew_vec_step(point, SINEW_Z, step * 0.002)) < point.y ||
            test_ground_under(t, sinew_vec_step(point, SINEW_Z, step * -0.002)) < point.y)
            return step * 0.002;
    }
    return depth;
}

/* The worst of a walk, in metres. A jolt is the change from one tick's move to the next's. */
typedef struct gait {
    double sunk, afloat, slid, foot_jolt, hips_jolt;
} gait;

typedef struct history {
    sinew_vec last, before;
} history;

static double jolt(history *past, sinew_vec now) {
    double size = sinew_vec_distance(sinew_vec_sub(now, past->last), sinew_vec_sub(past->last, past->before));
    *past = (history){now, past->last};
    return size;
}

typedef struct foot_watch {
    sole last;
    history ankle;
    sinew_vec slid;
    int down; /* ticks for which the clip has had it on the floor */
} foot_watch;

static void watch_foot(const test_room *t, int side, foot_watch *watch, gait *worst) {
    sole now = sole_of(t, "a", side);
    sole plain = sole_of(t, "plain", side);
    double floor = test_actor(t, "plain")->shown.position[1];
    double clearance = INFINITY;
    double lift = INFINITY;
    int lowest = 0;
    for (int i = 0; i < POINTS; i++) {
        worst->sunk = fmax(worst->sunk, depth_of(t, now.points[i]));
        clearance = fmin(clearance, now.points[i].y - test_ground_under(t, now.points[i]));
        lift = fmin(lift, plain.points[i].y - floor);
        lowest = plain.points[i].y < plain.points[lowest].y ? i : lowest;
    }
    watch->down = lift < 0.002 ? watch->down + 1 : 0;
    sinew_vec moved = sinew_vec_sub(now.points[lowest], watch->last.points[lowest]);
    watch->slid = watch->down > 1 && clearance < 0.002 ? sinew_vec_add(watch->slid, moved) : (sinew_vec){0};
    worst->slid = fmax(worst->slid, hypot(watch->slid.x, watch->slid.z));
    if (watch->down > 1)
        worst->afloat = fmax(worst->afloat, clearance);
    worst->foot_jolt = fmax(worst->foot_jolt, jolt(&watch->ankle, test_joint(t, "a", feet_names[side])));
    watch->last = now;
}

static test_room open_on(const char *ground, const char *clip) {
    test_room t = test_figure_open(SINEW_BUILTIN_MANNEQUIN, clip, 60);
    test_call(&t, "room.set", "{'ground':%s}", ground);
    test_call(&t, "solver.add", "{'actor':'a','solver':'feet','type':'foot_placement'}");
    return t;
}

typedef struct watcher {
    foot_watch feet[2];
    history hips;
    int ticks;
} watcher;

/* The first second does not count. */
static void step_and_watch(test_room *t, watcher *watch, gait *worst) {
    gait ignored = {0};
    gait *into = watch->ticks++ < 60 ? &ignored : worst;
    test_step(t, 1);
    for (int side = 0; side < 2; side++)
        watch_foot(t, side, &watch->feet[side], into);
    into->hips_jolt = fmax(into->hips_jolt, jolt(&watch->hips, test_joint(t, "a", "hips")));
}

static gait announce(const char *name, gait worst) {
    print_message("%-24s sunk %4.1f  afloat %4.1f  slid %4.1f  foot jolt %4.1f  hips jolt %4.1f cm\n", name,
                  100 * worst.sunk, 100 * worst.afloat, 100 * worst.slid, 100 * worst.foot_jolt, 100 * worst.hips_jolt);
    return worst;
}

/* The actor is put on the ground in each tick, so its height jumps at every riser. */
static void walk(const char *ground, const char *clip, double speed, sinew_vec from, double yaw, gait *worst) {
    test_room t = open_on(ground, clip);
    watcher watch = {0};
    for (int tick = 0; tick * speed / 60 < 16; tick++) {
        sinew_vec at = sinew_vec_step(from, (sinew_vec){sin(yaw), 0, cos(yaw)}, tick * speed / 60);
        at.y = test_ground_under(&t, at);
        test_put_both(&t, at, yaw, false);
        step_and_watch(&t, &watch, worst);
    }
    test_room_close(&t);
}

/* Four times, from other places and a little aslant. */
static gait measure(const char *name, const char *ground, const char *clip, double speed, double yaw) {
    gait worst = {0};
    for (int round = 0; round < 4; round++)
        walk(ground, clip, speed, (sinew_vec){0, 0, 0.083 * round}, yaw + 0.1 * round, &worst);
    return announce(name, worst);
}

static void check_gait(gait measured, gait most_cm) {
    CHECK_NEAR(100 * measured.sunk, 0, most_cm.sunk);
    CHECK_NEAR(100 * measured.afloat, 0, most_cm.afloat);
    CHECK_NEAR(100 * measured.slid, 0, most_cm.slid);
    CHECK_NEAR(100 * measured.foot_jolt, 0, most_cm.foot_jolt);
    CHECK_NEAR(100 * measured.hips_jolt, 0, most_cm.hips_jolt);
}

TEST(a_planted_foot_does_not_slide_when_the_actor_is_faster_or_slower_than_its_clip) {
    check_gait(measure("walk, flat", FLAT, "walk", 1.2, 0), (gait){0.5, 0.5, 0.3, 2.5, 0.3});
    check_gait(measure("run, flat", FLAT, "run", 3.2, 0), (gait){0.5, 0.5, 0.3, 5.5, 0.6});
    check_gait(measure("walk, 20% too fast", FLAT, "walk", 1.44, 0), (gait){0.5, 0.5, 0.3, 3, 1});
    check_gait(measure("walk, 20% too slow", FLAT, "walk", 0.96, 0), (gait){0.5, 0.5, 0.3, 3, 1});
}

TEST(feet_keep_to_slopes_and_hills) {
    const gait walking = {1, 1.5, 1.5, 3, 1.5};
    const gait running = {1, 1.5, 1.5, 7.5, 2.5};
    check_gait(measure("walk, up a slope", SLOPE, "walk", 1.2, 0), walking);
    check_gait(measure("walk, down a slope", SLOPE, "walk", 1.2, M_PI), walking);
    check_gait(measure("walk, hills", HILLS, "walk", 1.2, 0), walking);
    check_gait(measure("run, up a slope", SLOPE, "run", 3.2, 0), running);
    check_gait(measure("run, down a slope", SLOPE, "run", 3.2, M_PI), running);
    check_gait(measure("run, hills", HILLS, "run", 3.2, 0), running);
}

TEST(feet_clear_the_risers_of_stairs_and_land_on_the_treads) {
    check_gait(measure("walk, stairs", STAIRS, "walk", 1.2, 0), (gait){1.5, 5, 0.5, 5.5, 2});
    /* The trailing foot is let go early, to keep the leading knee from folding up. */
    check_gait(measure("run, stairs", STAIRS, "run", 3.2, 0), (gait){4.5, 10, 7, 8, 5});
}

/* With starts, stops and turns, some of them on the stairs, and under a lean. */
static gait steer(const char *name, const char *ground, double speed) {
    gait worst = {0};
    test_room t = test_figure_open(SINEW_BUILTIN_MANNEQUIN, NULL, 60);
    test_call(&t, "room.set", "{'ground':%s}", ground);
    test_call(&t, "solver.add", "{'actor':'a','solver':'lean','type':'lean'}");
    test_call(&t, "solver.add", "{'actor':'a','solver':'feet','type':'foot_placement'}");
    test_both(&t, "actor.steer",
              "'speed':%g,'route':[[0,0,9],{'to':[1,0,15],'pause':1},{'to':[1,0,12],'pause':1},[-2,0,9],{'to':[0,0,6.5]"
              ",'pause':1},[0,0,2]]",
              speed);
    watcher watch = {0};
    for (int tick = 0; tick < 60 * (8 + 31 / fmin(speed, 1.2)); tick++)
        step_and_watch(&t, &watch, &worst);
    CHECK_NEAR(test_joint(&t, "a", "root").z, 2, 0.05);
    test_room_close(&t);
    return announce(name, worst);
}

/* Here a foot is also afloat in the steps that it takes by itself, and is dragged in the sharpest turns. */
TEST(so_they_do_under_steering) {
    check_gait(steer("steered walk, hills", HILLS, 1.2), (gait){1, 6.5, 12.5, 4, 1.5});
    check_gait(steer("steered run, hills", HILLS, 3.2), (gait){1, 6.5, 6, 5.5, 3.5});
    check_gait(steer("steered walk, stairs", STAIRS, 1.2), (gait){1.5, 21, 12.5, 7, 5});
    /* It slows for them, and a blend of run and walk skims the floor in mid-stride, which counts as afloat. */
    check_gait(steer("steered run, stairs", STAIRS, 3.2), (gait){3.5, 40, 20, 7, 6.5});
}

/* Each foot either stays or is in the air, one at a time, and neither is left behind. */
static void check_shuffle(double speed, double spin) {
    test_room t = open_on(FLAT, NULL);
    test_step(&t, 5);
    history past[2] = {0};
    int airborne = 0;
    for (int tick = 0; tick < 600; tick++) {
        test_put_both(&t, (sinew_vec){0.6 * speed * tick / 60, 0, 0.8 * speed * tick / 60}, spin * tick / 60, false);
        sole before[2] = {sole_of(&t, "a", 0), sole_of(&t, "a", 1)};
        test_step(&t, 1);
        int lifted = 0;
        for (int side = 0; side < 2; side++) {
            sole now = sole_of(&t, "a", side);
            bool is_up = fmax(now.points[1].y, before[side].points[1].y) > 1e-4;
            lifted += now.points[1].y > 0.005;
            for (int i = 0; i < POINTS && !is_up; i++)
                CHECK_NEAR(sinew_vec_distance(now.points[i], before[side].points[i]), 0, 1e-4);
            double jolted = jolt(&past[side], test_joint(&t, "a", feet_names[side]));
            CHECK(tick < 2 || jolted < 0.012, "tick %d: a jolt of %g", tick, jolted);
            CHECK_NEAR(sinew_vec_distance(past[side].last, test_joint(&t, "plain", feet_names[side])), 0, 0.22);
        }
        CHECK(lifted < 2, "tick %d: both feet are in the air", tick);
        airborne += lifted;
    }
    CHECK(airborne > 30, "the feet took no steps");
    test_room_close(&t);
}

TEST(an_actor_that_creeps_or_turns_on_the_spot_takes_steps) {
    check_shuffle(0.04, 0);
    check_shuffle(0.15, 0);
    check_shuffle(0, 0.3);
    check_shuffle(0, -1.2);
}

TEST(feet_stay_planted_for_a_client_that_places_the_actor_every_few_ticks) {
    test_room t = open_on(SLOPE, "walk");
    watcher watch = {0};
    gait worst = {0};
    for (int tick = 0; tick < 400; tick++) {
        sinew_vec at = {0, 0, tick * 1.2 / 60};
        at.y = test_ground_under(&t, at);
        if (tick % 4 == 0)
            test_put_both(&t, at, 0, false);
        step_and_watch(&t, &watch, &worst);
    }
    announce("walk, placed at 15 Hz", worst);
    CHECK_NEAR(worst.sunk, 0, 0.015);
    CHECK_NEAR(worst.afloat, 0, 0.015);
    CHECK_NEAR(worst.slid, 0, 0.02);
    test_room_close(&t);
}

TEST(without_the_lock_a_foot_goes_with_the_actor) {
    test_room t = open_on(FLAT, "idle");
    test_call(&t, "solver.set", "{'actor':'a','solver':'feet','lock':0}");
    test_both(&t, "actor.set", "'velocity':[0.1,0,0]");
    test_step(&t, 60);
    CHECK_NEAR(test_twins_gap(&t), 0, 1e-4);
    test_room_close(&t);
}

/* The furthest that the solver moves any bone in one tick, beside the clip, on the way up a slope. */
static double roughest_tick(test_room *t, double speed) {
    const sinew_rig *rig = test_actor(t, "a")->pose.rig;
    sinew_vec added[128];
    double roughest = 0;
    assert_true(rig->bone_count <= (int)SINEW_COUNT(added));
    test_call(t, "room.set", "{'ground':" SLOPE "}");
    for (int tick = 0; tick < 300; tick++) {
        sinew_vec at = {0, 0, speed * tick / 60};
        at.y = test_ground_under(t, at);
        test_put_both(t, at, 0, false);
        test_step(t, 1);
        for (int bone = 0; bone < rig->bone_count; bone++) {
            sinew_vec now =
                sinew_vec_sub(test_joint(t, "a", rig->bones[bone].name), test_joint(t, "plain", rig->bones[bone].name));
            roughest = tick > 30 ? fmax(roughest, sinew_vec_distance(now, added[bone])) : 0;
            added[bone] = now;
        }
    }
    test_check_restore(t, 10);
    test_room_close(t);
    return roughest;
}

TEST(no_knee_pops_as_a_fox_or_another_mannequin_walks_uphill) {
    test_room t = test_figure_open("Fox.glb", "Walk", 60);
    test_both(&t, "actor.set", "'scale':0.01");
    test_call(&t, "solver.add",
              "{'actor':'a','solver':'feet','type':'foot_placement','feet':['b_LeftHand_011','b_RightHand_08','b_"
              "LeftFoot02_018','b_RightFoot02_022']}");
    CHECK_NEAR(roughest_tick(&t, 0.9), 0, 0.06);
    t = test_figure_open("Mannequin-cm.glb", "Walk_Loop", 60);
    test_call(&t, "solver.add", "{'actor':'a','solver':'feet','type':'foot_placement'}");
    CHECK_NEAR(roughest_tick(&t, 1), 0, 0.06);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_foot_does_not_slide_when_the_actor_is_faster_or_slower_than_its_clip),
        cmocka_unit_test(feet_keep_to_slopes_and_hills),
        cmocka_unit_test(feet_clear_the_risers_of_stairs_and_land_on_the_treads),
        cmocka_unit_test(so_they_do_under_steering),
        cmocka_unit_test(an_actor_that_creeps_or_turns_on_the_spot_takes_steps),
        cmocka_unit_test(feet_stay_planted_for_a_client_that_places_the_actor_every_few_ticks),
        cmocka_unit_test(without_the_lock_a_foot_goes_with_the_actor),
        cmocka_unit_test(no_knee_pops_as_a_fox_or_another_mannequin_walks_uphill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
