/* What is known about a method, apart from the code that runs it. */
#pragma once

#include "protocol/params.h"

typedef enum sinew_scope {
    SINEW_SCOPE_ROOM, /* it takes `room`, and runs on that room's thread */
    SINEW_SCOPE_SERVER,
    SINEW_SCOPE_CONNECTION,
} sinew_scope;

/* The least that a caller must be trusted with. */
typedef enum sinew_role {
    SINEW_ROLE_VIEW,
    SINEW_ROLE_PLAY, /* its own actors */
    SINEW_ROLE_CONTROL,
    SINEW_ROLE_ADMIN,
} sinew_role;

static inline const char *sinew_role_name(sinew_role role) {
    static const char *const names[] = {"view", "play", "control", "admin"};
    return names[role];
}

typedef enum sinew_effect {
    SINEW_EFFECT_READ,
    SINEW_EFFECT_TRANSIENT, /* motion, or what ends with the connection */
    SINEW_EFFECT_DURABLE,   /* the make-up of a room or the server */
} sinew_effect;

typedef struct sinew_method {
    const char *name; /* NULL ends a table */
    const char *summary;
    const char *result; /* in words; NULL for {} */
    sinew_scope scope;
    sinew_role role;
    sinew_effect effect;
    const sinew_param *params; /* or NULL */
    size_t args_size;          /* of the struct that `params` fills */
    bool takes_solver_params;  /* further keys belong to a solver type */
    bool subscribes;           /* notifications follow, which HTTP cannot carry */
} sinew_method;

/* The `params` and `args_size` of a method, from a struct NAME_args and a table NAME_params. */
#define SINEW_TAKES(name) .params = name##_params, .args_size = sizeof(name##_args)
