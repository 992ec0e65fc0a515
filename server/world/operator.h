/* Who holds a robot's parts, and what follows when they drive one, let go or leave. An arm's holder is its target's. */
#pragma once

#include "server/world/drive.h"

/* Fail if another client holds the part, or any part of the actor, which need be no robot. */
bool sinew_operator_check(const sinew_robot_part *part, const sinew_command *command, sinew_error *err);
bool sinew_operator_check_all(const sinew_actor *actor, const sinew_command *command, sinew_error *err);

/* Gives the caller a part that has passed that check, or renews its hold. A scene holds nothing. */
void sinew_operator_hold(sinew_room *room, const sinew_robot_part *part, const sinew_command *command);

/* For a command that is about to move a target, which no arm need follow. Fails if it must not. */
bool sinew_operator_check_target(const sinew_room *room, const sinew_target *target, const sinew_command *command,
                                 bool unattended, sinew_error *err);

/* Fails if the target's own arm would carry it along in that frame. */
bool sinew_operator_check_frame(const sinew_room *room, const sinew_target *target, sinew_anchor frame,
                                sinew_error *err);

/* An arm that is not tracking may be far from its target, so a motion that names no start begins at the tool. Gives
 * that in the target's frame, or returns false if the target's own place serves. */
bool sinew_operator_find_start(const sinew_room *room, const sinew_target *target, const sinew_command *command,
                               double position[3]);

/* Once it has passed those checks: has the arm follow, if there is one and it can. */
void sinew_operator_drive(sinew_room *room, sinew_target *target, const sinew_command *command, bool unattended);

/* Brakes what was moving for the part's holder. An arm that is unattended goes on. */
void sinew_operator_let_go(const sinew_robot_part *part, sinew_reason reason);

/* Keeps the holds on joints that are under way, and ends the one on the joints of no arm. Allocates nothing. */
void sinew_operators_step(sinew_room *room, sinew_actor *actor);

/* Call it before the client's claims end. A `fleeting` one had no connection to lose, so nothing brakes. */
void sinew_operator_left(sinew_room *room, uint64_t client, bool fleeting);
