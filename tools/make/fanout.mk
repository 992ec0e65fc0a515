# What frames to many viewers and floods of calls cost, and what rooms cost each other. docs/performance.md gives the methods.

$(OUT)/bench-fanout: $(call objects,tests/bench/fanout/main.c tests/bench/fanout/viewers.c) $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

$(OUT)/bench-send-loop: $(OUT)/tests/bench/fanout/loop.o $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += fanout
BENCH_NEEDS_fanout = $(OUT)/bench-fanout $(OUT)/bench-send-loop $(OUT)/sinew $(TEST_PACKAGES)
BENCH_RUN_fanout = $(OUT)/bench-fanout $(OUT)/sinew $(OUT)/bench-send-loop tests/bench/fanout/ws.js

$(OUT)/bench-intake: $(OUT)/tests/bench/intake/main.o $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += intake
BENCH_NEEDS_intake = $(OUT)/bench-intake $(OUT)/sinew
BENCH_RUN_intake = $(OUT)/bench-intake $(OUT)/sinew

$(OUT)/bench-isolation: $(call objects,tests/bench/isolation/main.c tests/bench/fanout/viewers.c) $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += isolation
BENCH_NEEDS_isolation = $(OUT)/bench-isolation $(OUT)/sinew
BENCH_RUN_isolation = $(OUT)/bench-isolation $(OUT)/sinew
