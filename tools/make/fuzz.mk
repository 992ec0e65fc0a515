# The libFuzzer targets, built as VARIANT=fuzz. docs/fuzzing.md says what each covers.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
ALL_FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZERS ?= $(ALL_FUZZERS)

VARIANT_FLAGS_fuzz = $(VARIANT_FLAGS_asan) -fsanitize=fuzzer-no-link -gline-tables-only

# The larger models would take most of the time.
FUZZ_SEEDS_gltf := build/forearm.glb build/club.glb
FUZZ_SEEDS_urdf := server/robots/arm.urdf
FUZZ_SEEDS_scene := $(SCENES)
# Otherwise no input grows past the largest seed, and a saved state is larger than its scene.
FUZZ_SIZE_scene := -max_len=131072
FUZZ_SIZE_rpc := -max_len=16384
FUZZ_SIZE_take := -max_len=65536

ifeq ($(VARIANT),fuzz)
$(OUT)/%_fuzz: $(OUT)/tests/fuzz/%_fuzz.o $(call objects,$(wildcard tests/fuzz/support/*.c)) $(OUT)/libsinew.a
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(OUT)/libsinew.a $(LIBS) -o $@

# One of these stands in for server/net/socket.c.
$(OUT)/wire_fuzz $(OUT)/http_fuzz $(OUT)/websocket_fuzz: $(call objects,$(wildcard tests/fuzz/wire/*.c))
$(OUT)/frame_fuzz: $(call objects,$(wildcard tests/fuzz/frame/*.c clients/c/src/*.c))
endif

.PHONY: fuzzers fuzz test-fuzz

# What the variants share is built first, by the usual compiler.
fuzzers: $(BUILTIN_MODELS) $(VIEWER_FILES) build/scenes.bundle
	@$(MAKE) VARIANT=fuzz CC='$(FUZZ_CC)' $(FUZZERS:%=build/fuzz/%_fuzz)

# $(1) is the target, and $(2) its further options. New inputs go to the first folder.
run_fuzzer = echo "fuzz $(1)"; mkdir -p build/fuzz/corpus/$(1) build/fuzz/seeds/$(1) build/fuzz/findings; \
    cp $(wildcard tests/fuzz/seeds/$(1)/*) $(FUZZ_SEEDS_$(1)) build/fuzz/seeds/$(1); \
    $(FIXED_ADDRESSES) build/fuzz/$(1)_fuzz -dict=tests/fuzz/$(1).dict -timeout=30 -entropic_scale_per_exec_time=1 \
        -artifact_prefix=build/fuzz/findings/$(1)- $(2) build/fuzz/seeds/$(1)

fuzz: fuzzers
	@set -e; $(foreach name,$(FUZZERS),$(call run_fuzzer,$(name),-max_total_time=$(FUZZ_SECONDS) $(FUZZ_SIZE_$(name)) build/fuzz/corpus/$(name));)

# The seeds alone, which hold every input that ever found a fault.
test-fuzz: fuzzers
	@set -e; $(foreach name,$(FUZZERS),$(call run_fuzzer,$(name),-runs=0 -verbosity=0);)
