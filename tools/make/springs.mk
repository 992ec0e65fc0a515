# A VRM's springs, beside three-vrm. docs/performance.md gives the method.

BENCH_AVATAR ?= $(or $(wildcard $(SINEW_CORPUS)/characters/Godette.vrm),tests/bench/springs/tassels.gltf)

$(OUT)/bench-springs: $(OUT)/tests/bench/springs/main.o $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += springs
BENCH_NEEDS_springs = $(OUT)/bench-springs build/bench/springs/three.mjs
BENCH_RUN_springs = $(BENCH_NEEDS_springs) $(BENCH_AVATAR)
