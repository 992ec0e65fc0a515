# Inverse kinematics, beside Orocos KDL. docs/performance.md gives the method.

$(OUT)/tests/bench/ik/kdl.o: tests/bench/ik/kdl.cpp tests/bench/ik/kdl.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -I. -Wall -Wextra $(VARIANT_FLAGS_$(VARIANT)) $$(pkg-config --cflags orocos-kdl eigen3) -c $< -o $@

$(OUT)/bench-ik: $(OUT)/tests/bench/ik/main.o $(OUT)/tests/bench/ik/kdl.o $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) $$(pkg-config --libs orocos-kdl) -lstdc++ -o $@

BENCHES += ik
BENCH_NEEDS_ik = $(OUT)/bench-ik
BENCH_RUN_ik = $(OUT)/bench-ik $(SINEW_CORPUS)/robots
