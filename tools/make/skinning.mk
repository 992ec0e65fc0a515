# Skinning on the CPU, beside plain cglm. docs/performance.md gives the method.

$(OUT)/bench-skinning: $(OUT)/tests/bench/skinning/main.o $(call kernel_like_objects,tests/bench/skinning/plain.c) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += skinning
BENCH_NEEDS_skinning = $(OUT)/bench-skinning $(BENCH_MODEL) $(wildcard $(SINEW_CORPUS)/characters/Godette.vrm)
BENCH_RUN_skinning = $(BENCH_NEEDS_skinning)
