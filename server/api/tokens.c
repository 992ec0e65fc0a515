#include "server/api/tokens.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/formats/file.h"

#define ENTRY_ENDS "\r\n;"
#define GAPS " \t,"
#define NO_BREAK_SPACE "\xC2\xA0"

enum {
    MAX_FILE_BYTES = 4 << 20
};

bool sinew_role_read(const char *word, sinew_role *role) {
    for (sinew_role each = SINEW_ROLE_VIEW; each <= SINEW_ROLE_ADMIN; each++) {
        if (strcasecmp(word, sinew_role_name(each)) == 0) {
            *role = each;
            return true;
        }
    }
    return false;
}

static void free_words(sinew_list *words) {
    for (size_t i = 0; i < words->count; i++) {
        OPENSSL_cleanse(words->items[i], strlen(words->items[i]));
        free(words->items[i]);
    }
    sinew_list_free(words);
}

/* Bytes; 0 if no gap starts here. What is pasted from a page or a chat may have spaces that do not break. */
static size_t gap_at(const char *at) {
    return strncmp(at, NO_BREAK_SPACE, 2) == 0 ? 2 : strspn(at, GAPS);
}

/* Returns what follows the word, or NULL if its quotes are not closed. Within quotes, \" and \\ stand for " and \. */
static const char *read_word(const char *at, sinew_buffer *word) {
    sinew_buffer_add_text(word, "");
    if (*at != '"') {
        for (; !strchr(ENTRY_ENDS, *at) && gap_at(at) == 0; at++)
            sinew_buffer_add(word, at, 1);
        return at;
    }
    for (at++; !strchr("\"\r\n", *at); at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        sinew_buffer_add(word, at, 1);
    }
    return *at == '"' ? at + 1 : NULL;
}

/* Moves `at` to the entry's end. */
static bool read_words(const char **at, sinew_list *words, sinew_error *err) {
    while (!strchr(ENTRY_ENDS, **at)) {
        size_t skipped = **at == '#' ? strcspn(*at, "\r\n") : gap_at(*at);
        *at += skipped;
        if (skipped > 0)
            continue;
        sinew_buffer word = {0};
        const char *rest = read_word(*at, &word);
        sinew_list_add(words, word.data);
        if (!rest)
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "a quote is not closed");
        *at = rest;
    }
    return true;
}

/* The characters are those that a Bearer header may carry. */
static bool check_token(const char *token, sinew_error *err) {
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/=";
    size_t length = strlen(token);
    if (strspn(token, allowed) < length)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "a token may have only letters, digits and - . _ ~ + / =");
    return (length >= SINEW_SHORTEST_TOKEN && length <= SINEW_LONGEST_TOKEN) ||
           sinew_fail(err, SINEW_ERROR_BAD_FILE, "a token must have %d to %d characters; sinew token makes one",
                      SINEW_SHORTEST_TOKEN, SINEW_LONGEST_TOKEN);
}

/* A token's line that has lost its line end to the one before would make a room's name of a secret. */
static bool check_rooms(const sinew_list *words, sinew_error *err) {
    for (size_t i = 2; i < words->count; i++) {
        size_t length = strlen(words->items[i]);
        sinew_role role;
        if (length == 0 || length > SINEW_MAX_NAME)
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "a room's name must have 1 to %d bytes", SINEW_MAX_NAME);
        if (length >= SINEW_SHORTEST_TOKEN && i + 1 < words->count && sinew_role_read(words->items[i + 1], &role))
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "two tokens seem to share it; give each a line of its own");
    }
    return true;
}

static bool read_grant(const sinew_list *words, sinew_grant *grant, sinew_error *err) {
    if (words->count < 2 || !sinew_role_read(words->items[1], &grant->role))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE,
                          "write the token, then its role (view, play, control or admin), then any rooms");
    if (strcasecmp(words->items[0], SINEW_ANYONE) == 0)
        return grant->role != SINEW_ROLE_ADMIN ||
               sinew_fail(err, SINEW_ERROR_BAD_FILE, SINEW_ANYONE " cannot be admin; --open does that");
    grant->pass = sinew_pass_of(words->items[0]);
    return check_token(words->items[0], err);
}

