#include "tests/bench/crowd/full_stack.h"

#include "server/runtime/rig_load.h"
#include "server/world/stream.h"
#include "tests/bench/report/report.h"

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char hills[] = JSON({"type": "heightfield", "size": 200, "cell": 0.5, "noise": {"seed": 3}});

static const char kite[] = JSON("from": [-30, 6, 10], "to": [30, 3, -10], "duration": 5, "yoyo": true, "loop": true);

/* The clips already give the twist bones half of the roll, so another share shows that those solvers act. */
static const char walkers[] = JSON(
    "group": "walker", "rig": "mannequin", "layout": "scatter",
    "vary": {"speed": 0.15, "heading": 3.14}, "wander": {"radius": 5},
    "steer": {"speed": 2, "animate": false},
    "layers": [{"blend": [{"clip": "walk", "at": 1.2}, {"clip": "run", "at": 3.2}], "at": 2}],
    "solvers": [
        {"solver": "lean", "type": "lean"},
        {"solver": "feet", "type": "foot_placement"},
        {"solver": "look", "type": "look_at", "root": "upperChest", "target": "kite"},
        {"solver": "tail", "type": "spring", "root": "tail1", "tip": "tail6", "stiffness": 130, "damping": 8,
         "gravity": 2, "max_angle": 0.7, "falloff": 0.3, "tip_length": 0.1},
        {"solver": "left wrist", "type": "twist", "source": "leftHand",
         "bones": [{"bone": "leftLowerArmTwist", "share": 0.75}]},
        {"solver": "right wrist", "type": "twist", "source": "rightHand",
         "bones": [{"bone": "rightLowerArmTwist", "share": 0.75}]}
    ]);
/* clang-format on */

const sinew_rig *crowd_load_rig(void) {
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(SINEW_BUILTIN_MANNEQUIN, NULL, &err);
    if (!rig)
        bench_fail("%s", err.message);
    return rig;
}

crowd crowd_open(const sinew_rig *rig) {
    crowd c = {bench_stage_open(rig, CROWD_RATE)};
    bench_stage_call(&c.stage, "room.set", "{\"ground\": %s}", hills);
    bench_stage_call(&c.stage, "target.add", "{\"target\": \"kite\"}");
    bench_stage_call(&c.stage, "target.tween", "{\"target\": \"kite\", %s}", kite);
    return c;
}

void crowd_close(crowd *c) {
    sinew_blob_release(c->layout);
    sinew_blob_release(c->frame);
    sinew_blob_release(c->key);
    sinew_room_free(c->stage.room);
}

void crowd_spawn(crowd *c, int count) {
    bench_stage_call(&c->stage, "actor.spawn", "{\"count\": %d, %s}", count, walkers);
}

void crowd_open_stream(crowd *c) {
    bench_stage_call(&c->stage, "stream.open", "{\"format\": \"compact\"}");
    c->layout = sinew_blob_retain(((const sinew_stream *)c->stage.room->streams.items[0])->layout);
}

crowd crowd_start(const sinew_rig *rig, int count) {
    crowd c = crowd_open(rig);
    crowd_spawn(&c, count);
    crowd_open_stream(&c);
    crowd_tick(&c, CROWD_WARM_TICKS);
    return c;
}

static void hold(sinew_blob **held, sinew_blob *blob) {
    sinew_blob_release(*held);
    *held = blob ? sinew_blob_retain(blob) : NULL;
}

void crowd_tick(crowd *c, int ticks) {
    sinew_outbox *outbox = &c->stage.room->outbox;
    for (int tick = 0; tick < ticks; tick++) {
        sinew_room_tick(c->stage.room, true);
        for (size_t i = 0; i < outbox->count; i++) {
            if (outbox->posts[i].kind != SINEW_POST_FRAME)
                continue;
            hold(&c->frame, outbox->posts[i].blob);
            hold(&c->key, outbox->posts[i].base);
        }
        sinew_outbox_clear(outbox);
    }
}
