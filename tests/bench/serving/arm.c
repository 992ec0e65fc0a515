#include "tests/bench/serving/arm.h"
#include "server/base/wall_clock.h"

#include <math.h>
#include <stdio.h>

static const double tick = 0.001;

void arm_open(int port, wire *sender, wire *controller) {
    wire_open(sender, port);
    wire_open(controller, port);
    wire_call(sender, "room.load",
              "{\"scene\":{\"version\":1,\"rate\":1000,\"rigs\":[{\"rig\":\"arm\",\"path\":\"builtin:arm\"}],"
              "\"actors\":[{\"actor\":\"r\",\"rig\":\"arm\",\"solvers\":["
              "{\"solver\":\"arm\",\"type\":\"arm\",\"tip\":\"tool\",\"target\":\"hand\"}]}]}}");
    wire_call(controller, "stream.open", "{\"space\":\"joint\"}");
}

const char *arm_target_line(double y, double z) {
    static char line[256];
    snprintf(line, sizeof line,
             "{\"jsonrpc\":\"2.0\",\"method\":\"target.set\",\"params\":{\"target\":\"hand\","
             "\"position\":[0.36,%.9f,%.9f],\"rotation\":[0,0.70710678,-0.70710678,0]}}\n",
             0.395 + y, z);
    return line;
}

void arm_take_baselines(double *offsets, int count) {
    for (double *block = offsets; block < offsets + count; block += ARM_BLOCK) {
        double least = INFINITY;
        for (int i = 0; i < ARM_BLOCK; i++)
            least = fmin(least, block[i]);
        for (int i = 0; i < ARM_BLOCK; i++)
            block[i] -= least;
    }
}

void arm_time_ticks(wire *sender, wire *controller, int count, double *late, double *arrivals) {
    for (int i = 0; i < count; i++) {
        sinew_joint_view robot;
        const sinew_joint_header *frame = wire_frame(controller, &robot);
        late[i] = frame->wall_time - (double)frame->common.tick * tick;
        if (arrivals)
            arrivals[i] = sinew_wall_time() - frame->wall_time;
        double angle = 2.5 * i * tick;
        wire_send(sender, arm_target_line(0.1 * (cos(angle) - 1), 0.1 * sin(angle)));
    }
    arm_take_baselines(late, count);
    for (int i = 0; arrivals && i < count; i++)
        arrivals[i] += late[i];
}
