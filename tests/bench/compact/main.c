/* Compact frames: their size beside the VMC protocol's, their accuracy, and what they and their layouts cost. Every
 * frame that is counted is also decoded and held against the room. */
#include <string.h>

#include "protocol/memory.h"
#include "server/runtime/rig_load.h"
#include "server/world/stream.h"
#include "tests/bench/report/report.h"
#include "tests/bench/report/stage.h"
#include "tests/unit/support/miss.h"

enum {
    RATE = 60,
    WALK_TICKS = 10 * RATE,
    TIMED_TICKS = 2 * RATE,
    CHECKED_ACTORS = 10, /* in each timed frame */
};

static const double most_distance = 0.001;
static const double most_degrees = 0.5;

/* A room of walkers with one compact stream, and its reader. */
typedef struct show {
    bench_stage stage;
    sinew_stream *stream;
    sinew_compact_reader reader;
    test_miss miss;
    double encoding, decoding; /* the last tick's seconds */
} show;

static void read_layout(show *s) {
    sinew_error err;
    cJSON *message = cJSON_Parse(s->stream->layout->bytes.data);
    sinew_compact_reader_free(&s->reader);
    if (!sinew_compact_reader_init(&s->reader, sinew_json_get(message, "params"), &err))
        bench_fail("%s", err.message);
    cJSON_Delete(message);
}

static show open_show(const sinew_rig *rig, int walk, int actors) {
    show s = {bench_stage_open(rig, RATE)};
    for (int i = 0; i < actors; i++) {
        bench_stage_call(&s.stage, "actor.add", "{\"actor\": \"walker %d\", \"rig\": \"model\"}", i);
        bench_stage_call(&s.stage, "actor.play", "{\"actor\": \"walker %d\", \"clip\": %d, \"time\": %g}", i, walk,
                         fmod(0.618 * i, rig->clips[walk].duration));
    }
    bench_stage_call(&s.stage, "stream.open", "{\"format\": \"compact\"}");
    s.stream = s.stage.room->streams.items[0];
    read_layout(&s);
    return s;
}

static void close_show(show *s) {
    bench_agree("a bone's position", s->miss.distance, most_distance);
    bench_agree("a bone's rotation", s->miss.angle * 180 / M_PI, most_degrees);
    sinew_compact_reader_free(&s->reader);
    sinew_room_free(s->stage.room);
}

/* Returns the size of the tick's frame. */
static size_t tick(show *s) {
    sinew_room *room = s->stage.room;
    sinew_room_tick(room, false);
    double start = bench_thread_cpu();
    sinew_stream_publish(room, s->stream);
    double encoded = bench_thread_cpu();
    const sinew_buffer *frame = &room->outbox.posts[room->outbox.count - 1].blob->bytes;
    sinew_error err;
    if (!sinew_compact_read(&s->reader, frame->data, frame->size, &err))
        bench_fail("%s", err.message);
    s->decoding = bench_thread_cpu() - encoded;
    s->encoding = encoded - start;

    size_t count = s->reader.actor_count;
    for (size_t i = room->tick % (1 + count / CHECKED_ACTORS); i < count; i += 1 + count / CHECKED_ACTORS)
        test_miss_measure(&s->reader.actors[i], room->stage.actors.items[i], &s->miss);
    size_t size = frame->size;
    sinew_outbox_clear(&room->outbox);
    return size;
}

/* OSC ends a string with a NUL, and pads it to a multiple of four bytes. */
static size_t osc_string(const char *text) {
    return strlen(text) / 4 * 4 + 4;
}

/* A message for each of a humanoid's 55 bones: its address, its types, the bone's name, a position and a rotation. This
 * leaves out the bundle, and the messages for the root and the time. The names are Unity's, which are as long as
 * VRM 1.0's but for one bone of each thumb. */
static size_t vmc_bytes(void) {
    size_t bytes = 0;
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        const char *name = sinew_body_part_names[part];
        if (strstr(name, "ThumbMetacarpal"))
            name = name[0] == 'l' ? "LeftThumbIntermediate" : "RightThumbIntermediate";
        bytes += osc_string("/VMC/Ext/Bone/Pos") + osc_string(",sfffffff") + osc_string(name) + 7 * sizeof(float);
    }
    return bytes;
}

