/* A parameter is described once, as a row of a table. Reading, checking, writing and JSON Schema all walk the rows. */
#pragma once

#include <stdint.h>

#include "protocol/json.h"

enum {
    SINEW_MAX_NAME = 255 /* bytes */
};

/* Each with the C type of its field. Text and JSON are borrowed from what was read. */
typedef enum sinew_type {
    SINEW_BOOL,   /* bool */
    SINEW_INT,    /* int */
    SINEW_SERIAL, /* uint64_t, up to 2^53: ticks and ids */
    SINEW_NUMBER, /* double */
    SINEW_CHOICE, /* int: an index into `choices` */
    SINEW_NAME,   /* const char *: not empty, at most SINEW_MAX_NAME bytes */
    SINEW_TEXT,   /* const char * */
    SINEW_POINT,  /* sinew_point: a number, or an array of one or two */
    SINEW_VEC3,   /* double[3] */
    SINEW_QUAT,   /* double[4], normalised */
    SINEW_BONE,   /* sinew_ref: a name or an index */
    SINEW_CLIP,   /* sinew_ref: a name or an index */
    SINEW_TARGET, /* sinew_ref: a name */
    SINEW_OBJECT, /* a struct, read by the table `inner` */
    SINEW_LIST,   /* const cJSON *: an array, each item of which has passed the row `inner` */
    SINEW_MAP,    /* const cJSON *: an object with any keys, each value of which has passed the row `inner` */
    SINEW_JSON,   /* const cJSON *: anything finite, and no deeper than `max` if that is given */
} sinew_type;

typedef enum sinew_presence {
    SINEW_REQUIRED,
    SINEW_DEFAULTED, /* if absent, the field takes the row's default */
    SINEW_OPTIONAL,  /* if absent, the field is zero or no turn, and the reader of the value decides */
} sinew_presence;

/* As read, one of the two is set, or neither if it was absent. Whoever resolves it fills in the other. */
typedef struct sinew_ref {
    const char *name; /* or NULL */
    int index;        /* or -1 */
} sinew_ref;

static inline bool sinew_ref_given(const sinew_ref *ref) {
    return ref->name || ref->index >= 0;
}

/* A place on a line or a plane. */
typedef struct sinew_point {
    double at[2];
    int dimensions; /* 0 if it was absent */
} sinew_point;

typedef struct sinew_param {
    const char *key; /* NULL ends a table */
    size_t offset;
    sinew_type type;
    sinew_presence presence;
    const char *doc;
    const char *unit;
    double fallback;            /* the default of a bool, a number, a choice or each part of a vector */
    const char *fallback_name;  /* the default of a name */
    double min, max;            /* of a number, each part of a vector, or a list's length; both 0 means ±1e9 */
    const char *const *choices; /* ends in NULL */
    const struct sinew_param *inner;
    size_t size;            /* of the field, in the row of a list's items if they are unpacked into an array */
    bool shorthand;         /* of an object: the value of its first row may stand alone for it */
    cJSON *(*schema)(void); /* optional, for JSON that a later reader checks: makes its JSON Schema */

    /* Optional hints for a client that builds controls. Whoever takes the value does the checking. */
    const char *names; /* what a name, or each key of a map, is the name of: "rig", "joint" or "spring" */
    const char *needs; /* what the other rows must be for this one to count, as in "mask", "a !b" or "type=x|y" */
} sinew_param;

/* The first two members of a row. */
#define SINEW_FIELD(type, name) #name, offsetof(type, name)

/* Reads the object `json`, or NULL for an empty one, into `values`. null counts as absent. A key that is neither in
 * `table` nor in `others` (a table, or NULL) is an error. With NULL `values` it only checks. After a failure `values`
 * is partly written, so read into a draft. */
bool sinew_params_read(const sinew_param *table, const sinew_param *others, const cJSON *json, void *values,
                       sinew_error *err);

/* As `others`: lets every other key pass, for a later reader to check. */
extern const sinew_param sinew_any_params[];

/* As `inner`: lets any item pass, likewise. */
extern const sinew_param sinew_any_item;

/* Reads an item of a list that has already passed `row`. */
void sinew_param_read_item(const sinew_param *row, const cJSON *item, void *value);

/* Whether `key` was given, as something other than null. */
bool sinew_params_has(const cJSON *json, const char *key);

/* The row called `key`, or NULL. */
const sinew_param *sinew_params_find(const sinew_param *table, const char *key);

void sinew_param_range(const sinew_param *row, double *min, double *max);

/* Adds `values` to `object` as sinew_params_read would take them. Absent text, references and JSON are left out. */
void sinew_params_write(const sinew_param *table, const void *values, cJSON *object);

/* The same for one field. NULL if it is absent. */
cJSON *sinew_param_write(const sinew_param *row, const void *field);

/* A copy of `json`, which has passed `table` or holds more, as one would write it by hand: only the table's keys, in
 * its order, with no nulls and no defaults. */
cJSON *sinew_params_tidy(const sinew_param *table, const cJSON *json);

/* The row's default, or NULL if it has none. The caller frees both results with cJSON_Delete. */
cJSON *sinew_param_default(const sinew_param *row);

/* JSON Schema for one row, and for a table as an object. The caller frees them with cJSON_Delete. */
cJSON *sinew_param_schema(const sinew_param *row);
cJSON *sinew_params_schema(const sinew_param *table);
