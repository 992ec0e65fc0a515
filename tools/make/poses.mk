# The work that every animated character costs. docs/performance.md gives the method.

POSES_CGLM_SOURCES := tests/bench/reference.c tests/bench/poses/side_cglm.c tests/bench/poses/plain_ik.c
POSES_OBJECTS := $(call objects,$(filter-out $(POSES_CGLM_SOURCES),$(wildcard tests/bench/poses/*.c))) \
                 $(call kernel_like_objects,$(POSES_CGLM_SOURCES))

$(OUT)/bench-poses: $(POSES_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += poses
BENCH_NEEDS_poses = $(OUT)/bench-poses $(BENCH_MODEL) $(TEST_PACKAGES)
BENCH_RUN_poses = $(OUT)/bench-poses $(BENCH_MODEL)
