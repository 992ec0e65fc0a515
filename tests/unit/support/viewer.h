/* A client of one compact stream of a test room. It reads what the room posts, as a connection would be sent it. */
#pragma once

#include "server/world/stream.h"
#include "tests/unit/support/miss.h"
#include "tests/unit/support/room.h"

typedef struct test_viewer {
    const sinew_stream *stream;
    cJSON *layout;
    sinew_compact_reader reader;
    sinew_blob *key; /* the last that it read */
    int layouts, frames, keys;
    size_t bytes; /* of the frames */
} test_viewer;

/* `options` are more members of the parameters of stream.open, each after a comma. */
test_viewer test_viewer_open(test_room *t, const char *options);
void test_viewer_close(test_viewer *viewer);

/* Reads the stream's posts in the room's outbox, and leaves them there. Without `frames` it takes only layouts. */
void test_viewer_read(test_viewer *viewer, const test_room *t, bool frames);

/* One tick, which it reads. */
void test_viewer_step(test_viewer *viewer, test_room *t);

/* NULL if the layout lacks it. */
const sinew_compact_actor *test_viewer_actor(const test_viewer *viewer, const char *name);

/* Raises `worst` by the actors of the last frame, whose skeletons must be whole. */
void test_viewer_measure(const test_viewer *viewer, const test_room *t, test_miss *worst);
