/* Completion for bash, from the tables of commands, options and methods. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/exchange.h"
#include "server/cli/command.h"

static const char head[] = "# Completion of sinew for bash. `sinew completion` writes this.\n"
                           "_sinew() {\n"
                           "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
                           "    local flags='' folders='' files='' values='' operands=''\n"
                           "    if [[ $word == = ]]; then\n"
                           "        word=''\n"
                           "    elif [[ $before == = ]]; then\n"
                           "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                           "    fi\n"
                           "    case ${COMP_WORDS[1]} in\n";

static const char tail[] = "    if [[ \"$folders \" == *\" $before \"* ]]; then\n"
                           "        compopt -o dirnames\n"
                           "    elif [[ \"$files \" == *\" $before \"* ]]; then\n"
                           "        compopt -o default\n"
                           "    elif [[ \"$values \" == *\" $before \"* ]]; then\n"
                           "        COMPREPLY=()\n"
                           "    elif [[ $word == -* ]]; then\n"
                           "        mapfile -t COMPREPLY < <(compgen -W \"--help $flags $folders $files $values\" -- "
                           "\"$word\")\n"
                           "    elif [[ $operands ]]; then\n"
                           "        mapfile -t COMPREPLY < <(compgen -W \"$operands\" -- \"$word\")\n"
                           "    else\n"
                           "        compopt -o default\n"
                           "    fi\n"
                           "}\n"
                           "complete -F _sinew sinew\n";

/* The script's variable that lists it. */
static const char *kind_of(const sinew_option *option) {
    if (!option->value)
        return "flags";
    if (strcmp(option->value, "DIR") == 0)
        return "folders";
    return strcmp(option->value, "FILE") == 0 ? "files" : "values";
}

static void print_methods(void) {
    for (const sinew_server_method *const *table = sinew_server_method_tables; *table; table++) {
        for (const sinew_server_method *method = *table; method->spec.name; method++)
            printf("        operands+=' %s'\n", method->spec.name);
    }
    for (const sinew_room_method *const *table = sinew_room_method_tables; *table; table++) {
        for (const sinew_room_method *method = *table; method->spec.name; method++) {
            if (!method->internal)
                printf("        operands+=' %s'\n", method->spec.name);
        }
    }
}

static void print_command(const sinew_cli_command *command) {
    printf("    %s)\n", command->name);
    sinew_option *options = sinew_cli_options(command);
    for (const sinew_option *option = options; option->name; option++) {
        printf("        %s+=' --%s'\n", kind_of(option), option->name);
        if (option->letter)
            printf("        %s+=' -%c'\n", kind_of(option), option->letter);
    }
    free(options);
    if (strncmp(command->operands, "METHOD", strlen("METHOD")) == 0)
        print_methods();
    puts("        ;;");
}

static int run(const sinew_arguments *arguments) {
    (void)arguments;
    fputs(head, stdout);
    for (const sinew_cli_command *const *command = sinew_cli_commands; *command; command++)
        print_command(*command);
    fputs("    esac\n    if ((COMP_CWORD == 1)); then\n        flags='--version' operands='", stdout);
    for (const sinew_cli_command *const *command = sinew_cli_commands; *command; command++)
        printf(" %s", (*command)->name);
    fputs("'\n    fi\n", stdout);
    fputs(tail, stdout);
    return SINEW_EXIT_OK;
}

static const sinew_option options[] = {{0}};

const sinew_cli_command sinew_completion_command = {
    .name = "completion",
    .operands = "",
    .summary = "Prints a script that completes commands, options and methods in bash.",
    .options = options,
    .run = run,
};
