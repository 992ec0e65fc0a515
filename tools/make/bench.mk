# The benchmarks. docs/performance.md gives their methods, and tests/bench/report/report.h says how one reports.

SINEW_CORPUS ?= ../shared/corpus
BENCH_MODEL ?= $(or $(wildcard $(SINEW_CORPUS)/characters/Mannequin.glb),build/mannequin.glb)
FORMAT := table

BENCH_LIBRARIES := $(call objects,$(addprefix tests/bench/report/,report.c peer.c stage.c)) $(OUT)/libsinew.a
SERVING_OBJECTS := $(call objects,$(wildcard tests/bench/serving/*.c))

# A peer's C gets AVX2 and FMA wherever the kernels use them.
kernel_like_objects = $(patsubst %.c,$(OUT)/%$(if $(shell grep -m1 -sw avx2 /proc/cpuinfo | grep -w fma),.avx2).o,$(1))

build/bench/%.mjs: tests/bench/%.ts $(CLIENT_PACKAGES) $(TEST_PACKAGES)
	clients/node_modules/.bin/esbuild $< --bundle --log-level=warning --platform=node --format=esm --outfile=$@

# Each of these adds a NAME to BENCHES, and sets BENCH_NEEDS_NAME to what must be built and BENCH_RUN_NAME to a command.
BENCHES :=
include tools/make/poses.mk
include tools/make/springs.mk
include tools/make/crowd.mk
include tools/make/compact.mk
include tools/make/skinning.mk
include tools/make/ik.mk
include tools/make/latency.mk
include tools/make/fanout.mk
include tools/make/loading.mk
include tools/make/soak.mk
include tools/make/cluster.mk

$(OUT)/bench-report: $(call objects,tests/bench/report/main.c tests/bench/report/table.c) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

# All is built first, so that no benchmark is disturbed, and by a second make, so that standard output has only the results.
bench_needs = $(OUT)/bench-report $(foreach name,$(1),$(BENCH_NEEDS_$(name)))
bench_run = $(OUT)/bench-report '$(FORMAT)' $(foreach name,$(1),$(name) '$(BENCH_RUN_$(name))')

.PHONY: bench $(BENCHES:%=bench-%)
bench:
	@$(MAKE) -s $(call bench_needs,$(BENCHES)) >&2
	@$(call bench_run,$(BENCHES))

$(BENCHES:%=bench-%): bench-%:
	@$(MAKE) -s $(call bench_needs,$*) >&2
	@$(call bench_run,$*)

# Nor do two that are named together run at once.
ifneq ($(filter bench bench-%,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
