/* Options from the environment: SINEW_ALLOW_ORIGIN stands for --allow-origin. */
#pragma once

#include "server/cli/command.h"

typedef struct sinew_variable_name {
    char text[64];
} sinew_variable_name;

sinew_variable_name sinew_variable_of(const sinew_option *option);

/* Fills in the options that the command line left out. An empty variable is as good as none, and commas part the
 * values of an option that repeats. Returns an exit status. */
int sinew_variables_read(sinew_arguments *arguments);
