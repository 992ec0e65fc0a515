/* The binary frame, as docs/protocol.md specifies it. */
#pragma once

#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Frames are little-endian, and are written straight from memory."
#endif

enum {
    SINEW_FRAME_MAGIC = 0xF5,
    SINEW_FRAME_VERSION = 1,
    SINEW_FRAME_LEAD = 8,    /* the bytes that all formats have alike, up to the end of `length` */
    SINEW_MAX_WINDOW = 1024, /* unacknowledged frames */
};

/* All but JSON are values in a binary frame's header. */
typedef enum sinew_format {
    SINEW_FORMAT_MATRICES,
    SINEW_FORMAT_TRS,
    SINEW_FORMAT_JSON,
    SINEW_FORMAT_JOINTS,
    SINEW_FORMAT_COMPACT,
} sinew_format;

typedef enum sinew_space {
    SINEW_SPACE_LOCAL,
    SINEW_SPACE_MODEL,
    SINEW_SPACE_WORLD,
    SINEW_SPACE_SKIN,
    SINEW_SPACE_JOINT,
} sinew_space;

/* By value, and ending in NULL. */
extern const char *const sinew_format_names[];
extern const char *const sinew_space_names[];

typedef struct sinew_frame_header {
    uint8_t magic;
    uint8_t version;
    uint8_t format;
    uint8_t space;
    uint32_t length;
    uint32_t stream;
    uint32_t epoch;
    uint64_t tick;
    double time;
    uint32_t revision;
    uint32_t actor_count;
    uint32_t target_count;
    uint32_t body_offset;
} sinew_frame_header;

typedef struct sinew_frame_placement {
    double position[3];
    double rotation[4];
    double scale;
} sinew_frame_placement;

typedef struct sinew_frame_target {
    double position[3];
    double rotation[4]; /* all zeros if it has none */
} sinew_frame_target;

typedef struct sinew_frame_trs {
    float translation[3];
    float rotation[4];
    float scale[3];
} sinew_frame_trs;

_Static_assert(sizeof(sinew_frame_header) == 48, "the header has no padding");
