# The C and Python clients.

PREFIX ?= /usr/local
PYTHON ?= python3
VERSION := $(shell sed -n 's/.*SINEW_VERSION "\(.*\)"/\1/p' server/base/version.h)

C_FILES += $(shell find clients/c -name '*.[ch]')
build/lint/clients/c/examples/%: LANGUAGE += -Iclients/c/include

# Of protocol/, only files that never end the process.
C_CLIENT_SOURCES := $(wildcard clients/c/src/*.c) $(addprefix protocol/,compact_layout.c compact_read.c error.c joint_frame.c json.c json_scan.c tls_client.c utf8.c)
C_CLIENT_OBJECTS := $(patsubst %.c,$(OUT)/client/%.o,$(C_CLIENT_SOURCES))
C_CLIENT_SONAME := libsinew-client.so.0
C_CLIENT := $(OUT)/libsinew-client.a $(OUT)/$(C_CLIENT_SONAME)

$(OUT)/client/%.o: %.c tools/make/c.mk tools/make/clients.mk
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

$(OUT)/libsinew-client.a: $(C_CLIENT_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(OUT)/$(C_CLIENT_SONAME): $(C_CLIENT_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(C_CLIENT_SONAME) $^ -lcjson -lssl -lcrypto -lm -o $@

C_CLIENT_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard clients/c/test/*_test.c))

# The tests make allocations fail.
$(C_CLIENT_TESTS): %: %.o $(OUT)/clients/c/test/peer.o $(OUT)/libsinew-client.a
	$(LINK) -Wl,--wrap=calloc,--wrap=realloc $^ -lcmocka -lcjson -lssl -lcrypto -lm -o $@

.PHONY: c-client install-c-client test-c-client test-python lint-python
c-client: $(C_CLIENT)

install-c-client: $(C_CLIENT)
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(PREFIX)/lib/pkgconfig'
	install -m 644 clients/c/include/sinew.h '$(DESTDIR)$(PREFIX)/include'
	install -m 644 $^ '$(DESTDIR)$(PREFIX)/lib'
	ln -sf $(C_CLIENT_SONAME) '$(DESTDIR)$(PREFIX)/lib/libsinew-client.so'
	sed -e "s|@PREFIX@|$$(realpath -ms '$(PREFIX)')|" -e 's|@VERSION@|$(VERSION)|' clients/c/sinew-client.pc.in \
	    > '$(DESTDIR)$(PREFIX)/lib/pkgconfig/sinew-client.pc'

test-c-client: $(C_CLIENT_TESTS) $(OUT)/sinew
	@set -e; for test in $(C_CLIENT_TESTS); do echo "$$test"; SINEW=$(OUT)/sinew $$test; done

test-python: build/sinew
	cd clients/python && PYTHONPATH=src $(PYTHON) -B -W error -m unittest discover -s tests

lint-python:
	cd clients/python && flake8 --max-line-length 120 src examples tests
	cd clients/python && mypy --cache-dir ../../build/mypy src examples
