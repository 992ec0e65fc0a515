# make          build build/sinew
# make test     run every test
# make lint     check warnings, format and types

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all test lint format clean

include tools/make/web.mk
include tools/make/c.mk
include tools/make/mannequin.mk

all: $(OUT)/libsinew.a

test:
	$(MAKE) unit VARIANT=release
	$(MAKE) unit VARIANT=asan

lint:
	clang-format --dry-run --Werror $(C_FILES)

format:
	clang-format -i $(C_FILES)

clean:
	rm -rf build
