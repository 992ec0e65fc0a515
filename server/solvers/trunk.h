/* Bends a chain of the spine, and leaves the legs that hang from it standing. All is in model space. */
#pragma once

#include "server/solvers/leg.h"

enum {
    SINEW_TRUNK_LEGS = 8
};

typedef struct sinew_trunk {
    int *bones; /* from the root to the tip */
    int count;
    bool keeps_limits;
    sinew_leg legs[SINEW_TRUNK_LEGS];
    int leg_count;
    bool pivots_on_hips; /* for its user to set: the root also shifts, so that the hips stay over the feet */
} sinew_trunk;

/* How far the bone at `index` of the chain turns in all, with what it inherits. */
typedef sinew_quat sinew_trunk_turn(const void *context, int index, int count);

/* Fails unless `tip` is `root` or below it. */
bool sinew_trunk_bind(sinew_trunk *trunk, const sinew_binding *binding, const sinew_ref *root, const sinew_ref *tip,
                      sinew_error *err);

/* Has it keep to the rig's joint limits. What one bone cannot turn is then left to the others. */
void sinew_trunk_keep_limits(sinew_trunk *trunk, const sinew_binding *binding);

void sinew_trunk_bend(const sinew_trunk *trunk, sinew_editor *editor, sinew_trunk_turn *turn, const void *context);
