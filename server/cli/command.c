#include "server/cli/command.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "server/base/log.h"

int sinew_bad_usage(const sinew_arguments *arguments, const char *format, ...) {
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    sinew_log(SINEW_LOG_ERROR, "%s", text);
    fprintf(stderr, "Try 'sinew %s --help'.\n", arguments->command->name);
    return SINEW_EXIT_BAD_USAGE;
}

int sinew_bad_input(const sinew_error *err) {
    sinew_log(SINEW_LOG_ERROR, "%s", err->message);
    return SINEW_EXIT_BAD_INPUT;
}

/* The row of the option whose name is the first `length` bytes of `name`, or -1. */
static int find_option(const sinew_cli_command *command, const char *name, size_t length) {
    for (int row = 0; command->options[row].name; row++) {
        if (strlen(command->options[row].name) == length && strncmp(command->options[row].name, name, length) == 0)
            return row;
    }
    return -1;
}

static int find_letter(const sinew_cli_command *command, const char *letter, size_t length) {
    for (int row = 0; length == 1 && command->options[row].name; row++) {
        if (command->options[row].letter == *letter)
            return row;
    }
    return -1;
}

const sinew_list *sinew_option_values(const sinew_arguments *arguments, const char *name) {
    int row = find_option(arguments->command, name, strlen(name));
    assert(row >= 0);
    return &arguments->values[row];
}

const char *sinew_option_value(const sinew_arguments *arguments, const char *name) {
    const sinew_list *values = sinew_option_values(arguments, name);
    return values->count > 0 ? values->items[0] : NULL;
}

static void print_help(const sinew_cli_command *command) {
    printf("Usage: sinew %s %s [OPTION]...\n\n%s\n\nOptions:\n", command->name, command->operands, command->summary);
    for (const sinew_option *option = command->options; option->name; option++) {
        char form[64];
        const char short_form[] = {'-', option->letter, ',', ' ', '\0'};
        snprintf(form, sizeof form, "%s--%s %s", option->letter ? short_form : "", option->name,
                 option->value ? option->value : "");
        printf("  %-22s %s%s\n", form, option->help, option->repeats ? " May be repeated." : "");
    }
    printf("  %-22s %s\n", "--help", "Print this help.");
}

/* Takes the option at words[*at], and its value, which follows a "=" or is the next word. */
static int take_option(sinew_arguments *arguments, int count, char **words, int *at) {
    char *word = words[*at];
    size_t length = strcspn(word, "=");
    int row = word[1] == '-' ? find_option(arguments->command, word + 2, length - 2)
                             : find_letter(arguments->command, word + 1, length - 1);
    if (row < 0)
        return sinew_bad_usage(arguments, "unknown option %.*s", (int)length, word);

    const sinew_option *option = &arguments->command->options[row];
    char *value = word[length] == '=' ? word + length + 1 : NULL;
    if (value && !option->value)
        return sinew_bad_usage(arguments, "--%s takes no value", option->name);
    if (!value && option->value && *at + 1 == count)
        return sinew_bad_usage(arguments, "--%s needs a value: %s", option->name, option->value);
    if (arguments->values[row].count > 0 && !option->repeats)
        return sinew_bad_usage(arguments, "--%s is given twice", option->name);
    if (!value)
        value = option->value ? words[++*at] : word;
    sinew_list_add(&arguments->values[row], value);
    return SINEW_EXIT_OK;
}

static int parse_and_run(sinew_arguments *arguments, int count, char **words) {
    const sinew_cli_command *command = arguments->command;
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        if (options_ended || words[at][0] != '-' || words[at][1] == '\0') {
            sinew_list_add(&arguments->operands, words[at]);
        } else if (strcmp(words[at], "--") == 0) {
            options_ended = true;
        } else if (strcmp(words[at], "--help") == 0 || strcmp(words[at], "-h") == 0) {
            print_help(command);
            return SINEW_EXIT_OK;
        } else if (take_option(arguments, count, words, &at) != SINEW_EXIT_OK) {
            return SINEW_EXIT_BAD_USAGE;
        }
    }
    if (arguments->operands.count < command->fewest_operands)
        return sinew_bad_usage(arguments, "%s needs %s", command->name, command->operands);
    if (arguments->operands.count > command->most_operands)
        return sinew_bad_usage(arguments, "unexpected argument \"%s\"",
                               (const char *)arguments->operands.items[command->most_operands]);
    return command->run(arguments);
}

int sinew_cli_run(const sinew_cli_command *command, int count, char **words) {
    sinew_arguments arguments = {.command = command};
    int status = parse_and_run(&arguments, count, words);
    sinew_list_free(&arguments.operands);
    for (int row = 0; row < SINEW_MAX_OPTIONS; row++)
        sinew_list_free(&arguments.values[row]);
    return status;
}
