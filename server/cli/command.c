#include "server/cli/command.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/cli/variables.h"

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
static int find_option(const sinew_option *options, const char *name, size_t length) {
    for (int row = 0; options[row].name; row++) {
        if (strlen(options[row].name) == length && strncmp(options[row].name, name, length) == 0)
            return row;
    }
    return -1;
}

static int find_letter(const sinew_option *options, const char *letter, size_t length) {
    for (int row = 0; length == 1 && options[row].name; row++) {
        if (options[row].letter == *letter)
            return row;
    }
    return -1;
}

const sinew_list *sinew_option_values(const sinew_arguments *arguments, const char *name) {
    int row = find_option(arguments->options, name, strlen(name));
    assert(row >= 0);
    return &arguments->values[row];
}

const char *sinew_option_value(const sinew_arguments *arguments, const char *name) {
    const sinew_list *values = sinew_option_values(arguments, name);
    return values->count > 0 ? values->items[0] : NULL;
}

sinew_option *sinew_cli_options(const sinew_cli_command *command) {
    static const char *const values[] = {"N", "SIZE", "SECONDS"};
    size_t own = 0;
    while (command->options[own].name)
        own++;
    sinew_option *options = sinew_alloc(own + SINEW_LIMIT_COUNT + 1, sizeof *options);
    memcpy(options, command->options, own * sizeof *options);
    for (size_t id = 0; command->is_daemon && id < SINEW_LIMIT_COUNT; id++) {
        const sinew_limit_row *row = &sinew_limit_rows[id];
        options[own + id] = (sinew_option){row->name, values[row->unit], row->doc, .limit = row};
    }
    return options;
}

static sinew_limit_id limit_of(const sinew_option *option) {
    return (sinew_limit_id)(option->limit - sinew_limit_rows);
}

void sinew_option_explain(const sinew_option *option, sinew_buffer *out) {
    sinew_buffer_printf(out, "%s%s", option->help, option->repeats ? " May be repeated." : "");
    if (option->limit)
        sinew_buffer_printf(out, " By default %s.",
                            sinew_limit_in_words(limit_of(option), option->limit->fallback).text);
}

static void print_option(const sinew_option *option) {
    char form[64];
    const char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(form, sizeof form, "%s--%s %s", option->letter ? short_form : "", option->name,
             option->value ? option->value : "");
    sinew_buffer help = {0};
    sinew_option_explain(option, &help);
    printf("  %-*s %s\n", option->limit ? 32 : 22, form, help.data);
    sinew_buffer_free(&help);
}

static void print_help(const sinew_arguments *arguments) {
    const sinew_cli_command *command = arguments->command;
    printf("Usage: sinew %s %s [OPTION]...\n\n%s\n\nOptions:\n", command->name, command->operands, command->summary);
    const sinew_option *option = arguments->options;
    while (option->name && !option->limit)
        print_option(option++);
    print_option(&(sinew_option){"help", NULL, "Print this help."});
    if (!command->is_daemon)
        return;
    puts("\nLimits:");
    while (option->name)
        print_option(option++);
    puts("\nEach may also be a variable, such as SINEW_LISTEN or SINEW_MAX_ROOMS. The command line wins.");
}

static int set_limits(const sinew_arguments *arguments) {
    for (int row = 0; arguments->options[row].name; row++) {
        const sinew_option *option = &arguments->options[row];
        sinew_error err;
        if (option->limit && arguments->values[row].count > 0 &&
            !sinew_limit_set(limit_of(option), arguments->values[row].items[0], &err))
            return sinew_bad_usage(arguments, "%s", err.message);
    }
    return SINEW_EXIT_OK;
}

/* Takes the option at words[*at], and its value, which follows a "=" or is the next word. */
static int take_option(sinew_arguments *arguments, int count, char **words, int *at) {
    char *word = words[*at];
    size_t length = strcspn(word, "=");
    int row = word[1] == '-' ? find_option(arguments->options, word + 2, length - 2)
                             : find_letter(arguments->options, word + 1, length - 1);
    if (row < 0)
        return sinew_bad_usage(arguments, "unknown option %.*s", (int)length, word);

    const sinew_option *option = &arguments->options[row];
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
            print_help(arguments);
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
    if (command->is_daemon &&
        (sinew_variables_read(arguments) != SINEW_EXIT_OK || set_limits(arguments) != SINEW_EXIT_OK))
        return SINEW_EXIT_BAD_USAGE;
    return command->run(arguments);
}

int sinew_cli_run(const sinew_cli_command *command, int count, char **words) {
    sinew_arguments arguments = {command, sinew_cli_options(command)};
    size_t rows = 0;
    while (arguments.options[rows].name)
        rows++;
    arguments.values = sinew_alloc(rows, sizeof *arguments.values);
    int status = parse_and_run(&arguments, count, words);

    for (size_t row = 0; row < rows; row++)
        sinew_list_free(&arguments.values[row]);
    sinew_list_free_all(&arguments.copies);
    sinew_list_free(&arguments.operands);
    free(arguments.values);
    free(arguments.options);
    return status;
}
