#include "server/cli/access_options.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

/* It is no option, as a command line is there for every user to read. Wiping it takes it out of /proc too. */
static char *take_list(void) {
    char *found = getenv(SINEW_TOKEN_LIST);
    if (!found)
        return NULL;
    char *list = sinew_copy_text(found);
    OPENSSL_cleanse(found, strlen(found));
    return list;
}

int sinew_access_from_options(const sinew_arguments *arguments, sinew_access *access) {
    access->file = sinew_option_value(arguments, "tokens");
    access->list = take_list();
    access->open = sinew_option_value(arguments, "open") != NULL;
    if (access->open && sinew_access_has_tokens(access))
        return sinew_bad_usage(arguments, "--open lets everyone in, so it cannot go with tokens");
    sinew_error err;
    return sinew_access_load(access, &err) ? SINEW_EXIT_OK : sinew_bad_input(&err);
}
