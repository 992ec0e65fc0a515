#include "server/cli/variables.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/memory.h"

sinew_variable_name sinew_variable_of(const sinew_option *option) {
    sinew_variable_name name;
    snprintf(name.text, sizeof name.text, "SINEW_%s", option->name);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    return name;
}

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* `text` is cut up in place. Returns false for a flag that is neither on nor off. */
static bool add_values(const sinew_option *option, char *text, sinew_list *values) {
    static const char *const on[] = {"1", "true", "yes", "on", NULL};
    static const char *const off[] = {"0", "false", "no", "off", NULL};
    while (text) {
        char *value = trim(strsep(&text, option->repeats ? "," : ""));
        if (*value == '\0' || (!option->value && is_one_of(value, off)))
            continue;
        if (!option->value && !is_one_of(value, on))
            return false;
        sinew_list_add(values, value);
    }
    return true;
}

int sinew_variables_read(sinew_arguments *arguments) {
    for (int row = 0; arguments->options[row].name; row++) {
        const sinew_option *option = &arguments->options[row];
        sinew_variable_name name = sinew_variable_of(option);
        const char *found = getenv(name.text);
        if (!found || arguments->values[row].count > 0)
            continue;
        char *text = sinew_copy_text(found);
        sinew_list_add(&arguments->copies, text);
        if (!add_values(option, text, &arguments->values[row]))
            return sinew_bad_usage(arguments, "%s must be 1 or 0", name.text);
    }
    return SINEW_EXIT_OK;
}
