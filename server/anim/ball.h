/* Solid spheres, in double precision. */
#pragma once

typedef struct sinew_ball {
    double centre[3];
    double radius;
} sinew_ball;

/* Moves `point` the shortest way to where it is in both. If they do not meet, that is the middle of the gap. */
void sinew_balls_nearest_shared(const sinew_ball *a, const sinew_ball *b, double point[3]);
