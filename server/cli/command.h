/* A command of the `sinew` program. Its options are described once, for parsing and for --help.
 * Results go to standard output, and all else to standard error. */
#pragma once

#include "protocol/buffer.h"
#include "server/base/limits.h"
#include "server/base/list.h"

enum {
    SINEW_EXIT_OK = 0,
    SINEW_EXIT_BAD_INPUT = 1,
    SINEW_EXIT_BAD_USAGE = 2,
};

typedef struct sinew_option {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* what --help calls its value; NULL for a flag */
    const char *help;
    bool repeats;
    char letter;                  /* of its short form, or 0 */
    const sinew_limit_row *limit; /* that it sets, or NULL */
} sinew_option;

typedef struct sinew_arguments sinew_arguments;

typedef struct sinew_cli_command {
    const char *name;
    const char *operands; /* as --help shows them */
    const char *summary;
    size_t fewest_operands;
    size_t most_operands;
    const sinew_option *options;
    int (*run)(const sinew_arguments *arguments); /* returns the exit status */
    bool is_daemon;                               /* it takes the limits too, and each option as a SINEW_* variable */
} sinew_cli_command;

/* The lists hold strings of argv, or parts of `copies`. */
struct sinew_arguments {
    const sinew_cli_command *command;
    sinew_option *options; /* owned; see sinew_cli_options */
    sinew_list operands;
    sinew_list *values; /* owned; by row of `options` */
    sinew_list copies;  /* of variables' values, owned */
};

/* Ends in NULL. */
extern const sinew_cli_command *const sinew_cli_commands[];

/* Adds its help, with whether it repeats and a limit's default. */
void sinew_option_explain(const sinew_option *option, sinew_buffer *out);

/* The command's own options, and then a daemon's limits. For the caller to free. */
sinew_option *sinew_cli_options(const sinew_cli_command *command);

/* Parses what follows the command's name and runs it, or prints its help. Returns the exit status. */
int sinew_cli_run(const sinew_cli_command *command, int count, char **words);

/* The option's value, or NULL if it was not given. A flag's value is not NULL. */
const char *sinew_option_value(const sinew_arguments *arguments, const char *name);
const sinew_list *sinew_option_values(const sinew_arguments *arguments, const char *name);

/* These print the message and return the exit status. */
int sinew_bad_usage(const sinew_arguments *arguments, const char *format, ...) SINEW_PRINTF(2);
int sinew_bad_input(const sinew_error *err);
