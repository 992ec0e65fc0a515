#include "server/base/sort.h"

#include <stdlib.h>

static int by_value(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

void sinew_sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
}
