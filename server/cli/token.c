#include <openssl/rand.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "server/api/tokens.h"
#include "server/cli/command.h"

enum {
    RANDOM_BYTES = 24
};

static void print_room(const char *room) {
    bool quoted = room[strspn(room, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.")] != '\0';
    fputs(quoted ? " \"" : " ", stdout);
    for (; *room; room++)
        printf(*room == '"' || *room == '\\' ? "\\%c" : "%c", *room);
    fputs(quoted ? "\"" : "", stdout);
}

static int run(const sinew_arguments *arguments) {
    const sinew_list *words = &arguments->operands;
    sinew_role role;
    if (!sinew_role_read(words->items[0], &role))
        return sinew_bad_usage(arguments, "the role must be view, play, control or admin");
    for (size_t i = 1; i < words->count; i++) {
        const char *room = words->items[i];
        if (!*room || strlen(room) > SINEW_MAX_NAME || strpbrk(room, "\r\n"))
            return sinew_bad_usage(arguments, "a room's name must be one line of 1 to %d bytes", SINEW_MAX_NAME);
    }
    unsigned char secret[RANDOM_BYTES];
    if (RAND_bytes(secret, sizeof secret) != 1)
        return sinew_bad_input(&(sinew_error){SINEW_ERROR_INTERNAL, "the system gives no random numbers"});
    /* Hexadecimal needs no escaping in a link or a shell, and a double click selects all of it. */
    for (size_t i = 0; i < sizeof secret; i++)
        printf("%02x", secret[i]);
    printf(" %s", sinew_role_name(role));
    for (size_t i = 1; i < words->count; i++)
        print_room(words->items[i]);
    putchar('\n');
    return SINEW_EXIT_OK;
}

const sinew_cli_command sinew_token_command = {
    "token",
    "ROLE [ROOM]...",
    "Prints a new token, as a line for the file of serve --tokens. ROLE is view, play, control or admin.",
    1,
    SIZE_MAX,
    (const sinew_option[]){{0}},
    run,
};
