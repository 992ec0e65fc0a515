/* What a delivered frame costs the server, beside a bare loop and node's `ws`, and what an idle viewer takes.
 * docs/performance.md has the method. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "tests/bench/fanout/viewers.h"
#include "tests/bench/serving/child.h"
#include "tests/bench/serving/wire.h"

enum {
    FRAMES = 8, /* in a round */
    MOST_ROUNDS = 14,
    IDLE_VIEWERS = 3000,
};

typedef enum side_kind {
    SINEW,
    SENDS,
    READS,
    WS,
    SIDES,
} side_kind;

static const char *const side_names[] = {"sinew", "a loop that only sends", "a loop that also reads", "ws"};
static const double frame_interval = 1.0 / 60;

static const char opening[] = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"stream.open\","
                              "\"params\":{\"room\":\"r\",\"format\":\"compact\",\"window\":4}}";

static const char *sinew_program, *loop_program, *ws_script;

/* What sinew sends, for the others to send too. Each has its size before it. */
static sinew_buffer frames[MOST_ROUNDS * FRAMES];
static double mean_frame_size;

typedef struct side {
    side_kind kind;
    child server;
    wire control; /* sinew's */
    viewers audience;
    int tick;
} side;

static void start_sinew(side *s) {
    s->server = child_serve(sinew_program, NULL);
    wire_open(&s->control, s->server.port);
    wire_call(&s->control, "room.create", "{\"room\":\"r\",\"clock\":\"manual\"}");
    wire_call(&s->control, "rig.load", "{\"rig\":\"m\",\"path\":\"builtin:mannequin\"}");
    wire_call(&s->control, "actor.add", "{\"room\":\"r\",\"actor\":\"a\",\"rig\":\"m\"}");
    wire_call(&s->control, "actor.play", "{\"room\":\"r\",\"actor\":\"a\",\"clip\":\"walk\"}");
}

static side *open_side(side_kind kind, int count, int ack_every) {
    side *s = sinew_alloc(1, sizeof *s);
    s->kind = kind;
    char count_text[16];
    snprintf(count_text, sizeof count_text, "%d", count);
    if (kind == SINEW)
        start_sinew(s);
    else if (kind == WS)
        s->server = child_start((const char *[]){"node", ws_script, NULL});
    else
        s->server = child_start((const char *[]){loop_program, count_text, kind == READS ? "reads" : "sends", NULL});
    viewers_open(&s->audience, s->server.port, count, ack_every, kind == SINEW ? opening : NULL);
    return s;
}

static void close_side(side *s) {
    viewers_close(&s->audience);
    child_stop(s->server.pid);
    close(s->server.input);
    if (s->kind == SINEW)
        close(s->control.socket);
    free(s);
}

static void deliver_frame(side *s) {
    const sinew_buffer *frame = &frames[s->tick++];
    if (s->kind == SINEW)
        wire_send(&s->control, "{\"jsonrpc\":\"2.0\",\"method\":\"room.step\",\"params\":{\"room\":\"r\"}}\n");
    else if (write(s->server.input, frame->data, frame->size) != (ssize_t)frame->size)
        bench_fail("cannot hand a frame to %s", side_names[s->kind]);
    viewers_take_frame(&s->audience);
}

static void record_frames(void) {
    side *s = open_side(SINEW, 1, 1);
    for (size_t i = 0; i < SINEW_COUNT(frames); i++) {
        uint32_t size = 0;
        sinew_buffer_extend(&frames[i], sizeof size);
        s->audience.recording = &frames[i];
        deliver_frame(s);
        size = (uint32_t)(frames[i].size - sizeof size);
        memcpy(frames[i].data, &size, sizeof size);
        mean_frame_size += size / (double)(MOST_ROUNDS * FRAMES);
    }
    close_side(s);
}

/* The server's CPU seconds for one delivered frame. */
static double run_round(void *context) {
    side *s = context;
    double start = bench_process_cpu(s->server.pid);
    for (int i = 0; i < FRAMES; i++) {
        double next = bench_now() + frame_interval;
        deliver_frame(s);
        /* Always a little, for the server to take in the last acknowledgements. */
        double left = next - bench_now();
        nanosleep(&(struct timespec){0, (long)(1e9 * (left > 0.002 ? left : 0.002))}, NULL);
    }
    return (bench_process_cpu(s->server.pid) - start) / FRAMES / s->audience.count;
}

