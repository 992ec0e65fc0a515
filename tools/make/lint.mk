# Warnings, format and static analysis. A C file is checked again only when it, its headers or the rules change.
# `make -k lint-c ONLY=server/net` lists every finding in the files whose paths start so.

LINT_FILES := $(if $(ONLY),$(filter $(addsuffix %,$(ONLY)),$(C_FILES)),$(C_FILES))
LINT_SOURCES := $(filter %.c,$(LINT_FILES))
LINT_STAMPS := $(LINT_SOURCES:%=build/lint/%.tidy) $(LINT_FILES:%=build/lint/%.format)

# Optimised, as some warnings come only from the optimiser's analysis.
build/lint/%.c.s: %.c tools/make/c.mk tools/make/lint.mk
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -Werror $(VARIANT_FLAGS_release) $(CPPFLAGS) -MMD -MP -S $< -o $@

build/lint/%.c.tidy: %.c build/lint/%.c.s .clang-tidy
	@echo "lint $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) $(CPPFLAGS) -fno-caret-diagnostics
	@touch $@

build/lint/%.format: % .clang-format
	@mkdir -p $(@D)
	@clang-format --dry-run --Werror $<
	@touch $@

.PHONY: lint lint-c format
lint: lint-c lint-web lint-python

lint-c: $(LINT_STAMPS)

format:
	clang-format -i $(LINT_FILES)

-include $(LINT_SOURCES:%=build/lint/%.d)
