/* Small robots, written in a line. */
#pragma once

#include "server/kinematics/chain.h"

#define TEST_LIMIT(lower, upper) "<limit lower='" #lower "' upper='" #upper "' velocity='2' effort='1'/>"
#define TEST_JOINT(name, type, parent, child, more) \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child "'/>" more "</joint>"

/* A joint and the link that it moves, both called `name`. */
#define TEST_LIMB(name, type, parent, more) "<link name='" name "'/>" TEST_JOINT(name, type, parent, name, more)

/* The root link is "root", and `body` starts on line 2. */
#define TEST_ROBOT(body) "<robot name='test'><link name='root'/>\n" body "</robot>"

/* NULL if it is refused. */
const sinew_rig *test_urdf_try(const char *text, size_t size, sinew_error *err);

/* These fail the test instead. */
const sinew_rig *test_urdf(const char *text);
sinew_robot_chain test_urdf_chain(const sinew_rig *rig, const char *base, const char *tip);
