# Crowds with the full stack. docs/performance.md gives the method.

$(OUT)/bench-crowd: $(call objects,$(wildcard tests/bench/crowd/*.c)) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += crowd
BENCH_NEEDS_crowd = $(OUT)/bench-crowd
BENCH_RUN_crowd = $(OUT)/bench-crowd
