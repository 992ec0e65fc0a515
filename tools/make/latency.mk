# The latency of a robot's commands. docs/performance.md gives the method.

$(OUT)/bench-latency: $(call objects,$(wildcard tests/bench/latency/*.c tests/bench/serving/*.c)) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += latency
BENCH_NEEDS_latency = $(OUT)/bench-latency $(OUT)/sinew
BENCH_RUN_latency = $(OUT)/bench-latency $(OUT)/sinew
