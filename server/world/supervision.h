/* What is checked before a robot moves, in each tick. */
#pragma once

#include "server/world/drive.h"

/* Halts the parts that must not go on, and has an arm take up its target's tween. Allocates nothing. */
void sinew_robot_supervise(sinew_room *room, sinew_actor *actor);
