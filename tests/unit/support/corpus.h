/* Outside files with answers from other implementations. They are not part of the repository. */
#pragma once

/* The path of `name` under $SINEW_CORPUS (by default ../shared/corpus), valid until the next call. If the file is not
 * there, says so and skips the running test. */
const char *test_corpus_path(const char *name);
