# A cluster on loopback, and its benchmark. docs/cluster.md gives the method.

# Debian puts nats-server there, which a user's PATH lacks.
WITH_NATS = PATH="$$PATH:/usr/sbin"

.PHONY: cluster
cluster: build/sinew
	@$(WITH_NATS) exec tools/cluster.sh $(ARGS)

$(OUT)/bench-cluster: $(call objects,tests/bench/cluster/main.c tests/bench/fanout/viewers.c) $(SERVING_OBJECTS) $(BENCH_LIBRARIES)
	$(LINK) $^ $(LIBS) -o $@

BENCHES += cluster
BENCH_NEEDS_cluster = $(OUT)/bench-cluster $(OUT)/sinew
BENCH_RUN_cluster = rm -rf build/bench/nats && $(WITH_NATS) $(OUT)/bench-cluster $(OUT)/sinew build/bench/nats
