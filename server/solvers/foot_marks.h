/* A foot's state and its traces, for a viewer. */
#pragma once

#include "server/solvers/foot_track.h"

/* Casts the last tick's traces under the ankle, the heel and the toes again, so that a tick need not record them. */
void sinew_track_mark(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk,
                      sinew_marks *marks);