static void report_size_and_accuracy(const sinew_rig *rig, int walk) {
    show s = open_show(rig, walk, 1);
    size_t bytes = 0;
    int keys = 0;
    for (int i = 0; i < WALK_TICKS; i++) {
        bytes += tick(&s);
        keys += s.reader.header.age == 0;
    }
    bool is_goal = strcmp(rig->clips[walk].name, "Walk_Loop") == 0;
    bench_report(&(bench_row){"Compact frame of a walk", "B", (double)bytes / WALK_TICKS, "VMC protocol",
                              (double)vmc_bytes(), .at_most = is_goal ? 128 : 0},
                 "%s, %d bones; %d of %d are key frames", rig->clips[walk].name, rig->bone_count, keys, WALK_TICKS);

    for (int clip = 0; clip < rig->clip_count; clip++) {
        bench_stage_call(&s.stage, "actor.play", "{\"actor\": \"walker 0\", \"clip\": %d, \"fade\": 0}", clip);
        for (int i = 0; i <= (int)(RATE * rig->clips[clip].duration); i++)
            tick(&s);
    }
    bench_report(&(bench_row){"Compact, worst position", "mm", 1e3 * s.miss.distance, .at_most = 1e3 * most_distance},
                 "every bone, in every tick of %d clips", rig->clip_count);
    bench_report(&(bench_row){"Compact, worst rotation", "degrees", s.miss.angle * 180 / M_PI, .at_most = most_degrees},
                 NULL);
    close_show(&s);
}

static void report_time(const sinew_rig *rig, int walk) {
    enum {
        ACTORS = 1000
    };
    show s = open_show(rig, walk, ACTORS);
    double encoding = 0;
    double decoding = 0;
    for (int i = -RATE; i < TIMED_TICKS; i++) {
        tick(&s);
        encoding += i >= 0 ? s.encoding : 0;
        decoding += i >= 0 ? s.decoding : 0;
    }
    bench_report(&(bench_row){"Compact, encoding an actor", "ns", 1e9 * encoding / TIMED_TICKS / ACTORS}, "%d actors",
                 ACTORS);
    bench_report(&(bench_row){"Compact, decoding one in C", "ns", 1e9 * decoding / TIMED_TICKS / ACTORS}, NULL);
    close_show(&s);
}

/* The step between two layouts takes the actors out of the caches, as it does in a server. */
static void report_layout(const sinew_rig *rig, int walk) {
    enum {
        ACTORS = 10000,
        ROUNDS = 40
    };
    show s = open_show(rig, walk, ACTORS);
    double seconds[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        bench_stage_call(&s.stage, "actor.remove", "{\"actor\": \"walker %d\"}", i * ACTORS / ROUNDS);
        bench_stage_call(&s.stage, "actor.add", "{\"actor\": \"newcomer %d\", \"rig\": \"model\"}", i);
        sinew_room_tick(s.stage.room, false);
        double start = bench_thread_cpu();
        sinew_stream_refresh(s.stage.room, s.stream);
        seconds[i] = bench_thread_cpu() - start;
    }
    read_layout(&s);
    bench_agree("the layout's revision", s.reader.revision - (1.0 + ROUNDS), 0);
    tick(&s);
    bench_report(&(bench_row){"A new layout of 10,000 actors", "µs", 1e6 * bench_quantile(seconds, ROUNDS, 0.5)},
                 "%zu kB", s.stream->layout->bytes.size / 1000);
    close_show(&s);
}

int main(int argc, char **argv) {
    if (argc != 2)
        bench_fail("usage: bench-compact MODEL");
    sinew_error err;
    const sinew_rig *rig = sinew_rig_load_file(argv[1], &(sinew_assets){0}, &err);
    if (!rig)
        bench_fail("%s", err.message);
    int walk = sinew_rig_find_clip(rig, "Walk_Loop");
    walk = walk < 0 ? sinew_rig_find_clip(rig, "walk") : walk;
    if (walk < 0)
        bench_fail("%s has no clip called Walk_Loop or walk", argv[1]);
    report_size_and_accuracy(rig, walk);
    report_time(rig, walk);
    report_layout(rig, walk);
    sinew_rig_release(rig);
    return 0;
}
