# make            build build/sinew
# make run        build it and serve; ARGS='Fox.glb' passes arguments to `sinew serve`
# make cluster    build it and run a NATS server and three nodes, on ports 7420 to 7422; ARGS likewise
# make test       run every test: as released, and under the sanitizers
# make lint       check warnings, format, static analysis and types
# make bench      run the benchmarks and print a table, or JSON with FORMAT=json; `make bench-poses` runs one
# make plot       measure and draw the plot of docs/performance.md; RESULTS=FILE takes JSON from `make bench`
# make fuzz       fuzz each parser for ten minutes; FUZZERS=gltf and FUZZ_SECONDS=60 narrow that
# make soak       load a server for ten minutes with 2,000 clients, good and bad; SOAK_SECONDS=120 shortens that
# make test-kills kill a busy server 200 times, and check that it lost nothing
# make reference  write docs/reference.md and the schema of scenes from the method tables
# make picture    draw the README's picture of the viewer; `make stills` draws the gallery's
# make format     format the C (format-web does the rest)
# make install    install the server, under PREFIX (/usr/local) and DESTDIR; `make uninstall` removes it
# make install-c-client  install the C client, likewise
# make packages   write the .deb, the npm package and the wheel in build/packages; or `make deb`, `npm-package`, `wheel`
# make test-installed  as root: run the .deb in a fresh Debian root, and build and run the image
# make test-readme     as root: try `make run` and `make test` in a fresh Debian root, on a clone of the last commit
# make clean      remove build/
#
# On Debian 12 each installs the packages that it lacks. On another system it names them.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# One job for each core, unless -j says otherwise.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 2)
endif

# As in `make clean all`.
ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

include tools/make/deps.mk

ifeq ($(MISSING_PACKAGES),)
include tools/make/web.mk
include tools/make/pictures.mk
include tools/make/c.mk
include tools/make/mannequin.mk
include tools/make/reference.mk
include tools/make/bench.mk
include tools/make/plot.mk
include tools/make/clients.mk
include tools/make/test.mk
include tools/make/install.mk
include tools/make/packages.mk
include tools/make/fuzz.mk
include tools/make/lint.mk

.PHONY: all run clean help
all: build/sinew

run: build/sinew
	@exec build/sinew serve $(ARGS)

clean:
	rm -rf build

help:
	@sed -n '/^$$/q; s/^# \{0,1\}//p' Makefile
endif
