#include "tests/unit/support/corpus.h"

#include <stdio.h>
#include <unistd.h>

#include "tests/unit/support/check.h"

const char *test_corpus_path(const char *name) {
    static char path[4096];
    const char *folder = getenv("SINEW_CORPUS");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "../shared/corpus", name);
    if (access(path, R_OK) != 0) {
        print_message("skipped: the corpus has no %s\n", path);
        skip();
    }
    return path;
}
