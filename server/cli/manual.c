/* The man page, from the tables of commands and options. */
#include <stdio.h>
#include <stdlib.h>

#include "server/base/version.h"
#include "server/cli/command.h"
#include "server/cli/variables.h"

static const char head[] =
    ".SH NAME\n"
    "sinew \\- real-time animation server\n"
    ".SH SYNOPSIS\n"
    ".B sinew\n"
    ".IR COMMAND \" [\" ARGUMENT ]...\n"
    ".SH DESCRIPTION\n"
    "sinew holds skeletons, takes target updates over WebSocket, TCP or HTTP, runs clips, IK and springs at a fixed\n"
    "tick, and streams bone matrices to viewers and joint commands to robot controllers.\n"
    "Results go to standard output, and all else to standard error.\n"
    "Each command takes \\fB\\-\\-help\\fR, and \\fBsinew \\-\\-version\\fR prints the version.\n"
    ".SH COMMANDS\n";

static const char tail[] =
    ".SH ENVIRONMENT\n"
    "Each option of \\fBsinew serve\\fR is also read from the variable that is named beside it.\n"
    "The command line wins. A flag's variable is 1 or 0, and commas part the values of an option that repeats.\n"
    ".TP\n"
    ".B SINEW_TOKEN_LIST\n"
    "The lines of a tokens file, for \\fBsinew serve\\fR, parted by line ends or semicolons.\n"
    ".TP\n"
    ".B SINEW_TOKEN\n"
    "The token that \\fBsinew call\\fR shows.\n"
    ".SH SIGNALS\n"
    ".TP\n"
    ".BR SIGINT \", \" SIGTERM\n"
    "The server answers what is under way, brings robots to rest, and ends. A second signal ends it at once.\n"
    ".TP\n"
    ".B SIGHUP\n"
    "The server reads its tokens and its certificate again.\n"
    ".SH EXIT STATUS\n"
    "0 on success, 1 for bad input, and 2 for bad usage.\n"
    ".SH EXAMPLES\n"
    ".TP\n"
    ".B sinew serve avatar.vrm walk.bvh\n"
    "Shows the avatar walking, at http://127.0.0.1:7420.\n"
    ".TP\n"
    ".B sinew call room.list\n"
    "Lists that server's rooms.\n"
    ".SH SEE ALSO\n"
    "The whole manual starts at \\fIshare/doc/sinew/README.md\\fR, under the prefix that sinew is installed in.\n";

/* So that no character of it is a request or an escape, and options can be copied from the page. */
static void print_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else
            putchar(*text);
    }
}

static void print_option(const sinew_option *option, bool has_variable) {
    fputs(".TP\n\\fB", stdout);
    if (option->letter)
        printf("\\-%c, ", option->letter);
    fputs("\\-\\-", stdout);
    print_text(option->name);
    fputs("\\fR", stdout);
    if (option->value) {
        fputs(" \\fI", stdout);
        print_text(option->value);
        fputs("\\fR", stdout);
    }
    if (has_variable)
        printf(" (%s)", sinew_variable_of(option).text);
    putchar('\n');
    sinew_buffer help = {0};
    sinew_option_explain(option, &help);
    print_text(help.data);
    putchar('\n');
    sinew_buffer_free(&help);
}

static void print_command(const sinew_cli_command *command) {
    printf(".SS sinew %s ", command->name);
    print_text(command->operands);
    putchar('\n');
    print_text(command->summary);
    putchar('\n');
    sinew_option *options = sinew_cli_options(command);
    for (const sinew_option *option = options; option->name; option++)
        print_option(option, command->is_daemon);
    free(options);
}

static int run(const sinew_arguments *arguments) {
    (void)arguments;
    puts(".TH SINEW 1 \"\" \"sinew " SINEW_VERSION "\" \"User Commands\"\n.nh\n.ad l");
    fputs(head, stdout);
    for (const sinew_cli_command *const *command = sinew_cli_commands; *command; command++)
        print_command(*command);
    fputs(tail, stdout);
    return SINEW_EXIT_OK;
}

static const sinew_option options[] = {{0}};

const sinew_cli_command sinew_manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Prints the man page, as roff.",
    .options = options,
    .run = run,
};
