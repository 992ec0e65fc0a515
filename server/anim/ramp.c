#include "server/anim/ramp.h"

double sinew_ramp_at(const sinew_ramp *ramp, double time) {
    double elapsed = time - ramp->start;
    if (elapsed >= ramp->duration - SINEW_TIME_SLACK)
        return ramp->to;
    return elapsed <= 0 ? ramp->from : ramp->from + (ramp->to - ramp->from) * elapsed / ramp->duration;
}

void sinew_ramp_steer(sinew_ramp *ramp, double time, double to, double duration) {
    *ramp = (sinew_ramp){sinew_ramp_at(ramp, time), to, time, duration};
}