/* Fills in `timed`, which has a place for each kind. */
static void compare(bench_side *timed, int count, int ack_every, int rounds) {
    side *sides[SIDES];
    for (int kind = 0; kind < SIDES; kind++) {
        sides[kind] = open_side((side_kind)kind, count, ack_every);
        timed[kind] = (bench_side){run_round, sides[kind]};
    }
    for (int round = 0; round < rounds; round++)
        bench_take_turns(timed, SIDES);
    uint64_t checksum = sides[SINEW]->audience.checksum;
    for (int kind = 0; kind < SIDES; kind++) {
        const viewers *audience = &sides[kind]->audience;
        if (audience->frames != (uint64_t)rounds * FRAMES * (uint64_t)count || audience->checksum != checksum)
            bench_fail("the viewers of %s did not get the frames that sinew sends", side_names[kind]);
        close_side(sides[kind]);
    }
}

static bench_row row_against(const char *work, const bench_side *timed, side_kind peer) {
    return (bench_row){work, "µs", 1e6 * bench_seconds(&timed[SINEW]), side_names[peer],
                       1e6 * bench_seconds(&timed[peer])};
}

static void report_goals(const char *work, const bench_side *timed, bool has_goals) {
    for (int peer = SENDS; peer < SIDES; peer++) {
        bench_row row = row_against(work, timed, (side_kind)peer);
        bool within = has_goals && peer != WS;
        row.within = within ? 1.3 : 0;
        row.at_least = has_goals && peer == WS ? 1 : 0;
        row.ratio = within ? bench_ratio(&timed[SINEW], &timed[peer]) : bench_ratio(&timed[peer], &timed[SINEW]);
        bench_report(&row, "frames of %.0f B, a window of %d", mean_frame_size, VIEWERS_WINDOW);
    }
}

static void report_points(const bench_side *timed, int count) {
    static const side_kind peers[] = {SENDS, WS};
    for (size_t i = 0; i < SINEW_COUNT(peers); i++) {
        bench_row row = row_against("A delivered frame", timed, peers[i]);
        row.series = "viewers";
        row.x = count;
        bench_report(&row, NULL);
    }
}

static double resident_bytes(pid_t pid) {
    char text[128] = "";
    snprintf(text, sizeof text, "/proc/%d/statm", (int)pid);
    FILE *file = fopen(text, "r");
    if (!file || !fgets(text, sizeof text, file))
        bench_fail("cannot read the server's memory");
    fclose(file);
    return strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void report_memory(void) {
    side *s = open_side(SINEW, 1, 1);
    double before = resident_bytes(s->server.pid);
    viewers idle;
    viewers_open(&idle, s->server.port, IDLE_VIEWERS, 1, opening);
    for (int i = 0; i < FRAMES; i++) {
        deliver_frame(s);
        viewers_take_frame(&idle);
    }
    double each = (resident_bytes(s->server.pid) - before) / IDLE_VIEWERS;
    bench_report(&(bench_row){"Memory for an idle viewer", "kB", each / 1000, .at_most = 16},
                 "resident, over %d viewers of a stream", IDLE_VIEWERS);
    viewers_close(&idle);
    close_side(s);
}

int main(int count, char **arguments) {
    if (count != 4)
        bench_fail("give the paths of the sinew program, the bare loop and ws.js");
    sinew_program = arguments[1];
    loop_program = arguments[2];
    ws_script = arguments[3];
    viewers_allow_many();
    record_frames();

    static bench_side timed[SIDES];
    compare(timed, 1000, VIEWERS_WINDOW / 2, MOST_ROUNDS);
    report_goals("A frame to each of 1,000 viewers", timed, true);
    report_points(timed, 1000);
    compare(timed, 1000, 1, 5);
    report_goals("The same, acknowledging every frame", timed, false);
    static const int others[] = {10, 100, 3000};
    for (size_t i = 0; i < SINEW_COUNT(others); i++) {
        compare(timed, others[i], VIEWERS_WINDOW / 2, 4);
        report_points(timed, others[i]);
    }
    report_memory();
    return 0;
}
