#include <stdio.h>

#include "server/api/scene_schema.h"
#include "server/cli/command.h"

static int run(const sinew_arguments *arguments) {
    (void)arguments;
    sinew_buffer text = {0};
    sinew_scene_schema_write(&text);
    fputs(text.data, stdout);
    sinew_buffer_free(&text);
    return SINEW_EXIT_OK;
}

static const sinew_option options[] = {{0}};

const sinew_cli_command sinew_schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Prints the JSON Schema of scene files, for editors.",
    .options = options,
    .run = run,
};