static bool add_entry(sinew_tokens *tokens, const sinew_list *words, sinew_error *err) {
    sinew_grant grant = {0};
    if (!read_grant(words, &grant, err) || !check_rooms(words, err))
        return false;
    if (sinew_tokens_find(tokens, &grant.pass))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%s is listed twice", grant.pass.shown ? "a token" : SINEW_ANYONE);
    if (tokens->grants.count >= SINEW_MAX_TOKENS)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "there may be at most %d tokens", SINEW_MAX_TOKENS);
    for (size_t i = 2; i < words->count; i++)
        sinew_list_add(&grant.rooms, sinew_copy_text(words->items[i]));
    sinew_grant *kept = sinew_alloc(1, sizeof *kept);
    *kept = grant;
    sinew_list_add(&tokens->grants, kept);
    return true;
}

bool sinew_tokens_add_text(sinew_tokens *tokens, const char *text, sinew_error *err) {
    for (int line = 1; *text;) {
        sinew_list words = {0};
        bool added = read_words(&text, &words, err) && (words.count == 0 || add_entry(tokens, &words, err));
        free_words(&words);
        if (!added)
            return sinew_fail_in(err, "line %d", line);
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
        text += *text != '\0';
    }
    return true;
}

static void warn_if_shared(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && (status.st_mode & (S_IROTH | S_IWOTH)))
        sinew_log(SINEW_LOG_WARNING, "every user of this machine can open the tokens in %s; chmod o-rw it", path);
}

static void forget(sinew_buffer *secret) {
    if (secret->data)
        OPENSSL_cleanse(secret->data, secret->size);
    sinew_buffer_free(secret);
}

static bool read_text(const char *path, sinew_buffer *text, sinew_error *err) {
    sinew_buffer bytes = {0};
    bool read =
        sinew_file_read(path, MAX_FILE_BYTES, &bytes, err) && sinew_file_decode_text(bytes.data, bytes.size, text, err);
    forget(&bytes);
    if (!read && err->code == SINEW_ERROR_LIMIT)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "it may hold at most %d MiB", MAX_FILE_BYTES >> 20);
    return read && (strlen(text->data) == text->size || sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is not text"));
}

bool sinew_tokens_add_file(sinew_tokens *tokens, const char *path, sinew_error *err) {
    sinew_buffer text = {0};
    bool read = read_text(path, &text, err);
    bool added = read && sinew_tokens_add_text(tokens, text.data, err);
    forget(&text);
    /* What names no file may be a token that was given in its place. */
    if (!read && err->code == SINEW_ERROR_NOT_FOUND)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND,
                        "no such file; to give the tokens themselves, set " SINEW_TOKEN_LIST);
    if (!read)
        return sinew_fail_in(err, "the file that --tokens names");
    if (!added)
        return sinew_fail_in(err, "%s", path);
    warn_if_shared(path);
    return true;
}

const sinew_grant *sinew_tokens_find(const sinew_tokens *tokens, const sinew_pass *pass) {
    size_t found = 0;
    for (size_t i = 0; i < tokens->grants.count; i++) {
        const sinew_grant *grant = tokens->grants.items[i];
        found += (i + 1) * sinew_pass_equals(&grant->pass, pass);
    }
    return found > 0 ? tokens->grants.items[found - 1] : NULL;
}

void sinew_tokens_free(sinew_tokens *tokens) {
    for (size_t i = 0; i < tokens->grants.count; i++) {
        sinew_grant *grant = tokens->grants.items[i];
        free_words(&grant->rooms);
        free(grant);
    }
    sinew_list_free(&tokens->grants);
}

bool sinew_grant_has_room(const sinew_grant *grant, const char *room) {
    for (size_t i = 0; grant && i < grant->rooms.count; i++) {
        if (strcmp(grant->rooms.items[i], room) == 0)
            return true;
    }
    return grant && grant->rooms.count == 0;
}

static bool covers(const sinew_grant *wider, const sinew_grant *grant) {
    for (size_t i = 0; i < grant->rooms.count; i++) {
        if (!sinew_grant_has_room(wider, grant->rooms.items[i]))
            return false;
    }
    return grant->rooms.count > 0 || wider->rooms.count == 0;
}

bool sinew_grant_equals(const sinew_grant *a, const sinew_grant *b) {
    return a && b && a->role == b->role && covers(a, b) && covers(b, a);
}
