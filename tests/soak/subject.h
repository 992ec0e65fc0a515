/* The server that is soaked: with TLS, a token and a state folder, the room "stage" to view and "workshop" to change.
 */
#pragma once

#include <stdbool.h>

#include "tests/bench/serving/child.h"

#define SUBJECT_TOKEN "a-token-for-the-soak-alone-0123456789"

typedef struct subject {
    child process;
    char folder[256]; /* holds its state and its log */
} subject;

/* Any failure exits. */
void subject_start(subject *server, const char *program, int most_descriptors);

double subject_mebibytes(const subject *server);
int subject_descriptors(const subject *server);
bool subject_has_logged(const subject *server, const char *words);

/* Whether it exited with 0 and had logged no error. If not, as after a sanitizer's report, its log is printed. */
bool subject_stop(const subject *server);
