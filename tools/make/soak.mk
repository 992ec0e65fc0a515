# The soak, and the benchmark of TLS handshakes. docs/transports.md and docs/tls.md give their methods.

SOAK_SECONDS ?= 600
SOAK_CLIENTS ?= 2000

$(OUT)/soak: $(call objects,$(wildcard tests/soak/*.c)) $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

.PHONY: soak test-soak
soak: $(OUT)/soak $(OUT)/sinew
	$(OUT)/soak $(OUT)/sinew $(SOAK_SECONDS) $(SOAK_CLIENTS)

test-soak: $(OUT)/soak $(OUT)/sinew
	$(OUT)/soak $(OUT)/sinew 30 150

$(OUT)/bench-handshakes: $(call objects,tests/bench/handshakes/main.c) $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += handshakes
BENCH_NEEDS_handshakes = $(OUT)/bench-handshakes $(OUT)/sinew
BENCH_RUN_handshakes = $(OUT)/bench-handshakes $(OUT)/sinew
