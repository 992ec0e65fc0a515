/* A room with no thread or socket, set up by commands as a server would set it up. Any failure exits. */
#pragma once

#include "server/world/room.h"

typedef struct bench_stage {
    sinew_rig_use rig; /* whatever rig a command names */
    sinew_room *room;  /* free it with sinew_room_free */
} bench_stage;

bench_stage bench_stage_open(const sinew_rig *rig, double rate);
void bench_stage_call(bench_stage *stage, const char *method, const char *params_format, ...) SINEW_PRINTF(3);
