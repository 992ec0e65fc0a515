#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/json_scan.h"
#include "protocol/json_write.h"
#include "server/api/tokens.h"
#include "server/cli/command.h"
#include "server/formats/file.h"
#include "server/net/remote.h"

#define DEFAULT_SERVER "http://127.0.0.1:7420"

static bool read_standard_input(sinew_buffer *text, sinew_error *err) {
    sinew_buffer bytes = {0};
    sinew_buffer_add_text(&bytes, "");
    char chunk[4096];
    /* The server judges by its own limit, which can be no higher. */
    size_t most = (size_t)sinew_limit_rows[SINEW_LIMIT_MESSAGE].most;
    while (!feof(stdin) && !ferror(stdin) && bytes.size <= most)
        sinew_buffer_add(&bytes, chunk, fread(chunk, 1, sizeof chunk, stdin));

    bool read = false;
    if (ferror(stdin))
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "%s", strerror(errno));
    else if (bytes.size > most)
        sinew_error_set(err, SINEW_ERROR_LIMIT, "no server takes a message of more than %zu MiB", most >> 20);
    else
        read = sinew_file_decode_text(bytes.data, bytes.size, text, err);
    sinew_buffer_free(&bytes);
    return read;
}

/* The text goes as it was typed, so that the server judges the very numbers that were given. */
static bool add_params(sinew_buffer *request, const sinew_buffer *params, sinew_error *err) {
    if (!sinew_json_check(params->data, params->size, err))
        return false;
    sinew_json_span text = sinew_json_trim(params->data, params->size);
    if (*text.start != '{')
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be a JSON object, such as {\"room\": \"main\"}");
    /* In checked JSON, a line break can only be white space. */
    for (const char *at = text.start; at < text.end; at++)
        sinew_buffer_add(request, *at == '\n' ? " " : at, 1);
    return true;
}

static bool write_request(sinew_buffer *request, const sinew_list *operands, sinew_error *err) {
    sinew_buffer_add_text(request, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":");
    sinew_json_write_string(request, operands->items[0]);
    sinew_buffer_add_text(request, ",\"params\":");

    const char *operand = operands->count > 1 ? operands->items[1] : "{}";
    bool piped = strcmp(operand, "-") == 0;
    sinew_buffer params = {0};
    if (!piped)
        sinew_buffer_add_text(&params, operand);
    bool written = (!piped || read_standard_input(&params, err)) && add_params(request, &params, err);
    sinew_buffer_free(&params);
    sinew_buffer_add_text(request, "}");
    return written || sinew_fail_in(err, "parameters");
}

static bool print_result(const cJSON *response, bool pretty, sinew_error *err) {
    const cJSON *error = sinew_json_get(response, "error");
    const cJSON *code = sinew_json_get(error, "code");
    const char *message = cJSON_GetStringValue(sinew_json_get(error, "message"));
    if (message && cJSON_IsNumber(code))
        return sinew_fail(err, (sinew_error_code)code->valueint, "%s (code %d)", message, code->valueint);
    const cJSON *result = sinew_json_get(response, "result");
    if (!result)
        return sinew_fail(err, SINEW_ERROR_PARSE, "the answer is not JSON-RPC; is that a sinew server?");

    sinew_buffer text = {0};
    (pretty ? sinew_json_write_pretty : sinew_json_write)(&text, result);
    puts(text.data);
    sinew_buffer_free(&text);
    return true;
}

static bool call(const char *url, const sinew_remote *remote, const char *request, bool pretty, sinew_error *err) {
    sinew_buffer answer = {0};
    bool answered = sinew_remote_ask(remote, request, &answer, err);
    /* Not sinew_json_parse: an answer may wrap a client's deepest data in a few more levels. */
    cJSON *response = answered ? cJSON_ParseWithLength(answer.data, answer.size) : NULL;
    bool printed = answered ? print_result(response, pretty, err) : sinew_fail_in(err, "%s", url);
    cJSON_Delete(response);
    sinew_buffer_free(&answer);
    return printed;
}

/* NULL if it is neither given nor set. */
static const char *option_or_variable(const sinew_arguments *arguments, const char *option, const char *variable) {
    const char *value = sinew_option_value(arguments, option);
    if (!value)
        value = getenv(variable);
    return value && *value ? value : NULL;
}

/* One that came from a file may still have its line end. */
static bool read_token(const char *given, char token[SINEW_LONGEST_TOKEN + 1]) {
    given += strspn(given, " \t\r\n");
    size_t length = 0;
    while (isgraph((unsigned char)given[length]))
        length++;
    snprintf(token, SINEW_LONGEST_TOKEN + 1, "%.*s", (int)length, given);
    return length <= SINEW_LONGEST_TOKEN && given[length + strspn(given + length, " \t\r\n")] == '\0';
}

static int run(const sinew_arguments *arguments) {
    const char *given = sinew_option_value(arguments, "server");
    /* A viewer's link may end in a token, which no message must repeat. */
    char url[2048];
    snprintf(url, sizeof url, "%s", given ? given : DEFAULT_SERVER);
    url[strcspn(url, "#?")] = '\0';
    sinew_error err;
    sinew_remote remote;
    if (!sinew_remote_parse(url, &remote, &err))
        return sinew_bad_usage(arguments, "--server \"%.200s\": %s", url, err.message);
    const char *secret = option_or_variable(arguments, "token", "SINEW_TOKEN");
    char token[SINEW_LONGEST_TOKEN + 1] = "";
    if (secret && !read_token(secret, token))
        return sinew_bad_usage(arguments, "the token must be one word: the first of its line");
    remote.token = *token ? token : NULL;
    remote.ca = option_or_variable(arguments, "ca", "SINEW_CA");

    bool pretty = sinew_option_value(arguments, "pretty") != NULL;
    sinew_buffer request = {0};
    bool done = write_request(&request, &arguments->operands, &err) && call(url, &remote, request.data, pretty, &err);
    sinew_buffer_free(&request);
    return done ? SINEW_EXIT_OK : sinew_bad_input(&err);
}

static const sinew_option options[] = {
    {"server", "URL", "http://, https://, tcp:// or tls://HOST:PORT, or just HOST:PORT. Default: " DEFAULT_SERVER "."},
    {"token", "TOKEN", "Show this token. SINEW_TOKEN is safer, as other users can read a command line."},
    {"ca", "FILE", "Trust the certificates in this PEM file, in place of the system's. Default: SINEW_CA."},
    {"pretty", NULL, "Indent the result, instead of printing it on one line."},
    {0},
};

const sinew_cli_command sinew_call_command = {
    .name = "call",
    .operands = "METHOD [JSON | -]",
    .summary = "Calls one method of a running server, and prints the result.",
    .fewest_operands = 1,
    .most_operands = 2,
    .options = options,
    .run = run,
};
