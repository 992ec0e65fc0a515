# What loading costs, and what an upload does to a room. docs/performance.md gives the methods.

$(OUT)/bench-loading: $(call objects,$(wildcard tests/bench/loading/*.c)) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += loading upload
BENCH_NEEDS_loading = $(OUT)/bench-loading
BENCH_RUN_loading = $(OUT)/bench-loading
BENCH_NEEDS_upload = $(OUT)/sinew $(BUILTIN_MODELS)
BENCH_RUN_upload = SINEW=$(OUT)/sinew node tests/bench/upload.js
