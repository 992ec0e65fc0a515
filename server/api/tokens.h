/* The tokens that a server takes, and what each allows. Only their digests are kept, and no message repeats a word of
 * their list, as any word may be a token in the wrong place. */
#pragma once

#include "protocol/method.h"
#include "server/base/list.h"
#include "server/net/gate.h"

enum {
    SINEW_SHORTEST_TOKEN = 16,
    SINEW_LONGEST_TOKEN = 255,
    SINEW_MAX_TOKENS = 10000,
};

/* The variable that may hold the entries. */
#define SINEW_TOKEN_LIST "SINEW_TOKEN_LIST"

/* In a token's place: the line is for those who show none. */
#define SINEW_ANYONE "anyone"

typedef struct sinew_grant {
    sinew_pass pass;
    sinew_role role;
    sinew_list rooms; /* of names, owned; empty for all rooms */
} sinew_grant;

/* A zeroed set has none. */
typedef struct sinew_tokens {
    sinew_list grants; /* owned */
} sinew_tokens;

/* These add entries of the form TOKEN ROLE [ROOM]..., which line ends or semicolons part. After a failure the set is
 * only fit to be freed. */
bool sinew_tokens_add_text(sinew_tokens *tokens, const char *text, sinew_error *err);
bool sinew_tokens_add_file(sinew_tokens *tokens, const char *path, sinew_error *err);

/* NULL if there is none. It takes as long whichever token matches, and however nearly. */
const sinew_grant *sinew_tokens_find(const sinew_tokens *tokens, const sinew_pass *pass);

void sinew_tokens_free(sinew_tokens *tokens);

/* Whether they allow the same. NULL equals nothing. */
bool sinew_grant_equals(const sinew_grant *a, const sinew_grant *b);

/* NULL has no room. */
bool sinew_grant_has_room(const sinew_grant *grant, const char *room);

/* In any case of letters. */
bool sinew_role_read(const char *word, sinew_role *role);
