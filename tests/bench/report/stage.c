#include "tests/bench/report/stage.h"

#include <stdarg.h>
#include <stdio.h>

#include "tests/bench/report/report.h"

static const sinew_rig_use *find_rig(void *user, const char *name, sinew_error *err) {
    (void)name;
    (void)err;
    return &((const bench_stage *)user)->rig;
}

bench_stage bench_stage_open(const sinew_rig *rig, double rate) {
    return (bench_stage){{rig, 1}, sinew_room_new("main", rate, false)};
}

void bench_stage_call(bench_stage *stage, const char *method, const char *params_format, ...) {
    char params[4096];
    va_list args;
    va_start(args, params_format);
    vsnprintf(params, sizeof params, params_format, args);
    va_end(args);

    sinew_error err;
    sinew_rig_finder finder = {find_rig, stage};
    sinew_command *command = sinew_command_new(sinew_room_method_find(method), cJSON_Parse(params), 1, &finder, &err);
    if (!command || !sinew_command_build_terrain(command, &finder, &err))
        bench_fail("%s: %s", method, err.message);
    command->unused_id = 1;
    sinew_room_apply(stage->room, command);
    if (command->error.code != SINEW_OK)
        bench_fail("%s: %s", method, command->error.message);
    sinew_outbox_clear(&stage->room->outbox);
}
