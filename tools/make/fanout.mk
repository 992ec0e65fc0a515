# What frames to many viewers cost. docs/performance.md gives the method.

SERVING_OBJECTS := $(call objects,$(wildcard tests/bench/serving/*.c))

$(OUT)/bench-fanout: $(call objects,tests/bench/fanout/main.c tests/bench/fanout/viewers.c) $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

$(OUT)/bench-send-loop: $(OUT)/tests/bench/fanout/loop.o $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += fanout
BENCH_NEEDS_fanout = $(OUT)/bench-fanout $(OUT)/bench-send-loop $(OUT)/sinew $(TEST_PACKAGES)
BENCH_RUN_fanout = $(OUT)/bench-fanout $(OUT)/sinew $(OUT)/bench-send-loop tests/bench/fanout/ws.js
