/* The results of a run, for people. */
#pragma once

#include <cjson/cJSON.h>

/* A row's number, or 0 if it has none by that name. */
double table_number(const cJSON *row, const char *key);

/* Prints the hardware, and the rows that are not points of a series. */
void table_print(const cJSON *results);
