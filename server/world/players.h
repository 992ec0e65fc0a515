/* What a caller with the role play may change: the actors that it owns, the props that those carry, and the targets
 * that it made. All of it leaves with the caller. While its command is applied, it is its stage's `player`. */
#pragma once

#include "server/world/actor.h"

/* These pass any other caller. */
bool sinew_player_check_actor(const sinew_actor *actor, const sinew_command *command, sinew_error *err);
bool sinew_player_check_target(const sinew_target *target, const sinew_command *command, sinew_error *err);

/* Before it adds an actor, or a group of them. */
bool sinew_player_check_new(const sinew_stage *stage, const char *name, bool is_group, bool owned, sinew_error *err);

/* Whether it may have that many more. */
bool sinew_player_actors_fit(const sinew_stage *stage, size_t more, sinew_error *err);
bool sinew_player_targets_fit(const sinew_stage *stage, size_t more, sinew_error *err);

/* Whether a solver of `actor` may follow `target`, which is NULL if it is yet to be made. This is for any caller, as
 * nothing that is shared may follow what a player moves. */
bool sinew_player_check_follower(const sinew_stage *stage, const sinew_actor *actor, const sinew_target *target,
                                 bool temporary, sinew_error *err);

/* Removes those of a client's targets that no solver follows. */
void sinew_player_drop_targets(sinew_room *room, uint64_t client);

/* Makes all of them another's. */
void sinew_player_pass_targets(sinew_room *room, uint64_t from, uint64_t to);
