#include "tests/bench/ik/kdl.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <kdl/chainfksolverpos_recursive.hpp>
#include <kdl/chainiksolverpos_lma.hpp>
#include <memory>
#include <random>
#include <vector>

namespace {

struct Range {
    double lower, upper;
    bool turns;
};

KDL::Frame frame_of(const kdl_pose &pose) {
    const double *p = pose.position;
    const double *r = pose.rotation;
    return {KDL::Rotation::Quaternion(r[0], r[1], r[2], r[3]), KDL::Vector(p[0], p[1], p[2])};
}

/* LMA knows no limits. An angle outside them may be inside after whole turns, which saves a restart. */
bool wind_into(const Range &range, double &value) {
    if (range.turns && value < range.lower)
        value += 2 * M_PI * std::ceil((range.lower - value) / (2 * M_PI));
    else if (range.turns && value > range.upper)
        value -= 2 * M_PI * std::ceil((value - range.upper) / (2 * M_PI));
    return value >= range.lower && value <= range.upper;
}

} // namespace

struct kdl_arm {
    KDL::Chain chain;
    std::vector<Range> ranges;
    std::unique_ptr<KDL::ChainIkSolverPos_LMA> solver;
    KDL::JntArray start, found;
    std::mt19937_64 random;
};

kdl_arm *kdl_new(void) {
    return new kdl_arm;
}

void kdl_free(kdl_arm *arm) {
    delete arm;
}

void kdl_add_link(kdl_arm *arm, const kdl_pose *origin, kdl_motion motion, const double axis[3], double lower,
                  double upper) {
    KDL::Frame frame = frame_of(*origin);
    KDL::Joint joint(KDL::Joint::None);
    if (motion != KDL_FIXED) {
        joint = KDL::Joint(frame.p, frame.M * KDL::Vector(axis[0], axis[1], axis[2]),
                           motion == KDL_TURNS ? KDL::Joint::RotAxis : KDL::Joint::TransAxis);
        arm->ranges.push_back({lower, upper, motion == KDL_TURNS});
    }
    arm->chain.addSegment(KDL::Segment(joint, frame));
}

void kdl_tune(kdl_arm *arm, kdl_tuning tuning, double tolerance) {
    double w = tuning.rotation_weight;
    Eigen::Matrix<double, 6, 1> weights;
    weights << 1, 1, 1, w, w, w;
    /* Its threshold is on the weighted error. */
    arm->solver = std::make_unique<KDL::ChainIkSolverPos_LMA>(arm->chain, weights, tolerance * w, tuning.iterations);
    arm->start.resize(arm->chain.getNrOfJoints());
    arm->found.resize(arm->chain.getNrOfJoints());
    arm->random.seed(1);
}

static double cpu_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

void kdl_solve(kdl_arm *arm, const kdl_pose *goal, const double *seed, double seconds, double *q) {
    KDL::Frame frame = frame_of(*goal);
    unsigned count = arm->chain.getNrOfJoints();
    std::copy(seed, seed + count, arm->start.data.data());
    double deadline = cpu_seconds() + seconds;
    do {
        bool solved = arm->solver->CartToJnt(arm->start, frame, arm->found) == KDL::SolverI::E_NOERROR;
        for (unsigned i = 0; i < count; i++) {
            q[i] = arm->found(i);
            solved = wind_into(arm->ranges[i], q[i]) && solved;
        }
        if (solved)
            return;
        for (unsigned i = 0; i < count; i++) {
            const Range &range = arm->ranges[i];
            bool has_ends = std::isfinite(range.lower);
            std::uniform_real_distribution<double> draw(has_ends ? range.lower : -M_PI, has_ends ? range.upper : M_PI);
            arm->start(i) = draw(arm->random);
        }
    } while (cpu_seconds() < deadline);
}

static KDL::Frame tip_of(const kdl_arm *arm, const double *q) {
    KDL::JntArray joints(arm->chain.getNrOfJoints());
    std::copy(q, q + joints.rows(), joints.data.data());
    KDL::Frame tip;
    KDL::ChainFkSolverPos_recursive(arm->chain).JntToCart(joints, tip);
    return tip;
}

kdl_pose kdl_tip(const kdl_arm *arm, const double *q) {
    KDL::Frame tip = tip_of(arm, q);
    kdl_pose pose = {{tip.p.x(), tip.p.y(), tip.p.z()}, {}};
    tip.M.GetQuaternion(pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]);
    return pose;
}

double kdl_error(const kdl_arm *arm, const double *q, const kdl_pose *goal) {
    for (size_t i = 0; i < arm->ranges.size(); i++) {
        if (!(q[i] >= arm->ranges[i].lower && q[i] <= arm->ranges[i].upper))
            return INFINITY;
    }
    KDL::Twist error = KDL::diff(tip_of(arm, q), frame_of(*goal));
    double largest = 0;
    for (int i = 0; i < 6; i++)
        largest = std::max(largest, std::fabs(error(i)));
    return largest;
}
