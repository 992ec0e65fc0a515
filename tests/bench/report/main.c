/* Runs benchmarks one after another, and prints all of their rows as a table or as JSON. report.h describes a row. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "protocol/json_write.h"
#include "server/anim/kernels.h"
#include "tests/bench/report/report.h"
#include "tests/bench/report/table.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static void describe_hardware(cJSON *hardware) {
    char name[256] = "An unnamed CPU";
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && sscanf(line, "model name : %255[^\n]", name) != 1)
        continue;
    if (file)
        fclose(file);
    struct utsname system = {0};
    uname(&system);
    snprintf(line, sizeof line, "%s %s", system.sysname, system.machine);

    cJSON_AddStringToObject(hardware, "cpu", name);
    cJSON_AddNumberToObject(hardware, "cores", (double)sysconf(_SC_NPROCESSORS_ONLN));
    cJSON_AddStringToObject(hardware, "kernels", sinew_kernels_best()->name);
    cJSON_AddStringToObject(hardware, "system", line);
    cJSON_AddStringToObject(hardware, "compiler", COMPILER);
}

/* Adds the ratio, if the row has none, and whether its goal is met. */
static void judge(cJSON *row) {
    double value = table_number(row, "value");
    double peer_value = table_number(row, "peer_value");
    double at_least = table_number(row, "at_least");
    double within = table_number(row, "within");
    double at_most = table_number(row, "at_most");
    if (!cJSON_HasObjectItem(row, "ratio") && value != 0 && peer_value != 0)
        cJSON_AddNumberToObject(row, "ratio", within != 0 ? value / peer_value : peer_value / value);
    if (at_least == 0 && within == 0 && at_most == 0)
        return;
    double ratio = table_number(row, "ratio");
    bool ratio_is_met = ratio > 0 && (within != 0 ? ratio <= within : at_least != 0 && ratio >= at_least);
    cJSON_AddBoolToObject(row, "met", ratio_is_met || (at_most != 0 && value <= at_most));
}

static bool add_row(cJSON *rows, const char *name, const char *line) {
    cJSON *row = cJSON_Parse(line);
    if (!cJSON_IsString(cJSON_GetObjectItemCaseSensitive(row, "work")) ||
        !cJSON_IsNumber(cJSON_GetObjectItemCaseSensitive(row, "value"))) {
        fprintf(stderr, "bench: %s wrote a line that is no row with a work and a value: %s", name, line);
        cJSON_Delete(row);
        return false;
    }
    cJSON_AddStringToObject(row, "benchmark", name);
    judge(row);
    return cJSON_AddItemToArray(rows, row);
}

static bool run(const char *name, const char *command, cJSON *rows) {
    fprintf(stderr, "Measuring %s\n", name);
    FILE *output = popen(command, "re"); // NOLINT(cert-env33-c): the command is the makefile's
    if (!output)
        bench_fail("cannot run %s", command);
    bool is_sound = true;
    char line[4096];
    while (fgets(line, sizeof line, output))
        is_sound = add_row(rows, name, line) && is_sound;
    return pclose(output) == 0 && is_sound;
}

static void print_json(const cJSON *results) {
    sinew_buffer text = {0};
    sinew_json_write_pretty(&text, results);
    printf("%.*s\n", (int)text.size, text.data);
    sinew_buffer_free(&text);
}

int main(int argc, char **argv) {
    if (argc < 4 || argc % 2 != 0)
        bench_fail("usage: bench-report table|json NAME COMMAND [NAME COMMAND]...");
    bool as_json = strcmp(argv[1], "json") == 0;
    if (!as_json && strcmp(argv[1], "table") != 0)
        bench_fail("FORMAT is table or json, not \"%s\"", argv[1]);

    cJSON *results = cJSON_CreateObject();
    describe_hardware(cJSON_AddObjectToObject(results, "hardware"));
    cJSON *rows = cJSON_AddArrayToObject(results, "rows");
    cJSON *failed = cJSON_AddArrayToObject(results, "failed");
    for (int i = 2; i < argc; i += 2) {
        if (!run(argv[i], argv[i + 1], rows))
            cJSON_AddItemToArray(failed, cJSON_CreateString(argv[i]));
    }

    if (as_json)
        print_json(results);
    else
        table_print(results);
    fflush(stdout);
    for (const cJSON *name = failed->child; name; name = name->next)
        fprintf(stderr, "bench: %s failed\n", name->valuestring);
    int status = failed->child ? EXIT_FAILURE : EXIT_SUCCESS;
    cJSON_Delete(results);
    return status;
}
