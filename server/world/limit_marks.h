/* An actor's joint limits, in a form that a viewer can draw on any frame. */
#pragma once

#include "server/solvers/marks.h"
#include "server/world/actor.h"

/* A robot's are those in force, which an arm may have narrowed. */
void sinew_actor_mark_limits(const sinew_actor *actor, sinew_marks *marks);
