/* A client of the soak, and the manners that it can have. */
#pragma once

#include <stdint.h>

#include "tests/soak/line.h"

enum {
    ROOM_RATE = 60,
    MAX_OLD_FRAMES = 8,      /* that a returning client with a window may get: twice the window */
    MAX_OLD_BYTES = 1 << 20, /* and one without: what the two sockets held */
};

/* A call that opens a stream of the room "stage", whose frames are about 55 kB, with further parameters. */
#define OPEN_STREAM(more) \
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"stream.open\",\"params\":{\"room\":\"stage\"," more "}}"

/* What the guests have seen. */
typedef struct tally {
    double slack;    /* seconds by which a busy machine may put one guest behind another */
    bool crowded;    /* the server may be out of descriptors */
    uint64_t newest; /* tick of the room "stage" */

    long visits;
    long refused; /* for want of descriptors, and told so */
    long wronged; /* good guests that were cut off, got an error, or got nothing */
    long answers;

    long frames;
    long missed;
    double worst_share; /* of its frames, that one viewer got */
    long stale_starts;  /* viewers whose first frame was older than their arrival */

    long returns;
    long most_old_frames; /* with a window */
    long most_old_bytes;  /* without */
} tally;

typedef struct guest guest;

/* The functions may be NULL. Without `hear` it never reads. */
typedef struct manner {
    const char *name;
    double share;  /* of the guests */
    double stay;   /* its longest visit, as a share of the usual */
    unsigned uses; /* a bit for each wire */
    bool is_good;  /* the server must serve it */
    bool narrow;
    void (*arrive)(guest *g);
    void (*hear)(guest *g, const line_unit *unit);
    void (*act)(guest *g);   /* at `acts_at` */
    void (*leave)(guest *g); /* as planned */
} manner;

/* Times are seconds on the monotonic clock. */
struct guest {
    const manner *manner;
    tally *tally;
    line line;
    double now;
    double arrived_at;
    double acts_at;
    double leaves_at;
    bool was_crowded; /* at some time before it was served */
    bool was_served;
    bool is_away; /* it does not read for now */
    bool resets;  /* when it leaves */

    /* Its manner's. */
    sinew_buffer script;
    int step;
    int window;
    uint64_t since_tick;
    uint64_t last_tick;
    long frames;
    long missed;
};

/* Each ends in one with no name. */
extern const manner good_manners[];
extern const manner bad_manners[];

/* From the one sequence of the run. */
double chance(double least, double most);
