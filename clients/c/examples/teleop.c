/* An operator and a simulated controller that lags, in one poll() loop. The hand draws a circle and then falls silent,
 * so the arm brakes.
 *
 *   build/sinew serve clients/python/examples/arm.json
 *   cc teleop.c $(pkg-config --cflags --libs sinew-client) -lm -o teleop && ./teleop [HOST:PORT] */
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include <sinew.h>

enum {
    JOINTS = 7
};

static const char order[] = "{\"joints\": [\"shoulder_pan\", \"shoulder_lift\", \"elbow\", \"wrist_roll\","
                            " \"wrist_pitch\", \"tool_roll\", \"gripper\"]}";
static const double lag = 0.03;    /* s */
static const double duration = 3;  /* s */
static const double radius = 0.05; /* m */

static sinew_fault fault;

static void need(bool done) {
    if (!done) {
        fprintf(stderr, "teleop: %s\n", fault.message);
        exit(1);
    }
}

/* Put your hardware here: write the commands, and read the positions. */
static void drive(double positions[JOINTS], const sinew_joints *frame, double dt) {
    for (int i = 0; i < JOINTS; i++) {
        if (!isnan(frame->commanded[i]))
            positions[i] += (frame->commanded[i] - positions[i]) * (1 - exp(-dt / lag));
    }
}

/* And your hand controller here. */
static sinew_hand read_hand(double time) {
    const double full_turn = 6.283185307179586;
    double angle = full_turn * time / duration;
    return (sinew_hand){true, {radius * sin(angle), radius * (1 - cos(angle)), 0}, {0, 0, 0, 1}};
}

static bool is_at_rest(const sinew_joints *frame) {
    bool still = frame->condition.status == SINEW_HALTED;
    for (int i = 0; i < JOINTS; i++)
        still = still && frame->velocity[i] == 0;
    return still;
}

/* NULL if the socket woke us for something else. */
static const sinew_joints *wait_for_frame(sinew_client *controller) {
    /* A real controller stops its motors if this fails. */
    if (poll(&(struct pollfd){sinew_fd(controller), sinew_events(controller), 0}, 1, 2000) == 0) {
        fprintf(stderr, "teleop: the frames have stopped\n");
        exit(1);
    }
    const sinew_joints *frame = sinew_next_frame(controller, 0, &fault);
    need(frame || fault.code == SINEW_TIMED_OUT);
    return frame;
}

int main(int argc, char **argv) {
    const char *address = argc > 1 ? argv[1] : NULL;
    sinew_client *controller = sinew_connect(address, "main", 5, &fault);
    need(controller && sinew_open_joints(controller, "robot", order, 5, &fault));
    sinew_client *hand_side = sinew_connect(address, "main", 5, &fault);
    need(hand_side != NULL);

    double positions[JOINTS] = {0.2, -0.1, 0.1, 0, 0, 0, 0}; /* where the robot was left */
    double start = NAN;
    double last = NAN;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (;;) {
        const sinew_joints *frame = wait_for_frame(controller);
        if (!frame)
            continue;
        drive(positions, frame, isnan(last) ? 0 : frame->time - last);
        need(sinew_report(controller, positions, JOINTS, &fault) && sinew_check(controller, &fault));
        last = frame->time;
        if (isnan(frame->commanded[0])) /* there is none before the first report */
            continue;

        start = isnan(start) ? frame->time : start;
        lowest = fmin(lowest, frame->tools[0].position[1]);
        highest = fmax(highest, frame->tools[0].position[1]);
        if (frame->time - start < duration) {
            sinew_hand hand = read_hand(frame->time - start);
            need(sinew_clutch(hand_side, "hand", &hand, &fault));
            if (!sinew_check(hand_side, &fault))
                fprintf(stderr, "teleop: refused: %s\n", fault.message);
        } else if (is_at_rest(frame)) {
            printf("the tool rose %.0f mm; halted: %s\n", 1000 * (highest - lowest), frame->condition.reason);
            break;
        }
    }
    sinew_disconnect(hand_side);
    sinew_disconnect(controller);
    return 0;
}
