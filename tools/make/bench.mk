# The benchmarks. docs/performance.md gives their methods.

SINEW_CORPUS ?= ../shared/corpus
BENCH_MODEL ?= $(or $(wildcard $(SINEW_CORPUS)/characters/Mannequin.glb),build/mannequin.glb)

# The cglm side gets AVX2 and FMA wherever the kernels use them.
BENCH_CGLM_SOURCES := tests/bench/reference.c tests/bench/side_cglm.c
BENCH_CGLM_SUFFIX := $(if $(shell grep -m1 -sw avx2 /proc/cpuinfo | grep -w fma),.avx2.o,.o)
BENCH_OBJECTS := $(call objects,$(filter-out $(BENCH_CGLM_SOURCES),$(wildcard tests/bench/*.c))) \
                 $(patsubst %.c,$(OUT)/%$(BENCH_CGLM_SUFFIX),$(BENCH_CGLM_SOURCES))

$(OUT)/bench: $(BENCH_OBJECTS) $(OUT)/libsinew.a
	$(LINK) $^ $(LIBS) -o $@

$(OUT)/tests/bench/ik/kdl.o: tests/bench/ik/kdl.cpp tests/bench/ik/kdl.h
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -I. -Wall -Wextra $(VARIANT_FLAGS_$(VARIANT)) $$(pkg-config --cflags orocos-kdl eigen3) -c $< -o $@

$(OUT)/bench-ik: $(OUT)/tests/bench/ik/main.o $(OUT)/tests/bench/ik/kdl.o $(OUT)/libsinew.a
	$(LINK) $^ $(LIBS) $$(pkg-config --libs orocos-kdl) -lstdc++ -o $@

# A benchmark NAME is what it needs and a command. `make bench-NAME` runs it alone.
BENCHES := poses ik
BENCH_NEEDS_poses = $(OUT)/bench $(BENCH_MODEL) $(TEST_PACKAGES)
BENCH_RUN_poses = $(OUT)/bench $(BENCH_MODEL)
BENCH_NEEDS_ik = $(OUT)/bench-ik
BENCH_RUN_ik = $(OUT)/bench-ik $(SINEW_CORPUS)/robots
include tools/make/latency.mk
include tools/make/loading.mk

.PHONY: bench $(BENCHES:%=bench-%)
$(foreach name,$(BENCHES),$(eval bench-$(name): $(BENCH_NEEDS_$(name)) ; $$(BENCH_RUN_$(name))))

# One after another, and with nothing left to build, so that none is disturbed.
bench: $(foreach name,$(BENCHES),$(BENCH_NEEDS_$(name)))
	@set -e; $(foreach name,$(BENCHES),echo; $(BENCH_RUN_$(name));)
