/* The built-in arm at 1 kHz in the room "main", with one client that sets its target and one that reads its joints. */
#pragma once

#include "tests/bench/serving/wire.h"

enum {
    ARM_BLOCK = 250 /* ticks that share a baseline */
};

void arm_open(int port, wire *sender, wire *controller);

/* The call that puts the target that far from its home, in metres. It lasts until the next. */
const char *arm_target_line(double y, double z);

/* The server's deadlines are not known outside it, so seconds from a 1 ms grid are measured from the least of each
 * block. `count` is a multiple of ARM_BLOCK. */
void arm_take_baselines(double *offsets, int count);

/* Leads the arm round a circle, a target for each frame. Gives the seconds by which each tick began late and, unless
 * `arrivals` is NULL, by which its frame was read after the tick was due. */
void arm_time_ticks(wire *sender, wire *controller, int count, double *late, double *arrivals);
