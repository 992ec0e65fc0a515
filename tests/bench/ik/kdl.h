/* Orocos KDL behind a C interface: the other side of the IK benchmark, and the judge of both. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kdl_arm kdl_arm;

typedef struct kdl_pose {
    double position[3];
    double rotation[4]; /* x, y, z, w */
} kdl_pose;

typedef enum kdl_motion {
    KDL_FIXED,
    KDL_TURNS,
    KDL_SLIDES,
} kdl_motion;

/* What its LMA solver is tuned by. */
typedef struct kdl_tuning {
    double rotation_weight; /* at most 1 */
    int iterations;         /* before a restart */
} kdl_tuning;

kdl_arm *kdl_new(void);
void kdl_free(kdl_arm *arm);

/* Adds the next link toward the tip, as a URDF states it. The limits may be infinite. */
void kdl_add_link(kdl_arm *arm, const kdl_pose *origin, kdl_motion motion, const double axis[3], double lower,
                  double upper);

/* Makes the solver, once the links are there, and starts its random numbers anew. */
void kdl_tune(kdl_arm *arm, kdl_tuning tuning, double tolerance);

/* From `seed`, and then from random joints, until an answer is within the limits or `seconds` have gone by. */
void kdl_solve(kdl_arm *arm, const kdl_pose *goal, const double *seed, double seconds, double *q);

/* By KDL's forward kinematics: the tip; and the largest of the six components of its error, which is infinite if `q`
 * is outside the limits. */
kdl_pose kdl_tip(const kdl_arm *arm, const double *q);
double kdl_error(const kdl_arm *arm, const double *q, const kdl_pose *goal);

#ifdef __cplusplus
}
#endif
