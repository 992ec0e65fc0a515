# The plot in docs/performance.md. RESULTS=FILE draws it from the output of an earlier `make bench FORMAT=json`.

.PHONY: plot
plot:
	@mkdir -p build/plot
	$(if $(RESULTS),,$(MAKE) -s bench BENCHES='crowd fanout' FORMAT=json > build/plot/results.json)
	set -e; for series in actors viewers; do \
	    jq -r --arg series $$series -f tools/plot/points.jq '$(or $(RESULTS),build/plot/results.json)' > build/plot/$$series.dat; done
	gnuplot -e 'folder = "build/plot"' tools/plot/cost.gp > build/plot/cost.svg
	mv build/plot/cost.svg docs/cost.svg
