#include "tests/bench/report/table.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

enum {
    WORK,
    OURS,
    PEER,
    THEIRS,
    RATIO,
    GOAL,
    MET,
    NOTE,
    COLUMNS,
    CELL_BYTES = 256,
};

typedef struct line {
    char cells[COLUMNS][CELL_BYTES];
} line;

double table_number(const cJSON *row, const char *key) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(row, key);
    return cJSON_IsNumber(item) ? item->valuedouble : 0;
}

static const char *text_of(const cJSON *row, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, key));
    return text ? text : "";
}

/* Three significant digits, or all before the point. */
static void write_figure(char *cell, double value, const char *between, const char *unit) {
    int decimals = value == floor(value) ? 0 : (int)fmax(0, 2 - floor(log10(fabs(value))));
    snprintf(cell, CELL_BYTES, "%.*f%s%s", decimals, value, between, unit);
}

static void add_goal(char *cell, const char *relation, double limit, const char *between, const char *unit) {
    size_t used = strlen(cell);
    if (limit != 0)
        snprintf(cell + used, CELL_BYTES - used, "%s%s %g%s%s", used > 0 ? " or " : "", relation, limit, between, unit);
}

static void fill_line(line *l, const cJSON *row) {
    const char *unit = text_of(row, "unit");
    snprintf(l->cells[WORK], CELL_BYTES, "%s", text_of(row, "work"));
    write_figure(l->cells[OURS], table_number(row, "value"), " ", unit);
    snprintf(l->cells[PEER], CELL_BYTES, "%s", text_of(row, "peer"));
    if (cJSON_HasObjectItem(row, "peer_value"))
        write_figure(l->cells[THEIRS], table_number(row, "peer_value"), " ", unit);
    if (cJSON_HasObjectItem(row, "ratio")) {
        double ratio = table_number(row, "ratio");
        bool is_inverted = cJSON_HasObjectItem(row, "within");
        bool is_less = !is_inverted && ratio >= 1;
        write_figure(l->cells[RATIO], is_inverted || is_less ? ratio : 1 / ratio, "× ", is_less ? "less" : "as much");
    }
    add_goal(l->cells[GOAL], "≥", table_number(row, "at_least"), "", "×");
    add_goal(l->cells[GOAL], "≤", table_number(row, "within"), "", "×");
    add_goal(l->cells[GOAL], "≤", table_number(row, "at_most"), " ", unit);
    const cJSON *met = cJSON_GetObjectItemCaseSensitive(row, "met");
    if (met)
        snprintf(l->cells[MET], CELL_BYTES, "%s", cJSON_IsTrue(met) ? "yes" : "NO");
    snprintf(l->cells[NOTE], CELL_BYTES, "%s", text_of(row, "note"));
}

/* In characters, of UTF-8. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_line(const line *l, const int *widths) {
    int owed = 0; /* spaces, which a line does not end in */
    for (int column = 0; column < COLUMNS; column++) {
        const char *cell = l->cells[column];
        int padding = widths[column] - width_of(cell);
        bool is_figure = column == OURS || column == THEIRS;
        owed += is_figure ? padding : 0;
        if (*cell) {
            printf("%*s%s", owed, "", cell);
            owed = 0;
        }
        owed += 2 + (is_figure ? 0 : padding);
    }
    puts("");
}

void table_print(const cJSON *results) {
    const cJSON *hardware = cJSON_GetObjectItemCaseSensitive(results, "hardware");
    printf("%s, %g cores, %s kernels; %s; %s\n\n", text_of(hardware, "cpu"), table_number(hardware, "cores"),
           text_of(hardware, "kernels"), text_of(hardware, "system"), text_of(hardware, "compiler"));

    const cJSON *rows = cJSON_GetObjectItemCaseSensitive(results, "rows");
    line *lines = sinew_alloc((size_t)cJSON_GetArraySize(rows) + 1, sizeof *lines);
    lines[0] = (line){{"Work", "sinew", "Peer", "Peer's", "Ratio", "Goal", "Met", "Note"}};
    int count = 1;
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (!cJSON_HasObjectItem(row, "series"))
            fill_line(&lines[count++], row);
    }
    int widths[COLUMNS] = {0};
    for (int i = 0; i < count; i++) {
        for (int column = 0; column < COLUMNS; column++)
            widths[column] = (int)fmax(widths[column], width_of(lines[i].cells[column]));
    }
    for (int i = 0; i < count; i++)
        print_line(&lines[i], widths);
    free(lines);
}
