/* Rooms for crowds of the built-in mannequin, whose rig is "figure". */
#pragma once

#include "tests/unit/support/check.h"
#include "tests/unit/support/room.h"

/* Parameters of actor.spawn: a little of everything, with a target for each actor and one for all. */
#define TEST_CROWD                                                                                                     \
    "'rig':'figure','layout':'scatter','vary':{'speed':0.2,'heading':3,'scale':0.1},'wander':{'radius':1,'pause':0.2}" \
    ","                                                                                                                \
    "'steer':{'speed':2},'layers':[{'clip':'wave','layer':1,'mask':'rightUpperArm','notify':true}],"                   \
    "'bones':[{'bone':'leftFoot','rotation':[0.1,0,0,1]}],'solvers':[{'solver':'feet','type':'foot_placement'},"       \
    "{'solver':'look','type':'look_at','target':'lamp'},{'solver':'tail','type':'spring','root':'tail1','tip':'tail6'" \
    "},"                                                                                                               \
    "{'solver':'arm','type':'two_bone','tip':'leftHand','target':'{actor}/hand'}],"                                    \
    "'targets':[{'target':'{actor}/hand','frame':{'actor':'{actor}'},'tween':{'from':[0.3,1,0.3],'to':[0.3,1.5,0.3],"  \
    "'duration':1,'loop':true}}]"

/* On hills, with no actor. */
static inline test_room test_crowd_room(void) {
    test_room t = test_room_open(60);
    test_add_model(&t, "figure", "build/mannequin.glb");
    test_call(&t, "actor.remove", "{'actor':'figure'}");
    test_call(&t, "room.set", "{'ground':{'type':'heightfield','size':60,'cell':1,'noise':{}}}");
    return t;
}
