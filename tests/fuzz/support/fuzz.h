/* What the fuzz targets share. */
#pragma once

#include <stdint.h>

#include "protocol/json.h"
#include "server/formats/glb.h"
#include "server/world/room.h"

/* libFuzzer calls the first two, and offers the third. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* A promise that is broken is a finding, as a crash is. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : fuzz_fail(__VA_ARGS__))
_Noreturn void fuzz_fail(const char *format, ...) SINEW_PRINTF(1);

/* A refusal must have a code and words. */
void fuzz_check_error(const sinew_error *err);

/* Builds the rig of a source that `was_read`, and uses it as a server would. Frees the source. */
void fuzz_use_source(bool was_read, sinew_rig_source *source, sinew_error *err);

/* Lowers the limits, so that no call takes long only for being large. */
void fuzz_keep_rooms_small(void);

/* Applies a room method with `params`, which it takes. The answer is in the room's outbox, unless this fails. */
bool fuzz_call(sinew_room *room, const char *name, cJSON *params, const sinew_rig_finder *finder, sinew_error *err);

/* Changes one value of a JSON text and keeps it well formed, which changes to bytes seldom do. Now and then, and for
 * what is no JSON, it changes bytes after all. Returns the new size. */
size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed);
