# The benchmark. docs/performance.md gives its method.

SINEW_CORPUS ?= ../shared/corpus
BENCH_MODEL ?= $(or $(wildcard $(SINEW_CORPUS)/characters/Mannequin.glb),build/mannequin.glb)

# The cglm side gets AVX2 and FMA wherever the kernels use them.
BENCH_CGLM_SOURCES := tests/bench/reference.c tests/bench/side_cglm.c
BENCH_CGLM_SUFFIX := $(if $(shell grep -m1 -sw avx2 /proc/cpuinfo | grep -w fma),.avx2.o,.o)
BENCH_OBJECTS := $(call objects,$(filter-out $(BENCH_CGLM_SOURCES),$(wildcard tests/bench/*.c))) \
                 $(patsubst %.c,$(OUT)/%$(BENCH_CGLM_SUFFIX),$(BENCH_CGLM_SOURCES))

$(OUT)/bench: $(BENCH_OBJECTS) $(OUT)/libsinew.a
	$(LINK) $^ $(LIBS) -o $@

.PHONY: bench
bench: $(OUT)/bench $(BENCH_MODEL) $(TEST_PACKAGES)
	$(OUT)/bench $(BENCH_MODEL)
