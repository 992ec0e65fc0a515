# The size, accuracy and cost of compact frames, and the cost of a layout. docs/performance.md gives the method.

$(OUT)/bench-compact: $(call objects,$(wildcard tests/bench/compact/*.c) tests/unit/support/miss.c) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += compact
BENCH_NEEDS_compact = $(OUT)/bench-compact $(BENCH_MODEL)
BENCH_RUN_compact = $(OUT)/bench-compact $(BENCH_MODEL)
